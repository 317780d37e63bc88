"""The report of a crowd study."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from analysis.crowds.comparisons import BY_GROUP
from analysis.crowds.figures import rates_by_group
from analysis.crowds.judges import Judge
from analysis.crowds.results import Results
from analysis.crowds.sample import SURPLUS
from analysis.export.format import ALL
from analysis.metrics import METRICS
from analysis.report import Report, Table
from analysis.report.words import MISSING, count, number, p_value, percent, series

OVERALL = {"accuracy": "pooled", "auc": "pooled", "d_prime": "blocks", "beta": "blocks"}
QUESTIONS = {
    "individuals_below_algorithm": "Are individuals less accurate than {versus}?",
    "crowd_below_algorithm": "Is the crowd less accurate than {versus}?",
    "between_conditions": "Does accuracy differ from the {versus} crowd's?",
    "between_groups": "{label}: do {group} and {versus_group} differ?",
}
REASONS = {
    "unfinished": "Did not finish",
    "failed_catch": "Failed a catch trial",
    "withdrawn": "Withdrew",
    "screened_out": "Screened out",
    "no_answers": "Gave no answers",
    SURPLUS: "Surplus to their cell's target",
}


def build_report(results: Results) -> Report:
    settings = results.settings
    analysed, cases = results.participants["analysed"].sum(), set().union(*(j.cases.index for j in results.judges))
    report = Report(
        title=settings.title,
        subtitle=f"{count(analysed, 'participant')} analysed, {count(len(settings.conditions), 'condition')}, "
        f"{count(len(cases), 'case')}",
        simulated=settings.simulated,
    )
    report.data("estimates", results.estimates)
    report.data("tests", results.tests)
    report.data("participants", results.participants.astype({"analysed": int}))

    report.section("Accuracy and fairness")
    for note in results.notes:
        report.note(note)
    report.table(table_1(results))
    if len(results.estimates):
        report.figure(
            rates_by_group(results),
            name="figure-1",
            title="Figure 1. Accuracy and error rates.",
            caption='Each bar is a mean over blocks. A false positive is a "yes" where the outcome was "no", and a '
            "false negative is the reverse.",
            alt="Bar charts of each judge's accuracy, false positive rate and false negative rate. Table 1 has the "
            "values by group.",
        )
    report.section("Individuals and crowds")
    report.table(_individuals(results))
    report.section("Tests")
    _add_tests(report, results)
    report.section("Participants")
    report.table(_flow(results))
    report.section("Method")
    for paragraph in _method(results):
        report.paragraph(paragraph)
    return report


def table_1(results: Results) -> Table:
    """The paper's Table 1, with a column for each condition and score."""
    judges, groups = results.judges, results.settings.groups
    wanted = [(metric, ALL, method) for metric, method in OVERALL.items()]
    wanted += [(metric, group, "blocks") for metric, group in product(BY_GROUP, groups)]
    if not groups:
        wanted += [(metric, ALL, "blocks") for metric in BY_GROUP if metric not in OVERALL]
    rows = []
    for metric, group, method in wanted:
        label = f"{METRICS[metric].label} ({'overall' if group == ALL else group})"
        rows.append([label, *_cells(results, judges, metric, method, group=group)])
    return Table(
        title=f"Table 1. Crowds{f' versus {series(results.settings.scores)}' if results.scores else ''}",
        columns=["Measure", *(f"{crowd.name} crowd" for crowd in results.crowds), *results.settings.scores],
        rows=[*rows, ["Cases", *(f"{len(judge.cases):,}" for judge in judges)]],
        footnote="Overall accuracy and AUC are pooled over cases. The other rows rest on the means of block rates."
        + (f" A dash ({MISSING}) could not be computed." if any(MISSING in row for row in rows) else ""),
        headline=True,
    )


def _cells(results: Results, judges: Sequence[Judge], metric: str, method: str, **which: str) -> list[str]:
    values = (results.value(judge=judge.name, metric=metric, method=method, **which) for judge in judges)
    return [number(v) if metric in METRICS and not METRICS[metric].percent else percent(v) for v in values]


