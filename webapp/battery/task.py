"""What a task is: its table in the study file, its schedule, and the rules by which the server replays presses."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from random import Random
from typing import Annotated, Any, ClassVar, NamedTuple, TypeVar

from pydantic import Field

from analysis.battery import FEWEST_TIMES
from webapp.battery.player import Play, Player
from webapp.studyfile.assets import Assets
from webapp.studyfile.images import Image
from webapp.studyfile.section import Section
from webapp.timeline.responses import Unfit
from webapp.words import Words

Trial = dict[str, Any]  # one entry of a schedule, which stays on the server
Result = dict[str, Any]  # trial_type, stimulus, response, expected, correct, and the task's own columns
Item = TypeVar("Item")

Count = Annotated[int, Field(ge=1, le=1000)]
PracticeCount = Annotated[int, Field(ge=0, le=100)]
Pause = Annotated[int, Field(ge=0, le=10_000)]
Deadline = Annotated[int, Field(ge=200, le=60_000)]


class Example(NamedTuple):
    """A trial of the demonstration, and the presses that the pointing hand makes in it."""

    shown: dict[str, Any]
    presses: list[str]


class Task(Section):
    """Subclass this in a module of `webapp.battery.tasks`. `previous` is the last result of the same step, or {}."""

    columns: ClassVar[dict[str, str]] = {}  # what the task adds to the table of trials

    trials: Count = Field(description="The number of scored trials.")
    practice: PracticeCount = Field(description="The number of practice trials.")
    gap_ms: Pause = Field(default=500, description="The pause after a trial.")

    @abstractmethod
    def draw(self, count: int, random: Random, *, practice: bool) -> list[Trial]:
        """Draw the schedule of the practice, or of the scored trials."""

    @abstractmethod
    def shown(self, trial: Trial, previous: Result) -> dict[str, Any]:
        """All that the browser is told. An `image` is a name from `gather_images`, and is sent as an address."""

    @abstractmethod
    def score(self, trial: Trial, presses: list[str], previous: Result) -> Result:
        """Replay the presses, or raise `Unfit`."""

    @abstractmethod
    def feedback(self, say: Words, result: Result) -> str:
        """What to say after a practice trial."""

    @abstractmethod
    def demonstration(self) -> list[Example]:
        """The words `NAME_demo_1`, `NAME_demo_2` and so on are its captions."""

    @abstractmethod
    def simulate(self, trial: Trial, previous: Result, player: Player) -> Play: ...

    def simulate_all(self, trials: list[Trial], player: Player) -> Iterator[Play]:
        previous: Result = {}
        for trial in trials:
            play = self.simulate(trial, previous, player)
            previous = self.score(trial, play.presses, previous)
            yield play

    def fewest_trials(self) -> int:
        """With fewer scored trials, one of the task's features is empty however well someone plays."""
        return FEWEST_TIMES

    def problems(self) -> Iterator[tuple[str, str]]:
        """The keys that would make the task unplayable, each with a message."""
        return iter(())

    def gather_images(self, assets: Assets, gathered: dict[str, Image]) -> dict[str, str]:
        """Read the task's images with `gather_image`, and return their digests by name."""
        return {}

    def milliseconds(self, trial: Trial, play: Play) -> float:
        """How long a trial takes when it is played so."""
        return (play.duration_ms or 0) + self.gap_ms


class SpeededTask(Task):
    """A task with one press at most, before a deadline."""

    lead_ms: Pause = Field(
        default=400, description="The mean wait before a stimulus. It varies from half of this to 1.5 times."
    )
    deadline_ms: Deadline = Field(default=2000, description="How long a stimulus waits for a response.")

    def lead(self, random: Random) -> int:
        """The wait before a stimulus varies, so that its onset cannot be foreseen."""
        return round(self.lead_ms * random.uniform(0.5, 1.5))

    def timing(self, trial: Trial) -> dict[str, int]:
        return {"lead_ms": trial.get("lead_ms", self.lead_ms), "deadline_ms": self.deadline_ms}

    def respond(self, press: str, rt_ms: float) -> Play:
        return Play([press], rt_ms, rt_ms) if rt_ms <= self.deadline_ms else Play([])

    def milliseconds(self, trial: Trial, play: Play) -> float:
        return trial["lead_ms"] + (play.duration_ms or self.deadline_ms) + self.gap_ms


def blank_words(key: str, words: Iterable[str]) -> Iterator[tuple[str, str]]:
    if not all(word.strip() for word in words):
        yield key, "A word is blank, so players would see nothing. Write one."


def only_press(presses: list[str], choices: Collection[str]) -> str | None:
    if len(presses) > 1 or (presses and presses[0] not in choices):
        raise Unfit(f"This trial takes one press, out of: {', '.join(choices)}.")
    return presses[0] if presses else None


def balanced(items: Sequence[Item], count: int, random: Random) -> list[Item]:
    """`count` items in random order, each as often as any other. Earlier ones make up a remainder."""
    return random.sample([items[index % len(items)] for index in range(count)], count)


def verdict(say: Words, result: Result, wrong: str) -> str:
    if result["correct"]:
        return say("battery_right")
    return wrong if result["response"] else say("battery_slow")
