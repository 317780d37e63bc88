"""Read all that an import judges or judges by: answers, first answers, advice, outcomes and scores."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from analysis.direction import refuse_far_below_chance
from analysis.errors import InputError, option
from analysis.export.format import CASE_COLUMNS
from analysis.imports.coding import (
    VALUES,
    Coding,
    Reading,
    read_answers,
    read_yes_or_no,
    require_split,
    stated_values,
    threshold,
)
from analysis.imports.rows import Columns
from analysis.imports.sources import Field, Sources
from analysis.tables import Table, quoted

# A value, "COLUMN=VALUE", a list of those, or a mapping from columns to values. The key None names no column.
Stated = str | float | Sequence[str | float] | Mapping[Any, Any]
HALFWAY = (0.5, 50)


@dataclass(frozen=True, kw_only=True)
class Statements:
    """The options that say what values mean, as the user gave them."""

    scale: str | None = None
    yes: Stated = ()
    no: Stated = ()
    yes_from: Stated = ()
    higher_means: Stated = ()


@dataclass(frozen=True, kw_only=True)
class ImportedScore:
    """A score's value for each answer."""

    field: Field
    values: pd.Series
    coding: Coding

    @property
    def name(self) -> str:
        return f"{self.field.header} (reversed)" if self.coding.higher_means == "no" else self.field.header

    @property
    def column(self) -> str:
        """Its column in the cases table, clear of the names that the table already uses."""
        return f"score_{self.name}" if self.name.casefold().startswith((*CASE_COLUMNS, "score_")) else self.name

    def oriented(self, values: Any) -> Any:
        """Values or a cut-off, such that higher means yes. A reversed score is mirrored, and so keeps its range."""
        if self.coding.higher_means != "no":
            return values
        ends = 1 if self.values.dropna().between(0, 1).all() else self.values.min() + self.values.max()
        return round(ends - values, 12)


