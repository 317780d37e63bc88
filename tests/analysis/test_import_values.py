"""What the values of an imported table mean: codes, scales, directions, first answers, advice and numbers."""

import numpy as np
import pandas as pd
import pytest

from analysis.errors import InputError
from analysis.export.reader import read_export
from analysis.imports.api import import_table

NAMES = {"participant": "who", "case": "item", "answer": "said", "outcome": "truth"}


def perfect(no="no", yes="yes", **columns):
    """Two people who get all of 20 cases right. Each further column is given as its values for no and for yes."""
    table = pd.DataFrame({"who": ["a"] * 20 + ["b"] * 20, "item": [*range(20)] * 2, "truth": [0, 1] * 20})
    return table.assign(**{name: list(values) * 20 for name, values in {"said": (no, yes), **columns}.items()})


def export(table, **options):
    return read_export(import_table(table, **NAMES | options))


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (perfect(2, 1), {"yes": 1}),
        (perfect("Unlikely", "Likely"), {"yes": "likely"}),
        (perfect("p=0", "p=1"), {"yes": "p=1"}),
        (perfect(truth=(2, 1)), {"yes": "truth=1"}),
        (perfect(2, 1, truth=("free", "held")), {"yes": {"said": 1, "truth": "held"}}),
        (perfect(3, 8), {"scale": "0..10"}),
        (perfect(-1, 2), {"scale": "-3..3"}),
        (perfect(3, 12), {"scale": "0..100", "yes_from": 10}),
        (perfect(5, 2), {"scale": "1..5", "higher_means": "no"}),
        (perfect(5, 2), {"yes_from": 2, "higher_means": "no"}),
        (perfect(1, 0), {"higher_means": "said=no"}),
    ],
)
def test_once_the_coding_is_stated_a_perfect_crowd_is_perfect(table, options):
    assert export(table, **options).answers["correct"].tolist() == [1] * 40


def test_chances_in_ten_are_probabilities_and_other_ratings_are_not():
    assert export(perfect(3, 8), scale="0..10").answers["probability"][:2].tolist() == [0.3, 0.8]
    assert export(perfect(80, 30), scale="percent", higher_means="no").answers["probability"][:2].tolist() == [0.2, 0.7]
    rated = export(perfect(2, 6), scale="1..7").answers
    assert rated["probability"].isna().all()
    assert rated["rating"][:2].tolist() == ["2", "6"]


def test_several_words_may_mean_yes_and_one_may_mean_neither():
    table = perfect()[:5].assign(said=["Never", "Likely", "Unlikely", "Certain", "Unsure"])
    with pytest.raises(InputError, match="Unsure"):
        export(table, yes=["Likely", "Certain"])
    assert export(table, yes=["Likely", "Certain"], missing="Unsure").answers["answer"].tolist() == [0, 1, 0, 1]
    stated = export(table, yes=["Likely", "Certain"], no=["Never", "Unlikely", "Unsure"])
    assert stated.answers["answer"].tolist() == [0, 1, 0, 1, 0]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (perfect(2, 1), {}, 'Say which value means yes: yes="1" or yes="2"'),
        (perfect("Unlikely", "Likely"), {}, 'which of "Unlikely", "Likely" means yes, with yes='),
        (perfect(2, 1), {"yes_from": 2}, 'The crowd in "said" is far below chance'),
        (perfect(truth=(1, 0)), {}, "far below chance"),
        (perfect(safety=(8, 3)), {"score": "safety", "yes_from": 5}, 'The score "safety" is far below chance'),
        (perfect(3, 8), {"scale": "percent"}, "stop at 8"),
        (perfect(3, 8), {"scale": "1..5"}, '"8" is not from 1 to 5'),
        (perfect(3, 8), {"scale": "10..0"}, "is not a scale"),
        (perfect(3, 8), {"scale": "number", "yes_from": 5}, "has neither"),
        (perfect(2, 1), {"yes": 1, "scale": "1..2"}, "already says"),
        (perfect(), {"higher_means": "up"}, "takes yes or no"),
    ],
)
def test_a_misread_stops_the_import(table, options, message):
    with pytest.raises(InputError, match=message):
        import_table(table, **NAMES | options)


def test_a_crowd_that_really_is_below_chance_can_be_imported():
    assert export(perfect("yes", "no"), higher_means="yes").answers["correct"].sum() == 0


@pytest.mark.parametrize(("values", "cutoff"), [((8, 3), 3), ((0.9, 0.35), 0.35), ((1, 0), ())])
def test_a_score_on_which_higher_means_no_is_mirrored_with_its_cutoff(values, cutoff):
    found = export(perfect(safety=values), score="safety", yes_from=cutoff, higher_means="no")
    score = found.settings.scores["safety (reversed)"]
    assert (found.cases[score.column] >= score.cutoff).tolist() == (found.cases["outcome"] == 1).tolist()


@pytest.mark.parametrize("column", ["said", "truth", "risk", "before", "tip", "team", "age"])
def test_a_code_for_a_missing_value_is_refused_in_any_role_until_it_is_declared(column):
    table = perfect(2, 4, risk=(2, 8), before=(1, 5), tip=(2, 4), team=(1, 2), age=(30, 40))
    table.loc[[0, 20], column] = -99
    options = {"scale": "1..5", "score": "risk", "yes_from": "risk=5", "group": "team", "keep": "age"}
    options |= {"first_answer": "before", "advice": "tip"}
    with pytest.raises(InputError, match=f'"{column}": "-99" looks like a code'):
        export(table, **options)
    result = import_table(table, **NAMES, **options, missing=-99)
    assert set(result.answers["correct"]) == {1}
    assert f'-99 in "{column}"' in repr(result)
    assert not any(frame.isin([-99, "-99"]).any(axis=None) for frame in result.tables.values())


