"""Names, columns and settings of the export folder."""

from dataclasses import dataclass, field
from typing import Any

FORMAT_VERSION = 2
SETTINGS_FILE = "materials/analysis.json"
STATUSES = ("started", "finished", "withdrawn", "screened_out")
ALL = "all"  # in place of a group's name: every case

YES_OR_NO = ("yes_no", "probability", "both")  # the types of answer whose `answer` and `outcome` are 1 or 0
ANSWER_TYPES = (*YES_OR_NO, "number", "choice")
ADVICE_TIMES = ("none", "before", "after", "on_request", "default", "delegate")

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
class Trial:
    """What the trials of one condition, or of one of its phases, asked and showed."""

    outcome: str | None = "outcome"  # the column of the cases table that they predict, or None for an opinion
    answer: str = "yes_no"  # one of ANSWER_TYPES. With "probability", the yes or no is derived.
    low: float | None = None  # the range and unit of a number
    high: float | None = None
    unit: str | None = None
    options: list[str] = field(default_factory=list)  # of a choice, where they are the same for every case
    feedback: bool | None = None  # None where it is not known
    advice: str = "none"  # one of ADVICE_TIMES. "after" follows a first answer, which may then be revised.
    advice_score: str | None = None  # the name of the score or forecast that was shown as advice
    analysed: bool = True  # False for practice, which is exported and left out of results


@dataclass(frozen=True, kw_only=True)
class Condition(Trial):
    """One arm. Its own fields describe every trial that is in none of its `phases`."""

    target: int | None = None  # valid finishers wanted per block. None keeps everyone.
    factors: dict[str, str] = field(default_factory=dict)  # its level of each factor
    phases: dict[str, Trial] = field(default_factory=dict)  # in the study file's order, each described in full

    @property
    def trials(self) -> list[Trial]:
        """Each kind of trial that the condition has."""
        return list(self.phases.values()) or [self]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What the analysis needs to know beside the tables: the content of `materials/analysis.json`."""

    study: str
    title: str
    conditions: dict[str, Condition]
    scores: dict[str, Score] = field(default_factory=dict)
    forecasts: dict[str, str] = field(default_factory=dict)  # scores that give a number or an option: their columns
    groups: list[str] = field(default_factory=list)
    kind: str = "judgments"
    margin: float | None = None  # of equivalence in accuracy, as a fraction
    hypotheses: dict[str, dict[str, Any]] = field(default_factory=dict)  # declared in the study file, with its keys
    currency: str | None = None  # of the participants' base_cents and bonus_cents
    sampled_on_outcome: bool = False  # the design set the share of cases with each outcome
    model: str | None = None  # the language model that gave the answers, or None for people
    simulated: bool = False
    ordered: bool = True  # False where positions are not the order shown
    format_version: int = FORMAT_VERSION

    def trial(self, condition: str, phase: str = "") -> Trial:
        """What was asked and shown in this phase of this condition."""
        arm = self.conditions[condition]
        return arm.phases.get(phase, arm)

    @property
    def trials(self) -> list[Trial]:
        """Each kind of trial in each condition."""
        return [trial for condition in self.conditions.values() for trial in condition.trials]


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
    "answer": "1 for yes and 0 for no, or else the number or the option. Empty if no answer was given.",
    "probability": "The stated probability of yes, from 0 to 1. Empty where it was not asked.",
    "outcome": "What happened, or a catch trial's right answer, written as an answer is. Empty for an opinion.",
    "correct": "1 if the answer equals the outcome, otherwise 0. Empty for a number, an opinion or no answer.",
    "rt_ms": "Milliseconds from the trial appearing to the answer, as timed by the browser.",
}
# An export has these only if its study has a use for them.
DESIGN_COLUMNS = {
    "phase": "The phase that the trial was in.",
    "advice": (
        "The advice that came before this answer, on the answer's scale: 1 or 0, a probability from 0 to 1, the "
        "number or the option. Empty if there was none, as for a first answer."
    ),
    "advice_answer": "Where the advice is a probability, 1 if it said yes and 0 if it said no.",
    "requested": "1 if the participant asked to see the advice, and 0 if they could have and did not.",
    "delegated": "1 if the participant took the advice, unseen, as their answer, and 0 if they could have and did not.",
    "timed_out": "1 if the time limit passed with no answer, otherwise 0.",
}
# The meaning of each column whose name is a prefix and a name from the study, such as factor_source.
NAMED_COLUMNS = {
    "factor_": "The participant's level of the factor {name}.",
    "attribute_": "The value of the attribute {name} that was drawn for this trial.",
    "ask_": "The reply to the trial's question {name}. Empty where it was not asked.",
}
PARTICIPANT_COLUMNS = {
    "participant": ANSWER_COLUMNS["participant"],
    "condition": ANSWER_COLUMNS["condition"],
    "block": ANSWER_COLUMNS["block"],
    "status": "started (not finished), finished, withdrawn or screened_out.",
    "exclusion": "Why the participant is left out of the analysis, such as unfinished or failed_catch. Empty if valid.",
    "accuracy": "Share of the participant's final answers that were correct, among those graded and analysed.",
}
CASE_COLUMNS = {
    "case": ANSWER_COLUMNS["case"],
    "block": ANSWER_COLUMNS["block"],
    "group": "The case's group in comparisons of fairness.",
    "outcome": ANSWER_COLUMNS["outcome"],
}
