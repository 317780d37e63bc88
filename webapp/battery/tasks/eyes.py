"""Reading the eyes: pick the word, out of four, that fits a pair of eyes."""

import posixpath
from collections.abc import Iterator
from random import Random
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from webapp.battery.player import Play, Player
from webapp.battery.task import Count, Example, PracticeCount, Result, Task, Trial, blank_words, only_press, verdict
from webapp.studyfile.assets import Assets
from webapp.studyfile.images import Image, gather_image
from webapp.studyfile.section import Line, Section
from webapp.timeline.responses import Unfit
from webapp.words import Words

PLACES = ["1", "2", "3", "4"]


class Face(Section):
    image: Line = Field(description="The image's file name.")
    answer: Line = Field(description="The word that fits it.")
    others: Annotated[list[Line], Field(min_length=3, max_length=3)] = Field(description="Three other words.")

    @model_validator(mode="after")
    def _words_differ(self) -> Self:
        if len({word.casefold() for word in (self.answer, *self.others)}) < len(PLACES):
            raise ValueError("A word is repeated. Give an answer and three other words.")
        return self


class Eyes(Task):
    trials: Count = 30
    practice: PracticeCount = 2
    folder: Line | None = Field(
        default=None,
        description="The folder of your own images, relative to the study file, in place of the bundled drawings.",
    )
    examples: Annotated[list[Face], Field(min_length=1, max_length=101)] = Field(
        description="The faces for the demonstration, which takes the first, and the practice."
    )
    faces: Annotated[list[Face], Field(min_length=1, max_length=1000)] = Field(
        description="The scored faces. The first of them, as many as there are trials, are shown in random order."
    )

    @model_validator(mode="after")
    def _enough_faces(self) -> Self:
        if self.trials > len(self.faces):
            raise ValueError(
                f"{self.trials} trials need as many faces, not {len(self.faces)}. Add some, or lower trials."
            )
        if self.practice >= len(self.examples):
            needed = self.practice + 1
            raise ValueError(f"The demonstration and the practice need {needed} examples. Add some, or lower practice.")
        return self

    def problems(self) -> Iterator[tuple[str, str]]:
        for key, faces in (("examples", self.examples), ("faces", self.faces)):
            for number, face in enumerate(faces, 1):
                yield from blank_words(f"{key}[{number}]", [face.answer, *face.others])

    def gather_images(self, assets: Assets, gathered: dict[str, Image]) -> dict[str, str]:
        source = assets if self.folder else assets.bundled("eyes")
        names = [face.image for face in self.examples + self.faces]
        return {name: gather_image(source, posixpath.join(self.folder or "", name), gathered) for name in names}

    def draw(self, count: int, random: Random, *, practice: bool) -> list[Trial]:
        faces = random.sample((self.examples[1:] if practice else self.faces)[:count], count)
        return [{"face": face, "words": random.sample([face.answer, *face.others], len(PLACES))} for face in faces]

    def shown(self, trial: Trial, previous: Result) -> dict[str, Any]:
        return {"image": trial["face"].image, "words": trial["words"]}

    def score(self, trial: Trial, presses: list[str], previous: Result) -> Result:
        place = only_press(presses, PLACES)
        if not place:
            raise Unfit("This trial needs an answer.")
        face = trial["face"]
        word = trial["words"][PLACES.index(place)]
        return {"stimulus": face.image, "response": word, "correct": word == face.answer, "expected": face.answer}

    def feedback(self, say: Words, result: Result) -> str:
        return verdict(say, result, say("eyes_wrong", word=result["expected"]))

    def demonstration(self) -> list[Example]:
        face = self.examples[0]
        words = [face.others[0], face.answer, *face.others[1:]]
        return [Example(self.shown({"face": face, "words": words}, {}), ["2"])]

    def simulate(self, trial: Trial, previous: Result, player: Player) -> Play:
        face = trial["face"]
        word = face.answer if player.does(0.6 + 0.5 * player.trait("empathy")) else player.random.choice(face.others)
        return player.series([PLACES[trial["words"].index(word)]], first_ms=4200, each_ms=0)


TASK = Eyes
