import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.crowds import analyze
from analysis.errors import InputError
from analysis.export.format import table_file
from analysis.export.reader import read_export
from analysis.imports.rows import Columns
from analysis.imports.table import import_table

HEADER = "who,arm,set,item,said,truth,race,decile,order"
ROWS = [
    "A1WORKER,plain,1,007,yes,1,Black,8,2",
    "A1WORKER,plain,1,7,no,0,White,2,1",
    "B,told,1,007,no,1,Black,8,1",
    "B,told,1,7,no,0,White,2,2",
]
NAMES = {"participant": "who", "case": "item", "answer": "said", "outcome": "truth"}
OPTIONAL = {"condition": "arm", "block": "set", "group": "race", "scores": ["decile"]}
LIN = (
    "--participant worker --case defendant --answer percent --outcome rearrested --condition arm --block block "
    "--group race --score compas_decile --yes-from 5 --scale percent"
)


@pytest.fixture
def run(tmp_path):
    def run(rows, *, scale=None, yes_from=None, **columns):
        (tmp_path / "in.csv").write_text("\n".join([HEADER, *rows]))
        options = {"scale": scale, "yes_from": {None: 5} if yes_from is None else yes_from}
        done = import_table(tmp_path / "in.csv", tmp_path / "out", Columns(**NAMES | OPTIONAL | columns), **options)
        return read_export(tmp_path / "out"), " ".join(done.notes)

    return run


def saying(*answers):
    return [f"A,plain,1,c{index},{answer},1,Black,{index * 4 + 1},1" for index, answer in enumerate(answers)]


def test_a_clean_table_becomes_an_export_without_its_worker_ids(run, tmp_path):
    export, notes = run(ROWS)
    assert export.answers[["participant", "case", "answer", "correct"]].to_numpy().tolist() == [
        ["P0001", "007", 1, 1],
        ["P0001", "7", 0, 1],
        ["P0002", "007", 0, 0],
        ["P0002", "7", 0, 1],
    ]
    assert export.participants["accuracy"].tolist() == [1, 0.5]
    assert export.cases[["group", "outcome", "decile"]].to_numpy().tolist() == [["Black", 1, 8], ["White", 0, 2]]
    assert (export.settings.scores["decile"].cutoff, export.settings.ordered, notes) == (5, False, "")
    assert not any("A1WORKER" in path.read_text() for path in (tmp_path / "out").rglob("*.*"))


def test_the_first_answer_stands_and_every_other_row_is_accounted_for(run, tmp_path):
    extra = [
        "B,told,1,007,yes,1,Black,8,3",
        "NA,told,1,7,no,0,White,2,1",
        "C,told,1,,no,0,White,2,1",
        "C,told,1,7,NA,0,White,2,1",
        "C,,,7,yes,,,,2",
        "C,told,1,9,yes,,White,3,3",
        "D,,1,7,yes,0,White,2,1",
    ]
    export, notes = run(ROWS + extra)
    assert export.answers[["line", "answer"]].to_numpy().tolist() == [["2", 1], ["3", 0], ["4", 0], ["5", 0], ["10", 1]]
    aside = pd.read_csv(tmp_path / "out" / table_file("setaside"))
    assert aside["line"].tolist() == [6, 7, 8, 9, 11, 12]
    assert aside["kept_line"].dropna().tolist() == [4]
    assert aside["reason"].nunique() == notes.count("Set aside 1 of 11 rows") == 6


def test_positions_say_which_answer_was_first(run):
    export, _ = run([*ROWS, "B,told,1,7,yes,0,White,2,0"], position="order")
    assert export.answers[["case", "position", "answer"]].to_numpy().tolist() == [
        ["7", 1, 0],
        ["007", 2, 1],
        ["7", 1, 1],
        ["007", 2, 0],
    ]
    assert export.settings.ordered


