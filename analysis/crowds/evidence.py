"""What every statistic of a crowd study starts from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.crowds.judges import crowd_judges, crowd_votes, individual_accuracy_per_block, score_judges
from analysis.evaluation import Evaluation, Judge
from analysis.export.format import Settings
from analysis.export.reader import Export
from analysis.hypotheses.trials import Trials
from analysis.resampling import Resampler

LABELS = ["block", "case", "participant", "condition", "answer_type"]
VOTE_COLUMNS = [
    *LABELS, "position", "answer", "probability", "first_answer", "first_probability", "advice_answer",
    "outcome", "correct",
]  # fmt: skip
DEPEND_ON_BASE_RATE = ("positive_predictive_value", "negative_predictive_value", "calibration")

MOST_CONDITIONS_PAIRED = 20  # beyond this, each is compared with the first alone


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """All the `trials` of the analysed `people`, the `answers` among them that are votes, and the judges."""

    export: Export
    people: pd.DataFrame
    trials: Trials
    answers: pd.DataFrame
    crowds: list[Judge]
    scores: list[Judge]
    evaluation: Evaluation
    _medians: dict[tuple[str, str], pd.Series] = field(default_factory=dict)  # kept when a cut-off is moved

    @classmethod
    def gather(cls, export: Export, people: pd.DataFrame, *, resamples: int, seed: int) -> "Evidence":
        trials = Trials(export, people)
        answers = crowd_votes(trials.final, export.settings)[VOTE_COLUMNS]
        crowds = crowd_judges(export, answers)
        scores = score_judges(export, answers)
        return cls(
            export=export,
            people=people,
            trials=trials,
            answers=answers.astype(dict.fromkeys(LABELS, "category")),
            crowds=crowds,
            scores=scores,
            evaluation=Evaluation([*crowds, *scores], groups=export.settings.groups, resamples=resamples, seed=seed),
        )

    @property
    def settings(self) -> Settings:
        return self.export.settings

    @property
    def resampler(self) -> Resampler:
        return self.evaluation.resampler

    @property
    def judges(self) -> list[Judge]:
        return [*self.crowds, *self.scores]

    @property
    def answered(self) -> list[Judge]:
        """The crowds that have anyone in them."""
        return [crowd for crowd in self.crowds if len(crowd.cases)]

    @property
    def of_people(self) -> list[Judge]:
        """The `answered` crowds that are people, not a language model."""
        return [crowd for crowd in self.answered if not self.is_model(crowd)]

    @property
    def participants(self) -> pd.DataFrame:
        """The rows of `people` that are not a language model's."""
        return self.people[~self.people["condition"].isin(list(self.export.models))]

    @property
    def group_pairs(self) -> list[tuple[str, str]]:
        return list(combinations(self.settings.groups, 2))

    def is_model(self, judge: Judge) -> bool:
        return judge.name in self.export.models

    def without_models(self) -> "Evidence":
        if not self.export.models:
            return self
        return replace(self, crowds=[crowd for crowd in self.crowds if not self.is_model(crowd)])

    def meaningful(self, metrics: Iterable[str]) -> list[str]:
        """Leave out those that would only describe the design, as it chose the cases by their outcome."""
        chosen = self.settings.sampled_on_outcome
        return [metric for metric in metrics if not (chosen and metric in DEPEND_ON_BASE_RATE)]

    def against_scores(self) -> Iterator[tuple[Judge, Judge]]:
        """Each crowd with each score, judged on the crowd's outcome."""
        return ((crowd, score) for crowd in self.answered for score in self.scores if crowd.outcome == score.outcome)

    def between_conditions(self) -> Iterator[tuple[Judge, Judge]]:
        """Pairs of crowds that predict the same outcome."""
        pairs = list(combinations(self.answered, 2))
        if len(self.answered) > MOST_CONDITIONS_PAIRED:
            pairs = [(self.answered[0], other) for other in self.answered[1:]]
        return ((first, second) for first, second in pairs if first.outcome == second.outcome)

    def answers_of(self, crowd: Judge, shared_with: Judge | None = None) -> pd.DataFrame:
        answers = self._by_condition[crowd.name]
        if shared_with is None or crowd.shared_with(shared_with) is crowd:
            return answers
        return answers[answers["case"].isin(shared_with.cases.index)]

    def block_medians(self, crowd: Judge, score: Judge) -> pd.Series:
        """The median of the individuals' accuracies in each block, on the cases that the score covers."""
        key = crowd.name, score.name
        if key not in self._medians:
            self._medians[key] = individual_accuracy_per_block(self.answers_of(crowd, shared_with=score), "median")
        return self._medians[key]

    def side_by_side(self, crowd: Judge, other: Judge) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Two conditions' answers in the blocks that both have."""
        blocks = list(set(crowd.cases["block"].unique()) & set(other.cases["block"].unique()))
        ours = self.answers_of(crowd)
        theirs = self.answers_of(other)
        return ours[ours["block"].isin(blocks)], theirs[theirs["block"].isin(blocks)]

    @cached_property
    def _by_condition(self) -> dict[str, pd.DataFrame]:
        return {name: self.answers[self.answers["condition"] == name] for name in self.settings.conditions}


def beside(answers: pd.DataFrame, judge: Judge, column: str) -> NDArray[np.float64]:
    """A column of the judge's cases, with one value for each of the answers."""
    cases = answers["case"].cat
    return judge.cases[column].astype(float).reindex(cases.categories).to_numpy()[cases.codes]
