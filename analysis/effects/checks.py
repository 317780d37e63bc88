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

TERMS_IN_TABLE, TERMS_IN_FIGURE = 10, 20


def balance_tables(results: Results) -> dict[str, pd.DataFrame]:
    tables = {}
    for name, part in results.parts.items():
        if part.overlap:
            treated, weight = _weights(part, results.sample.plan.estimand)
            tables[name] = balance(part.cases.predictors[part.tested], treated, weight)
    return tables


def add_differences(report: Report, results: Results, tables: dict[str, pd.DataFrame]) -> None:
    report.section("Treated against untreated, before adjustment")
    rows, effects = [], results.effects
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
    plan, parts = results.sample.plan, {n: part for n, part in results.parts.items() if part.propensity is not None}
    report.section("Propensity and overlap")
    report.paragraph(
        "The propensity is the chance of treatment, given the predictors. "
        + (
            f'Models learnt from the rows whose "{plan.date}" is before {plan.test_from}, and effects are those of the '
            f"{sum(len(part.rows) for part in results.parts.values()):,} later rows."
            if plan.date
            else "It is cross-fitted: each row's predictions come from models that never saw that person."
        )
        + (f' Each value of "{plan.by}" has models of its own.' if plan.by else "")
    )
    models = _models(results)
    report.data("models", models)
    rows = [
        [row.group, row.model + (" (chosen)" if row.chosen else ""), number(row.loss, 4), number(row.auc, 3)]
        for row in models[models["arm"] == "both"].to_records()
    ]
    if rows:
        footnote = (
            "The lowest log loss wins, over as many folds as it takes to hold out "
            f"{ROWS_TO_CHOOSE_BY:,} rows of each arm, or all. A high AUC is no merit here: near 1, the arms have "
            "little in common. models.csv has the outcomes' models too."
        )
        columns = ["Group", "Model", "Held-out log loss", "AUC"]
        report.table(Table(title="Propensity models", columns=columns, rows=rows, labels=2, footnote=footnote))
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
    rows = []
    for name, part in parts.items():
        if part.overlap:
            (treated, weight), person = _weights(part, plan.estimand), part.cases.person[part.tested]
            for label, arm in zip(ARMS[::-1], (treated, ~treated), strict=True):
                counts = arm.sum(), (arm & ~part.overlap.kept).sum(), effective_size(weight[arm], person[arm])
                heaviest = percent(weight[arm].max() / weight[arm].sum())
                rows.append([name, label.capitalize(), *(number(each, 0) for each in counts), heaviest])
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
        before, after = (int((table[stage].abs() > BALANCED).sum()) for stage in ("before", "after"))
        text = (
            f"{'' if len(tables) == 1 else f'{name}: '}Of {count(len(table), 'term')}, {before:,} differed by more "
            f"than {BALANCED} standard deviations before weighting, and {after:,} after."
        )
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
    notes, estimand = [], results.sample.plan.estimand
    for name, part in results.parts.items():
        if not part.overlap:
            notes.append(f'The adjusted effects for "all" leave out the {count(len(part.rows), "row")} of "{name}".')
            continue
        whose, treated, kept = f" ({name})" * bool(results.sample.plan.by), part.treated[part.tested], part.overlap.kept
        if not kept.all():
            among = targeted(treated, estimand) if (treated & ~kept).any() else np.ones_like(kept)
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
    propensity, treated = part.propensity[part.tested], part.treated[part.tested]
    smaller = treated if treated.mean() < 0.5 else ~treated
    bins = np.quantile(propensity[smaller], np.arange(1, 10) / 10).searchsorted(propensity)
    masks = bins == np.unique(bins)[:, None]
    return pd.concat(calibration(score=propensity[each], outcome=treated[each], bins=1) for each in masks)


def _weights(part: Part, estimand: str) -> tuple[Flags, Floats]:
    assert part.overlap and part.propensity is not None
    treated, kept, weight = part.treated[part.tested], part.overlap.kept, np.zeros(len(part.rows))
    weight[kept] = weights(treated[kept], part.propensity[part.tested][kept], estimand)
    return treated, weight


def _models(results: Results) -> pd.DataFrame:
    """Each learner's held-out fit at its best penalty, for the treatment and for each outcome in each arm."""
    rows = []
    for name, part in results.parts.items():
        fits: list[tuple[str, str, Fit, Floats, Flags, bool]] = []
        if fit := part.propensity_fit:
            fits.append((results.sample.plan.treatment, "both", fit, part.treated.astype(float), part.tested, True))
        for (outcome, arm), fit in part.outcome_fits.items():
            values, binary = part.cases.outcomes[outcome].to_numpy(), results.sample.is_binary(outcome)
            fits.append((outcome, ARMS[arm], fit, values, (part.treated == arm) & ~np.isnan(values), binary))
        for target, arm_name, fit, values, members, binary in fits:
            for candidate, predicted in fit.tried.items():
                guess, truth = (each[members & ~np.isnan(predicted)] for each in (predicted, values))
                area = float(auc(score=guess, outcome=truth)) if binary and 0 < truth.sum() < truth.size else np.nan
                figures = loss(guess, truth, binary=binary), area, int(candidate == fit.chosen)
                rows.append((name, target, arm_name, candidate.label(binary), *figures))
    table = pd.DataFrame(rows, columns=["group", "target", "arm", "model", "loss", "auc", "chosen"])
    return table.loc[table.groupby(["group", "target", "arm", "model"], sort=False)["loss"].idxmin()]