def test_a_person_in_several_blocks_counts_in_each_and_positions_may_restart(run):
    export, notes = run([*ROWS, "B,told,2,8,yes,1,Black,9,1"], position="order")
    assert export.participants["block"].tolist() == ["1", ""]
    assert export.answers[["case", "block", "position"]].to_numpy().tolist()[-1] == ["8", "2", 3]
    assert "more than one block" in notes


def test_blocks_that_share_a_case_are_joined(run):
    export, notes = run([*ROWS, "C,told,2,7,no,0,White,2,1", "C,told,2,8,no,0,White,2,2", "D,told,3,9,no,0,White,2,1"])
    assert export.cases["block"].tolist() == ["1", "1", "1", "3"]
    assert "3 blocks became 2" in notes


def test_a_person_in_two_conditions_is_kept_in_both(run):
    export, notes = run([row.replace("A1WORKER", "B") for row in ROWS])
    assert export.participants["condition"].tolist() == ["plain", "told"]
    assert len(export.answers) == 4
    assert "more than one condition" in notes


def test_contradictions_name_their_lines_and_nothing_is_written(run, tmp_path):
    with pytest.raises(InputError) as error:
        run([*ROWS, "C,told,1,7,no,1,Black,3,1"])
    assert '"truth" is "0" in line 5, but "1" in line 6' in str(error.value)
    assert '"race" is "White" in line 3, but "Black" in line 6' in str(error.value)
    assert '"decile" is "2" in line 3, but "3" in line 6' in str(error.value)
    assert not (tmp_path / "out").exists()


def test_conditions_may_predict_different_outcomes(run):
    export, notes = run([*ROWS[:2], "B,told,1,007,no,0,Black,8,1", ROWS[3], "B,told,1,8,no,1,White,2,3"])
    assert [condition.outcome for condition in export.settings.conditions.values()] == ["outcome", "outcome_2"]
    assert export.cases["outcome_2"].tolist() == [0, 0, 1]
    assert export.answers["correct"].tolist() == [1, 1, 1, 1, 0]
    assert 'different in the condition "told": 1' in notes


@pytest.mark.parametrize(
    ("answers", "options", "probabilities"),
    [
        ((49, 50, 100), {"scale": "percent"}, [0.49, 0.5, 1]),
        (("49%", "50 %", "100%"), {"scale": "percent"}, [0.49, 0.5, 1]),
        ((0.49, 0.5, 1), {}, [0.49, 0.5, 1]),
        ((50, 60, 70), {"scale": "percent", "yes_from": {"said": 60, None: 5}}, [0.5, 0.6, 0.7]),
        ((3, 4, 7), {"yes_from": {None: 4}, "scores": []}, []),
    ],
)
def test_scales(run, answers, options, probabilities):
    export, _ = run(saying(*answers), **options)
    assert export.answers["answer"].tolist() == [0, 1, 1]
    assert export.answers["probability"].dropna().tolist() == probabilities
    assert export.settings.conditions["plain"].answer == ("probability" if probabilities else "yes_no")


@pytest.mark.parametrize(
    ("answers", "options", "message"),
    [
        ((0, 1, 35), {}, 'line 4, column "said": "35" .* add scale="percent"'),
        (("0%", "1%", "1%"), {}, 'is in percent. Add scale="percent"'),
        ((0.2, 0.9, 1), {"scale": "percent"}, "not in percent"),
        ((20, 90, -99), {"scale": "percent"}, '"-99" looks like a code'),
        ((20, 90, 120), {"scale": "percent"}, '"120" is not from 0 to 100'),
        ((20, 90, 40), {"scale": "percent", "yes_from": {"said": 0.5}}, "Halfway is 50"),
        ((20, 90, 40), {"scale": "percent", "yes_from": {None: 11}}, '"decile" runs from 1 to 9'),
        (("yes", "no", "maybe"), {}, '"maybe" is not yes or no'),
        (("", "", ""), {}, "no row that can be used"),
        ((1, 0, 1), {"yes_from": {"race": 5}}, "neither the answer= nor a score="),
        ((1, 0, 1), {"outcome": "Said"}, "answer= and outcome= both name"),
    ],
)
def test_doubtful_input_is_refused(run, answers, options, message):
    with pytest.raises(InputError, match=message):
        run(saying(*answers), **options)


