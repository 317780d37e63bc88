import errno
import re
import shlex
import sys
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import laybench as api
from analysis.effects import invented
from tests.analysis.effects.worlds import DEFENDANTS, world

QUICK = ["--treatment", "t", "--propensity-model", "logistic", "--outcome-model", "logistic"]


def test_the_manuals_example_recovers_the_planted_effect(laybench):
    manual = (DEFENDANTS.parents[1] / "docs" / "effect.md").read_text(encoding="utf-8")
    made = CliRunner().invoke(invented.main, [str(DEFENDANTS), "invented.csv"])
    assert "INVENTED" in made.output and "ATE -8.3 points" in made.output
    assert "left alone" in CliRunner().invoke(invented.main, [str(DEFENDANTS), "invented.csv"]).output
    laybench(*shlex.split(re.search(r"^laybench (effect invented.*)$", manual, re.MULTILINE)[1]))
    effects = pd.read_csv("results/effect/effects.csv")
    assert list(effects)[:6] == ["outcome", "group", "method", "value", "low", "high"]
    found = effects.set_index(["group", "method"])
    assert found.loc[("all", "naive"), "high"] < -0.083 - 0.05
    for group, planted in {"all": -0.083, **{f"risk={k}": v for k, v in invented.PLANTED.items()}}.items():
        assert found.loc[(group, "aipw"), "low"] < planted < found.loc[(group, "aipw"), "high"]
    balance = pd.read_csv("results/effect/balance.csv").set_index("term")
    assert abs(balance.loc["priors", "after"]) < 0.1 < abs(balance.loc["priors", "before"])
    assert len(pd.read_csv("results/effect/buckets.csv")) == 4
    assert {"age", "priors"} < set(pd.read_csv("results/effect/conditional.csv")["predictor"])


def test_without_econml_the_rest_is_written_and_names_the_estimand(laybench, monkeypatch):
    monkeypatch.setitem(sys.modules, "econml", None)
    frame = world(pull=2).assign(risk=np.resize(["<b>high</b>", "$low$"], 1200))
    frame.assign(rich=np.where(frame["y"] > 1, "Yes", "no")).rename(columns={"y": "=y"}).to_csv("t.csv", index=False)
    said = laybench("effect", "t.csv", *QUICK, "--outcome", "=y,rich", "--estimand", "att", "--within", "risk")
    assert "[causal]" in said and "must precede the treatment. They are x, z and risk" in said
    assert re.search(r"Left out for poor overlap: \d+ of 1,200 rows.*differ most from the rest in x", said)
    folder = Path("results/effect")
    assert "<b>high" not in (folder / "report.html").read_text(encoding="utf-8")
    assert pd.read_csv(folder / "effects.csv")["outcome"].unique().tolist() == ["'=y", "rich"]
    assert all((pd.read_csv(path)["estimand"] == "att").all() for path in folder.glob("*.csv"))
    drawn = [*folder.glob("figures/*.svg"), *folder.glob("tables/*.tex")]
    assert len(drawn) > 10 and all("(ATT)" in path.read_text(encoding="utf-8") for path in drawn)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"t": 1}, [], "never varies"),
        ({"t": np.arange(300) % 3}, [], 'line 4, column "t"'),
        ({"t": (np.arange(300) < 4) * 1}, [], "the treated number only 4"),
        ({"arm": lambda frame: frame["t"]}, [], "differ most from the untreated in arm"),
        ({"t": np.arange(300) % 2 + 1}, [], "which value means treated with --treated"),
        ({"y": np.arange(300) // 2 % 2 + 1}, [], "is 1 or 2. Say which is yes, with --yes 1 or --yes 2"),
        ({"y": np.resize([0, 1, 0, -1], 300)}, [], 'column "y": "-1" looks like a code'),
        ({"z": np.resize([0, 1, 2, 998], 300)}, [], 'column "z": "998" looks like a code'),
        ({"site": np.resize([1, 2, -99], 300)}, ["--by", "site"], 'column "site": "-99" looks like a code'),
        ({"risk": np.resize([1, 2, 3, 9], 300)}, ["--within", "risk"], 'column "risk": "9" looks like a code'),
        ({}, ["--outcome", "t"], "both --outcome and --treatment"),
        ({}, ["--predictors", "x,t"], "has another part"),
        ({}, ["--by", "x"], "Merge them"),
        ({}, ["--within", "rsk"], 'no column "rsk"'),
        ({}, ["--vary", "y"], "is not a predictor"),
        ({}, ["--later", "z"], "go together"),
        ({}, ["--later", "z", "--test-from", "2015"], "Choose a value in its range"),
    ],
)
def test_what_cannot_be_estimated_is_refused_and_writes_nothing(laybench, change, options, message):
    world(300).assign(**change).to_csv("t.csv", index=False)
    assert message in laybench("effect", "t.csv", *QUICK, "--outcome", "y", *options, "--out", "out", ok=False)
    assert not Path("out").exists()


def test_a_coded_dataframe_gives_the_effect_of_the_clean_file(tmp_path):
    clean = world(400)
    clean["y"] = (clean["y"] > 1).astype(float).mask(clean.index % 10 == 0)
    clean.to_csv(tmp_path / "clean.csv", index=False)
    coded = clean.assign(t=2 - clean["t"], y=(2 - clean["y"]).fillna(-1))
    quick = {"propensity_model": "logistic", "outcome_model": "logistic", "no_conditional": True}
    expected = api.effect(str(tmp_path / "clean.csv"), treatment="t", outcome="y", **quick)
    found = api.effect(coded, treatment="t", outcome="y", treated=1, yes=1, missing="y=-1", **quick)
    pd.testing.assert_frame_equal(found.effects, expected.effects)
    assert "Read as missing: -1 in &#34;y&#34;, in 40 of 400 rows" in (
        found.write(tmp_path / "out") / "report.html"
    ).read_text("utf-8")


@pytest.mark.parametrize(
    ("fault", "message"),
    [(MemoryError(), "ran out of memory"), (OSError(errno.ENOSPC, "No space left on device"), "the disk is full")],
)
def test_a_machine_that_runs_short_is_named_as_the_cause(laybench, monkeypatch, fault, message):
    world(300).to_csv("t.csv", index=False)
    monkeypatch.setattr("analysis.effects.api.estimate_effects", Mock(side_effect=fault))
    assert message in laybench("effect", "t.csv", *QUICK, "--outcome", "y", "--out", "out", ok=False)
    assert not Path("out").exists()
