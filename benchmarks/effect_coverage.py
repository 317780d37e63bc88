"""Do the intervals of `effect` hold a planted effect, even with one model wrong? And what of NSW and CPS?

python benchmarks/effect_coverage.py [SEEDS]

Each seed draws a new treatment and outcome for all the bundled defendants, and runs the default models. A wrong model
sees only sex and degree, and so misses the confounders.
"""

import sys
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))

from analysis.effects.estimators import average_effects
from analysis.effects.invented import OUTCOME, TREATMENT, chances, covariates, invent
from analysis.effects.run import estimate_effects
from analysis.errors import InputError
from analysis.models.parallel import run_all
from tests.analysis.effects.worlds import DEFENDANTS, LINEAR, nsw, sample_of


def one_seed(people: pd.DataFrame, seed: int) -> pd.DataFrame:
    frame, effect = invent(people, seed=seed), chances(people)["effect"]
    with TemporaryDirectory() as folder:
        samples = [
            sample_of(frame, folder, outcomes=[OUTCOME], treatment=TREATMENT, seed=seed, **choices)
            for choices in ({}, {"columns": {"predictors": ["sex", "degree"]}, **LINEAR})
        ]
    with redirect_stderr(StringIO()):
        right, wrong = (estimate_effects(sample, jobs=1).parts["all"].scored[OUTCOME] for sample in samples)
    models = {
        "both fitted": (right, right),
        "propensity wrong": (wrong, right),
        "outcome wrong": (right, wrong),
        "both wrong": (wrong, wrong),
    }
    return pd.concat(
        average_effects(
            outcome=right.outcome,
            treated=right.treated,
            propensity=first.propensity,
            if_untreated=second.if_untreated,
            if_treated=second.if_treated,
            estimand=estimand,
        ).assign(models=name, truth=truth)
        for estimand, truth in (("ate", effect.mean()), ("att", effect[right.treated].mean()))
        for name, (first, second) in models.items()
    )


def experiment() -> None:
    for controls, estimand in (("nsw", "ate"), ("cps", "att"), ("cps", "ate")):
        with TemporaryDirectory() as folder:
            sample = sample_of(nsw(controls), folder, outcomes=["re78"], treatment="treat", estimand=estimand)
        print(f"\n{controls.upper()} controls, {estimand.upper()}. The experiment found $1,794.")
        try:
            print(estimate_effects(sample).effects[["method", "value", "low", "high"]].round().to_string(index=False))
        except InputError as refusal:
            print(refusal)


if __name__ == "__main__":
    seeds, people = int(sys.argv[1]) if len(sys.argv) > 1 else 200, covariates(DEFENDANTS)
    runs = pd.concat(run_all(one_seed, [(people, seed) for seed in range(seeds)], "Seeds"))
    runs = runs[(runs["models"] == "both fitted") | (runs["method"] == "aipw")]
    runs["bias"], runs["covered"] = runs["value"] - runs["truth"], runs["truth"].between(runs["low"], runs["high"])
    summary = runs.groupby(["estimand", "models", "method"], sort=False).agg(
        truth=("truth", "mean"),
        bias=("bias", "mean"),
        spread=("bias", "std"),
        stated_error=("error", "mean"),
        coverage=("covered", "mean"),
    )
    print(f"Over {seeds} seeds, in points and percent:\n{(100 * summary).round(2)}")
    experiment()
