"""Turn a study of judgments and its table into the fields of a frozen study."""

from typing import Any

import pandas as pd

from analysis.errors import InputError, suggest
from analysis.tables import Table
from webapp.judgments.content import Case
from webapp.judgments.design_checks import check_design
from webapp.judgments.design_keys import MAX_BLOCK_SIZE, Phase
from webapp.judgments.freeze_attributes import check_attributes, render_part
from webapp.judgments.freeze_design import check_shares, read_kept, read_ranks, read_strata
from webapp.judgments.freeze_trials import catch_trials, read_scores, with_evident_cutoffs
from webapp.judgments.levels import columns_named
from webapp.judgments.pool import Pool
from webapp.judgments.rendering import Renderer
from webapp.judgments.sampling import draw_blocks, given_blocks
from webapp.judgments.spec import JudgmentSpec, PartName
from webapp.studyfile.assets import Assets
from webapp.studyfile.images import Image
from webapp.studyfile.problems import Problems

MAX_TRIALS = 200_000  # cases times conditions


def freeze_content(spec: JudgmentSpec, assets: Assets, problems: Problems) -> dict[str, Any]:
    """Carry on past each problem where possible, so that all of them are reported together."""
    check_design(spec, problems)
    try:
        pool = Pool(spec.cases, assets)
    except InputError as error:
        problems.add("cases.table", str(error))
        raise problems.as_error() from error
    for column, unwanted in spec.cases.leave_out.items():
        with problems.at(f"cases.leave_out.{column}"):
            pool.leave_out(column, unwanted)
    ids = pool.ids(None)
    with problems.at("cases.id"):
        ids = pool.ids(spec.cases.id)
    strata = read_strata(spec.design, pool, problems)
    blocks = _blocks(spec, pool, ids, strata, problems)
    pool.rows = blocks.index.to_series()

    spec = with_evident_cutoffs(spec, pool)
    scores = read_scores(spec, pool, problems)
    groups = _groups(spec, pool, problems)
    images: dict[str, Image] = {}
    renderer = Renderer(spec, pool, assets, images, problems)
    texts = _texts(spec, renderer, scores)
    ranks = read_ranks(spec.design, pool, problems)
    kept = read_kept(spec, pool, problems)
    check_attributes(spec, pool, problems)
    catch = catch_trials(spec, renderer, problems)
    facts = renderer.facts | _named_in_hypotheses(spec, pool, renderer.facts, problems)
    problems.raise_any()
    score_rows = {name: column.to_dict() for name, column in scores.items()}
    fact_rows = {name: column.to_dict() for name, column in facts.items()}
    stratum_numbers = strata.rank(method="dense").astype(int).to_dict() if spec.design.balance else {}
    cases = [
        Case(
            id=case_id,
            block=block,
            group=groups.get(row),
            scores={name: values[row] for name, values in score_rows.items()},
            facts={name: values[row] for name, values in fact_rows.items()},
            kept_for=kept.get(row, ""),
            stratum=stratum_numbers.get(row, 0),
            rank=ranks.get(row, 0),
        )
        for (row, block), case_id in zip(blocks.items(), ids[blocks.index], strict=True)
    ]
    check_shares(spec, cases, problems)
    problems.raise_any()
    return {"spec": spec, "cases": cases, "catch": catch, "images": images, **texts}


def _named_in_hypotheses(
    spec: JudgmentSpec, pool: Pool, shown: dict[str, pd.Series], problems: Problems
) -> dict[str, pd.Series]:
    """Further columns for the export. It has each column under one spelling, which a hypothesis must use."""
    exported = {name.casefold() for name in [*shown, *(score.column for score in spec.scores.values())]}
    columns = {}
    for name in columns_named(spec):
        if name in pool and name.casefold() not in exported:
            with problems.at("hypotheses"):
                columns[name] = pool.shown(name)
            exported.add(name.casefold())
    return columns


def _texts(spec: JudgmentSpec, renderer: Renderer, scores: dict[str, pd.Series]) -> dict[str, Any]:
    introductions = {
        name: renderer.instructions(PartName(name).place, arm) for name, arm in spec.conditions.items() if arm.phases
    }
    rendered = {name.key: render_part(renderer, name, rules, scores) for name, rules in spec.parts().items()}
    for name, rules in spec.parts().items():
        content, _ = rendered[name.key]
        if isinstance(rules, Phase) and rules.choose_paid and rules.bonus.rule == "brier" and not content.advice_out_of:
            message = "The Brier rule needs advice that is a probability. Give the score `out_of`, or use another rule."
            renderer.problems.add(f"{name.place}.choose_paid", message)
    return {
        "introductions": introductions,
        "content": {key: content for key, (content, _) in rendered.items()},
        "variants": {key: variants for key, (_, variants) in rendered.items() if variants},
    }


def _blocks(spec: JudgmentSpec, pool: Pool, ids: pd.Series, balanced: pd.Series, problems: Problems) -> pd.Series:
    design = spec.design
    strata = pd.Series("", index=ids.index)
    outcomes = None
    for column in design.stratify:
        with problems.at("design.stratify"):
            strata += pool.column(column, Table.categories).fillna("") + "\0"
    if design.base_rate:
        first, rules = next(iter(spec.conditions.items()))
        with problems.at(f"conditions.{first}.outcome"):
            if not rules.outcome:
                raise InputError("design.base_rate is a share of outcomes. Add an outcome, or remove it.")
            outcomes = pool.complete(rules.outcome, Table.binary)
    with problems.at("design.block_column" if design.block_column else "design"):
        if design.block_column:
            blocks = given_blocks(design, pool.complete(design.block_column, Table.categories))
        else:
            blocks = draw_blocks(design, ids, strata, outcomes, balanced)
        if len(blocks) * len(spec.conditions) > MAX_TRIALS:
            raise InputError(f"Cases times conditions may be {MAX_TRIALS:,} at most. Lower design.sample.")
        return blocks
    return pd.Series("1", index=ids.index[:MAX_BLOCK_SIZE])  # some cases to check the texts on


def _groups(spec: JudgmentSpec, pool: Pool, problems: Problems) -> dict[int, str]:
    """Each row's group, spelt as `cases.groups` spells it."""
    wanted = spec.cases.groups
    if spec.cases.group is None:
        if wanted:
            problems.add("cases.groups", 'Say which column holds the groups, as group = "COLUMN".')
        return {}
    with problems.at("cases.group"):
        groups = pool.column(spec.cases.group, Table.categories).dropna()
        pool.refuse_codes(spec.cases.group, pd.to_numeric(groups, errors="coerce"))
        spellings = {name.casefold(): name for name in wanted}
        groups = groups.map(lambda name: spellings.get(name.casefold(), name))
        for name in set(wanted) - set(groups):
            problems.add("cases.groups", f'No case of the study is in "{name}". {suggest(name, sorted(set(groups)))}')
        return groups.to_dict()
    return {}
