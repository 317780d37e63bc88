import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from analysis.errors import InputError
from analysis.metrics import auc
from analysis.models.columns import Columns
from analysis.models.validate.fitting import Protocol
from analysis.models.validate.holdout import Holdout, divide
from analysis.models.validate.run import validate
from analysis.models.validate.summary import result_tables
from analysis.tables import read_table, read_table_bytes

COLUMNS = Columns(outcomes=["y"], id="id", group="race", baseline="tool")
QUICK = Protocol(samples=40, folds=3)


def people(rows=800, seed=0):
    """Two rows a person."""
    random = np.random.default_rng(seed)
    risk = random.normal(size=rows)
    person = np.arange(rows) // 2
    return pd.DataFrame(
        {
            "id": person + 1,
            "sex": np.where(person % 3, "M", "F"),
            "race": np.where(person % 5 < 2, "A", "B"),
            "admitted": (np.datetime64("2006-01-01") + person * 5).astype(str),
            "risk": np.where(random.random(rows) < 0.05, np.nan, risk.round(4)),
            "noise": random.normal(size=rows).round(4),
            "offence": random.choice(["drug", "theft", "assault"], rows),
            "tool": np.clip((risk + 2 * random.normal(size=rows) + 5).round(), 1, 10),
            "y": (random.random(rows) < expit(1.3 * risk - 0.6)).astype(int),
        }
    )


def table(frame, name="cases.csv"):
    return read_table_bytes(frame.to_csv(index=False).encode(), name)


def ids(cases):
    return set(cases.align(cases.table.text("id")))


def test_the_command_writes_models_that_score_applies(laybench, tmp_path):
    people().to_csv("cases.csv", index=False)
    shared = ["--outcome", "y", "--group", "race", "--baseline", "tool", "--bootstraps", 40, "--folds", 3]
    assert "because they are dates: admitted" in laybench("model", "validate", "cases.csv", "--by", "sex", *shared)
    out = tmp_path / "results/validate"
    estimates = pd.read_csv(out / "estimates.csv")
    rows = pd.read_csv(out / "predictions.csv")
    assert list(estimates)[:7] == ["judge", "group", "metric", "method", "value", "low", "high"]
    found = estimates.set_index(["judge", "group", "metric"])["value"]
    assert found.index.is_unique
    men = rows.query("stratum == 'sex M'")
    some = rows.query("stratum == 'sex M' and group == 'A'")
    assert found["model (sex M)", "A", "auc"] == pytest.approx(roc_auc_score(some["outcome"], some["model"]))
    assert found["tool (sex M)", "all", "auc"] == pytest.approx(roc_auc_score(men["outcome"], men["baseline_score"]))
    assert found["model", "all", "auc"] > found["tool", "all", "auc"] + 0.05
    assert sum(found["model", group, "top_cases"] for group in "AB") == pytest.approx(len(rows) / 10)
    assert set(pd.read_csv(out / "tests.csv")["test"]) == {"auc_against_baseline", "group_gap"}
    assert "Beta(2, " in (out / "report.html").read_text(encoding="utf-8")

    laybench("model", "score", "cases.csv", "--model", out / "models/sex-m.json", "--column", "p", "--out", "applied")
    scored = next(frame for frame in map(pd.read_csv, (tmp_path / "applied").glob("*.csv")) if "p" in frame)
    assert scored["p"][men["line"] - 2].tolist() == pytest.approx(men["model"].tolist(), abs=1e-4)


def test_the_baseline_is_recalibrated_on_training_rows():
    division = divide(table(people()), COLUMNS, Holdout())
    (stratum,) = division.strata
    peer = LogisticRegression(C=np.inf, tol=1e-10).fit(stratum.training.baseline[:, None], stratum.training.outcome)
    expected = peer.predict_proba(stratum.test.baseline[:, None])[:, 1]
    assert validate(division, QUICK).judged["all"]["baseline"].to_numpy() == pytest.approx(expected, abs=1e-5)


def test_nothing_in_the_test_rows_changes_the_model():
    frame = people()
    holdout = Holdout(later="admitted", start="2010")
    other = frame.copy()
    late = other["admitted"] >= "2010"
    other.loc[late, ["risk", "noise", "offence", "y"]] = other[late].assign(
        risk=50.0, noise=np.nan, offence="arson", y=1 - other["y"]
    )
    first, second = (validate(divide(table(each), COLUMNS, holdout), QUICK).fitted["all"] for each in (frame, other))
    assert first.model.terms
    assert first.model == second.model