def _individuals(results: Results) -> Table:
    wanted = [
        ("Individual accuracy, mean", "individual_mean_accuracy", "pooled", ""),
        ("Individual accuracy, median", "individual_median_accuracy", "pooled", ""),
        ("Individual accuracy, mean of block medians", "individual_median_accuracy", "blocks", ""),
        ("Majority-vote accuracy", "accuracy", "pooled", ""),
        *((f"Majority agrees with {s}", "agreement_with_algorithm", "pooled", s) for s in results.settings.scores),
    ]
    rows = [[label, *_cells(results, results.crowds, *what, versus=versus)] for label, *what, versus in wanted]
    rows.append(["Tied votes", *(f"{(crowd.cases['score'] == 0.5).sum():,}" for crowd in results.crowds)])
    return Table(title="Table 2. Alone and by majority", columns=["Measure", *results.settings.conditions], rows=rows)


def _question(test: dict[str, Any]) -> str:
    return QUESTIONS[test["test"]].format(label=METRICS[test["metric"]].label, **test)


def _add_tests(report: Report, results: Results) -> None:
    def cells(test: dict[str, Any]) -> list[str]:
        figures = number(100 * test["difference"], 1), number(test["statistic"]), str(test["df"]), p_value(test["p"])
        return [_question(test), test["judge"], *figures]

    if len(results.tests):
        report.table(
            Table(
                title="Table 3. t-tests over blocks",
                columns=["Question", "Judge", "Difference", "t", "df", "p"],
                labels=2,
                rows=[cells(test) for test in results.tests.to_dict("records")],
                footnote="Differences are in percentage points: the judge less its rival, or the first group less the "
                "second. The p-values are not adjusted for multiple tests, and a large one does not show that two "
                "things are the same.",
            )
        )
    elif results.untested.empty:
        report.paragraph("There is nothing to compare.")
    if results.untested.empty:
        return
    for problem, tests in results.untested.groupby("problem"):
        report.note(f"Left out: {count(len(tests), 't-test')} of {series(tests['judge'].unique())}, because {problem}.")
    absent = [judge.name for judge in results.judges if judge.cases.empty]
    puzzling = results.untested[~results.untested[["judge", "versus"]].isin(absent).any(axis="columns")]
    if len(results.tests) and len(puzzling):
        rows = [[_question(test), test["judge"], test["problem"]] for test in puzzling.to_dict("records")]
        report.table(Table(title="Tests left out", columns=["Question", "Judge", "Reason"], labels=3, rows=rows))


def _flow(results: Results) -> Table:
    people, conditions = results.participants, list(results.settings.conditions)
    stages = [
        ("Took part", people),
        *((REASONS.get(reason, f"Excluded: {reason}"), left) for reason, left in people.groupby("reason") if reason),
        ("Analysed", people[people["analysed"]]),
    ]
    rows = [
        [label, *(f"{(those['condition'] == name).sum():,}" for name in conditions), f"{len(those):,}"]
        for label, those in stages
    ]
    return Table(title="Who was analysed", columns=["Participants", *conditions, "Total"], rows=rows)


def _method(results: Results) -> list[str]:
    cutoffs = "".join(f' {name} says "yes" from {s.cutoff:g} up.' for name, s in results.settings.scores.items())
    return [
        "The analysis follows Dressel and Farid (2018), The accuracy, fairness, and limits of predicting recidivism, "
        "Science Advances 4, eaao5580. It takes participants who finished and were not excluded. Where a condition and "
        f"block had more than its target, a random draw (seed {results.seed}) chose whom to keep. Catch trials do not "
        "count, and a revised answer replaces the first.",
        f'A crowd says "yes" when more than half of its votes do, so a tie is "no".{cutoffs} AUC ranks the cases by '
        "the share of yes votes, or by the score. A score is measured on the cases that at least one crowd judged, or "
        "on all of them if none has.",
        "Rates by group are means over the blocks in which they are defined. d′ and β come from the block means of the "
        "hit and false-alarm rates. So that they stay finite, a rate of 0 or 1 out of N cases counts as 1/(2N) or "
        "1 − 1/(2N).",
        "Tests against a score are paired over blocks and one-sided, and the test of individuals takes each block's "
        "median. Tests between conditions are paired and two-sided. Tests between groups are Student's unpaired, "
        "two-sided t-tests over the block rates.",
    ]
