import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

STIMULI = Path(__file__).parents[1] / "stimuli"
NUMERIC_COLUMNS = {  # ours: Dressel and Farid's
    "id": "id",
    "age": "age",
    "juvenile_felonies": "juv_fel_count",
    "juvenile_misdemeanors": "juv_misd_count",
    "priors": "priors_count",
    "compas_decile": "compas_decile_score",
    "rearrested": "two_year_recid",
}


def table(name):
    return pd.read_csv(STIMULI / name, keep_default_na=False)


@pytest.fixture(scope="module")
def defendants():
    return table("defendants.csv")


def test_every_defendant_is_there_once(defendants):
    assert len(defendants) == defendants["id"].nunique() == 7214


def test_only_the_columns_that_a_study_uses_are_shipped(defendants):
    assert ",".join(defendants.columns) == (
        "id,sex,age,race,juvenile_felonies,juvenile_misdemeanors,priors,degree,charge,compas_decile,rearrested"
    )


def test_every_charge_has_one_name_and_one_description(defendants):
    charges, names = table("charges.csv"), table("source/charge-names.csv")
    assert list(charges.columns) == ["charge", "charge_description"]
    assert charges["charge"].is_unique
    assert len(names) == names["raw_charge"].nunique() == 437
    assert set(defendants["charge"]) - {""} == set(charges["charge"]) == set(names["charge"])


def test_rows_without_a_charge_can_be_told_apart(defendants):
    counts = defendants["charge"].value_counts()
    assert (counts[""], counts["No charge"]) == (29, 1137)


def test_a_description_is_one_short_sentence_that_gives_nothing_away():
    for name, description in table("charges.csv").itertuples(index=False):
        assert name[0].isupper() and description[0].isupper()
        assert description.endswith(".") and ". " not in description
        assert len(description.split()) <= 25
        for word in ("black", "white", "hispanic", "asian", "rearrest", "felon", "misdemeanor"):
            assert word not in f"{name} {description}".lower()


def test_compas_has_its_published_accuracy(defendants):
    correct = (defendants["compas_decile"] >= 5) == defendants["rearrested"]
    assert 100 * correct.mean() == pytest.approx(65.4, abs=0.05)


@pytest.mark.parametrize(
    ("race", "false_positives", "false_negatives"), [("Black", 44.85, 27.99), ("White", 23.45, 47.72)]
)
def test_compas_has_the_error_rates_that_propublica_published(defendants, race, false_positives, false_negatives):
    group = defendants[defendants["race"] == race]
    flagged = 100 * (group["compas_decile"] >= 5).groupby(group["rearrested"]).mean()
    assert flagged[0] == pytest.approx(false_positives, abs=0.005)
    assert 100 - flagged[1] == pytest.approx(false_negatives, abs=0.005)


def test_every_row_agrees_with_dressel_and_farids_table(defendants, reference_data):
    theirs = pd.read_csv(reference_data / "dressel-farid" / "BROWARD_CLEAN.csv").dropna(subset="id")
    for ours, column in NUMERIC_COLUMNS.items():
        assert defendants[ours].tolist() == theirs[column].tolist(), ours
    for ours, column, codes in [
        ("sex", "sex", {0: "male", 1: "female"}),
        ("degree", "charge_degree (misd/fel)", {0: "misdemeanor", 1: "felony"}),
        ("race", "race", {1: "White", 2: "Black", 3: "Hispanic", 4: "Asian", 5: "Native American", 6: "Other"}),
    ]:
        assert defendants[ours].tolist() == theirs[column].map(codes).tolist(), ours


@pytest.mark.parametrize(
    ("source", "cause"), [("other.csv", "SHA-256"), ("other.whl", "cannot read"), ("absent.csv", "cannot read")]
)
def test_rebuild_refuses_any_other_source_and_keeps_the_table(tmp_path, source, cause):
    (tmp_path / "other.csv").write_text("id\n1\n")
    with zipfile.ZipFile(tmp_path / "other.whl", "w") as wheel:
        wheel.writestr("other.txt", "")
    before = (STIMULI / "defendants.csv").read_bytes()
    result = subprocess.run(
        [sys.executable, STIMULI / "source" / "rebuild.py", tmp_path / source], capture_output=True, text=True
    )
    assert result.returncode == 1
    assert cause in result.stderr and "Traceback" not in result.stderr
    assert (STIMULI / "defendants.csv").read_bytes() == before
