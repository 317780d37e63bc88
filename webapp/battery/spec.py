"""The keys of a battery's study file."""

from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field, create_model, field_validator

from analysis.errors import suggest
from webapp.battery.task import Pause, Task
from webapp.battery.tasks import TASKS
from webapp.studyfile.problems import Problems
from webapp.studyfile.section import Prose, Section
from webapp.studyfile.spec import StudySpec
from webapp.words import default_words

if TYPE_CHECKING:
    Tasks = Section
else:
    Tasks = create_model("Tasks", __base__=Section, **{name: (task | None, None) for name, task in TASKS.items()})


class BatterySpec(StudySpec):
    kind: str = "battery"
    instructions: Prose = Field(description="What people read before the first task, in Markdown.")
    target: Annotated[int, Field(ge=1, le=100_000)] = Field(
        default=200, description="How many valid finishers are wanted."
    )
    order: Annotated[list[str], Field(min_length=1)] = Field(
        description="The tasks to play, in order, each at most once."
    )
    feedback_ms: Pause = Field(
        default=1600,
        description="How long practice feedback stays, or half as long after a right response. It also caps "
        "the pauses between screens.",
    )
    short_form: bool = Field(default=False, description="Whether a task may be too short for some of its features.")
    tasks: Tasks = Field(description="The settings of each task. Only eyes and stroop need any.")

    @classmethod
    def with_defaults(cls, content: dict[str, Any], problems: Problems) -> dict[str, Any]:
        """A task that is played needs no table of its own if the defaults will do."""
        order = content.get("order")
        tables = content.get("tasks", {})
        if not (isinstance(order, list) and isinstance(tables, dict)):
            return content
        return {**content, "tasks": {name: {} for name in TASKS if name in order} | tables}

    @field_validator("order")
    @classmethod
    def _known_tasks(cls, order: list[str]) -> list[str]:
        for name in order:
            if name not in TASKS:
                raise ValueError(f'"{name[:60]}" is not a task. {suggest(name, TASKS)}')
            if order.count(name) > 1:
                raise ValueError(f'"{name}" is listed twice. Each task is played once: raise its trials for more.')
        return order

    @cached_property
    def played(self) -> dict[str, Task]:
        return {name: getattr(self.tasks, name) for name in self.order}

    def word_keys(self) -> list[str]:
        """The words of the games that are played."""
        prefixes = tuple(f"{name}_" for name in ("battery", *self.order))
        return [key for key in default_words() if key.startswith(prefixes)]
