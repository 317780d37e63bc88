"""Power and cost for one declared hypothesis, against the number of participants.

The pilot's variance of the difference is split into what its people and its cases bring. More people shrink the first
and leave the second. So this holds for any measure and design, and for one block as well as many.
"""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd
from scipy.special import stdtrit
from scipy.stats import nct

from analysis.crossed import Components, Variance
from analysis.errors import InputError, option, suggest
from analysis.export.format import Settings
from analysis.export.reader import Export
from analysis.hypotheses.measures import find_measure
from analysis.hypotheses.schema import Hypothesis
from analysis.hypotheses.testing import Contrast
from analysis.hypotheses.trials import Trials
from analysis.inference import ALPHA, Untestable
from analysis.power.cost import price
from analysis.sample import SURPLUS, select_participants

WANTED = 0.8
MOST_PER_BLOCK = 100_000
MULTIPLES = (0.25, 0.5, 1, 1.5, 2, 4)  # of the study's own target
FAR = 30  # standard errors, past which a test always rejects


@dataclass(frozen=True, kw_only=True)
class HypothesisPlan:
    """`table` has a row for each size. `per_block` there is the target of the largest condition."""

    settings: Settings
    name: str
    hypothesis: Hypothesis
    difference: float
    table: pd.DataFrame
    target: int  # the study's own
    enough: int | None  # the lowest target with the power that is wanted, if there is one
    ceiling: float  # the power with any number of people
    pilot_people: int
    spread: float  # the standard deviation of the measure between trials


def chosen_hypothesis(declared: Mapping[str, Hypothesis], name: str | None) -> str:
    """The name of the one that is asked for, or of the only one."""
    if not declared:
        raise InputError("The study declares no hypothesis. Add one to its file, under [hypotheses.NAME].")
    if name is None and len(declared) > 1:
        raise InputError(
            f"The study declares several hypotheses. Name one in {option('hypothesis')}: {', '.join(declared)}."
        )
    if name is not None and name not in declared:
        raise InputError(f'The study declares no hypothesis "{name}". {suggest(name, declared)}')
    return name or next(iter(declared))


def stated_difference(name: str, hypothesis: Hypothesis, difference: float | None) -> float:
    """It is 0 by default where equivalence is expected, and otherwise it must be given."""
    is_share = find_measure(hypothesis.measure).share
    if difference is None and hypothesis.expect != "equivalent":
        unit = "Write 5 points as 0.05." if is_share else f"It is in the unit of {hypothesis.measure}."
        raise InputError(f"Give the true difference for {name}, as {option('difference')}. {unit}")
    if difference and is_share and abs(difference) >= 1:
        raise InputError(f"{option('difference', difference)} is not a fraction. Write 3 points as 0.03.")
    return difference or 0


def refuse_unexpected(name: str, hypothesis: Hypothesis, difference: float) -> None:
    if (hypothesis.expect == "higher" and difference < 0) or (hypothesis.expect == "lower" and difference > 0):
        raise InputError(
            f"{name} expects the first level to be {hypothesis.expect}, so its test would never find this difference. "
            f"Give {option('difference', -difference)}."
        )


def sampled_trials(export: Export, hypothesis: Hypothesis, *, worlds: int = 1) -> pd.DataFrame:
    """The hypothesis's trials, of every valid participant.

    Bots may come in several `worlds`, by the remainder of their number. Each world's cases count as its own.
    """
    trials = Trials(export, _valid(export)).select(hypothesis)
    if worlds == 1:
        return trials
    world = trials["participant"].str.removeprefix("p").astype(int) % worlds
    return trials.assign(case=pd.factorize(trials["case"])[0] * worlds + world)


