"""`laybench.model_score`."""

from typing import Annotated

from pydantic import Field

from analysis.api import Location, Names, Seed, Source, public
from analysis.direction import HigherMeans
from analysis.errors import InputError, option
from analysis.models.columns import Columns
from analysis.models.options import Horizon, Jobs, Values, with_shared_arguments
from analysis.models.score.run import apply_saved, learn_and_score
from analysis.models.score.scores import NewColumns
from analysis.result import Result
from analysis.tables import read_table


@public
@with_shared_arguments
def model_score(
    table: Source,
    *,
    outcome: Names = (),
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
    model: Location | None = None,
    learner: str | None = None,
    folds: Annotated[int, Field(ge=2, le=100)] = 10,
    column: str = "risk",
    contributions: bool = False,
    jobs: Jobs | None = None,
    seed: Seed = 2018,
) -> Result:
    """Add a column of probabilities to a table.

    With `outcome`, each row is scored by a model that never saw that person. With `model`, a saved one scores them.

    Args:
        model: A saved model's JSON file, or the result or folder that holds a model.json.
        learner: logistic (the default), lda, knn, svm, forest, boosting, elastic-net or network.
        folds: The folds to predict out of.
        column: The name of the new column.
        contributions: Also give what each predictor adds to a linear model's log odds, in a column for each.
        jobs: The cores to use. The results do not depend on it.

    Returns:
        The table `scored` and, with an outcome, `estimates`. For a linear learner, its folder also has model.json.
    """
    if not outcome and not model:
        raise InputError(
            f"Give {option('outcome')} to learn from this table, or {option('model')} to apply a saved model."
        )
    if model and (learner or predictors or exclude):
        raise InputError(
            f"A saved model has its own learner and predictors. Leave those options out, or {option('model')}."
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
    source = read_table(table, encoding=encoding, missing=missing)
    new = NewColumns(column.strip(), contributions)
    if model:
        path = model / "model.json" if model.is_dir() else model
        return Result.of_report(apply_saved(source, path, columns, new, seed=seed))
    report, fitted = learn_and_score(source, columns, learner or "logistic", new, folds=folds, seed=seed, jobs=jobs)
    if fitted is None:
        return Result.of_report(report)
    return Result.of_report(report, details=fitted, more_files=lambda folder: fitted.write(folder / "model.json"))
