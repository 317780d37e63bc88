"""What the trials asked and showed, for the export: their settings, the table of cases, and their texts."""

from typing import Any

from analysis.export.format import CASE_COLUMNS, Score
from analysis.export.writer import DataTable
from webapp.judgments.content import Drawn
from webapp.judgments.part import Part
from webapp.judgments.spec import PartName
from webapp.judgments.study import JudgmentStudy


def trial_settings(part: Part, outcome_column: str | None) -> dict[str, Any]:
    """The fields of the format's `Trial`."""
    rules = part.rules
    return {
        "outcome": outcome_column,
        "answer": rules.answer,
        "feedback": rules.feedback,
        "advice": rules.advice,
        "advice_score": part.content.advice_score,
    }


def score_settings(study: JudgmentStudy) -> dict[str, Any]:
    """The fields of the format's `Settings` that describe the scores."""
    scores = study.spec.scores
    return {"scores": {name: Score(column=_own_column(s.column), cutoff=s.cutoff) for name, s in scores.items()}}


def trial_texts(part: Part, drawn: Drawn) -> dict[str, object]:
    shown = part.shown(drawn)._asdict()
    if part.rules.advice != "none":
        shown["advice"] = part.advice_html(drawn)
    return {key: text for key, text in shown.items() if text}


def _own_column(name: str) -> str:
    """A column of the user's table, renamed if the export has its own use for the name."""
    return f"case_{name}" if name.casefold() in CASE_COLUMNS else name


def outcome_columns(study: JudgmentStudy) -> dict[PartName, str]:
    """The first condition's outcome is `outcome`, and any other is named after its column in the user's table."""
    main = next(iter(study.content.values())).outcomes
    return {
        name: "outcome" if study.content[name.key].outcomes == main else f"outcome_{trial.outcome.casefold()}"
        for name, trial in study.spec.parts().items()
    }


def cases_table(study: JudgmentStudy) -> DataTable:
    cases = study.cases
    values: dict[str, list[object]] = {
        "case": [case.id for case in cases],
        "block": [case.block for case in cases],
        "group": [case.group for case in cases],
    }
    meanings = dict(CASE_COLUMNS)
    for part, column in outcome_columns(study).items():
        meanings.setdefault(column, "Another outcome, which some conditions predict: 1 for yes, 0 for no.")
        values[column] = list(map(int, study.content[part.key].outcomes))
    for name, score in study.spec.scores.items():
        meanings[_own_column(score.column)] = f"The score {name}, which predicts yes from {score.cutoff:g} up."
        values[_own_column(score.column)] = [f"{case.scores[name]:.15g}" for case in cases]
    for name in cases[0].facts:
        if _own_column(name).casefold() not in map(str.casefold, values):
            meanings[_own_column(name)] = "A fact about the case that a vignette uses."
            values[_own_column(name)] = [case.facts[name] for case in cases]
    return DataTable("cases", meanings, zip(*values.values(), strict=True))
