import json

import pandas as pd

from tests.support.studies import write_study


def test_a_simulation_is_seeded_labelled_and_leaves_no_database(laybench, tmp_path):
    file = write_study(tmp_path / "study", trial={"target": 10})
    for out, seed in (("a", 1), ("b", 1), ("c", 2)):
        assert "simulated" in laybench("simulate", file, "--participants", 20, "--out", out, "--seed", seed)
    a, b, c = ((tmp_path / out / "data/description-answers_data.csv").read_text() for out in "abc")
    assert a == b != c
    assert json.loads((tmp_path / "a/materials/analysis.json").read_text())["simulated"]
    assert "SIMULATED" in (tmp_path / "a/README.md").read_text()
    assert not (tmp_path / "instance").exists()


def test_a_launched_study_is_simulated_until_full_without_touching_its_data(site):
    site.launch(trial={"target": 10})
    site.run("simulate", "small", "--out", "bots")
    people = pd.read_csv(site.folder / "bots/data/description-participants_data.csv")
    assert people[people["exclusion"].isna()].groupby(["condition", "block"]).size().tolist() == [10] * 4
    assert set(people["exclusion"].dropna()) == {"unfinished", "failed_catch"}
    assert site.export()["participants"].empty


def test_simulated_participants_of_the_bundled_study_become_a_report(laybench, tmp_path):
    laybench("simulate", "recidivism", "--participants", 60, "--out", "bots")
    assert "simulated" in laybench("analyze", "bots", "--out", "results").lower()
    estimates = pd.read_csv(tmp_path / "results/estimates.csv").query("metric == 'individual_mean_accuracy'")
    assert estimates.query("group == 'all'")["value"].between(0.55, 0.7).all() and len(estimates)
