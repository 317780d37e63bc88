"""The one reader of users' tables: CSV, TSV and Excel files as people save them."""

from analysis.tables.reading import read_table, read_table_bytes
from analysis.tables.table import ROW_NAMES, Table

__all__ = ["ROW_NAMES", "Table", "read_table", "read_table_bytes"]
