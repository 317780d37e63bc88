"""The findings in plain sentences, worded from the numbers and their uncertainty."""

from collections.abc import Iterator
from typing import Any

from analysis.crowds.advice import advised
from analysis.crowds.people import TRAITS
from analysis.crowds.report.accuracy import margin_text
from analysis.crowds.report.answers import advice_tests, turned, with_probabilities
from analysis.crowds.report.cells import amount, label, named
from analysis.crowds.report.robustness import changes
from analysis.crowds.report.wording import FIRM, UNSETTLED, WEAK, direction, say
from analysis.crowds.results import Results
from analysis.crowds.robustness import KEYS, over_blocks
from analysis.inference import ALPHA
from analysis.report.parts import Finding, Paragraph, Part
from analysis.report.words import count, percent, series

BETTER, HIGHER = ("better", "worse"), ("higher", "lower")
MOST_CHANGES = 6
GAPS = {
    "false_positive_rate": "the false positive rate was WAY for {} than for {} cases under WHO",
    "false_negative_rate": "the false negative rate was WAY for {} than for {} cases under WHO",
    "positive_predictive_value": 'a "yes" came true at a WAY rate for {} than for {} cases under WHO',
    "calibration": "at the same score or vote, the outcome rate was WAY for {} than for {} cases under WHO",
}


def findings(results: Results) -> Iterator[Part]:
    if not results.evidence.answered:
        yield Paragraph("No participant can be analysed yet, so there are no findings about people.")
    topics = {
        "Crowds": _crowds(results),
        "Individuals": _individuals(results),
        "Conditions": _conditions(results),
        "Advice": _advice(results),
        "Probabilities": _probabilities(results),
        "Error rates by group": _gaps(results, ["false_positive_rate", "false_negative_rate"]),
        "Predictive parity and calibration": _gaps(results, ["positive_predictive_value", "calibration"]),
        "Changes in the gaps": _gap_changes(results),
        "Participants": _participants(results),
        "Robustness": _robustness(results),
    }
    for topic, sentences in topics.items():
        if said := list(sentences):
            yield Finding(topic, said, headline=topic == "Crowds")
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
        yield from say(tests, lambda test: f"the {test.judge} crowd", f"WHO did WAY than {score.name}", BETTER)
        yield from _equivalence(results, score.name)


def _equivalence(results: Results, score: str) -> Iterator[str]:
    pairs = results.tables["equivalence"].query("versus == @score")
    if results.margin:
        tests, margin = results.found("equivalence", versus=score), f"the margin of ±{amount(results.margin)} points"
        if shown := [test.judge for test in tests if test.p_holm < ALPHA]:
            yield f"Equivalence to {score} within {margin} is shown for {series(f'the {n} crowd' for n in shown)}."
        if weak := [test.judge for test in tests if test.p < ALPHA <= test.p_holm]:
            yield f"Evidence of equivalence within {margin} is weak for {series(f'the {name} crowd' for name in weak)}."
        pairs = pairs[~pairs["judge"].isin([*shown, *weak])]
    margins = [f"±{margin_text(pair.smallest_margin)} points for the {pair.judge} crowd" for pair in pairs.itertuples()]
    if margins and results.margin:
        yield f"Equivalence to {score} within {margin} is not shown: it would take {series(margins)}."
    elif margins:
        yield f"No margin of equivalence was set. The smallest that the data support is {series(margins)}."


def _individuals(results: Results) -> Iterator[str]:
    means = {c.name: results.value(judge=c.name, metric="individual_mean_accuracy") for c in results.evidence.answered}
    if means:
        shares = (f"{percent(mean)} in the {name} condition" for name, mean in means.items())
        yield f"Alone, people averaged {series(shares)}."
    for score in results.scores:
        tests = results.found("individuals_versus_algorithm", versus=score.name, metric="accuracy")
        yield from say(tests, _judge, f"individuals did WAY than {score.name} in WHO", BETTER)


def _conditions(results: Results) -> Iterator[str]:
    crowds = [test for test in results.found("mcnemar") if test.versus in results.settings.conditions]
    people = results.found("individuals_between_conditions", metric="accuracy")
    yield from say(crowds, _in_one_than_another, "the crowd did WAY WHO", BETTER)
    yield from say(people, _in_one_than_another, "individuals did WAY WHO", BETTER)


