"""Excel workbooks."""

import io
from datetime import date

import pytest
from openpyxl import Workbook

from analysis.errors import InputError
from analysis.tables import grid, read_table_bytes


@pytest.fixture
def book():
    book = Workbook()
    for row in [["Wave 1"], [], ["id", "score", "outcome", "day"]]:
        book.active.append(row)
    book.active.append([12, 1.234, True, date(2024, 2, 1)])
    book.active.append(["007", None, False, date(2024, 2, 2)])
    return book


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def read(book):
    return read_table_bytes(saved(book), "cases.xlsx")


def test_cells_read_as_the_sheet_shows_them(book):
    table = read(book)
    assert table.lines.tolist() == [4, 5]
    assert table.text("id").tolist() == ["12", "007"]
    assert table.numbers("score").fillna(-1).tolist() == [1.234, -1]
    assert table.binary("outcome").tolist() == [1, 0]
    assert table.text("day").tolist() == ["2024-02-01", "2024-02-02"]


def test_a_cell_merged_downward_counts_for_each_row(book):
    book.active.merge_cells("B4:B5")
    assert read(book).numbers("score").tolist() == [1.234, 1.234]


def test_notes_and_hidden_sheets_are_passed_over_but_a_second_table_is_not(book):
    book.create_sheet("Read me", 0).append(["About these data"])
    other = book.create_sheet("Wave 2")
    other.append(["a", "b"])
    other.append([1, 2])
    with pytest.raises(InputError, match='several sheets: "Sheet", "Wave 2"'):
        read(book)
    other.sheet_state = "hidden"
    assert read(book).columns == ["id", "score", "outcome", "day"]


@pytest.mark.parametrize(
    ("cell", "value", "message"),
    [
        ("B5", "#DIV/0!", 'row 5, column "score": "#DIV/0!" is not a number'),
        ("B5", "=B4*2", "cell B5: this formula has never been calculated"),
        ("XFD1048576", "stray", "spans 1,048,576 rows and 16,384 columns"),
    ],
)
def test_a_broken_cell_is_not_taken_for_an_empty_one(book, cell, value, message):
    book.active[cell] = value
    with pytest.raises(InputError, match=message):
        read(book).numbers("score")


def test_empty_damaged_and_swollen_workbooks_are_refused(book, monkeypatch):
    with pytest.raises(InputError, match="is empty"):
        read(Workbook())
    with pytest.raises(InputError, match="not a readable workbook"):
        read_table_bytes(saved(book)[:900], "cases.xlsx")
    monkeypatch.setattr(grid, "MAX_BYTES", len(saved(book)) + 100)
    with pytest.raises(InputError, match="when unpacked"):
        read(book)
