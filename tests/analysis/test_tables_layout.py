"""Files as people save them give the same table as a clean one, or a message that names the cause."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.errors import InputError
from analysis.tables import ROW_NAMES, grid, read_table, read_table_bytes

CLEAN = "id,group,score\n007,a,0.5\n8,b,12\n9,a,-3\n"
RECORDS = [["007", "a", 0.5], ["8", "b", 12], ["9", "a", -3]]


def read(text):
    return read_table_bytes(text.encode(), "cases.csv")


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (CLEAN, [2, 3, 4]),
        (CLEAN.rstrip(), [2, 3, 4]),
        ("\ufeff" + CLEAN, [2, 3, 4]),
        (CLEAN.replace("\n", "\r"), [2, 3, 4]),
        (CLEAN.replace("\n", "\r\n"), [2, 3, 4]),
        (CLEAN.replace(",", "\t"), [2, 3, 4]),
        (CLEAN.replace(",", " , "), [2, 3, 4]),
        (CLEAN.replace(",", ";").replace(".", ","), [2, 3, 4]),
        ("sep=;\r\n" + CLEAN.replace(",", ";"), [3, 4, 5]),
        (CLEAN.replace("\n", ",,\n") + ",,,,\n", [2, 3, 4]),
        ("\n" + CLEAN.replace("\n", "\n\n"), [4, 6, 8]),
        ("Wave 1\n" + CLEAN, [3, 4, 5]),
        ("Wave 1,,\n,,\n" + CLEAN, [4, 5, 6]),
        ("Cases, wave 1\nSaved today\n" + CLEAN, [4, 5, 6]),
        ("Cases, wave 1\nid;group;score\n007;a;0,5\n8;b;12,0\n9;a;-3,0\n", [3, 4, 5]),
        (",id,,group,score\n,007,,a,0.5\n,8,,b,12\n,9,,a,-3\n", [2, 3, 4]),
        ("id,group,score\n007,a,0.5,\n8,b,12,\n9,a,-3,\n", [2, 3, 4]),
        ("id,group,score\n007,a,0.5\nid,group,score\n8,b,12\n9,a,-3\n", [2, 4, 5]),
        ("id,group,score,group\n007,a,0.5,a\n8,b,12,b\n9,a,-3,a\n", [2, 3, 4]),
        ('id, group, score\n"007", "a" , 0.5\n8, "b", 12\n9, a, -3\n', [2, 3, 4]),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(text, lines):
    table = read(text)
    assert table.columns == ["id", "group", "score"]
    assert table.frame().to_numpy().tolist() == RECORDS
    assert table.lines.tolist() == lines


@pytest.mark.parametrize(
    "text",
    [
        '"","x","y"\n"r1",5,6\n"r2",7,8\n',
        '"x","y"\n"r1",5,6\n"r2",7,8\n',
        "x\ty\nr1\t5\t6\nr2\t7\t8\n",
        "Title,,\n,x,y\nr1,5,6\nr2,7,8\n",
    ],
)
def test_row_names_neither_shift_columns_nor_become_a_variable(text):
    table = read(text)
    assert table.frame().to_dict("list") == {"x": [5, 7], "y": [6, 8]}
    assert table.text(ROW_NAMES).tolist() == ["r1", "r2"]


def test_a_single_column_may_have_row_names_or_stray_separators():
    assert read(",x\nr1,a\nr2,b\n").frame().to_dict("list") == {"x": ["a", "b"]}
    assert read("x\na\nb;c\nd\n").text("x").tolist() == ["a", "b;c", "d"]


def test_quotes_inside_text_and_line_breaks_inside_quotes_are_kept():
    table = read('id,note\n1,5\'10"\n2,"one,\r\n""two"""\n3,6\'1"\n')
    assert table.text("note").tolist() == ["5'10\"", 'one,\n"two"', "6'1\""]
    assert table.lines.tolist() == [2, 3, 5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (" \n,,\n", "is empty"),
        ("a,b\n", "line 1: there are no rows"),
        ("1,2\n3,4\n", "line 1: the row of column names is missing"),
        ("B1\t4\tC2\t4\nB2\t2\tC1\t3\n", "line 1: the row of column names is missing"),
        ("name,colour,,,\nAnn,red,x,y,z\nBo,blue,u,v,w\n", 'line 2: "x" is in column 3, which has no name'),
        ("name,colour,,,\n\nAnn,red,1,2,3\nBo,blue,4,5,6\n", 'line 3: "1" is in column 3, which has no name'),
        ("Cases, wave 1\n" + CLEAN, "column 3, which has no name.*if it is a title"),
        ("a,b,c\n1,2,3\n4,5\n", 'line 3: the row that starts "4" has 2 of the 3 cells'),
        ("a,b,c\n1,2,3\n4,5,6,7\n", 'line 3: "7" is in column 4.*double quotes'),
        ("a,b\nx,y\nx,y,z,w\nx,y\n", 'line 3: "z" is in column 3'),
        ("id,score\n1,0,5\n2,0,7\n", 'line 2: "5" is in column 3'),
        ("id,score\nx,1,5,2\ny,1,7,3\n", 'line 2: "5" is in column 3'),
        ("a,,c\nx,y,1\nx,z,2\n", "column 2, which has no name"),
        ("a,b,a\n1,2,3\n", 'columns 1 and 3 are both named "a"'),
        ('a,b\n1,"open\n2,x\n', "line 2: a cell opens with a quote"),
        ('a,b\n1,"open\n2,"shut"\n', "line 2: a cell opens with a quote"),
        ("a,b;c\n1,2;3\n", 'commas or by semicolons.*"sep=,"'),
        (CLEAN + "Total,,9.5\n", "line 5: the last row"),
        (CLEAN + ",,\nSource: court,,\n", 'line 6: "Source: court" stands alone'),
        ("a," * 20_000 + "\n1", "limits are 16,384 columns"),
        ("$FL2@(#) IBM SPSS", "is not a readable SPSS"),
    ],
    ids=lambda value: value[:30],
)
def test_a_doubtful_file_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=f"^cases.csv.*{message}"):
        read(text)


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman", "utf-16", "utf-16-le"])
def test_another_encoding_is_never_guessed(tmp_path, encoding):
    path = tmp_path / "cases.csv"
    path.write_text("id,name\n1,José\n", encoding=encoding)
    with pytest.raises(InputError, match=r"not UTF-8.*set encoding="):
        read_table(path)
    assert read_table(path, encoding=encoding).text("name").tolist() == ["José"]


