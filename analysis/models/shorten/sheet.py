"""A model as whole points, which can be added up on paper."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from scipy.special import expit

from analysis.models.design import Floats
from analysis.models.encoding import Term
from analysis.models.logistic import fit_logistic
from analysis.models.shorten.items import Items

FAITHFUL = 0.99  # the correlation between the points and the model's log odds
MOST_POINTS = 100
MOST_BOXES = 6  # an item with more values than this is written in and multiplied
MOST_TOTALS = 40


@dataclass(frozen=True, kw_only=True)
class Line:
    """One item: the points for each answer or, if it has none, a `rule`."""

    item: str
    answers: dict[str, str]
    rule: str = ""
    unknown: str


@dataclass(frozen=True, kw_only=True)
class Sheet:
    """Each term earns its `points` per `units`. The log odds are `intercept` + `slope` × the total."""

    items: Items
    points: Floats
    units: Floats
    intercept: float
    slope: float

    @classmethod
    def build(cls, items: Items, coefficients: Floats) -> "Sheet":
        """Use the smallest whole points that follow the model faithfully, and leave every item at least one."""
        spread = items.matrix.std(axis=0)
        whole = (items.matrix * 2 % 1 == 0).all(axis=0)
        units = np.where(whole & (spread < 30), 1, 10 ** np.floor(np.log10(spread)))
        sizes = coefficients * units
        odds = items.matrix @ coefficients
        leading = (np.abs(sizes * spread / units) * items.members[items.kept(coefficients)]).argmax(axis=1)
        for most in range(1, MOST_POINTS + 1):
            points = np.round(sizes / np.abs(sizes).max() * most) + 0.0
            points[leading] = np.sign(sizes[leading]) * np.maximum(np.abs(points[leading]), 1)
            totals = items.matrix @ (points / units)
            if np.ptp(totals) and np.corrcoef(totals, odds)[0, 1] >= FAITHFUL:
                break
        fit = fit_logistic(totals[:, None], items.outcome, penalty=1)
        slope = float(np.float32(fit.coefficients[0, 0]))  # short enough that equal totals tie exactly in a saved model
        return cls(items=items, points=points, units=units, intercept=fit.intercepts[0], slope=slope)

    @property
    def weights(self) -> Floats:
        return self.points / self.units

    def totals(self, matrix: Floats) -> Floats:
        return (matrix @ self.weights).round(9)

    def probabilities(self, totals: Floats) -> Floats:
        return expit(self.intercept + self.slope * totals)

    def lookup(self) -> pd.DataFrame:
        """The probability at round totals, across the range of the training rows."""
        totals = self.totals(self.items.matrix)
        round_steps = (digit * 10**power for power in range(20) for digit in (1, 2, 5))
        step = next(step for step in round_steps if np.ptp(totals) / step < MOST_TOTALS)
        shown = np.arange(np.floor(totals.min() / step), np.ceil(totals.max() / step) + 1) * step
        return pd.DataFrame({"total": shown, "probability": self.probabilities(shown)})

    def lines(self, kinds: Mapping[str, str]) -> list[Line]:
        return [self._line(str(name), kinds[name]) for name in self.items.names[self.items.kept(self.points)]]

    def _line(self, name: str, kind: str) -> Line:
        terms = {at: term for at, term in enumerate(self.items.encoding.terms) if term.predictor == name}
        places: dict[str, int] = {term.test: at for at, term in terms.items()}
        unknown = self.points[places["missing"]] if "missing" in places else 0.0
        if kind == "category":
            return Line(item=name, answers=self._category_points(name, terms), unknown=plain(unknown))
        at = places.get("value")
        if at is None or not self.points[at]:
            return Line(item=name, answers={"Known": "0"}, unknown=plain(unknown))
        blank = plain(round(unknown + self.weights[at] * (terms[at].fill or 0), 2))
        if kind == "yes/no":
            return Line(item=name, answers={"No": "0", "Yes": plain(self.weights[at])}, unknown=blank)
        rule = "value"
        if kind == "count":
            rule += f" (up to {plain(self.items.matrix[:, at].max())})"
        if self.units[at] != 1:
            rule += f" ÷ {plain(self.units[at])}"
        rule += f" × {plain(self.points[at])}"
        return Line(item=name, answers=self._boxes(at, terms[at], kind), rule=rule, unknown=blank)

    def _category_points(self, name: str, terms: Mapping[int, Term]) -> dict[str, str]:
        """Each category's points. Where many have none, they stand together as "Any other"."""
        answers = {self.items.encoding.references[name]: 0.0}
        answers |= {term.levels[0]: self.points[at] for at, term in terms.items() if term.test == "is"}
        rare = [self.points[at] for at, term in terms.items() if term.test == "other"]
        if rare or list(answers.values()).count(0) > 2:
            other = rare[0] if rare else 0.0
            answers = {level: points for level, points in answers.items() if points or other}
            answers["Any other"] = other
        return {level: plain(points) for level, points in answers.items()}

    def _boxes(self, at: int, term: Term, kind: str) -> dict[str, str]:
        """The points for each value of a short rating. Any other number has no boxes to tick."""
        values = np.unique(self.items.matrix[:, at])
        values = values[(values % 1 == 0) | (values != term.fill)]  # a median may lie between two ratings
        if not 1 < len(values) <= MOST_BOXES or (np.diff(values) != 1).any():
            return {}
        labels = [plain(value) for value in values]
        if kind == "count":
            labels[-1] += " or more"
        return dict(zip(labels, map(plain, values * self.weights[at]), strict=True))


def plain(value: float) -> str:
    """
    >>> plain(2.0), plain(-0.0), plain(-1500.5)
    ('2', '0', '-1,500.5')
    """
    return f"{value:z,.10g}"


def write_sheet(path: Path, **content: object) -> None:
    loader = ChoiceLoader([PackageLoader(__package__), PackageLoader("analysis.report")])
    page = Environment(loader=loader, autoescape=True, undefined=StrictUndefined).get_template("sheet.html")
    path.write_text(page.render(**content), encoding="utf-8")
