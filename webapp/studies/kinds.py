"""The kinds of study, by the name that a study file's `kind` gives."""

from typing import Any

from webapp.battery.kind import BATTERY
from webapp.judgments.kind import JUDGMENTS
from webapp.studyfile.frozen import FrozenStudy
from webapp.timeline.kind import Kind

KINDS: dict[str, Kind[Any]] = {"judgments": JUDGMENTS, "battery": BATTERY}


def kind_of(study: FrozenStudy) -> Kind[Any]:
    return KINDS[study.spec.kind]