def plan_hypothesis(
    export: Export,
    name: str,
    hypothesis: Hypothesis,
    *,
    difference: float,
    targets: Mapping[str, int],
    per_block: Sequence[int] = (),
    worlds: int = 1,
    pay: float | None = None,
    fee: float = 0,
) -> HypothesisPlan:
    """`targets` are the study's own, for each block. At other sizes the conditions keep their proportions."""
    try:
        trials = sampled_trials(export, hypothesis, worlds=worlds)
        contrast = Contrast.of(trials)
        contrast.test()
    except Untestable as error:
        raise InputError(f"The pilot cannot plan {name}, because {error}.") from error
    first, second = contrast.sides
    components = (first - second).components()
    valid = _valid(export).query("analysed")
    blocks = export.cases["block"].nunique()
    target = max(targets.values())
    seats = {condition: blocks * own / target for condition, own in targets.items()}  # for each one of `per_block`
    counted = valid.loc[valid["participant"].isin(trials["participant"]), "condition"].unique()
    pilot_size = valid["condition"].isin(counted).sum() / sum(seats[condition] for condition in counted)
    prices = {condition: price(export, condition, pay=pay, fee=fee) for condition in valid["condition"].unique()}
    typical = prices[counted[0]]

    def variance(size: int) -> Variance:
        return _resized(components, people=size / pilot_size, cases=1 / worlds)

    def power(size: int) -> float:
        return chance_of_finding(difference, variance(size), hypothesis)

    def row(size: int) -> dict[str, float]:
        needed = [(size * each, prices.get(condition, typical)) for condition, each in seats.items()]
        return {
            "per_block": size,
            "participants": round(sum(people for people, _ in needed)),
            "recruits": math.ceil(sum(people * each.recruits for people, each in needed) - 1e-9),
            "cost": sum(people * each.cost for people, each in needed),
            "error": math.sqrt(variance(size).value),
            "power": power(size),
        }

    ceiling = power(MOST_PER_BLOCK)
    enough = bisect_left(range(MOST_PER_BLOCK), WANTED, lo=2, key=power) if ceiling >= WANTED else None
    sizes = {*(per_block or (max(round(target * multiple), 2) for multiple in MULTIPLES)), target, enough or target}
    table = pd.DataFrame(map(row, sorted(sizes)))
    table.insert(0, "hypothesis", name)
    return HypothesisPlan(
        settings=export.settings,
        name=name,
        hypothesis=hypothesis,
        difference=difference,
        table=table.assign(blocks=blocks, difference=difference, margin=hypothesis.margin),
        target=target,
        enough=enough,
        ceiling=ceiling,
        pilot_people=len(valid),
        spread=float(trials["value"].std()),
    )


def chance_of_finding(difference: float, variance: Variance, hypothesis: Hypothesis) -> float:
    """The power of the hypothesis's own test, by the noncentral t distribution."""
    error = math.sqrt(variance.value)

    def exceeds(distance: float, alpha: float) -> float:
        shift = distance / error
        if abs(shift) > FAR:
            return float(shift > 0)
        return float(nct.sf(stdtrit(variance.df, 1 - alpha), variance.df, shift))

    if hypothesis.margin is not None:
        both = exceeds(hypothesis.margin - difference, ALPHA) + exceeds(hypothesis.margin + difference, ALPHA)
        return max(both - 1, 0)
    if hypothesis.expect == "different":
        return exceeds(difference, ALPHA / 2) + exceeds(-difference, ALPHA / 2)
    return exceeds(difference if hypothesis.expect == "higher" else -difference, ALPHA)


def _valid(export: Export) -> pd.DataFrame:
    people = select_participants(export, seed=0)
    return people.assign(analysed=people["reason"].isin(["", SURPLUS]))


def _resized(pilot: Components, *, people: float, cases: float) -> Variance:
    """The variance with so many times the pilot's people, and its cases."""
    by_person = Variance(pilot.by_person.value / people, max((pilot.by_person.df + 1) * people - 1, 1))
    if math.isnan(pilot.by_case.value):
        return by_person
    of_cases_alone = max(pilot.total - pilot.by_person.value, 0)
    of_trials = max(pilot.by_case.value - of_cases_alone, 0)
    by_case = Variance(of_cases_alone / cases + of_trials / people, max((pilot.by_case.df + 1) * cases - 1, 1))
    return Components(by_person, by_case, total=by_person.value + of_cases_alone / cases).variance()