def test_a_shuffled_outcome_scores_chance():
    areas = []
    for seed in range(8):
        random = np.random.default_rng(seed)
        frame = people(500, seed)
        frame = frame.assign(
            y=random.permutation(frame["y"]), **{f"x{n}": random.integers(5, size=500) for n in range(60)}
        )
        rows = validate(divide(table(frame), COLUMNS, Holdout(seed=seed)), QUICK).judged["all"]
        areas.append(auc(score=rows["model"], outcome=rows["outcome"]))
    assert np.ptp(areas) > 0  # some noise got through selection, so a leak would show
    assert np.mean(areas) == pytest.approx(0.5, abs=0.04)


def test_with_no_term_left_everyone_gets_the_base_rate():
    frame = people().assign(y=np.arange(800) % 2, noise=np.arange(800) // 2 % 7)
    found = validate(divide(table(frame), Columns(outcomes=["y"], predictors=["noise"]), Holdout()), QUICK)
    assert found.judged["all"]["model"].unique().tolist() == pytest.approx([0.5])
    values = result_tables(found)[0].set_index("metric")["value"]
    assert values[["auc", "h", "top_lift"]].tolist() == pytest.approx([0.5, 0, 1])


@pytest.mark.parametrize("kind", ["random", "later", "file"])
def test_no_person_is_both_trained_and_tested_on_in_any_stratum(kind):
    frame = people().assign(period=[1, 2] * 400, year=2006 + (np.arange(800) + 1) // 100)
    holdout = {
        "random": Holdout(),
        "later": Holdout(later="year", start="2011"),
        "file": Holdout(second=table(frame[501:], "new.csv")),
    }[kind]
    division = divide(table(frame[:600] if kind == "file" else frame), COLUMNS, holdout, by=["period"])
    trained, tested = (set().union(*(ids(getattr(s, side)) for s in division.strata)) for side in ("training", "test"))
    assert [stratum.name for stratum in division.strata] == ["period 1", "period 2"]
    assert trained and tested and not trained & tested
    assert kind == "random" or any(note.startswith("Left out") for note in division.cases.notes)


def test_a_second_file_is_checked_for_the_same_people_even_without_id():
    frame = people()[::2]
    (stratum,) = divide(table(frame[:300]), Columns(outcomes=["y"]), Holdout(second=table(frame[250:]))).strata
    assert (len(stratum.training), len(stratum.test)) == (250, 150)


def test_later_takes_the_latest_share_however_dates_are_spelt():
    frame = people()
    frame["admitted"] = pd.to_datetime(frame["admitted"]).dt.strftime("%d/%m/%Y")
    (stratum,) = divide(table(frame), COLUMNS, Holdout(later="admitted", share=0.25)).strata
    assert ids(stratum.test) == set(map(str, range(301, 401)))


def test_a_small_stratum_is_reported_and_not_fitted():
    frame = people()
    frame.loc[:5, "sex"] = "X"
    frame.loc[6:7, "sex"] = None
    division = divide(table(frame), COLUMNS, Holdout(), by=["sex"])
    assert [stratum.name for stratum in division.strata] == ["sex F", "sex M"]
    assert "Left out: 2 rows with no value" in division.cases.notes[-2]
    assert "No model for 6 rows" in division.cases.notes[-1]


@pytest.mark.parametrize(
    ("change", "holdout", "by", "message"),
    [
        (
            lambda f: f.assign(told=(f["y"] == 1) == (f["sex"] == "F")),
            Holdout(),
            ["sex"],
            '"told" gives away the outcome',
        ),
        (lambda f: f, Holdout(), ["y"], "by= names the outcome"),
        (lambda f: f, Holdout(), ["noise"], "strata. Use columns"),
        (lambda f: f[:16], Holdout(), [], "training rows: the outcome is"),
        (lambda f: f, Holdout(later="admitted", start="2040"), [], "Choose another test_from="),
        (lambda f: f, Holdout(later="admitted", start="1/2/2009"), [], "is ambiguous"),
        (lambda f: f, Holdout(later="tool", start="soon"), [], "is not a number"),
        (lambda f: f.assign(year=2010), Holdout(later="year"), [], "is the same"),
        (lambda f: f, Holdout(second=table(people())), [], "Give test= other people"),
    ],
)
def test_refusals(change, holdout, by, message):
    with pytest.raises(InputError, match=message):
        divide(table(change(people())), COLUMNS, holdout, by=by)


def test_it_beats_georgias_score_in_each_stratum(reference_data):
    columns = Columns(
        outcomes=["rearrested"], group="Race", baseline="Supervision_Risk_Score_First", exclude=["Residence_PUMA"]
    )
    division = divide(
        read_table(reference_data / "nij-2021/parole_years.csv"), columns, Holdout(), by=["Gender,period"]
    )
    found = validate(division, Protocol(samples=100, folds=3))
    assert len(found.fitted) == 4
    for rows in found.judged.values():
        model, georgia = auc(score=rows[["model_score", "baseline_score"]].T, outcome=rows["outcome"])
        assert model > georgia
