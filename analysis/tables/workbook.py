"""Take the cells of an Excel workbook as text."""

import io
import zipfile
from datetime import datetime, time

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from analysis.errors import InputError
from analysis.tables.grid import Column, Grid, check_bytes, check_shape, quoted


def split_workbook(data: bytes, name: str) -> Grid:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_bytes(name, sum(member.file_size for member in archive.infolist()), " when unpacked")
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        visible = [
            book.get_sheet_by_name(sheet.name)
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{name} is not a readable workbook ({error}). Save the table as .xlsx or CSV.") from error
    sheets = [sheet for sheet in visible if sheet.start]
    if len(sheets) > 1:
        names = ", ".join(quoted(sheet.name) for sheet in sheets[:10])
        raise InputError(f"{name} has several sheets with data: {names}. Save the one to read as a file of its own.")
    if not sheets:
        raise InputError(f"{name} is empty. It needs a row of column names, then the data.")
    check_shape(name, sheets[0].height, sheets[0].width)
    rows = sheets[0].to_python(skip_empty_area=False)
    columns = [Column.of(np.array(list(map(_as_text, cells)), dtype=object)) for cells in zip(*rows, strict=True)]
    return Grid(name=name, columns=columns, lines=np.arange(len(rows)) + 1, widths=np.full(len(rows), len(columns)))


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return str(cell)
