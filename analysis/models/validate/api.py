"""`laybench.model_validate`."""

from functools import partial
from typing import Annotated

from pydantic import Field

from analysis.api import Names, Seed, Source, public
from analysis.direction import HigherMeans
from analysis.errors import InputError, option
from analysis.models.columns import Columns
from analysis.models.options import DateOrder, Horizon, Share, Values, When, with_shared_arguments
from analysis.models.validate.fitting import Protocol
from analysis.models.validate.holdout import Holdout, divide
from analysis.models.validate.report import build_report, save_models
from analysis.models.validate.run import validate
from analysis.models.validate.summary import result_tables
from analysis.result import Result
from analysis.tables import read_tables


@public
@with_shared_arguments
def model_validate(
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
    by: Names = (),
    test_share: Share | None = None,
    later: str | None = None,
    test_from: When | None = None,
    test: Source | None = None,
    date_order: DateOrder | None = None,
    enter: Share = 0.1,
    stay: Share = 0.05,
    keep: Share = 0.7,
    bootstraps: Annotated[int, Field(ge=10, le=100_000)] = 1000,
    folds: Annotated[int, Field(ge=2, le=20)] = 10,
    top: Share = 0.1,
    severity_ratio: Annotated[float, Field(ge=1e-4, le=1e4)] | None = None,
    seed: Seed = 2018,
) -> Result:
    """Select predictors by bootstrap, fit a ridge model, and test it on other people.

    Args:
        by: Fit a model for each combination of these columns' values.
        test_share: The share of the people to test on, by default 0.3.
        later: Test on the latest people by this column of dates or numbers.
        test_from: With `later`, the first date or number to test on.
        test: A second table to test on.
        date_order: How to read a date such as 01/02/2024, if no other date settles it.
        enter: A term enters below this p.
        stay: It is significant in a bootstrap sample below this p.
        keep: It is kept if it is significant in this share of the samples.
        bootstraps: The samples in each round.
        folds: The folds for tuning the ridge.
        top: The share of the cases that counts as high risk.
        severity_ratio: For Hand's H, a false positive's likeliest cost over a false negative's.

    Returns:
        The tables `estimates`, `tests`, `predictions`, `calibration`, `selection` and `tuning`. Its folder also has
        each model as JSON.
    """
    if test_from and not later:
        raise InputError(f"{option('test_from')} needs {option('later')}, which names the column of dates.")
    ways = [way for way in (test, test_from, test_share) if way is not None]
    if len(ways) > 1 or (later and test is not None):
        raise InputError(
            f"Choose the test rows in one way: {option('test_share')}, {option('later')} with {option('test_from')}, "
            f"or {option('test')}."
        )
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
    tables = read_tables({"cases": table, "test cases": test}, encoding=encoding, missing=missing)
    holdout = Holdout(
        share=test_share or Holdout.share,
        later=later,
        start=test_from,
        date_order=date_order,
        second=tables.get("test cases"),
        seed=seed,
    )
    protocol = Protocol(enter=enter, stay=stay, keep=keep, samples=bootstraps, folds=folds, seed=seed)
    validation = validate(divide(tables["cases"], columns, holdout, by=by), protocol, severity=severity_ratio, top=top)
    estimates, tests = result_tables(validation)
    report = build_report(validation, estimates, tests)
    return Result.of_report(report, details=validation, more_files=partial(save_models, validation))
