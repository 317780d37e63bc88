"""SPSS, Stata, OpenDocument and Qualtrics files, and DataFrames."""

import io
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from analysis.errors import InputError
from analysis.tables import ROW_NAMES, read_table

ANSWERS = pd.DataFrame(
    {
        "who": ["007", "8", "9"],
        "said": [1.0, 2.0, 9.0],
        "sure": [1.0, 3.0, 5.0],
        "outcome": [1.0, 0.0, np.nan],
        "score": [1.234, 905.0, 0.1 + 0.2],
    }
)
LABELS = {"said": {1: "Yes", 2: "No"}, "sure": {1: "Not at all", 5: "Very"}, "outcome": {0: "Free", 1: "Arrested"}}


def write_spss(path):
    pyreadstat.write_sav(ANSWERS, path, variable_value_labels=LABELS, missing_ranges={"said": [9]})


def write_stata(path):
    frame = ANSWERS.assign(said=pd.Series([1, 2, "a"], dtype=object))
    pyreadstat.write_dta(frame, path, variable_value_labels=LABELS, missing_user_values={"said": ["a"]})


@pytest.mark.parametrize("write", [write_spss, write_stata])
def test_labels_and_declared_missing_values_are_the_files_own(tmp_path, write):
    path = str(tmp_path / "answers")
    write(path)
    table = read_table(path)
    assert table.text("who").tolist() == ["007", "8", "9"]
    np.testing.assert_array_equal(table.binary("said"), [1, 0, np.nan])
    np.testing.assert_array_equal(table.binary("said", yes="2"), [0, 1, np.nan])
    np.testing.assert_array_equal(table.binary("outcome"), [1, 0, np.nan])
    np.testing.assert_array_equal(table.binary("outcome", yes="free"), [0, 1, np.nan])
    assert table.values("outcome")[:2].tolist() == ["Arrested", "Free"]
    assert table.values("sure").tolist() == [1, 3, 5]
    assert table.numbers("score").tolist() == ANSWERS["score"].tolist()


@pytest.mark.parametrize("version", [114, 117, 118])
def test_statas_floats_and_dates_read_as_stata_shows_them(version):
    file = io.BytesIO()
    frame = pd.DataFrame({"p": np.array([0.1, 0.7], dtype="float32"), "day": pd.to_datetime(["2024-02-01", None])})
    frame.to_stata(file, version=version, write_index=False, convert_dates={"day": "td"})
    table = read_table(file.getvalue(), "cases.dta")
    assert table.numbers("p").tolist() == [0.1, 0.7]
    assert table.text("day").tolist() == ["2024-02-01", ""]


def test_an_opendocument_sheet_is_read():
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="float" office:value="1.234"/>'
    rows = [cell.format("id") + cell.format("score"), cell.format("007") + number]
    sheet = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<document><table:table table:name="S">{sheet}</table:table></document>')
    assert read_table(file.getvalue(), "cases.ods").frame().to_dict("records") == [{"id": "007", "score": 1.234}]


def test_an_old_excel_workbook_is_read():
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("S")
    for row, cells in enumerate([["id", "score"], ["007", 1.234]]):
        for column, value in enumerate(cells):
            sheet.write(row, column, value)
    file = io.BytesIO()
    book.save(file)
    assert read_table(file.getvalue(), "cases.xls").frame().to_dict("records") == [{"id": "007", "score": 1.234}]


@pytest.mark.parametrize("import_ids", ['"{""ImportId"":""_recordId""}","{""ImportId"":""QID1""}"\n', ""])
def test_the_rows_that_qualtrics_puts_under_its_header_are_not_data(import_ids):
    table = read_table(f'ResponseId,Q1\nResponse ID,"Will they,\nor not?"\n{import_ids}R_1,4\nR_2,5\n'.encode())
    assert table.frame().to_dict("list") == {"ResponseId": ["R_1", "R_2"], "Q1": [4, 5]}


def test_a_dataframe_keeps_its_values_and_its_index():
    frame = ANSWERS.assign(flag=pd.array([True, None, False]), count=pd.array([1, None, 3]))
    table = read_table(frame.assign(team=pd.Categorical(["a", None, "A"])).set_index("who"), missing="said=9")
    assert table.text("who").tolist() == ["007", "8", "9"]
    assert table.numbers("score").tolist() == ANSWERS["score"].tolist()
    np.testing.assert_array_equal(table.numbers("said"), [1, 2, np.nan])
    np.testing.assert_array_equal(table.binary("flag"), [1, np.nan, 0])
    np.testing.assert_array_equal(table.values("count"), [1, np.nan, 3])
    assert table.categories("team").nunique() == 1
    assert read_table(ANSWERS[1:]).text(ROW_NAMES).tolist() == ["1", "2"]
    with pytest.raises(InputError, match='The DataFrame, row 2, column "sure": "3" is not yes or no'):
        table.binary("sure")
    with pytest.raises(InputError, match='two columns named "who"'):
        read_table(ANSWERS[["who", "who"]])
