"""The report of a study of judgments."""

from analysis.crowds.notes import missing_people
from analysis.crowds.report import (
    accuracy,
    answers,
    facts,
    fairness,
    hypotheses,
    measures,
    method,
    models,
    paper,
    participants,
    robustness,
)
from analysis.crowds.report.answer import opening
from analysis.crowds.report.findings import findings
from analysis.crowds.report.paper import table_1
from analysis.crowds.results import Results
from analysis.report import Report, Table
from analysis.report.parts import Note
from analysis.report.words import count

__all__ = ["build_report", "table_1"]

UNFOLDED = "Declared hypotheses"
SECTIONS = {
    UNFOLDED: hypotheses.declared,
    "Exploratory hypotheses": hypotheses.exploratory,
    "Tests of the hypotheses": hypotheses.tables,
    "Findings": findings,
    "Language models": models.section,
    "Accuracy": accuracy.section,
    "Fairness": fairness.section,
    "Probability answers": answers.probabilities,
    "Advice": answers.advice,
    "Answers by arm and phase": measures.section,
    "What moves the answers": facts.section,
    "Together with a score": facts.together,
    "Robustness": robustness.section,
    "Learning": answers.learning,
    "Participants": participants.section,
    "Dressel and Farid's analysis": paper.section,
    "Tests left out": method.left_out,
    "Method": method.section,
}


def build_report(results: Results) -> Report:
    settings = results.settings
    report = Report(title=settings.title, subtitle=_subtitle(results), simulated=settings.simulated)
    report.data("estimates", results.estimates)
    report.data("tests", results.tests)
    report.data("participants", results.participants.astype({"analysed": int}))
    for name, table in results.tables.items():
        if len(table):
            report.data(name, table.astype(dict.fromkeys(table.select_dtypes(bool), int)))

    for part in [*opening(results), *map(Note, missing_people(results.evidence)), *models.caveats(results)]:
        report.add(part)
    for heading, section in SECTIONS.items():
        parts = [part for part in section(results) if not isinstance(part, Table) or part.rows]
        if parts:
            report.section(heading, folded=heading != UNFOLDED)
        for part in parts:
            report.add(part)
    return report


def _subtitle(results: Results) -> str:
    counts = []
    conditions = len(results.settings.conditions) - len(results.models)
    if results.has_people:
        analysed = results.participants["analysed"].sum()
        counts += [f"{count(analysed, 'participant')} analysed", count(conditions, "condition")]
    if results.models:
        counts.append(count(len(set(results.models.values())), "language model"))
    cases = max(len(results.evidence.resampler.cases), results.evidence.trials.final["case"].nunique())
    return ", ".join([*counts, count(cases, "case")])