def test_first_answers_advice_and_phases():
    rows = [
        ("a", "after", "alone", "x", 1, None, 0),
        ("a", "after", "helped", "x", 1, 0, 0),
        ("b", "before", "alone", "x", 0, None, 1),
        ("b", "before", "helped", "x", None, 1, 1),
    ]
    table = pd.DataFrame(rows, columns=["who", "arm", "part", "item", "first", "said", "tip"]).assign(truth=1)
    found = export(table, condition="arm", phase="part", first_answer="first", advice="tip")
    np.testing.assert_array_equal(
        found.answers[["position", "stage", "answer", "advice"]],
        [[1, 1, 1, np.nan], [2, 1, 1, np.nan], [2, 2, 0, 0], [1, 1, 0, np.nan], [2, 1, 1, 1]],
    )
    times = [(phase, trial.advice) for arm in found.settings.conditions.values() for phase, trial in arm.phases.items()]
    assert times == [("alone", "none"), ("helped", "after"), ("alone", "none"), ("helped", "before")]
    assert found.participants["accuracy"].tolist() == [0.5, 0.5]


@pytest.mark.parametrize(
    ("table", "options", "advice"),
    [
        (perfect(20, 70, tip=(30, 60)), {"scale": "percent"}, [0.3, 0.6]),
        (perfect(20, 70, tip=(0.3, 0.6)), {"scale": "percent"}, [0.3, 0.6]),
        (perfect(2, 7, tip=(0, 1)), {"scale": "0..10"}, [0, 1]),
        (perfect(2, 1, tip=(2, 1)), {"yes": 1}, [0, 1]),
        (perfect("Off", "On", tip=("no", "yes")), {"yes": "On"}, [0, 1]),
        (perfect(tip=("Low", "High")), {"yes": "tip=High", "score": "tip"}, [0, 1]),
        (perfect(tip=(3, 7)), {"score": "tip", "yes_from": 5}, [0, 1]),
        (perfect(tip=(0.1, 0.4)), {"yes_from": "tip=0.3"}, [0.1, 0.4]),
    ],
)
def test_advice_is_read_on_its_own_scale_or_the_answers(table, options, advice):
    found = export(table, advice="tip", **options)
    assert found.answers["advice"][:2].tolist() == advice
    assert found.answers["advice_answer"][:2].tolist() == [0, 1]
    assert found.settings.conditions["people"].advice_score == options.get("score")


def test_a_revision_whose_first_answer_is_missing_is_not_taken_for_a_first_answer():
    table = perfect(first=(None, "no"))[:2]
    assert export(table, first_answer="first").answers[["case", "stage"]].to_numpy().tolist() == [
        ["0", 2],
        ["1", 1],
        ["1", 2],
    ]


def trials(found):
    """One row for each trial, with the final answer beside any first one."""
    keys = ["participant", "phase", "case"]
    first = found.answers.query("stage == 1").set_index(keys)["answer"].rename("first")
    return found.answers.drop_duplicates(keys, keep="last").join(first, on=keys)


def test_fogliato_2021_gives_the_reference_figures(laybench, reference_data):
    options = "--participant id --case index --outcome outcome --condition setting --phase survey_part "
    options += "--first-answer qb_h --answer qb_hr --advice qb_r --position order_question --out export"
    said = laybench("import", "table", reference_data / "fogliato-2021/predictions.csv", *options.split())
    assert "No row was set aside" in said
    found = trials(read_export("export"))
    revised = found.query("stage == 2")
    opposed = revised.query("first != advice")
    assert len(revised) == 6775
    assert len(opposed) == 2598
    accuracy = [(revised[column] == revised["outcome"]).mean() for column in ("first", "answer", "advice")]
    assert accuracy == pytest.approx([0.5671, 0.5758, 0.6657], abs=0.00005)
    assert (opposed["answer"] == opposed["advice"]).mean() == pytest.approx(0.1817, abs=0.00005)
    agreement = found.query("phase == '2'").eval("agrees = answer == advice").groupby("condition")["agrees"].mean()
    assert agreement.to_dict() == pytest.approx({"Anchor": 0.6542, "No anchor": 0.6539}, abs=0.00005)


def test_poursabzi_2021_gives_the_reference_figures(reference_data):
    names = {"participant": "worker_id", "case": "q_id", "outcome": "actual_price", "condition": "condition"}
    names |= {"first_answer": "user_init_pred", "answer": "final_pred", "advice": "model_pred", "scale": "number"}
    file = reference_data / "poursabzi-2021/answers.csv"
    with pytest.raises(InputError, match=r'"actual_price": "-1.*looks like a code'):
        import_table(file, **names)
    found = trials(read_export(import_table(file, **names, missing="actual_price=none")))
    errors = [(found[column] - found["outcome"]).abs().mean() for column in ("first", "answer", "advice")]
    assert errors == pytest.approx([0.4730, 0.4159, 0.4034], abs=0.00005)
    moved = found.query("advice != first")
    weights = moved.eval("(answer - first) / (advice - first)").clip(0, 1).groupby(moved["condition"]).mean()
    assert weights.tolist() == pytest.approx([0.5006, 0.5576, 0.5462, 0.5692, 0.5716], abs=0.00005)
