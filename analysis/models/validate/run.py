"""Fit each stratum's model, and score its test rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import pandas as pd

from analysis.evaluation import Judge
from analysis.export.format import ALL
from analysis.metrics import auc
from analysis.models.logistic import recalibrate
from analysis.models.near_perfect import refuse_near_perfect
from analysis.models.validate.fitting import Fitted, Protocol, fit_model
from analysis.models.validate.holdout import Division, Stratum
from analysis.models.validate.measures import top_places
from analysis.progress import progress

MODEL = "model"
BASELINE = "baseline"


@dataclass(frozen=True, kw_only=True)
class Validation:
    """`judged` has the test rows of each stratum and then, if there are several, of "all".

    Its frames are indexed by person, with `outcome`, `group`, and each role's probability, `ROLE_score` and `ROLE_top`.
    """

    division: Division
    protocol: Protocol
    fitted: dict[str, Fitted]
    judged: dict[str, pd.DataFrame]
    groups: list[str]  # the largest in the test rows first
    severity: float | None
    top: float

    @property
    def roles(self) -> dict[str, str]:
        """What the model and any baseline are called."""
        baseline = self.division.cases.columns.baseline
        if not baseline:
            return {MODEL: MODEL}
        return {MODEL: MODEL, BASELINE: BASELINE if baseline == MODEL else baseline}

    def judge_name(self, role: str, stratum: str) -> str:
        return self.roles[role] if stratum == ALL else f"{self.roles[role]} ({stratum})"

    def judge(self, role: str, stratum: str) -> Judge:
        rows = self.judged[stratum]
        judge = Judge.from_arrays(
            self.judge_name(role, stratum),
            outcome=rows["outcome"],
            score=rows[f"{role}_score"],
            predicted=rows[role] > 0.5,
            probability=rows[role],
            group=rows["group"],
            person=rows.index,
        )
        return replace(judge, cases=judge.cases.assign(top=rows[f"{role}_top"].to_numpy()))

    def severity_in(self, stratum: str) -> float:
        """H's severity ratio: as given, or else the odds of the outcome in the stratum's test rows."""
        rate = self.judged[stratum]["outcome"].mean()
        return self.severity or float(rate / (1 - rate))


def validate(division: Division, protocol: Protocol, *, severity: float | None = None, top: float = 0.1) -> Validation:
    fitted = {}
    judged = {}
    usual_samples = 2 * protocol.samples  # a model usually takes two rounds
    with progress("Bootstrapping", total=usual_samples * len(division.strata)) as advance:
        for stratum in division.strata:
            fitted[stratum.name] = _fit(stratum, protocol, advance, steps=usual_samples)
            rows = _score_test_rows(stratum, fitted[stratum.name])
            area = float(auc(score=rows[MODEL], outcome=rows["outcome"]))
            refuse_near_perfect(stratum.training, area=area, judged=stratum.test)
            judged[stratum.name] = rows
    together = pd.concat(judged.values())
    if len(judged) > 1:
        if BASELINE in together:
            # The models know each stratum's base rate, so across strata the baseline is ranked with that knowledge too.
            together["baseline_score"] = together[BASELINE]
        judged[ALL] = together
    for rows in judged.values():
        for role in (MODEL, BASELINE):
            if role in rows:
                rows[f"{role}_top"] = top_places(rows[f"{role}_score"], top)
    groups = dict.fromkeys([*together["group"].value_counts().index, *division.cases.group_names])
    return Validation(
        division=division,
        protocol=protocol,
        fitted=fitted,
        judged=judged,
        groups=list(groups),
        severity=severity,
        top=top,
    )


def _fit(stratum: Stratum, protocol: Protocol, advance: Callable[[int], None], *, steps: int) -> Fitted:
    """Fit one model, and advance the progress by exactly `steps`, however many samples it takes."""
    steps_left = steps

    def spend(samples: int) -> None:
        nonlocal steps_left
        spent = min(samples, steps_left)
        advance(spent)
        steps_left -= spent

    description = f"Ridge logistic regression on {len(stratum.training):,} training rows."
    if stratum.name != ALL:
        description += f" Only for cases with {stratum.name}."
    fitted = fit_model(stratum.training, protocol, description=description, advance=spend)
    fitted.model.only_for = dict(stratum.values)
    spend(steps_left)
    return fitted


def _score_test_rows(stratum: Stratum, fitted: Fitted) -> pd.DataFrame:
    test = stratum.test
    rows = pd.DataFrame({"line": test.table.lines[test.rows]})
    if test.columns.id:
        rows["id"] = test.align(test.table.ids(test.columns.id))
    rows["stratum"] = stratum.name
    rows["group"] = test.group
    rows["outcome"] = test.outcome
    rows[MODEL] = fitted.model.probabilities(test.predictors).round(14)  # or equal cases could differ in a last digit
    rows["model_score"] = rows[MODEL]
    if test.baseline is not None and stratum.training.baseline is not None:
        rows[BASELINE] = recalibrate(
            test.baseline, training=stratum.training.baseline, outcome=stratum.training.outcome
        )
        rows["baseline_score"] = test.baseline
    return rows.set_axis(test.person)
