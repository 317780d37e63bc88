"""Tables with a known effect, and EconML as the oracle."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, clone

from analysis.effects.plan import Plan
from analysis.effects.sample import load_sample
from analysis.models.columns import Columns
from analysis.tables import read_table

DEFENDANTS = Path(__file__).parents[3] / "stimuli" / "defendants.csv"
LINEAR = {"propensity_model": "logistic", "outcome_model": "logistic"}


def world(rows=1200, *, seed=0, pull=1.0):
    """`t` raises `y` by 2, and by 1 more where `x` is positive. `x` drives both, the treatment as hard as `pull`."""
    random = np.random.default_rng(seed)
    x, z = random.normal(size=(2, rows)).round(4)
    t = random.random(rows) < expit(pull * x)
    y = 3 * x + z + t * (2 + (x > 0)) + random.normal(size=rows)
    return pd.DataFrame({"x": x, "z": z, "t": t * 1, "y": y.round(4)})


def sample_of(frame, folder, *, outcomes=("y",), columns=None, treatment="t", **plan):
    frame.to_csv(path := Path(folder) / "table.csv", index=False)
    return load_sample(read_table(path), Columns(outcomes=outcomes, **columns or {}), Plan(treatment=treatment, **plan))


def nsw(controls="nsw"):
    from causaldata import cps_mixtape, nsw_mixtape

    frame = nsw_mixtape.load_pandas().data
    if controls == "cps":
        frame = pd.concat([frame[frame["treat"] == 1], cps_mixtape.load_pandas().data])
    return frame.drop(columns="data_id")


class PerArm(BaseEstimator):
    """EconML fits one outcome model, with the treatment as its last column. This fits one for each arm."""

    def __init__(self, model):
        self.model = model

    def fit(self, matrix, outcome):
        arms = [matrix[:, -1] == arm for arm in (0, 1)]
        self.models_ = [clone(self.model).fit(matrix[arm, :-1], np.ravel(outcome)[arm]) for arm in arms]
        return self

    def predict(self, matrix):
        found = np.empty(len(matrix))
        for arm, model in enumerate(self.models_):
            if (rows := matrix[:, -1] == arm).any():
                these = matrix[rows, :-1]
                found[rows] = model.predict_proba(these)[:, 1] if hasattr(model, "classes_") else model.predict(these)
        return found

    def score(self, matrix, outcome):
        return 0.0


def econml_effect(matrix, treated, outcome, folds, *, propensity, regression):
    """The doubly robust ATE and its standard error."""
    from econml.dr import LinearDRLearner

    splits = [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in np.unique(folds)]
    learner = LinearDRLearner(model_propensity=propensity, model_regression=PerArm(regression), cv=splits)
    found = learner.fit(outcome, treated, W=matrix).intercept__inference(T=1)
    return float(np.squeeze(found.point_estimate)), float(np.squeeze(found.stderr))
