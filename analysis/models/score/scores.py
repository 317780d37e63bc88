"""Scores, and the columns that they add to a table."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from analysis.errors import InputError, option
from analysis.models.saved import LinearModel
from analysis.tables import Table


class Scores(NamedTuple):
    """Each row's probability. A linear model's log odds are those of a `typical` case plus its `contributions`."""

    probability: pd.Series
    typical: pd.Series | None = None
    contributions: pd.DataFrame | None = None


def linear_scores(model: LinearModel, predictors: pd.DataFrame) -> Scores:
    return Scores(
        probability=pd.Series(model.probabilities(predictors), predictors.index),
        typical=pd.Series(model.typical_log_odds, predictors.index),
        contributions=model.contributions(predictors),
    )


@dataclass(frozen=True)
class NewColumns:
    """The probability under `name` and, with `contributions`, its parts under NAME_typical and NAME_from_PREDICTOR."""

    name: str = "risk"
    contributions: bool = False

    def refuse_taken(self, table: Table, predictors: Iterable[str]) -> None:
        names = [self.name]
        if self.contributions:
            names += [self._typical, *map(self._part, predictors)]
        for name in names:
            if not name or name in table:
                raise InputError(
                    f'{table.name} cannot take a new column named "{name}". Give {option("column")} a name that is '
                    "free."
                )

    def fill(self, scores: Scores) -> pd.DataFrame:
        columns = {self.name: scores.probability}
        if self.contributions and scores.contributions is not None:
            columns[self._typical] = scores.typical
            for predictor, values in scores.contributions.items():
                columns[self._part(str(predictor))] = values
        return pd.DataFrame(columns)

    @property
    def _typical(self) -> str:
        return f"{self.name}_typical"

    def _part(self, predictor: str) -> str:
        return f"{self.name}_from_{predictor}"
