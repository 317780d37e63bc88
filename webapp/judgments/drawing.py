"""Draw one person's phases, cases and attributes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, product
from math import prod
from random import Random

from webapp.judgments.content import Drawn
from webapp.judgments.shares import kept_for, source_of
from webapp.judgments.study import JudgmentStudy

Costs = Sequence[int]  # of each case, by its place. The cheapest are taken first.


def order_key(phases: Sequence[str], block: str) -> str:
    """What an order of phases is counted under. No case's id starts with a tab."""
    return f"\t{' '.join(phases)}\t{block}"


def draw_phases(study: JudgmentStudy, condition: str, block: str, random: Random, seen: Counter[str]) -> list[str]:
    """The phases in the rotation that the block, and then the condition, has had least."""
    phases = [name.phase for name in study.spec.parts(condition)]
    rotating = [phase for phase in phases if phase in study.spec.design.counterbalance]
    orders = []
    for turn in range(len(rotating)):
        stand_ins = dict(zip(rotating, rotating[turn:] + rotating[:turn], strict=True))
        orders.append([stand_ins.get(phase, phase) for phase in phases])
    if not orders:
        return phases

    def times_had(order: list[str]) -> tuple[int, int]:
        return seen[order_key(order, block)], sum(seen[order_key(order, each)] for each in study.blocks)

    random.shuffle(orders)
    return min(orders, key=times_had)


def draw_trials(
    study: JudgmentStudy, condition: str, block: str, phases: Sequence[str], random: Random, seen: Counter[str]
) -> dict[str, list[Drawn]]:
    """Each phase's trials, in the order shown."""
    arm = study.spec.conditions[condition]
    levels = Levels([len(values) for values in study.spec.attributes.values()], random)
    cases = {
        phase: [Drawn(place, False, drawn) for place, drawn in zip(places, levels.deal(len(places)), strict=True)]
        for phase, places in _draw_cases(study, condition, block, phases, random, seen).items()
    }
    return {
        phase: _arranged(study, cases[source_of(arm, phase)], study.catch_trials(condition, phase), random)
        for phase in phases
    }


def _draw_cases(
    study: JudgmentStudy, condition: str, block: str, phases: Sequence[str], random: Random, seen: Counter[str]
) -> dict[str, list[int]]:
    arm = study.spec.conditions[condition]
    if study.spec.design.draw == "per_person":  # the least seen cases go to the phases whose answers are analysed
        costs = [seen.get(case_id, 0) for case_id in study.case_ids]
        phases = sorted(phases, key=lambda phase: not study.part(condition, phase).rules.is_analysed)
    else:  # a skipped phase leaves its cases, so that a fixed order gives the others the same in every condition
        costs = study.ranks
        shown = iter(phases)
        phases = [name if phase.skip else next(shown) for name, phase in arm.phases.items()] or phases
    counts = study.shares(condition, block)
    drawn: dict[str, list[int]] = {}
    taken: set[int] = set()
    for phase in dict.fromkeys(source_of(arm, phase) for phase in phases):
        strata = study.strata[block][kept_for(arm, phase)].values()
        left = [[place for place in stratum if place not in taken] if taken else stratum for stratum in strata]
        drawn[phase] = _evenly(left, counts[phase], costs, random)
        taken.update(drawn[phase])
    return drawn


def _evenly(strata: list[list[int]], count: int, costs: Costs, random: Random) -> list[int]:
    """As many from each stratum as from any other, to within one, for as long as each has some."""
    if len(strata) > 1:
        random.shuffle(strata)
    chosen: list[int] = []
    for done, stratum in enumerate(sorted(strata, key=len)):
        chosen += _cheapest(stratum, (count - len(chosen)) // (len(strata) - done), costs, random)
    return chosen


def _cheapest(places: list[int], count: int, costs: Costs, random: Random) -> list[int]:
    """Ties are settled at random."""
    if count >= len(places) or count == 0:
        return places[:count]
    dearest = sorted([costs[place] for place in places])[count - 1]
    cheap = [place for place in places if costs[place] <= dearest]
    below = [place for place in cheap if costs[place] < dearest]
    tied = [place for place in cheap if costs[place] == dearest]
    return below + random.sample(tied, count - len(below))


def _arranged(study: JudgmentStudy, cases: list[Drawn], catch: list[Drawn], random: Random) -> list[Drawn]:
    """Under a fixed order the catch trials still fall at random, and so do cases that tie."""
    trials = cases + catch
    random.shuffle(trials)
    if not study.spec.design.order:
        return trials
    in_order = iter(sorted((t for t in trials if not t.is_catch), key=lambda trial: study.ranks[trial.place]))
    return [trial if trial.is_catch else next(in_order) for trial in trials]


class Levels:
    """Deals each attribute's levels evenly over one person's trials, and independently of the cases."""

    def __init__(self, sizes: list[int], random: Random) -> None:
        self._sizes = sizes
        self._random = random
        self._decks = [self._deck(size) for size in sizes]

    def deal(self, count: int) -> list[tuple[int, ...]]:
        """Every combination as often as it fits whole. The trials left over even out each attribute alone."""
        if not self._sizes:
            return [()] * count
        rounds, left = divmod(count, prod(self._sizes))
        dealt = [levels for _ in range(rounds) for levels in product(*map(range, self._sizes))]
        columns = [self._random.sample(list(islice(deck, left)), left) for deck in self._decks]
        dealt += zip(*columns, strict=True)
        self._random.shuffle(dealt)
        return dealt

    def _deck(self, size: int) -> Iterator[int]:
        while True:
            yield from self._random.sample(range(size), size)
