"""The export's answers, participants and conditions, from the trials that stand."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.export.format import Condition, Trial
from analysis.imports.coding import VALUES


def with_new_codes(trials: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Give people codes in the order of the file, since its own ids may be worker ids, and sort by them."""
    people = trials[["person", "participant"]].sort_index().drop_duplicates("person")
    twice = people.loc[people.duplicated("participant"), "participant"].nunique()
    if twice:
        notes.append(f"Participant ids in more than one condition, which count as a new person in each: {twice:,}.")
    codes = [f"P{each:04}" for each in range(1, len(people) + 1)]
    number = pd.Index(people["person"]).get_indexer(trials["person"])
    trials = trials.assign(participant=pd.Categorical.from_codes(number, codes))
    return trials.take(np.lexsort([trials["position"], number]))


def answer_rows(trials: pd.DataFrame, *, graded: bool) -> pd.DataFrame:
    """A row for each first answer and each final one.

    A final answer is stage 2 wherever people revised, in its condition and phase, even if its own first is missing.
    Advice goes with the final answer, so a trial with only a first answer had none.
    """
    trials = trials.reset_index(drop=True)
    has_first = trials["first_answer"].notna()
    revised = has_first & trials["answer"].notna()
    revising = revised.groupby([trials["condition"], trials["phase"]], observed=True).transform("any")
    final = trials.assign(
        stage=np.where(revising, 2, 1), advice=trials["advice_probability"].fillna(trials["advice_answer"])
    )
    answers = final[final["answer"].notna()]
    if has_first.any():
        first = trials[has_first].assign(stage=1, advice=np.nan, advice_answer=np.nan)
        first[VALUES] = first[[f"first_{name}" for name in VALUES]].to_numpy()
        answers = pd.concat([first, answers]).sort_index(kind="stable")
    correct = (answers["answer"] == answers["outcome"]).astype(int) if graded else np.nan
    return answers.assign(is_catch=0, correct=correct)


def participant_rows(answers: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    by_person = answers[~answers.index.duplicated(keep="last")].groupby("participant", observed=True)
    people = by_person[["condition", "block"]].first()
    people["accuracy"] = by_person["correct"].mean()
    roaming = by_person["block"].nunique() > 1
    if roaming.any():
        notes.append(f"Participants in more than one block, whose answers count in each: {roaming.sum():,}.")
    unfinished = by_person["unfinished"].any()
    if unfinished.any():
        notes.append(f"Participants who did not finish in Qualtrics, and are not analysed: {unfinished.sum():,}.")
    return people.assign(
        block=people["block"].mask(roaming),
        status=np.where(unfinished, "started", "finished"),
        exclusion=np.where(unfinished, "unfinished", ""),
    )


def conditions(
    answers: pd.DataFrame, predicted: Mapping[str, str], *, answer: str, adviser: str | None
) -> dict[str, Condition]:
    """Describe each condition and its phases by what their answers show."""

    def trial(rows: pd.DataFrame, condition: str) -> Trial:
        advice = _advice_time(rows)
        advice_score = None if advice == "none" else adviser
        return Trial(outcome=predicted[condition], answer=answer, advice=advice, advice_score=advice_score)

    described = {}
    answers = answers[["condition", "phase", "stage", "advice", "position"]]
    for name, rows in answers.groupby("condition", sort=False, observed=True):
        by_phase = rows.sort_values("position", kind="stable").groupby("phase", sort=False, observed=True)
        phases = {phase: trial(part, name) for phase, part in by_phase if phase}
        described[name] = Condition(**vars(trial(rows, name)), phases=phases)
    return described


def _advice_time(answers: pd.DataFrame) -> str:
    if (answers["stage"] == 2).any():
        return "after"
    if answers["advice"].notna().any():
        return "before"
    return "none"
