"""The opening: at most three sentences, and one figure of the people, the crowd, each score and the baseline."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from analysis.crowds.judges import outcomes_of
from analysis.crowds.report import plain_answer
from analysis.crowds.report.wording import against, span
from analysis.crowds.results import Results
from analysis.evaluation import Judge
from analysis.inference import ALPHA
from analysis.report import Mark, Panel, interval_figure
from analysis.report.parts import Answer, Part, Picture
from analysis.report.words import number, percent, series

RARE = 0.3  # below this share of the rarer outcome, accuracy mostly rewards giving the commoner answer
MOST_ROWS_APART = 5  # conditions, beyond which individuals and their crowd share a row
AREA = partial(number, digits=3)


def opening(results: Results) -> Iterator[Part]:
    if results.evidence.trials.final.empty:
        yield Answer(["No participant can be analysed yet, so there are no findings about people."])
    elif not results.evidence.answered:
        yield from plain_answer.opening(results)
    else:
        yield Answer(_sentences(results))
        yield _picture(results)


def widest_judges(results: Results) -> list[Judge]:
    """For each outcome that a crowd has predicted, the judge with the most cases. Its base rate is the study's."""
    judged = {crowd.outcome for crowd in results.evidence.answered}
    return [
        max((judge for judge in results.judges if judge.outcome == outcome), key=lambda judge: len(judge.cases))
        for outcome in outcomes_of(results.settings)
        if outcome in judged
    ]


def is_lopsided(results: Results, judge: Judge) -> bool:
    return results.value(judge=judge.name, metric="baseline_accuracy") > 1 - RARE


def base_rate(results: Results, judge: Judge) -> str:
    """A clause that gives the base rate, and what the commoner answer alone would score."""
    rate = results.value(judge=judge.name, metric="base_rate")
    baseline = results.value(judge=judge.name, metric="baseline_accuracy")
    outcome = "the outcome" if len(widest_judges(results)) == 1 else f'the outcome "{judge.outcome}"'
    by_design = ", by design" if results.settings.sampled_on_outcome else ""
    clause = (
        f'{outcome} was "yes" in {percent(rate)} of cases{by_design}, so always answering "{_commoner(rate)}" would '
        f"be right {percent(baseline)} of the time"
    )
    accuracies = [mark.value for mark in _accuracy_marks(results, judge.outcome)]
    if baseline > max(accuracies):
        clause += ", which beats everyone"
    return clause


def _sentences(results: Results) -> list[str]:
    """They compare the judges of the first outcome. The figure and the findings have the others too."""
    judges = widest_judges(results)
    crowds = [crowd.name for crowd in results.evidence.answered if crowd.outcome == judges[0].outcome]
    individuals = _individuals(results, crowds)
    if is_lopsided(results, judges[0]):
        clauses = [_ranking(results, crowds), individuals]
    elif results.found("versus_advice") and not results.scores:
        clauses = [f"{individuals}, and {_majority(results, crowds)}", _advice(results)]
    else:
        clauses = [individuals, _majority(results, crowds)]
    if len(crowds) > 1:
        clauses[0] = f"across {len(crowds)} conditions, {clauses[0]}"
    if len(judges) > 1:
        clauses[0] = f'for the outcome "{judges[0].outcome}", {clauses[0]}'
    clauses.append("; ".join(base_rate(results, judge) for judge in judges))
    return [f"{clause[0].upper()}{clause[1:]}." for clause in clauses]


def _individuals(results: Results, crowds: Sequence[str]) -> str:
    values = [results.value(judge=crowd, metric="individual_mean_accuracy") for crowd in crowds]
    tests = results.found("individuals_versus_algorithm", metric="accuracy")
    versus = _against_scores(results, tests, crowds, "people", percent)
    return f"individuals were right {span(values, percent)} of the time{versus}"


def _majority(results: Results, crowds: Sequence[str]) -> str:
    values = [results.value(judge=crowd, metric="accuracy") for crowd in crowds]
    versus = _against_scores(results, results.found("mcnemar"), crowds, "the crowd", percent)
    equivalences = [test for test in results.found("equivalence") if test.judge in crowds]
    if equivalences and all(test.p_holm < ALPHA for test in equivalences):
        versus += f", and they are equivalent within {100 * (results.margin or 0):g} points"
    return f"their majority vote was right {span(values, percent)} of the time{versus}"


