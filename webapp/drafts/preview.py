"""A participant's way through a draft, from any screen of any condition, with any case."""

from random import Random
from typing import Any, NamedTuple

from webapp.judgments.content import Drawn
from webapp.judgments.phase_steps import Watching
from webapp.judgments.step import Trials
from webapp.judgments.study import JudgmentStudy
from webapp.participants import engine
from webapp.studyfile.frozen import FrozenStudy
from webapp.timeline.steps import Sitting, Step, Timeline

CONSENT = "consent"
SEED = 1


class Stop(NamedTuple):
    """A screen at which a preview can start."""

    label: str
    step_index: int
    catch: int | None = None


class Preview:
    """A choice that the study no longer has gives way to the nearest that it has."""

    def __init__(self, study: FrozenStudy, *, condition: str, screen: str, case: int) -> None:
        self.study = study
        blocks = {cell.condition: cell.block for cell in reversed(study.cells())}
        self.conditions = list(dict.fromkeys(cell.condition for cell in study.cells()))
        self.condition = condition if condition in blocks else self.conditions[0]
        self._start = engine.begin(study, self.condition, blocks[self.condition], Random(SEED))
        self.stops = _stops(study, self._start.timeline)
        alike = (key for key in self.stops if key.partition(".")[0] == screen.partition(".")[0])
        self.screen = screen if screen in self.stops else next(alike, CONSENT)
        self._stop = self.stops[self.screen]
        self.places = self._places()
        self.case = min(max(case, 1), max(len(self.places), 1))

    @property
    def place(self) -> int:
        """Of the chosen case among the study's, or 0 on a screen without one."""
        return self.places[self.case - 1] if self.places else 0

    @property
    def case_id(self) -> str:
        return self.study.cases[self.place].id if isinstance(self.study, JudgmentStudy) else ""

    def sitting(self) -> Sitting[Any]:
        """At the chosen screen, with the chosen case in place of the first one there."""
        steps = list(self._start.timeline.steps)
        index = self._stop.step_index
        step = steps[index]
        if self._stop.catch is not None:
            steps[index] = _opening_with(step, Drawn(self._stop.catch, is_catch=True))
        elif isinstance(step, Trials | Watching) and self.places:
            levels = step.cases[(self.case - 1) % len(step.cases)].levels
            steps[index] = _opening_with(step, Drawn(self.place, levels=levels))
        sitting = engine.jump(self._start, 0)
        sitting.timeline = Timeline(steps)
        return engine.jump(sitting, index)

    def _places(self) -> list[int]:
        """The cases that the chosen screen can show."""
        step = self._start.timeline.steps[self._stop.step_index]
        if self.screen == CONSENT or self._stop.catch is not None or not isinstance(step, Trials | Watching):
            return []
        assert isinstance(self.study, JudgmentStudy)
        kept_for = {self.study.cases[drawn.place].kept_for for drawn in step.cases}
        return [place for place, case in enumerate(self.study.cases) if case.kept_for in kept_for]


def _stops(study: FrozenStudy, timeline: Timeline) -> dict[str, Stop]:
    """By a key that outlasts changes to the study, and that starts with the sort of screen."""
    stops = {CONSENT: Stop("Consent", 0)}
    for index, step in enumerate(timeline.steps):
        sort = "instructions" if step.kind.endswith("instructions") else step.kind
        label = "A case" if isinstance(step, Trials) else sort.replace("_", " ").capitalize()
        details = [step.phase or getattr(step, "after", None), getattr(step, "task", None)]
        if getattr(step, "practice", False):
            details.append("practice")
        named = [str(detail) for detail in details if detail]
        stops[".".join([sort, *named])] = Stop(f"{label}: {', '.join(named)}" if named else label, index)
    first_trials = next((index for index, step in enumerate(timeline.steps) if isinstance(step, Trials)), None)
    if isinstance(study, JudgmentStudy) and first_trials is not None:
        for place in range(len(study.catch)):
            stops[f"catch.{place + 1}"] = Stop(f"Catch trial {place + 1}", first_trials, place)
    return stops


def _opening_with(step: Step, drawn: Drawn) -> Step:
    key = "cases" if isinstance(step, Watching) else "trials"
    return step.model_copy(update={key: [drawn, *getattr(step, key)[1:]]})
