"""The table `[hypotheses.NAME]`, in a study file or in a file of its own."""

import math
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from analysis.errors import InputError, suggest
from analysis.hypotheses.measures import find_measure

Value = str | int | float | bool
MOST_HYPOTHESES = 200
MOST_BYTES = 5_000_000
YES_AND_NO = {"yes": 1, "true": 1, "no": 0, "false": 0}


class Level(NamedTuple):
    """The trials in which `column` has any of the `values`."""

    column: str
    values: tuple[Value, ...]

    @classmethod
    def of(cls, column: str, given: Value | list[Value]) -> "Level":
        return cls(column, tuple(given) if isinstance(given, list) else (given,))

    def has(self, found: object) -> bool:
        """Letter case does not count, and nor does the difference between 1, 1.0, "yes" and true.

        >>> Level("age", (1, "old")).has("Yes"), Level("age", (1, "old")).has("OLD"), Level("age", (1,)).has(2)
        (True, True, False)
        """
        return _plain(found) in map(_plain, self.values)

    def __str__(self) -> str:
        return " or ".join(map(str, self.values))


class Hypothesis(BaseModel):
    """A measure, and the two levels of a column between which it is compared."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)

    measure: str = Field(description="What is measured of each trial, such as correct or says_yes.")
    compare: dict[str, Any] = Field(description="A column and two of its levels: the first less the second.")
    by: dict[str, Any] | None = Field(None, description="Two levels of another column, between which that differs.")
    where: dict[str, Any] = Field(default_factory=dict, description="The values, by column, of the trials that count.")
    last: int | None = Field(None, ge=1, strict=True, description="How many of each person's last trials count.")
    expect: Literal["different", "higher", "lower", "equivalent"] = Field(
        "different", description="What the first level is expected to be, against the second."
    )
    margin: float | None = Field(None, gt=0, description="The difference that counts as equivalent.")

    @property
    def compared(self) -> list[Level]:
        """The first level and the second."""
        return _levels(self.compare)

    @property
    def split(self) -> list[Level]:
        """The two levels of `by`, or none."""
        return _levels(self.by or {})

    @property
    def filters(self) -> list[Level]:
        return [Level.of(column, given) for column, given in self.where.items()]

    @property
    def levels(self) -> list[Level]:
        return [*self.compared, *self.split, *self.filters]

    def describe(self) -> str:
        """
        >>> Hypothesis(measure="correct", compare={"condition": ["a", "b"]}, where={"phase": "test"}).describe()
        'Accuracy: condition a less b, where phase is test'
        """
        first, second = self.compared
        parts = [f"{find_measure(self.measure).label}: {first.column} {first} less {second}"]
        if self.split:
            first, second = self.split
            parts.append(f"in {first.column} {first} less the same in {second}")
        if self.filters:
            parts.append("where " + " and ".join(f"{level.column} is {level}" for level in self.filters))
        if self.last:
            parts.append(
                f"in each person's last {self.last} trials" if self.last > 1 else "in each person's last trial"
            )
        return ", ".join(parts)

    @field_validator("measure")
    @classmethod
    def _is_a_measure(cls, name: str) -> str:
        find_measure(name)
        return name

    @field_validator("compare", "by", mode="before")
    @classmethod
    def _has_two_levels(cls, table: Any) -> Any:
        if table is None:
            return None
        levels = next(iter(table.values())) if isinstance(table, dict) and len(table) == 1 else None
        if not isinstance(levels, list | tuple) or len(levels) != 2 or not all(map(_is_level, levels)):
            raise ValueError('Give one column and two of its levels, such as { condition = ["race", "no-race"] }.')
        table = {column: list(levels) for column in table}
        first, second = ({str(value).casefold() for value in level.values} for level in _levels(table))
        if first & second:
            raise ValueError("The two levels must differ.")
        return table

    @field_validator("where", mode="before")
    @classmethod
    def _has_levels(cls, table: Any) -> Any:
        if not isinstance(table, dict) or not all(map(_is_level, table.values())):
            raise ValueError('Give each column a value or a list of them, such as { phase = "test" }.')
        return table

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        columns = [*self.compare, *(self.by or {}), *self.where]
        for column in columns:
            if columns.count(column) > 1:
                raise ValueError(f'"{column}" may stand in only one of compare, by and where.')
        if self.expect == "equivalent" and self.margin is None:
            raise ValueError('expect = "equivalent" needs a margin, in the unit of the measure.')
        if self.expect != "equivalent" and self.margin is not None:
            raise ValueError('A margin goes with expect = "equivalent".')
        if self.margin and self.margin >= 1 and find_measure(self.measure).share:
            raise ValueError("The margin of a share is a fraction. Write 5 points as 0.05.")
        return self


def read_hypotheses(path: Path) -> dict[str, Hypothesis]:
    """The `[hypotheses.NAME]` tables of a TOML file. Its other tables are passed over, so it may be a study file."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is over {MOST_BYTES // 10**6} MB. Give a TOML file of hypotheses.")
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeError, RecursionError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"Could not read {path}: {error}. It must be a TOML file, saved as UTF-8.") from error
    tables = content.get("hypotheses")
    if not tables or not isinstance(tables, dict):
        raise InputError(f"{path} has no hypothesis. Put each under a heading such as [hypotheses.race_gap].")
    return parse_hypotheses(tables, source=path)


def parse_hypotheses(tables: Mapping[str, Any], *, source: object) -> dict[str, Hypothesis]:
    """Check each table, and report all the problems at once. `source` says where they are."""
    if len(tables) > MOST_HYPOTHESES:
        raise InputError(f"{source} has {len(tables):,} hypotheses. Give up to {MOST_HYPOTHESES}.")
    hypotheses = {}
    problems = []
    for name, table in tables.items():
        try:
            hypotheses[name] = Hypothesis.model_validate(table)
        except ValidationError as failure:
            for error in failure.errors():
                place = ".".join(map(str, ["hypotheses", name, *error["loc"]]))
                problems.append(f"{place}: {_explain(error)}")
    if problems:
        raise InputError.listing(source, problems)
    return hypotheses


def _explain(error: Any) -> str:
    match error["type"]:
        case "value_error":
            return str(error["ctx"]["error"])
        case "missing":
            return "This key is missing."
        case "extra_forbidden":
            return f"There is no such key. {suggest(error['loc'][-1], Hypothesis.model_fields)}"
        case "model_type":
            return "Give each hypothesis a heading of its own, such as [hypotheses.race_gap]."
    return f"{error['msg']}."


def _plain(value: object) -> str | float:
    word = str(value).strip().casefold()
    try:
        number = float(YES_AND_NO.get(word, word))
    except ValueError:
        return word
    return number if math.isfinite(number) else word


def _levels(table: Mapping[str, Any]) -> list[Level]:
    return [Level.of(column, given) for column, levels in table.items() for given in levels]


def _is_level(given: object) -> bool:
    values = given if isinstance(given, list) else [given]
    return bool(values) and all(isinstance(value, Value) for value in values)
