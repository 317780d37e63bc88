"""The export's columns that say where in the design an answer was given."""

import json
from functools import lru_cache

from analysis.export.format import DESIGN_COLUMNS, NAMED_COLUMNS, as_text
from webapp.judgments.spec import JudgmentSpec

CACHED_ROWS = 4096


class DesignColumns:
    """The phase, the level of each factor and the value of each attribute, where the study has any."""

    def __init__(self, spec: JudgmentSpec) -> None:
        self._spec = spec
        self.meanings = {"phase": DESIGN_COLUMNS["phase"]} if spec.phases else {}
        self.meanings |= named_columns("factor_", list(spec.factors))
        self.meanings |= named_columns("attribute_", list(spec.attributes))
        self.cells = lru_cache(CACHED_ROWS)(self._cells)

    def _cells(self, condition: str, phase: str | None, attributes: str | None) -> list[str | None]:
        """The people of a pilot may have been in a condition that is gone."""
        spec = self._spec
        levels = spec.conditions[condition].factors if condition in spec.conditions else {}
        drawn = json.loads(attributes or "{}")
        cells = [phase] if spec.phases else []
        cells += [levels.get(name) for name in spec.factors]
        cells += [as_text(drawn.get(name, "")) for name in spec.attributes]
        return cells


def named_columns(prefix: str, names: list[str]) -> dict[str, str]:
    return {prefix + name: NAMED_COLUMNS[prefix].format(name=name) for name in names}
