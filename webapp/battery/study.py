"""A frozen battery."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, Self

from sqlalchemy import Connection

from analysis.battery import UNVALIDATED
from webapp.battery import bot as simulated
from webapp.battery.export import export_parts
from webapp.battery.schedule import Schedule
from webapp.battery.sitting import Sitting
from webapp.battery.spec import BatterySpec
from webapp.database import read
from webapp.participants.pages import page
from webapp.participants.records import Participant
from webapp.studyfile.frozen import Cell, ExportParts, FrozenStudy
from webapp.studyfile.images import Image, gather_image
from webapp.studyfile.problems import Problems

if TYPE_CHECKING:
    from webapp.simulation.bot import Bot


class BatteryStudy(FrozenStudy):
    spec_type = BatterySpec

    spec: BatterySpec
    opening_html: str
    digests: dict[str, dict[str, str]]  # of each task's images, by their names in the study file

    @classmethod
    def freeze(cls, spec: BatterySpec, shared: dict[str, Any], folder: Path, problems: Problems) -> Self:
        from webapp.studyfile.texts import markdown  # which no web worker needs

        images: dict[str, Image] = {}
        digests: dict[str, dict[str, str]] = {}
        for name, task in spec.played.items():
            with problems.at(f"tasks.{name}"):
                digests[name] = {key: gather_image(path, images) for key, path in task.image_files(folder).items()}
        return cls(spec=spec, **shared, opening_html=markdown(spec.instructions), digests=digests, images=images)

    @cached_property
    def schedule(self) -> Schedule:
        return Schedule(self.spec)

    def cells(self) -> list[Cell]:
        return [Cell("main", "1", self.spec.target)]

    def plan(self, condition: str, block: str, random: Random) -> dict[str, str]:
        return {"seed": f"{random.getrandbits(128):032x}"}

    def instructions_html(self, condition: str) -> str:
        return self.opening_html

    def trials_page(self, participant: Participant) -> str:
        with read() as connection:
            return page("battery/play.html", self, participant, setup=Sitting(self, participant, connection).setup())

    def result(self, participant: Participant) -> str | None:
        """What a task has to own up to is said whatever the study file's own debrief says."""
        return " ".join(filter(None, (self.words.get(f"{name}_debrief") for name in self.spec.order)))

    def preview(self) -> list[str]:
        lines = [
            f"{name}: {task.practice} practice and {task.trials} scored trials, "
            f"about {simulated.minutes_of_play(task):.1f} minutes of play"
            for name, task in self.spec.played.items()
        ]
        return [*lines, UNVALIDATED]

    def promised(self, joined: Self) -> dict[str, object]:
        shared = {place: value for place, value in super().promised(joined).items() if place != "tasks"}
        return shared | {f"tasks.{name}": task.model_dump(mode="json") for name, task in self.spec.played.items()}

    def export(self, connection: Connection, study_id: int) -> ExportParts:
        return export_parts(self, connection, study_id)

    def play(self, bot: "Bot") -> Iterator[int]:
        return simulated.play(self, bot)
