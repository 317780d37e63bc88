"""Wide tables, second tables, kept columns, Qualtrics, and the help that comes when no column is named."""

import shlex
from pathlib import Path

import pandas as pd
import pytest

from analysis.errors import InputError
from analysis.export.reader import read_export
from analysis.imports.api import import_table

LONG = "who,item,said\nann,1,yes\nann,2,no\nann,3,no\nbo,1,yes\nbo,3,yes\n"
CASES = "item,truth,risk\n1,1,9\n2,0,2\n3,0,6\n4,1,7\n"
BY_RATER = "item,truth,race,r1,r2\n1,1,A,yes,yes\n2,0,B,no,\n3,0,A,no,yes\n"
BY_CASE = "who,age,Q1,Q2,Q3\nann,30,yes,no,no\nbo,41,yes,,yes\n"
EXPECTED = [
    ["P0001", "1", 1, 1],
    ["P0001", "2", 0, 0],
    ["P0001", "3", 0, 0],
    ["P0002", "1", 1, 1],
    ["P0002", "3", 1, 0],
]
NAMES = {"participant": "who", "case": "item", "answer": "said", "outcome": "truth"}
QUALTRICS = """ResponseId,Finished,DistributionChannel,IPAddress,1_Q5,2_Q5,3_Q5
Response ID,Finished,Distribution Channel,IP Address,Again?,Again?,Again?
"{""ImportId"":""_recordId""}","{""ImportId"":""finished""}","{""ImportId"":""distributionChannel""}",\
"{""ImportId"":""ipAddress""}","{""ImportId"":""1_QID5""}","{""ImportId"":""2_QID5""}","{""ImportId"":""3_QID5""}"
R_own,True,preview,,1,1,1
R_ann,True,anonymous,192.0.2.1,1,2,2
R_bo,False,anonymous,192.0.2.2,1,,1
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def file(text, name="answers.csv"):
    Path(name).write_text(text)
    return name


def answers(result):
    return read_export(result).answers[["participant", "case", "answer", "outcome"]].to_numpy().tolist()


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (LONG, NAMES),
        (BY_RATER, {"case": "item", "wide": "r*", "group": "race"}),
        (BY_RATER, {"case": "item", "wide": "R[0-9]*"}),
        (BY_RATER, {"case": "item", "wide": ["r1", "r2"]}),
        (BY_CASE, {"participant": "who", "wide": "Q*"}),
        (BY_CASE, {"participant": "who", "wide": "Q*", "case": "item"}),
        (QUALTRICS, {"participant": "ResponseId", "wide": "*_Q5", "yes": 1}),
    ],
)
def test_every_layout_gives_the_same_answers(text, options):
    result = import_table(file(text), cases=file(CASES, "cases.csv"), **{"outcome": "truth"} | options)
    assert answers(result) == EXPECTED


@pytest.mark.parametrize("cases", ["truth,key\n1,1\n0,2\n0,3\n", "key,truth\n1.0,1\n2.0,0\n3.0,0\n"])
@pytest.mark.parametrize(("text", "options"), [(LONG, NAMES), (BY_CASE, {"participant": "who", "wide": "Q*"})])
def test_the_second_tables_ids_are_found_wherever_and_however_they_were_saved(cases, text, options):
    assert (
        answers(import_table(file(text), cases=file(cases, "cases.csv"), **{"outcome": "truth"} | options)) == EXPECTED
    )


def test_dataframes_stand_for_files():
    frames = {"table": pd.read_csv(file(LONG)), "cases": pd.read_csv(file(CASES))}
    result = import_table(**frames, **NAMES, score="risk", yes_from=5)
    assert answers(result) == EXPECTED
    assert result.cases["risk"].tolist() == [9, 2, 6]


def test_qualtrics_previews_are_set_aside_and_unfinished_people_are_not_analysed():
    options = {"participant": "ResponseId", "wide": "*_Q5", "yes": 1, "outcome": "truth"}
    result = import_table(file(QUALTRICS), cases=file(CASES, "cases.csv"), out="export", **options)
    assert read_export("export").participants["exclusion"].tolist() == ["", "unfinished"]
    assert set(result.setaside["line"]) == {4}
    written = "".join(path.read_text() for path in Path("export").rglob("*.*"))
    assert "R_ann" not in written
    assert "192.0.2" not in written


def test_a_wide_table_may_have_first_answers_and_advice_for_each_case():
    text = "who,first_a,final_a,tip_a,first_b,final_b,tip_b\nann,10,14,20,5,,6\n"
    options = {"wide": "final_*", "first_answer": "first_*", "advice": "tip_*", "scale": "number"}
    cases = file("id,price\na,15\nb,7\n", "cases.csv")
    result = import_table(file(text), participant="who", cases=cases, outcome="price", **options)
    found = result.answers[["case", "stage", "answer", "advice"]].fillna(0).to_numpy().tolist()
    assert found == [["a", 1, 10, 0], ["a", 2, 14, 20], ["b", 1, 5, 0]]


def test_traits_and_kept_columns_go_where_they_belong_and_identifiers_stay_out():
    text = "who,item,said,truth,colour,hand,ms\nann,1,1,1,red,L,5\nann,2,0,0,blue,L,6\nbo,1,1,1,red,R,7\n"
    people = file("who,arm,age,Email\nbo,told,41,bo@example.org\nann,plain,30,ann@example.org\n", "people.csv")
    result = import_table(file(text), **NAMES, people=people, condition="arm", keep=["colour", "h*", "ms"])
    export = read_export(result)
    traits = export.participants[["condition", "survey_age", "survey_hand"]]
    assert traits.to_numpy().tolist() == [["plain", "30", "L"], ["told", "41", "R"]]
    assert export.cases["colour"].tolist() == ["red", "blue"]
    assert export.answers["ms"].tolist() == ["5", "6", "7"]
    assert "survey_Email" not in export.participants
    assert 'left out: "Email"' in repr(result)


def test_a_kept_column_never_takes_the_place_of_one_of_the_exports():
    text = "who,item,said,truth,Correct,advice\nann,1,1,1,x,p\nann,2,1,0,y,q\nbo,1,0,1,z,r\n"
    found = read_export(import_table(file(text), **NAMES, keep="*")).answers
    assert found["correct"].tolist() == [1, 0, 0]
    assert found["kept_Correct"].tolist() == ["x", "y", "z"]
    assert found["kept_advice"].tolist() == ["p", "q", "r"]


def test_a_case_that_the_second_table_lacks_is_reported():
    result = import_table(file(LONG), cases=file(CASES.replace("2,0,2\n", ""), "cases.csv"), **NAMES)
    assert result.setaside["line"].tolist() == [3]
    assert 'such as "2"' in repr(result)


@pytest.mark.parametrize(
    ("text", "cases", "options", "message"),
    [
        (LONG, CASES + "1,0,3\n", NAMES, r'cases.csv, line 6, column "item": "1" is also in an earlier row'),
        (LONG, "key,truth\nx,0\n", NAMES, 'No case is in the column "key"'),
        (LONG, "order,key,truth\n1,2,0\n2,1,1\n", NAMES, 'could be in any of "order", "key"'),
        (LONG, CASES.replace("2,0,2", "2,maybe,2"), NAMES, 'cases.csv, line 3, column "truth"'),
        (LONG, CASES, NAMES | {"group": "rsk"}, 'Did you mean "risk"'),
        (BY_RATER.replace("no,yes", "no,eh"), CASES, {"case": "item", "wide": "r?"}, 'line 4, column "r2": "eh"'),
        (BY_RATER, CASES, {"case": "item", "wide": "x*"}, "fits no column"),
        (BY_RATER, CASES, {"case": "item", "participant": "race", "wide": "r?"}, "either raters or cases"),
        (BY_CASE, CASES, {"participant": "who", "wide": "Q*", "advice": "A*"}, 'has "Q1", but no "A'),
    ],
)
def test_a_fault_is_placed_in_the_file_that_holds_it(text, cases, options, message):
    with pytest.raises(InputError, match=message):
        import_table(file(text), cases=file(cases, "cases.csv"), **{"outcome": "truth"} | options)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Worker,defendant,percent,rearrested\nann,1,70,1\nann,2,25,0\nbo,1,55,1\n", 3),
        (BY_RATER, 5),
        ("ResponseId,Q1,Q2,case,outcome\nR_1,Yes,,1,1\nR_2,No,,1,1\n", 2),
    ],
)
def test_with_no_columns_named_they_are_shown_with_a_command_that_works(laybench, text, count):
    said = laybench("import", "table", file(text, "my answers.csv"), ok=False)
    for header in text.splitlines()[0].split(","):
        assert f'  "{header}"' in said
    assert not Path("exports/my-answers").exists()
    command = shlex.split(said.splitlines()[-1])
    assert f"Imported {count} answers" in laybench(*command[1:])
