"""Values from R 4.2.2, glmnet 4.1-6 and pROC 1.18.0, with `x` and `y` from `instrument()` and `f <- 0:399 %% 7 + 1`."""

import numpy as np
import pytest
from pytest import approx

from analysis.inference import delong
from analysis.models.elastic_net import follow_path, penalty_grid
from analysis.models.shorten.items import Items
from analysis.models.shorten.penalised import tune
from analysis.models.shorten.stepwise import stepwise
from tests.analysis.models.shorten.generated import instrument, with_proxy

FOLDS = np.arange(400) % 7 == np.arange(7)[:, None]


def as_items(table):
    return Items.encode(table.drop(columns="y").astype(float), table["y"].to_numpy(dtype=float))


@pytest.fixture(scope="module")
def items():
    return as_items(instrument())


@pytest.mark.parametrize(
    ("alpha", "penalties", "coefficients"),
    [
        # glmnet(x, y, "binomial", alpha = alpha)$lambda[c(1, 20)]
        # coef(glmnet(x, y, "binomial", alpha = alpha, lambda = 0.02, thresh = 1e-14))
        (1, [0.2148693991, 0.0366857837], "-2.128266 .895484 .369505 .218776 .226388 0 .174846 0 .014424 0 0"),
        (
            0.3,
            [0.71623133, 0.122285946],
            "-2.30139 .885667 .411048 .265965 .278924 -.0266 .229956 -.032942 .078395 0 0",
        ),
    ],
)
def test_the_path_is_glmnets(items, alpha, penalties, coefficients):
    assert penalty_grid(items.matrix, items.outcome, alpha)[[0, 19]] == approx(penalties)
    intercept, found = next(follow_path(items.matrix, items.outcome, [0.02], l1_ratio=alpha))
    expected = np.array(coefficients.split(), dtype=float)
    assert np.append(intercept, found) == approx(expected, abs=5e-6)
    assert ((found[0] == 0) == (expected[1:] == 0)).all()


@pytest.mark.parametrize(
    ("alpha", "expected"),
    [
        # cv <- cv.glmnet(x, y, family = "binomial", alpha = alpha, foldid = f, thresh = 1e-14,
        #                 lambda = glmnet(x, y, "binomial", alpha = alpha)$lambda)
        # with(cv, c(lambda.min, lambda.1se, min(cvm), cvsd[which.min(cvm)]))
        (1, [0.0174287194, 0.0584141422, 1.0917637562, 0.0384021156]),
        (0.3, [0.0439472903, 0.1342086746, 1.0947379897, 0.036362739]),
    ],
)
def test_cross_validation_is_cv_glmnets(items, alpha, expected):
    best = tune(items, FOLDS, alpha)
    cautious = tune(items, FOLDS, alpha, one_error=True)
    path = best.path
    at = best.at
    found = path.penalties[at], path.penalties[cautious.at], path.deviances[at], path.errors[at]
    assert found == approx(expected, abs=1e-6)


def test_three_items_are_glmnets_last_three(items):
    choice = tune(items, FOLDS, 1, size=3)
    # with(glmnet(x, y, "binomial", thresh = 1e-14), lambda[max(which(df == 3))])
    assert choice.path.penalties[choice.at] == approx(0.0847489186)
    assert items.names[items.kept(choice.coefficients)].tolist() == ["q1", "q2", "q3"]


def test_stepwise_takes_the_steps_that_r_takes():
    choice = stepwise(as_items(with_proxy()))
    # From glm(y ~ 1, binomial), add1(test = "Rao") at p < .05 and drop1(test = "LRT") at p > .1 in turn let the proxy
    # in and out again, and end at coef(glm(y ~ q1 + q2 + q3 + q4, binomial)).
    expected = [-2.368439091, 1.021399758, 0.482307114, 0.324862187, 0.343204502, *[0] * 7]
    assert [choice.intercept, *choice.coefficients] == approx(expected, abs=1e-6)


@pytest.mark.parametrize("copies", [1, 3])
def test_delongs_test_is_procs_and_copies_of_a_person_add_nothing(items, copies):
    rows = np.arange(400).repeat(copies)
    x = items.matrix[rows]
    y = items.outcome[rows]
    test = delong(first=x[:, :3] @ [3, 2, 1], second=x.sum(axis=1), outcome=y, person=rows)
    # with(roc.test(roc(y, drop(x[, 1:3] %*% 3:1)), roc(y, rowSums(x))), c(statistic, p.value, conf.int))
    assert [test.statistic, test.p, test.low, test.high] == approx([2.459652864, 0.013907146, 0.009589308, 0.084814906])
