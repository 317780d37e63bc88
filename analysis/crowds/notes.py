"""What a reader must know about data that are missing."""

from collections.abc import Iterable, Iterator

import pandas as pd

from analysis.crowds.evidence import Evidence
from analysis.crowds.fairness import MEASURES
from analysis.crowds.judges import crowd_trials, outcomes_of
from analysis.export.format import ALL, Trial
from analysis.metrics import METRICS
from analysis.report.words import count, series
from analysis.resampling import FEWEST_CASES, SMALLEST_GROUP, too_few


def notes(evidence: Evidence) -> list[str]:
    found = [*missing_people(evidence), *_phases(evidence)]
    if evidence.judges:
        found += [*_missing_cases(evidence), *_small_groups(evidence)]
    return found


def missing_people(evidence: Evidence) -> Iterator[str]:
    export = evidence.export
    analysed = evidence.participants.query("analysed")
    blocks = export.cases["block"].unique()
    for name, condition in export.settings.conditions.items():
        sizes = analysed.loc[analysed["condition"] == name, "block"].value_counts()
        if name in export.models:
            continue
        if sizes.empty:
            yield f"{name} has no valid finishers, so nothing can be computed for its crowd."
        elif condition.target:
            yield from _shortfall(name, condition.target, sizes.reindex(blocks, fill_value=0))
    answers = export.answers
    blank = answers.loc[answers["answer"].isna() & ~answers["is_catch"] & answers["analysed"], "participant"]
    number = blank.isin(analysed["participant"]).sum()
    if number:
        yield f"Left out: {count(number, 'empty answer')} from valid finishers."


def _shortfall(condition: str, target: int, sizes: pd.Series) -> Iterator[str]:
    short = (sizes < target).sum()
    empty = (sizes == 0).sum()
    if short:
        where = f"{short:,} of {count(len(sizes), 'block')}"
        if empty:
            where += f", with nobody in {empty:,}"
        yield (
            f"{condition} is short of its target of {count(target, 'valid finisher')} in {where}. Its crowds are "
            "smaller than planned, so its results are provisional."
        )


def _phases(evidence: Evidence) -> Iterator[str]:
    arms = evidence.settings.conditions.values()
    practice = dict.fromkeys(name for arm in arms for name, trial in arm.phases.items() if not trial.analysed)
    if practice:
        yield f"Left out of all results, as the study says: the trials of {series(practice)}."
    pooled = [name for name, trials in crowd_trials(evidence.settings).items() if _advice_varies(trials.values())]
    if pooled:
        yield (
            f"In {series(pooled)}, the main figures pool phases with and without advice. The answers by "
            "arm and phase keep them apart, as does a hypothesis that names a phase."
        )
    beyond = len(evidence.trials.final) - len(evidence.answers)
    if beyond and len(evidence.answers):
        yield (
            f"The main figures leave out {count(beyond, 'answer')}, which are described by arm and phase. They take "
            "only the last yes or no on a case, in the phases that predict the condition's outcome."
        )


def _advice_varies(trials: Iterable[Trial]) -> bool:
    return len({trial.advice == "none" for trial in trials}) > 1


def _missing_cases(evidence: Evidence) -> Iterator[str]:
    settings = evidence.settings
    if settings.sampled_on_outcome:
        yield (
            "The design chose the cases by their outcome, so the base rate is the design's. Predictive values and the "
            "calibration of scores and votes would describe that choice, and are left out. Accuracy, Brier scores and "
            "the calibration of stated probabilities hold only at this base rate. AUC and error rates do not depend on "
            "it."
        )
    if not evidence.scores:
        yield "The study has no risk score, so nothing is compared with one."
    if len(settings.groups) < 2:
        yield "The study names fewer than two groups, so fairness cannot be tested."
    outcomes = outcomes_of(settings)
    if len(outcomes) > 1:
        yield (
            f"The conditions predict different outcomes ({series(outcomes)}). Each is compared only with the "
            "conditions that predict its outcome, and with each score judged against that outcome."
        )
    for name, score in settings.scores.items():
        missing = evidence.export.cases[score.column].isna().sum()
        if missing:
            yield f"{name} has no score for {count(missing, 'case')}, which its figures leave out."
    judges = [judge for judge in evidence.judges if len(judge.cases)]
    if any(not judge.cases.index.equals(judges[0].cases.index) for judge in judges):
        of_individuals = ", or for individuals in two conditions, the blocks" if evidence.of_people else ""
        yield (
            "The judges cover different cases, so their estimates are not directly comparable. Each test between two "
            f"judges uses only the cases that both cover{of_individuals}."
        )


def _small_groups(evidence: Evidence) -> Iterator[str]:
    judges = [judge for judge in evidence.judges if len(judge.cases)]
    for group in (ALL, *evidence.settings.groups):
        gaps: dict[str, list[str]] = {}
        for judge in judges:
            gap = _gap(judge.within(group).cases, "" if group == ALL else f"{group} ")
            if gap:
                gaps.setdefault(gap, []).append(judge.name)
        for gap, names in gaps.items():
            yield f"{gap[0].upper()}{gap[1:]}." if len(names) == len(judges) else f"For {series(names)}, {gap}."


def _gap(cases: pd.DataFrame, group: str) -> str:
    if cases.empty:
        return f"there are no {group}cases, so that group has no estimates"
    if group and len(cases) < SMALLEST_GROUP:
        return f"the {group}group is too small to estimate: it has fewer than {SMALLEST_GROUP} cases"
    if cases["outcome"].nunique() == 1:
        outcome, rate = ("yes", "positive") if cases["outcome"].iloc[0] else ("no", "negative")
        return f'every {group}case has the outcome "{outcome}", so their false {rate} rate, AUC, d′ and β are undefined'
    if group and any(too_few(METRICS[metric], cases) for metric in MEASURES):
        return f"the {group}group is too small to estimate in full: some rates would rest on under {FEWEST_CASES} cases"
    return ""
