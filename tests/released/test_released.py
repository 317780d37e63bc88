"""What users stored with each released format still opens whole."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from tests.released.write import take
from tests.support.site import Person

pytestmark = pytest.mark.parametrize("stored", sorted(Path(__file__).parent.glob("format-*")), ids=lambda p: p.name)


def test_a_database_keeps_every_answer_and_its_study_goes_on(stored, site):
    with closing(sqlite3.connect("old.sqlite")) as old:
        old.executescript((stored / "database.sql").read_text(encoding="utf-8"))
    site.run("restore", "old.sqlite")
    site.name, facts = "small", json.loads((stored / "facts.json").read_text())
    for name, table in site.export().items():
        before = pd.read_csv(stored / f"export/data/description-{name}_data.csv", dtype={"case": str, "block": str})
        pd.testing.assert_frame_equal(table[before.columns], before)
    assert json.loads(site.run("status", "small", "--json"))["studies"][0]["money"].items() >= facts["money"].items()
    site.launch(stored / "study/small.toml")
    assert take(Person(site.client(), facts["unfinished"])).trial() is None
    assert site.export()["participants"]["status"].iloc[-1] == "finished"
    player = Person(site.client(), facts["battery"])
    player.post("/start")
    assert 'id="battery"' in player.page()


def test_an_export_is_analysed(stored, laybench):
    laybench("analyze", stored / "export", "--resamples", 100, "--out", "results")
    estimates = pd.read_csv("results/estimates.csv").set_index(["judge", "group", "metric", "method"])["value"]
    assert estimates["Tool", "all", "accuracy", "pooled"] == 0.5


def test_a_saved_model_gives_the_same_risks(stored, laybench):
    laybench("model", "score", stored / "study/cases.csv", "--model", stored / "model.json", "--out", "scored")
    pd.testing.assert_frame_equal(pd.read_csv("scored/scored.csv"), pd.read_csv(stored / "scored.csv"))
