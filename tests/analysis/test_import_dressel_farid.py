"""`import dressel-farid`, on a small invented release and on the real one."""

import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from analysis.export.format import SETTINGS_FILE, table_file
from analysis.imports import release as release_module

SURVEY = "age,gender,race,education,blockNum"
RELEASE = {
    "BROWARD_CLEAN_SUBSET.csv": (
        "block_num,id,race,sex,age,juv_fel_count,juv_misd_count,priors_count,charge_id,charge_degree (misd/fel),"
        "compas_decile_score,two_year_recid\r1,901,2,1,30,1,2,3,1,1,6,0\r1,902,1,0,40,0,0,0,2,0,2,1\r"
        "2,903,3,0,50,0,0,0,2,0,2,1\r"
    ),
    "CHARGE_ID.csv": "charge_id,c_charge_desc,mturk_charge_name,,\r1,Jaywalk 1st,Jaywalking,,\r2,Litter,Littering,,\r",
    "MTURK_CHARGE_DESC.csv": "mturk_charge_name,full_charge_description\rJaywalking,Crossing\rlittering,Dropping\r",
    "MTURK_NO_RACE.csv": "mTurk,7770001,7770002,\rid,,,\r901,1,,\r902,-1,,\r903,,1,\r,,,\r",
    "MTURK_RACE.csv": "mTurk_code,7770003\rid,\r901,-1\r902,1\r903,\r",
    "MTURK_NO_RACE_DEMOGRAPHICS.csv": f"mTurk Code,{SURVEY},\r7770002,8,0,2,7,2,\r7770001,2,1,5,5,1,\r",
    "MTURK_RACE_DEMOGRAPHICS.csv": f"mTurkCode,{SURVEY}\r7770003,3,2,1,2,1\r",
}
OUT = Path("exports/dressel-farid")


@pytest.fixture
def release(tmp_path):
    folder = tmp_path / "download" / "allData"
    folder.mkdir(parents=True)
    for name, text in RELEASE.items():
        (folder / name).write_bytes(text.encode())
    return folder


def edit(release, name, old, new):
    assert old in RELEASE[name]
    (release / name).write_bytes(RELEASE[name].replace(old, new).encode())


def zipped(path, *folders):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("readme.rtf", b"\xff\xfe")
        for folder in folders:
            for name, text in RELEASE.items():
                archive.writestr(f"{folder}/{name}", text)
                archive.writestr(f"__MACOSX/{folder}/._{name}", b"\0\5")
    return path


def exported(name):
    return pd.read_csv(OUT / table_file(name))


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_right_and_wrong_become_yes_and_no(laybench, release):
    assert "Note" not in laybench("import", "dressel-farid", release.parent)
    columns = ["participant", "condition", "block", "position", "case", "answer", "correct"]
    assert exported("answers")[columns].to_numpy().tolist() == [
        ["P0001", "no-race", 1, 1, 901, 0, 1],
        ["P0001", "no-race", 1, 2, 902, 0, 0],
        ["P0002", "no-race", 2, 1, 903, 1, 1],
        ["P0003", "race", 1, 1, 901, 1, 0],
        ["P0003", "race", 1, 2, 902, 1, 1],
    ]
    settings = json.loads((OUT / SETTINGS_FILE).read_text())
    assert settings["ordered"] is False
    assert settings["scores"]["COMPAS"] == {"column": "compas_decile", "cutoff": 5}


def test_codes_become_words_and_mturk_codes_stay_out(laybench, release):
    laybench("import", "dressel-farid", release)
    facts = [901, 1, "Black", 0, 6, "female", 30, "Black", 1, 2, 3, "felony", "Jaywalking"]
    assert exported("cases").iloc[0].tolist() == facts
    survey = exported("participants").filter(like="survey_")
    assert survey.iloc[0].tolist() == ["18-24", "female", "American Indian", "bachelor's degree"]
    assert not any(b"777000" in data for data in contents(OUT).values())


def test_the_zip_gives_the_same_export_as_the_folder(laybench, release, tmp_path):
    laybench("import", "dressel-farid", release)
    laybench("import", "dressel-farid", zipped(tmp_path / "all.zip", "a/allData"), "--out", "zip")
    assert contents(Path("zip")) == contents(OUT)


@pytest.mark.parametrize(
    ("name", "old", "new", "note"),
    [
        ("MTURK_RACE.csv", "7770003", "7770001", "in both conditions, and kept in both: 1"),
        ("MTURK_RACE.csv", "902,1", "902,", "only part of their block: 1"),
        ("MTURK_NO_RACE.csv", "903,,1", "903,,", "no answers, left out: 1"),
        ("MTURK_RACE_DEMOGRAPHICS.csv", "7770003", "7770009", "survey is left empty: 1"),
        ("MTURK_RACE_DEMOGRAPHICS.csv", "2,1\r", "2,2\r", "not the block answered: 1"),
        ("MTURK_RACE_DEMOGRAPHICS.csv", "3,2,1", "3,9,1", 'gender is "undocumented code 9"'),
    ],
)
def test_oddities_are_reported_and_kept_in_the_codebook(laybench, release, name, old, new, note):
    edit(release, name, old, new)
    assert note in laybench("import", "dressel-farid", release)
    assert note in (OUT / "README.md").read_text()


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("MTURK_RACE.csv", "902,1", "902,0", 'line 4, column "7770003": "0" is not a mark'),
        ("MTURK_RACE.csv", "903,", "903,1", "outside this participant's block"),
        ("MTURK_RACE.csv", "902,", "999,", '"999" is not an id in'),
        ("MTURK_RACE.csv", "902,", "901,", "is also in an earlier row"),
        ("MTURK_NO_RACE.csv", "7770002", "7770001", 'both named "7770001"'),
        ("BROWARD_CLEAN_SUBSET.csv", "901,2", "901,7", 'column "race": "7" is out of range'),
        ("CHARGE_ID.csv", "2,Litter", "3,Litter", '"2" has no name in'),
    ],
)
def test_a_damaged_release_writes_nothing(laybench, release, name, old, new, message):
    edit(release, name, old, new)
    assert message in laybench("import", "dressel-farid", release, ok=False)
    assert not OUT.exists()


def test_the_wrong_path_gets_a_message(laybench, release, tmp_path, monkeypatch):
    def refusal(path):
        return laybench("import", "dressel-farid", path, ok=False)

    assert "could not be read as a zip" in refusal(release / "CHARGE_ID.csv")
    assert "holds the release twice" in refusal(zipped(tmp_path / "two.zip", "old", "new"))
    (release / "MTURK_RACE.csv").unlink()
    assert "lacks MTURK_RACE.csv." in refusal(release)
    monkeypatch.setattr(release_module, "MAX_MEMBER_BYTES", 100)
    assert "Unpack the zip" in refusal(zipped(tmp_path / "big.zip", "a"))


def test_the_real_release_gives_the_papers_individual_accuracy(laybench, reference_data):
    output = laybench("import", "dressel-farid", reference_data / "dressel-farid")
    assert "40,000 answers from 800 participants on 1,000 defendants" in output
    people, answers = exported("participants"), exported("answers")
    assert set(people.groupby(["condition", "block"]).size()) == {20}
    assert not answers.duplicated(["participant", "position", "stage"]).any()
    accuracy = (answers["answer"] == answers["outcome"]).groupby(answers["condition"]).mean()
    assert accuracy.to_dict() == pytest.approx({"no-race": 0.621, "race": 0.623}, abs=0.0006)
