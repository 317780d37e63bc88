"""The sections on probability answers, advice and learning. Each is empty where it does not apply."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from analysis.crowds.advice import advice_trial, advised
from analysis.crowds.report.cells import comparison, comparison_table, measure, measures_table, tests_table
from analysis.crowds.report.figures import accuracy_curves
from analysis.crowds.results import Results
from analysis.report import calibration_figure
from analysis.report.parts import Part, Picture

PROBABILITY = {
    "individual_mean_accuracy": "Accuracy per person",
    "individual_mean_auc": "AUC per person",
    "individual_mean_brier": "Brier score per person",
    "individual_mean_overestimate": "Stated probability less the outcome rate",
    "baseline_brier": "Brier score of the base rate alone",
    "mean_probability_auc": "AUC of the crowd's mean probability",
    "mean_probability_brier": "Brier score of the crowd's mean probability",
}
ADVICE = {
    "first_answer_accuracy": "Accuracy before the advice",
    "accuracy_with_advice": "Accuracy with the advice",
    "advice_accuracy": "Accuracy of the advice alone",
    "answers_changed": "Answers changed between yes and no",
    "probability_moved": "Mean change in probability, either way",
    "switched_to_advice": "Switched, where the advice opposed the first answer",
    "probability_moved_to_advice": "Mean move in probability towards opposing advice",
    "over_reliance": "Over-reliance: gave up a right answer for wrong advice",
    "under_reliance": "Under-reliance: kept a wrong answer against right advice",
    "agreed_with_advice": "Final answer agreed with the advice",
    "agreed_with_wrong_advice": "Final answer agreed with wrong advice",
    "went_against_right_advice": "Final answer went against right advice",
}


def with_probabilities(results: Results) -> list[str]:
    return results.estimates.loc[results.estimates["metric"] == "individual_mean_brier", "judge"].tolist()


def probabilities(results: Results) -> Iterator[Part]:
    names = with_probabilities(results)
    if not names:
        return
    yield measures_table(
        results,
        "Stated probabilities",
        names,
        PROBABILITY,
        "Rows per person are means over people, and participants.csv has each person's figures. A lower Brier score "
        "is better, and one above the base rate's is worse than stating the base rate for every case.",
    )
    yield comparison_table(
        results,
        "Differences in stated probabilities",
        [test for test in results.tests.itertuples() if test.family == "probabilities"],
        {"Comparison": partial(comparison, results), "Measure": measure},
        "A score's figure is taken on each person's own cases.",
    )
    table = results.tables["probability-calibration"]
    if len(table):
        panels = {name: {"": line} for name, line in table.groupby("judge", sort=False)}
        yield Picture(
            name="probability-calibration",
            figure=calibration_figure(panels, xlabel="Stated probability"),
            title="Calibration of stated probabilities.",
            caption="Answers are grouped by tenths of the scale, with 95% intervals. Calibrated answers would lie on "
            "the dotted line, and a flatter line means overconfidence.",
            alt="The outcome rate by stated probability. probability-calibration.csv has the values.",
        )


def advice_tests(results: Results, name: str) -> list[tuple[str, Any, int]]:
    """What the people in a condition with advice are compared with, the test, and -1 if they are its second side."""
    alone = [other for other in results.settings.conditions if advice_trial(results.settings, other).advice == "none"]
    tests = [("their own first answers", test, 1) for test in results.found("after_advice", judge=name)]
    tests += [("the advice alone", test, 1) for test in results.found("versus_advice", judge=name)]
    tests += [(f"first answers in {t.versus}", t, 1) for t in results.found("advice_versus_first_answers", judge=name)]
    for test in results.found("individuals_between_conditions", metric="accuracy"):
        for ours, theirs, side in [(test.judge, test.versus, 1), (test.versus, test.judge, -1)]:
            if ours == name and theirs in alone:
                tests.append((f"people without advice in {theirs}", test, side))
    scores = [score.name for crowd, score in advised(results.evidence) if crowd.name == name and score]
    against = results.found("individuals_versus_algorithm", judge=name, metric="accuracy")
    return [*tests, *((f"{test.versus} alone", test, 1) for test in against if test.versus in scores)]


def turned(test: Any, side: int) -> Any:
    """The same test with its two sides swapped, if `side` is -1."""
    swapped = {"judge": test.versus, "versus": test.judge, "low": -test.high, "high": -test.low}
    return (
        test
        if side == 1
        else test._replace(difference=-test.difference, first=test.second, second=test.first, **swapped)
    )


def advice(results: Results) -> Iterator[Part]:
    names = [crowd.name for crowd, _ in advised(results.evidence)]
    if not names:
        return
    yield measures_table(
        results,
        "What was done with the advice",
        names,
        ADVICE,
        'The advice is the score\'s "yes" or "no" at its cut-off. Each reliance is a share of the answers in which it '
        "was possible. Agreement need not be reliance, since the answer might have been the same anyway.",
    )
    yield comparison_table(
        results,
        "Do answers with advice beat those without, and the advice alone?",
        [turned(t, side)._replace(versus=rival) for name in names for rival, t, side in advice_tests(results, name)],
        {"Condition": lambda test: test.judge, "Against": lambda test: test.versus},
        "Differences in the accuracy of single answers.",
    )


def learning(results: Results) -> Iterator[Part]:
    table = results.tables["learning"]
    if table.empty:
        return
    yield Picture(
        name="learning",
        figure=accuracy_curves(table, (table["first_trial"] + table["last_trial"]) / 2, xlabel="Trial", levels={}),
        title="Accuracy over the trials.",
        caption="Individuals' mean accuracy in each fifth of their trials. Bands are 95% intervals.",
        alt="A line for each condition, of accuracy against the trial. learning.csv has the values.",
    )
    yield tests_table(
        results,
        "Second half of the trials less the first",
        results.found("learning"),
        {"Condition": lambda test: test.judge},
        "Each person's accuracy is compared with their own.",
    )
