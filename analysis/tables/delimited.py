"""Split CSV and TSV text into cells.

pandas does the splitting. It pads short rows, forgives broken quotes and does not count lines, so the shape of each
row is measured here first.
"""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.tables.grid import MAX_CELLS, Column, Grid, Integers, check_filled, check_shape
from analysis.tables.numbers import marks_of

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
# How R's write.table starts a file: quoted names with a space between, or one name over a quoted row name.
SPACED = re.compile(r'\A"[^"\n]*"(?:(?: "[^"\n]*")+\n|\n"[^"\n]*" [^\s,;|])')
DECLARATION = re.compile(rb'"?sep=([,;\t|])"?[,;\t ]*\n', re.IGNORECASE)
QUOTE, NEWLINE = ord('"'), ord("\n")
SHORT_CELL = 32  # bytes; columns of longer cells are read as strings


def split_text(data: bytes, name: str) -> Grid:
    """Split UTF-8 text that has no zero bytes."""
    if b"\r" in data:
        data = data.translate(None, b"\r") if _is_crlf(data) else data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not data.endswith(b"\n"):
        data += b"\n"
    if declared := DECLARATION.match(data):
        separator, data = declared[1].decode(), data[declared.end() - 1 :]
    else:
        separator = _find_separator(data[:500_000].decode(errors="ignore"), name)
    try:
        lines, widths, longest = _measure(data, separator, name)
    except InputError:
        if b'\\"' not in data:
            raise
        data = data.replace(b'\\"', b'""')  # R's write.table puts a backslash before a quote in text
        lines, widths, longest = _measure(data, separator, name)
    # pandas takes its width from the first row, so it is given a full one.
    frame = pd.read_csv(
        io.BytesIO(separator.encode() * max(len(longest) - 1, 1) + b"\n" + data),
        sep=separator,
        header=None,
        dtype={index: f"S{-(-size // 8) * 8}" if size <= SHORT_CELL else object for index, size in enumerate(longest)},
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=separator != " ",
    )
    return Grid(
        name=name,
        columns=[Column.of(frame[index].to_numpy()[1:]) for index in range(len(longest))],
        lines=lines,
        widths=widths,
        separator=separator,
        last_row_quoted=data[-100_000:].rstrip().rpartition(b"\n")[2].startswith(b'"'),
    )


def _is_crlf(data: bytes) -> bool:
    letters = np.frombuffer(data, dtype=np.uint8)
    return not data.endswith(b"\r") and not ((letters[:-1] == ord("\r")) & (letters[1:] != NEWLINE)).any()


def _find_separator(sample: str, name: str) -> str:
    """Choose the separator that leaves the fewest rows unsplit, and then the one that splits them most evenly."""
    if _is_spaced(sample):
        return " "
    misfits = {
        separator: found for separator in SEPARATORS if separator != " " and (found := _misfits(sample, separator))
    }
    fewest = min(misfits.values(), default=None)
    best = [separator for separator in misfits if misfits[separator] == fewest] or [","]
    if "\t" in best and name.lower().endswith((".tsv", ".tab")):
        return "\t"
    if len(best) > 1:
        raise InputError(
            f"{name} could be separated by {SEPARATORS[best[0]]} or by {SEPARATORS[best[1]]}. "
            f'Say which in a new first line, such as "sep={best[0]}", or save it as .xlsx.'
        )
    return best[0]


def _is_spaced(sample: str) -> bool:
    """Without quotes, only three or more bare names over evenly split rows with numbers can be told from plain text."""
    if SPACED.match(sample):
        return True
    header, *rows = (line.split(" ") for line in sample.rstrip("\n").split("\n", 200)[:200])
    if len(header) < 3 or not all(re.fullmatch(r"[\w.]+", name) for name in header):
        return False
    even = {len(row) for row in rows} in ({len(header)}, {len(header) + 1})
    return even and not re.search(r"[;\t|]|,\D|\D,", sample) and all(any(map(marks_of, row)) for row in rows)


def _misfits(sample: str, separator: str) -> tuple[int, int] | None:
    """Count the rows left unsplit, and those that depart from the usual width once it is seen. None if it is absent."""
    rows = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
    widths: list[int] = []
    with suppress(csv.Error):  # a cell past the module's size limit ends the sample
        widths.extend(islice((len(row) for row in rows if any(map(str.strip, row))), 200))
    split = [width for width in widths if width > 1]
    if not split:
        return None
    width, count = Counter(split).most_common(1)[0]
    uneven = len(widths) - widths.index(width) - count
    stray = widths[0] == 1 and (count == 1 or uneven > count)  # as in one column of free text
    return None if stray and separator != "," else (len(widths) - len(split), uneven)


def _measure(data: bytes, separator: str, name: str) -> tuple[Integers, Integers, list[int]]:
    """Give each row's line and number of cells, and a bound on the bytes in each column's cells."""
    letters = np.frombuffer(data, dtype=np.uint8)
    is_end = letters == NEWLINE
    line_count = int(np.count_nonzero(is_end))
    is_end |= letters == ord(separator)
    if b'"' in data:
        bounds = np.concatenate([[0], _quotes(data, separator, name), [len(data)]])
        is_end &= np.repeat(np.arange(len(bounds) - 1) & 1 == 0, np.diff(bounds))
    if (cells := int(np.count_nonzero(is_end))) > MAX_CELLS:
        check_shape(name, line_count, -(-cells // line_count))
    cell_ends = np.flatnonzero(is_end)
    last_cells = np.flatnonzero(letters[cell_ends] == NEWLINE)
    widths = np.diff(last_cells, prepend=-1)
    check_shape(name, len(widths), int(widths.max()))
    check_filled(name, len(widths), int(widths.max()), cells)

    lines = np.arange(len(widths)) + 1
    if line_count > len(widths):
        lines[1:] = np.searchsorted(np.flatnonzero(letters == NEWLINE), cell_ends[last_cells[:-1]]) + 2
    longest = np.full(widths.max(), 8)
    longest[0] = max(8, cell_ends[0])
    spans = np.diff(cell_ends)  # of the next cell, with its separator
    long = np.flatnonzero(spans > 9)
    rows = np.searchsorted(last_cells, long + 1)
    np.maximum.at(longest, long - last_cells[rows] + widths[rows], spans[long] - 1)
    return lines, widths, longest.tolist()


def _quotes(data: bytes, separator: str, name: str) -> Integers:
    """Find the quotes that open and close cells, as against those in text such as 5'10"."""
    letters = np.frombuffer(data, dtype=np.uint8)
    quotes = np.flatnonzero(letters == QUOTE)
    neighbours = np.append(letters[quotes[::2] - 1], letters[quotes[1::2] + 1])
    if len(quotes) % 2 == 0 and not neighbours.tobytes().translate(None, separator.encode() + b'\n"'):
        return quotes
    edge = re.escape(separator).encode() + rb"\n"
    found: list[int] = []
    for cell in re.finditer(rb'(?<![^%b]) *+(")(?:[^"]++|"")*+("(?= *+[%b]))?' % (edge, edge), data):
        if not cell[2]:
            line = 1 + data.count(b"\n", 0, cell.start())
            raise InputError(
                f"{name}, line {line}: a cell opens with a quote that does not close at the cell's end. "
                'Close or remove it. A quote inside a quoted cell is written twice: "".'
            )
        found += cell.start(1), cell.start(2)
    return np.array(found, dtype=np.intp)
