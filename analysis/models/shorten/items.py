"""Training rows as items, and what a method chooses from them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.models.design import Floats
from analysis.models.encoding import Encoding
from analysis.models.newton import Flags


@dataclass(frozen=True, kw_only=True)
class Items:
    """An item is one predictor, however many terms encode it. `members` is a mask shaped (items, terms)."""

    encoding: Encoding
    names: NDArray[np.str_]
    members: Flags
    matrix: Floats
    outcome: Floats

    @classmethod
    def encode(cls, training: pd.DataFrame, outcome: Floats) -> "Items":
        encoding = Encoding.fit(training)
        names = np.array(list(dict.fromkeys(encoding.sources)), dtype=str)
        members = names[:, None] == np.array(encoding.sources, dtype=str)
        return cls(
            encoding=encoding, names=names, members=members, matrix=encoding.transform(training), outcome=outcome
        )

    def kept(self, coefficients: Floats) -> Flags:
        """Which items have a term that is not zero. Terms, and then items, lie along the last axis."""
        return np.abs(coefficients) @ self.members.T > 0


@dataclass(frozen=True, kw_only=True)
class Path:
    """The coefficients (penalties, terms) on all training rows, and the cross-validated deviance with its error."""

    l1_ratio: float
    penalties: Floats
    intercepts: Floats
    coefficients: Floats
    deviances: Floats
    errors: Floats

    def point(self, at: int) -> "Choice":
        return Choice(intercept=self.intercepts[at], coefficients=self.coefficients[at], path=self, at=at)


@dataclass(frozen=True, kw_only=True)
class Choice:
    """A fitted model. A penalised one is the point `at` on its `path`."""

    intercept: float
    coefficients: Floats
    path: Path | None = None
    at: int = 0
    separated: tuple[str, ...] = ()  # terms whose best coefficient is infinite
