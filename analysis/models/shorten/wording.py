"""The sentences of the report."""

from collections.abc import Iterator

import pandas as pd

from analysis.errors import option
from analysis.models.shorten.penalised import L1_RATIOS
from analysis.models.shorten.run import METHODS, Instrument, Shortening
from analysis.models.shorten.stepwise import ENTER, LEAVE
from analysis.models.shorten.summary import AS_GOOD, NOT_SHOWN, RANDOM_FORMS, WORSE, beats_chance, random_forms
from analysis.report.parts import Finding
from analysis.report.words import MISSING, count, number, series, signed

ROC = "The AUC is in brackets."
NAMES = {"lasso": "the LASSO", "elastic-net": "the elastic net", "stepwise": "stepwise", "sheet": "the scoring sheet"}
STABLE = 0.8


def called(found: Shortening, reference: Instrument) -> str:
    return f"the {reference.label.lower()}" if reference is found.references[0] else reference.label


def interval(row: pd.Series) -> str:
    return MISSING if pd.isna(row["low"]) else f"{number(row['low'], 3)} to {number(row['high'], 3)}"


def answer(found: Shortening, aucs: pd.DataFrame, tests: pd.DataFrame) -> Iterator[str]:
    """Of the scoring sheet, which is what a user takes away. Without one, it is of the first method's model."""
    short = found.short[-1] if found.sheet else found.short[0]
    reference = found.references[0]
    name = called(found, reference)
    ours, theirs = (number(aucs["value"][judge.name], 3) for judge in (short, reference))
    yield (
        f"With {count(short.items or 0, 'item')}, {NAMES[short.name]} had an AUC of {ours} on held-out cases, against "
        f"{theirs} for {name}."
    )
    test = tests[(tests["judge"] == short.name) & (tests["versus"] == reference.name)].iloc[0]
    difference = f"The difference is {signed(test['difference'], 3)}"
    if pd.notna(test["low"]):
        difference += f" (95% interval {interval(test)})"
    margin = f"the margin of {found.protocol.margin or 0:g}"
    verdicts = {
        AS_GOOD: f"so any loss is within {margin}",
        NOT_SHOWN: f"which does not show that the loss is within {margin}",
        WORSE: f"so it loses more than {margin}",
    }
    yield f"{difference}, {verdicts.get(test['verdict'], 'and no match is claimed')}."


def findings(found: Shortening, tests: pd.DataFrame) -> Iterator[Finding]:
    margin = found.protocol.margin
    for reference in found.references:
        rows = tests[tests["versus"] == reference.name]
        name = called(found, reference)
        sentences = []
        if not beats_chance(reference):
            sentences.append(f"On the test rows {name} does not beat chance, so matching it would prove nothing.")
        elif margin:
            phrases = {
                AS_GOOD: f"As good as {name}, within {margin:g} of AUC",
                NOT_SHOWN: f"Not shown to be within {margin:g} of the AUC of {name}",
                WORSE: f"Worse than {name} by more than {margin:g} of AUC",
            }
            for verdict, phrase in phrases.items():
                judges = [NAMES[each] for each in rows["judge"][rows["verdict"] == verdict]]
                if judges:
                    sentences.append(f"{phrase}: {series(judges)}.")
        else:
            sentences.append(f"Without a margin, no short score is claimed to match {name}.")
            if reference is found.references[0]:
                sentences.append(
                    "A difference that is not significant does not show a match. For a verdict, give "
                    f"{option('margin')}, the largest loss of AUC that you would accept."
                )
        size = found.short[-1].items if found.sheet else 0
        if reference is found.references[0] and found.total is not None and size and size < (reference.items or 0):
            mean, passing = random_forms(found, found.total, size)
            sentences.append(
                f"For scale, the sum of {count(size, 'random item')} has a mean AUC of {number(mean, 3)}, and is not "
                f"significantly worse than the total in {passing:.0%} of {RANDOM_FORMS} draws."
            )
        if sentences:
            yield Finding(f"Against {name}", sentences, headline=True)


def notes(found: Shortening) -> Iterator[str]:
    yield from found.notes
    if found.total is None:
        yield (
            "These predictors are not ratings that add up. In place of a full total stands the full model: the best "
            "in cross-validation, with every predictor to choose from."
        )
    wanted = found.protocol.items
    for judge in found.short[: len(METHODS)]:
        if not judge.items:
            lost = " There is no scoring sheet." if judge.name == found.protocol.sheet else ""
            yield f"{judge.label} kept no items, since none predicted well enough in the training rows.{lost}"
        elif wanted and judge.items != wanted:
            yield f"{judge.label} has {count(judge.items, 'item')}, not {wanted}, because some tie or add nothing."
    separated = found.choices["stepwise"].separated
    if separated:
        yield (
            f"These terms separate some training cases perfectly: {series(separated)}. The stepwise model has a "
            "slight ridge penalty, to keep its coefficients finite."
        )


def comparison(found: Shortening) -> str:
    text = "Under each AUC is its 95% interval. A negative difference is a loss, and p is from DeLong's two-sided test."
    if found.protocol.margin:
        text += (
            ' "As good" means that the whole interval of the difference lies above minus the margin, and "worse" that'
            " it lies below."
        )
    return text


def sheet_origin(found: Shortening) -> str:
    return (
        f"The sheet is the model from {NAMES[found.protocol.sheet]}, rounded to whole points. Add up the points: "
        "a higher total means a higher risk. That total is tested above as a score of its own."
    )


def stability(found: Shortening) -> str:
    parts = []
    for name, choice in found.choices.items():
        shares = found.stability[name][found.items.kept(choice.coefficients)]
        if len(shares):
            parts.append(f"{(shares >= STABLE).sum()} of {len(shares)} for {NAMES[name]}")
    return (
        f"Each method chose the same number of items again in {count(found.protocol.resamples, 'bootstrap sample')} of "
        f"the training rows. The items that came back in at least {STABLE:.0%} of them are {series(parts)}. These "
        "samples share rows with the training set, so new data would agree less."
    )


def rates(found: Shortening) -> str:
    return (
        f'A score says "yes" above a probability of {found.protocol.cutoff:g}. A total or a baseline gets its '
        "probability from a logistic regression on the training rows. Under each figure is its 95% interval."
    )


def method(found: Shortening) -> Iterator[str]:
    protocol = found.protocol
    yield (
        "The method is that of Mori and Shimada, Selecting items to compose a brief version of the Youth Level of "
        f"Service/Case Management Inventory. A random {protocol.test_share * 100:g}% of the people (seed "
        f"{protocol.seed}) were held out, keeping the share of each outcome. Encoding, imputation, selection, tuning "
        "and the sheet's points all come from the other rows."
    )
    penalty = f"the one with the least deviance in {protocol.folds}-fold cross-validation"
    steps = f"entered terms at p < {ENTER:g} (score test) and removed them at p > {LEAVE:g} (likelihood ratio test)"
    if protocol.items:
        penalty = f"the least that keeps {count(protocol.items, 'item')}"
        steps = "entered terms by the score test until it had as many items"
    elif protocol.one_error:
        penalty = f"the greatest within one standard error of {penalty}"
    yield (
        f"The penalty λ is {penalty}. The elastic net's α is the best of {series(map(str, sorted(L1_RATIOS)))} in "
        f"cross-validation. Stepwise selection {steps}."
        + (" Intervals and tests treat each person's rows as one cluster." if found.cases.columns.id else "")
    )
