"""How often the report's 95% intervals hold the truth, in simulated studies.

Cases differ in how telling they are, people in their noise and leaning, and both conditions meet the same cases. The
truth is each statistic's value in one study of thousands of blocks.
"""

import argparse
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.crossed import crossed_mean
from analysis.crowds.crowd_size import chance_majority_is_right
from analysis.crowds.estimates import median_accuracy
from analysis.crowds.probability import mean_auc, mean_brier
from analysis.crowds.voters import RATES, influences, with_voters
from analysis.evaluation import Judge
from analysis.inference import Estimate, Test, Untestable, auc_interval, delong, mcnemar
from analysis.metrics import METRICS
from analysis.progress import track
from analysis.resampling import Resampler

TRIALS = 50
MEASURED = [
    METRICS[name] for name in ("accuracy", "auc", "d_prime", "false_positive_rate", "positive_predictive_value")
]
FPR = METRICS["false_positive_rate"]


@dataclass(frozen=True)
class Design:
    blocks: int
    people: int  # per block and condition
    cases: int = TRIALS  # per block; if there are more, each person meets a random TRIALS of them

    def __str__(self) -> str:
        return f"{self.blocks}×{self.cases}×{self.people}"


DESIGNS = [Design(20, 20), Design(5, 10), Design(3, 8), Design(1, 20), Design(1, 3), Design(1, 50, cases=1000)]


def simulate(design: Design, random: np.random.Generator) -> tuple[pd.DataFrame, list[pd.DataFrame]]:
    """The cases with a score's predictions, and each condition's answers."""
    size = design.blocks * design.cases
    first = random.random(size) < 0.55
    risk = random.normal(0.4 * first - 0.25, 1)
    score = np.clip(np.round(4.6 + 2 * (risk + random.normal(0, 0.6, size))), 1, 10)
    outcome = random.random(size) < expit(1.1 * risk)
    cases = pd.DataFrame({"block": np.arange(size) // design.cases, "first": first, "outcome": outcome, "score": score})
    seen = risk + random.normal(0, 0.6, size)
    block = np.repeat(np.arange(design.blocks), design.people)[:, None]
    conditions = []
    for noise in (1.0, 0.8):
        case = block * design.cases + random.random((block.size, design.cases)).argsort()[:, :TRIALS]
        leaning, own_noise = random.normal(0, 0.4, block.shape), noise * random.lognormal(0, 0.5, block.shape)
        belief = (seen + random.normal(0, 0.2, size))[case] + leaning + own_noise * random.normal(size=case.shape)
        columns = {"block": block, "participant": np.arange(block.size)[:, None], "case": case}
        columns |= {"probability": expit(belief), "answer": belief > 0, "outcome": outcome[case]}
        answers = pd.DataFrame({name: np.broadcast_to(column, case.shape).ravel() for name, column in columns.items()})
        conditions.append(answers.assign(correct=answers["answer"] == answers["outcome"]))
    return cases.assign(predicted=score >= 5), conditions


def intervals(design: Design, random: np.random.Generator, resampler: Resampler) -> dict[str, Estimate | Test]:
    cases, (answers, others) = simulate(design, random)
    mean = crossed_mean(answers["correct"], answers)
    score_right = (cases["predicted"] == cases["outcome"]).to_numpy()
    found: dict[str, Estimate | Test] = {
        "Individuals: mean accuracy": mean.estimate(),
        "Individuals: median accuracy": median_accuracy(answers, mean, "pooled"),
        "Individuals: mean AUC": mean_auc(answers).estimate(),
        "Individuals: mean Brier score": mean_brier(answers).estimate(),
        "Individuals: between conditions": (mean - crossed_mean(others["correct"], others)).test(),
        "Individuals less the score": crossed_mean(
            answers["correct"] * 1 - score_right[answers["case"]], answers
        ).test(),
    }
    crowd, other = (_crowd(cases, each) for each in (answers, others))
    cases = cases.loc[crowd.index]
    votes = influences(answers.astype({"answer": float}))
    for name, estimate in resampler.estimates(MEASURED, crowd).items():
        found[f"Crowd: {name}"] = with_voters(estimate, name, Judge("", crowd), votes) if name in RATES else estimate
    block_mean = resampler.over_blocks([FPR], crowd)[FPR.name].estimate()
    found["Crowd: false_positive_rate, block mean"] = with_voters(block_mean, FPR.name, Judge("", crowd), votes)
    if design.cases == TRIALS and design.people >= 4:
        right = answers.groupby("case")["correct"].sum()
        chances = chance_majority_is_right(right=right, votes=np.full(len(right), design.people), size=4)
        found["Crowd of four: accuracy"] = resampler.mean(pd.Series(chances)).estimate()
    found["Score: auc"] = auc_interval(score=cases["score"], outcome=cases["outcome"])
    right = [judge["predicted"] == judge["outcome"] for judge in (crowd, cases)]
    found["Crowd less the score: accuracy"] = mcnemar(first=right[0], second=right[1])
    found["Crowd less the score: auc"] = delong(first=crowd["score"], second=cases["score"], outcome=cases["outcome"])
    ours, theirs = (
        [resampler.pooled([FPR], judge[judge["first"] == first], of_group=True)[FPR.name] for first in (True, False)]
        for judge in (crowd, other)
    )
    with suppress(Untestable):  # the report would leave it out, and say why
        found["Gap between groups"] = (ours[0] - ours[1]).test()
        found["Group: false_positive_rate"] = with_voters(
            ours[1].estimate(), FPR.name, Judge("", crowd[~crowd["first"]]), votes
        )
        found["Change in the gap between conditions"] = ((ours[0] - ours[1]) - (theirs[0] - theirs[1])).test()
    return found


def _crowd(cases: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    share = answers.groupby("case")["answer"].mean()
    return cases.loc[share.index].assign(score=share, predicted=share > 0.5)


def coverage(design: Design, studies: int, random: np.random.Generator) -> dict[str, float]:
    huge = replace(design, blocks=2_000_000 // (design.people * TRIALS))
    truths = intervals(huge, random, Resampler(pd.RangeIndex(huge.blocks * huge.cases), resamples=2))
    resampler, held = Resampler(pd.RangeIndex(design.blocks * design.cases)), defaultdict(list)
    for _ in track(range(studies), str(design)):
        for name, found in intervals(design, random, resampler).items():
            truth = truths[name]
            held[name].append(found.low <= (truth.difference if isinstance(truth, Test) else truth.value) <= found.high)
    return {name: 100 * float(np.mean(flags)) for name, flags in held.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=600, help="per design")
    studies, random = parser.parse_args().studies, np.random.default_rng(2018)
    table = pd.DataFrame({str(design): coverage(design, studies, random) for design in DESIGNS})
    print("Coverage in percent, by blocks × cases per block × people per block and condition")
    print(table.round(1).to_string(na_rep="–"))
    figures = table.stack().dropna()
    print(
        f"{figures.between(93, 97).sum()} of {len(figures)} lie from 93 to 97, and their mean is {figures.mean():.1f}."
    )
    print(f"Chance alone moves each by up to {196 * (0.95 * 0.05 / studies) ** 0.5:.1f} in {studies:,} studies.")


if __name__ == "__main__":
    main()
