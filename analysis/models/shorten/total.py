"""The full instrument's total, where its items can be added up."""

import numpy as np
import pandas as pd

from analysis.direction import is_far_below_chance
from analysis.errors import InputError, option
from analysis.models.cases import Cases
from analysis.models.design import Floats
from analysis.models.shorten.items import Items
from analysis.report.words import series

WIDEST_RATING = 10
RATED_SHARE = 0.75  # of the items. With fewer ratings than this, their sum is not the instrument.
REVERSED = -0.2  # an item's correlation with the sum of the rest


def total_weights(items: Items) -> tuple[Floats | None, list[str]]:
    """Each term's weight in the total, and notes. Years and counts do not add up, so there may be no total."""
    matrix = items.matrix
    sources = np.array(items.encoding.sources)
    numbers = np.array([term.test == "value" for term in items.encoding.terms])
    rated = numbers & (np.ptp(matrix, axis=0) <= WIDEST_RATING) & (matrix * 2 % 1 == 0).all(axis=0)
    if rated.sum() < RATED_SHARE * len(items.names):
        return None, []
    weights = rated.astype(float)
    notes = []
    others = [name for name in items.names if name not in sources[rated]]
    if others:
        notes.append(f"Left out of the full total, because they are not ratings: {series(others)}.")
    ratings = matrix[:, rated] - matrix[:, rated].mean(axis=0)
    signs = _signs(ratings)
    if (signs < 0).any():
        if (ratings @ signs) @ items.outcome < 0:
            signs = -signs
        subtracted = series(sources[rated][signs < 0])
        notes.append(f"Subtracted in the full total, because they run against the other items: {subtracted}.")
    elif is_far_below_chance(score=ratings @ signs, outcome=items.outcome):
        signs = -signs
        notes.append("Higher ratings mean no in the training rows, so the sign of the full total is reversed.")
    weights[rated] = signs
    return weights, notes


def _signs(ratings: Floats) -> Floats:
    """Turn round the centred rating that runs most against the sum of the rest, until none clearly does."""
    signs = np.ones(ratings.shape[1])
    beyond_chance = -4 / np.sqrt(len(ratings))
    for _ in range(len(signs)):
        rest = (ratings @ signs)[:, None] - ratings * signs
        scale = np.maximum(ratings.std(axis=0) * rest.std(axis=0), 1e-12)
        correlations = signs * (ratings * rest).mean(axis=0) / scale
        if correlations.min() > min(REVERSED, beyond_chance):
            break
        signs[correlations.argmin()] *= -1
    return signs


def refuse_stray_text(cases: Cases) -> None:
    """A slip such as "2?" would turn a rating into categories, and so take it out of the total."""
    for name, values in cases.predictors.select_dtypes("category").items():
        if pd.to_numeric(values.dropna().astype(str).str.replace(",", "."), errors="coerce").notna().mean() > 0.9:
            cases.table.numbers(str(name))


def refuse_total_as_item(cases: Cases) -> None:
    """A column that adds up the others would be chosen as one item, and save no work."""
    numbers = cases.predictors.select_dtypes("number").fillna(0)
    small = numbers.loc[:, numbers.max() - numbers.min() <= WIDEST_RATING]
    for parts in (numbers, small):
        whole = parts.sum(axis="columns")
        for name, values in numbers.items():
            rest = whole - values if name in parts else whole
            if parts.shape[1] > 2 and np.isclose(values, rest)[rest != 0].sum() > 0.8 * max((rest != 0).sum(), 10):
                raise InputError(
                    f'{cases.table.name}: "{name}" is the sum of other items, so it is not an item itself. '
                    f"Name it with {option('baseline')} or {option('exclude')}."
                )
