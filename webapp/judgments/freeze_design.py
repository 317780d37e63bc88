"""Read what the design needs of each case, and check that every person can be given what it asks for."""

from collections import Counter
from collections.abc import Mapping

import pandas as pd

from analysis.errors import InputError, suggest
from analysis.tables import Table
from webapp.judgments.content import Case
from webapp.judgments.design_keys import MAX_BLOCK_SIZE, Condition, Design, Written
from webapp.judgments.pool import Pool
from webapp.judgments.shares import kept_for, shares
from webapp.judgments.spec import JudgmentSpec, PartName
from webapp.studyfile.problems import Problems


def read_strata(design: Design, pool: Pool, problems: Problems) -> pd.Series:
    """Each row's combination of the columns in `design.balance`, in words."""
    strata = pd.Series("", index=pool.rows.index)
    for column in design.balance:
        with problems.at("design.balance"):
            values = pool.complete(column, Table.categories)
            if values.nunique() < 2:
                raise InputError(f'Every case has the same "{column}", so there is nothing to balance. Remove it.')
            strata = (strata + f", {column} " + values).str.removeprefix(", ")
    return strata


def read_ranks(design: Design, pool: Pool, problems: Problems) -> dict[int, int]:
    if design.order:
        with problems.at("design.order"):
            values = pool.complete(design.order, Table.numbers)
            if values.nunique() < 2:
                raise InputError(f'Every case has the same "{design.order}". Give a column that numbers the cases.')
            return values.rank(method="dense").astype(int).to_dict()
    return {}


def read_kept(spec: JudgmentSpec, pool: Pool, problems: Problems) -> dict[int, str]:
    """The phase that each row is kept for, if any."""
    arm = next(iter(spec.conditions.values()))
    kept: dict[int, str] = {}
    for name, phase in arm.phases.items():
        if kept_for(arm, name) == name:
            with problems.at(f"phases.{name}.where"):
                rows = _matching(pool, phase.where)
                other = next((kept[row] for row in rows if row in kept), None)
                if other:
                    raise InputError(f'Some of these cases are kept for "{other}". Give both the same, or no overlap.')
                kept |= dict.fromkeys(rows, name)
    return kept


def _matching(pool: Pool, where: Mapping[str, Written | list[Written]]) -> list[int]:
    matches = pd.Series(True, index=pool.rows.index)
    for column, wanted in where.items():
        cells = pool.shown(column).map(str)
        values = [str(value) for value in (wanted if isinstance(wanted, list) else [wanted])]
        folded = cells.str.casefold()
        for value in values:
            if not (folded == value.casefold()).any():
                raise InputError(f'No case has "{value}" in "{column}". {suggest(value, sorted(set(cells)))}')
        matches &= folded.isin([value.casefold() for value in values])
    if not matches.any():
        raise InputError("No case has all of these values. Ask for fewer.")
    return matches.index[matches].tolist()


def check_shares(spec: JudgmentSpec, cases: list[Case], problems: Problems) -> None:
    design = spec.design
    blocks: dict[str, Counter[str]] = {}
    for case in cases:
        blocks.setdefault(case.block, Counter())[case.kept_for] += 1
    kinds_of_block = {tuple(sorted(available.items())): available for available in blocks.values()}
    before = len(problems)
    unused = []
    for condition, arm in spec.conditions.items():
        for available in kinds_of_block.values():
            counts = shares(design, arm, available)
            _check_enough(design, condition, arm, counts, available, problems)
            if design.draw == "per_person" and design.balance:
                _check_balance(condition, arm, counts, cases, problems)
            offered = available.total() if design.draw == "blocks" else design.block_size or sum(counts.values())
            unused.append((offered - sum(counts.values()), offered))
    spare, offered = min(unused)
    if spare and len(problems) == before:
        problems.add(
            "design.block_size",
            f"Each person gets {offered:,} cases, and the phases take {offered - spare:,}. "
            f"Set block_size = {offered - spare}, or leave `cases` out of one phase so that it takes the rest.",
        )


def _check_enough(
    design: Design, condition: str, arm: Condition, counts: dict[str, int], available: Counter[str], problems: Problems
) -> None:
    within = "a block" if design.draw == "blocks" else "the study"
    needed: Counter[str] = Counter()
    for phase, count in counts.items():
        source = kept_for(arm, phase)
        needed[source] += count
        place = f"{PartName(condition, phase).place}.cases" if phase else "design.block_size"
        if count < 1:
            problems.add(place, "The other phases leave no case for this one. Give them fewer, or raise block_size.")
        elif needed[source] > available[source]:
            remedy = "Ask for fewer, or use more cases."
            if source and design.draw == "blocks":
                remedy = 'Ask for fewer, stratify by the columns of `where`, or set design.draw = "per_person".'
            problems.add(
                place, f"This needs {needed[source]:,} cases of the {available[source]:,} in {within}. {remedy}"
            )
    if needed.total() > MAX_BLOCK_SIZE:
        problems.add("design.block_size", f"A person gets at most {MAX_BLOCK_SIZE:,} cases. Give a smaller number.")


def _check_balance(
    condition: str, arm: Condition, counts: dict[str, int], cases: list[Case], problems: Problems
) -> None:
    """Practice need not divide evenly."""
    needed: Counter[str] = Counter()
    for phase, count in counts.items():
        source = kept_for(arm, phase)
        sizes = Counter(case.stratum for case in cases if case.kept_for == source)
        if not sizes:
            continue
        place = f"{PartName(condition, phase).place}.cases" if phase else "design.block_size"
        needed[source] += -(-count // len(sizes))
        if count % len(sizes) and (not phase or arm.phases[phase].is_analysed):
            problems.add(
                place,
                f"{count} cases do not divide among the {len(sizes)} combinations of design.balance. "
                f"Try {count + -count % len(sizes)}.",
            )
        elif needed[source] > min(sizes.values()):
            problems.add(
                "design.balance",
                f"Each person needs {needed[source]} cases of each combination, and one has {min(sizes.values())}. "
                "Give people fewer cases, or balance by fewer columns.",
            )
