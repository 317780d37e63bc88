"""Fit each group's models, find its overlap, and estimate every effect."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis.effects.balance import main_differences
from analysis.effects.estimators import EFFECT_COLUMNS, Scored, bucket_effects, effects_of
from analysis.effects.fitting import TRAINING_ONLY
from analysis.effects.part import Given, Part, fit_part
from analysis.effects.sample import Sample
from analysis.errors import InputError, option
from analysis.export.format import ALL

BUCKET_COLUMNS = [
    *("outcome", "group", "bucket", "value", "low", "high", "estimand", "propensity_from", "propensity_to"),
    *("treated", "untreated", "withheld"),
]


@dataclass(frozen=True, kw_only=True)
class Predictions:
    """Your own held-out predictions, one for each row of the table. The mappings' keys are outcomes."""

    propensity: ArrayLike | None = None
    if_untreated: Mapping[str, ArrayLike] = field(default_factory=dict)
    if_treated: Mapping[str, ArrayLike] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Results:
    """`effects` and `buckets` are the tables that the command saves."""

    sample: Sample
    parts: Mapping[str, Part]
    effects: pd.DataFrame
    buckets: pd.DataFrame


def estimate_effects(
    sample: Sample, *, folds: ArrayLike | None = None, predictions: Predictions | None = None, jobs: int | None = None
) -> Results:
    """`folds` numbers each row of the table, with -1 for a row to train on only. What `predictions` lacks is fitted."""
    given = _given(sample, folds, predictions or Predictions())
    parts = {name: fit_part(sample, name, given, jobs=jobs) for name in sample.parts}
    rows = np.concatenate([part.rows for part in parts.values()])
    effects = []
    buckets = []
    for outcome in map(str, sample.cases.outcomes):
        scored = _join([part.scored[outcome] for part in parts.values()])
        binary = sample.is_binary(outcome)
        for names, members in sample.groups():
            these = scored.take(members[rows] & ~np.isnan(scored.outcome))
            labels = {"outcome": outcome, **names}
            part = parts.get(names["part"])
            for record in effects_of(these, sample.plan.estimand, binary=binary):
                if part and outcome in part.refusals and record["method"] != "naive":
                    record["withheld"] = part.refusals[outcome]
                effects.append(labels | record)
            if part and names["level"] == ALL:
                buckets += [labels | record for record in bucket_effects(these, sample.plan.estimand, binary=binary)]
    table = pd.DataFrame(effects, columns=["outcome", "group", *EFFECT_COLUMNS, "part", "level"])
    if table.loc[table["method"] == "aipw", "value"].isna().all():
        raise _refusal(sample, parts, table)
    return Results(sample=sample, parts=parts, effects=table, buckets=pd.DataFrame(buckets, columns=BUCKET_COLUMNS))


def _join(pieces: list[Scored]) -> Scored:
    names = [each.name for each in fields(Scored)]
    return Scored(**{name: np.concatenate([getattr(piece, name) for piece in pieces]) for name in names})


def _given(sample: Sample, folds: ArrayLike | None, predictions: Predictions) -> Given:
    cases = sample.cases

    def cut(values: ArrayLike, name: str) -> np.ndarray:
        whole = np.asarray(values, dtype=float)
        if whole.shape != (len(cases.table),) or not np.isfinite(whole[cases.rows]).all():
            raise InputError(f"{name}: give one number for each of the {len(cases.table):,} rows of the table.")
        return whole[cases.rows]

    arms = {}
    for arm, name in ((False, "if_untreated"), (True, "if_treated")):
        for outcome, values in getattr(predictions, name).items():
            header = cases.table.find(outcome)
            if header not in cases.outcomes:
                raise InputError(f'{name}: "{outcome}" is not one of the outcomes. Take it out.')
            arms[header, arm] = cut(values, name)
    given = Given(arms=arms)
    if predictions.propensity is not None:
        propensity = cut(predictions.propensity, "propensity")
        if ((propensity < 0) | (propensity > 1)).any():
            raise InputError("propensity: give probabilities, from 0 to 1.")
        given = replace(given, propensity=propensity)
    if folds is None:
        return given if sample.later is None else replace(given, folds=np.where(sample.later, 0, TRAINING_ONLY))
    if sample.later is not None:
        raise InputError("folds: the plan already splits the rows in time. Use one or the other.")
    numbers = cut(folds, "folds").astype(np.intp)
    if pd.Series(numbers).groupby(cases.person).nunique().max() > 1:
        raise InputError("folds: one person has rows in several folds. Keep each person's rows together.")
    return replace(given, folds=numbers)


def _refusal(sample: Sample, parts: Mapping[str, Part], effects: pd.DataFrame) -> InputError:
    plan = sample.plan
    reasons = effects[(effects["method"] == "aipw") & (effects["level"] == ALL)].groupby("part")["withheld"].first()
    lines = [f'{sample.cases.table.name} cannot support the {plan.estimand.upper()} of "{plan.treatment}".']
    for name, part in parts.items():
        subject = f"For {name}, it" if plan.by else "It"
        lines.append(f"{subject} cannot be estimated, because {reasons[name]}.")
        if reasons[name].startswith("overlap"):
            differences = main_differences(part.cases.predictors, part.treated)
            lines.append(f"The treated differ most from the untreated in {differences}.")
    if reasons[list(parts)].str.startswith("overlap").any():
        keep = f"Try {option('estimand', 'att')}, or keep" if plan.estimand == "ate" else "Keep"
        lines.append(
            f"{keep} only the rows of people who could have been in either arm. "
            f"If a predictor only records the treatment, or came after it, add it to {option('exclude')}."
        )
    elif plan.by:
        lines.append(f"Use more rows, or leave out {option('by')}.")
    else:
        lines.append("Use more rows.")
    return InputError("\n  ".join(lines))
