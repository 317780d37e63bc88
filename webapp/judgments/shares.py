"""How a person's cases are shared out among the phases of their condition."""

from collections.abc import Mapping

from webapp.judgments.design_keys import Condition, Design


def kept_for(arm: Condition, phase: str) -> str:
    """Which cases a phase draws on: those kept for the first phase with the same `where`, or else the others."""
    if not phase or not arm.phases[phase].where:
        return ""
    return next(name for name, other in arm.phases.items() if other.where == arm.phases[phase].where)


def shares(design: Design, arm: Condition, available: Mapping[str, int]) -> dict[str, int]:
    """How many cases each phase takes, but for those that repeat another's. `available` counts a block by `kept_for`.

    A skipped phase keeps its share, so that the others are as long as in any other condition.
    """
    asked = {name: phase.cases for name, phase in arm.phases.items()} or {"": None}
    counts = {name: count for name, count in asked.items() if isinstance(count, int)}
    rests = {}
    for name in (name for name, count in asked.items() if count is None):
        if design.draw == "per_person" and design.block_size:
            rests[name] = design.block_size - sum(counts.values())
        else:
            source = kept_for(arm, name)
            taken = sum(count for other, count in counts.items() if kept_for(arm, other) == source)
            rests[name] = available.get(source, 0) - taken
    return counts | rests


def source_of(arm: Condition, phase: str) -> str:
    """The phase whose cases this one shows: itself, unless it repeats another's."""
    cases = arm.phases[phase].cases if phase else None
    return cases if isinstance(cases, str) else phase
