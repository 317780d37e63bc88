"""The point subtraction task's features."""

import pandas as pd

from analysis.battery.scoring import Score, Scores, per_person

CHOICES = ("grow", "protect", "punish")


def _with_choices(trials: pd.DataFrame) -> pd.DataFrame:
    return trials.assign(**{choice: (trials["response"] == choice).astype(float) for choice in CHOICES})


def _share(choice: str, **where: object) -> Score:
    return lambda trials: per_person(trials, choice, "mean", **where)


SCORES = Scores("Point subtraction", prepare=_with_choices)
for _choice in CHOICES:
    SCORES.add(
        f"{_choice}_share",
        f"Share of {_choice}",
        f"Share of rounds in which the choice was {_choice}.",
        _share(_choice),
    )
SCORES.add(
    "retaliation",
    "Retaliation",
    "Share of thefts that were followed, in the very next round, by punishing. Empty if nothing was stolen.",
    _share("punish", trial_type="after_theft"),
)
