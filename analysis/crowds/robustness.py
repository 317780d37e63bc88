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
    """Whether the main analysis is the paper's, over blocks. If a crowd has few blocks, it pools the cases."""
    return min((crowd.cases["block"].nunique() for crowd in evidence.answered), default=0) >= ENOUGH_BLOCKS


def robustness(evidence: Evidence, margin: float | None) -> pd.DataFrame:
    """A row per question and variant. Its `verdict` has `changed` if it is not that of the variant "main"."""
    rows: list[Row] = []
    for variant in _variants(evidence, margin):
        for question in variant.questions:
            test = attempt(question.run)
            if not test["problem"]:
                place = question._asdict() | {"variant": variant.name, "cutoff": variant.cutoff}
                rows.append(place | test | {"verdict": _verdict(question, test)})
    table = pd.DataFrame(rows, columns=COLUMNS)
    main = table.loc[table["variant"] == "main", [*KEYS, "verdict"]].rename(columns={"verdict": "main"})
    table = table.merge(main, on=KEYS)
    return table.assign(changed=table["verdict"] != table["main"])[COLUMNS]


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
    blocks = over_blocks(evidence)
    yield Variant("main", _questions(evidence, margin, blocks=blocks))
    if any((crowd.cases["score"] == 0.5).any() for crowd in evidence.crowds):
        tied = replace(evidence, crowds=[crowd.saying_yes_from(0.5) for crowd in evidence.crowds])
        yield Variant("ties_as_yes", _questions(tied, margin, blocks=blocks))
    yield Variant("pooled" if blocks else "blocks", _questions(evidence, margin, blocks=not blocks))
    yield Variant("paired", _gaps_over_blocks(evidence, [*evidence.answered, *evidence.scores], paired=True))

    everyone = put_back(evidence.people, evidence.export)
    if not everyone["analysed"].equals(evidence.people["analysed"]):
        resampler = evidence.resampler
        widened = Evidence.gather(evidence.export, everyone, resamples=resampler.resamples, seed=resampler.seed)
        yield Variant("excluded_put_back", _questions(widened, margin, blocks=blocks))

    gaps = _gaps_over_blocks if blocks else _pooled_gaps
    for score in evidence.scores:
        for cutoff in _cutoffs(score):
            moved = replace(evidence, scores=[score.saying_yes_from(cutoff)])
            yield Variant(
                "cutoff", chain(_against_scores(moved, margin, blocks=blocks), gaps(moved, moved.scores)), cutoff
            )


def _questions(evidence: Evidence, margin: float | None, *, blocks: bool) -> Iterator[Question]:
    yield from _against_scores(evidence, margin, blocks=blocks)
    between = comparisons.between_judges if blocks else contrasts.between_judges
    for crowd, other in evidence.between_conditions():
        yield Question(partial(between, crowd, other), "conditions", crowd.name, other.name)
    gaps = _gaps_over_blocks if blocks else _pooled_gaps
    yield from gaps(evidence, [*evidence.answered, *evidence.scores])


def _against_scores(evidence: Evidence, margin: float | None, *, blocks: bool) -> Iterator[Question]:
    between = comparisons.between_judges if blocks else contrasts.between_judges
    below = comparisons.individuals_below if blocks else partial(contrasts.individuals_versus, alternative="less")
    for crowd, score in evidence.against_scores():
        yield Question(partial(between, crowd, score), "crowd", crowd.name, score.name)
        yield Question(partial(below, evidence, crowd, score), "individuals", crowd.name, score.name)
        if margin:
            yield Question(partial(contrasts.equivalent, crowd, score, margin), "equivalence", crowd.name, score.name)


def _gaps_over_blocks(evidence: Evidence, judges: Sequence[Judge], *, paired: bool = False) -> Iterator[Question]:
    for judge, pair, metric in product(judges, evidence.group_pairs, ERROR_RATES):
        run = partial(comparisons.between_groups, judge, metric, pair, paired=paired)
        yield Question(run, "gap", judge.name, metric=metric, group=pair[0], versus_group=pair[1])


def _pooled_gaps(evidence: Evidence, judges: Sequence[Judge]) -> Iterator[Question]:
    for judge in judges:
        for (metric, pair), gap in evidence.evaluation.gaps(judge, ERROR_RATES, evidence.group_pairs).items():
            yield Question(gap.test, "gap", judge.name, metric=metric, group=pair[0], versus_group=pair[1])
