"""From a file, or its bytes, to a table."""

from pathlib import Path

from analysis.errors import InputError
from analysis.tables.codes import Missing
from analysis.tables.delimited import split_text
from analysis.tables.grid import Grid, check_bytes
from analysis.tables.layout import find_table
from analysis.tables.table import Table
from analysis.tables.workbook import split_workbook

WORKBOOK = b"PK\x03\x04"
OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
    b"$FL2@(#)": "an SPSS data file",
    b"$FL3@(#)": "an SPSS data file",
    b"<stata_dta>": "a Stata data file",
    b"\x1f\x8b": "a compressed file",
    b"%PDF-": "a PDF",
    b"PAR1\x15": "a Parquet file",
}


def read_table(
    path: str | Path,
    *,
    encoding: str = "utf-8",
    missing: Missing = (),
    encoding_hint: str = "--encoding",
    allow_empty: bool = False,
    trusted: bool = False,
) -> Table:
    """Read a CSV, TSV or xlsx file.

    `encoding_hint` names the setting by which the user can give an encoding, or is "" where there is none.
    A header with no rows below it is refused unless `allow_empty` is set.
    `missing` declares codes for missing values, each as VALUE or COLUMN=VALUE. A `trusted` table has no such codes.
    """
    data = file_bytes(Path(path))
    table = read_table_bytes(data, str(path), encoding=encoding, encoding_hint=encoding_hint, allow_empty=allow_empty)
    table.declare_missing(missing, "--missing", trusted)
    return table


def file_bytes(path: Path) -> bytes:
    try:
        check_bytes(str(path), path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Could not read {path}: {error.strerror}. Check the file's name and place.") from error


def read_table_bytes(
    data: bytes, name: str, *, encoding: str = "utf-8", encoding_hint: str = "--encoding", allow_empty: bool = False
) -> Table:
    """Read a table that is not a file of its own, such as a member of a zip. Messages call it `name`.

    >>> read_table_bytes(b"Id;Score\\n007;0,5\\n", "cases.csv").frame().to_dict("records")
    [{'Id': '007', 'Score': 0.5}]
    """
    return find_table(read_grid(data, name, encoding=encoding, encoding_hint=encoding_hint), allow_empty=allow_empty)


def read_grid(data: bytes, name: str, *, encoding: str = "utf-8", encoding_hint: str = "--encoding") -> Grid:
    """Split a file into cells, without looking for a header."""
    check_bytes(name, len(data))
    if data.startswith(WORKBOOK):
        return split_workbook(data, name)
    for start, kind in OTHER_FORMATS.items():
        if data.startswith(start):
            raise InputError(f"{name} is {kind}. Save the table as CSV or .xlsx.")
    remedy = (
        f'Save it as "CSV UTF-8", or set {encoding_hint} to its encoding: '
        'usually cp1252 from Windows, mac-roman from an old Mac, or utf-16 for "Unicode Text".'
        if encoding_hint
        else 'Save it as "CSV UTF-8".'
    )
    try:
        text = data.decode(encoding)
    except LookupError as error:
        raise InputError(f'{encoding_hint}: "{encoding}" is not an encoding. Try utf-8, cp1252 or utf-16.') from error
    except UnicodeError as error:
        line = len((data[: getattr(error, "start", 0)] + b".").splitlines())
        raise InputError(f"{name}, line {line}: this is not {encoding.upper()} text. {remedy}") from error
    if "\0" in text:
        line = len(text[: text.index("\0") + 1].splitlines())
        raise InputError(f"{name} is not {encoding.upper()} text: line {line} has a zero byte. {remedy}")
    return split_text(text.replace("\ufeff", "").removesuffix("\x1a").encode(errors="replace"), name)
