"""The conversations that a run consists of: one for each case, or one for each whole sitting."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, cycle, islice, product
from random import Random

from webapp.judgments.content import Drawn
from webapp.judgments.drawing import Levels
from webapp.judgments.kind import counted
from webapp.judgments.shares import kept_for, source_of
from webapp.judgments.step import Judging, Trials
from webapp.judgments.study import JudgmentStudy
from webapp.participants import engine
from webapp.questions import Debrief, Instructions
from webapp.studies.timelines import draw_timeline
from webapp.timeline.screens import Picture, Text
from webapp.timeline.steps import Sitting, Timeline


@dataclass(frozen=True, kw_only=True)
class Script:
    """One conversation. The export lists those that share a `number` as one participant."""

    name: str  # the same in any run that has this conversation, so that its replies are found again
    number: int
    condition: str
    block: str
    timeline: Timeline
    is_alone: bool = False
    opening: Sequence[Text | Picture] = ()  # read before the first screen
    trials_before: int = 0  # in the other conversations of its number

    def begin(self, study: JudgmentStudy) -> Judging:
        return Sitting(study=study, condition=self.condition, block=self.block, timeline=self.timeline)


def whole_sittings(study: JudgmentStudy, conditions: Sequence[str], sittings: int, seed: int) -> Iterator[Script]:
    """So many in each condition, which take the blocks in turn and are drawn as people's are."""
    numbers = count(1)
    for condition in conditions:
        seen: Counter[str] = Counter()
        for turn, block in enumerate(islice(cycle(study.blocks), sittings), 1):
            name = f"{condition}/{turn}"
            timeline = draw_timeline(study, condition, block, Random(f"{seed}/{name}"), seen)
            seen.update(counted(study, condition, block, timeline))
            yield Script(name=name, number=next(numbers), condition=condition, block=block, timeline=timeline)


def cases_alone(study: JudgmentStudy, conditions: Sequence[str], sample: int | None, seed: int) -> Iterator[Script]:
    """Each case in each phase that is analysed. It has the same attributes in every condition, sampled or not."""
    random = Random(seed)
    levels = Levels([len(values) for values in study.spec.attributes.values()], random).deal(len(study.cases))
    shuffled = random.sample(range(len(study.cases)), len(study.cases))
    kinds = {condition: _phases(study, condition) for condition in conditions}
    analysed = {kind for phases in kinds.values() for kind in phases.values()}
    chosen = set([place for place in shuffled if study.cases[place].kept_for in analysed][:sample])
    openings = {(name, phase): _instructions(study, name, phase) for name in conditions for phase in kinds[name]}
    for number, (condition, block) in enumerate(product(conditions, study.blocks), 1):
        trials = [
            Trials(phase=phase, trials=[Drawn(place, False, levels[place])])
            for phase, kind in kinds[condition].items()
            for place in study.blocks[block]
            if place in chosen and study.cases[place].kept_for == kind
        ]
        for before, step in enumerate(trials):
            yield Script(
                name="/".join(filter(None, [condition, step.phase, study.case_ids[step.trials[0].place]])),
                number=number,
                condition=condition,
                block=block,
                timeline=Timeline([step, Debrief()]),
                is_alone=True,
                opening=openings[condition, step.phase],
                trials_before=before,
            )


def _phases(study: JudgmentStudy, condition: str) -> dict[str, str]:
    """Each phase that is analysed, with the `kept_for` of the cases that it can show."""
    arm = study.spec.conditions[condition]
    parts = study.spec.parts(condition).items()
    return {name.phase: kept_for(arm, source_of(arm, name.phase)) for name, rules in parts if rules.is_analysed}


def _instructions(study: JudgmentStudy, condition: str, phase: str) -> list[Text | Picture]:
    """The first page of a sitting, and the phase's own."""
    sitting = engine.begin(study, condition, next(iter(study.blocks)), Random(0))
    blocks = []
    for index, step in enumerate(sitting.timeline.steps):
        if isinstance(step, Instructions) and (step.is_first or step.phase == phase):
            blocks += step.screen(engine.jump(sitting, index)).blocks()
    return blocks
