"""Draw one person's timeline, and turn it to and from the JSON that is stored."""

from collections import Counter
from functools import lru_cache
from random import Random
from typing import Annotated, Any

from pydantic import ConfigDict, Field, TypeAdapter
from pydantic_core import to_json

from webapp.battery.step import TaskTrials
from webapp.judgments.phase_steps import PaidChoice, PhaseInstructions, Watching
from webapp.judgments.step import Trials
from webapp.questions import Debrief, Instructions, Survey
from webapp.studies.kinds import kind_of
from webapp.studyfile.frozen import FrozenStudy
from webapp.timeline.steps import Timeline

CACHED_TIMELINES = 1024

AnyStep = Annotated[
    Instructions | PhaseInstructions | PaidChoice | Watching | Trials | TaskTrials | Survey | Debrief,
    Field(discriminator="kind"),
]
_STEPS: TypeAdapter[Any] = TypeAdapter(tuple[AnyStep, ...], config=ConfigDict(defer_build=True))


def draw_timeline(
    study: FrozenStudy, condition: str, block: str, random: Random, seen: Counter[str] | None = None
) -> Timeline:
    """`seen` counts what `Kind.counted` gives for the condition's people so far."""
    return Timeline(kind_of(study).draw(study, condition, block, random, seen or Counter()))


def timeline_json(timeline: Timeline) -> str:
    """Fields at their defaults are left out, so a default can never change."""
    steps = ({"kind": step.kind, **step.model_dump(exclude_defaults=True)} for step in timeline.steps)
    return to_json(list(steps)).decode()


@lru_cache(maxsize=CACHED_TIMELINES)
def read_timeline(text: str) -> Timeline:
    return Timeline(_STEPS.validate_json(text))
