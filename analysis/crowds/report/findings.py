"""The findings in plain sentences, worded from the numbers and their uncertainty."""

from collections.abc import Iterator
from typing import Any

from analysis.crowds.advice import advised
from analysis.crowds.people import TRAITS
from analysis.crowds.report import fairness, robustness
from analysis.crowds.report.accuracy import margin_text
from analysis.crowds.report.answers import advice_tests, turned, with_probabilities
from analysis.crowds.report.cells import amount, label, named
from analysis.crowds.report.wording import BETTER, FIRM, HIGHER, UNSETTLED, WEAK, direction, say, the_rest
from analysis.crowds.results import Results
from analysis.inference import ALPHA
from analysis.report.parts import Finding, Paragraph, Part
from analysis.report.words import count, percent, series

MOST_PAIRS = 3  # of conditions, beyond which only firm differences are spelt out


def findings(results: Results) -> Iterator[Part]:
    if results.evidence.trials.final.empty:
        yield Paragraph("No participant can be analysed yet, so there are no findings about people.")
    topics = {
        "Crowds": _crowds(results),
        "Ranking": _ranking(results),
        "Individuals": _individuals(results),
        "Conditions": _conditions(results),
        "Advice": _advice(results),
        "Probabilities": _probabilities(results),
        "Error rates by group": fairness.gap_findings(results, ["false_positive_rate", "false_negative_rate"]),
        "Predictive parity and calibration": fairness.gap_findings(
            results, ["positive_predictive_value", "calibration"]
        ),
        "Changes in the gaps": fairness.change_findings(results),
        "Participants": _participants(results),
        "Robustness": robustness.findings(results),
    }
    for topic, sentences in topics.items():
        if said := list(sentences):
            yield Finding(topic, said, headline=topic == "Crowds" and len(results.scores) < 2)
    if len(results.tests):
        yield Paragraph(
            "Parentheses hold a difference and its 95% interval. Weak evidence is p < 0.05 before Holm's adjustment "
            "for multiple tests, but not after. Where the data do not settle a question, any value in the interval "
            "remains plausible: that is not a finding of no difference."
        )


def _crowds(results: Results) -> Iterator[str]:
    if results.evidence.answered:
        accuracies = {judge.name: results.value(judge=judge.name, metric="accuracy") for judge in results.judges}
        shares = (f"{percent(v)} for {named(results, name, 'the')}" for name, v in accuracies.items() if v >= 0)
        votes = sorted({crowd.cases["votes"].median() for crowd in results.evidence.answered})
        size = count(round(votes[0]), "vote") if len(votes) == 1 else f"{votes[0]:g} to {votes[-1]:g} votes"
        yield f"Accuracy was {series(shares)}. A crowd is the majority of typically {size} per case."
    for score in results.scores:
        tests = results.found("mcnemar", versus=score.name)
        yield from say(
            tests, lambda test: f"the {test.judge} crowd", "{who} did {way} than {score}", BETTER, score=score.name
        )
        yield from _equivalence(results, score.name)


def _equivalence(results: Results, score: str) -> Iterator[str]:
    pairs = results.tables["equivalence"].query("versus == @score")
    if results.margin:
        tests, margin = results.found("equivalence", versus=score), f"the margin of ±{amount(results.margin)} points"
        if shown := [test.judge for test in tests if test.p_holm < ALPHA]:
            yield f"Equivalence to {score} within {margin} is shown for {series(f'the {n} crowd' for n in shown)}."
        if weak := [test.judge for test in tests if test.p < ALPHA <= test.p_holm]:
            crowds = series(f"the {name} crowd" for name in weak)
            yield f"There is weak evidence of equivalence to {score} within {margin} for {crowds}."
        pairs = pairs[~pairs["judge"].isin([*shown, *weak])]
    margins = [f"±{margin_text(pair.smallest_margin)} points for the {pair.judge} crowd" for pair in pairs.itertuples()]
    if margins and results.margin:
        yield f"Equivalence to {score} within {margin} is not shown: it would take {series(margins)}."
    elif margins:
        yield f"No margin was set. The smallest that would show equivalence to {score} is {series(margins)}."


