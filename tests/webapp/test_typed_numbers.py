import pytest

from webapp.studyfile.numbers import read_number


@pytest.mark.parametrize(
    ("typed", "mark", "number"),
    [
        ("2,5", ".", 2.5),
        ("2.5", ",", 2.5),
        (" −0,125 ", ".", -0.125),
        (",5", ".", 0.5),
        ("1,250", ",", 1.25),
        ("1.250", ".", 1.25),
        ("1234,567", ".", 1234.567),
        ("1,250,000", ".", 1_250_000),
        ("1.250,5", ".", 1250.5),
        ("1\N{NO-BREAK SPACE}250", ",", 1250),
        ("٢٫٥", ".", 2.5),
        ("２５", ".", 25),
        ("1e3", ".", 1000),
    ],
)
def test_a_number_is_read_as_it_was_meant(typed, mark, number):
    assert read_number(typed, mark) == number


@pytest.mark.parametrize("typed", ["1,250", "2,5,1", "1,250,5", "2 5", "1_0", "nan", "inf", "", "-", "ten", "9" * 51])
def test_what_is_no_number_or_could_be_two_is_refused(typed):
    assert read_number(typed) is None
