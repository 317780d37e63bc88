"""From a file, its bytes or a DataFrame to a table."""

import io
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from analysis.errors import InputError, Spelling, option
from analysis.missing import Missing, MissingCodes
from analysis.tables.delimited import split_text
from analysis.tables.grid import as_text, check_bytes, check_span, quoted
from analysis.tables.layout import find_columns
from analysis.tables.table import ROW_NAMES, Column, Table
from analysis.tables.workbook import OLD_EXCEL, ZIPPED, split_workbook

Source: TypeAlias = str | os.PathLike[str] | bytes | pd.DataFrame

SPSS = (b"$FL2", b"$FL3")
STATA = (b"<stata_dta>", *(bytes([release, order, 1]) for release in range(104, 116) for order in (1, 2)))
UNREAD = {b"\x1f\x8b": "a compressed file", b"%PDF-": "a PDF", b"PAR1\x15": "a Parquet file"}


def read_table(
    source: Source,
    name: str = "",
    *,
    encoding: str | None = "utf-8",
    missing: Missing = (),
    allow_empty: bool = False,
    trusted: bool = False,
) -> Table:
    """Read a CSV, TSV, Excel, OpenDocument, SPSS or Stata file, or take a DataFrame.

    Args:
        source: A path, a file's bytes, or a DataFrame.
        name: What messages call the table. By default it is the path.
        encoding: That of a text file. None means UTF-8, where the user has no way to give another.
        missing: Codes for a missing value, each as VALUE, or as COLUMN=VALUE for one column.
        allow_empty: Accept a header with no rows below it.
        trusted: Refuse no number for looking like a code.

    >>> read_table(b"Id;Score\\n007;0,5\\n", "cases.csv").frame().to_dict("records")
    [{'Id': '007', 'Score': 0.5}]
    """
    codes = MissingCodes(missing, trusted=trusted, spelling=option)
    table = _read(source, name, encoding, codes, allow_empty=allow_empty)
    codes.check_columns(table.columns)
    return table


read_table_bytes = read_table  # the name under which the manual first gave this for bytes


def read_tables(
    sources: Mapping[str, Source | None],
    *,
    encoding: str | None = "utf-8",
    missing: Missing = (),
    trusted: bool = False,
    spelling: Spelling = option,
) -> dict[str, Table]:
    """Read the tables that share one `missing`, leaving out any that is None. A key names a source that has no path.

    `spelling` is how messages name `encoding` and `missing`, where they are not options of a command.
    """
    tables = {}
    for name, source in sources.items():
        if source is not None:
            codes = MissingCodes(missing, trusted=trusted, spelling=spelling)
            called = f"the DataFrame of {name}" if isinstance(source, pd.DataFrame) else name
            tables[name] = _read(source, "" if isinstance(source, str | os.PathLike) else called, encoding, codes)
    codes.check_columns([header for table in tables.values() for header in table.columns])
    return tables


def _read(source: Source, name: str, encoding: str | None, codes: MissingCodes, *, allow_empty: bool = False) -> Table:
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, name or "The DataFrame", {}, codes)
    if not isinstance(source, bytes):
        name = name or os.fspath(source)
        source = file_bytes(Path(source))
    name = name or "The table"
    check_bytes(name, len(source))
    if source.startswith((*SPSS, *STATA)):
        return _from_statistics(source, name, codes)
    if source.startswith((ZIPPED, OLD_EXCEL)):
        grid = split_workbook(source, name)
    else:
        grid = split_text(_decode(source, name, encoding, codes.spelling), name)
    columns, lines = find_columns(grid, allow_empty=allow_empty)
    return Table(name, columns, lines, grid.separator, codes)


def file_bytes(path: Path) -> bytes:
    try:
        check_bytes(str(path), path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Could not read {path}: {error.strerror}. Check the file's name and place.") from error


def _decode(data: bytes, name: str, encoding: str | None, spelling: Spelling) -> str:
    for start, kind in UNREAD.items():
        if data.startswith(start):
            raise InputError(f"{name} is {kind}. Save the table as CSV or .xlsx.")
    setting = spelling("encoding", None)
    usual = 'usually cp1252 from Windows, mac-roman from an old Mac, or utf-16 for "Unicode Text"'
    remedy = (
        f'Save it as "CSV UTF-8", or set {setting} to its encoding: {usual}' if encoding else 'Save it as "CSV UTF-8"'
    )
    encoding = encoding or "utf-8"
    try:
        text = data.decode(encoding)
    except LookupError as error:
        raise InputError(f'{setting}: "{encoding}" is not an encoding. Try utf-8, cp1252 or utf-16.') from error
    except UnicodeError as error:
        line = len((data[: getattr(error, "start", 0)] + b".").splitlines())
        raise InputError(f"{name}, line {line}: this is not {encoding.upper()} text. {remedy}.") from error
    if "\0" in text:
        raise InputError(f"{name} is not {encoding.upper()} text, since it has zero bytes. {remedy}.")
    return text.replace("\ufeff", "").removesuffix("\x1a")


def _from_statistics(data: bytes, name: str, codes: MissingCodes) -> Table:
    """Values that the file declares as missing come as NaN. Stata's floats keep their seven digits, so 0.1 is 0.1."""
    import pyreadstat

    read = pyreadstat.read_sav if data.startswith(SPSS) else pyreadstat.read_dta
    try:
        _, about = read(io.BytesIO(data), metadataonly=True)
        check_span(name, about.number_rows or 0, about.number_columns or 0, 100 * len(data))
        frame, _ = read(io.BytesIO(data))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise InputError(f"{name} is not a readable SPSS or Stata file: {error}. Save it again, or as CSV.") from error
    frame = pd.DataFrame(frame)
    for header in frame.select_dtypes("float"):
        if about.readstat_variable_types[header] == "float":
            frame[header] = frame[header].astype("float32")
    return _from_frame(frame, name, about.variable_value_labels, codes)


def _from_frame(frame: pd.DataFrame, name: str, labels: dict[str, dict], codes: MissingCodes) -> Table:
    if frame.empty:
        raise InputError(f"{name} is empty. It needs columns and rows.")
    columns = {ROW_NAMES: Column(frame.index.to_numpy())}
    levels = [level for level in frame.index.names if level is not None and level not in frame.columns]
    for header, cells in frame.reset_index(levels).items() if levels else frame.items():
        if as_text(header) in columns:
            raise InputError(f"{name} has two columns named {quoted(as_text(header))}. Rename or delete one.")
        words = {as_text(value): label.strip() for value, label in labels.get(str(header), {}).items()}
        if cells.dtype == object:  # it may hold anything, such as lists
            cells = cells.map(as_text, na_action="ignore")
        columns[as_text(header)] = Column(cells.array, words)
    return Table(name, columns, np.arange(len(frame)) + 1, "", codes)
