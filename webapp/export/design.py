"""The export's columns that say where in the design a person was, and where an answer was given."""

import json
from functools import lru_cache

from analysis.export.format import DESIGN_COLUMNS, NAMED_COLUMNS, as_text
from webapp.judgments.phase_steps import phase_order
from webapp.judgments.spec import JudgmentSpec
from webapp.participants.records import Participant
from webapp.studies.timelines import read_timeline
from webapp.studyfile.spec import StudySpec

CACHED_ROWS = 4096
PHASE_ORDER = "The phases in the order that the participant was given them, with spaces between."


class DesignColumns:
    """The phase, the level of each factor and the value of each attribute, where the study has any."""

    def __init__(self, spec: JudgmentSpec) -> None:
        self._spec = spec
        self.meanings = {"phase": DESIGN_COLUMNS["phase"]} if spec.phases else {}
        self.meanings |= named_columns("factor_", list(spec.factors))
        self.meanings |= named_columns("attribute_", list(spec.attributes))
        self.cells = lru_cache(CACHED_ROWS)(self._cells)

    def _cells(self, condition: str, phase: str | None, attributes: str | None) -> list[str | None]:
        spec = self._spec
        drawn = json.loads(attributes or "{}")
        cells = [phase] if spec.phases else []
        cells += levels(spec, condition)
        cells += [as_text(drawn.get(name, "")) for name in spec.attributes]
        return cells


def arm_meanings(spec: StudySpec) -> dict[str, str]:
    """The columns that the design adds to the table of participants."""
    if not isinstance(spec, JudgmentSpec):
        return {}
    order = {"phase_order": PHASE_ORDER} if spec.design.counterbalance else {}
    return named_columns("factor_", list(spec.factors)) | order


def arm_cells(spec: StudySpec, person: Participant) -> list[str | None]:
    if not isinstance(spec, JudgmentSpec):
        return []
    cells = levels(spec, person.condition)
    if spec.design.counterbalance:
        cells.append(" ".join(phase_order(read_timeline(person.timeline).steps)))
    return cells


def levels(spec: JudgmentSpec, condition: str) -> list[str | None]:
    """The people of a pilot may have been in a condition that is gone."""
    levels = spec.conditions[condition].factors if condition in spec.conditions else {}
    return [levels.get(name) for name in spec.factors]


def named_columns(prefix: str, names: list[str]) -> dict[str, str]:
    return {prefix + name: NAMED_COLUMNS[prefix].format(name=name) for name in names}
