"""The judges of an export: each condition's crowd, and each risk score.

Their cases are indexed by id and have a `block`. A crowd's also have their number of `votes`, and whether those `tied`.
"""

import pandas as pd

from analysis.evaluation import Judge
from analysis.export.format import YES_OR_NO, Settings, Trial
from analysis.export.reader import Export

ENOUGH_BLOCKS = 5  # for the paper's means over blocks


def crowd_trials(settings: Settings) -> dict[str, dict[str, Trial]]:
    """For each condition that has a crowd, the phases that make it: those that grade a yes or no.

    If they predict several outcomes, the first is the crowd's. A condition without phases has one, named "".
    """
    found = {}
    for name, condition in settings.conditions.items():
        phases = condition.phases or {"": condition}
        graded = {
            phase: trial
            for phase, trial in phases.items()
            if trial.analysed and trial.outcome and trial.answer in YES_OR_NO
        }
        if graded:
            outcome = next(iter(graded.values())).outcome
            found[name] = {phase: trial for phase, trial in graded.items() if trial.outcome == outcome}
    return found


def crowd_outcomes(settings: Settings) -> dict[str, str]:
    """The column of the cases that each crowd predicts."""
    return {name: str(next(iter(trials.values())).outcome) for name, trials in crowd_trials(settings).items()}


def crowd_votes(answers: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """The final answers that are votes in a crowd. Someone who met a case in two phases has only their later vote."""
    counts = pd.Series(False, answers.index)
    for name, trials in crowd_trials(settings).items():
        in_condition = answers["condition"] == name
        counts |= (
            in_condition & answers["phase"].isin(list(trials)) if settings.conditions[name].phases else in_condition
        )
    votes = answers[counts]
    if votes["phase"].nunique() > 1:
        votes = votes.sort_values("position", kind="stable").drop_duplicates(["participant", "case"], keep="last")
    return votes


def crowd_judges(export: Export, answers: pd.DataFrame) -> list[Judge]:
    """Each condition's crowd, from the `crowd_votes`. Its score is the share of yes votes, and a tied vote is "no".

    A language model is a crowd of its own answers. Its score is its probability of yes, if it always gave one.
    """
    judges = []
    for name, outcome in crowd_outcomes(export.settings).items():
        votes = answers.loc[answers["condition"] == name, ["case", "answer", "probability"]]
        tally = votes.groupby("case")["answer"].agg(score="mean", votes="size")
        cases = _cases(export, outcome).join(tally).dropna(subset="score")
        cases["predicted"] = cases["score"] > 0.5
        cases["tied"] = cases["score"] == 0.5
        if name in export.models and len(votes) and votes["probability"].notna().all():
            cases["score"] = votes.groupby("case")["probability"].mean()
        judges.append(Judge(name, cases, outcome))
    return judges


def score_judges(export: Export, answers: pd.DataFrame) -> list[Judge]:
    """Each score against each outcome that a crowd predicts, on the cases that those crowds judged.

    Before anyone has finished, that is taken to be all of them.
    """
    settings = export.settings
    judges = []
    for outcome in outcomes_of(settings):
        conditions = [name for name, predicted in crowd_outcomes(settings).items() if predicted == outcome]
        seen = answers.loc[answers["condition"].isin(conditions), "case"].unique()
        judged = export.cases["case"].isin(seen).to_numpy() | (len(seen) == 0)
        for name, score in settings.scores.items():
            cases = _cases(export, outcome).assign(score=export.cases[score.column].to_numpy())[judged]
            judge = Judge(score_name(settings, name, outcome), cases.dropna(subset=["score", "outcome"]), outcome)
            judges.append(judge.saying_yes_from(score.cutoff))
    return judges


def outcomes_of(settings: Settings) -> list[str]:
    if not settings.conditions:
        return ["outcome"]
    return list(dict.fromkeys(crowd_outcomes(settings).values()))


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
