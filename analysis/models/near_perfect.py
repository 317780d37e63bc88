"""The refusal of a model that is too good to be true, with the predictors that make it so."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from analysis.errors import InputError, option
from analysis.metrics import auc
from analysis.models.cases import Cases
from analysis.models.encoding import Encoding
from analysis.models.splits import held_out
from analysis.report.words import series

NEAR_PERFECT = 0.97  # a held-out AUC. Good risk scores reach about 0.7.
FEWEST_JUDGED = 10  # cases of each outcome. With fewer, luck can rank them all rightly.
NEGLIGIBLE = 0.005  # of AUC
MOST_SUSPECTS = 15
MOST_SETS = 4
SEARCH_ROWS = 4_000


def refuse_near_perfect(cases: Cases, *, area: float, judged: Cases | None = None) -> None:
    """Refuse a model of `cases` whose AUC was `area` on the held-out rows of `judged`, or of `cases` themselves."""
    outcome = (judged or cases).outcome
    rarer = min(outcome.sum(), (1 - outcome).sum())
    if cases.columns.expect_near_perfect or rarer < FEWEST_JUDGED or not area >= NEAR_PERFECT:
        return
    search = _Search(cases)
    remaining = list(cases.predictors)
    sets: list[str] = []
    while len(sets) < MOST_SETS:
        culprits = search.fewest_that_suffice(remaining)
        sets.append(series(f'"{name}"' for name in culprits))
        remaining = [name for name in remaining if name not in culprits]
        without = search.best_auc(remaining)
        if without < NEAR_PERFECT:
            break
    raise InputError(
        f'{cases.table.name}: a model predicts "{cases.columns.outcomes[0]}" almost perfectly, with an AUC of '
        f"{area:.3f}. That comes from {', and again from '.join(sets)}. Without those, the AUC is about {without:.2f}. "
        f"Columns that were recorded during follow-up can define the outcome: add them to {option('exclude')}. If all "
        f"were known beforehand, give {option('expect_near_perfect', True)}."
    )


class _Search:
    """Tries sets of predictors on half of a sample of the people, with a linear learner and a flexible one."""

    def __init__(self, cases: Cases) -> None:
        from analysis.models.training import Rows  # scikit-learn is slow to load, and most tables never come here

        encoding = Encoding.fit(cases.predictors)
        rows = Rows(encoding.transform(cases.predictors), cases.outcome, cases.person).sample(SEARCH_ROWS, seed=0)
        tested = held_out(strata=rows.outcome, person=rows.person, splits=1, share=0.5, seed=0)[0]
        self._sources = np.array(encoding.sources)
        self._training = rows.take(~tested)
        self._test = rows.take(tested)

    def best_auc(self, names: Sequence[str]) -> float:
        return self._best_model(names)[0]

    def fewest_that_suffice(self, names: Sequence[str]) -> list[str]:
        """Take the predictors that matter most, and drop each that the others can do without."""
        kept = self._by_importance(names)[:MOST_SUSPECTS]
        goal = self.best_auc(kept) - NEGLIGIBLE
        for name in kept[:0:-1]:
            others = [other for other in kept if other != name]
            if self.best_auc(others) >= goal:
                kept = others
        return [name for name in names if name in kept]

    def _by_importance(self, names: Sequence[str]) -> list[str]:
        """The predictors, from the one whose shuffling costs the most AUC."""
        model = self._best_model(names)[1]
        used = np.isin(self._sources, names)
        matrix = self._test.matrix[:, used]
        order = np.random.default_rng(0).permutation(len(matrix))
        shuffled = {}
        for name in names:
            terms = self._sources[used] == name
            original = matrix[:, terms]
            matrix[:, terms] = original[order]
            shuffled[name] = self._test_auc(model, matrix)
            matrix[:, terms] = original
        return sorted(names, key=shuffled.__getitem__)

    def _best_model(self, names: Sequence[str]) -> tuple[float, Any]:
        from analysis.models.learners import LEARNERS

        used = np.isin(self._sources, names)
        if not used.any():
            return 0.5, None
        fitted = []
        for model in (LEARNERS["logistic"].make(seed=0, penalty=0.01), LEARNERS["boosting"].make(seed=0, max_iter=40)):
            model.fit(self._training.matrix[:, used], self._training.outcome)
            fitted.append((self._test_auc(model, self._test.matrix[:, used]), model))
        return max(fitted, key=lambda pair: pair[0])

    def _test_auc(self, model: Any, matrix: np.ndarray) -> float:
        return float(auc(score=model.predict_proba(matrix)[:, 1], outcome=self._test.outcome))
