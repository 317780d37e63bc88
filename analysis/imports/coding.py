"""What the user has said about a column's values, and reading it as yes and no, probabilities or numbers."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.errors import InputError, option
from analysis.imports.cells import require
from analysis.imports.sources import Field, some
from analysis.missing import CODES
from analysis.tables import Table, quoted

VALUES = ["answer", "probability", "rating"]
PERCENT = (0.0, 100.0)
NAMED_SCALES = {"probability": (0.0, 1.0), "percent": PERCENT}
CHANCES = [(0, 1), (0, 10), PERCENT]  # scales on which an answer is a probability. On any other it is a rating.
SHORT_SCALE = 20  # answers that all stay within this are ratings sooner than percent


@dataclass(frozen=True, kw_only=True)
class Coding:
    """How to read one column. With nothing said, it is yes and no, or probabilities from 0 to 1."""

    scale: str | None = None
    yes: tuple[str, ...] = ()
    no: tuple[str, ...] = ()
    yes_from: float | None = None
    higher_means: str | None = None

    @property
    def direction_stated(self) -> bool:
        return bool(self.yes or self.higher_means)


@dataclass(frozen=True)
class Reading:
    """Each row's `answer`, `probability` and `rating`, and a sentence on how they were read."""

    values: pd.DataFrame
    sentence: str


def scale_range(scale: str) -> tuple[float, float]:
    """A scale's two ends.

    >>> scale_range("percent"), scale_range("-3..3")
    ((0.0, 100.0), (-3.0, 3.0))
    """
    if scale in NAMED_SCALES:
        return NAMED_SCALES[scale]
    with suppress(ValueError):
        low, high = map(float, scale.split(".."))
        if low < high and math.isfinite(high - low):
            return low, high
    raise InputError(
        f"{option('scale', scale)} is not a scale. Use percent, probability, number, or its ends, such as 1..7."
    )


def read_answers(field: Field, coding: Coding) -> Reading:
    """Read a column of answers or of advice, for each answer of the import."""
    reading = _read(field.table, field.header, coding)
    values = reading.values.reindex(columns=VALUES)
    return replace(reading, values=field.spread(values))


def read_yes_or_no(table: Table, name: str, coding: Coding) -> pd.Series:
    """1 and 0, from the values that `coding` names or from the usual ones."""
    if coding.no and not coding.yes:
        raise InputError(
            f"{option('no')} needs {option('yes')} beside it. Say which values of {quoted(name)} mean yes."
        )
    try:
        return table.binary(name, yes=coding.yes, no=coding.no)
    except InputError as error:
        if coding.yes and "which no" in str(error):
            raise InputError(f"{error} Repeat {option('yes')} and {option('no')} for each value.") from error
        if "is not yes or no" in str(error):
            raise InputError(f"{error} {_say_which_is_yes(table, name)}") from error
        raise


def stated_values(table: Table, name: str, answers: pd.Series) -> str:
    """The sentence for a column whose yes was stated."""
    written = table.text(name)
    yes = some(list(written[answers == 1].unique()))
    no = some(list(written[answers == 0].unique())) or "nothing"
    return f"{quoted(name)} is yes for {yes}, and no for {no}."


def require_split(table: Table, name: str, values: pd.Series, coding: Coding) -> None:
    """Refuse a cut-off that all the values are on one side of."""
    if _says_yes(values, coding).nunique() < 2:
        end = "highest" if coding.higher_means == "no" else "lowest"
        raise InputError(
            f"{table.name}: {quoted(name)} runs from {values.min():g} to {values.max():g}, so with "
            f"{option('yes_from', f'{coding.yes_from:g}')} it would always say the same. Give the {end} of its values "
            "that means yes."
        )


def threshold(coding: Coding) -> str:
    return f"from {coding.yes_from:g} {'down' if coding.higher_means == 'no' else 'up'}"


def _read(table: Table, name: str, coding: Coding) -> Reading:
    if coding.yes or coding.no:
        if coding.scale or coding.yes_from is not None or coding.higher_means:
            raise InputError(
                f"{option('yes')} already says how to read {quoted(name)}. Leave out {option('scale')}, "
                f"{option('yes_from')} and {option('higher_means')} for that column."
            )
        answers = read_yes_or_no(table, name, coding)
        return Reading(answers.to_frame("answer"), stated_values(table, name, answers))
    if coding.scale == "number":
        return Reading(table.numbers(name).to_frame("answer"), f"{quoted(name)} is a number.")
    if coding.scale:
        return _on_scale(table, name, coding, coding.scale)
    if coding.yes_from is None:
        with suppress(InputError):
            return _plain_yes_or_no(table.binary(name), name, coding)
    return _without_scale(table, name, coding)


