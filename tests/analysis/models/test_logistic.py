import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from analysis.errors import InputError
from analysis.models.logistic import balanced, fit_logistic
from analysis.models.splits import bootstrap_weights, held_out

ROWS = 600


def sample(kind="continuous"):
    random = np.random.default_rng(3)
    x = {
        "continuous": random.normal(size=(ROWS, 4)) * [1, 1000, 0.001, 1] + [0, 5000, 0, 0],
        "repeating": random.integers(0, 3, size=(ROWS, 3)).astype(float),
        "sparse": np.column_stack([random.normal(size=ROWS), np.eye(12)[random.integers(0, 12, ROWS)][:, 1:]]),
    }[kind]
    return x, 1.0 * (random.logistic(size=ROWS) < x[:, 0] - x[:, 0].mean())


@pytest.mark.parametrize("kind", ["continuous", "repeating", "sparse"])
@pytest.mark.parametrize("samples", [2, 20])
def test_bootstrap_fits_match_statsmodels(kind, samples):
    x, y = sample(kind)
    weights = bootstrap_weights(person=np.arange(ROWS), samples=samples, seed=1)
    fits = fit_logistic(x, y, weights=weights)
    for index in (0, -1):
        rows = np.repeat(np.arange(ROWS), weights[index])
        theirs = sm.Logit(y[rows], sm.add_constant(x[rows])).fit(disp=0)
        assert [fits.intercepts[index], *fits.coefficients[index]] == pytest.approx(theirs.params, rel=1e-5, abs=1e-6)
        assert fits.standard_errors[index] == pytest.approx(theirs.bse[1:], rel=1e-5)
        assert fits.p_values[index] == pytest.approx(theirs.pvalues[1:], abs=1e-5)
        assert fits.deviances[index] == pytest.approx(-2 * theirs.llf)


def test_a_mask_of_columns_is_the_same_as_leaving_them_out():
    x, y = sample()
    fits = fit_logistic(x, y, columns=[[1, 0, 0, 1], [0, 0, 0, 0]])
    assert fits.probabilities(x)[0] == pytest.approx(fit_logistic(x[:, [0, 3]], y).probabilities(x[:, [0, 3]])[0])
    assert fits.probabilities(x)[1] == pytest.approx(y.mean())


@pytest.mark.parametrize("standardise", [True, False])
def test_a_balanced_ridge_fit_matches_scikit_learn_on_its_own_rows(standardise):
    x, y = sample("repeating")
    training = ~held_out(strata=y, person=np.arange(ROWS), splits=10, seed=1)
    fits = fit_logistic(x, y, weights=balanced(training, y), penalty=30, standardise=standardise)
    rows = training[4]
    weights = balanced(training, y)[4]
    scaled = StandardScaler(with_std=standardise).fit(x, sample_weight=weights).transform(x)
    theirs = LogisticRegression(C=1 / 30, class_weight="balanced", tol=1e-10).fit(scaled[rows], y[rows])
    assert fits.probabilities(x)[4] == pytest.approx(theirs.predict_proba(scaled)[:, 1], abs=1e-6)


@pytest.mark.parametrize("copies", [1, 10])
def test_redundant_columns_are_named_and_change_nothing(copies):
    x, y = sample()
    wider = np.column_stack([x, x[:, 0] - 2 * x[:, 3], np.full(ROWS, 7.1)])
    fits = fit_logistic(wider, y, weights=np.ones((copies, ROWS)))
    assert fits.aliased[0].tolist() == [False] * 4 + [True] * 2
    assert fits.probabilities(wider)[0] == pytest.approx(fit_logistic(x, y).probabilities(x)[0])


def test_a_separating_column_is_named_and_the_other_cases_get_their_own_fit():
    x, y = sample()
    sure = (y == 1) & (np.arange(ROWS) < 20)
    wider = np.column_stack([x, sure])
    fits = fit_logistic(wider, y)
    assert fits.separated[0].tolist() == [False] * 4 + [True]
    assert np.isnan(fits.p_values[0, 4])
    assert fits.probabilities(wider)[0, sure] == pytest.approx(1)
    assert fits.coefficients[0, :4] == pytest.approx(fit_logistic(x[~sure], y[~sure]).coefficients[0], rel=1e-5)


def test_complete_separation_predicts_every_case():
    x, _ = sample()
    y = 1.0 * (x[:, 0] + x[:, 3] > 0)
    fits = fit_logistic(x, y)
    assert fits.separated.any()
    assert fits.probabilities(x)[0] == pytest.approx(y, abs=1e-6)


def test_a_fit_owes_nothing_to_the_rows_of_the_fits_beside_it():
    x, y = sample()
    rare = np.isin(np.arange(ROWS), [*np.flatnonzero(y == 1)[:3], *np.flatnonzero(y == 0)[:1]])
    x = np.column_stack([x, rare])
    weights = np.ones((12, ROWS))
    weights[0, rare] = 0
    weights[1, rare & (y == 0)] = 0
    fits = fit_logistic(x, y, weights=weights)
    assert (fits.aliased[0, 4], fits.coefficients[0, 4], fits.separated[1, 4]) == (True, 0, True)
    for index in range(3):
        alone = fit_logistic(x, y, weights=weights[index])
        assert fits.probabilities(x)[index] == pytest.approx(alone.probabilities(x)[0], abs=1e-6)


def test_one_outcome_alone_is_refused():
    x, y = sample()
    with pytest.raises(InputError, match="all have the same outcome"):
        fit_logistic(x, y, weights=y)