class Judges:
    """`frame` has, for each answer, `outcome`, and `answer`, `probability` and `rating`. It has those three again
    behind `first_` and `advice_`, which are NaN where the import has no such column."""

    def __init__(self, sources: Sources, columns: Columns, statements: Statements) -> None:
        self.sources = sources
        self.numeric = statements.scale == "number"
        self.readings: list[str] = []
        self.answer = sources.field(columns.answer)
        self.outcome = sources.field(columns.outcome)
        score_fields = {field.header: field for field in map(sources.field, columns.scores)}
        advice = sources.field(columns.advice) if columns.advice else None

        headers = [self.answer.header, self.outcome.header, *score_fields, *([advice.header] if advice else [])]
        self.codings = dict.fromkeys(headers, Coding())
        self._state(self.answer.header, scale=statements.scale)
        self._state_values(statements)
        self._state_directions(statements.higher_means, list(score_fields))
        values = {header: self._score_values(field) for header, field in score_fields.items()}
        self._state_cutoffs(statements.yes_from, values)

        final = self._noted(read_answers(self.answer, self.codings[self.answer.header]))
        first = final * math.nan
        if columns.first_answer:
            first = self._noted(read_answers(sources.field(columns.first_answer), self.codings[self.answer.header]))
        self.scores = [self._score(field, values[header]) for header, field in score_fields.items()]
        self.adviser = next((score for score in self.scores if advice and score.field.header == advice.header), None)
        advised = self._noted(self._advice(advice)) if advice else final * math.nan
        self.frame = pd.concat([final, first.add_prefix("first_"), advised.add_prefix("advice_")], axis=1)
        self.frame["outcome"] = self._outcomes()

    def refuse_misreads(self, trials: pd.DataFrame) -> None:
        """Stop at a crowd or score that is far below chance, unless the user has said which way it runs."""
        if self.numeric:
            return
        outcome = f"If {quoted(self.outcome.header)} is the one, say {option('yes', {self.outcome.header: 'VALUE'})}."
        final = trials["answer"].fillna(trials["first_answer"])
        judged = {self.answer.header: final} | {score.field.header: score.values for score in self.scores}
        for header, values in judged.items():
            if self.codings[header].direction_stated:
                continue
            by_case = values[trials.index].groupby([trials["case"], trials["outcome"]], observed=True).mean()
            subject = f"The score {quoted(header)}"
            remedy = f"If a higher value means no, add {option('higher_means', {header: 'no'})}"
            if header == self.answer.header:
                subject = f"The crowd in {quoted(header)}"
                remedy = f"Say which value means yes with {option('yes')}. {remedy}"
            remedy += f", and if it was read rightly, {option('higher_means', {header: 'yes'})}. {outcome}"
            happened = by_case.index.get_level_values("outcome")
            refuse_far_below_chance(subject, score=by_case, outcome=happened, remedy=remedy)

    def _state(self, header: str, **stated: Any) -> None:
        self.codings[header] = replace(self.codings[header], **stated)

    def _entries(self, keyword: str, stated: Stated) -> Iterator[tuple[str | None, str]]:
        """Each value of an option, with the header that it is for, or None if it names none."""
        for name, value in _pairs(stated, self.sources, any_text=keyword in ("yes", "no")):
            if self.numeric:
                raise InputError(f"{option(keyword)} is for yes and no, and {option('scale', 'number')} has neither.")
            header = self.sources.field(name).header if name else None
            if header and header not in self.codings:
                raise InputError(
                    f"{option(keyword)} names {quoted(header)}, which is neither the {option('answer')} nor a "
                    f"{option('score')}, the outcome or the advice."
                )
            yield header, value

    def _state_values(self, statements: Statements) -> None:
        for keyword in ("yes", "no"):
            for named, value in self._entries(keyword, getattr(statements, keyword)):
                header = named or self.answer.header
                self._state(header, **{keyword: (*getattr(self.codings[header], keyword), value)})

    def _state_directions(self, stated: Stated, scores: Sequence[str]) -> None:
        """A direction that names no column is the only score's, or with no score the answers'."""
        for named, value in self._entries("higher_means", stated):
            if value.casefold() not in ("yes", "no"):
                raise InputError(f"{option('higher_means')} takes yes or no, not {quoted(value)}.")
            if named is None and len(scores) > 1:
                raise InputError(f"Say which column that is for, as in {option('higher_means', {scores[0]: value})}.")
            self._state(named or (scores[0] if scores else self.answer.header), higher_means=value.casefold())

    def _state_cutoffs(self, stated: Stated, scores: Mapping[str, pd.Series]) -> None:
        cutoffs: dict[str | None, float] = {}
        for named, value in self._entries("yes_from", stated):
            number = _number(value)
            if cutoffs.setdefault(named, number) != number:
                example = option("yes_from", {"decile": 5})
                raise InputError(f"Give each column one {option('yes_from')}, and name it, as in {example}.")
        for header, values in scores.items():
            if set(values.dropna().unique()) == {0, 1} and not self.numeric:
                cutoffs.setdefault(header, 0 if self.codings[header].higher_means == "no" else 1)
        for named, cutoff in cutoffs.items():
            self._state(named or self._owner(cutoff, cutoffs, scores), yes_from=cutoff)

    def _owner(self, cutoff: float, cutoffs: Mapping[str | None, float], scores: Mapping[str, pd.Series]) -> str:
        """The column of a cut-off that names none: the score that needs one if it can be, and else the answers."""
        answer = self.answer.header
        waiting = [header for header in scores if header not in cutoffs]
        if len(waiting) > 1 or (not waiting and answer in cutoffs):
            example = option("yes_from", {(waiting or [answer])[0]: f"{cutoff:g}"})
            raise InputError(f"Say which column {option('yes_from', f'{cutoff:g}')} is for, as in {example}.")
        if not waiting:
            return answer
        values = scores[waiting[0]]
        fits_score = values.min() < cutoff <= values.max()
        return answer if cutoff in HALFWAY and answer not in cutoffs and not fits_score else waiting[0]

    def _score_values(self, field: Field) -> pd.Series:
        """Numbers, or a tool's own yes and no as 1 and 0."""
        coding = self.codings[field.header]
        if coding.yes or coding.no:
            return field.spread(self._yes_or_no(field))
        with suppress(InputError):
            return field.read(Table.binary)
        if not field.table.categories(field.header).drop_duplicates().str.contains(r"\d").any():
            read_yes_or_no(field.table, field.header, coding)  # words, such as Low and High, need their yes named
        return field.spread(field.table.numbers(field.header, unit="%"))

    def _score(self, field: Field, values: pd.Series) -> ImportedScore:
        coding = self.codings[field.header]
        if coding.yes_from is not None:
            require_split(field.table, field.header, values, coding)
            if not coding.yes:
                self.readings.append(f"{quoted(field.header)} says yes {threshold(coding)}.")
        return ImportedScore(field=field, values=values, coding=coding)

    def _advice(self, field: Field) -> Reading:
        """Advice is read as was stated for it. Otherwise it is plain, or written as the answers are."""
        own = self.codings[field.header]
        like_answers = self.codings[self.answer.header]
        if self.adviser and self.adviser.values.dropna().isin([0, 1]).all() and not self.numeric:
            said = self.adviser.oriented(self.adviser.values).to_frame("answer")
            return Reading(said.reindex(columns=VALUES), f"The advice is what {quoted(field.header)} says.")
        if own != Coding():
            return read_answers(field, own)
        if self.numeric:
            return read_answers(field, like_answers)
        with suppress(InputError):
            return read_answers(field, like_answers if like_answers.yes else own)
        return read_answers(field, own if like_answers.yes else like_answers)

    def _outcomes(self) -> pd.Series:
        coding = self.codings[self.outcome.header]
        if coding.yes_from is not None or coding.higher_means:
            example = option("yes", {self.outcome.header: "VALUE"})
            raise InputError(f"An outcome has no cut-off or direction. Say which value means yes, with {example}.")
        if self.numeric:
            return self.outcome.read(Table.numbers)
        return self.outcome.spread(self._yes_or_no(self.outcome))

    def _yes_or_no(self, field: Field) -> pd.Series:
        coding = self.codings[field.header]
        values = read_yes_or_no(field.table, field.header, coding)
        if coding.yes:
            self.readings.append(stated_values(field.table, field.header, values))
        return values

    def _noted(self, reading: Reading) -> pd.DataFrame:
        self.readings.append(reading.sentence)
        return reading.values


def _pairs(stated: Stated, sources: Sources, *, any_text: bool) -> Iterator[tuple[str | None, str]]:
    """Split an option into columns and values. Where a value can be `any_text`, it may hold an = of its own."""
    if isinstance(stated, Mapping):
        for name, values in stated.items():
            for value in _listed(values):
                yield name, value
        return
    for entry in _listed(stated):
        name, equals, value = entry.partition("=") if any_text else entry.rpartition("=")
        if equals and (name in sources or not any_text):
            yield name, value
        else:
            yield None, entry


def _listed(values: Any) -> list[str]:
    return [str(value) for value in values] if pd.api.types.is_list_like(values) else [str(values)]


def _number(text: str) -> float:
    with suppress(ValueError):
        if math.isfinite(float(text)):
            return float(text)
    raise InputError(
        f"{option('yes_from')} takes a number, and {quoted(text)} is not one. For words, use {option('yes')}."
    )
