import json

import pandas as pd
import pytest

from analysis.errors import InputError
from analysis.export.format import SETTINGS_FILE, Score, table_file
from analysis.export.reader import read_export
from tests.analysis.exports import invent

TABLES = ["cases", "participants", "answers"]


@pytest.fixture
def study():
    return invent(blocks=2, size=6, people=2)


@pytest.fixture
def folder(study, tmp_path):
    return study.write(tmp_path / "export")


def test_guarded_text_and_extra_columns_come_back_as_they_were(tmp_path):
    study = invent(conditions=["=plain", "'told"], groups=["+North", "NA"], blocks=1)
    study.cases = study.cases.rename(columns={"decile": "-decile"}).assign(**{"@code": "007"})
    study.set(scores={"Tool": Score(column="-decile", cutoff=5)})
    export = read_export(study.write(tmp_path / "export"))
    assert export.settings == study.settings
    assert export.participants["participant"].tolist() == study.participants["participant"].tolist()
    for column in ("group", "-decile", "@code"):
        assert export.cases[column].tolist() == study.cases[column].tolist()


@pytest.mark.parametrize(
    "resave",
    [
        lambda frame: frame.to_csv(index=False, sep=";", decimal=","),
        lambda frame: "\ufeffMy study\n\n" + frame.to_csv(index=False) + ",,,\n\n",
        lambda frame: frame.rename(columns=str.upper).to_csv(index=False, lineterminator="\r"),
        lambda frame: frame.replace({"finished": "Finished", "North": "NORTH"}).to_csv(index=False),
        lambda frame: frame.to_csv(na_rep="NA"),
    ],
    ids=["semicolons", "title", "capital-headers", "capital-values", "r"],
)
def test_a_resaved_export_reads_the_same(folder, resave):
    clean = read_export(folder)
    for name in TABLES:
        path = folder / table_file(name)
        path.write_bytes(resave(pd.read_csv(path)).encode())
    for name in TABLES:
        pd.testing.assert_frame_equal(getattr(read_export(folder), name), getattr(clean, name))


def test_blocks_that_pandas_saved_as_floats_are_recognised(study, tmp_path):
    study.participants = study.participants.astype({"block": float})
    assert set(read_export(study.write(tmp_path / "export")).participants["block"]) == {"1", "2"}


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("lines", [1, 4])
def test_a_table_that_was_cut_off_is_refused(folder, name, lines):
    path = folder / table_file(name)
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:lines]))
    with pytest.raises(InputError, match=f"{path.name}.*(cut off|no rows)"):
        read_export(folder)


def test_an_export_with_nobody_in_it_can_be_read(study, tmp_path):
    export = read_export(study.keep("block == 0").write(tmp_path / "export"))
    assert (len(export.participants), len(export.answers), len(export.cases)) == (0, 0, 12)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 3, "conditions": "reshaped"}, "format version 3.*Upgrade"),
        ({"conditions": {"plain": {"target": "many"}}}, "conditions.plain.target"),
        ({"conditions": {"plain": {"target": 0}}}, "1 or more"),
        ({"scores": {"plain": {"column": "decile", "cutoff": 5}}}, "same name"),
        ({"scores": {"Tool": {"column": "decil", "cutoff": 5}}}, 'Did you mean "decile"'),
        ({"groups": ["all"]}, "groups"),
        ({"margin": 5}, "margin is 5"),
        ({"conditions": {"plain": {"advice_score": "Tol"}}}, 'Did you mean "Tool"'),
        ({"conditions": {"plain": {"outcome": "later"}}}, 'no column "later"'),
    ],
)
def test_bad_settings_are_named(folder, change, cause):
    path = folder / SETTINGS_FILE
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=cause):
        read_export(folder)


def test_broken_json_is_placed(folder):
    (folder / SETTINGS_FILE).write_text('{\n"study": ')
    with pytest.raises(InputError, match="line 2"):
        read_export(folder)


def test_another_encoding_gets_a_remedy_that_exists(folder):
    path = folder / table_file("cases")
    path.write_bytes(path.read_text().replace("North", "Nörth").encode("cp1252"))
    with pytest.raises(InputError, match=r'Save it as "CSV UTF-8"\.$'):
        read_export(folder)


@pytest.mark.parametrize(
    ("table", "column", "value", "cause"),
    [
        ("cases", "case", "c0", "repeats"),
        ("cases", "outcome", None, "needs 1 or 0"),
        ("cases", "decile", "high", "not a number"),
        ("participants", "participant", "plain-1-0", "repeats"),
        ("participants", "status", "finishd", 'Did you mean "finished"'),
        ("participants", "condition", "other", "not a condition"),
        ("participants", "block", "9", "not a block"),
        ("answers", "participant", "1.2E+45", "is not in"),
        ("answers", "case", "c999", "is not in"),
        ("answers", "case", "c0", "earlier row"),
        ("answers", "answer", "maybe", "not yes or no"),
        ("answers", "probability", 35, "from 0 to 1"),
        ("answers", "is_catch", None, "catch trial"),
        ("answers", "outcome", 0, "Make the two agree"),
    ],
)
def test_a_bad_cell_is_named_by_line_and_column(study, tmp_path, table, column, value, cause):
    study.cases["outcome"] = study.answers["outcome"] = 1
    frame = getattr(study, table).astype(object)
    frame.loc[2, column] = value
    setattr(study, table, frame)
    with pytest.raises(InputError, match=f'{table}_data.csv, line 4, column "{column}".*{cause}'):
        read_export(study.write(tmp_path / "export"))
