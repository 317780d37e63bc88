"""The emotional Stroop task: name the colour of colour words, and of neutral, positive and drug-related ones."""

from collections.abc import Iterator
from random import Random
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from analysis.battery import FEWEST_TIMES
from webapp.battery.player import Play, Player
from webapp.battery.task import (
    Count,
    Deadline,
    Example,
    PracticeCount,
    Result,
    SpeededTask,
    Trial,
    balanced,
    blank_words,
    only_press,
    verdict,
)
from webapp.studyfile.section import Section
from webapp.words import Words

Word = Annotated[str, Field(min_length=1, max_length=24)]
WordList = Annotated[list[Word], Field(min_length=1, max_length=1000)]
SIMULATED_DELAY_MS = {"congruent": -20, "incongruent": 100, "neutral": 0, "positive": 8, "drug": 25}
TYPES = list(SIMULATED_DELAY_MS)
BACKGROUND = "#161d22"  # as in battery.css
LEAST_CONTRAST = 3  # what WCAG 2 asks of large text


class Colour(Section):
    name: Word = Field(description="The colour's word.")
    ink: str = Field(description="Its ink, such as #ff5a47.")

    @field_validator("ink")
    @classmethod
    def _is_hexadecimal(cls, ink: str) -> str:
        if len(ink) != 7 or ink.lower().rstrip("0123456789abcdef") != "#":
            raise ValueError(f'"{ink[:60]}" is not a colour. Write it like "#ff6a55".')
        return ink.lower()


class Stroop(SpeededTask):
    trials: Count = 120
    practice: PracticeCount = 9
    deadline_ms: Deadline = 3000
    colours: Annotated[list[Colour], Field(min_length=2, max_length=6)] = Field(
        description="The colours to name, of which there are at least two."
    )
    neutral: WordList = Field(description="The neutral words.")
    positive: WordList = Field(description="The positive words.")
    drug: WordList = Field(description="The drug-related words.")

    @model_validator(mode="after")
    def _colours_differ(self) -> Self:
        names = {colour.name.casefold() for colour in self.colours}
        inks = {colour.ink for colour in self.colours}
        if min(len(names), len(inks)) < len(self.colours):
            raise ValueError("Two colours have the same name or ink. Give each its own.")
        return self

    @property
    def names(self) -> list[str]:
        return [colour.name for colour in self.colours]

    def fewest_trials(self) -> int:
        return len(TYPES) * FEWEST_TIMES

    def problems(self) -> Iterator[tuple[str, str]]:
        yield from blank_words("colours", self.names)
        for key in ("neutral", "positive", "drug"):
            yield from blank_words(key, getattr(self, key))
        for number, colour in enumerate(self.colours, 1):
            if (_luminance(colour.ink) + 0.05) / (_luminance(BACKGROUND) + 0.05) < LEAST_CONTRAST:
                message = f'"{colour.ink}" is too dark to see on the near-black background. Choose a lighter ink.'
                yield f"colours[{number}].ink", message

    def draw(self, count: int, random: Random, *, practice: bool) -> list[Trial]:
        """The types are mixed, and each has the inks in equal numbers. Practice has no emotional word."""
        types = TYPES[:3] if practice else TYPES
        trials = []
        for index, kind in enumerate(types):
            size = len(range(index, count, len(types)))
            inks = balanced(self.names, size, random)
            if kind == "incongruent":
                words = [random.choice([name for name in self.names if name != ink]) for ink in inks]
            else:
                words = inks if kind == "congruent" else balanced(getattr(self, kind), size, random)
            for word, ink in zip(words, inks, strict=True):
                trials.append({"type": kind, "word": word, "ink": ink, "lead_ms": self.lead(random)})
        return random.sample(trials, count)

    def shown(self, trial: Trial, previous: Result) -> dict[str, Any]:
        colours = [{"name": colour.name, "ink": colour.ink} for colour in self.colours]
        ink = self.colours[self.names.index(trial["ink"])].ink
        return {"word": trial["word"], "ink": ink, "colours": colours, **self.timing(trial)}

    def score(self, trial: Trial, presses: list[str], previous: Result) -> Result:
        response = only_press(presses, self.names)
        return {
            "trial_type": trial["type"],
            "stimulus": trial["word"],
            "response": response,
            "correct": response == trial["ink"],
            "expected": trial["ink"],
        }

    def feedback(self, say: Words, result: Result) -> str:
        return verdict(say, result, say("stroop_wrong", colour=result["expected"]))

    def demonstration(self) -> list[Example]:
        first, second = self.names[:2]
        pairs = [(self.neutral[0], first), (first, second)]
        return [Example(self.shown({"word": word, "ink": ink}, {}), [ink]) for word, ink in pairs]

    def simulate(self, trial: Trial, previous: Result, player: Player) -> Play:
        pull = 1 + (1.2 * player.trait("craving") if trial["type"] == "drug" else 0.4 * player.trait("distraction"))
        press = trial["ink"] if player.does(1.6) else player.random.choice(self.names)
        return self.respond(press, player.time(720) + SIMULATED_DELAY_MS[trial["type"]] * pull)


def _luminance(ink: str) -> float:
    """Relative luminance, as WCAG 2 defines it."""
    shares = [channel / 255 for channel in bytes.fromhex(ink[1:])]
    red, green, blue = (share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


TASK = Stroop
