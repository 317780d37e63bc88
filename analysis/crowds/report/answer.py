"""The opening: at most three sentences, and one figure of the people, the crowd, each score and the baseline."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from analysis.crowds.judges import outcomes_of
from analysis.crowds.report import plain_answer
from analysis.crowds.report.answers import turned
from analysis.crowds.report.wording import MOST_RIVALS, against, span
from analysis.crowds.results import Results
from analysis.evaluation import Judge
from analysis.inference import ALPHA
from analysis.report import Mark, Panel, interval_figure
from analysis.report.parts import Answer, Part, Picture
from analysis.report.words import number, percent

RARE = 0.3  # below this share of the rarer outcome, accuracy mostly rewards giving the commoner answer
MOST_ROWS_APART = 5  # conditions, beyond which individuals and their crowd share a row
AREA = partial(number, digits=3)


def opening(results: Results) -> Iterator[Part]:
    if results.evidence.trials.final.empty:
        yield Answer(["No answer can be analysed yet, so there are no findings."])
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
    lopsided = is_lopsided(results, judges[0])
    crowds = _crowds(results, judges[0].outcome)
    clauses = _of_people(results, crowds, lopsided=lopsided) if crowds else []
    of_models = _of_models(results, judges[0].outcome, "auc" if lopsided else "accuracy")
    if of_models:
        clauses = [*clauses[:1], "; ".join(of_models)]
    if len(judges) > 1:
        clauses[0] = f'for the outcome "{judges[0].outcome}", {clauses[0]}'
    clauses.append("; ".join(base_rate(results, judge) for judge in judges))
    return [f"{clause[0].upper()}{clause[1:]}." for clause in clauses]


def _of_people(results: Results, crowds: Sequence[str], *, lopsided: bool) -> list[str]:
    individuals = _individuals(results, crowds)
    advised = [test for test in results.found("versus_advice") if test.judge in crowds]
    if lopsided:
        clauses = [_ranking(results, crowds), individuals]
    elif advised and not results.scores:
        clauses = [f"{individuals}, and {_majority(results, crowds)}", _advice(advised)]
    else:
        clauses = [individuals, _majority(results, crowds)]
    if len(crowds) > 1:
        clauses[0] = f"across {len(crowds)} conditions, {clauses[0]}"
    return clauses


def _of_models(results: Results, outcome: str, metric: str) -> list[str]:
    """A clause for each model. One alone is also set against the crowd that had the same condition."""
    test, write = ("delong", AREA) if metric == "auc" else ("mcnemar", percent)
    answered = _models(results, outcome)
    sources = [source for source in results.evidence.export.sources if set(answered) & set(source.conditions.values())]
    clauses = []
    for source in sources[:MOST_RIVALS]:
        arms = [arm for arm in source.conditions.values() if arm in answered]
        rivals = _scores_as_rivals(results, results.found(test), arms, "the model", write)
        first = results.evidence.export.sources[0]
        pairs = [(first.conditions.get(name), arm) for name, arm in source.conditions.items()]
        tests = [turned(each, -1) for each in results.found(test) if (each.judge, each.versus) in pairs]
        if tests and len(sources) == 1:
            rivals["the crowd"] = tests
        figure = span([results.value(judge=arm, metric=metric) for arm in arms], write)
        did = f"had an AUC of {figure}" if metric == "auc" else f"was right {figure} of the time"
        clauses.append(f"the language model {source.name} {did}{against(rivals, write, who='the model')}")
    return clauses


def _crowds(results: Results, outcome: str) -> list[str]:
    return [crowd.name for crowd in results.evidence.of_people if crowd.outcome == outcome]


def _models(results: Results, outcome: str) -> list[str]:
    return [
        judge.name for judge in results.evidence.answered if judge.outcome == outcome and judge.name in results.models
    ]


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


def _advice(tests: Sequence[Any]) -> str:
    accuracy = span([test.first for test in tests], percent)
    return f"with advice, people were right {accuracy} of the time{against({'the advice alone': tests}, percent)}"


def _against_scores(
    results: Results, tests: Sequence[Any], crowds: Sequence[str], who: str, write: Callable[[float], str]
) -> str:
    return against(_scores_as_rivals(results, tests, crowds, who, write), write, who=who)


def _scores_as_rivals(
    results: Results, tests: Sequence[Any], crowds: Sequence[str], who: str, write: Callable[[float], str]
) -> dict[str, list[Any]]:
    """Each score's tests, under a name that says so if they are not of all its cases."""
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
    return rivals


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
        title="Each judge, and the baseline.",
        caption="Lines are 95% intervals, and a dotted line is what can be scored without looking at a case. Intervals "
        "that overlap can still differ, as the judges share their cases.",
        alt=" ".join(f"{panel.axis}: {panel.describe()}." for panel in panels),
    )


def _accuracy_marks(results: Results, outcome: str) -> list[Mark]:
    crowds = _crowds(results, outcome)
    metrics = {"Individuals": "individual_mean_accuracy", "Crowd": "accuracy"}
    if not results.scores:
        metrics["Advice"] = "advice_accuracy"
    marks = []
    for kind, metric in metrics.items():
        for crowd in crowds:
            marks.append(Mark.of(_row(kind, crowd, crowds), results.estimate(judge=crowd, metric=metric), kind))
    return _known([*marks, *_score_marks(results, outcome, "accuracy")])


def _ranking_marks(results: Results, outcome: str) -> list[Mark]:
    crowds = _crowds(results, outcome)
    marks = []
    for kind, metric in {"Individuals": "individual_mean_auc", "Crowd": "auc"}.items():
        for crowd in crowds:
            marks.append(Mark.of(_row(kind, crowd, crowds), results.estimate(judge=crowd, metric=metric), kind))
    return _known([*marks, *_score_marks(results, outcome, "auc")])


def _score_marks(results: Results, outcome: str, metric: str) -> list[Mark]:
    scores = [score.name for score in results.scores if score.outcome == outcome]
    kinds = dict.fromkeys(_models(results, outcome), "Model") | dict.fromkeys(scores, "Score")
    return [Mark.of(name, results.estimate(judge=name, metric=metric), kind) for name, kind in kinds.items()]


def _row(kind: str, crowd: str, crowds: Sequence[str]) -> str:
    if len(crowds) == 1:
        return kind
    return crowd if len(crowds) > MOST_ROWS_APART else f"{kind}, {crowd}"


def _known(marks: Sequence[Mark]) -> list[Mark]:
    return [mark for mark in marks if mark.value >= 0]


def _commoner(rate: float) -> str:
    return "yes" if rate > 0.5 else "no"
