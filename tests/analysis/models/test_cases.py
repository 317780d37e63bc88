import numpy as np
import pandas as pd
import pytest

from analysis.errors import InputError
from analysis.models.cases import load_cases
from analysis.models.columns import Columns
from analysis.models.encoding import Encoding
from analysis.models.joining import join
from analysis.models.splits import bootstrap_weights, fold_masks, held_out
from tests.analysis.models.samples import as_cases, as_table, people


def test_ids_the_group_and_the_baseline_are_predictors_only_when_named():
    frame = people().assign(name=[f"Person {n}" for n in range(400)], serial=np.arange(400) + 9000)
    assert list(as_cases(frame, group="Race", baseline="old score").predictors) == ["age", "priors", "noise", "charge"]
    assert list(as_cases(frame, group="race", predictors=["race, pri*", "id"]).predictors) == ["race", "priors", "id"]


@pytest.mark.parametrize(
    "leak",
    [
        lambda y, noise: 1 - y,
        lambda y, noise: y * 10 + noise,
        lambda y, noise: noise.where(y == 1),
        lambda y, noise: np.where(y == 1, np.where(noise > 0, "jail", "prison"), "none"),
        lambda y, noise: np.where(y == 1, 2, np.where(noise > 0, 1, 3)),
        lambda y, noise: y.where(noise < 2, 1 - y),
        lambda y, noise: pd.Series(np.arange(400).astype(str)).radd("day ").where(y == 1),
    ],
)
def test_a_predictor_that_gives_the_outcome_away_is_refused_by_name(leak):
    frame = people()
    with pytest.raises(InputError, match='"later" gives away the outcome "y"'):
        as_cases(frame.assign(later=leak(frame["y"], frame["noise"])), predictors=["age,later"])


def test_a_fixed_window_leaves_out_those_followed_too_briefly():
    frame = people(300).assign(y=[1, 1, 1, 0, 0, 0] * 50, days=[10, 365, 366, 364, 365, 900] * 50)
    cases = as_cases(frame, time="days", horizon=365)
    assert cases.outcome[:5].tolist() == [1, 1, 0, 0, 0]
    assert "days" not in cases.predictors
    assert any("50 rows followed too briefly" in note for note in cases.notes)


def test_words_and_top_coded_counts_are_read_but_stray_text_among_numbers_is_not():
    frame = people().assign(gang=["Yes", "no"] * 200, arrests=["0", "1", "2", "3 or more"] * 100)
    assert as_cases(frame).predictors[["gang", "arrests"]][2:4].to_numpy().tolist() == [[1, 2], [0, 3]]
    with pytest.raises(InputError, match='line 7, column "age": "unknown"'):
        as_cases(frame.assign(age=frame["age"].astype(str).mask(frame.index == 5, "unknown")))


def test_encoding_learns_from_the_training_rows_alone():
    frame = pd.DataFrame({"x": [1, 2, 9, np.nan, 1000], "c": pd.Categorical(["a", "a", "b", "new", "B"])})
    encoding = Encoding.fit(frame[:3])
    assert encoding.names == ["x", "c = b"]
    assert encoding.transform(frame[3:]).tolist() == [[2, 0], [1000, 1]]


def test_a_person_never_straddles_a_split_even_without_the_id_option():
    cases = as_cases(people(600).assign(id=np.arange(600) // 3))
    shared = {"strata": cases.outcome, "person": cases.person, "seed": 1}
    draws = bootstrap_weights(person=cases.person, samples=5, seed=1)
    for drawn in (held_out(splits=5, **shared), fold_masks(folds=5, repeats=2, **shared), draws):
        assert not np.ptp(drawn.astype(int).reshape(len(drawn), 200, 3), axis=2).any()
        assert np.ptp(drawn.astype(int), axis=0).any()


def test_splits_keep_the_share_of_a_rare_outcome():
    outcome = np.arange(500) < 25
    tested = held_out(strata=outcome, person=np.arange(500), splits=20, seed=1)
    assert set(tested.sum(axis=1)) == {100}
    assert set(tested[:, outcome].sum(axis=1)) == {5}


def test_later_outcomes_join_on_the_id_and_strays_are_listed():
    frame = people()
    first = as_table(frame.drop(columns="y").assign(id=frame["id"].map("{:04}".format)))
    later = pd.concat([frame[2:][::-1], pd.DataFrame({"id": [999], "y": [1]})])[["id", "y"]].assign(
        jail=lambda f: f["y"]
    )
    table, columns, unmatched, _ = join(first, as_table(later, "later.csv"), Columns(outcomes=["Y"], id="id"))
    cases = load_cases(table, columns)
    assert cases.outcome.tolist() == frame["y"][2:].tolist()
    assert "jail" not in cases.predictors
    assert unmatched.to_numpy().tolist() == [["0001", "cases.csv"], ["0002", "cases.csv"], ["999", "later.csv"]]


@pytest.mark.parametrize(
    ("later", "message"),
    [
        ({"id": [1, 2, 1], "y": [0, 1, 1]}, 'later.csv, line 4, column "id": "1" is also in an earlier row'),
        ({"id": [2, 1], "y": ["0", "maybe"]}, 'later.csv, line 3, column "y": "maybe"'),
        ({"id": ["a", "b"], "y": [0, 1]}, "share no id"),
    ],
)
def test_a_bad_file_of_outcomes_is_refused(later, message):
    first = as_table(people().drop(columns="y"))
    later = as_table(pd.DataFrame(later), "later.csv")
    with pytest.raises(InputError, match=message):
        load_cases(*join(first, later, Columns(outcomes=["y"], id="id"))[:2])
