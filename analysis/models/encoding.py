"""Predictors as a matrix of numbers, by rules learnt from training rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.tables.table import category_key

FEWEST_ROWS = 10  # a category needs this many training rows for a column of its own, or 5% of them if that is fewer
MOST_CATEGORIES = 50

Matrix = NDArray[np.float64]


@dataclass(frozen=True, kw_only=True)
class Term:
    """One column of the matrix.

    `value` is the predictor itself, with `fill` where it is missing. The others are 1 or 0: whether it is `missing`,
    `is` the one category in `levels`, or is some `other` than those in `levels`.
    """

    predictor: str
    test: Literal["value", "missing", "is", "other"] = "value"
    fill: float | None = None
    levels: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        if self.test == "value":
            return self.predictor
        if self.test == "is":
            return f"{self.predictor} = {self.levels[0]}"
        return f"{self.predictor} = ({self.test})"


@dataclass(frozen=True)
class Encoding:
    """Numbers keep their units, and take the median where missing. A category is set against the commonest one.

    >>> training = pd.DataFrame({"age": [20, 30, np.nan], "sex": pd.Categorical(["f", "m", "m"])})
    >>> encoding = Encoding.fit(training)
    >>> encoding.names, encoding.transform(training)[2].tolist()
    (['age', 'age = (missing)', 'sex = f'], [25.0, 1.0, 0.0])
    """

    terms: tuple[Term, ...]
    references: Mapping[str, str] = field(default_factory=dict, compare=False)  # each predictor's commonest category

    @classmethod
    def fit(cls, training: pd.DataFrame) -> "Encoding":
        """Learn from some rows of `Cases.predictors`. Terms that never vary in them are left out."""
        terms = tuple(term for name, values in training.items() for term in _terms(str(name), values))
        categories = training.select_dtypes("category").dropna(axis="columns", how="all")
        return cls(terms, {str(name): values.mode()[0] for name, values in categories.items()})

    @property
    def names(self) -> list[str]:
        return [term.name for term in self.terms]

    @property
    def sources(self) -> list[str]:
        """The predictor behind each column."""
        return [term.predictor for term in self.terms]

    def only(self, predictors: Iterable[str]) -> "Encoding":
        wanted = set(predictors)
        return Encoding(tuple(term for term in self.terms if term.predictor in wanted), self.references)

    def transform(self, predictors: pd.DataFrame) -> Matrix:
        """Categories match in any letter case. A new one counts as rare or, with none rare, as the commonest."""
        matrix = np.empty((len(predictors), len(self.terms)), order="F")
        columns = {name: predictors[name].array for name in set(self.sources)}
        keys = {
            name: [category_key(level) for level in values.categories.tolist()]
            for name, values in columns.items()
            if isinstance(values, pd.Categorical)
        }
        for index, term in enumerate(self.terms):
            values = columns[term.predictor]
            if term.test == "missing":
                matrix[:, index] = values.isna()
            elif term.test == "value":
                matrix[:, index] = np.where(values.isna(), term.fill or 0.0, values.to_numpy())
            else:
                levels = {category_key(level) for level in term.levels}
                matches = [(key in levels) == (term.test == "is") for key in keys[term.predictor]]
                matrix[:, index] = np.array([*matches, False])[values.codes]
        return matrix


def _terms(name: str, values: pd.Series) -> list[Term]:
    present = values.dropna()
    if present.empty:
        return []
    terms = []
    if isinstance(present.array, pd.Categorical):
        terms += _category_terms(name, present.array, fewest=min(FEWEST_ROWS, len(values) / 20))
    elif present.min() < present.max():
        terms.append(Term(predictor=name, fill=float(np.median(present))))
    if len(present) < len(values):
        terms.append(Term(predictor=name, test="missing"))
    return terms


def _category_terms(name: str, present: pd.Categorical, *, fewest: float) -> list[Term]:
    """A term for each common category but the commonest, and one for all the rare ones."""
    sizes = np.bincount(present.codes)
    order = np.argsort(-sizes, kind="stable")[:MOST_CATEGORIES]
    common = order[: max(1, (sizes[order] >= fewest).sum())]
    levels = tuple(present.categories[common])
    terms = [Term(predictor=name, test="is", levels=(level,)) for level in levels[1:]]
    if sizes[common].sum() < sizes.sum():
        terms.append(Term(predictor=name, test="other", levels=levels))
    return terms
