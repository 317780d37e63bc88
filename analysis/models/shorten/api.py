"""`laybench.model_shorten`."""

from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from analysis.api import Names, Seed, Source, public
from analysis.direction import HigherMeans
from analysis.errors import InputError, option
from analysis.models.cases import load_cases
from analysis.models.columns import Columns
from analysis.models.options import Horizon, Jobs, Share, Values, with_shared_arguments
from analysis.models.shorten.report import build_report, save_models
from analysis.models.shorten.run import Protocol, shorten
from analysis.progress import progress
from analysis.result import Result
from analysis.tables import read_table


@public
@with_shared_arguments
def model_shorten(
    table: Source,
    *,
    outcome: Names,
    yes: Values = (),
    no: Values = (),
    predictors: Names = (),
    exclude: Names = (),
    id: str | None = None,
    group: str | None = None,
    baseline: str | None = None,
    higher_means: HigherMeans | None = None,
    time: str | None = None,
    horizon: Horizon | None = None,
    expect_near_perfect: bool = False,
    missing: Values = (),
    encoding: str = "utf-8",
    items: Annotated[int, Field(ge=1)] | None = None,
    one_se: bool = False,
    margin: Annotated[float, Field(gt=0, lt=0.5)] | None = None,
    sheet: Literal["lasso", "elastic-net", "stepwise"] = "lasso",
    cutoff: Share = 0.5,
    test_share: Annotated[float, Field(ge=0.1, le=0.9)] = 0.5,
    folds: Annotated[int, Field(ge=3, le=20)] = 10,
    resamples: Annotated[int, Field(ge=10, le=2000)] = 100,
    jobs: Jobs | None = None,
    seed: Seed = 2018,
) -> Result:
    """Make a brief version of an instrument, and test it against the full one.

    Args:
        items: The number of items to keep, in place of the cross-validated number.
        one_se: Keep fewer items, by the greatest penalty within one standard error of the best.
        margin: The largest loss of AUC that counts as "as good".
        sheet: The model that becomes the scoring sheet.
        cutoff: The probability above which a score says yes.
        test_share: The share of the people to hold out.
        folds: The folds for choosing the penalty.
        resamples: The bootstrap samples for stability.
        jobs: The cores to use. The results do not depend on it.

    Returns:
        The tables `estimates`, `tests`, `coefficients`, `stability`, `paths`, `predictions` and `sheet`. Its folder
        also has each model as JSON, and the sheet to print.
    """
    if items and one_se:
        raise InputError(f"{option('items')} and {option('one_se', True)} both set the penalty. Give one of them.")
    columns = Columns(
        outcomes=outcome,
        yes=yes,
        no=no,
        predictors=predictors,
        exclude=exclude,
        id=id,
        group=group,
        baseline=baseline,
        higher_means=higher_means,
        time=time,
        horizon=horizon,
        expect_near_perfect=expect_near_perfect,
    )
    source = read_table(table, encoding=encoding, missing=missing)
    protocol = Protocol(
        items=items,
        one_error=one_se,
        sheet=sheet,
        margin=margin,
        cutoff=cutoff,
        test_share=test_share,
        folds=folds,
        resamples=resamples,
        seed=seed,
    )
    found = shorten(load_cases(source, columns), protocol, jobs=jobs)
    with progress("Writing the report"):
        report = build_report(found)
    return Result.of_report(report, details=found, more_files=partial(save_models, found))
