"""The one reader of users' tables: text files, workbooks, SPSS and Stata files, and DataFrames."""

from analysis.tables.grid import quoted
from analysis.tables.numbers import MISSING, marks_of
from analysis.tables.reading import Source, read_table, read_table_bytes, read_tables
from analysis.tables.stacked import Stacked
from analysis.tables.table import ROW_NAMES, Table, category_key, truth

__all__ = [
    "MISSING",
    "ROW_NAMES",
    "Source",
    "Stacked",
    "Table",
    "category_key",
    "marks_of",
    "quoted",
    "read_table",
    "read_table_bytes",
    "read_tables",
    "truth",
]
