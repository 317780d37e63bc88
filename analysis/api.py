"""What the functions of `laybench` share: the types of their arguments, the checks of those, and `out`."""

import inspect
from collections.abc import Callable, Sequence
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import BeforeValidator, Field, PlainValidator, ValidationError, validate_call

from analysis.errors import InputError, option, suggest
from analysis.output import export_destination, results_folder
from analysis.result import Destination, Result

Function = Callable[..., Result]


def _path(value: object) -> Path:
    if not isinstance(value, str | PathLike):
        raise ValueError("Give a path")
    return Path(value)


def _source(value: object) -> pd.DataFrame | Path:
    if isinstance(value, pd.DataFrame):
        return value
    if not isinstance(value, str | PathLike):
        raise ValueError("Give a DataFrame, or the path of a file")
    return Path(value)


def listed(value: Any) -> list[Any]:
    """One value stands for a list of it."""
    return list(value) if pd.api.types.is_list_like(value) else [value]


# What a function receives. Callers may also give a str or a `Result` for a path, and one name for a list of names.
Location = Annotated[Path, PlainValidator(_path)]
Source = Annotated[pd.DataFrame | Path, PlainValidator(_source)]
Names = Annotated[Sequence[str], BeforeValidator(listed)]
Seed = Annotated[int, Field(ge=0, le=2**32 - 1)]


def public(function: Function, destination: Destination = results_folder) -> Function:
    """Make `function` one of `laybench`'s: check its arguments against its annotations, and give it `out`.

    A folder that must not be replaced is refused before the work starts.
    """
    signature = inspect.signature(function)

    @wraps(function)
    def collect(*arguments: Any, **options: Any) -> Any:
        return signature.bind(*arguments, **options)

    check = validate_call(config={"arbitrary_types_allowed": True})(collect)

    @wraps(function)
    def run(*arguments: Any, out: str | Path | None = None, **options: Any) -> Result:
        try:
            call = check(*arguments, **options)
        except ValidationError as error:
            problems = [_problem(each, list(signature.parameters)) for each in error.errors()]
            raise InputError("\n".join(dict.fromkeys(problems))) from None
        values = [*call.args, *call.kwargs.values()]
        inputs = [value for value in values if isinstance(value, Path)]
        if out is None:
            result = function(*call.args, **call.kwargs)
        else:
            with destination(Path(out), *inputs) as folder:
                result = function(*call.args, **call.kwargs)
                result.fill(folder)
        result.destination = destination
        result.inputs = inputs
        return result

    out = inspect.Parameter("out", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=str | Path | None)
    vars(run)["__signature__"] = signature.replace(parameters=[*signature.parameters.values(), out])
    return run


def public_export(function: Function) -> Function:
    """The same for a function whose result is an export, and so may replace an earlier export."""
    return public(function, export_destination)


def _problem(error: Any, parameters: Sequence[str]) -> str:
    """Reword one of pydantic's complaints. It gives a positional argument by its number."""
    place = error["loc"][0]
    if error["type"] == "unexpected_positional_argument":
        return "Give each option as a keyword."
    name = parameters[place] if isinstance(place, int) else place
    if error["type"] == "unexpected_keyword_argument":
        return f"There is no option {option(name)}. {suggest(name, parameters)}"
    if error["type"].startswith("missing"):
        return f"{option(name)} is needed."
    return f"{option(name)} cannot be {error['input']!r:.60}. {error['msg'].removeprefix('Value error, ')}."
