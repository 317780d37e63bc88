"""Fit each stratum's model, score its test rows, and put the results in tidy tables."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.export.format import ALL
from analysis.inference import Untestable, holm
from analysis.metrics import METRICS
from analysis.models.logistic import fit_logistic
from analysis.models.results import ESTIMATE_COLUMNS, REPORTED, TEST_COLUMNS
from analysis.models.validate.fitting import Fitted, Protocol, fit_model
from analysis.models.validate.measures import measure, top_places
from analysis.models.validate.testing import Division, Stratum
from analysis.progress import progress, track
from analysis.resampling import Draws, Resampler

MODEL = "model"
BASELINE = "baseline"
RESAMPLES = 1000


@dataclass(frozen=True, kw_only=True)
class Validation:
    """`judged` has the test rows of each stratum and then, if there are several, of "all".

    Its frames are indexed by person, with `outcome`, `group`, and each role's probability, `ROLE_score` and `ROLE_top`.
    """

    division: Division
    protocol: Protocol
    fitted: dict[str, Fitted]
    judged: dict[str, pd.DataFrame]
    severity: float | None
    top: float

    @property
    def roles(self) -> dict[str, str]:
        """What the model and any baseline are called."""
        baseline = self.division.cases.columns.baseline
        return {MODEL: MODEL} | ({BASELINE: BASELINE if baseline == MODEL else baseline} if baseline else {})

    def judge(self, role: str, stratum: str) -> str:
        return self.roles[role] if stratum == ALL else f"{self.roles[role]} ({stratum})"

    def severity_in(self, stratum: str) -> float:
        """H's severity ratio: as given, or else the odds of the outcome in the stratum's test rows."""
        rate = self.judged[stratum]["outcome"].mean()
        return self.severity or float(rate / (1 - rate))


def validate(division: Division, protocol: Protocol, *, severity: float | None = None, top: float = 0.1) -> Validation:
    fitted = {}
    budget = 2 * protocol.samples
    left = 0  # a model usually takes two rounds
    with progress("Bootstrapping", total=budget * len(division.strata)) as advance:

        def spend(samples: int) -> None:
            nonlocal left
            advance(min(samples, left))
            left -= min(samples, left)

        for stratum in division.strata:
            left = budget
            whom = "" if stratum.name == ALL else f" Only for cases with {stratum.name}."
            description = f"Ridge logistic regression on {len(stratum.training):,} training rows.{whom}"
            fitted[stratum.name] = fit_model(stratum.training, protocol, description=description, advance=spend)
            fitted[stratum.name].model.only_for = dict(stratum.values)
            spend(left)
    judged = {stratum.name: _judge(stratum, fitted[stratum.name]) for stratum in division.strata}
    if len(judged) > 1:
        together = pd.concat(judged.values())
        # The models know each stratum's base rate, so across strata the baseline is ranked with that knowledge too.
        judged[ALL] = together.assign(baseline_score=together[BASELINE]) if BASELINE in together else together
    groups = list(judged.values())[-1]["group"].value_counts().index
    for rows in judged.values():
        rows["group"] = pd.Categorical(rows["group"], groups)
        for role in filter(rows.__contains__, (MODEL, BASELINE)):
            rows[f"{role}_top"] = top_places(rows[f"{role}_score"], top)
    return Validation(division=division, protocol=protocol, fitted=fitted, judged=judged, severity=severity, top=top)


def result_tables(validation: Validation) -> tuple[pd.DataFrame, pd.DataFrame]:
    """estimates.csv and tests.csv. Intervals and tests come from resampling the people in the test rows."""
    estimates = []
    tests = []
    roles = validation.roles
    for stratum, rows in track(validation.judged.items(), "Testing"):
        resampler = Resampler(rows.index.unique(), resamples=RESAMPLES, seed=validation.protocol.seed)
        draws: dict[tuple[str, str], dict[str, Draws]] = {}
        groups = dict(groups_of(rows))
        for role, (group, members) in ((role, each) for role in roles for each in groups.items()):
            outcome, score, chance = (members[name].to_numpy() for name in ("outcome", f"{role}_score", role))
            cases = pd.DataFrame({"outcome": outcome, "score": score, "predicted": chance > 0.5}, members.index)
            draws[role, group] = resampler.pooled([METRICS[name] for name in REPORTED], cases, of_group=group != ALL)
            found = {"cases": {"value": float(len(members))}}
            if not np.isnan(draws[role, group]["auc"].value):
                severity = validation.severity_in(stratum)
                top = members[f"{role}_top"].to_numpy()
                values = measure(score=score, probability=chance, outcome=outcome, severity=severity, top=top)
                found |= {name: {"value": value} for name, value in values.items()}
            found |= {name: vars(each.estimate()) for name, each in draws[role, group].items()}
            place = {"judge": validation.judge(role, stratum), "group": group, "stratum": stratum, "role": role}
            estimates += [{"metric": name, "method": "pooled", **place, **each} for name, each in found.items()]

        pairs = [("auc_against_baseline", "auc", (MODEL, ALL), (BASELINE, ALL))] if BASELINE in roles else []
        named = list(groups)[1:]
        pairs += [("group_gap", m, (r, g), (r, named[0])) for r in roles for g in named[1:] for m in REPORTED]
        for test, metric, first, second in pairs:
            with suppress(Untestable):
                result = vars((draws[first][metric] - draws[second][metric]).test())
                judges = {"judge": validation.judge(first[0], stratum), "versus": validation.judge(second[0], stratum)}
                where = {"stratum": stratum, "role": first[0], "group": first[1], "versus_group": second[1]}
                tests.append({"test": test, "metric": metric, **judges, **where, **result, "df": np.nan})
    tested = pd.DataFrame(tests, columns=[*TEST_COLUMNS, "stratum", "role", "group", "versus_group"])
    tested["p_holm"] = tested.groupby("test")["p"].transform(holm)
    return pd.DataFrame(estimates, columns=[*ESTIMATE_COLUMNS, "stratum", "role"]).dropna(subset="value"), tested


def groups_of(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """All of the rows, and then each fairness group's, the largest overall first."""
    yield ALL, rows
    yield from ((str(name), members) for name, members in rows.groupby("group", observed=True))


def _judge(stratum: Stratum, fitted: Fitted) -> pd.DataFrame:
    test = stratum.test
    training = stratum.training
    group = np.full(len(test), None)
    for name, members in list(test.groups.items())[1:]:
        group[members] = name
    chance = fitted.model.probabilities(test.predictors).round(14)  # or equal cases could differ in their last digit
    ids = {"id": test.align(test.table.categories(test.columns.id)).to_numpy()} if test.columns.id else {}
    columns = {"line": test.table.lines[test.rows], **ids, "stratum": stratum.name, "group": group}
    rows = pd.DataFrame({**columns, "outcome": test.outcome, MODEL: chance, "model_score": chance}, test.person)
    known = training.baseline
    if known is not None and (score := test.baseline) is not None:
        rows[BASELINE] = fit_logistic(known[:, None], training.outcome).probabilities(score[:, None])[0]
        rows["baseline_score"] = score
    return rows
