"""An outcome's effects in its own unit."""

import math
from dataclasses import dataclass
from typing import Any

from analysis.effects.sample import Sample
from analysis.report.words import MISSING, amount, number, percent


@dataclass(frozen=True)
class Scale:
    """Percentage points for a yes-or-no outcome. Otherwise the outcome's unit, with decimals to suit its `spread`."""

    binary: bool
    spread: float

    @classmethod
    def of(cls, sample: Sample, outcome: str) -> "Scale":
        return cls(sample.is_binary(outcome), float(sample.cases.outcomes[outcome].std()))

    @property
    def factor(self) -> int:
        return 100 if self.binary else 1

    @property
    def unit(self) -> str:
        return "percentage points" if self.binary else "the outcome's unit"

    def mean(self, value: float) -> str:
        return percent(value) if self.binary else amount(value, like=self.spread)

    def difference(self, value: float) -> str:
        text = number(100 * value, 1) if self.binary else amount(value, like=self.spread)
        return f"+{text}" if value > 0 and text.strip("0.") else text

    def interval(self, row: Any) -> str:
        return MISSING if math.isnan(row.value) else f"{self.difference(row.low)} to {self.difference(row.high)}"
