"""The report of a crowd study."""

from collections import Counter
from dataclasses import replace

from analysis.crowds.notes import missing_people
from analysis.crowds.report import accuracy, answers, fairness, measures, method, paper, participants, robustness
from analysis.crowds.report.findings import findings
from analysis.crowds.report.paper import table_1
from analysis.crowds.results import Results
from analysis.report import Report, Table
from analysis.report.parts import Note, Picture
from analysis.report.words import count

__all__ = ["build_report", "table_1"]

SECTIONS = {
    "Dressel and Farid's analysis": paper.section,
    "Hypotheses": measures.hypotheses,
    "Answers by arm and phase": measures.by_arm,
    "Accuracy": accuracy.section,
    "Fairness": fairness.section,
    "Probability answers": answers.probabilities,
    "Advice": answers.advice,
    "Robustness": robustness.section,
    "Learning": answers.learning,
    "Participants": participants.section,
    "Tests left out": method.left_out,
    "Method": method.section,
}


def build_report(results: Results) -> Report:
    settings = results.settings
    analysed = results.participants["analysed"].sum()
    cases = max(len(results.evidence.resampler.cases), results.evidence.trials.final["case"].nunique())
    report = Report(
        title=settings.title,
        subtitle=f"{count(analysed, 'participant')} analysed, {count(len(settings.conditions), 'condition')}, "
        f"{count(cases, 'case')}",
        simulated=settings.simulated,
    )
    report.data("estimates", results.estimates)
    report.data("tests", results.tests)
    report.data("participants", results.participants.astype({"analysed": int}))
    for name, table in results.tables.items():
        if len(table):
            report.data(name, table.astype(dict.fromkeys(table.select_dtypes(bool), int)))

    report.section("Findings")
    provisional = list(missing_people(results.evidence))
    report.parts += [*map(Note, provisional), *findings(results)]
    report.parts += [Note(note) for note in results.notes if note not in provisional]
    if len(results.participants):
        report.section("Participant flow")
        report.add(participants.flow(results))
    numbers: Counter[str] = Counter()
    for heading, section in SECTIONS.items():
        if parts := [part for part in section(results) if not isinstance(part, Table) or part.rows]:
            report.section(heading)
        for part in parts:
            number = numbers[part.kind] = numbers[part.kind] + 1
            if isinstance(part, Picture):
                part = replace(part, name=f"figure-{number}", title=f"Figure {number}. {part.title}")
            elif isinstance(part, Table):
                part = replace(part, title=f"Table {number}. {part.title}")
            report.add(part)
    return report
