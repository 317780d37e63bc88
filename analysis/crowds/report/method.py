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
PAPER = (
    "Table 1 and the t-tests over blocks follow Dressel and Farid (2018), The accuracy, fairness, and limits of "
    "predicting recidivism, Science Advances 4, eaao5580. Table 1's rates by group are means over the blocks in which "
    "they are defined. d′ and β come from the block means of the hit and false-alarm rates, where a rate of 0 or 1 out "
    "of N cases counts as 1/(2N) or 1 − 1/(2N). Block tests between judges are paired, and those between groups are "
    "Student's unpaired t-tests."
)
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
    if results.has_people:
        whole = results.evidence.export
        for export in [source.export for source in whole.sources] or [whole]:
            if not export.settings.model:
                yield from conduct(export)
        yield Paragraph(_sample(results))
    for judge, model in results.models.items():
        yield Paragraph(f"{judge} is the language model {model}, {_design(results.settings.conditions[judge])}.")
    if results.judges:
        yield Paragraph(_main_analysis(results))
    yield Paragraph(
        "A mean of single answers, and a difference of such means, has a standard error clustered on both who answered "
        "and the case, with Satterthwaite's degrees of freedom. Holm's adjustment is within the families named under "
        "each table."
    )
    if results.evidence.of_people:
        yield Paragraph(PAPER)
    libraries = series(f"{name} {_version(name)}" for name in ("NumPy", "SciPy", "pandas", "Matplotlib"))
    yield Paragraph(
        f"The analysis used Laybench {_version('laybench')} with seed {results.evidence.resampler.seed}, on Python "
        f"{platform.python_version()} with {libraries}."
    )


def _sample(results: Results) -> str:
    people = results.participants
    arms = {name: arm for name, arm in results.settings.conditions.items() if name not in results.models}
    answers = results.evidence.trials.final
    answers = answers[answers["condition"].isin(list(arms))]
    sizes = people.loc[people["analysed"], "condition"].value_counts()
    conditions = [f"{sizes.get(name, 0):,} in {name} ({_design(arm)})" for name, arm in arms.items()]
    text = (
        f"Of {count(len(people), 'participant')}, {sizes.sum():,} finished, were not excluded and were analysed: "
        f"{series(conditions or ['there is no condition'])}. They gave {count(len(answers), 'answer')} on "
        f"{count(answers['case'].nunique(), 'case')} in {count(answers['block'].nunique(), 'block')}. Where a "
        "condition and block had more than its target, a random draw chose whom to keep. Catch trials do not count, "
        "and a revised answer replaces the first."
    )
    if not results.settings.ordered:
        text += " The order of the trials is not known, so learning was not analysed."
    return text


def _main_analysis(results: Results) -> str:
    sentences = ["The main analysis pools the cases."]
    if results.evidence.of_people:
        sentences.append(
            'A crowd says "yes" when more than half of its votes do, so a tie is "no", and its AUC ranks the cases by '
            "the share of yes votes. Its accuracy and error rates allow for the sampling of its voters."
        )
    sentences += [f'{name} says "yes" from {score.cutoff:g} up.' for name, score in results.settings.scores.items()]
    margin = f", at a margin of ±{amount(results.margin)} percentage points" if results.margin else ""
    sentences.append(
        "A score is measured on the cases that anyone judged. Intervals are percentiles of "
        f"{results.evidence.resampler.resamples:,} resamples of the cases, paired across judges, and an AUC has "
        f"DeLong's. A rate with fewer than {SPARSE} cases on one side has Jeffreys' interval, and a group needs "
        f"{SMALLEST_GROUP} cases, with {FEWEST_CASES} behind each figure. Judges are compared on the cases that they "
        "share, by McNemar's exact test, with Agresti and Min's interval, and by DeLong's test. Equivalence is two "
        f"one-sided t-tests over cases{margin}."
    )
    return " ".join(sentences)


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
