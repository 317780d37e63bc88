"""What users stored with each released format still opens whole."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from tests.released.write import estimate, take
from tests.support.site import Person
from webapp.drafts.store import read_draft

FORMATS = sorted(Path(__file__).parent.glob("format-*"))
every_format = pytest.mark.parametrize("stored", FORMATS, ids=lambda path: path.name)
since_format_2 = pytest.mark.parametrize("stored", FORMATS[1:], ids=lambda path: path.name)


def restore(stored, site):
    with closing(sqlite3.connect("old.sqlite")) as old:
        old.executescript((stored / "database.sql").read_text(encoding="utf-8"))
    site.run("restore", "old.sqlite")
    return json.loads((stored / "facts.json").read_text())


def assert_exported_as_before(site, export):
    for name, table in site.export().items():
        before = pd.read_csv(export / f"data/description-{name}_data.csv", dtype={"case": str, "block": str})
        pd.testing.assert_frame_equal(table[before.columns], before)


@every_format
def test_a_database_keeps_every_answer_and_its_study_goes_on(stored, site):
    facts = restore(stored, site)
    site.name = "small"
    assert_exported_as_before(site, stored / "export")
    assert json.loads(site.run("status", "small", "--json"))["studies"][0]["money"].items() >= facts["money"].items()
    site.launch(stored / "study/small.toml")
    assert take(Person(site.client(), facts["unfinished"])).trial() is None
    assert site.export()["participants"]["status"].iloc[-1] == "finished"
    player = Person(site.client(), facts["battery"])
    player.post("/start")
    assert 'id="battery"' in player.page()


@every_format
def test_an_export_is_analysed(stored, laybench):
    laybench("analyze", stored / "export", "--resamples", 100, "--out", "results")
    estimates = pd.read_csv("results/estimates.csv").set_index(["judge", "group", "metric", "method"])["value"]
    assert estimates["Tool", "all", "accuracy", "pooled"] == 0.5


@every_format
def test_a_saved_model_gives_the_same_risks(stored, laybench):
    laybench("model", "score", stored / "study/cases.csv", "--model", stored / "model.json", "--out", "scored")
    pd.testing.assert_frame_equal(pd.read_csv("scored/scored.csv"), pd.read_csv(stored / "scored.csv"))


@since_format_2
def test_a_study_with_phases_goes_on_and_keeps_its_draft(stored, site):
    facts = restore(stored, site)
    site.name = "design"
    assert_exported_as_before(site, stored / "design-export")
    site.launch(stored / "design/design.toml")
    estimate(Person(site.client(), facts["design"]))
    assert site.export()["participants"]["status"].iloc[-1] == "finished"
    with site.app.app_context():
        assert read_draft("design").text == (stored / "design/design.toml").read_text()


@since_format_2
def test_an_export_keeps_its_declared_hypothesis(stored, laybench):
    laybench("analyze", stored / "design-export", "--resamples", 100, "--out", "results")
    tested = pd.read_csv("results/hypotheses.csv")
    assert tested[["hypothesis", "declared", "people"]].values.tolist() == [["weight", 1, 4]]
