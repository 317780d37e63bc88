import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC

from analysis.models.replicate.run import paper_splits
from analysis.models.replicate.svm import svm_margins
from tests.analysis.models.samples import people


def test_the_shared_kernel_gives_scikit_learns_svm():
    frame = people(600)
    x = frame[["age", "priors"]].to_numpy(dtype=float)
    y = frame["y"].to_numpy(dtype=float)
    tested = paper_splits(600, splits=5, seed=1)
    assert set(tested.sum(axis=0)) == {1}
    for mask, margins in zip(tested, svm_margins(x, y, tested, gamma=0.05), strict=True):
        assert margins == pytest.approx(SVC(gamma=0.05).fit(x[~mask], y[~mask]).decision_function(x), abs=0.01)


def test_the_release_gives_the_published_figures(laybench, reference_data):
    release = reference_data / "dressel-farid"
    laybench("replicate", release, "--splits", 5, "--out", "out")
    expected = pd.read_csv(release / "expected-estimates.csv")
    both = expected.merge(pd.read_csv("out/estimates.csv"), on=["judge", "group", "metric", "method"])
    assert len(both) == len(expected)
    assert ((both["value_x"] - both["value_y"]).abs() <= both["tolerance"]).all()

    table_2 = pd.read_csv("out/published.csv").query("table == 2").set_index("judge")
    gaps = (table_2["value"] - table_2["published"]).abs()
    svm = table_2.loc["NL-SVM"]
    assert len(table_2) == 28
    assert (gaps[["LR7", "LR2"]] < 0.015).all()
    assert (gaps["COMPAS"] <= 0.0005).all()
    assert svm["value"].between(svm["published_low"], svm["published_high"]).all()

    subsets = pd.read_csv("out/subsets.csv")
    samples = pd.read_csv("out/samples.csv")["accuracy"]
    assert (len(subsets), len(samples)) == (127, 10_000)
    assert subsets.query("size == 2")["predictors"].iloc[0] == "age + priors"
    assert [samples.mean(), *np.percentile(samples, [2.5, 97.5])] == pytest.approx([0.654, 0.626, 0.681], abs=0.002)


def test_a_folder_that_is_not_the_release_is_refused(laybench, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "lacks" in laybench("replicate", "empty", ok=False)
