"""What a type of answer must be able to do."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, ClassVar, Generic, Literal, NamedTuple, Protocol, TypeVar

import pydantic

from webapp.judgments.bonus import Given, Value
from webapp.judgments.judge import SimulatedJudge
from webapp.judgments.scale import Scale
from webapp.studyfile.frozen import FrozenStudy
from webapp.timeline.log import Row
from webapp.timeline.responses import TrialResponse
from webapp.timeline.screens import Field, Values

Milliseconds = Annotated[float, pydantic.Field(ge=0)]
Belief = TypeVar("Belief")


class Answer(TrialResponse):
    """What the page posts. A type of answer reads its own fields, and ignores the rest.

    In place of an answer it may be an `event`: "show" starts a timed trial or looks whether a wait is over, and
    "request" asks for the advice. The replies to further questions come on their own, as `asks`.
    """

    answer: Literal["yes", "no"] | None = None
    probability: Annotated[float, pydantic.Field(ge=0, le=1)] | None = None
    number: str | None = None  # as typed
    choice: str | None = None
    delegated: bool = False
    timed_out: bool = False
    event: Literal["show", "request"] | None = None
    asks: dict[str, list[str]] | None = None
    rt_ms: Milliseconds | None = None
    hidden_ms: Milliseconds | None = None
    loading_ms: Milliseconds = 0  # for which the page waited for images, under a time limit


class Key(NamedTuple):
    """What only the server knows about a trial. An opinion has no outcome."""

    case_id: str
    is_catch: bool
    outcome: Value | None


class AnswerKeys(Protocol):
    """The keys of a trial that a type of answer may read."""

    scale: Scale
    low: float | None
    high: float | None
    unit: str | None
    low_label: str | None
    high_label: str | None
    options: list[str]


class AnswerType(ABC, Generic[Belief]):
    """`options` are those of one trial, where the answer is a choice."""

    description: ClassVar[str]  # for the researcher
    exported_as: ClassVar[str]  # one of the export's types of answer. It is also checked, paid and analysed as that.
    template: ClassVar[str]  # its controls
    how: ClassVar[str]  # the word that explains them in the instructions
    keys: ClassVar[tuple[str, ...]] = ()  # those of `AnswerKeys` that it reads
    is_whole: ClassVar[bool] = False  # whether it is a number that must be whole

    def __init__(self, study: FrozenStudy, rules: AnswerKeys, options: Sequence[str] = ()) -> None:
        self.study = study
        self.rules = rules
        self.options = options

    @classmethod
    def problems(cls, rules: AnswerKeys) -> Iterator[tuple[str, str]]:
        """Each of its keys that is at fault, with a message."""
        return iter(())

    @abstractmethod
    def fields(self, question: str) -> list[Field]: ...

    @abstractmethod
    def filled_in(self, values: Values) -> dict[str, Any]:
        """The fields of an `Answer`, from values for `fields`."""

    @abstractmethod
    def parse(self, answer: Answer) -> Given:
        """Raise `Unfit` unless it is a whole answer of this type."""

    def nearest(self, advice: Given) -> Given:
        """The answer that a person could give which is nearest to the advice."""
        return advice

    @abstractmethod
    def columns(self, given: Given | None, outcome: Value | None, advice: Given | None) -> Row:
        """This type's part of a row of `answers`. Nothing is given where time ran out."""

    @abstractmethod
    def stored(self, row: Row) -> Given: ...

    @abstractmethod
    def for_script(self, given: Given) -> dict[str, Any]:
        """What the page needs to show an answer as chosen."""

    @abstractmethod
    def worded_value(self, value: Value) -> str:
        """An outcome, or a piece of advice, as people read it."""

    def worded(self, given: Given) -> str:
        """An answer as its giver reads it."""
        return self.worded_value(given.answer)

    def verdict(self, given: Given, outcome: Value) -> str:
        return self.study.say("correct" if given.answer == outcome else "incorrect")

    def details(self, given: Given, outcome: Value) -> list[str]:
        """Lines of feedback that say what the verdict and the page's controls do not."""
        return []

    def what_happened(self, outcome: Value) -> str:
        return self.study.say("scale_outcome", answer=self.worded_value(outcome))

    def what_was_said(self, given: Given) -> str:
        return self.study.say("scale_you_said", answer=self.worded(given))

    @abstractmethod
    def invented(self, chance: float) -> Value:
        """A made-up outcome for a test run, from a chance of 0 or more and below 1."""

    @abstractmethod
    def believe(self, judge: SimulatedJudge, key: Key) -> Belief:
        """What a simulated person makes of a trial alone."""

    @abstractmethod
    def persuade(self, belief: Belief, advice: Given, pull: float) -> Belief:
        """A simulated belief after advice."""

    @abstractmethod
    def simulate(self, belief: Belief) -> dict[str, Any]:
        """The fields of the `Answer` that a simulated belief leads to."""


def first_value(values: Values, name: str) -> str | None:
    return next(iter(values.get(name, [])), None)
