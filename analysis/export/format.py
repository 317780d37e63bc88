"""Names, columns and settings of the export folder."""

from dataclasses import dataclass, field

FORMAT_VERSION = 1
SETTINGS_FILE = "materials/analysis.json"
STATUSES = ("started", "finished", "withdrawn", "screened_out")
ALL = "all"  # in place of a group's name: every case

# A spreadsheet runs a cell that starts with one of these. Text that does, or that starts with the guard itself, is
# written behind the guard, and readers take one guard off.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
GUARD = "'"


def table_file(name: str) -> str:
    return f"data/description-{name}_data.csv"


def as_text(value: str) -> str:
    """Keep a spreadsheet from running users' text as a formula.

    >>> as_text("=1+1"), as_text("-1.5"), as_text("plain")
    ("'=1+1", '-1.5', 'plain')
    """
    if value.startswith((*FORMULA_STARTS, GUARD)) and not value.removeprefix("-").replace(".", "", 1).isdecimal():
        return GUARD + value
    return value


@dataclass(frozen=True, kw_only=True)
class Score:
    """A score in the cases table. It says "yes" from `cutoff` up."""

    column: str
    cutoff: float


@dataclass(frozen=True, kw_only=True)
class Condition:
    """`target` is the number of valid finishers wanted per block. None keeps everyone."""

    target: int | None = None
    outcome: str = "outcome"  # the column of the cases table that this condition predicts
    answer: str = "yes_no"  # or "probability", from which `answer` is derived, or "both"
    feedback: bool | None = None  # None where it is not known
    advice: str = "none"  # or "before" the answer, or "after" a first answer that may then be revised
    advice_score: str | None = None  # the name of the score that was shown as advice


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What the analysis needs to know beside the tables: the content of `materials/analysis.json`."""

    study: str
    title: str
    conditions: dict[str, Condition]
    scores: dict[str, Score] = field(default_factory=dict)
    groups: list[str] = field(default_factory=list)
    kind: str = "judgments"
    margin: float | None = None  # of equivalence in accuracy, as a fraction
    currency: str | None = None  # of the participants' base_cents and bonus_cents
    simulated: bool = False
    ordered: bool = True  # False where positions are not the order shown
    format_version: int = FORMAT_VERSION


ANSWER_COLUMNS = {
    "participant": "The participant's code in this export. It is not a worker id.",
    "condition": "The condition that the participant was in.",
    "block": "The block of cases that the participant judged.",
    "position": (
        "Place among the participant's trials, from 1, catch trials included. It is the order shown, unless "
        "`ordered` is false in materials/analysis.json. Empty if not recorded."
    ),
    "stage": "1 for a first answer, 2 for a revision after advice.",
    "case": "The id of the case, or of the catch trial.",
    "is_catch": "1 for a catch trial, otherwise 0.",
    "answer": "1 for yes, 0 for no.",
    "probability": "The stated probability of yes, from 0 to 1. Empty where it was not asked.",
    "outcome": "What happened, or a catch trial's right answer: 1 for yes, 0 for no.",
    "correct": "1 if the answer equals the outcome, otherwise 0.",
    "rt_ms": "Milliseconds from the trial appearing to the answer, as timed by the browser.",
}
PARTICIPANT_COLUMNS = {
    "participant": ANSWER_COLUMNS["participant"],
    "condition": ANSWER_COLUMNS["condition"],
    "block": ANSWER_COLUMNS["block"],
    "status": "started (not finished), finished, withdrawn or screened_out.",
    "exclusion": "Why the participant is left out of the analysis, such as unfinished or failed_catch. Empty if valid.",
    "accuracy": "Share of the participant's final answers that were correct, catch trials aside.",
}
CASE_COLUMNS = {
    "case": ANSWER_COLUMNS["case"],
    "block": ANSWER_COLUMNS["block"],
    "group": "The case's group in comparisons of fairness.",
    "outcome": ANSWER_COLUMNS["outcome"],
}