def test_ids_that_may_have_been_mangled_do_not_pass_unseen(run):
    assert 'such as "7" and "7.0"' in run([*ROWS, "C,told,1,7.0,no,0,White,2,1"])[1]
    with pytest.raises(InputError, match=r"line 6.* a spreadsheet has rounded"):
        run([*ROWS, "1.23457E+15,told,1,7,no,0,White,2,1"])


def test_a_cutoff_is_never_guessed(run):
    export, notes = run(saying(20, 50, 70), scale="percent", yes_from={None: 50})
    assert export.settings.scores == {}
    assert 'yes_from={"decile": "N"}' in notes


def test_text_that_a_spreadsheet_would_run_stays_text(run, tmp_path):
    export, _ = run([row.replace("007", "=1+1").replace("told", "@told") for row in ROWS])
    assert export.cases["case"].tolist() == ["=1+1", "7"]
    assert "\n'=1+1," in (tmp_path / "out" / table_file("cases")).read_text()


def test_four_options_are_enough_and_a_workbook_reads_the_same(laybench, tmp_path):
    pd.read_csv(io.StringIO("\n".join([HEADER, *ROWS])), dtype=str).to_excel(tmp_path / "My data.xlsx", index=False)
    said = laybench("import", "table", "My data.xlsx", *(f"--{role}={name}" for role, name in NAMES.items()))
    assert "Imported 4 answers from 2 participants on 2 cases into exports/My-data" in said
    assert read_export(tmp_path / "exports/My-data").answers["answer"].tolist() == [1, 0, 0, 0]


def test_lin_2020_gives_the_reference_figures(laybench, reference_data, tmp_path):
    laybench("import", "table", reference_data / "lin-2020/answers.csv", *LIN.split(), "--out", "lin")
    results = analyze(read_export(tmp_path / "lin"), resamples=100)
    assert results.participants["condition"].value_counts().to_dict() == {"feedback": 48, "no-feedback": 54}
    for arm, expected in {"feedback": [0.6300, 0.6634, 0.2554], "no-feedback": [0.6181, 0.6719, 0.2587]}.items():
        found = [results.value(judge=arm, metric=f"individual_mean_{name}") for name in ("accuracy", "auc", "brier")]
        assert found == pytest.approx(expected, abs=0.00005)


@settings(max_examples=12)
@given(
    st.lists(
        st.tuples(*(st.sampled_from([*cells, ""]) for cells in ("AB", "xy", "12", "pqr", "01", "12"))), max_size=12
    )
)
def test_any_untidy_table_loses_no_row_and_keeps_first_answers(run, tmp_path, drawn):
    rows = [("Z", "x", "1", "p", "1", "1"), *drawn]
    lines = [
        f"{who},{arm},{block},{case},{said},{int(case == 'p')},W,,{order}"
        for who, arm, block, case, said, order in rows
    ]
    export, _ = run(lines, yes_from={}, scores=[])
    first = {}
    for line, (who, arm, _, case, said, _) in enumerate(rows, 2):
        arms = {arm} - {""} or {row[1] for row in rows if row[0] == who} - {""}
        if who and case and said and len(arms) == 1:
            first.setdefault((who, *arms, case), line)
    assert sorted(export.answers["line"].astype(int)) == sorted(first.values())
    listing = tmp_path / "out" / table_file("setaside")
    assert len(first) + (len(pd.read_csv(listing)) if listing.exists() else 0) == len(rows)
    export, _ = run(lines, yes_from={}, scores=[], position="order")
    assert len(export.answers) == len(first)
    assert not export.answers.dropna(subset="position").duplicated(["participant", "position"]).any()
