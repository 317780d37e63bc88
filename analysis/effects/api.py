"""`laybench.effect`."""

from typing import Literal

import pandas as pd

from analysis.api import Names, Seed, Source, public
from analysis.effects import conditional
from analysis.effects.plan import Plan
from analysis.effects.report import INSTALL, NOT_ASKED, build_report
from analysis.effects.run import Results, estimate_effects
from analysis.effects.sample import load_sample
from analysis.models.columns import Columns
from analysis.models.options import DateOrder, Horizon, Jobs, Values, When
from analysis.progress import progress
from analysis.result import Result
from analysis.tables import read_table


@public
def effect(
    table: Source,
    *,
    treatment: str,
    outcome: Names,
    treated: Values = (),
    yes: Values = (),
    no: Values = (),
    predictors: Names = (),
    exclude: Names = (),
    id: str | None = None,
    group: str | None = None,
    baseline: str | None = None,
    time: str | None = None,
    horizon: Horizon | None = None,
    expect_near_perfect: bool = False,
    missing: Values = (),
    encoding: str = "utf-8",
    estimand: Literal["ate", "att"] = "ate",
    by: str | None = None,
    within: str | None = None,
    propensity_model: Literal["best", "logistic", "forest", "network"] = "best",
    outcome_model: Literal["best", "logistic", "boosting", "forest"] = "best",
    folds: int = 5,
    later: str | None = None,
    test_from: When | None = None,
    date_order: DateOrder | None = None,
    vary: Names = (),
    no_conditional: bool = False,
    jobs: Jobs | None = None,
    seed: Seed = 2018,
) -> Result:
    """Estimate what a treatment does to one or more outcomes.

    Args:
        table: The cases, as a DataFrame or the path of a file.
        treatment: The column that says who was treated: 1 and 0, yes and no, or true and false.
        outcome: The columns to explain, each yes or no, or continuous.
        treated: The treatment's values that mean treated, if it is coded in another way.
        yes: The outcomes' values that mean yes, if they are coded in another way.
        no: Their values that mean no, if there are more of them than of those.
        predictors: The columns to adjust for, where * matches any text. Each must precede the treatment. By default,
            all that have no other part.
        exclude: Columns not to adjust for.
        id: The column that identifies a person, by which the folds and intervals are clustered.
        group: A column of groups to report effects by, from the shared models.
        baseline: The column of an existing score, which `within` is by default.
        time: The column of times to the event, or else to the end of follow-up.
        horizon: Count only the events within this time.
        expect_near_perfect: Accept predictors that all but settle an outcome.
        missing: Codes for a missing value, each as VALUE or "COLUMN=VALUE".
        encoding: The encoding of a CSV or TSV file.
        estimand: "ate" for the average effect on everyone, or "att" for that on the treated.
        by: A column whose values get wholly separate models.
        within: A column of risk levels or scores to report effects by.
        propensity_model: The model of the treatment. The best has the least held-out log loss.
        outcome_model: The model of each outcome. The best is logistic or boosting.
        folds: The number of cross-fitting folds, from 2 to 20.
        later: A column of dates or numbers, to split in time and not in folds.
        test_from: With `later`, the first date or number to estimate on.
        date_order: How to read a date such as 01/02/2024, if no other date settles it.
        vary: The predictors for conditional effects. By default, the six that the forest uses most.
        no_conditional: Leave out the conditional effects.
        jobs: The cores to use. The results are the same.
        seed: The seed of every random draw.
        out: A folder to write the results to.

    Returns:
        The tables `effects`, `buckets`, `balance`, `models` and, if EconML is installed, `conditional`.
    """
    columns = Columns(
        outcomes=outcome,
        yes=yes,
        no=no,
        predictors=predictors,
        exclude=exclude,
        id=id,
        group=group,
        baseline=baseline,
        time=time,
        horizon=horizon,
        expect_near_perfect=expect_near_perfect,
    )
    plan = Plan(
        treatment=treatment,
        treated=treated,
        estimand=estimand,
        by=by,
        within=within,
        propensity_model=propensity_model,
        outcome_model=outcome_model,
        folds=folds,
        date=later,
        test_from=test_from,
        date_order=date_order,
        seed=seed,
    )
    with progress("Reading"):
        sample = load_sample(read_table(table, encoding=encoding, missing=missing), columns, plan)
        varied = conditional.to_vary(sample.cases, vary)
    results = estimate_effects(sample, jobs=jobs)
    conditional_effects = NOT_ASKED if no_conditional else _conditional_effects(results, varied, jobs)
    with progress("Drawing the report"):
        return Result.of_report(build_report(results, conditional_effects), details=results)


def _conditional_effects(results: Results, vary: list[str], jobs: int | None) -> pd.DataFrame | str:
    if not conditional.available():
        return INSTALL
    return conditional.conditional_effects(results, vary=vary, jobs=jobs)
