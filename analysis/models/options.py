"""The arguments that the model functions of `laybench` share: their types, and what they mean."""

from collections.abc import Callable, Sequence
from typing import Annotated, Literal, TypeVar

from pydantic import BeforeValidator, Field

from analysis.api import listed

Function = TypeVar("Function", bound=Callable[..., object])

Values = Annotated[Sequence[str], BeforeValidator(lambda given: [str(value) for value in listed(given)])]
Share = Annotated[float, Field(gt=0, lt=1)]
Horizon = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Jobs = Annotated[int, Field(ge=1, le=256)]
DateOrder = Literal["dmy", "mdy", "ymd"]
When = Annotated[str, BeforeValidator(str)]  # a date or a number

SHARED_ARGUMENTS = """Args:
        table: The cases, as a DataFrame or the path of a file.
        outcome: The column to predict: 1 and 0, yes and no, or true and false.
        yes: The outcome's values that mean yes, if it is coded in another way.
        no: Its values that mean no, if there are more of them than of those.
        predictors: The columns to predict from, where * matches any text. By default, all that have no other part.
        exclude: Columns not to predict from.
        id: The column that identifies a person, whose rows then stay together.
        group: The column of groups, such as race, to report each metric for.
        baseline: The column of an existing score.
        higher_means: The outcome that a higher baseline points to: "yes", or "no" if higher is safer.
        time: The column of times to the event, or else to the end of follow-up.
        horizon: Count only the events within this time.
        expect_near_perfect: Accept predictors that all but settle the outcome.
        missing: Codes for a missing value, each as VALUE or "COLUMN=VALUE".
        encoding: The encoding of a CSV or TSV file.
        seed: The seed of every random draw.
        out: A folder to write the results to."""


def with_shared_arguments(function: Function) -> Function:
    """Put the shared arguments at the head of the list in a function's docstring."""
    function.__doc__ = (function.__doc__ or "").replace("Args:", SHARED_ARGUMENTS)
    return function
