"""The headline tests again, under each choice that could have been made another way."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.crowds import comparisons, contrasts
from analysis.crowds.evidence import Evidence
from analysis.crowds.fairness import ERROR_RATES
from analysis.crowds.judges import ENOUGH_BLOCKS
from analysis.crowds.rows import Row, attempt
from analysis.evaluation import Judge
from analysis.export.format import ALL
from analysis.inference import ALPHA, Test
from analysis.sample import put_back

KEYS = ["question", "judge", "versus", "metric", "group", "versus_group"]
COLUMNS = [*KEYS, "variant", "cutoff", "difference", "low", "high", "p", "verdict", "changed"]
CUTOFF_COLUMNS = ["judge", "cutoff", "metric", "value", "low", "high"]
MOST_CUTOFFS = 20
OF_THE_PAPER = ("paired", "blocks_ties_as_yes")  # the variants of "blocks". All the others vary "main".


class Question(NamedTuple):
    """A headline test: how to `run` it, and then the columns of robustness.csv that name it."""

    run: Callable[[], Test]
    question: str
    judge: str
    versus: str = ""
    metric: str = "accuracy"
    group: str = ALL
    versus_group: str = ""


class Variant(NamedTuple):
    name: str
    questions: Iterable[Question]
    cutoff: float = np.nan


def over_blocks(evidence: Evidence) -> bool:
    """Whether every crowd has enough blocks for the paper's means over them."""
    return min((crowd.cases["block"].nunique() for crowd in evidence.of_people), default=0) >= ENOUGH_BLOCKS


def robustness(evidence: Evidence, margin: float | None) -> pd.DataFrame:
    """A row per question and variant. Its `verdict` has `changed` if it is not that of the variant that it varies."""
    rows: list[Row] = []
    for variant in _variants(evidence, margin):
        for question in variant.questions:
            test = attempt(question.run)
            if not test["problem"]:
                place = question._asdict() | {"variant": variant.name, "cutoff": variant.cutoff}
                rows.append(place | test | {"verdict": _verdict(question, test)})
    table = pd.DataFrame(rows, columns=COLUMNS)
    verdicts = table[[*KEYS, "variant", "verdict"]].rename(columns={"variant": "varies", "verdict": "before"})
    table["varies"] = np.where(table["variant"].isin(OF_THE_PAPER), "blocks", "main")
    table = table.merge(verdicts, on=[*KEYS, "varies"]) if len(table) else table.assign(before="")
    return table.assign(changed=table["verdict"] != table["before"])[COLUMNS]


def by_cutoff(evidence: Evidence) -> pd.DataFrame:
    """Each score's accuracy and error rates at each of its cut-offs."""
    rows = (
        {"judge": score.name, "cutoff": cutoff, "metric": metric, **vars(draws.estimate())}
        for score in evidence.scores
        for cutoff in _cutoffs(score)
        for metric, draws in evidence.evaluation.draws(score.saying_yes_from(cutoff), comparisons.BY_GROUP).items()
    )
    return pd.DataFrame(rows, columns=CUTOFF_COLUMNS)


def _cutoffs(score: Judge) -> list[float]:
    """Every value that splits the cases. A finer score is tried at its deciles and at the study's own cut-off."""
    scores = score.cases["score"]
    values = np.unique(scores)[1:]
    if values.size > MOST_CUTOFFS:
        deciles = np.quantile(scores, np.arange(1, 10) / 10, method="higher")
        values = np.intersect1d(values, [*deciles, scores[score.cases["predicted"]].min()])
    return values.tolist()


def _verdict(question: Question, test: Row) -> str:
    if test["p"] >= ALPHA:
        return "unclear"
    if question.question == "equivalence":
        return "equivalent"
    return "higher" if test["difference"] > 0 else "lower"


def _variants(evidence: Evidence, margin: float | None) -> Iterator[Variant]:
    has_ties = any(crowd.cases["tied"].any() for crowd in evidence.crowds)
    tied = replace(evidence, crowds=[_with_ties_as_yes(crowd) for crowd in evidence.crowds])
    yield Variant("main", _questions(evidence, margin))
    if has_ties:
        yield Variant("ties_as_yes", _questions(tied, margin))

    everyone = put_back(evidence.people, evidence.export)
    if not everyone["analysed"].equals(evidence.people["analysed"]):
        resampler = evidence.resampler
        widened = Evidence.gather(evidence.export, everyone, resamples=resampler.resamples, seed=resampler.seed)
        yield Variant("excluded_put_back", _questions(widened, margin))

    yield Variant("blocks", _questions_over_blocks(evidence.without_models()))
    yield Variant("paired", _gaps_over_blocks(evidence, [*evidence.of_people, *evidence.scores], paired=True))
    if has_ties:
        yield Variant("blocks_ties_as_yes", _questions_over_blocks(tied.without_models()))

    for score in evidence.scores:
        for cutoff in _cutoffs(score):
            moved = replace(evidence, scores=[score.saying_yes_from(cutoff)])
            yield Variant("cutoff", chain(_against_scores(moved, margin), _pooled_gaps(moved, moved.scores)), cutoff)


def _with_ties_as_yes(crowd: Judge) -> Judge:
    return replace(crowd, cases=crowd.cases.assign(predicted=crowd.cases["predicted"] | crowd.cases["tied"]))


def _questions(evidence: Evidence, margin: float | None) -> Iterator[Question]:
    """The main analysis, which pools the cases."""
    yield from _against_scores(evidence, margin)
    for crowd, other in evidence.between_conditions():
        yield Question(partial(contrasts.between_judges, crowd, other), "conditions", crowd.name, other.name)
    yield from _pooled_gaps(evidence, [*evidence.answered, *evidence.scores])


def _against_scores(evidence: Evidence, margin: float | None) -> Iterator[Question]:
    for crowd, score in evidence.against_scores():
        names = crowd.name, score.name
        yield Question(partial(contrasts.between_judges, crowd, score), "crowd", *names)
        if not evidence.is_model(crowd):
            yield Question(partial(contrasts.individuals_versus, evidence, crowd, score), "individuals", *names)
        if margin:
            yield Question(partial(contrasts.equivalent, crowd, score, margin), "equivalence", *names)


def _questions_over_blocks(evidence: Evidence) -> Iterator[Question]:
    """The same questions by the paper's t-tests, all of them two-sided as the main analysis's are."""
    for crowd, score in evidence.against_scores():
        names = crowd.name, score.name
        yield Question(partial(comparisons.between_judges, crowd, score), "crowd", *names)
        yield Question(partial(comparisons.individuals_versus, evidence, crowd, score), "individuals", *names)
    for crowd, other in evidence.between_conditions():
        yield Question(partial(comparisons.between_judges, crowd, other), "conditions", crowd.name, other.name)
    yield from _gaps_over_blocks(evidence, [*evidence.answered, *evidence.scores])


def _gaps_over_blocks(evidence: Evidence, judges: Sequence[Judge], *, paired: bool = False) -> Iterator[Question]:
    for judge, pair, metric in product(judges, evidence.group_pairs, ERROR_RATES):
        run = partial(comparisons.between_groups, judge, metric, pair, paired=paired)
        yield Question(run, "gap", judge.name, metric=metric, group=pair[0], versus_group=pair[1])


def _pooled_gaps(evidence: Evidence, judges: Sequence[Judge]) -> Iterator[Question]:
    for judge in judges:
        for (metric, pair), gap in evidence.evaluation.gaps(judge, ERROR_RATES, evidence.group_pairs).items():
            yield Question(gap.test, "gap", judge.name, metric=metric, group=pair[0], versus_group=pair[1])
