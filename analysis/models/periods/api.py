"""`laybench.model_periods`."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from analysis.api import Source, public
from analysis.errors import InputError, option
from analysis.models.dates import read_date
from analysis.models.options import DateOrder, Values, When
from analysis.models.periods.counts import build_periods
from analysis.models.periods.records import Rules, read_records
from analysis.models.periods.report import build_report
from analysis.progress import progress
from analysis.result import Result
from analysis.tables import read_tables

Threshold = Annotated[int, Field(ge=0, le=1_000_000)]


@public
def model_periods(
    events: Source,
    *,
    people: Source | None = None,
    id: str | None = None,
    date: str | None = None,
    segregation: str | None = None,
    violent: str | None = None,
    admitted: str | None = None,
    released: str | None = None,
    gender: str | None = None,
    women: Annotated[str, BeforeValidator(str)] | None = None,
    convictions: Threshold = 5,
    convictions_women: Threshold = 10,
    segregations: Threshold = 3,
    assaults: Threshold = 1,
    months: Annotated[int, Field(ge=1, le=120)] = 6,
    until: When | None = None,
    date_order: DateOrder | None = None,
    missing: Values = (),
    encoding: str = "utf-8",
) -> Result:
    """Turn dated misconduct events into a row for each person and period, with its outcome and the history before it.

    A column that is not named is looked for under its keyword's name, and under the usual others.

    Args:
        events: A row for each discipline conviction, as a DataFrame or the path of a file.
        people: A row for each stay in prison. Without it, each event's row also describes its stay.
        id: The column of people's ids.
        date: The column of each event's date.
        segregation: The column of whether it led to segregation.
        violent: The column of whether it was an assault.
        admitted: The column of admission dates.
        released: The column of release dates, which is empty for those still inside.
        gender: The column of genders.
        women: Its value for women, if that is not F, female or woman.
        convictions: The convictions in a period that make its outcome yes. 0 turns any such rule off.
        convictions_women: The same for women.
        segregations: The convictions with segregation that do so.
        assaults: The violent convictions that do so.
        months: The length of a period.
        until: The last day that the records cover, by default their last date.
        date_order: How to read a date such as 01/02/2024, if no other date settles it.
        missing: Codes for a missing value, each as VALUE or "COLUMN=VALUE".
        encoding: The encoding of a CSV or TSV file.
        out: A folder to write the results to.

    Returns:
        The tables `periods` and `counts`.
    """
    if not (convictions or convictions_women or segregations or assaults):
        raise InputError("Every threshold is 0, so no period could have the outcome. Leave at least one on.")
    rules = Rules(
        convictions=convictions,
        convictions_women=convictions_women,
        segregations=segregations,
        assaults=assaults,
        months=months,
    )
    named = {
        "id": id,
        "date": date,
        "segregation": segregation,
        "violent": violent,
        "admitted": admitted,
        "released": released,
        "gender": gender,
    }
    last_day = read_date(until, option("until"), order=date_order) if until else None
    with progress("Counting events"):
        tables = read_tables({"events": events, "people": people}, encoding=encoding, missing=missing)
        records = read_records(
            tables["events"], tables.get("people"), rules, named=named, women=women, order=date_order
        )
        periods = build_periods(records, rules, until=last_day)
    return Result.of_report(build_report(periods), details=periods)
