"""The headline tests again, under each choice that could have been made another way."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from analysis.crossed import ENOUGH_BLOCKS
from analysis.crowds import comparisons, contrasts
from analysis.crowds.evidence import Evidence
from analysis.crowds.fairness import ERROR_RATES, gaps
from analysis.crowds.judges import Judge
from analysis.crowds.rows import Row, attempt
from analysis.crowds.sample import put_back
from analysis.inference import ALPHA, Test

KEYS = ["question", "judge", "versus", "metric", "group", "versus_group"]
COLUMNS = [*KEYS, "variant", "cutoff", "difference", "low", "high", "p", "verdict", "changed"]
CUTOFF_COLUMNS = ["judge", "cutoff", "metric", "value", "low", "high"]
MOST_CUTOFFS = 20

Question = tuple[tuple[str, ...], Callable[[], Test]]


def over_blocks(evidence: Evidence) -> bool:
    """Whether the main analysis is the paper's, over blocks. If a crowd has few blocks, it pools the cases."""
    return min((crowd.cases["block"].nunique() for crowd in evidence.answered), default=0) >= ENOUGH_BLOCKS


def robustness(evidence: Evidence, margin: float | None) -> pd.DataFrame:
    """A row per question and variant. Its `verdict` has `changed` if it is not that of the variant "main"."""
    rows: list[Row] = []
    for variant, cutoff, questions in _variants(evidence, margin):
        for key, run in questions:
            if not (test := attempt(run))["problem"]:
                found = "equivalent" if key[0] == "equivalence" else "higher" if test["difference"] > 0 else "lower"
                verdict = found if test["p"] < ALPHA else "unclear"
                rows.append(dict(zip(KEYS, key, strict=True), variant=variant, cutoff=cutoff, verdict=verdict) | test)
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
        for metric, draws in evidence.measure(score.saying_yes_from(cutoff), comparisons.BY_GROUP).items()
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


def _variants(evidence: Evidence, margin: float | None) -> Iterator[tuple[str, float, Iterator[Question]]]:
    blocks = over_blocks(evidence)
    ask = partial(_questions, margin=margin, blocks=blocks)
    yield "main", np.nan, ask(evidence)
    if any((crowd.cases["score"] == 0.5).any() for crowd in evidence.crowds):
        tied = replace(evidence, crowds=[crowd.saying_yes_from(0.5) for crowd in evidence.crowds])
        yield "ties_as_yes", np.nan, ask(tied)
    yield "pooled" if blocks else "blocks", np.nan, ask(evidence, blocks=not blocks)
    yield "paired", np.nan, (each for each in ask(evidence, blocks=True, paired=True) if each[0][0] == "gap")
    if not (everyone := put_back(evidence.people, evidence.export))["analysed"].equals(evidence.people["analysed"]):
        resampling = {"resamples": evidence.resampler.resamples, "seed": evidence.resampler.seed}
        yield "excluded_put_back", np.nan, ask(Evidence.gather(evidence.export, everyone, **resampling))
    for score in evidence.scores:
        for cutoff in _cutoffs(score):
            questions = ask(replace(evidence, scores=[score.saying_yes_from(cutoff)]), only=score.name)
            yield "cutoff", cutoff, questions


def _questions(
    evidence: Evidence, *, margin: float | None, blocks: bool, paired: bool = False, only: str | None = None
) -> Iterator[Question]:
    """The headline tests, or those that involve the score named `only`."""

    def accuracy(question: str, judge: Judge, other: Judge) -> tuple[str, ...]:
        return question, judge.name, other.name, "accuracy", "all", ""

    between = comparisons.between_judges if blocks else contrasts.between_judges
    below = comparisons.individuals_below if blocks else partial(contrasts.individuals_versus, alternative="less")
    for crowd, score in evidence.against_scores():
        yield accuracy("crowd", crowd, score), partial(between, crowd, score)
        yield accuracy("individuals", crowd, score), partial(below, evidence, crowd, score)
        if margin:
            yield accuracy("equivalence", crowd, score), partial(contrasts.equivalent, crowd, score, margin)
    for crowd, other in () if only else evidence.between_conditions():
        yield accuracy("conditions", crowd, other), partial(between, crowd, other)
    for judge in evidence.scores if only else (*evidence.answered, *evidence.scores):
        pooled = {} if blocks else gaps(evidence, judge, ERROR_RATES)
        for pair, metric in product(evidence.group_pairs, ERROR_RATES):
            by_block = partial(comparisons.between_groups, judge, metric, pair, paired=paired)
            yield ("gap", judge.name, "", metric, *pair), by_block if blocks else pooled[metric, pair].test
