"""Files as R, SPSS and Excel write them."""

import pytest

from analysis.errors import InputError
from analysis.tables import read_table_bytes

SAVED = {
    "R csv": '"","id","note","p","out"\n"1","007","a ""b"", c",1.234,TRUE\n"2","8",NA,NA,FALSE\n"3","9","d",0.5,NA',
    "R csv2": '"";"id";"note";"p";"out"\n"1";"007";"a ""b"", c";1,234;TRUE\n"2";"8";NA;NA;FALSE\n"3";"9";"d";0,5;NA',
    "R table": '"id" "note" "p" "out"\n"1" "007" "a \\"b\\", c" 1.234 TRUE\n"2" "8" NA NA FALSE\n"3" "9" "d" 0.5 NA',
    "R table, na and dec": '"id" "note" "p" "out"\n"007" "a \\"b\\", c" 1,234 TRUE\n"8"   FALSE\n"9" "d" 0,5 \n',
    "R table, tabs": '"id"\t"note"\t"p"\t"out"\n"007"\t"a \\"b\\", c"\t1.234\t1\n"8"\tNA\tNA\t0\n"9"\t"d"\t0.5\tNA',
    "SPSS": '\ufeffid,note,p,out\r\n007,"a ""b"", c",1.234,1.000\r\n8, , ,.000\r\n9,d,.500, \r\n',
    "SPSS, commas": '\ufeffid;note;p;out\r\n007;"a ""b"", c";1,234;1,000\r\n8; ;,;,000\r\n9;d;,500; \r\n',
    "Excel, German": '\ufeffid;note;p;out\r\n007;"a ""b"", c";1,234;WAHR\r\n8;;#NV;FALSCH\r\n9;d;0,5;\r\n;;;\r\n',
}


def read(text):
    return read_table_bytes(text.encode(), "cases.txt")


@pytest.mark.parametrize("program", SAVED)
def test_each_program_gives_the_same_table(program):
    table = read(SAVED[program])
    assert table.columns == ["id", "note", "p", "out"]
    assert table.text("id").tolist() == ["007", "8", "9"]
    assert table.categories("note").fillna("-").tolist() == ['a "b", c', "-", "d"]
    assert table.numbers("p").fillna(-1).tolist() == [1.234, -1, 0.5]
    assert table.binary("out").fillna(-1).tolist() == [1, 0, -1]


def test_spaces_without_quotes_separate_only_a_table_with_numbers():
    assert read("id group p\n1 007 a 0.5\n2 8 b NA\n").frame().iloc[0].tolist() == ["007", "a", 0.5]
    assert read("name in full\nAnn B Cole\nDan E Fox\n").columns == ["name in full"]


def test_a_backslash_is_plain_text_where_the_quotes_are_sound():
    assert read('id,folder\n1,"C:\\data\\"\n').text("folder").tolist() == ["C:\\data\\"]


def test_a_thousand_is_not_yes():
    with pytest.raises(InputError, match='"1,000" is not yes or no'):
        read('p,out\n0.5,"1,000"\n0.25,0\n').binary("out")


def test_a_unit_is_read_only_when_asked_for():
    table = read("id;p\n1;12,5 %\n2;\n3;100%\n")
    assert table.numbers("p", unit="%").fillna(-1).tolist() == [12.5, -1, 100]
    with pytest.raises(InputError, match="is not a number"):
        table.numbers("p")
