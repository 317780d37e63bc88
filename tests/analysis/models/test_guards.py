"""Misreads that every model function must stop at, and what it gives once it is told."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import laybench
from analysis.errors import InputError
from analysis.models.shorten import run as shorten_run
from tests.analysis.models.samples import as_cases, people
from tests.analysis.models.shorten.generated import instrument

QUICK = {
    "model_compare": {"learners": "logistic", "splits": 5},
    "model_score": {"folds": 2},
    "model_shorten": {"items": 2, "folds": 3, "resamples": 10},
    "model_validate": {"bootstraps": 10, "folds": 2},
}


@pytest.fixture(autouse=True)
def one_elastic_net(monkeypatch):
    monkeypatch.setattr(shorten_run, "L1_RATIOS", (0.5,))


@pytest.fixture(params=QUICK)
def model(request):
    def run(frame, **options):
        return getattr(laybench, request.param)(frame, outcome="y", **QUICK[request.param], **options)

    return run


def with_follow_up():
    """Neither `days` nor `event` settles the outcome, but together they define it."""
    random = np.random.default_rng(3)
    frame = people(600).assign(days=random.integers(1, 1200, 600), event=random.integers(0, 3, 600).clip(max=1))
    return frame.assign(y=1 * ((frame["days"] <= 730) & (frame["event"] == 1)))


def test_a_reversed_baseline_stops_the_command(model):
    frame = people().assign(old_score=lambda f: 20 - f["old_score"])
    with pytest.raises(InputError, match=r'"old_score" is far below chance.*higher_means="no"'):
        model(frame, baseline="old_score")


def test_a_file_with_its_own_codes_gives_the_figures_of_a_clean_one(model):
    clean = people().assign(priors=lambda f: f["priors"].mask(f["id"] % 50 == 0))
    clean.loc[:3, "y"] = np.nan
    coded = clean.assign(y=(2 - clean["y"]).fillna(-99), old_score=20 - clean["old_score"]).fillna(998)
    told = model(coded, baseline="old_score", higher_means="no", yes=1, missing=[-99, 998])
    pd.testing.assert_frame_equal(told.estimates, model(clean, baseline="old_score").estimates)
    assert any('Read as missing: 998 in "priors"' in getattr(part, "text", "") for part in told.report.parts)


def test_a_baseline_that_is_truly_below_chance_is_reported_once_confirmed():
    frame = people().assign(old_score=lambda f: 20 - f["old_score"])
    estimates = laybench.model_score(frame, outcome="y", baseline="old_score", higher_means="yes").estimates
    assert estimates["value"].iloc[-1] == pytest.approx(roc_auc_score(frame["y"], frame["old_score"]))


@pytest.mark.parametrize("column", ["y", "priors", "arrests", "old_score", "area", "days", "period"])
def test_a_code_for_a_missing_value_is_refused_in_every_role(column):
    frame = people().assign(arrests=["0", "1", "2", "3 or more"] * 100, area=[1, 2] * 200, period=[1, 1, 2, 2] * 100)
    frame = frame.assign(days=np.arange(400) % 40 + 30).astype(str)
    frame.loc[:2, column] = "999"
    roles = {"baseline": "old_score", "group": "area", "time": "days", "horizon": 30, "by": "period"}
    with pytest.raises(InputError, match=f'column "{column}": "999" looks like a code'):
        laybench.model_validate(frame, outcome="y", **roles)


def test_an_outcome_of_one_and_two_asks_which_is_yes():
    with pytest.raises(InputError, match="yes="):
        as_cases(people().assign(y=lambda f: 2 - f["y"]))


def test_columns_that_together_define_the_outcome_are_named(model):
    with pytest.raises(InputError, match=r'almost perfectly.*comes from "days" and "event"\. Without those'):
        model(with_follow_up(), predictors="age,priors,charge,days,event")


def test_a_second_copy_of_the_leak_is_named_too():
    frame = with_follow_up().assign(weeks=lambda f: f["days"] // 7, seen=lambda f: f["event"] * 3)
    with pytest.raises(InputError, match="and again from") as refusal:
        laybench.model_score(frame, outcome="y")
    for name in ("days", "weeks", "event", "seen"):
        assert f'"{name}"' in str(refusal.value)


def test_a_near_perfect_model_that_is_expected_is_reported(model):
    estimates = model(with_follow_up(), expect_near_perfect=True).estimates
    assert estimates.query("metric == 'auc'")["value"].max() > 0.97


def test_every_group_has_its_count_and_a_small_one_has_no_figure(model):
    frame = people().assign(race=["Tiny"] * 4 + [None] * 100 + ["Large"] * 296)
    result = model(frame, group="race")
    by_group = result.estimates.query("metric == 'accuracy'").groupby("group").first()
    assert 0 <= by_group.loc["Tiny", "cases"] <= 4
    assert by_group["value"].isna().to_dict() == {"Large": False, "Tiny": True, "all": False}
    notes = " ".join(part.text for part in result.report.parts if part.kind == "note")
    assert "In no group: 100 of 400 rows" in notes
    assert "figures of Tiny (" in notes


def test_a_group_with_no_test_row_is_still_listed(model):
    frame = people().assign(race=[f"G{number}" for number in range(8)] + ["Large"] * 392)
    assert model(frame, group="race").estimates["group"].nunique() == 10


def test_a_saved_model_stops_at_an_outcome_that_is_coded_the_other_way(tmp_path):
    frame = people()
    laybench.model_score(frame, outcome="y", out=tmp_path / "fitted")
    flipped = frame.assign(y=1 - frame["y"])
    with pytest.raises(InputError, match=r"model\.json is far below chance"):
        laybench.model_score(flipped, outcome="y", model=tmp_path / "fitted")
    assert laybench.model_score(flipped, outcome="y", model=tmp_path / "fitted", yes=0).estimates["value"][0] > 0.75


def test_the_total_of_protective_items_is_turned_round():
    table = instrument().assign(y=lambda t: 1 - t["y"])
    estimates = laybench.model_shorten(table, outcome="y", **QUICK["model_shorten"]).estimates
    assert estimates.query("judge == 'total' and metric == 'auc'")["value"].item() > 0.65
