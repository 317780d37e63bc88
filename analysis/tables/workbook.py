"""Take the cells of an Excel workbook as text."""

import io
import re
import zipfile
import zlib
from datetime import datetime, time
from xml.etree import ElementTree

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from analysis.errors import InputError
from analysis.tables.grid import MAX_BYTES, Column, Grid, check_bytes, check_filled, check_shape, quoted

# RuntimeError is what zipfile raises for a password or an unknown compression.
FAULTS = (CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError, KeyError, EOFError, RuntimeError)
ADDRESS = re.compile(rb"""r=["']([A-Za-z]{1,7})(\d{1,10})["']""")
COLUMN = re.compile(rb"""r=["']([A-Za-z]{1,7})\d""")
ROW = re.compile(rb"""r=["'][A-Za-z]*(\d{1,10})["']""")
FILLED = re.compile(ADDRESS.pattern + rb"[^<>]*(?<!/)><(?:\w+:)?(?:v|f|is)\b")
SHARED = re.compile(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,10})""")
# calamine gives both of these as empty cells.
ERROR = re.compile(rb"""<c (?=[^<>]*t="e")([^<>]*)>(?:<f[^<>]*>[^<]*(?:</f>)?)?<v>([^<]*)""")
UNCALCULATED = re.compile(rb"""<c (?![^<>]*t="str")([^<>]*)><f[^<>]*>[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>""")


def split_workbook(data: bytes, name: str) -> Grid:
    try:
        sources = _sheet_sources(data, name)
        sheet = _choose_sheet(CalamineWorkbook.from_filelike(io.BytesIO(data)), sources, name)
    except FAULTS as error:
        raise InputError(f"{name} is not a readable .xlsx workbook. Save the table as .xlsx or CSV.") from error
    rows = sheet.to_python(skip_empty_area=False)
    cells = np.array([list(map(_as_text, row)) for row in rows], dtype=object)
    source = sources[sheet.name]
    if b"<f" in source and (formula := UNCALCULATED.search(source)) and (address := ADDRESS.search(formula[1])):
        raise InputError(
            f"{name}, cell {(address[1] + address[2]).decode()}: this formula has never been calculated. "
            "Open the workbook in a spreadsheet program, and save it again."
        )
    for attributes, value in ERROR.findall(source) if b't="e"' in source else []:
        if address := ADDRESS.search(attributes):
            row, column = int(address[2]), _column_number(address[1])
            cells[row - 1 : row, column - 1 : column] = value.decode(errors="replace")
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
        if left == right:  # merged downward, so the value is that of every row
            cells[top : bottom + 1, left : left + 1] = cells[top : top + 1, left : left + 1]
    return Grid(
        name=name,
        columns=[Column.of(column) for column in cells.T],
        lines=np.arange(len(cells)) + 1,
        widths=np.full(len(cells), cells.shape[1]),
    )


def _sheet_sources(data: bytes, name: str) -> dict[str, bytes]:
    """Give each sheet's XML, by the sheet's name."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_bytes(name, sum(member.file_size for member in archive.infolist()), " when unpacked")

        def unpack(member: str) -> bytes:
            with archive.open(member) as file:
                return file.read(archive.getinfo(member).file_size)

        links = ElementTree.fromstring(unpack("xl/_rels/workbook.xml.rels"))
        members = {link.get("Id"): "xl/" + link.get("Target", "").lstrip("/").removeprefix("xl/") for link in links}
        sources = {
            sheet.attrib["name"]: unpack(members[value])
            for sheet in ElementTree.fromstring(unpack("xl/workbook.xml")).iterfind(".//{*}sheet")
            for key, value in sheet.items()
            if key.endswith("}id") and value
        }
        for member in archive.namelist():
            if member.lower().endswith("sharedstrings.xml"):
                _check_shared_text(unpack(member), sources, name)
        return sources


def _check_shared_text(strings: bytes, sources: dict[str, bytes], name: str) -> None:
    """A workbook stores a text once, and calamine copies it into each cell that uses it."""
    sizes = dict(enumerate(map(len, re.split(rb"<(?:\w+:)?si\b", strings)[1:])))
    if max(sizes.values(), default=0) * sum(source.count(b"v>") // 2 for source in sources.values()) > MAX_BYTES:
        used = (sizes.get(int(index), 0) for source in sources.values() for index in SHARED.findall(source))
        check_bytes(name, sum(used), " when unpacked")


def _check_span(source: bytes, name: str) -> None:
    """calamine sets memory aside for the whole rectangle, however few of its cells are filled."""
    columns = max(map(_column_number, set(COLUMN.findall(source))), default=0)
    rows = max(map(int, set(ROW.findall(source))), default=0)
    check_shape(name, rows, columns)
    cells = source.count(b"/c>") or source.count(b":c>")
    if rows * columns > 100 * cells and (filled := FILLED.findall(source)):  # a cell with only a format costs nothing
        rows, columns = max(int(row) for _, row in filled), max(_column_number(letters) for letters, _ in filled)
        check_filled(name, rows, columns, cells)


def _choose_sheet(book: CalamineWorkbook, sources: dict[str, bytes], name: str) -> CalamineSheet:
    """Take the one visible sheet that holds a table. A single row or column beside it is a note."""
    sheets = []
    for about in book.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            _check_span(sources[about.name], name)
            if (sheet := book.get_sheet_by_name(about.name, load_merged_cells=True)).start:
                sheets.append(sheet)
    sheets = [sheet for sheet in sheets if sheet.height > 1 and sheet.width > 1] or sheets
    if len(sheets) > 1:
        names = ", ".join(quoted(sheet.name) for sheet in sheets[:10])
        raise InputError(f"{name} has tables on several sheets: {names}. Hide or delete all but the one to read.")
    if not sheets:
        raise InputError(f"{name} is empty. It needs a row of column names, then the data.")
    return sheets[0]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters.upper())))


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return str(cell)
