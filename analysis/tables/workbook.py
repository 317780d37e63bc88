"""Take the cells of an Excel or OpenDocument workbook as text."""

import io
import zipfile
import zlib
from xml.etree import ElementTree

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from analysis.errors import InputError
from analysis.tables.grid import MAX_BYTES, MAX_SPARSE_CELLS, Grid, as_text, check_bytes, check_span, quoted

ZIPPED = b"PK\x03\x04"
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
# RuntimeError is what zipfile raises for a password or an unknown compression.
FAULTS = (CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError, EOFError, RuntimeError)
NO_RESULT = (b"</f></c>", b"</f><v/>", b"</f><v />", b"</f><v></v>")


def split_workbook(data: bytes, name: str) -> Grid:
    """Read the one visible sheet that holds a table. A single row or column on another sheet is a note."""
    try:
        if data.startswith(ZIPPED):
            _check_archive(zipfile.ZipFile(io.BytesIO(data)), name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        has_merges = b"opendocument" not in data[:100]
        sheets = [
            book.get_sheet_by_name(sheet.name, load_merged_cells=has_merges)
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
    except FAULTS as error:
        raise InputError(f"{name} is not a readable workbook. Save it again, without a password.") from error
    tables = [sheet for sheet in sheets if min(sheet.height, sheet.width) > 1]
    sheets = tables or [sheet for sheet in sheets if sheet.start]
    if len(sheets) > 1:
        names = ", ".join(quoted(sheet.name) for sheet in sheets[:10])
        raise InputError(f"{name} has tables on several sheets: {names}. Hide or delete all but the one to read.")
    if not sheets:
        raise InputError(f"{name} is empty. It needs a row of column names, then the data.")
    rows = sheets[0].to_python(skip_empty_area=False, preserve_errors=True)
    cells = np.array([list(map(_as_shown, row)) for row in rows], dtype=object)
    merges = sheets[0].merged_cell_ranges if has_merges else []
    for (top, left), (bottom, right) in merges:
        if left == right:  # merged downward, so the value is that of every row
            cells[top : bottom + 1, left : left + 1] = cells[top : top + 1, left : left + 1]
    filled = np.flatnonzero((cells != "").any(axis=1))
    return Grid(name, cells[filled], filled + 1, np.full(len(filled), cells.shape[1]))


def _as_shown(cell: object) -> str:
    if isinstance(cell, float) and not cell.is_integer():
        return f"{cell:.15g}"
    return cell.value if isinstance(cell, CellError) else as_text(cell)


def _check_archive(archive: zipfile.ZipFile, name: str) -> None:
    """Refuse what calamine would misread, or would run out of memory on. Only a doubtful sheet is gone through."""
    check_bytes(name, sum(member.file_size for member in archive.infolist()), " when unpacked")
    sizes = {}
    if "xl/sharedStrings.xml" in archive.namelist():  # each cell that uses one of these texts gets a copy of it
        texts = archive.read("xl/sharedStrings.xml").split(b"<si>")[1:]
        sizes = {str(number): len(text) for number, text in enumerate(texts)}
    for member in archive.namelist():
        if member.startswith("xl/worksheets/") and member.endswith(".xml"):
            xml = archive.read(member)
            start = (element for _, element in ElementTree.iterparse(io.BytesIO(xml)))
            extent = next((each.get("ref", "") for each in start if each.tag.endswith(("}dimension", "}row"))), "")
            rows, columns = _position(extent.rpartition(":")[2])
            is_compact = 0 < rows * columns < max(MAX_SPARSE_CELLS, len(xml))
            is_small = max(sizes.values(), default=0) * rows * columns < MAX_BYTES
            if not is_compact or not is_small or any(ending in xml for ending in NO_RESULT):
                _check_cells(xml, sizes, name)


def _check_cells(xml: bytes, sizes: dict[str, int], name: str) -> None:
    rows = columns = cells = size = 0
    for _, cell in ElementTree.iterparse(io.BytesIO(xml)):
        if cell.tag.endswith("}c") and len(cell):
            value = cell.findtext("{*}v", "")
            if not value and cell.get("t") != "str" and cell.find("{*}f") is not None:
                remedy = "Open the workbook in a spreadsheet program, and save it again."
                raise InputError(f"{name}, cell {cell.get('r')}: this formula has never been calculated. {remedy}")
            row, column = _position(cell.get("r", ""))
            rows = max(rows, row)
            columns = max(columns, column)
            cells += 1
            size += sizes.get(value, 0) if cell.get("t") == "s" else 0
            cell.clear()
    check_span(name, rows, columns, cells)
    check_bytes(name, size, " when unpacked")


def _position(address: str) -> tuple[int, int]:
    """The row and column of an address such as AB12."""
    letters = address.rstrip("0123456789")
    column = sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))
    return int(address.removeprefix(letters)[:10] or 0), column
