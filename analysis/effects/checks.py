"""The report's sections on whether the arms can be compared: their differences, the models, overlap and balance."""

import numpy as np
import pandas as pd

from analysis.calibration import calibration
from analysis.effects.balance import BALANCED, balance, main_differences, mean_text
from analysis.effects.figures import balance_figure, overlap_figure
from analysis.effects.fitting import Fit, loss
from analysis.effects.overlap import ARMS, Flags, Floats, effective_size, targeted, weights
from analysis.effects.part import ROWS_TO_CHOOSE_BY, Part
from analysis.effects.run import Results
from analysis.effects.scale import Scale
from analysis.metrics import auc
from analysis.report import Report, Table, calibration_figure
from analysis.report.words import count, number, percent, series

TERMS_IN_TABLE = 10
TERMS_IN_FIGURE = 20


def balance_tables(results: Results) -> dict[str, pd.DataFrame]:
    tables = {}
    for name, part in results.parts.items():
        if part.overlap:
            treated, weight = _weights(part, results.sample.plan.estimand)
            tables[name] = balance(part.cases.predictors[part.tested], treated, weight)
    return tables


def add_differences(report: Report, results: Results, tables: dict[str, pd.DataFrame]) -> None:
    report.section("Treated against untreated, before adjustment")
    effects = results.effects
    rows = []
    for name, table in tables.items():
        naive = effects[(effects["group"] == name) & (effects["method"] == "naive")].dropna(subset="value")
        treated = results.parts[name].treated[results.parts[name].tested]
        rows.append([name, "Rows", f"{treated.sum():,}", f"{(~treated).sum():,}", ""])
        for outcome, *means in naive[["outcome", "mean_treated", "mean_untreated"]].to_numpy():
            rows.append([name, f"Outcome: {outcome}", *map(Scale.of(results.sample, outcome).mean, means), ""])
        shown = table.head(TERMS_IN_TABLE)[["term", "is_share", "before", "treated_before", "untreated_before"]]
        for term, is_share, difference, *means in shown.to_numpy():
            rows.append([name, term, *(mean_text(mean, is_share) for mean in means), number(difference)])
    columns = ["Group", "Mean or share", "Treated", "Untreated", "Standardised difference"]
    footnote = f"Up to {TERMS_IN_TABLE} predictors are shown, the most different first. balance.csv has them all."
    report.table(Table(title="The two arms", columns=columns, rows=rows, labels=2, footnote=footnote))


def add_propensity(report: Report, results: Results) -> None:
    parts = {name: part for name, part in results.parts.items() if part.propensity is not None}
    report.section("Propensity and overlap")
    report.paragraph(_how_fitted(results))
    _add_models(report, results)
    curves = {name: {"": _calibration(part)} for name, part in parts.items()}
    report.figure(
        calibration_figure(curves, xlabel="Propensity", ylabel="Share treated"),
        name="calibration",
        title="Calibration of the propensity.",
        alt="The share treated against the mean propensity, in ten bins.",
        caption="Each point holds a tenth of the smaller arm. A calibrated model follows the diagonal.",
    )
    report.figure(
        overlap_figure(parts),
        name="overlap",
        title="Overlap.",
        alt="Histograms of the propensity, for the treated and for the untreated.",
        caption="Rows with a propensity in a shaded range are left out of the adjusted estimates.",
    )
    _add_weights(report, results)


def _how_fitted(results: Results) -> str:
    plan = results.sample.plan
    sentences = ["The propensity is the chance of treatment, given the predictors."]
    if plan.date:
        later_rows = sum(len(part.rows) for part in results.parts.values())
        sentences.append(
            f'Models learnt from the rows whose "{plan.date}" is before {plan.test_from}, and effects are those of the '
            f"{later_rows:,} later rows."
        )
    else:
        sentences.append("It is cross-fitted: each row's predictions come from models that never saw that person.")
    if plan.by:
        sentences.append(f'Each value of "{plan.by}" has models of its own.')
    return " ".join(sentences)


def _add_models(report: Report, results: Results) -> None:
    models = _models(results)
    report.data("models", models)
    rows = []
    for row in models[models["arm"] == "both"].to_records():
        label = f"{row.model} (chosen)" if row.chosen else row.model
        rows.append([row.group, label, number(row.loss, 4), number(row.auc, 3)])
    if not rows:
        return
    footnote = (
        "The lowest log loss wins, over as many folds as it takes to hold out "
        f"{ROWS_TO_CHOOSE_BY:,} rows of each arm, or all. A high AUC is no merit here: near 1, the arms have "
        "little in common. models.csv has the outcomes' models too."
    )
    columns = ["Group", "Model", "Held-out log loss", "AUC"]
    report.table(Table(title="Propensity models", columns=columns, rows=rows, labels=2, footnote=footnote))


def _add_weights(report: Report, results: Results) -> None:
    rows = []
    for name, part in results.parts.items():
        if not part.overlap:
            continue
        treated, weight = _weights(part, results.sample.plan.estimand)
        person = part.cases.person[part.tested]
        for label, arm in (("Treated", treated), ("Untreated", ~treated)):
            left_out = (arm & ~part.overlap.kept).sum()
            worth = effective_size(weight[arm], person[arm])
            heaviest = weight[arm].max() / weight[arm].sum()
            rows.append([name, label, number(arm.sum(), 0), number(left_out, 0), number(worth, 0), percent(heaviest)])
    columns = ["Group", "Arm", "Rows", "Left out", "Worth in people", "Heaviest row's share"]
    footnote = "An arm's worth is its effective size: the number of equally weighted people that would be as precise."
    report.table(Table(title="Weights", columns=columns, rows=rows, labels=2, footnote=footnote))


