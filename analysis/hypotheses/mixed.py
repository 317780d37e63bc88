"""A mixed model beside each hypothesis, with crossed random intercepts for people and cases. It needs GPBoost."""

import math
from importlib.util import find_spec

import numpy as np
import pandas as pd

from analysis.hypotheses.testing import ALTERNATIVES, Tested
from analysis.inference import Untestable, t_test
from analysis.progress import track

COLUMNS = ["hypothesis", "family", "estimate", "se", "low", "high", "p", "person_sd", "case_sd", "problem"]


def is_installed() -> bool:
    return find_spec("gpboost") is not None


def mixed_table(results: list[Tested]) -> pd.DataFrame:
    """A row for each hypothesis that was tested. One whose model could not be fitted has a `problem`.

    `p` is one-sided where the hypothesis is. A margin is not in the model's unit, so equivalence has no `p`.
    """
    rows: list[dict] = []
    for tested in track([tested for tested in results if tested.test], "Fitting mixed models"):
        try:
            fit = fit_mixed(tested.trials)
            alternative = ALTERNATIVES.get(tested.hypothesis.expect, "two-sided")
            test = t_test(fit["estimate"], error=fit["se"], alternative=alternative)
        except Untestable as problem:
            rows.append({"hypothesis": tested.name, "problem": str(problem)})
            continue
        p = math.nan if tested.hypothesis.margin else test.p
        rows.append({"hypothesis": tested.name, **fit, "low": test.low, "high": test.high, "p": p, "problem": ""})
    return pd.DataFrame(rows, columns=COLUMNS)


def fit_mixed(trials: pd.DataFrame) -> dict:
    """The coefficient of the first level or, with `by`, of the interaction. `trials` is as `Trials.select` gives it.

    Values of 0 and 1 get a logistic model, by Laplace's approximation, and others a linear one, by maximum likelihood.
    """
    import gpboost

    values = trials["value"]
    logistic = values.isin([0, 1]).all()
    if logistic and (values.groupby([trials["level"], trials["by_level"]]).nunique() < 2).any():
        raise Untestable("every trial of one level has the same value, so its log odds are infinite")
    for unit in ("participant", "case"):
        if (values.groupby(trials[unit]).nunique() < 2).all():
            raise Untestable(f"the measure never varies within a {unit}")
    units = [unit for unit in ("participant", "case") if trials[unit].nunique() > 1]

    terms = [np.ones(len(trials)), 0.5 - trials["level"]]
    if trials["by_level"].any():
        by = 0.5 - trials["by_level"]
        terms += [by, terms[1] * by]
    scale = 1.0 if logistic else values.std()
    centre = 0.0 if logistic else values.mean()
    try:
        model = gpboost.GPModel(
            group_data=np.column_stack([pd.factorize(trials[unit])[0] for unit in units]),
            likelihood="bernoulli_logit" if logistic else "gaussian",
            matrix_inversion_method="cholesky",  # the iterative method's standard errors can be many times too large
        )
        model.fit(y=((values - centre) / scale).to_numpy(), X=np.column_stack(terms))
        estimate, error = np.asarray(model.get_coef(std_err=True))[:, -1] * scale
        variances = np.asarray(model.get_cov_pars())[0, -len(units) :]
    except gpboost.basic.GPBoostError as failure:
        raise Untestable("the model did not converge") from failure
    if not np.isfinite([estimate, error]).all():
        raise Untestable("the model did not converge")
    spreads = dict(zip(units, np.sqrt(variances) * scale, strict=True))
    return {
        "family": "logistic" if logistic else "linear",
        "estimate": float(estimate),
        "se": float(error),
        "person_sd": spreads.get("participant", math.nan),
        "case_sd": spreads.get("case", math.nan),
    }
