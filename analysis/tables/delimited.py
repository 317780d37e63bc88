"""Split CSV and TSV text into cells."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.tables.grid import MAX_BYTES, MAX_CELLS, Grid, check_span

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
DECLARATION = re.compile(r'"?sep=([,;\t|])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
# How R's write.table starts a file: quoted names with spaces between, or three bare ones over a row with a number.
SPACED = re.compile(r'"[^"\n]*"(?: "[^"\n]*")+\r?\n|[\w.]+(?: [\w.]+){2,}\r?\n(?:[^\s,;|]* )*[-\d.,]+\s')
LONG_TEXT = 100_000  # characters

csv.field_size_limit(MAX_BYTES)


def split_text(text: str, name: str) -> Grid:
    if declared := DECLARATION.match(text):
        separator = declared[1]
        text = text[declared.end() :]
    else:
        separator = _find_separator(text[:500_000], name)
    if len(text) > MAX_CELLS:  # refuse before the cells fill the memory
        rows = max(text.count("\n"), text.count("\r"), 1)
        check_span(name, rows, text.count(separator) // rows + 1, len(text))
    try:
        return _split_plain(text, name, separator) or _split(text, name, separator)
    except csv.Error:
        # R's write.table puts a backslash before a quote in text, and people type spaces after a closing quote.
        text = re.sub(rf'(?<=") +(?=[{separator.strip(" ")}\r\n])', "", text.replace('\\"', '""'))
    try:
        return _split(text, name, separator)
    except csv.Error as error:
        raise InputError(str(error)) from error


def _split_plain(text: str, name: str, separator: str) -> Grid | None:
    """pandas is much quicker on a long file, but hides short rows and broken quotes. So it gets files with neither."""
    if len(text) < LONG_TEXT or separator == " ":
        return None
    if "\r" in text and text.count("\r") != text.count("\r\n"):  # lines are counted by their line feeds
        return None
    data = text.encode(errors="replace")
    bare = _without_quoted_text(data, separator) if b'"' in data else data
    if bare is None:
        return None
    rows = data.count(b"\n") + (0 if data.endswith(b"\n") else 1)
    width = bare.count(separator.encode(), 0, bare.find(b"\n")) + 1
    if rows < width or bare.count(separator.encode()) != rows * (width - 1):
        return None
    check_span(name, rows, width, rows * width)
    try:
        file = io.BytesIO(data)
        frame = pd.read_csv(file, sep=separator, header=None, dtype=object, na_filter=False, skipinitialspace=True)
    except ValueError:  # a row is too long
        return None
    cells = frame.to_numpy()
    if cells.shape != (rows, width) or not all(map(str.strip, cells[1:, 0])):  # a row may be empty
        return None
    if not "".join(cells[0]).strip():
        return None
    return Grid(name, cells, np.arange(rows) + 1, np.full(rows, width), separator)


def _without_quoted_text(data: bytes, separator: str) -> bytes | None:
    """None unless every quote opens a cell, closes it on the same line, or is one of a doubled pair."""
    letters = np.frombuffer(b"\n" + data + b"\n", dtype=np.uint8)
    is_quote = letters == ord('"')
    quotes = np.flatnonzero(is_quote)
    neighbours = np.concatenate([letters[quotes[::2] - 1], letters[quotes[1::2] + 1]])
    if not np.isin(neighbours, list(f'{separator}"\r\n'.encode())).all():
        return None
    is_inside = np.logical_xor.accumulate(is_quote)
    if ord("\n") in letters[is_inside]:
        return None
    return letters[~is_inside][1:-1].tobytes()


def _split(text: str, name: str, separator: str) -> Grid:
    file = io.StringIO(text, newline=None)
    reader = csv.reader(file, delimiter=separator, skipinitialspace=separator != " ", strict=True)
    cells: list[str] = []
    lines = []
    widths = []
    line = 1
    try:
        for row in reader:
            if any(map(str.strip, row)):
                cells += row
                lines.append(line)
                widths.append(len(row))
            line = reader.line_num + 1
    except csv.Error as error:
        problem = "a cell opens with a quote that does not close at the cell's end. Close or remove it."
        raise csv.Error(f'{name}, line {line}: {problem} A quote inside a quoted cell is written twice: "".') from error
    shape = (len(widths), max(widths, default=0))
    check_span(name, *shape, len(cells))
    row_widths = np.array(widths, dtype=np.intp)
    padded = np.fromiter(cells, dtype=object, count=len(cells))
    if len(cells) < shape[0] * shape[1]:
        padded = np.full(shape, "", dtype=object)
        padded[np.arange(shape[1]) < row_widths[:, None]] = cells
    last_row_quoted = text[-100_000:].rstrip().rpartition("\n")[2].startswith('"')
    return Grid(name, padded.reshape(shape), np.array(lines, dtype=np.intp), row_widths, separator, last_row_quoted)


def _find_separator(sample: str, name: str) -> str:
    """Choose the separator that leaves the fewest rows unsplit, and then the one that splits them most evenly."""
    if SPACED.match(sample):
        return " "
    misfits = {}
    for separator in ",;\t|":
        rows = csv.reader(io.StringIO(sample, newline=None), delimiter=separator, skipinitialspace=True)
        widths = [len(row) for row in islice(rows, 200) if any(row)] if separator in sample else []
        split = [width for width in widths if width > 1]
        if split and (widths[0] > 1 or len(split) > max(1, len(widths) / 3)):  # or else they are in one column's text
            usual, count = Counter(split).most_common(1)[0]
            misfits[separator] = (len(widths) - len(split), len(widths) - widths.index(usual) - count)
    best = [separator for separator in misfits if misfits[separator] == min(misfits.values())] or [","]
    if "\t" in best and name.lower().endswith((".tsv", ".tab")):
        return "\t"
    if len(best) > 1:
        raise InputError(
            f"{name} could be separated by {SEPARATORS[best[0]]} or by {SEPARATORS[best[1]]}. "
            f'Say which in a new first line, such as "sep={best[0]}", or save it as .xlsx.'
        )
    return best[0]
