"""The models of one group, which share nothing with any other group's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from analysis.effects.estimators import Scored
from analysis.effects.fitting import TRAINING_ONLY, CrossFitter, Fit, Target, candidates
from analysis.effects.overlap import ARMS, Flags, Floats, Overlap, find_overlap, supported_sizes
from analysis.effects.plan import BEST, PROPENSITY_MODELS
from analysis.effects.sample import Sample
from analysis.inference import Untestable
from analysis.models.cases import Cases
from analysis.models.splits import fold_numbers

USUAL_OUTCOME_MODELS = ("logistic", "boosting")
ROWS_TO_CHOOSE_BY = 1000  # held-out rows of an outcome's arm, or for the propensity, of the smaller arm
FEWEST_TO_TRAIN = 5

Arm = tuple[str, bool]  # an outcome, and whether treated


@dataclass(frozen=True, kw_only=True)
class Given:
    """What need not be made, for every case of the sample."""

    folds: NDArray[np.intp] | None = None
    propensity: Floats | None = None
    arms: Mapping[Arm, Floats] = field(default_factory=dict)


@dataclass(kw_only=True)
class Part:
    """One group's cases, of which those `tested` get predictions. `refusals` says why an outcome has no effect."""

    cases: Cases
    treated: Flags
    tested: Flags
    rows: NDArray[np.intp]  # where the tested cases are in the sample
    propensity: Floats | None = None
    propensity_fit: Fit | None = None
    overlap: Overlap | None = None  # of the tested cases
    outcome_fits: dict[Arm, Fit] = field(default_factory=dict)
    scored: dict[str, Scored] = field(default_factory=dict)  # the tested cases, by outcome
    refusals: dict[str, str] = field(default_factory=dict)


def fit_part(sample: Sample, name: str, given: Given, *, jobs: int | None) -> Part:
    """Model one group's treatment, find its overlap, and then model its outcomes in each arm."""
    plan = sample.plan
    members = sample.parts[name]
    part = _unfitted(sample, members, given)
    cases = part.cases
    treated = part.treated
    tested = part.tested
    whose = f" ({name})" if plan.by else ""
    try:
        supported_sizes(treated[tested], np.ones(tested.sum()), cases.person[tested])
        if given.folds is None:
            folds = fold_numbers(strata=treated, person=cases.person, folds=plan.folds, seed=plan.seed)[0]
        else:
            folds = given.folds[members]
        _check_training(treated, folds)
        fitter = CrossFitter(cases.predictors, folds, seed=plan.seed, jobs=jobs)
        target = Target(
            values=treated.astype(float),
            rows=np.ones_like(treated),
            binary=True,
            candidates=candidates(_learners(plan.propensity_model, PROPENSITY_MODELS)),
            enough=ROWS_TO_CHOOSE_BY / min(treated.mean(), 1 - treated.mean()),
        )
        if given.propensity is None:
            part.propensity_fit = fitter.fit({name: target}, f"Modelling the treatment{whose}")[name]
            part.propensity = part.propensity_fit.predicted
        else:
            part.propensity = given.propensity[members]
        part.overlap = find_overlap(treated[tested], part.propensity[tested], cases.person[tested], plan.estimand)
    except Untestable as reason:
        part.refusals = dict.fromkeys(part.scored, str(reason))
        return part
    _match_outcomes(part, fitter, target, folds, plan.estimand, f"Modelling the treatment again{whose}")
    part.outcome_fits = fitter.fit(_outcome_targets(sample, part, given), f"Modelling the outcomes{whose}")
    predicted = {key: values[members] for key, values in given.arms.items()}
    predicted |= {key: fit.predicted for key, fit in part.outcome_fits.items()}
    for outcome in part.scored.keys() - part.refusals.keys():
        part.scored[outcome] = replace(
            part.scored[outcome],
            if_untreated=predicted[outcome, False][tested],
            if_treated=predicted[outcome, True][tested],
        )
    return part


def _unfitted(sample: Sample, members: Flags, given: Given) -> Part:
    """A group with no predictions yet, and so with no row inside the overlap."""
    cases = sample.cases.take(members)
    treated = sample.treated[members]
    tested = np.ones(len(cases), dtype=bool) if given.folds is None else given.folds[members] != TRAINING_ONLY
    part = Part(cases=cases, treated=treated, tested=tested, rows=np.flatnonzero(members)[tested])
    unknown = np.full(tested.sum(), np.nan)
    for outcome, values in cases.outcomes.items():
        part.scored[str(outcome)] = Scored(
            outcome=values.to_numpy()[tested],
            treated=treated[tested],
            propensity=unknown,
            if_untreated=unknown,
            if_treated=unknown,
            person=cases.person[tested],
            kept=np.zeros(tested.sum(), dtype=bool),
        )
    return part


def _outcome_targets(sample: Sample, part: Part, given: Given) -> dict[Arm, Target]:
    targets = {}
    for outcome in part.scored:
        values = part.cases.outcomes[outcome]
        for arm in (False, True):
            if outcome not in part.refusals and (outcome, arm) not in given.arms:
                targets[outcome, arm] = Target(
                    values=values.to_numpy(),
                    rows=values.notna().to_numpy() & (part.treated == arm),
                    binary=sample.is_binary(outcome),
                    candidates=candidates(_learners(sample.plan.outcome_model, USUAL_OUTCOME_MODELS)),
                    enough=ROWS_TO_CHOOSE_BY,
                )
    return targets


def _learners(choice: str, usual: Sequence[str]) -> Sequence[str]:
    return usual if choice == BEST else [choice]


def _match_outcomes(
    part: Part, fitter: CrossFitter, target: Target, folds: NDArray[np.intp], estimand: str, description: str
) -> None:
    """Give each outcome its propensity and overlap. Where it is partly missing, they are those of the rows with it."""
    assert part.propensity is not None
    propensities = {target.rows.tobytes(): part.propensity}  # by the rows that they were learnt from
    for outcome, scored in part.scored.items():
        known = part.cases.outcomes[outcome].notna().to_numpy()
        try:
            _check_training(part.treated[known], folds[known])
            if part.propensity_fit and known.tobytes() not in propensities:
                again = replace(target, rows=known, candidates=[part.propensity_fit.chosen])
                propensities[known.tobytes()] = fitter.fit({outcome: again}, description)[outcome].predicted
            propensity = propensities.get(known.tobytes(), part.propensity)[part.tested]
            known = known[part.tested]
            kept = known.copy()
            kept[known] = find_overlap(scored.treated[known], propensity[known], scored.person[known], estimand).kept
            part.scored[outcome] = replace(scored, propensity=propensity, kept=kept)
        except Untestable as reason:
            part.refusals[outcome] = str(reason)


def _check_training(treated: Flags, folds: NDArray[np.intp]) -> None:
    for name, arm in zip(ARMS, (~treated, treated), strict=True):
        _, held_out = np.unique(folds[arm & (folds != TRAINING_ONLY)], return_counts=True)
        if arm.sum() - held_out.max(initial=0) < FEWEST_TO_TRAIN:
            raise Untestable(f"a model would have fewer than {FEWEST_TO_TRAIN} {name} rows to learn from")
