"""A fitted linear model as readable JSON, which holds data and no code."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from scipy.special import expit

from analysis.errors import InputError
from analysis.models.encoding import Encoding, Term
from analysis.models.predictors import Kind, labels_of, read_predictors
from analysis.tables import Table

MOST_BYTES = 20_000_000


class WeightedTerm(BaseModel):
    """A `Term` and its coefficient."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    predictor: str
    test: Literal["value", "missing", "is", "other"]
    fill: float | None = None
    levels: tuple[str, ...] = ()
    coefficient: float


class LinearModel(BaseModel):
    """probability = 1 / (1 + exp(-(intercept + Σ coefficient × term))), with each term in its own units."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    format: Literal["laybench-linear-model"]
    version: Literal[1]
    description: str = ""
    only_for: dict[str, str] = {}  # the value in each of these columns that the training rows shared
    outcome: str
    predictors: dict[str, Kind]
    categories: dict[str, list[str]] = {}  # those that the model knows, the commonest first
    intercept: float
    terms: list[WeightedTerm]

    @classmethod
    def build(
        cls,
        *,
        encoding: Encoding,
        kinds: Mapping[str, Kind],
        intercept: float,
        coefficients: ArrayLike,
        outcome: str,
        description: str = "",
    ) -> "LinearModel":
        """Give one coefficient for each of the encoding's terms. Those of 0 are dropped, so new cases need no more."""
        pairs = zip(encoding.terms, np.asarray(coefficients, dtype=float).tolist(), strict=True)
        terms = [WeightedTerm(**asdict(term), coefficient=value) for term, value in pairs if value]
        used = {term.predictor: kinds[term.predictor] for term in terms}
        categories = {name: [commonest] for name, commonest in encoding.references.items() if name in used}
        for term in encoding.terms:
            if term.test == "is" and term.predictor in categories:
                categories[term.predictor].append(term.levels[0])
        return cls(
            format="laybench-linear-model",
            version=1,
            description=description,
            outcome=outcome,
            predictors=used,
            categories=categories,
            intercept=float(intercept),
            terms=terms,
        )

    @classmethod
    def read(cls, path: Path) -> "LinearModel":
        remedy = "Give a model's JSON file, as `model score`, `validate` or `shorten` wrote it."
        try:
            if path.stat().st_size > MOST_BYTES:
                raise InputError(f"{path} is too large to be a saved model. {remedy}")
            return cls.model_validate_json(path.read_text(encoding="utf-8-sig"))
        except (OSError, UnicodeError) as error:
            raise InputError(f"Could not read {path} as text. {remedy}") from error
        except ValidationError as error:
            problems = [f"{'.'.join(map(str, each['loc'])) or 'The file'}: {each['msg']}." for each in error.errors()]
            raise InputError.listing(path, problems[:10], remedy) from error

    def write(self, path: Path) -> None:
        path.write_text(self.model_dump_json(indent=2, exclude_defaults=True) + "\n", encoding="utf-8")

    @property
    def encoding(self) -> Encoding:
        return Encoding(tuple(Term(**term.model_dump(exclude={"coefficient"})) for term in self.terms))

    def covers(self, table: Table) -> NDArray[np.bool_]:
        """Which rows are of the stratum that the model was fitted to."""
        covered = np.ones(len(table), dtype=bool)
        for name, value in self.only_for.items():
            if name in table:
                covered &= (labels_of(table, name).str.casefold() == value.casefold()).to_numpy()
            if name not in table or not covered.any():
                raise InputError(
                    f'The model is only for rows whose "{name}" is "{value}", and {table.name} has none. '
                    "Add or respell that column, or use the model of another stratum."
                )
        return covered

    def probabilities(self, cases: pd.DataFrame | Table) -> NDArray[np.float64]:
        """Score `Cases.predictors`, or every row of a user's table."""
        predictors = read_predictors(cases, self.predictors) if isinstance(cases, Table) else cases
        return expit(self.encoding.transform(predictors) @ [term.coefficient for term in self.terms] + self.intercept)

    @property
    def typical_log_odds(self) -> float:
        """Those of the typical case, which has the training rows' median of each number and commonest category."""
        return self.intercept + sum(term.coefficient * (term.fill or 0) for term in self.terms)

    def contributions(self, predictors: pd.DataFrame) -> pd.DataFrame:
        """How far each predictor moves each case's log odds from the typical case's."""
        found = pd.DataFrame(0.0, index=predictors.index, columns=predictors.columns)
        for term, values in zip(self.terms, self.encoding.transform(predictors).T, strict=True):
            found[term.predictor] += term.coefficient * (values - (term.fill or 0))
        return found

    @model_validator(mode="after")
    def _terms_suit_their_predictors(self) -> "LinearModel":
        for term in self.terms:
            category = self.predictors.get(term.predictor) == "category"
            suits = {
                "value": not category and term.fill is not None,
                "missing": True,
                "is": category and len(term.levels) == 1,
                "other": category,
            }
            if term.predictor not in self.predictors or not suits[term.test]:
                raise ValueError(
                    f'the "{term.test}" term of "{term.predictor}" is incomplete or does not suit its kind'
                )
        return self
