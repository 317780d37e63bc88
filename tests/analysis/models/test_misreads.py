"""Predictors and saved models that would give a wrong result if they were only noted."""

import numpy as np
import pytest

from analysis.errors import InputError
from analysis.models.columns import Columns
from analysis.models.saved import LinearModel
from analysis.models.score.run import learn_and_score
from analysis.models.score.scores import NewColumns
from tests.analysis.models.samples import as_cases, as_table, people

COLUMNS = Columns(outcomes=["y"], predictors=["age,rare"])


@pytest.mark.parametrize("form", ["({:.2f})", "{:.2f}-", "${:,.0f}", "{:.0f}%", "{:.1f} kg", "{:.2f} €", "<{:.0f}"])
def test_numbers_with_signs_or_units_are_refused_and_not_dropped(form):
    frame = people()
    with pytest.raises(InputError, match=r'line 2, column "amount": .* is not a number'):
        as_cases(frame.assign(amount=(frame["noise"].abs() * 1000).map(form.format)))


def test_one_word_in_a_rating_is_refused_but_bands_and_codes_are_categories():
    frame = people().assign(band=["18-22", "23-27"] * 200, code=["A1", "A2", "B1", "3"] * 100)
    assert {as_cases(frame).kinds[name] for name in ("band", "code")} == {"category"}
    with pytest.raises(InputError, match='line 401, column "rating": "x" is not a number'):
        as_cases(frame.assign(rating=[*"012" * 133, "x"]))


@pytest.mark.parametrize("code", [-9, 999])
def test_a_code_for_a_missing_value_is_not_taken_for_a_quantity(code):
    frame = people()
    with pytest.raises(InputError, match=r'line 2, column "age": .* looks like a code for a missing value'):
        as_cases(frame.assign(age=frame["age"].where(frame.index > 1, code)))


def test_dates_are_not_taken_for_categories():
    cases = as_cases(people().assign(seen=[f"2020-01-{1 + n % 20:02d}" for n in range(400)]))
    assert "seen" not in cases.kinds and "Not used as predictors, because they are dates: seen." in cases.notes


def test_a_mark_that_only_yes_cases_have_is_refused_unless_it_is_named():
    frame = people()
    frame["jailed"] = frame["y"] * (np.arange(400) % 2)
    with pytest.raises(InputError, match="known before the outcome: jailed"):
        as_cases(frame)
    assert "jailed" in as_cases(frame, predictors=["age,jailed"]).kinds


def test_a_final_stop_does_not_make_another_category():
    cases = as_cases(people().assign(race=["Black", "White", "Black.", "Black"] * 100), group="race")
    assert cases.group.value_counts().to_dict() == {"Black": 300, "White": 100}


def test_a_window_that_most_people_did_not_last_is_set_beside_kaplan_and_meier():
    frame = people().assign(y=[1, 0, 0, 0] * 100, days=[10, 20, 30, 400] * 100)
    assert "yes for 50.0%, against 25.0%" in as_cases(frame, time="days", horizon=365).notes[0]


def test_a_few_like_cases_do_not_make_a_score_certain():
    frame = people()
    frame["rare"] = frame["y"] * (np.arange(400) < 6)
    _, model = learn_and_score(as_table(frame), COLUMNS, "logistic", NewColumns(), folds=3, seed=1, jobs=1)
    assert 0 < model.terms[-1].coefficient < 5 and model.probabilities(as_table(frame)).max() < 0.99


def test_a_model_of_one_stratum_scores_no_other(laybench, tmp_path):
    frame = people(200).assign(sex=["F", "M"] * 100)
    frame.to_csv("t.csv", index=False)
    fixed = {"format": "laybench-linear-model", "version": 1, "outcome": "y", "predictors": {}, "terms": []}
    model = LinearModel(**fixed, intercept=0, only_for={"sex": "f"})
    model.write(tmp_path / "m.json")
    assert "Left without a score: 100 rows" in laybench("model", "score", "t.csv", "--model", "m.json", "--out", "r")
    assert [line.split(",")[-1] for line in (tmp_path / "r/scored.csv").read_text().splitlines()[1:3]] == ["0.5", ""]
    with pytest.raises(InputError, match="only for rows"):
        model.covers(as_table(frame.drop(columns="sex")))
