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
from analysis.tables.grid import Column, Grid, Integers, check_shape

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
DECLARATION = re.compile(r'"?sep=([,;\t|])"?[,;\t ]*\n', re.IGNORECASE)
QUOTE, NEWLINE = ord('"'), ord("\n")


def split_text(text: str, name: str) -> Grid:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if declared := DECLARATION.match(text):
        separator, text = declared[1], text[declared.end() - 1 :]
    else:
        separator = _find_separator(text, name)
    body = text.lstrip("\n")
    skipped = len(text) - len(body)
    data = body.rstrip("\n").encode() + b"\n"
    starts, lines, widths = _measure_rows(data, separator, name, skipped + 1)
    check_shape(name, len(lines), int(widths.max()))
    # The first row is given the full width, which pandas takes for the table's.
    frame = pd.read_csv(
        io.BytesIO(separator.encode() * int(widths.max()) + b"\n" + data),
        sep=separator,
        header=None,
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        low_memory=False,
    )
    return Grid(
        name=name,
        columns=[Column.of(frame[index].to_numpy()[1:]) for index in range(widths.max())],
        lines=lines,
        widths=widths,
        separator=separator,
        last_row_quoted=data[starts[-1]] == QUOTE,
    )


def _find_separator(text: str, name: str) -> str:
    """Choose the separator that gives the most rows of one width."""
    sample = text[:500_000]
    fits = {separator: _fit(sample, separator) for separator in SEPARATORS}
    best, second = sorted(fits, key=fits.__getitem__, reverse=True)[:2]
    if fits[best][0] and fits[best] == fits[second]:
        if "\t" in (best, second) and name.lower().endswith((".tsv", ".tab")):
            return "\t"
        raise InputError(
            f"{name} could be separated by {SEPARATORS[best]} or by {SEPARATORS[second]}. "
            f'Say which in a new first line, such as "sep={second}", or save it as .xlsx.'
        )
    return best


def _fit(sample: str, separator: str) -> tuple[int, int]:
    """Count the rows of the commonest width, and (as a negative) the misfits below the first of them."""
    rows = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
    widths: list[int] = []
    with suppress(csv.Error):  # a cell past the module's size limit ends the sample
        widths.extend(islice((len(row) for row in rows if any(map(str.strip, row))), 200))
    split = [width for width in widths if width > 1]
    if not split or (separator != "," and len(split) == 1 and len(widths) > 1):
        return 0, 0
    width, count = Counter(split).most_common(1)[0]
    return len(split), count + widths.index(width) - len(widths)


def _measure_rows(data: bytes, separator: str, name: str, first_line: int) -> tuple[Integers, Integers, Integers]:
    """Give each row's offset, line and number of cells."""
    letters = np.frombuffer(data, dtype=np.uint8)
    breaks = np.flatnonzero(letters == NEWLINE)
    dividers = letters == ord(separator)
    last_lines = np.arange(len(breaks))
    if b'"' in data:
        inside = np.zeros(len(letters), dtype=bool)
        inside[_quotes(data, separator, name, first_line)] = True
        np.logical_xor.accumulate(inside, out=inside)
        dividers &= ~inside
        last_lines = last_lines[~inside[breaks]]
    ends = breaks[last_lines]
    widths = np.diff(np.searchsorted(np.flatnonzero(dividers), ends), prepend=0) + 1
    return np.append(0, ends[:-1] + 1), np.append(0, last_lines[:-1] + 1) + first_line, widths


def _quotes(data: bytes, separator: str, name: str, first_line: int) -> Integers:
    """Find the quotes that open and close cells, as against those in text such as 5'10"."""
    letters = np.frombuffer(data, dtype=np.uint8)
    quotes = np.flatnonzero(letters == QUOTE)
    neighbours = np.append(letters[quotes[::2] - 1], letters[quotes[1::2] + 1])
    if len(quotes) % 2 == 0 and np.isin(neighbours, [ord(separator), NEWLINE, QUOTE], kind="table").all():
        return quotes
    edge = re.escape(separator).encode() + rb"\n"
    found: list[int] = []
    for cell in re.finditer(rb'(?<![^%b]) *+(")(?:[^"]++|"")*+("(?= *+[%b]))?' % (edge, edge), data):
        if not cell[2]:
            line = first_line + data.count(b"\n", 0, cell.start())
            raise InputError(
                f"{name}, line {line}: a cell opens with a quote that does not close at the cell's end. "
                'Close or remove it. A quote inside a quoted cell is written twice: "".'
            )
        found += cell.start(1), cell.start(2)
    return np.array(found, dtype=np.intp)
