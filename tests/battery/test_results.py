import json
import shutil

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from analysis.battery import report_for
from analysis.errors import InputError
from analysis.export.format import table_file
from tests.battery.studies import play, write_battery
from webapp.battery.player import Player
from webapp.export import battery as export


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


def test_the_export_describes_every_column_and_says_that_nothing_is_validated(simulated, simulated_tables):
    described = json.loads((simulated / "dataset_description.json").read_text(encoding="utf-8"))["variableMeasured"]
    assert {each["name"] for each in described} == {name for table in simulated_tables.values() for name in table}
    assert "not been validated" in (simulated / "materials" / "battery.json").read_text(encoding="utf-8")


def test_features_are_the_same_when_a_large_study_is_scored_in_parts(short, monkeypatch):
    for limit in (None, 9, None):
        play(short.enter(), limit)
    whole = short.export()["features"]
    monkeypatch.setattr(export, "ROWS_AT_ONCE", 10)
    pd.testing.assert_frame_equal(short.export()["features"], whole)
    assert len(whole) == 3


def test_analyze_shows_distributions_and_reliability(laybench, simulated, simulated_tables, tmp_path):
    printed = laybench("analyze", simulated, "--out", "results")
    assert "split-half reliability" in printed and "not been validated" in printed and "SIMULATED" in printed
    exported = simulated_tables["features"].drop(columns="participant")
    spread = pd.read_csv(tmp_path / "results" / "distributions.csv")
    assert spread["feature"].tolist() == list(exported) and spread["median"].tolist() == pytest.approx(
        exported.median()
    )
    assert pd.read_csv(tmp_path / "results" / "reliability.csv")["reliability"].notna().all()
    assert len(list((tmp_path / "results" / "figures").glob("*.svg"))) == 8  # the opening one, and one for each task


def test_a_pilot_can_be_analysed_as_soon_as_one_person_has_completed_a_task(short):
    assert "Nobody has completed a task" in short.run("analyze", ok=False)
    play(short.enter(), 6)
    assert "Reliability needs at least 10 people" in short.run("analyze")


def test_an_export_from_before_attempts_were_counted_gives_the_same_features(simulated, simulated_tables, tmp_path):
    copy = shutil.copytree(simulated, tmp_path / "copy")
    older = simulated_tables["trials"].drop(columns=["attempt", "interrupted", "practice_outcome"])
    older.to_csv(copy / table_file("trials"), index=False)
    expected = simulated_tables["features"].set_index("participant").dropna(how="all")
    found = report_for(copy).frames["features"].set_index("participant")[list(expected)]
    assert found.to_numpy() == pytest.approx(expected.to_numpy(), nan_ok=True)


def test_a_resaved_export_gives_the_same_results_and_a_damaged_one_names_the_line(
    simulated, simulated_tables, tmp_path
):
    copy, trials = shutil.copytree(simulated, tmp_path / "copy"), simulated_tables["trials"].copy()
    trials.rename(columns=str.upper).to_csv(copy / table_file("trials"), sep=";", decimal=",", na_rep="NA", index=False)
    expected = simulated_tables["features"].set_index("participant").dropna(how="all")
    found = report_for(copy).frames["features"].set_index("participant")[list(expected)]
    assert found.to_numpy() == pytest.approx(expected.to_numpy(), nan_ok=True)
    trials.loc[3, "task"] = "flanked"
    trials.to_csv(copy / table_file("trials"), index=False)
    with pytest.raises(InputError, match=r"line 5.*is not one of the tasks"):
        report_for(copy)


def test_planted_traits_come_back_through_export_and_model_compare(laybench, tmp_path):
    study = write_battery(tmp_path, base={}, order=["balloon"], target=1000)
    laybench("simulate", study, "--participants", 250, "--seed", 5, "--out", "bots")
    features = pd.read_csv(tmp_path / "bots" / table_file("features")).dropna(subset="balloon_bursts")
    players = [Player(5, name) for name in features["participant"]]
    trait = [player.trait("risk_taking") for player in players]
    outcome = [int(player.trait("risk_taking") + player.trait("luck") > 0) for player in players]
    later = pd.DataFrame({"participant": [*features["participant"], "stranger"], "rearrested": [*outcome, 1]})
    later.sample(frac=1, random_state=1).to_csv(tmp_path / "later.csv", index=False)
    options = ["--id", "participant", "--outcome", "rearrested", "--learners", "lda", "--jobs", 1, "--splits", 20]
    printed = laybench(
        "model", "compare", f"bots/{table_file('features')}", "--join", "later.csv", *options, "--out", "out"
    )
    estimates = pd.read_csv(tmp_path / "out" / "estimates.csv").query("metric == 'auc' and group == 'all'")
    assert roc_auc_score(outcome, trait) == pytest.approx(5 / 6, abs=0.06)  # exact for a trait that is half the cause
    assert estimates["value"].iloc[0] == pytest.approx(roc_auc_score(outcome, trait), abs=0.04)
    assert "stranger" in printed
