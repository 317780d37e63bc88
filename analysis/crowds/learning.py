"""Whether people get better as they go. It needs the order in which the cases were shown."""

import math
from collections.abc import Iterator

import pandas as pd

from analysis.crossed import crossed_mean
from analysis.crowds.evidence import Evidence
from analysis.crowds.rows import Row, tested

COLUMNS = ["judge", "first_trial", "last_trial", "value", "low", "high"]
STRETCHES = 5


def curves(evidence: Evidence) -> pd.DataFrame:
    """Individuals' mean accuracy in each fifth of the trials. Catch trials are not counted."""
    rows = []
    for name, answers in _in_order(evidence):
        length = math.ceil(answers["trial"].max() / STRETCHES)
        for _, stretch in answers.groupby((answers["trial"] - 1) // length):
            trials = {"first_trial": stretch["trial"].min(), "last_trial": stretch["trial"].max()}
            rows.append({"judge": name, **trials, **vars(crossed_mean(stretch["correct"], stretch).estimate())})
    return pd.DataFrame(rows, columns=COLUMNS)


def tests(evidence: Evidence) -> Iterator[Row]:
    """Each person's accuracy in the second half of their trials less that in the first. A middle trial is neither."""
    for name, answers in _in_order(evidence):
        middle = (answers.groupby("participant")["trial"].transform("size") + 1) / 2
        early = answers[answers["trial"] < middle]
        late = answers[answers["trial"] > middle]
        change = crossed_mean(late["correct"], late) - crossed_mean(early["correct"], early)
        yield tested(change.test, "learning", name, family="learning")


def _in_order(evidence: Evidence) -> Iterator[tuple[str, pd.DataFrame]]:
    if not evidence.settings.ordered:
        return
    for crowd in evidence.of_people:
        answers = evidence.answers_of(crowd).dropna(subset="position")
        if len(answers):
            trial = answers.groupby("participant")["position"].rank(method="first").astype(int)
            yield crowd.name, answers.assign(trial=trial)