def _plain_yes_or_no(answers: pd.Series, name: str, coding: Coding) -> Reading:
    if coding.higher_means == "no":
        return Reading((1 - answers).to_frame("answer"), f"{quoted(name)} is yes or no, and was reversed.")
    return Reading(answers.to_frame("answer"), f"{quoted(name)} is yes or no.")


def _without_scale(table: Table, name: str, coding: Coding) -> Reading:
    """Probabilities from 0 to 1, or ratings that `yes_from` divides."""
    if not pd.Series(table.categories(name).dropna().unique()).str.fullmatch(r"[\W\deE]+").any():
        read_yes_or_no(table, name, coding)  # words were meant as yes or no, so that is the fault to name
    _refuse_percent_signs(table, name)
    values = table.numbers(name)
    given = values.dropna()
    if given.between(0, 1).all() and not given.isin([0, 1]).all():
        return _on_scale(table, name, coding, "probability")
    if coding.yes_from is None:
        problem = f"is neither yes or no, nor a probability from 0 to 1. {_say_the_scale(table, name, given)}"
        raise table.fault(int((values.notna() & ~values.between(0, 1)).argmax()), name, problem)
    require_split(table, name, values, coding)
    sentence = f"{quoted(name)} is a rating, and counts as yes {threshold(coding)}."
    return Reading(pd.DataFrame({"answer": _says_yes(values, coding), "rating": values}), sentence)


def _on_scale(table: Table, name: str, coding: Coding, scale: str) -> Reading:
    low, high = scale_range(scale)
    if (low, high) != PERCENT:
        _refuse_percent_signs(table, name)
    values = table.numbers(name, unit="%", scale=(low, high))
    remedy = f"Correct it, set it aside with {option('missing')}, or give another {option('scale')}."
    require(table, name, values.isna() | values.between(low, high), f"is not from {low:g} to {high:g}. {remedy}")
    if scale == "percent":
        _refuse_short_scale(table, name, values)

    halfway = (low + high) / 2
    cutoff = halfway if coding.yes_from is None else coding.yes_from
    distance = high - cutoff if coding.higher_means == "no" else cutoff - low
    if not (high - low) / 100 < distance <= high - low:
        raise InputError(
            f"{option('yes_from', f'{cutoff:g}')} does not divide the answers' scale, {low:g} to {high:g}. "
            f"Halfway is {halfway:g}."
        )
    coding = replace(coding, yes_from=cutoff)
    frame = pd.DataFrame({"answer": _says_yes(values, coding)})
    if (low, high) in CHANCES:
        kind = "probability"
        frame[kind] = ((high - values if coding.higher_means == "no" else values) / high).round(15)
    else:
        kind = "rating"
        frame[kind] = values
    sentence = f"{quoted(name)} is a {kind} from {low:g} to {high:g}, and counts as yes {threshold(coding)}."
    return Reading(frame, sentence)


def _says_yes(values: pd.Series, coding: Coding) -> pd.Series:
    yes = values <= coding.yes_from if coding.higher_means == "no" else values >= coding.yes_from
    return yes.astype(float).where(values.notna())


def _refuse_percent_signs(table: Table, name: str) -> None:
    written = table.text(name)
    if any(value.endswith("%") for value in written.unique()):
        require(table, name, ~written.str.endswith("%"), f"is in percent. Add {option('scale', 'percent')}.")


def _refuse_short_scale(table: Table, name: str, values: pd.Series) -> None:
    """Ratings from 0 to 10 would pass for percent, and all say no. A code such as 99 among them changes nothing."""
    low = values[values <= SHORT_SCALE]
    if low.empty or not np.isin(values[values > SHORT_SCALE], CODES).all():
        return
    likely = "probability" if low.max() <= 1 else f"{min(low.min(), 1):g}..{low.max():g}"
    raise InputError(
        f"{table.name}: the answers in {quoted(name)} stop at {low.max():g}, so they are probably not in percent. "
        f"Give their scale, such as {option('scale', likely)}. If they are in percent, say {option('scale', '0..100')}."
    )


def _say_which_is_yes(table: Table, name: str) -> str:
    values = list(table.categories(name).dropna().unique())
    return f"Or say which of {some(values)} means yes, with {option('yes', {name: 'VALUE'})}."


def _say_the_scale(table: Table, name: str, given: pd.Series) -> str:
    if given.nunique() <= 2:
        codes = " or ".join(option("yes", f"{value:g}") for value in sorted(given.unique()))
        return f"Say which value means yes: {codes}."
    ends = f"{given.min():g}..{given.max():g}"
    return (
        f"For percent, add {option('scale', 'percent')}. For a rating, give its ends, such as {option('scale', ends)}. "
        f"For an estimate of a quantity, add {option('scale', 'number')}."
    )
