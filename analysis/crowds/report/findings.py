"""The findings in plain sentences, worded from the numbers and their uncertainty."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from analysis.crowds.advice import advised
from analysis.crowds.fairness import ERROR_RATES
from analysis.crowds.notes import missing_people
from analysis.crowds.people import TRAITS
from analysis.crowds.report import facts, fairness, plain_answer, robustness
from analysis.crowds.report.accuracy import margin_text
from analysis.crowds.report.answer import AREA, base_rate, is_lopsided, widest_judges
from analysis.crowds.report.answers import advice_tests, turned, with_probabilities
from analysis.crowds.report.cells import amount, is_people, label, named, those_in
from analysis.crowds.report.wording import BETTER, FIRM, HIGHER, UNSETTLED, WEAK, direction, say, span, the_rest
from analysis.crowds.results import Results
from analysis.inference import ALPHA
from analysis.report.parts import Finding, Note, Paragraph, Part
from analysis.report.words import percent, series

TIES_MATTER = 0.01  # of accuracy
MOST_PAIRS = 3  # of conditions, beyond which only firm differences are spelt out


def findings(results: Results) -> Iterator[Part]:
    """Where one outcome is rare, ranking and individuals come before the majority's accuracy."""
    lopsided = any(is_lopsided(results, judge) for judge in widest_judges(results))
    people = {"Accuracy": _crowds(results), "Ranking": _ranking(results), "Individuals": _individuals(results)}
    order = ["Ranking", "Individuals", "Accuracy"] if lopsided else list(people)
    topics = {
        **{topic: people[topic] for topic in order},
        "Conditions": _conditions(results),
        "Language models": _models(results),
        "Advice": _advice(results),
        "Probabilities": _probabilities(results),
        "Error rates by group": fairness.gap_findings(results, ERROR_RATES),
        "Predictive parity and calibration": fairness.gap_findings(
            results, ["positive_predictive_value", "calibration"]
        ),
        "Changes in the gaps": fairness.change_findings(results),
        "What moves the answers": facts.findings(results),
        "Together with a score": facts.together_findings(results),
        "Participants": _participants(results),
        "Robustness": robustness.findings(results),
    }
    provisional = list(missing_people(results.evidence))
    yield from (Note(note) for note in results.notes if note not in provisional)
    for topic, sentences in topics.items():
        said = list(sentences)
        if said:
            yield Finding(topic, said, headline=topic in order[: order.index("Accuracy") + 1])
    yield from plain_answer.findings(results)
    if results.evidence.answered:
        yield Paragraph(
            "These come from the main analysis, which pools the cases. Parentheses hold a difference and its 95% "
            "interval. Weak evidence is p < 0.05 before Holm's adjustment for multiple tests, but not after. Where the "
            "data do not settle a question, any value in the interval remains plausible: that is not a finding of no "
            "difference."
        )


def _crowds(results: Results) -> Iterator[str]:
    if results.evidence.answered:
        yield f"Accuracy was {_of_each_judge(results, 'accuracy')}."
    if results.evidence.of_people:
        votes = span([crowd.cases["votes"].median() for crowd in results.evidence.of_people], "{:g}".format)
        size = "1 vote" if votes == "1" else f"{votes} votes"
        yield f"A crowd is the majority of typically {size} per case."
    for judge in widest_judges(results):
        clause = base_rate(results, judge)
        yield f"{clause[0].upper()}{clause[1:]}."
        if is_lopsided(results, judge):
            yield "At this base rate, accuracy mostly rewards giving the commoner answer, and says little of skill."
    yield from _ties(results)
    for score in results.scores:
        tests = results.found("mcnemar", versus=score.name)
        yield from say(
            tests, partial(_crowd, results), "{who} had a {way} accuracy than {score}", HIGHER, score=score.name
        )
        yield from _on_what_they_share(results, tests, "accuracy")
        yield from _equivalence(results, score.name)


