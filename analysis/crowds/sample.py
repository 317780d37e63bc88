"""Whose answers count."""

from hashlib import sha256

import pandas as pd

from analysis.export.reader import Export, outcomes_predicted

SURPLUS = "surplus"


def select_participants(export: Export, *, seed: int) -> pd.DataFrame:
    """Return everyone, with `analysed` and the `reason` for which anyone else is left out.

    A cell with more valid finishers than its target keeps those with the lowest lottery tickets. A ticket depends on
    the seed and the participant's code alone, so neither the order of rows nor another cell can change the draw.
    """
    people = export.participants[["participant", "condition", "block"]].copy()
    status = export.participants["status"]
    exclusion = export.participants["exclusion"]
    reason = exclusion.where((exclusion != "") | (status == "finished"), status.replace("started", "unfinished"))
    answered = people["participant"].isin(_usable(export.answers)["participant"].unique())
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
    answered = people["participant"].isin(_usable(export.answers)["participant"].unique())
    willing = export.participants["status"].isin(["started", "finished"])
    return people.assign(analysed=answered & willing & people["condition"].isin(list(export.settings.conditions)))


def final_answers(export: Export, people: pd.DataFrame) -> pd.DataFrame:
    """The last stage of each answer by an analysed participant, with its case's block and whether it was `correct`.

    `outcome` is the one that the condition predicts. `first_answer` and `first_probability` are those of stage 1.
    """
    answers = _usable(export.answers)
    analysed = people[people["analysed"]].set_index("participant")
    answers = answers[answers["participant"].isin(analysed.index)]
    first = answers[["answer", "probability"]].where(answers["stage"] == 1).add_prefix("first_")
    answers = answers.join(first)
    if answers["stage"].nunique() > 1:
        answers = answers.sort_values("stage", kind="stable")
        answers[first.columns] = answers.groupby(["participant", "case"])[first.columns].transform("first")
        answers = answers.drop_duplicates(["participant", "case"], keep="last")
    answers = answers.join(analysed["condition"], on="participant")
    answers = answers.join(export.cases.set_index("case")["block"], on="case")
    outcome = outcomes_predicted(answers, export.cases, export.settings)
    return answers.assign(outcome=outcome, correct=answers["answer"] == outcome)


def _usable(answers: pd.DataFrame) -> pd.DataFrame:
    columns = ["participant", "case", "position", "stage", "answer", "probability"]
    return answers.loc[~answers["is_catch"] & answers["answer"].notna(), columns]
