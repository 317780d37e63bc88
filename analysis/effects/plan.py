"""What to estimate, and with which models."""

from collections.abc import Sequence
from dataclasses import dataclass

from analysis.errors import InputError, option, suggest

ESTIMANDS = {"ate": "average treatment effect", "att": "average effect on the treated"}
PROPENSITY_MODELS = ("logistic", "forest", "network")
OUTCOME_MODELS = ("logistic", "boosting", "forest")
BEST = "best"
FEWEST_FOLDS = 2
MOST_FOLDS = 20


@dataclass(frozen=True, kw_only=True)
class Plan:
    """`treatment`, `by`, `within` and `date` are columns. `date` and `test_from` split in time, not in folds."""

    treatment: str
    treated: Sequence[str] = ()  # the treatment's values that mean treated, if they are not the usual ones
    estimand: str = "ate"
    by: str | None = None
    within: str | None = None
    propensity_model: str = BEST
    outcome_model: str = BEST
    folds: int = 5
    date: str | None = None
    test_from: str | None = None
    date_order: str | None = None
    seed: int = 2018

    def __post_init__(self) -> None:
        check_estimand(self.estimand)
        for name, known in ((self.propensity_model, PROPENSITY_MODELS), (self.outcome_model, OUTCOME_MODELS)):
            if name not in (BEST, *known):
                raise InputError(f'"{name}" is not a model. {suggest(name, [BEST, *known])}')
        if (self.date is None) != (self.test_from is None):
            both = f"{option('later')} and {option('test_from')}"
            raise InputError(f"{both} go together. Give the column, and the first value to test on.")
        if not FEWEST_FOLDS <= self.folds <= MOST_FOLDS:
            raise InputError(f"{option('folds')} takes from {FEWEST_FOLDS} to {MOST_FOLDS} folds, not {self.folds}.")


def check_estimand(estimand: str) -> None:
    if estimand not in ESTIMANDS:
        raise InputError(f'"{estimand}" is not an estimand. {suggest(estimand, ESTIMANDS)}')
