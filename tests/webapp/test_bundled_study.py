import re

import pandas as pd
import pytest

from webapp.paths import STIMULI
from webapp.studies.file import freeze_file


@pytest.fixture(scope="module")
def study():
    return freeze_file(STIMULI / "recidivism.toml")


def compas_rates(defendants):
    flagged, rearrested = defendants["compas_decile"] >= 5, defendants["rearrested"] == 1
    return [(flagged == rearrested).mean(), flagged[~rearrested].mean(), (~flagged)[rearrested].mean()]


def test_the_sample_is_twenty_blocks_of_fifty_and_typical_of_the_pool(study):
    everyone = pd.read_csv(STIMULI / "defendants.csv", dtype={"id": str}).set_index("id")
    pool = everyone.query("charge.notna() and charge != 'No charge' and race != 'Other'")
    sample = pool.loc[[case.id for case in study.cases]]
    assert [len(block) for block in study.blocks.values()] == [50] * 20 and sample.index.is_unique
    assert compas_rates(sample) == pytest.approx(compas_rates(pool), abs=0.02)
    assert compas_rates(sample) == pytest.approx(compas_rates(everyone), abs=0.02)
    assert study.content["race"].outcomes == (sample["rearrested"] == 1).tolist()


def test_the_conditions_differ_by_the_race_word_alone(study):
    for case, plain, told in zip(study.cases, *(study.content[c].vignettes for c in ("no-race", "race")), strict=True):
        assert told != plain == told.replace(f"{case.group} ", "", 1)


def test_the_vignettes_are_grammatical(study):
    text = " ".join(study.content["race"].vignettes)
    assert all(phrase in text for phrase in ("no prior convictions", "1 prior conviction.", "2 prior convictions"))
    assert not re.search(r"\b1 \w+ (convictions|charges)|\b[02-9] \w+ (conviction|charge)\b|\ba [aeio]|\\", text)


def test_the_bonus_needs_33_of_50(study):
    assert study.payment_terms()[1].endswith("more than 65% of your predictions are right. That is at least 33 of 50.")