def _advice(results: Results) -> Iterator[str]:
    for crowd, score in advised(results.evidence):
        name = crowd.name
        tests = [turned(test, side)._replace(versus=rival) for rival, test, side in advice_tests(results, name)]
        yield from say(tests, lambda test: test.versus, f"people in the {name} condition did WAY than WHO", BETTER)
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
        yield from say(tests, _judge, f"people's AUC was WAY than {score.name}'s in WHO", HIGHER)


def _gaps(results: Results, metrics: list[str]) -> Iterator[str]:
    pairs = results.evidence.group_pairs
    many = len(pairs) > 1
    for metric in metrics:
        for pair in pairs:
            tests = results.found("gap", metric=metric, group=pair[0], versus_group=pair[1])
            claim = GAPS[metric].format(*pair)
            yield from say(
                tests, lambda t: named(results, t.judge, "the"), claim, HIGHER, only=FIRM if many else UNSETTLED
            )
    if many:
        yield from _the_rest([test for metric in metrics for test in results.found("gap", metric=metric)], "gaps")


def _gap_changes(results: Results) -> Iterator[str]:
    tests = results.found("gap_change")
    for test in tests:
        claim = (
            f"the gap in {label(test.metric).lower()}s, {test.group} less {test.versus_group}, was WAY under "
            f"{named(results, test.judge, 'the')} than under WHO"
        )
        yield from say([test], lambda test: named(results, test.versus, "the"), claim, HIGHER, only=FIRM)
    yield from _the_rest(tests, "comparisons of one judge's gap with another's")


def _the_rest(tests: list[Any], what: str) -> Iterator[str]:
    """Sum up the tests that are not firm."""
    if rest := [test for test in tests if not direction(test)]:
        weak, reach = sum(test.p < ALPHA for test in rest), amount(max(max(-test.low, test.high) for test in rest))
        share = f"{len(rest):,} of" if len(rest) < len(tests) else "any of"
        yield (
            f"The data do not settle {share} the {len(tests):,} {what}"
            f"{f', though there is weak evidence for {weak:,}' * bool(weak)}. The intervals reach {reach} points."
        )


def _participants(results: Results) -> Iterator[str]:
    yield from say(
        results.found("learning"), _judge, "people did WAY in the second half of their trials in WHO", BETTER
    )
    for metric in ("dropout_rate", "exclusion_rate"):
        tests = results.found("attrition", metric=metric)
        yield from say(tests, _in_one_than_another, f"{label(metric).lower()} was WAY WHO", HIGHER, only=WEAK)
        if any(map(direction, tests)):
            yield "That may bias the comparison of those conditions."
    for trait in TRAITS:
        claim = f"participants whose {trait} is WHO did WAY than the rest"
        yield from say(results.found(f"by_{trait}"), lambda test: f"“{test.judge}”", claim, BETTER, only=WEAK)


def _robustness(results: Results) -> Iterator[str]:
    table = results.tables["robustness"]
    choices, cutoffs = table[~table["variant"].isin(["main", "cutoff"])], table[table["variant"] == "cutoff"]
    total = count((table["variant"] == "main").sum(), "headline conclusion")
    main = "the tests over blocks" if over_blocks(results.evidence) else "the tests over cases"
    if said := list(changes(results, choices[choices["changed"]])):
        rest = [f"{len(said) - MOST_CHANGES} more are marked under Robustness"] * (len(said) > MOST_CHANGES)
        number = len(choices[choices["changed"]].drop_duplicates(KEYS))
        yield f"Other choices in the analysis change {number} of the {total} of {main}."
        yield from (f"{change[0].upper()}{change[1:]}." for change in said[:MOST_CHANGES] + rest)
    elif len(choices):
        yield f"The other choices tried change none of the {total} of {main}."
    if len(cutoffs):
        number = len(cutoffs[cutoffs["changed"]].drop_duplicates(KEYS))
        yield f"Moving a score's cut-off over its whole range changes {number or 'none'} of the {total}."


def _judge(test: Any) -> str:
    return f"the {test.judge} condition"


def _in_one_than_another(test: Any) -> str:
    return f"in the {test.judge} than in the {test.versus} condition"
