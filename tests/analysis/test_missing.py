"""Codes for missing values are refused by name or set aside, and honest extremes pass."""

import numpy as np
import pandas as pd
import pytest

from analysis.errors import InputError
from analysis.tables import Stacked, read_table, read_tables


def table(missing=(), **columns):
    return read_table(pd.DataFrame(columns).to_csv(index=False).encode(), "t.csv", missing=missing)


@pytest.mark.parametrize(
    ("honest", "code"),
    [
        ([0, 1], -1),
        ([0, 1], 9),
        ([1, 2, 3, 4, 5], 9),
        ([1, 2, 3, 4, 5, 6, 7], 9),
        ([1, 2, 3, 4, 5], -77),
        (range(11), 88),
        (range(18, 71), 99),
        (range(15), 998),
        (range(0, 101, 5), 999),
        ([-2.5, -0.5, 1.5], -99),
    ],
)
@pytest.mark.parametrize("reading", ["numbers", "groups"])
def test_a_code_is_refused_by_name_until_it_is_declared(honest, code, reading):
    cells = [*honest] * 12 + [code] * 3
    with pytest.raises(InputError, match=rf'line {len(cells) - 1}, column "x": .* a code .* missing=\[{code}\]'):
        getattr(table(x=cells), reading)("x")
    declared = table([code], x=cells)
    assert getattr(declared, reading)("x").isna().tolist() == [False] * (len(cells) - 3) + [True] * 3
    assert f"in 3 of {len(cells)} rows" in declared.notes[0]
    assert getattr(table("x=none", x=cells), reading)("x").notna().all()


@pytest.mark.parametrize(
    "cells",
    [
        [*range(1, 11)] * 20,
        [1, 3, 5, 7, 9] * 20,
        [0] * 50 + [1] * 20 + [2] * 5 + [3, 4, 9],
        [*range(0, 100, 10), 99] * 20,
        [*range(18, 61), 77, 88] * 20,
        [-3, -2, -1, 0, 1, 2, 3] * 20,
        [-1, 1] * 20,
        [*range(1, 1000)],
        [120, 450, 999, 999, 3000],
    ],
)
def test_honest_extremes_pass(cells):
    assert table(x=cells).numbers("x").tolist() == cells


def test_nothing_within_a_stated_scale_is_a_code():
    assert table(x=[5, 10, 99]).numbers("x", scale=(0, 100)).tolist() == [5, 10, 99]


def test_a_code_of_one_column_leaves_honest_values_and_ids_alone():
    cases = table([9], rating=[1, 2, 3, 4, 9] * 4, decile=[*range(1, 11)] * 2, id=[9, *range(10, 29)])
    assert cases.numbers("rating").isna().sum() == 4
    assert cases.numbers("decile").notna().all()
    assert cases.ids("id")[0] == "9"
    assert table("dec*=9", decile=range(1, 11)).numbers("decile").isna().sum() == 1


def test_an_outcome_names_its_code_and_an_age_is_just_not_an_outcome():
    with pytest.raises(InputError, match='"-1" looks like a code'):
        table(x=["yes", "no", -1]).binary("x")
    with pytest.raises(InputError, match='"18" is not yes or no'):
        table(x=range(18, 70)).binary("x")
    np.testing.assert_array_equal(table("don't know", x=["yes", "Don't know"]).binary("x"), [1, np.nan])


def test_a_stated_yes_leaves_room_for_one_no():
    assert table(x=[1.0, 2.0, 2.0]).binary("x", yes="1").tolist() == [1, 0, 0]
    worded = table(x=["Likely", "Unlikely", "Very unlikely"])
    with pytest.raises(InputError, match='left over: "Unlikely", "Very unlikely"'):
        worded.binary("x", yes="likely")
    assert worded.binary("x", yes="likely", no=["unlikely", "very unlikely"]).tolist() == [1, 0, 0]
    with pytest.raises(InputError, match=r'no row has "Likly".*Did you mean "Likely"'):
        worded.binary("x", yes="Likly")


def test_the_only_code_in_the_reference_data_is_the_price_of_an_invented_flat(reference_data):
    refused = []
    for path in reference_data.glob("*/*.csv"):
        cases = read_table(path, encoding="mac-roman")
        for name in cases.columns:
            try:
                cases.groups(name)
            except InputError:
                refused.append(name)
    assert refused == ["actual_price"]


def test_raters_are_judged_together_and_a_fault_names_its_own_cell():
    columns = {"r1": [1, 2, 3] * 4, "r2": [4, 9, 5] * 4}
    with pytest.raises(InputError, match='line 3, column "r2": "9" looks like a code'):
        Stacked(table(**columns), ["r1", "r2"], "r*").numbers("r*")
    assert Stacked(table("r2=9", **columns), ["r1", "r2"], "r*").numbers("r*").count() == 20


def test_a_code_declared_for_a_misspelt_column_is_refused():
    with pytest.raises(InputError, match=r'names no column. Did you mean "percent"'):
        table(missing=["percnt=99"], percent=[10, 99, 100])


def test_a_code_may_be_declared_for_a_column_of_either_table():
    sources = {"answers": b"id,rating\n1,3\n", "cases": b"case,percent\n1,99\n2,100\n", "people": None}
    tables = read_tables(sources, missing=["percent=99"])
    assert tables["cases"].numbers("percent").isna().tolist() == [True, False]
