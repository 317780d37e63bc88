"""Where a crowd and a score disagree, and which is then right."""

from collections.abc import Iterator
from itertools import product

import pandas as pd

from analysis.crowds.evidence import Evidence
from analysis.crowds.rows import Row, estimate_row
from analysis.evaluation import Judge
from analysis.export.format import ALL
from analysis.metrics import METRICS

COLUMNS = ["judge", "versus", "case", "block", "group", "yes_votes", "score", "crowd_says", "outcome"]


def estimates(evidence: Evidence) -> Iterator[Row]:
    for (crowd, score), group in product(evidence.against_scores(), (ALL, *evidence.settings.groups)):
        cases = _side_by_side(crowd, score, group)
        differ = cases["predicted"] != cases["theirs"]
        questions = {
            "agreement_with_algorithm": cases.assign(outcome=cases["theirs"]),
            "accuracy_when_agreeing": cases[~differ],
            "accuracy_when_disagreeing": cases[differ],
            "says_yes_when_disagreeing": cases[differ].assign(outcome=True),
        }  # each is how often the crowd's answer matches some `outcome`
        for metric, compared in questions.items():
            share = evidence.resampler.estimates([METRICS["accuracy"]], compared, of_group=group != ALL)["accuracy"]
            yield estimate_row(share, crowd.name, metric, cases=len(compared), group=group, versus=score.name)


def disagreements(evidence: Evidence) -> pd.DataFrame:
    """Each case on which a crowd and a score differ."""
    tables = []
    for crowd, score in evidence.against_scores():
        cases = _side_by_side(crowd, score, ALL).query("predicted != theirs")
        cases = cases.rename(columns={"score": "yes_votes", "their_score": "score", "predicted": "crowd_says"})
        tables.append(cases.astype({"crowd_says": int, "outcome": int}).assign(judge=crowd.name, versus=score.name))
    return pd.concat(tables or [pd.DataFrame()]).reset_index().reindex(columns=COLUMNS)


def _side_by_side(crowd: Judge, score: Judge, group: str) -> pd.DataFrame:
    theirs = score.cases[["predicted", "score"]].set_axis(["theirs", "their_score"], axis="columns")
    return crowd.within(group).cases.join(theirs, how="inner")
