"""The parts of the report that say what each model holds, and how it was made."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.export.format import ALL
from analysis.models.results import RESAMPLES
from analysis.models.validate.fitting import PENALTIES, Fitted
from analysis.models.validate.run import Validation
from analysis.models.validate.selection import CASES_PER_TERM, most_terms
from analysis.report import Report, Table
from analysis.report.words import MISSING, count, p_value, percent, series

SHRUNK = 1.5  # log odds that are narrower than the best fit's by this factor


def add_models(report: Report, validation: Validation, files: Mapping[str, str]) -> None:
    fitted = validation.fitted
    rows = []
    report.data("selection", pd.concat(each.selection.assign(stratum=name) for name, each in fitted.items()))
    tuning = pd.concat(each.tuning.assign(stratum=name) for name, each in fitted.items())
    report.data("tuning", tuning.astype({"chosen": int}))
    for stratum in validation.division.strata:
        each = fitted[stratum.name]
        sizes = len(stratum.training), len(stratum.test), each.candidates, each.selection["term"].nunique()
        penalty = f"{each.penalty:g}" if each.model.terms else MISSING
        rows.append([stratum.name, *(f"{n:,}" for n in (*sizes, len(each.model.terms))), penalty])
    report.section("Models")
    columns = ["Stratum", "Training rows", "Test rows", "Terms", "Entered", "Kept", "Ridge"]
    footnote = f"Saved for model score as {series(files.values())}."
    report.table(Table(title="Models", columns=columns, rows=rows, footnote=footnote, headline=True))
    empty = [name for name, each in fitted.items() if not each.model.terms]
    if empty:
        report.note(f"No predictor survived selection{_for(empty)}, so the model gives everyone the base rate.")
    limits = {stratum.name: most_terms(stratum.training.outcome) for stratum in validation.division.strata}
    full = [name for name, each in fitted.items() if each.selection["term"].nunique() == limits[name]]
    if full:
        report.note(
            f"Entry stopped{_for(full)} at one term for every {CASES_PER_TERM} training cases of the rarer outcome. "
            "Use more cases or fewer predictors."
        )
    shrunk = [name for name, each in fitted.items() if each.shrinkage > SHRUNK]
    if shrunk:
        report.note(
            f"The ridge with the best AUC{_for(shrunk)} pulls the probabilities well towards the base rate. They rank "
            "the cases, but understate how much their risks differ."
        )
    for name, each in fitted.items():
        if len(each.selection):
            report.table(_terms(each, f"Terms{_for([name])}", validation.protocol.stay))


def add_method(report: Report, validation: Validation) -> None:
    protocol = validation.protocol
    report.section("Method")
    report.paragraph(
        "The method is the one that Duwe used to predict prison misconduct in Minnesota. Each model was built from its "
        "own training rows. A number is one term, and a category has a term for each value but its commonest. Terms "
        f"entered a logistic regression one at a time, while a score test gave p < {protocol.enter:g}. People were "
        f"drawn with replacement {count(protocol.samples, 'time')} (seed {protocol.seed}), and a term stayed if it had "
        f"p < {protocol.stay:g} in at least {protocol.keep * 100:g}% of the samples: by Wald's test or, where it "
        "separated the outcomes, by the likelihood ratio. The bootstrap was repeated until it dropped no term."
    )
    report.paragraph(
        f"A ridge penalty on the standardised terms was chosen from {len(PENALTIES)} values between 1e-8 and "
        f"{PENALTIES[-1]} by {protocol.folds}-fold AUC. The AUCs in tuning.csv are optimistic, since the terms were "
        f"chosen on the same rows. An AUC has DeLong's interval. Those of rates, and the tests between groups, come "
        f"from {RESAMPLES:,} resamples of the people in the test rows. All hold for these models as fitted. Other "
        "training rows would give other models."
    )


def _for(strata: list[str]) -> str:
    return "" if strata == [ALL] else f" for {'; '.join(strata)}"


def _terms(fitted: Fitted, title: str, stay: float) -> Table:
    weights = dict(zip(fitted.model.encoding.names, (term.coefficient for term in fitted.model.terms), strict=True))
    rows = []
    kept_first = fitted.selection.sort_values("kept", ascending=False, kind="stable")
    for term, rounds in kept_first.groupby("term", sort=False):
        shares = [percent(rounds["share"].iloc[0]), percent(rounds["share"].iloc[-1]) if len(rounds) > 1 else MISSING]
        size = ["dropped", MISSING]
        if term in weights:
            with np.errstate(over="ignore"):
                size = [f"{weights[term]:#.3g}", f"{np.exp(weights[term]):#.3g}"]
        rows.append([str(term), p_value(rounds["entry_p"].iloc[0]), *shares, *size])
    return Table(
        title=title,
        columns=["Term", "p at entry", "First round", "Last round", "Coefficient", "Odds ratio"],
        rows=rows,
        footnote=f"A round's figure is the share of bootstrap samples with p < {stay:g}. Coefficients are per unit.",
    )