def _of_each_judge(results: Results, metric: str) -> str:
    write = percent if metric == "accuracy" else AREA
    values = {judge.name: results.value(judge=judge.name, metric=metric) for judge in results.judges}
    return series(f"{write(value)} for {named(results, name, 'the')}" for name, value in values.items() if value >= 0)


def _ties(results: Results) -> Iterator[str]:
    for crowd in results.evidence.of_people:
        split = results.value(judge=crowd.name, metric="accuracy_with_ties_split")
        if abs(split - results.value(judge=crowd.name, metric="accuracy")) >= TIES_MATTER:
            tied = crowd.cases["tied"].mean()
            yield (
                f'The {crowd.name} crowd was tied on {percent(tied)} of its cases, which count as "no". With a coin '
                f"toss for each, it would score {percent(split)}."
            )


def _on_what_they_share(results: Results, tests: Sequence[Any], metric: str) -> Iterator[str]:
    """Give both sides of any difference that is not one overall figure less the other. `metric` is the people's."""
    write = AREA if metric == "auc" else percent
    pairs = []
    for test in tests:
        theirs = metric if test.versus in results.settings.conditions else test.metric
        overall = results.value(judge=test.judge, metric=metric), results.value(judge=test.versus, metric=theirs)
        first = write(test.first)
        second = write(test.second)
        if tuple(map(write, overall)) != (first, second):
            pairs.append(f"{first} for {test.judge} against {second} for {test.versus}")
    if pairs:
        yield f"A difference is taken on the cases or trials that both sides have: {series(pairs)}."


def _equivalence(results: Results, score: str) -> Iterator[str]:
    pairs = results.tables["equivalence"].query("versus == @score")
    if results.margin:
        tests = results.found("equivalence", versus=score)
        margin = f"the margin of ±{amount(results.margin)} points"
        shown = [_crowd(results, test) for test in tests if test.p_holm < ALPHA]
        weak = [_crowd(results, test) for test in tests if test.p < ALPHA <= test.p_holm]
        if shown:
            yield f"Equivalence to {score} within {margin} is shown for {series(shown)}."
        if weak:
            yield f"There is weak evidence of equivalence to {score} within {margin} for {series(weak)}."
        pairs = pairs[~pairs["judge"].isin([test.judge for test in tests if test.p < ALPHA])]
    margins = [
        f"±{margin_text(pair.smallest_margin)} points for {_crowd(results, pair)}" for pair in pairs.itertuples()
    ]
    if margins and results.margin:
        yield f"Equivalence to {score} within {margin} is not shown: it would take {series(margins)}."
    elif margins:
        yield f"No margin was set. The smallest that would show equivalence to {score} is {series(margins)}."


def _ranking(results: Results) -> Iterator[str]:
    if any(results.value(judge=crowd.name, metric="auc") >= 0 for crowd in results.evidence.answered):
        yield f"The AUC, where chance is 0.5, was {_of_each_judge(results, 'auc')}."
    for score in results.scores:
        tests = results.found("delong", versus=score.name)
        yield from say(tests, partial(_crowd, results), "{who} had a {way} AUC than {score}", HIGHER, score=score.name)
        yield from _on_what_they_share(results, tests, "auc")


def _individuals(results: Results) -> Iterator[str]:
    means = {c.name: results.value(judge=c.name, metric="individual_mean_accuracy") for c in results.evidence.of_people}
    if means:
        shares = (f"{percent(mean)} in the {name} condition" for name, mean in means.items())
        yield f"As individuals, people averaged {series(shares)}."
    for score in results.scores:
        tests = results.found("individuals_versus_algorithm", versus=score.name, metric="accuracy")
        yield from say(tests, _judge, "individuals did {way} than {score} in {who}", BETTER, score=score.name)
        yield from _on_what_they_share(results, tests, "individual_mean_accuracy")


