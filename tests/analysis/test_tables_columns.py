"""Columns as text, numbers, outcomes and categories."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.errors import InputError
from analysis.tables import read_table, read_table_bytes


def column(*cells, separator=";", beside="1"):
    rows = [f'{beside}{separator}"{cell}"' for cell in cells]
    return read_table_bytes("\n".join([f"other{separator}x", *rows]).encode(), "t.csv")


def test_headers_are_found_whatever_their_case_and_spacing():
    table = read_table_bytes(b" Risk Score ,age,Age\n1,2,3\n", "t.csv")
    assert table.find("risk_score ") == "Risk Score"
    assert "RISK SCORE" in table and "risk" not in table
    assert table.numbers("Age").tolist() == [3]
    with pytest.raises(InputError, match='could be "age" or "Age"'):
        table.find("AGE")
    with pytest.raises(InputError, match=r'no column "risk_scor"\. Did you mean "Risk Score"'):
        table.find("risk_scor")


def test_ids_stay_text():
    assert column(" 007", "1e5", "", "NA").text("x").tolist() == ["007", "1e5", "", "NA"]
    assert column("007", "12").values("x").tolist() == ["007", "12"]
    assert column("90071992547409931", "90071992547409932").values("x").nunique() == 2


@pytest.mark.parametrize(
    ("cells", "separator", "beside", "expected"),
    [
        (["1.5", "NA", ".", "", "#NULL!", "-2e3"], ",", "1", [1.5, np.nan, np.nan, np.nan, np.nan, -2000]),
        (["1,5", ",25", "−3"], ";", "1", [1.5, 0.25, -3]),
        (["1.234,5", "2.000"], ";", "1", [1234.5, 2000]),
        (["1,234.5", "2,000"], ",", "1", [1234.5, 2000]),
        (["1\u202f234,5"], ";", "1", [1234.5]),
        (["1.234"], ",", "1", [1.234]),
        (["1,234"], ";", "0,5", [1.234]),
        (["1.234"], ";", "0,5", [1234]),
        (["1.234"], ";", "0.5", [1.234]),
        (["1,234"], ",", "0.5", [1234]),
        (["", "NA"], ",", "1", [np.nan, np.nan]),
    ],
)
def test_numbers_follow_the_files_own_marks(cells, separator, beside, expected):
    table = column(*cells, separator=separator, beside=beside)
    np.testing.assert_array_equal(table.numbers("x"), expected)
    np.testing.assert_array_equal(table.values("x"), expected)


@pytest.mark.parametrize(
    ("cells", "separator", "beside", "message"),
    [
        (["5", "1,234"], ";", "1", "decimal mark or a thousands separator"),
        (["5", "1.234"], ";", "1", "decimal mark or a thousands separator"),
        (["905", "3.768"], "\t", "1", "decimal mark or a thousands separator"),
        (["905", "3.768"], ",", "1", "decimal mark or a thousands separator"),
        (["5", "1,234"], ",", "1", "decimal mark or a thousands separator"),
        (["5", "1.234"], ",", '"1,2"', "decimal mark or a thousands separator"),
        (["1.5", "2,5"], ";", "1", "another decimal mark"),
        (["1", "inf"], ",", "1", "not a number"),
        (["1", "1e999"], ",", "1", "not a number"),
        (["1", "#DIV/0!"], ",", "1", "not a number"),
    ],
)
def test_a_doubtful_number_is_neither_guessed_nor_made_a_category(cells, separator, beside, message):
    table = column(*cells, separator=separator, beside=beside)
    for read in (table.numbers, table.values):
        with pytest.raises(InputError, match=f't.csv, line 3, column "x": "{cells[1]}" .*{message}'):
            read("x")


@pytest.mark.parametrize("cell", ["12 years", "50%", "1_000", "1-2", "1.2.3", "-"])
def test_text_is_not_a_number(cell):
    table = column("1", cell)
    with pytest.raises(InputError, match=r"line 3.*is not a number"):
        table.numbers("x")
    assert table.values("x").tolist() == ["1", cell]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), max_size=8), st.sampled_from(".,"))
def test_floats_come_back_exactly(numbers, mark):
    numbers = [0.5, *numbers]
    assert column(*(repr(number).replace(".", mark) for number in numbers)).numbers("x").tolist() == numbers


def test_outcomes_may_be_digits_or_words():
    table = column("1", "0", "Yes", "NO", "TRUE", "false", "1,00", ".00", "NA")
    np.testing.assert_array_equal(table.binary("x"), [1, 0, 1, 0, 1, 0, 1, 0, np.nan])


@pytest.mark.parametrize("cell", ["2", "-1", "maybe", "0.5", "1,000", "F"])
def test_any_other_outcome_is_refused(cell):
    with pytest.raises(InputError, match=f'line 3, column "x": "{cell}" is not yes or no'):
        column("1", cell).binary("x")


def test_categories_take_their_commonest_spelling():
    groups = column("native  american", "Native American", " Native American ", "None", "NA", "").categories("x")
    assert groups[:4].tolist() == ["Native American"] * 3 + ["None"]
    assert groups[4:].isna().all()
    assert isinstance(groups.index, pd.RangeIndex)


def test_a_real_table_reads_as_it_does_in_pandas(reference_data):
    path = reference_data / "lin-2020" / "answers.csv"
    pd.testing.assert_frame_equal(read_table(path).frame(), pd.read_csv(path), check_dtype=False)
