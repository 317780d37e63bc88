"""The trials that a hypothesis is about, with the measure's value and the levels of each."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.errors import InputError, suggest
from analysis.export.reader import Export
from analysis.hypotheses.measures import REPLY_PREFIXES, as_numbers, find_measure
from analysis.hypotheses.schema import YES_AND_NO, Hypothesis, Level, Value
from analysis.inference import Untestable
from analysis.sample import TRIAL, analysed_answers, final_answers

JUDGE = "judge"
PEOPLE = "people"
ADVICE = "advice"
ONLY_OF_PEOPLE = ["rt_ms", "first_answer", "first_probability", "requested", "delegated"]
HOLDING_OPTIONS = ("answer", "outcome", "advice", "advice_answer", "first_answer")


class Trials:
    """The answers of an export's analysed `people`, from which each hypothesis selects its own."""

    def __init__(self, export: Export, people: pd.DataFrame) -> None:
        self.export = export
        self.people = people
        self.final = final_answers(export, people)

    @property
    def judges(self) -> list[str]:
        """Whoever can answer in place of the people."""
        settings = self.export.settings
        return list(dict.fromkeys([*settings.scores, *settings.forecasts, ADVICE]))

    def select(self, hypothesis: Hypothesis) -> pd.DataFrame:
        """A row for each trial that counts: `participant`, `case`, `value`, and its `level` and `by_level`.

        A level is 0 for the first and 1 for the second. Without `by`, `by_level` is 0.
        """
        measure = find_measure(hypothesis.measure)
        named = {level.column for level in hypothesis.levels}
        contrasted = {*hypothesis.compare, *(hypothesis.by or {})}
        trials = self._every_stage() if "stage" in named else self.final
        needed = [level.column for level in hypothesis.levels if level.column != JUDGE]
        if measure.name.startswith(REPLY_PREFIXES):
            needed.append(measure.name)
        trials = self.with_columns(trials, needed)
        for level in hypothesis.levels:
            self._refuse_unknown(level)

        for level in hypothesis.filters:
            if level.column != JUDGE:
                trials = trials[self._matches(trials, level)]
        if hypothesis.last:
            trials = self._last(trials, hypothesis.last, of_each_phase="phase" in contrasted)
        if JUDGE in named:
            trials = self._with_judges(trials, [level for level in hypothesis.levels if level.column == JUDGE])
        trials = trials.assign(value=measure(trials)).dropna(subset="value")
        for column in sorted(contrasted & {JUDGE, "stage"}):
            trials = self._paired(trials, column)

        trials = trials.assign(
            level=self._place(trials, hypothesis.compared), by_level=self._place(trials, hypothesis.split)
        )
        trials = trials[(trials["level"] >= 0) & (trials["by_level"] >= 0)]
        _refuse_empty_cells(trials, hypothesis)
        return trials[["participant", "case", "level", "by_level", "value"]].reset_index(drop=True)

    def with_columns(self, trials: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
        """Add any of these columns that belong to the cases or to the participants."""
        export = self.export
        for column in columns:
            if column in trials:
                continue
            if column in export.cases:
                trials = trials.join(export.cases.set_index("case")[column], on="case")
            elif column in export.participants:
                trials = trials.join(export.participants.set_index("participant")[column], on="participant")
            else:
                known = [JUDGE, *export.answers, *export.cases, *export.participants]
                raise InputError(f'"{column}" is not a column of the export. {suggest(column, known)}')
        return trials

    def answered_by(self, trials: pd.DataFrame, judge: str) -> pd.DataFrame:
        """The same trials with the answers of a score, a forecast or the advice, where it has one."""
        settings = self.export.settings
        cases = self.export.cases.set_index("case")
        is_number = trials["answer_type"] == "number"
        is_choice = trials["answer_type"] == "choice"
        if judge in settings.scores:
            score = settings.scores[judge]
            given = _of_each(trials, cases[score.column]).mask(is_number | is_choice)
            answer = (given >= score.cutoff).astype(float).where(given.notna())
            is_probability = are_probabilities(cases[score.column])
        elif judge in settings.forecasts:
            given = _of_each(trials, cases[settings.forecasts[judge]])
            advising = [trial for trial in settings.trials if trial.advice_score == judge]
            answer = given.where(trials["answer_type"] == (advising[0].answer if advising else "number"))
            is_probability = False
        else:
            given = trials["advice"].mask(is_number | is_choice)
            answer = trials["advice_answer"]
            is_probability = are_probabilities(given)
        replies = [column for column in trials if column.startswith("ask_")]
        trials = trials.assign(**dict.fromkeys([*ONLY_OF_PEOPLE, *replies], np.nan))
        return trials.assign(answer=answer, probability=given if is_probability else np.nan).dropna(subset="answer")

    def _every_stage(self) -> pd.DataFrame:
        """First answers too, each beside the advice that followed it."""
        answers = analysed_answers(self.export, self.people)
        advice = answers.groupby(TRIAL)[["advice", "advice_answer"]].transform("last")
        return answers.assign(**advice)

    def _last(self, trials: pd.DataFrame, number: int, *, of_each_phase: bool) -> pd.DataFrame:
        if not self.export.settings.ordered or trials["position"].isna().any():
            raise InputError('"last" needs the order of the trials, which this export does not have.')
        owners = ["participant", "phase"] if of_each_phase else ["participant"]
        from_the_end = trials.groupby(owners)["position"].rank(method="dense", ascending=False)
        return trials[from_the_end <= number]

    def _with_judges(self, trials: pd.DataFrame, levels: Sequence[Level]) -> pd.DataFrame:
        """A copy of the trials for each judge. A condition's name stands for its people, on their own trials."""
        names = [str(value) for level in levels for value in level.values]
        arms = [name for name in names if name in self.export.settings.conditions]
        if arms and PEOPLE not in names:
            trials = trials[trials["condition"].isin(arms)]
        copies = []
        for name in names:
            if name in arms:
                copies.append(trials[trials["condition"] == name].assign(judge=name, of_people=True))
            elif name == PEOPLE:
                copies.append(trials.assign(judge=name, of_people=True))
            else:
                copies.append(self.answered_by(trials, name).assign(judge=name, of_people=False))
        return pd.concat(copies, ignore_index=True)

    def _paired(self, trials: pd.DataFrame, column: str) -> pd.DataFrame:
        """Keep the trials that have a value at both stages, or from both judges."""
        if column == JUDGE and trials["of_people"].all():
            return trials
        versions = trials.groupby(TRIAL)[column].transform("nunique")
        return trials[versions == versions.max()]

    def _place(self, trials: pd.DataFrame, levels: Sequence[Level]) -> np.ndarray | int:
        if not levels:
            return 0
        return np.select([self._matches(trials, level) for level in levels], [0, 1], default=-1)

    def _matches(self, trials: pd.DataFrame, level: Level) -> pd.Series:
        column = self._as_written(trials, level.column)
        distinct = pd.Series(column.unique())
        return column.isin([found for value in level.values for found in _alike(distinct, value)])

    def _as_written(self, table: pd.DataFrame, column: str) -> pd.Series:
        """A column, with the text of each option in place of its number."""
        export = self.export
        values = table[column]
        choices = [trial for trial in export.settings.trials if trial.answer == "choice"]
        if not choices:
            return values
        options = values.map(dict(enumerate(export.options)))
        if column in HOLDING_OPTIONS and "answer_type" in table:
            return values.astype(object).mask(table["answer_type"] == "choice", options)
        for trial in choices:
            if column in (trial.outcome, export.settings.forecasts.get(trial.advice_score or "")):
                return options
        return values

    def _refuse_unknown(self, level: Level) -> None:
        """A level that the export lacks altogether is a mistake. One that no analysed trial has is only untestable."""
        export = self.export
        arms = export.settings.conditions
        if level.column == JUDGE:
            known = [PEOPLE, *arms, *self.judges]
            unknown = [value for value in level.values if str(value) not in known]
        else:
            tables = [export.answers, export.cases, export.participants, self.final]
            columns = [self._as_written(table, level.column) for table in tables if level.column in table]
            found = [value for column in columns for value in column.dropna().unique()]
            if level.column == "condition":
                found += list(arms)
            distinct = pd.Series(found).drop_duplicates()
            known = [f"{value:g}" if isinstance(value, float) else str(value) for value in distinct if value != ""]
            unknown = [value for value in level.values if _alike(distinct, value).empty]
        if unknown:
            raise InputError(f'"{unknown[0]}" is not a level of {level.column}. {suggest(str(unknown[0]), known)}')
        if level.column == "phase":
            phases = [trial for arm in arms.values() for name, trial in arm.phases.items() if name in level.values]
            if phases and not any(trial.analysed for trial in phases):
                raise InputError(f'The phase "{level}" has analysed = false, so it is left out of all results.')


def _alike(distinct: pd.Series, value: Value) -> pd.Series:
    """The values that are spelt as `value` is. Failing those, any that differ in letter case, or as 1 does from yes."""
    texts = distinct.astype(str)
    if (texts == str(value)).any():
        return distinct[texts == str(value)]
    word = str(value).strip().casefold()
    number = YES_AND_NO.get(word, as_numbers(pd.Series([word])).item())
    return distinct[(texts.str.strip().str.casefold() == word) | (as_numbers(distinct) == number)]


def _of_each(trials: pd.DataFrame, of_cases: pd.Series) -> pd.Series:
    return trials["case"].map(of_cases).astype(float)


def are_probabilities(values: pd.Series) -> bool:
    known = values.dropna()
    return bool(known.between(0, 1).all() and not known.isin([0, 1]).all())


def _refuse_empty_cells(trials: pd.DataFrame, hypothesis: Hypothesis) -> None:
    filled = set(trials.groupby(["level", "by_level"]).indices)
    places = [f" and {level.column} is {level}" for level in hypothesis.split] or [""]
    for place, level in enumerate(hypothesis.compared):
        for by_place, also in enumerate(places):
            if (place, by_place) not in filled:
                raise Untestable(
                    f"no analysed trial counts where {level.column} is {level}{also}. "
                    f"{hypothesis.measure} needs {find_measure(hypothesis.measure).needs}"
                )