def test_a_missing_file_an_unknown_encoding_and_a_huge_file_get_messages(tmp_path):
    path = tmp_path / "cases.csv"
    with pytest.raises(InputError, match="Could not read"):
        read_table(path)
    path.write_text(CLEAN)
    with pytest.raises(InputError, match='encoding=: "klingon" is not an encoding'):
        read_table(path, encoding="klingon")
    with path.open("ab") as file:
        file.truncate(grid.MAX_BYTES + 1)
    with pytest.raises(InputError, match="over 500 MB"):
        read_table(path)


def test_a_caller_may_allow_a_table_without_rows_and_offer_no_encoding():
    table = read_table_bytes(b"a,b\n", "cases.csv", allow_empty=True)
    assert table.frame().shape == (0, 2)
    assert table.text("a").empty and table.binary("a").empty and table.categories("b").empty
    with pytest.raises(InputError, match=r'Save it as "CSV UTF-8"\.$'):
        read_table_bytes(b"a\n\xe9", "cases.csv", encoding=None)


CELL = st.text(st.sampled_from('ab1é日 ,;\t|"\n'), max_size=40).map(str.strip)


@settings(max_examples=120)
@given(
    rows=st.lists(st.tuples(CELL, CELL), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ending=st.sampled_from(["\n", "\r\n"]),
)
def test_whatever_the_csv_module_writes_is_read_back(rows, separator, quoting, ending):
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, quoting=quoting, lineterminator=ending)
    writer.writerow(["x", "id", "y"])
    lines = []
    for number, (x, y) in enumerate(rows):
        lines.append(file.getvalue().count("\n") + 1)
        writer.writerow([x, number, y])
    table = read(file.getvalue())
    assert list(zip(table.text("x"), table.text("y"), strict=True)) == rows
    assert table.lines.tolist() == lines


LAST_ROWS = ["9,a,-3\n", "9,a,-3", ",,\n", "\n", "9,a\n9,a,-3,4\n", "9,a,1\r9,b\n", " ,a, 2\r\n", "\r9,a,1\n"]
QUOTED_ROWS = ['"9","a, ""b""",""\r\n', '9,"a,b"\n', '9,"a\nb",1\n', '9,"a"b,1\n', '9,a"b,c",1\n', '9,a,"1', '"","",""']


@pytest.mark.parametrize("last", [*LAST_ROWS, *QUOTED_ROWS])
def test_a_long_file_reads_as_a_short_one_does(monkeypatch, last):
    def outcome():
        try:
            table = read(CLEAN + last)
        except InputError as error:
            return str(error)
        return table.lines.tolist(), [table.text(name).tolist() for name in table.columns]

    expected = outcome()
    monkeypatch.setattr("analysis.tables.delimited.LONG_TEXT", 0)
    assert outcome() == expected
