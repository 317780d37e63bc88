"""Which rows fall on or after a date."""

import pandas as pd

from analysis.errors import InputError
from analysis.tables import Table

SPELLINGS = ["%Y %m %d", "%Y %m", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%b %d %Y", "%d %B %Y", "%B %d %Y"]
REMEDY = "Write dates as 2015-01-31."


def from_date(table: Table, column: str, start: str) -> pd.Series:
    """The column holds numbers, such as years, or dates in one spelling. `start` is a number, or a date year first."""
    values = table.values(column)
    if values.dtype == float:
        if pd.isna(number := pd.to_numeric(start, errors="coerce")):
            raise InputError(f'--test-from: "{start}" is not a number, as the values of "{column}" are. Give one.')
        return values >= number
    if pd.isna(first := pd.to_datetime(start, format="ISO8601", errors="coerce")):
        raise InputError(f'--test-from: "{start}" is not a date. {REMEDY}')
    days = values.str.replace(r"[ T]\d+:\d\d.*", "", regex=True).str.replace(r"[-./, ]+", " ", regex=True)
    readings = [pd.to_datetime(days, format=spelling, errors="coerce") for spelling in SPELLINGS]
    sides = [dates.dt.date >= first.date() for dates in readings if dates.count() == values.count() > 0]
    if not sides:
        unread = max(readings, key=pd.Series.count).isna() & values.notna()
        raise table.fault(int(unread.argmax()), column, f"is not a date, or is spelt unlike the others. {REMEDY}")
    if (doubtful := sides[0] != sides[-1]).any():
        raise table.fault(int(doubtful.argmax()), column, f"could have its day or its month first. {REMEDY}")
    return sides[0]
