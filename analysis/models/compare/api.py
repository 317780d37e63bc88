"""`laybench.model_compare`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from analysis.api import Names, Seed, Source, listed, public
from analysis.direction import HigherMeans
from analysis.models.columns import Columns
from analysis.models.compare.features import load_sets
from analysis.models.compare.report import build_report
from analysis.models.compare.run import PAPER_LEARNERS, Protocol, compare
from analysis.models.joining import join as join_outcomes
from analysis.models.options import Horizon, Jobs, Values, with_shared_arguments
from analysis.models.subsets import check_size, search_subsets
from analysis.models.training import Tuning
from analysis.progress import progress
from analysis.result import Result
from analysis.tables import read_tables

PAPER_SPLITS = 100
PAPER_TUNING = Tuning(folds=10, repeats=5, most_rows=None)


def _as_entries(sets: Any) -> list[Any]:
    if isinstance(sets, Mapping):
        return [f"{name}={','.join(map(str, listed(members)))}" for name, members in sets.items()]
    return listed(sets)


@public
@with_shared_arguments
def model_compare(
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
    join: Source | None = None,
    learners: Names = PAPER_LEARNERS,
    set: Annotated[Sequence[str], BeforeValidator(_as_entries)] = (),
    demographics: Names = (),
    select: bool = False,
    correlation: Annotated[float, Field(gt=0, le=1)] = 0.9,
    smote: bool = False,
    subsets: bool = False,
    splits: Annotated[int, Field(ge=1, le=1000)] | None = None,
    folds: Annotated[int, Field(ge=2, le=20)] | None = None,
    repeats: Annotated[int, Field(ge=1, le=20)] | None = None,
    full: bool = False,
    jobs: Jobs | None = None,
    seed: Seed = 2018,
) -> Result:
    """Train learners on 80% of the people and test them on the rest, over random splits.

    Args:
        join: A table of outcomes that arrived later, matched on `id`.
        learners: Some of logistic, lda, knn, svm, forest, boosting, elastic-net and network.
        set: Named feature sets, such as {"two": ["age", "priors"]}.
        demographics: Columns to try each feature set without and with.
        select: Also try each set after a correlation filter and feature elimination.
        correlation: The filter's limit.
        smote: Oversample the rarer outcome in the training rows.
        subsets: Also search every subset of up to 12 predictors.
        splits: The number of splits, by default 10.
        folds: The folds for tuning, by default 3.
        repeats: The repeats of those folds, by default 1.
        full: Follow Haarsma et al. (2020): 100 splits, 5 × 10-fold tuning, and `select`.
        jobs: The cores to use. The results do not depend on it.

    Returns:
        The tables `estimates`, `tests`, `splits`, `roc` and `tuning`, and any `selection`, `subsets` and `unmatched`.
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
        higher_means=higher_means,
        time=time,
        horizon=horizon,
        expect_near_perfect=expect_near_perfect,
    )
    tables = read_tables({"cases": table, "outcomes": join}, encoding=encoding, missing=missing)
    source = tables["cases"]
    unmatched = None
    notes: list[str] = []
    if join is not None:
        source, columns, unmatched, notes = join_outcomes(source, tables["outcomes"], columns)
    cases, sets = load_sets(source, columns, named=set, demographics=demographics, select=select or full)
    cases = replace(cases, notes=[*notes, *cases.notes])
    if subsets:
        check_size(list(cases.kinds))

    usual = Protocol(splits=PAPER_SPLITS, tuning=PAPER_TUNING) if full else Protocol()
    tuning = replace(
        usual.tuning, folds=folds or usual.tuning.folds, repeats=repeats or usual.tuning.repeats, smote=smote
    )
    protocol = Protocol(
        learners=",".join(learners).split(","),
        splits=splits or usual.splits,
        tuning=tuning,
        correlation=correlation,
        seed=seed,
    )
    if full:  # so that a near-perfect model is refused in seconds, and not after hours
        compare(cases, sets, replace(protocol, splits=2, tuning=Tuning()), jobs=jobs)
    comparison = compare(cases, sets, protocol, jobs=jobs)
    searched = search_subsets(cases.predictors, cases.outcome, comparison.tested, jobs=jobs) if subsets else None
    with progress("Writing the report"):
        report = build_report(comparison, searched)
    if unmatched is not None:
        report.data("unmatched", unmatched)
    return Result.of_report(report, details=comparison)
