"""The judges of an export: each condition's crowd, and each risk score.

Their cases are indexed by id and have a `block`. A crowd's also have their number of `votes`.
"""

import pandas as pd

from analysis.evaluation import Judge
from analysis.export.format import Settings
from analysis.export.reader import Export


def crowd_judges(export: Export, answers: pd.DataFrame) -> list[Judge]:
    """Each condition's crowd. Its score is the share of yes votes, and a tied vote is "no"."""
    judges = []
    for name, condition in export.settings.conditions.items():
        votes = answers[answers["condition"] == name].groupby("case")["answer"].agg(score="mean", votes="size")
        cases = _cases(export, condition.outcome).join(votes).dropna(subset="score")
        judges.append(Judge(name, cases.assign(predicted=cases["score"] > 0.5), condition.outcome))
    return judges


def score_judges(export: Export, answers: pd.DataFrame) -> list[Judge]:
    """Each score against each outcome that a condition predicts, on the cases that those crowds judged.

    Before anyone has finished, that is taken to be all of them.
    """
    settings = export.settings
    judges = []
    for outcome in outcomes_of(settings):
        conditions = [name for name, condition in settings.conditions.items() if condition.outcome == outcome]
        seen = answers.loc[answers["condition"].isin(conditions), "case"].unique()
        judged = export.cases["case"].isin(seen).to_numpy() | (len(seen) == 0)
        for name, score in settings.scores.items():
            cases = _cases(export, outcome).assign(score=export.cases[score.column].to_numpy())[judged]
            judge = Judge(score_name(settings, name, outcome), cases.dropna(subset=["score", "outcome"]), outcome)
            judges.append(judge.saying_yes_from(score.cutoff))
    return judges


def outcomes_of(settings: Settings) -> list[str]:
    return list(dict.fromkeys(condition.outcome for condition in settings.conditions.values())) or ["outcome"]


def score_name(settings: Settings, score: str, outcome: str) -> str:
    """A score is a separate judge for each outcome. Those after the first condition's carry their outcome's name."""
    return score if outcome == outcomes_of(settings)[0] else f"{score} ({outcome})"


def individual_accuracy(answers: pd.DataFrame) -> pd.Series:
    return answers.groupby("participant")["correct"].mean()


def individual_accuracy_per_block(answers: pd.DataFrame, average: str) -> pd.Series:
    """The "mean" or "median" of the participants' accuracies in each block."""
    return answers.groupby(["block", "participant"])["correct"].mean().groupby("block").agg(average)


def _cases(export: Export, outcome: str) -> pd.DataFrame:
    return export.cases[["case", "block", "group"]].assign(outcome=export.cases[outcome]).set_index("case")
