"""What a kind of study provides, beside its steps."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any, Generic, NamedTuple

from webapp.studyfile.assets import Assets
from webapp.studyfile.problems import Problems
from webapp.studyfile.spec import Flag, StudySpec
from webapp.timeline.steps import Sitting, Step, StudyType, Timeline


class Settlement(NamedTuple):
    """What is decided with a person's last trial."""

    bonus_cents: int
    flags: list[Flag]


@dataclass(frozen=True, kw_only=True)
class Kind(Generic[StudyType]):
    spec_type: type[StudySpec]
    study_type: type[StudyType]
    # Check a spec's references and render it. The dictionary has the fields that every frozen study shares.
    freeze: Callable[[Any, dict[str, Any], Assets, Problems], StudyType]
    # The lines that `laybench check` prints.
    preview: Callable[[StudyType], list[str]]
    # What the first study shows of all that people who joined the second have seen, by place in the study file.
    promised: Callable[[StudyType, StudyType], dict[str, object]]
    # One person's steps, from their condition and block, and from how often others have had what `counted` names.
    draw: Callable[[StudyType, str, str, Random, Counter[str]], list[Step]]
    # What a timeline holds of the things that a study spreads evenly over people, each named once.
    counted: Callable[[StudyType, str, str, Timeline], list[str]] = lambda study, condition, block, timeline: []
    settle: Callable[[Sitting[StudyType]], Settlement]
