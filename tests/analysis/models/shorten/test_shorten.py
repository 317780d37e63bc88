from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from analysis.errors import InputError
from analysis.models.cases import load_cases
from analysis.models.columns import Columns
from analysis.models.shorten import run
from analysis.models.shorten.items import Items
from analysis.models.shorten.penalised import tune
from analysis.models.shorten.run import Protocol, shorten
from analysis.models.shorten.summary import comparison_table
from analysis.models.shorten.wording import findings, notes
from analysis.models.splits import fold_masks, held_out
from analysis.tables import read_table
from tests.analysis.models.shorten.generated import instrument


@pytest.fixture
def shortened(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "L1_RATIOS", (0.5,))  # one is enough here, and quicker

    def go(table, *, id=None, **settings):
        path = tmp_path / "items.csv"
        table.to_csv(path, index=False)
        cases = load_cases(read_table(path), Columns(outcomes=["y"], id=id))
        return shorten(cases, Protocol(folds=5, resamples=10, **settings), jobs=1)

    return go


def test_a_shuffled_outcome_scores_chance_and_nothing_is_as_good(shortened):
    table = instrument(rows=300, items=24)
    aucs = []
    for seed in range(4):
        found = shortened(table.assign(y=np.random.default_rng(seed).permutation(table["y"])), items=5, margin=0.3)
        aucs.append([roc_auc_score(found.test.outcome, judge.cases["score"].to_numpy()) for judge in found.short])
        assert set(comparison_table(found)["verdict"]) == {"no claim"}
    assert np.mean(aucs, axis=0) == approx([0.5] * 4, abs=0.05)


def test_the_test_rows_leave_no_trace_in_any_model(shortened):
    table = instrument().astype(float)
    table.loc[::9, "q1"] = np.nan
    first = shortened(table)
    table.iloc[first.test.rows, :-1] = np.random.default_rng(1).integers(50, size=(len(first.test), 10))
    second = shortened(table)
    assert second.models == first.models
    assert second.stability.equals(first.stability)
    assert (second.total == first.total).all()


def test_a_person_stays_on_one_side_and_repeating_them_narrows_no_interval(shortened):
    table = instrument().rename_axis("who").reset_index()
    once, thrice = (shortened(table.loc[table.index.repeat(n)], id="who", items=1) for n in (1, 3))
    assert set(np.unique(thrice.test.person, return_counts=True)[1]) == {3}
    assert comparison_table(thrice)["low"].tolist() == approx(comparison_table(once)["low"].tolist())


@pytest.mark.parametrize("size", [1, 4, 9])
def test_every_method_and_the_sheet_keep_the_number_asked_for(shortened, size):
    table = instrument().assign(q2=lambda t: t["q2"].map({0: "low", 1: "some", 2: "high"}))
    found = shortened(table, items=size)
    assert [len(model.predictors) for model in found.models.values()] == [size] * 4
    assert found.stability.sum().tolist() == approx([size] * 3)
    assert (found.stability.loc["q1"] == found.stability.max()).all()


def test_as_good_takes_a_margin_and_more_than_a_difference_that_is_not_significant(shortened):
    found = shortened(instrument(), items=1)

    def judged(margin):
        run = replace(found, protocol=replace(found.protocol, margin=margin))
        tests = comparison_table(run)
        said = " ".join(sentence for each in findings(run, tests) for sentence in each.sentences)
        return tests.iloc[0], "as good" in said.lower()

    test, claimed = judged(None)
    assert test["p"] > 0.05 and test["verdict"] == "no claim" and not claimed
    narrow, claimed = judged(-test["low"] - 1e-6)
    assert narrow["verdict"] == "not shown" and not claimed
    wide, claimed = judged(-test["low"] + 1e-6)
    assert wide["verdict"] == "as good" and claimed and wide["p_margin"] == approx(0.025, abs=1e-4)


def test_the_total_adds_the_ratings_and_subtracts_a_reversed_one(shortened):
    table = instrument(rows=1200)
    found = shortened(table.assign(q5=2 - table["q5"], age=np.arange(1200) % 40 + 18), items=2)
    assert (found.references[0].cases["score"].to_numpy() + 2 == table.iloc[found.test.rows, :10].sum(axis=1)).all()
    assert [note.rsplit(": ")[-1] for note in found.notes] == ["age.", "q5."]


def test_predictors_that_do_not_add_up_are_held_to_a_full_model(shortened):
    table = instrument(items=4)
    found = shortened(table.assign(q1=table["q1"] * 1e5 + 3, q2=table["q2"] / 7e3), items=3)
    assert [each.name for each in found.references] == ["full-model"]
    assert np.corrcoef(found.short[0].cases["score"].to_numpy(), found.short[-1].cases["probability"])[0, 1] > 0.97
    assert found.sheet.points.max() < 20


def test_items_that_predict_nothing_give_no_sheet(shortened):
    found = shortened(instrument().assign(y=np.arange(400) % 2), one_error=True)
    assert found.sheet is None and not found.models["lasso"].terms
    assert any("There is no scoring sheet" in note for note in notes(found))


def test_a_separating_item_gets_a_finite_coefficient_and_a_note(shortened):
    table = instrument()
    found = shortened(table.assign(rare=table["y"] * (np.arange(400) % 6 == 0)))
    assert 1 < found.choices["stepwise"].coefficients[-1] < 10
    assert any("separate some training cases perfectly: rare." in note for note in notes(found))


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda t: t.assign(sum=t.iloc[:, :10].sum(axis=1)), {}, '"sum" is the sum of other items'),
        (lambda t: t.assign(later=t["y"]), {}, '"later" gives away the outcome'),
        (lambda t: t.assign(q3=["2?", *t["q3"][1:]]), {}, 'line 2, column "q3"'),
        (lambda t: t, {"items": 10}, "ask for 9 or fewer"),
        (lambda t: t[["q1", "y"]], {}, "nothing to shorten"),
        (lambda t: t.head(30), {}, "at least 10 with each outcome"),
    ],
)
def test_refusals_name_the_cause(shortened, change, settings, message):
    with pytest.raises(InputError, match=message):
        shortened(change(instrument()), **settings)


def test_savry_gives_the_reference_figures(reference_data):
    table = pd.read_csv(reference_data / "savry" / "items.csv").drop(columns="sex").astype(float)
    y = table.pop("reoffended").to_numpy()
    sizes = []
    aucs = []
    for split, tested in enumerate(held_out(strata=y, person=table.index, splits=12, share=0.5, seed=1)):
        items = Items.encode(table[~tested], y[~tested])
        choice = tune(items, fold_masks(strata=y[~tested], person=table.index[~tested], folds=10, seed=split), 1)
        sizes.append(np.count_nonzero(choice.coefficients))
        aucs.append(roc_auc_score(y[tested], table[tested] @ choice.coefficients))
    assert np.mean(sizes) == approx(9, abs=3)
    assert np.mean(aucs) == approx(0.621, abs=0.015)
