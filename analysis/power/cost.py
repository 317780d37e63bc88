"""What one valid participant costs, going by the pilot."""

import math
from dataclasses import dataclass

import pandas as pd

from analysis.errors import InputError, option
from analysis.export.reader import Export

PAY_COLUMNS = ["base_cents", "bonus_cents"]


@dataclass(frozen=True, kw_only=True)
class Price:
    """For each valid participant: how many must start, and all that they are paid. `cost` is NaN if not known."""

    recruits: float
    cost: float


def price(export: Export, condition: str, *, pay: float | None = None, fee: float = 0) -> Price:
    """People who are excluded are still paid. `pay` is for each finisher, and `fee` is a fraction added to all pay."""
    people = export.participants[export.participants["condition"] == condition]
    finished = people["status"] == "finished"
    valid = (finished & (people["exclusion"] == "")).sum()
    paid = _paid(people) if pay is None else pay * finished.sum()
    if not paid:
        paid = math.nan
    return Price(recruits=len(people) / valid, cost=paid * (1 + fee) / valid)


def _paid(people: pd.DataFrame) -> float:
    try:
        return people.filter(PAY_COLUMNS).replace(["", "NA"], "0").astype(float).to_numpy().sum() / 100
    except ValueError as error:
        cause = f"The participants' {' and '.join(PAY_COLUMNS)} must be numbers ({error})"
        raise InputError(f"{cause}. Correct them, or give {option('pay')}.") from error
