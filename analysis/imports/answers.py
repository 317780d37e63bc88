"""Read a column of answers, whatever its scale, and the values from which answers and scores say "yes"."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.imports.cells import require
from analysis.tables import Table
from analysis.tables.grid import quoted

TOPS = {"probability": 1, "percent": 100}


def read_answers(table: Table, name: str, *, scale: str | None, yes_from: float | None) -> tuple[pd.DataFrame, str]:
    """Give each row's `answer` and `probability`, and a sentence on how they were read.

    With no `scale`, the column is yes/no, or probabilities from 0 to 1, or ratings that `yes_from` divides.
    """
    column = quoted(name)
    if scale is None and yes_from is None:
        with suppress(InputError):
            return pd.DataFrame({"answer": table.binary(name), "probability": np.nan}), f"{column} is yes or no."
    values = _numbers(table, name, scale)
    if scale is None and values.dropna().between(0, 1).all() and not values.dropna().isin([0, 1]).all():
        scale = "probability"
    if scale is None:
        if yes_from is None:
            problem = (
                "is neither yes or no, nor a probability from 0 to 1. If the column is in percent, add --scale "
                f'percent. If it is a rating, give the lowest that means yes: --yes-from "{name}=N".'
            )
            raise table.fault(int((values.notna() & ~values.between(0, 1)).argmax()), name, problem)
        require_split(table, name, values, yes_from)
        probability = pd.Series(np.nan, index=values.index)
        reading = f"{column} is a rating, and counts as yes from {yes_from:g}. For percent, add --scale percent."
    else:
        top = TOPS[scale]
        yes_from = top / 2 if yes_from is None else yes_from
        _check_scale(table, name, values, top, yes_from)
        probability = (values / top).round(15)
        reading = f"{column} is a probability from 0 to {top}, and counts as yes from {yes_from:g}."
    answer = (values >= yes_from).astype(float).where(values.notna())
    return pd.DataFrame({"answer": answer, "probability": probability}), reading


def _numbers(table: Table, name: str, scale: str | None) -> pd.Series:
    text = pd.Series(table.text(name).unique())
    if scale != "percent" and text.str.endswith("%").any():
        require(table, name, ~table.text(name).str.endswith("%"), "is in percent. Add --scale percent.")
    if scale is None and not text.str.contains(r"\d").any():
        table.binary(name)  # words were meant as yes or no, so that is the fault to name
    return table.numbers(name, unit="%")


def _check_scale(table: Table, name: str, values: pd.Series, top: int, yes_from: float) -> None:
    remedy = "If the column is in percent, use --scale percent." if top == 1 else "Correct it, or empty the cell."
    require(table, name, values.isna() | values.between(0, top), f"is not from 0 to {top}. {remedy}")
    if top > 1 and values.max() <= 1:
        raise InputError(f"{table.name}: no answer in {quoted(name)} is over 1, so it is not in percent. Drop --scale.")
    if not top / 100 < yes_from <= top:
        raise InputError(f"--yes-from {yes_from:g} is not on the answers' scale, 0 to {top}. Halfway is {top / 2:g}.")


def require_split(table: Table, name: str, values: pd.Series, yes_from: float) -> None:
    if not values.min() < yes_from <= values.max():
        raise InputError(
            f"{table.name}: {quoted(name)} runs from {values.min():g} to {values.max():g}, so with --yes-from "
            f"{yes_from:g} it would always say the same. Give the lowest of its values that means yes."
        )


def assign_cutoffs(
    table: Table, given: Mapping[str | None, float], *, answer: str, scores: Mapping[str, pd.Series]
) -> dict[str, float]:
    """Match each `--yes-from` to its column. One that names none, under the key None, is the score's if it can be."""
    cutoffs = {table.find(name): value for name, value in given.items() if name is not None}
    if stray := cutoffs.keys() - {answer, *scores}:
        raise InputError(f"--yes-from names {quoted(min(stray))}, which is neither the --answer nor a --score.")
    cutoffs = {name: 1.0 for name, values in scores.items() if set(values.dropna().unique()) == {0, 1}} | cutoffs
    if None in given:
        waiting = [name for name in scores if name not in cutoffs]
        if len(waiting) > 1 or (not waiting and answer in cutoffs):
            example = f"{(waiting or [answer])[0]}={given[None]:g}"
            raise InputError(f'Say which column --yes-from {given[None]:g} is for, as in --yes-from "{example}".')
        value, column = given[None], waiting[0] if waiting else answer
        halfway = value * 2 in TOPS.values() and answer not in cutoffs
        if waiting and halfway and not scores[column].min() < value <= scores[column].max():
            column = answer
        cutoffs[column] = value
    for name in scores.keys() & cutoffs.keys():
        require_split(table, name, scores[name], cutoffs[name])
    return cutoffs
