"""The method, with the study's own counts, and the tests that could not be run."""

import platform
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, version

from analysis.crowds.report.cells import amount
from analysis.crowds.report.conduct import conduct
from analysis.crowds.results import Results
from analysis.export.format import Condition
from analysis.report import Table
from analysis.report.parts import Paragraph, Part
from analysis.report.words import count, series
from analysis.resampling import FEWEST_CASES, SMALLEST_GROUP, SPARSE

ANSWERS = {"yes_no": "yes or no", "probability": "a probability", "both": "yes or no and a probability"}
ANSWERS |= {"number": "a number", "choice": "a choice"}
ADVICE = {
    "before": "shown {} before answering",
    "after": "shown {} after answering",
    "on_request": "shown {} on request",
    "default": "with {} preselected",
    "delegate": "able to hand over to {}",
}
TOPICS = {"between_groups": "t-tests between groups", "gap": "Gaps between groups", "gap_change": "Changes in the gaps"}


def left_out(results: Results) -> Iterator[Part]:
    if results.untested.empty:
        return
    tests = results.untested.assign(topic=results.untested["test"].map(TOPICS).fillna("Other comparisons"))
    rows = [
        [topic, series(those["judge"].unique()), problem.capitalize(), str(len(those))]
        for (topic, problem), those in tests.groupby(["topic", "problem"], sort=False)
    ]
    yield Table(title="What could not be tested", columns=["Kind", "Of", "Reason", "Tests"], labels=3, rows=rows)


def section(results: Results) -> Iterator[Part]:
    evidence, settings, people = results.evidence, results.settings, results.participants
    answers = evidence.trials.final
    resampler = evidence.resampler
    sizes = people.loc[people["analysed"], "condition"].value_counts()
    conditions = (f"{sizes.get(name, 0):,} in {name} ({_design(each)})" for name, each in settings.conditions.items())
    yield from conduct(evidence.export)
    yield Paragraph(
        f"Of {count(len(people), 'participant')}, {sizes.sum():,} finished, were not excluded and were analysed: "
        f"{series(list(conditions) or ['there is no condition'])}. They gave {count(len(answers), 'answer')} on "
        f"{count(answers['case'].nunique(), 'case')} in {count(answers['block'].nunique(), 'block')}. Where a "
        "condition and block had more than its target, a random draw chose whom to keep. Catch trials do not count, "
        "and a revised answer replaces the first."
    )
    cutoffs = "".join(f' {name} says "yes" from {score.cutoff:g} up.' for name, score in settings.scores.items())
    yield Paragraph(
        "Table 1 and the t-tests over blocks follow Dressel and Farid (2018), The accuracy, fairness, and limits of "
        'predicting recidivism, Science Advances 4, eaao5580. A crowd says "yes" when more than half of its votes do, '
        f'so a tie is "no".{cutoffs} AUC ranks the cases by the share of yes votes, or by the score. A score is '
        "measured on the cases that at least one crowd judged. Table 1's rates by group are means over the blocks in "
        "which they are defined. d′ and β come from the block means of the hit and false-alarm rates, where a rate of "
        "0 or 1 out of N cases counts as 1/(2N) or 1 − 1/(2N). Block tests between judges are paired, and those "
        "between groups are Student's unpaired t-tests."
    )
    order = "" if settings.ordered else " The order of the trials is not known, so learning was not analysed."
    margin = f", at a margin of ±{amount(results.margin)} percentage points" if results.margin else ""
    yield Paragraph(
        f"Intervals for crowds and scores are percentiles of {resampler.resamples:,} resamples of the cases, paired "
        f"across judges and keeping each case's votes. A rate with fewer than {SPARSE} cases on one side has Jeffreys' "
        f"interval, and a group needs {SMALLEST_GROUP} cases, with {FEWEST_CASES} behind each figure. A crowd's "
        "accuracy and error rates also allow for the sampling of its voters, and a pooled AUC has DeLong's interval. "
        "Individuals' means and their differences have standard errors clustered on both people and cases, with "
        "Satterthwaite's degrees of freedom. Judges are compared on the "
        "cases that they share, by McNemar's exact test, with Agresti and Min's interval, and by DeLong's test. "
        f"Equivalence is two one-sided t-tests over cases{margin}. Holm's adjustment is within the families named "
        f"under each table.{order}"
    )
    libraries = series(f"{name} {_version(name)}" for name in ("NumPy", "SciPy", "pandas", "Matplotlib"))
    yield Paragraph(
        f"The analysis used Laybench {_version('laybench')} with seed {resampler.seed}, on Python "
        f"{platform.python_version()} with {libraries}."
    )


def _design(condition: Condition) -> str:
    facts = [f"answering {ANSWERS.get(condition.answer, condition.answer)}"]
    if condition.feedback is not None:
        facts.append("with feedback" if condition.feedback else "without feedback")
    if condition.advice != "none":
        facts.append(ADVICE[condition.advice].format(condition.advice_score or "advice"))
    if condition.outcome not in ("outcome", None):
        facts.append(f"predicting {condition.outcome}")
    return ", ".join(facts)


def _version(package: str) -> str:
    try:
        return version(package)
    except PackageNotFoundError:  # a checkout that was never installed
        return "(version unknown)"
