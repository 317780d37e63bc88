"""Power and cost for every design and comparison."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from analysis.crowds.judges import crowd_outcomes, crowd_votes
from analysis.errors import InputError, option, suggest
from analysis.export.format import Settings
from analysis.export.reader import Export
from analysis.power.cost import price
from analysis.power.population import Population, fit_population
from analysis.power.studies import draw_blocks, draw_studies
from analysis.progress import progress
from analysis.sample import SURPLUS, final_answers, select_participants

BLOCKS = (5, 10, 20, 30, 40, 60)
PER_BLOCK = (5, 10, 20, 30)
RUNS = 10_000
MIN_BLOCKS = 5  # under this, the report's main analysis is not over blocks
MIN_CASES = 20  # that two or more people judged in each condition
MAX_VOTES = 200_000  # in one block of one condition


@dataclass(frozen=True, kw_only=True)
class Plan:
    """`table` has a row for each comparison and design. `pilot` has the cases and people behind each comparison."""

    settings: Settings
    table: pd.DataFrame
    pilot: pd.DataFrame
    difference: float
    margin: float | None
    block_size: int
    runs: int
    seed: int
    pay: float | None
    fee: float
    notes: list[str]


def plan(
    export: Export,
    *,
    difference: float = 0,
    margin: float | None = None,
    comparisons: Sequence[tuple[str, str]] = (),
    blocks: Sequence[int] = BLOCKS,
    per_block: Sequence[int] = PER_BLOCK,
    pay: float | None = None,
    fee: float = 0,
    runs: int = RUNS,
    seed: int = 2018,
) -> Plan:
    """The chance of finding a true `difference` in accuracy or, given a `margin`, of showing equivalence.

    A comparison is a condition, and a score or another condition. By default, the first condition is compared with
    the first score and with the second condition.
    """
    if min(blocks) < MIN_BLOCKS:
        raise InputError(
            f"{option('blocks', min(blocks))} is too few for a test over blocks. Use {MIN_BLOCKS} or more."
        )
    people = select_participants(export, seed=seed)
    if not crowd_outcomes(export.settings):
        raise InputError("The pilot has no yes or no with an outcome, so it has no crowd whose accuracy to plan for.")
    valid = people.assign(analysed=people["reason"].isin(["", SURPLUS]))
    answers = crowd_votes(final_answers(export, valid), export.settings)
    if answers.empty:
        raise InputError("The pilot has no valid participant yet. Wait for some to finish, or run simulate.")
    size = int(answers.groupby(["participant", "block"]).size().quantile(0.5, interpolation="higher"))
    if size * max(per_block) > MAX_VOTES:
        most = MAX_VOTES // size
        raise InputError(f"Blocks of {size:,} cases allow up to {most:,} people. Lower {option('per_block')}.")

    pairs = list(dict.fromkeys(_named(export.settings, *pair) for pair in comparisons)) or _usual(export, answers)
    rows = []
    pilot = []
    notes = []
    with progress("Simulating studies", total=len(pairs) * len(set(per_block))) as advance:
        for judge, versus in pairs:
            try:
                population, cases, participants = _population(export, answers, judge, versus)
            except InputError as problem:
                if comparisons:
                    raise
                notes.append(str(problem))
                continue
            prices = [price(export, name, pay=pay, fee=fee) for name in (judge, versus)[: len(population.sides)]]
            recruits = sum(each.recruits for each in prices)
            cost = sum(each.cost for each in prices)
            names = {"judge": judge, "versus": versus}
            pilot.append(names | {"cases": cases, "participants": participants})
            for count in sorted(set(per_block)):
                for row in _rates(population, size, count, sorted(set(blocks)), difference, margin, runs, seed):
                    seats = row["blocks"] * count
                    needed = {"participants": seats * len(prices), "recruits": int(np.ceil(seats * recruits - 1e-9))}
                    rows.append(names | row | needed | {"cost": seats * cost})
                advance()
    if not rows:
        raise InputError("\n".join(notes))
    return Plan(
        settings=export.settings,
        table=pd.DataFrame(rows).assign(difference=difference, margin=margin),
        pilot=pd.DataFrame(pilot),
        difference=difference,
        margin=margin,
        block_size=size,
        runs=runs,
        seed=seed,
        pay=pay,
        fee=fee,
        notes=notes,
    )


def _rates(
    population: Population,
    size: int,
    per_block: int,
    blocks: Sequence[int],
    difference: float,
    margin: float | None,
    runs: int,
    seed: int,
) -> Iterator[dict]:
    """A design's draws depend on the seed and that design alone, so its power is the same in any table."""
    pools = draw_blocks(population, size=size, people=per_block, random=np.random.default_rng(seed))
    for (unit, pool), count in product(pools.items(), blocks):
        over = "cases" if unit == "crowd" and population.score is not None else "blocks"
        random = np.random.default_rng([seed, count])
        studies = draw_studies(pool, blocks=count, runs=runs, over=over, random=random)
        nulls = [0.0] if margin is None else [-margin, margin]
        yield {
            "unit": unit,
            "over": over,
            "blocks": count,
            "per_block": per_block,
            "power": studies.rejected(difference=difference, margin=margin).mean(),
            "false_rate": np.mean([studies.rejected(difference=null, margin=margin) for null in nulls]),
            "error": np.sqrt(np.mean(studies.noise**2)),
            "pilot_difference": pool.means.mean(),
        }


def _named(settings: Settings, judge: str, versus: str) -> tuple[str, str]:
    known = [*settings.conditions, *settings.scores]
    for name in (judge, versus):
        if name not in known:
            raise InputError(f'{option("compare")}: "{name}" is not a condition or a score. {suggest(name, known)}')
    if judge == versus or judge not in settings.conditions:
        raise InputError(f"{option('compare')} takes a condition first, and then a score or another condition.")
    return judge, versus


def _usual(export: Export, answers: pd.DataFrame) -> list[tuple[str, str]]:
    judged = set(answers["condition"].unique())
    first, *others = (name for name in export.settings.conditions if name in judged)
    if not others and not export.settings.scores:
        raise InputError("The pilot has answers in one condition and no score, so there is nothing to compare.")
    return [(first, versus) for versus in [*list(export.settings.scores)[:1], *others[:1]]]


def _population(export: Export, answers: pd.DataFrame, judge: str, versus: str) -> tuple[Population, int, int]:
    """Fit the cases that both sides cover, and count them and their participants."""
    score = export.settings.scores.get(versus)
    outcomes = crowd_outcomes(export.settings)
    if not score and outcomes.get(judge) != outcomes.get(versus):
        raise InputError(f"{judge} and {versus} predict different outcomes, so the report does not compare them.")
    sides = [answers[answers["condition"] == name] for name in ([judge] if score else [judge, versus])]
    votes = pd.concat([side["case"].value_counts() for side in sides], axis=1).dropna().min(axis=1)
    predicted = None
    if score:
        values = export.cases.set_index("case")[score.column].dropna()
        predicted = values >= score.cutoff
        votes = votes[votes.index.isin(values.index)]
    repeated = (votes > 1).sum()
    if repeated < MIN_CASES:
        raise InputError(
            f"The pilot cannot plan {judge} against {versus}. That needs {MIN_CASES} cases that both cover, each "
            f"judged by two or more valid participants per condition, and it has {repeated}. Put more people "
            "in each block, even if that means fewer blocks."
        )
    sides = [side[side["case"].isin(votes.index)] for side in sides]
    return fit_population(sides, predicted), len(votes), sum(side["participant"].nunique() for side in sides)