def _conditions(results: Results) -> Iterator[str]:
    crowds = [test for test in results.found("mcnemar") if is_people(results, test.versus)]
    people = results.found("individuals_between_conditions", metric="accuracy")
    for tests, who, metric in [(crowds, "the crowds", "accuracy"), (people, "individuals", "individual_mean_accuracy")]:
        many = len(tests) > MOST_PAIRS
        yield from say(
            tests, _in_one_than_another, "{unit} did {way} {who}", BETTER, only=FIRM if many else UNSETTLED, unit=who
        )
        if many:
            yield from the_rest(tests, f"comparisons of {who} in two conditions")
        yield from _on_what_they_share(results, [test for test in tests if direction(test) or not many], metric)


def _models(results: Results) -> Iterator[str]:
    """Each model against people, alone and by majority, and against the other models and conditions."""
    for model in results.models:
        rivals = []
        for test in results.found("individuals_versus_algorithm", "mcnemar", versus=model):
            name = f"individuals in {test.judge}" if test.test != "mcnemar" else _crowd(results, test)
            rivals.append(turned(test, -1)._replace(versus=name))
        yield from say(rivals, lambda test: test.versus, "the model {name} did {way} than {who}", BETTER, name=model)
        brier = results.value(judge=model, metric="brier")
        if brier >= 0:
            baseline = results.value(judge=model, metric="baseline_brier")
            yield f"The model {model} has a Brier score of {AREA(brier)}, against {AREA(baseline)} for the base rate."


def _advice(results: Results) -> Iterator[str]:
    for crowd, _ in advised(results.evidence):
        name = crowd.name
        they = those_in(results, name) if is_people(results, name) else f"the model {name}"
        tests = [turned(test, side)._replace(versus=rival) for rival, test, side in advice_tests(results, name)]
        yield from say(tests, lambda test: test.versus, "{they} did {way} than {who}", BETTER, they=they)
        alone = [test for test in tests if test.test not in ("individuals_versus_algorithm", "versus_advice")]
        if 0 < len(alone) < len(tests):
            both = all(direction(test) > 0 for test in tests)
            beat = "beat" if both else "are not shown to beat"
            yield f"So the advised answers {beat} both those without advice and the advice alone."
        over = results.value(judge=name, metric="over_reliance")
        under = results.value(judge=name, metric="under_reliance")
        if over >= 0 and under >= 0:
            yield (
                f"Where the advice opposed a first answer, {they} took {percent(over)} of wrong advice and refused "
                f"{percent(under)} of right advice."
            )


def _probabilities(results: Results) -> Iterator[str]:
    for name in with_probabilities(results):
        brier = results.value(judge=name, metric="individual_mean_brier")
        baseline = results.value(judge=name, metric="baseline_brier")
        area = results.value(judge=name, metric="individual_mean_auc")
        yield (
            f"In the {name} condition, people's mean AUC was {AREA(area)}. Their mean Brier score was {AREA(brier)}, "
            f"where lower is better and always stating the base rate scores {AREA(baseline)}."
        )
    for score in results.scores:
        brier = results.value(judge=score.name, metric="brier")
        if brier >= 0:
            baseline = results.value(judge=score.name, metric="baseline_brier")
            yield f"{score.name} has a Brier score of {AREA(brier)}, against {AREA(baseline)} for the base rate."
        for metric in ("auc", "brier"):
            tests = results.found("individuals_versus_algorithm", versus=score.name, metric=metric)
            claim = "people's {measure} was {way} than {score}'s in {who}"
            yield from say(tests, _judge, claim, HIGHER, score=score.name, measure=label(metric))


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


def _crowd(results: Results, test: Any) -> str:
    return named(results, test.judge, "the")


def _judge(test: Any) -> str:
    return f"the {test.judge} condition"


def _in_one_than_another(test: Any) -> str:
    return f"in the {test.judge} than in the {test.versus} condition"
