"""A timeline of steps, one person's way along it, and what a kind of step must be able to do."""

from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import accumulate
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from webapp.studyfile.frozen import Frozen, FrozenStudy
from webapp.studyfile.spec import Flag
from webapp.timeline.log import Log, Record
from webapp.timeline.personas import Act, Persona
from webapp.timeline.responses import Response
from webapp.timeline.screens import Screen

StudyType = TypeVar("StudyType", bound=FrozenStudy)
Feedback = dict[str, Any]  # JSON for the page


class Tally(NamedTuple):
    """The trials that were graded. Points count toward a bonus, in units of its rule's choosing."""

    scored: int = 0
    correct: int = 0
    points: int = 0


class Move(Enum):
    STAY = auto()  # the same trial or form is still due
    ON = auto()  # to the step's next trial, or after its last to the next step
    SCREEN_OUT = auto()


@dataclass(frozen=True)
class Outcome:
    """What a response comes to. The step only says so, and the engine makes it happen."""

    move: Move
    records: Sequence[Record] = ()
    tally: Tally | None = None  # in place of the person's
    flags: Sequence[Flag] = ()
    exclusion: str | None = None  # unless the person has one already
    failed_check: bool = False
    notes: dict[str, Any] = field(default_factory=dict)  # merged into the person's; None removes a note
    then: Sequence["Step"] = ()  # steps to put in after this one


class Step(Frozen):
    """One entry of a stored timeline. Its fields are what was drawn for the person, and new ones need defaults.

    A step reads the sitting and never changes it. List a new kind in `webapp.studies.timelines`.
    """

    response_type: ClassVar[type[Response] | None] = None

    kind: str
    phase: str = ""  # empty outside the phases of a study, and in a study without any

    @property
    def size(self) -> int:
        """How many trials it has. A form has none."""
        return 0

    @abstractmethod
    def screen(self, sitting: "Sitting[Any]") -> Screen:
        """What to show now. Only the step that is due is asked."""

    def stage(self, sitting: "Sitting[Any]") -> int:
        """Which response the trial that is due waits for, from 1."""
        return 1

    def take(self, sitting: "Sitting[Any]", response: Any) -> Outcome:
        """Parse and score a response that is due, or raise `Unfit`."""
        raise NotImplementedError

    def unanswered(self, sitting: "Sitting[Any]") -> Outcome:
        """What it comes to if no response is ever given to what is due. Only a language model may go on so."""
        return Outcome(Move.ON)

    def feedback(self, sitting: "Sitting[Any]", response: Any) -> Feedback | None:
        """What to say of a trial that has been taken. Work it out from the log, so that a repeat gets the same."""
        return None

    def may_be_skipped(self, sitting: "Sitting[Any]") -> bool:
        """Whether a response to the trial that follows counts as leaving this step."""
        return False

    def image(self, sitting: "Sitting[Any]", name: str) -> str | None:
        """The digest of the image at `image/NAME`, if the person may see it now."""
        return None

    def simulate(self, sitting: "Sitting[Any]", persona: Persona) -> Iterator[Act]:
        """Go through the step from its start, as this simulated person would."""
        return iter(())


class Timeline:
    def __init__(self, steps: Sequence[Step]) -> None:
        self.steps = tuple(steps)
        self._trials_before = list(accumulate((step.size for step in steps), initial=0))

    @property
    def trials(self) -> int:
        return self._trials_before[-1]

    def trials_before(self, step_index: int) -> int:
        return self._trials_before[step_index]

    def index_at(self, position: int) -> int:
        """The index of the step that holds a trial."""
        return bisect_left(self._trials_before, position) - 1

    def number_at(self, position: int) -> int:
        """A trial's place within its own step, from 1."""
        return position - self._trials_before[self.index_at(position)]

    def with_steps(self, steps: Sequence[Step], *, after: int) -> "Timeline":
        return Timeline([*self.steps[: after + 1], *steps, *self.steps[after + 1 :]])


@dataclass
class Progress:
    """How far someone has come. Only the engine changes it."""

    status: str = "started"  # or finished, withdrawn or screened_out
    step_index: int = 0
    answered: int = 0
    tally: Tally = field(default_factory=Tally)
    failed_checks: int = 0
    flags: str = ""
    exclusion: str | None = None
    notes: dict[str, Any] = field(default_factory=dict)  # what a step must remember that is in no row
    base_cents: int | None = None
    bonus_cents: int | None = None


@dataclass(kw_only=True)
class Sitting(Generic[StudyType]):
    """One person in one study, at one moment."""

    study: StudyType
    condition: str
    block: str
    timeline: Timeline
    progress: Progress = field(default_factory=Progress)
    log: Log = field(default_factory=Log)
    token: str = ""
    address: str = ""  # of the person's own page
    is_test: bool = False
    is_paid: bool = True
    started_at: int = 0
    now: int = 0

    @property
    def step(self) -> Step:
        return self.timeline.steps[self.progress.step_index]

    @property
    def worded(self) -> StudyType:
        """The study, in the words of this condition and of the phase that is due."""
        return self.study.worded(self.condition, self.step.phase)

    @property
    def position(self) -> int:
        """Of the trial that is due, or that will be next."""
        return self.progress.answered + 1

    @property
    def is_volunteer(self) -> bool:
        """Promise such a person no money. A test run shows what a paid person reads."""
        return not (self.is_paid or self.is_test)

    @property
    def has_left(self) -> bool:
        return self.progress.status in ("withdrawn", "screened_out")

    @property
    def is_over(self) -> bool:
        """Whether nothing more is asked of the person."""
        return self.has_left or self.step.response_type is None
