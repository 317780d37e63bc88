"""Exports with phases, advice, numbers, choices and opinions."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from analysis.errors import InputError
from analysis.export.format import ANSWER_COLUMNS, PARTICIPANT_COLUMNS, Condition, Score, Settings, Trial
from analysis.export.reader import read_export
from tests.analysis.exports import Study, exported, invent

PHASES = {
    "warm-up": Trial(analysed=False, answer="probability", advice="before"),
    "prices": Trial(answer="number", outcome="outcome_price", advice="after", advice_score="Model"),
    "breeds": Trial(answer="choice", outcome="outcome_breed", advice="on_request"),
    "views": Trial(answer="number", outcome=None),
}
GIVEN = ["phase", "case", "stage", "answer", "outcome", "advice", "timed_out", "ask_sure"]
ROWS = [
    ("warm-up", "a", 1, 1, 1, 0.7, 0, None),
    ("prices", "a", 1, 999, -1.5, None, 0, None),
    ("prices", "a", 2, -99, -1.5, 2.25, 0, 4),
    ("breeds", "a", 1, "=pug", "=pug", "7", 0, None),
    ("breeds", "b", 1, None, "7", None, 1, None),
    ("views", "b", 1, 7, None, None, 0, None),
]


@pytest.fixture
def study():
    settings = Settings(
        study="mixed", title="Mixed", conditions={"all-in": Condition(phases=PHASES)}, forecasts={"Model": "guess"}
    )
    cases = pd.DataFrame({"case": ["a", "b"], "block": 1, "group": "", "outcome": [1, None], "guess": [2.25, 3]})
    cases = cases.assign(outcome_price=[-1.5, None], outcome_breed=["=pug", "7"])
    people = pd.DataFrame([("P1", "all-in", 1, "finished", "", 1)], columns=list(PARTICIPANT_COLUMNS))
    answers = pd.DataFrame(ROWS, columns=GIVEN, dtype=object).assign(participant="P1", condition="all-in", is_catch=0)
    return Study(settings, cases, people, answers.reindex(columns=list(dict.fromkeys([*ANSWER_COLUMNS, *GIVEN]))))


def test_each_phase_is_read_by_its_own_type_of_answer(study):
    export = exported(study)
    answers = export.answers
    assert export.settings == study.settings
    assert export.options == ["=pug", "7"]
    np.testing.assert_array_equal(answers["answer"], [1, 999, -99, 0, np.nan, 7])
    np.testing.assert_array_equal(answers["outcome"], [1, -1.5, -1.5, 0, 1, np.nan])
    np.testing.assert_array_equal(answers["advice"], [0.7, np.nan, 2.25, 1, np.nan, np.nan])
    np.testing.assert_array_equal(answers["advice_answer"], [1, np.nan, 2.25, 1, np.nan, np.nan])
    assert answers["answer_type"].tolist() == ["probability", "number", "number", "choice", "choice", "number"]
    assert answers["analysed"].tolist() == [False, True, True, True, True, True]
    assert answers["timed_out"].tolist() == [0, 0, 0, 0, 1, 0]
    assert answers["ask_sure"].tolist() == ["", "", "4", "", "", ""]
    assert export.cases["guess"].tolist() == [2.25, 3]


@pytest.mark.parametrize(
    ("row", "column", "value", "cause"),
    [
        (0, "answer", 3, "is not yes or no"),
        (1, "answer", "pug", "is not a number"),
        (1, "phase", "price", 'Did you mean "prices"'),
        (2, "stage", 1, "earlier row"),
        (3, "outcome", "7", "Make the two agree"),
        (1, "case", "b", "lacks this condition's outcome"),
    ],
)
def test_a_cell_that_does_not_suit_its_phase_is_refused(study, row, column, value, cause):
    study.answers.loc[row, column] = value
    with pytest.raises(InputError, match=f"line {row + 2}.*{cause}"):
        exported(study)


def test_a_study_of_opinions_needs_no_outcome():
    study = invent(conditions=["plain"], blocks=1, size=3, people=1).set(conditions={"plain": Condition(outcome=None)})
    study.cases["outcome"] = None
    study.answers[["outcome", "correct"]] = None
    answers = exported(study).answers
    assert answers["outcome"].isna().all()
    assert answers["answer"].notna().all()


def test_advice_that_is_not_written_out_comes_from_its_score():
    conditions = {"plain": Condition(), "told": Condition(advice="before", advice_score="Tool")}
    study = invent(blocks=1, size=3, people=1).set(conditions=conditions, scores={"Tool": Score(column="d", cutoff=5)})
    study.cases["d"] = [4, 5, None]
    answers = exported(study).answers
    np.testing.assert_array_equal(answers["advice"], [np.nan] * 5 + [0, 1, np.nan])


def test_format_1_has_the_new_columns_in_memory():
    answers = read_export(Path(__file__).parents[1] / "released/format-1/export").answers
    assert set(answers["phase"]) == {""}
    assert answers["analysed"].all()
    assert answers["timed_out"].isna().all()