def _ranking(results: Results) -> Iterator[str]:
    for score in results.scores:
        tests = results.found("delong", versus=score.name)
        yield from say(
            tests,
            lambda test: f"the {test.judge} crowd",
            "{who} had a {way} AUC than {score}",
            HIGHER,
            score=score.name,
        )


def _individuals(results: Results) -> Iterator[str]:
    means = {c.name: results.value(judge=c.name, metric="individual_mean_accuracy") for c in results.evidence.answered}
    if means:
        shares = (f"{percent(mean)} in the {name} condition" for name, mean in means.items())
        yield f"As individuals, people averaged {series(shares)}."
    for score in results.scores:
        tests = results.found("individuals_versus_algorithm", versus=score.name, metric="accuracy")
        yield from say(tests, _judge, "individuals did {way} than {score} in {who}", BETTER, score=score.name)


def _conditions(results: Results) -> Iterator[str]:
    crowds = [test for test in results.found("mcnemar") if test.versus in results.settings.conditions]
    people = results.found("individuals_between_conditions", metric="accuracy")
    for tests, who in [(crowds, "the crowds"), (people, "individuals")]:
        many = len(tests) > MOST_PAIRS
        yield from say(
            tests, _in_one_than_another, "{unit} did {way} {who}", BETTER, only=FIRM if many else UNSETTLED, unit=who
        )
        yield from the_rest(tests, f"comparisons of {who} in two conditions") if many else ()


def _advice(results: Results) -> Iterator[str]:
    for crowd, score in advised(results.evidence):
        name = crowd.name
        tests = [turned(test, side)._replace(versus=rival) for rival, test, side in advice_tests(results, name)]
        yield from say(
            tests, lambda test: test.versus, "people in the {name} condition did {way} than {who}", BETTER, name=name
        )
        alone = [test for test in tests if test.test != "individuals_versus_algorithm"]
        if score and 0 < len(alone) < len(tests):
            both = all(direction(test) > 0 for test in tests)
            yield f"So they {'beat' if both else 'are not shown to beat'} both people alone and the score alone."
        over, under = (results.value(judge=name, metric=metric) for metric in ("over_reliance", "under_reliance"))
        if over >= 0 and under >= 0:
            yield (
                f"Where the advice opposed their first answer, they took {percent(over)} of wrong advice and refused "
                f"{percent(under)} of right advice."
            )


def _probabilities(results: Results) -> Iterator[str]:
    names = with_probabilities(results)
    for metric, text in [
        ("brier", "The mean Brier score, where always saying 50% scores 0.250,"),
        ("auc", "The mean AUC"),
    ]:
        values = {name: results.value(judge=name, metric=f"individual_mean_{metric}") for name in names}
        if shown := [f"{value:.3f} in the {name} condition" for name, value in values.items() if value >= 0]:
            yield f"{text} was {series(shown)}."
    for score in results.scores:
        tests = results.found("individuals_versus_algorithm", versus=score.name, metric="auc")
        yield from say(tests, _judge, "people's AUC was {way} than {score}'s in {who}", HIGHER, score=score.name)


def _participants(results: Results) -> Iterator[str]:
    yield from say(
        results.found("learning"), _judge, "people did {way} in the second half of their trials in {who}", BETTER
    )
    for metric in ("dropout_rate", "exclusion_rate"):
        tests = results.found("attrition", metric=metric)
        yield from say(
            tests, _in_one_than_another, "{rate} was {way} {who}", HIGHER, only=WEAK, rate=label(metric).lower()
        )
        if any(map(direction, tests)):
            yield "That may bias the comparison of those conditions."
    for trait in TRAITS:
        claim = "participants whose {trait} is {who} did {way} than the rest"
        yield from say(
            results.found(f"by_{trait}"), lambda test: f"“{test.judge}”", claim, BETTER, only=WEAK, trait=trait
        )


def _judge(test: Any) -> str:
    return f"the {test.judge} condition"


def _in_one_than_another(test: Any) -> str:
    return f"in the {test.judge} than in the {test.versus} condition"