def _ranking(results: Results, crowds: Sequence[str]) -> str:
    values = [results.value(judge=crowd, metric="auc") for crowd in crowds]
    versus = _against_scores(results, results.found("delong"), crowds, "the crowd", AREA)
    return f"people's votes ranked the cases with an AUC of {span(values, AREA)}{versus or ', where chance is 0.5'}"


def _advice(results: Results) -> str:
    tests = results.found("versus_advice")
    accuracy = span([test.first for test in tests], percent)
    return f"with advice, people were right {accuracy} of the time{against({'the advice alone': tests}, percent)}"


def _against_scores(
    results: Results, tests: Sequence[Any], crowds: Sequence[str], who: str, write: Callable[[float], str]
) -> str:
    rivals = {}
    for score in results.scores:
        theirs = [test for test in tests if test.versus == score.name and test.judge in crowds]
        if not theirs:
            continue
        overall = results.value(judge=score.name, metric=theirs[0].metric)
        name = score.name
        if any(not crowd.cases.index.isin(score.cases.index).all() for crowd in results.crowds if crowd.name in crowds):
            name += f" on the cases that it covers, where {who} had {span([test.first for test in theirs], write)}"
        elif any(write(test.second) != write(overall) for test in theirs):
            name += " on the same trials" if who == "people" else " on the same cases"
        rivals[name] = theirs
    return against(rivals, write, who=who)


def _picture(results: Results) -> Picture:
    judges = widest_judges(results)
    panels = []
    for judge in judges:
        of = f', for "{judge.outcome}"' if len(judges) > 1 else ""
        if is_lopsided(results, judge):
            marks = _ranking_marks(results, judge.outcome)
            if marks:
                panels.append(Panel(axis=f"AUC{of}", marks=marks, write=AREA, line=0.5))
        baseline = results.estimate(judge=judge.name, metric="baseline_accuracy")
        commoner = _commoner(results.value(judge=judge.name, metric="base_rate"))
        marks = [*_accuracy_marks(results, judge.outcome), Mark.of(f'Always "{commoner}"', baseline, "Baseline")]
        panels.append(Panel(axis=f"Accuracy (%){of}", marks=marks, write=percent, factor=100, line=baseline.value))
    return Picture(
        name="answer",
        figure=interval_figure(*panels),
        title=f"{series(['People', 'crowd', *results.settings.scores, 'baseline'])}.",
        caption="Lines are 95% intervals, and a dotted line is what can be scored without looking at a case. Intervals "
        "that overlap can still differ, as the judges share their cases.",
        alt=" ".join(f"{panel.axis}: {panel.describe()}." for panel in panels),
    )


def _accuracy_marks(results: Results, outcome: str) -> list[Mark]:
    crowds = [crowd.name for crowd in results.evidence.answered if crowd.outcome == outcome]
    metrics = {"Individuals": "individual_mean_accuracy", "Crowd": "accuracy"}
    if not results.scores:
        metrics["Advice"] = "advice_accuracy"
    marks = []
    for kind, metric in metrics.items():
        for crowd in crowds:
            marks.append(Mark.of(_row(kind, crowd, crowds), results.estimate(judge=crowd, metric=metric), kind))
    return _known([*marks, *_score_marks(results, outcome, "accuracy")])


def _ranking_marks(results: Results, outcome: str) -> list[Mark]:
    crowds = [crowd.name for crowd in results.evidence.answered if crowd.outcome == outcome]
    marks = []
    for kind, metric in {"Individuals": "individual_mean_auc", "Crowd": "auc"}.items():
        for crowd in crowds:
            marks.append(Mark.of(_row(kind, crowd, crowds), results.estimate(judge=crowd, metric=metric), kind))
    return _known([*marks, *_score_marks(results, outcome, "auc")])


def _score_marks(results: Results, outcome: str, metric: str) -> list[Mark]:
    scores = [score.name for score in results.scores if score.outcome == outcome]
    return [Mark.of(score, results.estimate(judge=score, metric=metric), "Score") for score in scores]


def _row(kind: str, crowd: str, crowds: Sequence[str]) -> str:
    if len(crowds) == 1:
        return kind
    return crowd if len(crowds) > MOST_ROWS_APART else f"{kind}, {crowd}"


def _known(marks: Sequence[Mark]) -> list[Mark]:
    return [mark for mark in marks if mark.value >= 0]


def _commoner(rate: float) -> str:
    return "yes" if rate > 0.5 else "no"
