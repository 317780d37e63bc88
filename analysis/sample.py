"""Whose answers count."""

from hashlib import sha256

import numpy as np
import pandas as pd

from analysis.export.reader import Export, outcomes_predicted

SURPLUS = "surplus"
TRIAL = ["participant", "phase", "case"]


def select_participants(export: Export, *, seed: int) -> pd.DataFrame:
    """Return everyone, with `analysed` and the `reason` for which anyone else is left out.

    A cell with more valid finishers than its target keeps those with the lowest lottery tickets. A ticket depends on
    the seed and the participant's code alone, so neither the order of rows nor another cell can change the draw.
    """
    people = export.participants[["participant", "condition", "block"]].copy()
    status = export.participants["status"]
    exclusion = export.participants["exclusion"]
    reason = exclusion.where((exclusion != "") | (status == "finished"), status.replace("started", "unfinished"))
    answered = _have_answered(people, export.answers)
    reason = reason.mask((reason == "") & ~answered, "no_answers")

    valid = people[reason == ""]
    tickets = [sha256(f"{seed}:{code}".encode()).hexdigest() for code in valid["participant"]]
    place = valid.assign(ticket=tickets).sort_values("ticket").groupby(["condition", "block"]).cumcount()
    targets = {name: condition.target for name, condition in export.settings.conditions.items()}
    surplus = place.sort_index() >= valid["condition"].map(targets).astype(float)
    reason.loc[surplus.index[surplus]] = SURPLUS
    return people.assign(analysed=reason == "", reason=reason)


def put_back(people: pd.DataFrame, export: Export) -> pd.DataFrame:
    """Analyse everyone in a condition who answered anything, except those who withdrew or were screened out."""
    answered = _have_answered(people, export.answers)
    willing = export.participants["status"].isin(["started", "finished"])
    return people.assign(analysed=answered & willing & people["condition"].isin(list(export.settings.conditions)))


def analysed_answers(export: Export, people: pd.DataFrame) -> pd.DataFrame:
    """Every stage of each answer that counts, with its case's `block` and whether it was `correct`.

    `outcome` is the one that the trial predicts. A revision has the `first_answer` and `first_probability` before it.
    """
    analysed = people[people["analysed"]].set_index("participant")
    answers = export.answers[_usable(export.answers) & export.answers["participant"].isin(analysed.index)]
    answers = answers.drop(columns=["condition", "block"]).assign(first_answer=np.nan, first_probability=np.nan)
    if answers["stage"].nunique() > 1:
        answers = answers.sort_values("stage", kind="stable")
        earlier = answers.groupby(TRIAL)[["answer", "probability"]].shift()
        answers = answers.assign(first_answer=earlier["answer"], first_probability=earlier["probability"])
    answers = answers.join(analysed["condition"], on="participant")
    answers = answers.join(export.cases.set_index("case")["block"], on="case")
    outcome = outcomes_predicted(answers, export.cases, export.settings)
    return answers.assign(outcome=outcome, correct=answers["answer"] == outcome)


def final_answers(export: Export, people: pd.DataFrame) -> pd.DataFrame:
    """The last stage of each of the `analysed_answers`."""
    answers = analysed_answers(export, people)
    return answers.drop_duplicates(TRIAL, keep="last") if answers["stage"].nunique() > 1 else answers


def _usable(answers: pd.DataFrame) -> pd.Series:
    return ~answers["is_catch"] & answers["answer"].notna() & answers["analysed"]


def _have_answered(people: pd.DataFrame, answers: pd.DataFrame) -> pd.Series:
    return people["participant"].isin(answers.loc[_usable(answers), "participant"].unique())