def add_balance(report: Report, tables: dict[str, pd.DataFrame]) -> None:
    report.section("Balance after adjustment")
    whole = pd.concat(tables, names=["group"]).reset_index("group").drop(columns="is_share")
    report.data("balance", whole)
    if whole.empty:
        report.paragraph("No predictor varies within a group, so there is nothing to balance.")
        return
    for name, table in tables.items():
        before = int((table["before"].abs() > BALANCED).sum())
        after = int((table["after"].abs() > BALANCED).sum())
        text = (
            f"Of {count(len(table), 'term')}, {before:,} differed by more than {BALANCED} standard deviations "
            f"before weighting, and {after:,} after."
        )
        if len(tables) > 1:
            text = f"{name}: {text}"
        if after:
            worst = table.loc[table["after"].abs().nlargest(min(after, 3)).index]
            named = series(f"{row.term} ({number(row.after)})" for row in worst.to_records())
            report.note(f"{text} The worst: {named}. There, AIPW leans on its outcome models.")
        else:
            report.paragraph(text)
    sizes = whole[["before", "after"]].abs().max(axis="columns").groupby(whole["term"], sort=False).max()
    report.figure(
        balance_figure(tables, sizes.nlargest(TERMS_IN_FIGURE).index.tolist()),
        name="balance",
        title="Covariate balance.",
        alt="Each predictor's standardised difference between the arms, before weighting and after.",
        caption=f"Treated less untreated, for up to {TERMS_IN_FIGURE} terms. The band is ±{BALANCED}.",
    )


def overlap_notes(results: Results) -> list[str]:
    """Say for whom the effects are, wherever that is not everyone."""
    plan = results.sample.plan
    notes = []
    for name, part in results.parts.items():
        if not part.overlap:
            notes.append(f'The adjusted effects for "all" leave out the {count(len(part.rows), "row")} of "{name}".')
            continue
        whose = f" ({name})" if plan.by else ""
        treated = part.treated[part.tested]
        kept = part.overlap.kept
        if not kept.all():
            among = targeted(treated, plan.estimand) if (treated & ~kept).any() else np.ones_like(kept)
            differences = main_differences(part.cases.predictors[part.tested][among], ~kept[among])
            notes.append(
                f"Left out for poor overlap{whose}: {(~kept).sum():,} of {count(len(kept), 'row')}, "
                f"{(treated & ~kept).sum():,} of them treated. The adjusted effects are for those whose chance of "
                f"treatment is from {100 * part.overlap.low:.3g}% to {percent(part.overlap.high)}. Those left out "
                f"differ most from the rest in {differences}."
            )
        for outcome, scored in part.scored.items():
            if outcome not in part.refusals and part.cases.outcomes[outcome].hasnans:
                known = ~np.isnan(scored.outcome)
                notes.append(
                    f'The effect on "{outcome}"{whose} is for the {known.sum():,} rows that have it, with a propensity '
                    f"of their own, less {(known & ~scored.kept).sum():,} left out for poor overlap."
                )
    return notes


def _calibration(part: Part) -> pd.DataFrame:
    """Bins follow the smaller arm, or a rare treatment would fall in just one."""
    assert part.propensity is not None
    propensity = part.propensity[part.tested]
    treated = part.treated[part.tested]
    smaller = treated if treated.mean() < 0.5 else ~treated
    bins = np.quantile(propensity[smaller], np.arange(1, 10) / 10).searchsorted(propensity)
    points = [calibration(score=propensity[bins == n], outcome=treated[bins == n], bins=1) for n in np.unique(bins)]
    return pd.concat(points)


def _weights(part: Part, estimand: str) -> tuple[Flags, Floats]:
    assert part.overlap and part.propensity is not None
    treated = part.treated[part.tested]
    kept = part.overlap.kept
    weight = np.zeros(len(part.rows))
    weight[kept] = weights(treated[kept], part.propensity[part.tested][kept], estimand)
    return treated, weight


def _models(results: Results) -> pd.DataFrame:
    """Each learner's held-out fit at its best penalty, for the treatment and for each outcome in each arm."""
    sample = results.sample
    rows = []
    for name, part in results.parts.items():
        if part.propensity_fit:
            fits = _held_out_fits(part.propensity_fit, part.treated.astype(float), part.tested, binary=True)
            rows += [{"group": name, "target": sample.plan.treatment, "arm": "both", **each} for each in fits]
        for (outcome, arm), fit in part.outcome_fits.items():
            values = part.cases.outcomes[outcome].to_numpy()
            members = (part.treated == arm) & ~np.isnan(values)
            fits = _held_out_fits(fit, values, members, binary=sample.is_binary(outcome))
            rows += [{"group": name, "target": outcome, "arm": ARMS[arm], **each} for each in fits]
    table = pd.DataFrame(rows, columns=["group", "target", "arm", "model", "loss", "auc", "chosen"])
    return table.loc[table.groupby(["group", "target", "arm", "model"], sort=False)["loss"].idxmin()]


def _held_out_fits(fit: Fit, values: Floats, members: Flags, *, binary: bool) -> list[dict[str, object]]:
    fits: list[dict[str, object]] = []
    for candidate, predicted in fit.tried.items():
        compared = members & ~np.isnan(predicted)
        guess = predicted[compared]
        truth = values[compared]
        has_both = binary and 0 < truth.sum() < truth.size
        fits.append(
            {
                "model": candidate.label(binary),
                "loss": loss(guess, truth, binary=binary),
                "auc": float(auc(score=guess, outcome=truth)) if has_both else np.nan,
                "chosen": int(candidate == fit.chosen),
            }
        )
    return fits
