"""From an export to its estimates and tests."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from analysis.crowds.comparisons import compare
from analysis.crowds.estimates import estimate
from analysis.crowds.judges import Judge, crowd_judges, score_judges
from analysis.crowds.sample import final_answers, select_participants
from analysis.export.format import ALL, Settings
from analysis.export.reader import Export
from analysis.report.words import count, series


@dataclass(frozen=True, kw_only=True)
class Results:
    """`estimates` and `tests` hold what could be computed. `untested` and `notes` say what could not, and why."""

    settings: Settings
    seed: int
    participants: pd.DataFrame
    crowds: list[Judge]
    scores: list[Judge]
    estimates: pd.DataFrame
    tests: pd.DataFrame
    untested: pd.DataFrame
    notes: list[str]

    @property
    def judges(self) -> list[Judge]:
        return [*self.crowds, *self.scores]

    def value(self, *, judge: str, metric: str, method: str, group: str = ALL, versus: str = "") -> float:
        """One estimate, or NaN if it could not be computed."""
        return self._values.get((judge, metric, method, group, versus), float("nan"))

    @cached_property
    def _values(self) -> dict[tuple[str, ...], float]:
        return self.estimates.set_index(["judge", "metric", "method", "group", "versus"])["value"].to_dict()


def analyze(export: Export, *, seed: int = 2018) -> Results:
    """Apply the exclusions, trim each cell to its target, and compare every crowd with every score."""
    people = select_participants(export, seed=seed)
    answers = final_answers(export, people)
    crowds, scores = crowd_judges(export, answers), score_judges(export, answers)
    groups = export.settings.groups
    tests = compare(crowds=crowds, scores=scores, answers=answers, groups=groups)
    done = tests["problem"] == ""
    return Results(
        settings=export.settings,
        seed=seed,
        participants=people,
        crowds=crowds,
        scores=scores,
        estimates=estimate(crowds=crowds, scores=scores, answers=answers, groups=groups),
        tests=tests[done].drop(columns="problem").reset_index(drop=True),
        untested=tests[~done].dropna(axis="columns", how="all").reset_index(drop=True),
        notes=[*_missing_people(export, people), *_missing_cases(export, crowds, scores)],
    )


def _missing_people(export: Export, people: pd.DataFrame) -> Iterator[str]:
    analysed, blocks = people[people["analysed"]], export.cases["block"].unique()
    for name, condition in export.settings.conditions.items():
        sizes = analysed.loc[analysed["condition"] == name, "block"].value_counts()
        if sizes.empty:
            yield f"{name} has no valid finishers, so nothing can be computed for its crowd."
        elif condition.target and (short := sizes.reindex(blocks, fill_value=0) < condition.target).any():
            empty = len(set(blocks) - set(sizes.index))
            yield (
                f"{name} is short of its target of {count(condition.target, 'valid finisher')} in {short.sum():,} of "
                f"{count(len(blocks), 'block')}{f', with nobody in {empty:,}' if empty else ''}. Its crowds are "
                "smaller than planned, so its results are provisional."
            )
    answers = export.answers
    blank = answers.loc[answers["answer"].isna() & ~answers["is_catch"], "participant"]
    if number := blank.isin(analysed["participant"]).sum():
        yield f"Left out: {count(number, 'empty answer')} from valid finishers."


def _missing_cases(export: Export, crowds: Sequence[Judge], scores: Sequence[Judge]) -> Iterator[str]:
    settings = export.settings
    if not scores:
        yield "The study has no risk score, so the crowds cannot be compared with one."
    if len(settings.groups) < 2:
        yield "The study names fewer than two groups, so fairness cannot be tested."
    for name, score in settings.scores.items():
        if missing := export.cases[score.column].isna().sum():
            yield f"{name} has no score for {count(missing, 'case')}, which its figures leave out."
    judges = [judge for judge in (*crowds, *scores) if len(judge.cases)]
    if any(not judge.cases.index.equals(judges[0].cases.index) for judge in judges):
        yield (
            "The judges cover different cases, so their estimates are not directly comparable. Each test between two "
            "judges uses only the cases that both cover."
        )
    gaps: dict[str, list[str]] = {}
    for judge in judges:
        for group in (ALL, *settings.groups):
            if gap := _gap(judge.within(group).cases["outcome"], "" if group == ALL else f"{group} "):
                gaps.setdefault(gap, []).append(judge.name)
    for gap, names in gaps.items():
        yield f"For {series(names)}, {gap}."


def _gap(outcomes: pd.Series, group: str) -> str:
    if outcomes.empty:
        return f"there are no {group}cases, so that group has no estimates"
    if outcomes.nunique() == 1:
        outcome, rate = ("yes", "positive") if outcomes.iloc[0] else ("no", "negative")
        return f'every {group}case has the outcome "{outcome}", so their false {rate} rate, AUC, d′ and β are undefined'
    return ""
