"""Read a part's outcomes and its advice from the table of cases, as its type of answer needs them."""

from collections.abc import Mapping
from string import ascii_lowercase
from typing import NamedTuple

import pandas as pd

from analysis.errors import InputError, suggest
from analysis.tables import Table
from webapp.judgments.pool import Pool
from webapp.judgments.spec import JudgmentSpec
from webapp.judgments.trial_keys import Score, Trial
from webapp.studyfile.problems import Problems

Options = list[list[str]]  # of each case


class Advice(NamedTuple):
    variables: dict[str, pd.Series]  # for its templates
    out_of: float | None = None  # where it is a probability, and one is asked for


def read_outcomes(pool: Pool, trial: Trial, options: Options) -> pd.Series | None:
    """None for an opinion, and for a choice whose options have a problem of their own."""
    if not trial.outcome:
        return None
    if trial.is_choice:
        return option_places(pool, trial.outcome, options) if options else None
    if trial.is_yes_or_no:
        return pool.complete(trial.outcome, Table.binary).astype(bool)
    outcomes = pool.complete(trial.outcome, Table.numbers).astype(float)
    pool.refuse_codes(trial.outcome, outcomes)
    _refuse_beyond_range(pool, trial, trial.outcome, outcomes)
    return outcomes


def by_case(pool: Pool, by_option: list[list[str]]) -> Options:
    """Each case's options, from each option's text for every case."""
    if len(by_option) < 2 or not all(by_option):
        return []
    options = [list(texts) for texts in zip(*by_option, strict=True)]
    unclear = [row for row, own in zip(pool.rows, options, strict=True) if not _can_be_told_apart(own)]
    if unclear:
        where = "" if len(unclear) == len(options) else f"{pool.places(unclear)}: "
        raise InputError(f"{where}An option is empty, or two read the same. Give each a text of its own.")
    return options


def option_places(pool: Pool, column: str, options: Options) -> pd.Series:
    """The place of the option that each cell names. A column names them all by text, by number, or by letter."""
    cells = pool.complete(column)
    count = len(options[0])
    namings = [
        [[_folded(text) for text in own] for own in options],
        [[str(number) for number in range(1, count + 1)]] * len(options),
        [list(ascii_lowercase[:count])] * len(options),
    ]
    written = [_folded(cell) for cell in cells]
    misses = []
    for naming in namings:
        pairs = list(zip(written, naming, strict=True))
        missed = [place for place, (cell, names) in enumerate(pairs) if cell not in names]
        if not missed:
            return pd.Series([names.index(cell) for cell, names in pairs], index=cells.index)
        misses.append(missed)
    fewest = min(misses, key=len)
    cell = cells.iloc[fewest[0]]
    raise InputError(
        f'{pool.places(cells.index[fewest].tolist())}: "{cell:.60}" in "{column}" is not an option. '
        f"{suggest(cell, options[fewest[0]])} A column may also give each option's number from 1, or its letter."
    )


def read_picks(
    spec: JudgmentSpec, pool: Pool, advice_score: str | None, options: Options, problems: Problems
) -> dict[str, list[int]]:
    """The options that each score picks. In a study with several kinds of trial, a score need not be for this one."""
    kinds = {(trial.answer, *trial.options) for trial in spec.parts().values()}
    picks = {}
    for name, score in spec.scores.items():
        if options and score.cutoff is None and score.column in pool:
            try:
                picks[name] = option_places(pool, score.column, options).tolist()
            except InputError as error:
                if name == advice_score or len(kinds) == 1:
                    problems.add(f"scores.{name}.column", str(error))
    return picks


def read_advice(pool: Pool, trial: Trial, name: str, score: Score, scores: Mapping[str, pd.Series]) -> Advice:
    """For a choice, the caller adds the option that is picked."""
    if name not in scores and not trial.is_choice and score.column not in pool:
        return Advice({})  # reported with the score
    if trial.is_yes_or_no and score.cutoff is None:
        raise InputError(f'The score "{name}" has no cutoff, so it says neither yes nor no. Give it one.')
    if not trial.is_yes_or_no and score.cutoff is not None:
        raise InputError(f'The score "{name}" has a cutoff, so it cannot advise a {trial.answer}. Name one without.')
    if trial.is_number:
        values = pool.complete(score.column, Table.numbers)
        _refuse_beyond_range(pool, trial, score.column, values)
        return Advice({"score": values})
    if score.cutoff is None or name not in scores:
        return Advice({})
    values = scores[name]
    variables = {"score": values, "says_yes": values >= score.cutoff}
    out_of = score.out_of or 1
    if values.between(0, out_of).all():
        chances = values / out_of
        if "confidence" not in pool:
            variables["confidence"] = chances.where(variables["says_yes"], 1 - chances)
        return Advice(variables, out_of if trial.asks_probability else None)
    if trial.asks_probability and trial.advice in ("default", "delegate"):
        raise InputError(
            f'advice = "{trial.advice}" gives the score as a probability, but "{name}" runs up to {values.max():g}. '
            "Use a score from 0 to 1, or give it out_of, such as out_of = 100."
        )
    return Advice(variables)


def _refuse_beyond_range(pool: Pool, trial: Trial, column: str, values: pd.Series) -> None:
    if trial.low is None or trial.high is None or trial.low >= trial.high:
        return
    beyond = values[~values.between(trial.low, trial.high)]
    if len(beyond):
        raise InputError(
            f'{pool.places(beyond.index.tolist())}: {beyond.iloc[0]:g} in "{column}" is not between {trial.low:g} and '
            f"{trial.high:g}, so nobody could give it. Widen low and high, or add the rows to cases.leave_out."
        )


def _can_be_told_apart(options: list[str]) -> bool:
    return all(options) and len(set(map(_folded, options))) == len(options)


def _folded(text: str) -> str:
    """A whole number that a spreadsheet saved as 2.0 is 2."""
    folded = " ".join(text.casefold().split())
    whole = folded.removesuffix(".0").removesuffix(",0")
    return whole if whole.isdecimal() else folded
