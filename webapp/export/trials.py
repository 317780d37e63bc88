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
    settings: dict[str, Any] = {
        "outcome": outcome_column,
        "answer": rules.answer_class.exported_as,
        "feedback": rules.gives_feedback,
        "advice": rules.advice,
        "advice_score": part.content.advice_score,
    }
    if rules.is_number:
        settings |= {"low": rules.low, "high": rules.high}
    if "unit" in rules.answer_class.keys:
        settings["unit"] = rules.unit
    options = part.content.options
    if options and options[0] == rules.options and all(own == options[0] for own in options):
        settings["options"] = rules.options
    return settings


def score_settings(study: JudgmentStudy) -> dict[str, Any]:
    """The fields of the format's `Settings` that describe the scores."""
    scores = {}
    forecasts = {}
    for name, score in study.spec.scores.items():
        if score.cutoff is not None:
            scores[name] = Score(column=_own_column(score.column), cutoff=score.cutoff)
        elif _forecasts(study, name):
            forecasts[name] = _own_column(score.column)
    return {"scores": scores, "forecasts": forecasts}


def _forecasts(study: JudgmentStudy, score: str) -> list[object]:
    """What a score gives each case: the option that it picks, or else its number."""
    for name in study.spec.parts():
        part = study.part(*name)
        if score in part.content.picks:
            return [part.options(Drawn(place))[pick] for place, pick in enumerate(part.content.picks[score])]
    return [f"{case.scores[score]:.15g}" for case in study.cases if score in case.scores]


def trial_texts(part: Part, drawn: Drawn) -> dict[str, object]:
    shown = part.shown(drawn)._asdict()
    shown["options"] = part.options(drawn)
    shown["advice_preview"] = part.advice_preview_html(drawn)
    if part.rules.shows_advice:
        shown["advice"] = part.advice_html(drawn)
    return {key: text for key, text in shown.items() if text}


def _own_column(name: str) -> str:
    """A column of the user's table, renamed if the export has its own use for the name."""
    return f"case_{name}" if name.casefold() in CASE_COLUMNS else name


def outcome_columns(study: JudgmentStudy) -> dict[PartName, str]:
    """The first outcome is `outcome`, and any other is named after its column in the user's table."""
    columns = {}
    known: dict[str, list[object]] = {}
    for name, trial in study.spec.parts().items():
        if not trial.outcome:
            continue
        outcomes = _outcomes(study.part(*name))
        stem = f"outcome_{trial.outcome.casefold()}"
        candidates = ["outcome", stem, f"{stem}_{trial.answer}", f"{stem}_{name.key}"]
        columns[name] = next(column for column in candidates if known.setdefault(column, outcomes) == outcomes)
    return columns


def _outcomes(part: Part) -> list[object]:
    """Numbers are written out, so that a column of them is never taken for one of yes and no."""
    if part.rules.is_yes_or_no:
        return list(map(int, part.content.outcomes))
    if part.rules.is_number:
        return [f"{outcome:.15g}" for outcome in part.content.outcomes]
    return [part.outcome(Drawn(place)) for place in range(len(part.cases))]


def cases_table(study: JudgmentStudy) -> DataTable:
    cases = study.cases
    values: dict[str, list[object]] = {
        "case": [case.id for case in cases],
        "block": [case.block for case in cases],
        "group": [case.group for case in cases],
        "outcome": [None] * len(cases),
    }
    meanings = dict(CASE_COLUMNS)
    for part, column in outcome_columns(study).items():
        meanings.setdefault(column, "Another outcome, which some conditions predict, written as an answer is.")
        values[column] = _outcomes(study.part(*part))
    for name, score in study.spec.scores.items():
        forecasts = _forecasts(study, name)
        if forecasts:
            gives = "gives an answer" if score.cutoff is None else f"predicts yes from {score.cutoff:g} up"
            meanings[_own_column(score.column)] = f"The score {name}, which {gives}."
            values[_own_column(score.column)] = forecasts
    for name in cases[0].facts:
        if _own_column(name).casefold() not in map(str.casefold, values):
            meanings[_own_column(name)] = "A fact about the case that a vignette uses."
            values[_own_column(name)] = [case.facts[name] for case in cases]
    return DataTable("cases", meanings, zip(*values.values(), strict=True))
