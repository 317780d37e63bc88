"""Trying a study, and ending a pilot."""

import json
import re

import pandas as pd
import pytest

from tests.battery.studies import write_battery
from tests.support.recruiting import sums
from tests.support.studies import CASES, wrong_answer

REWRITTEN = {
    "table": CASES.replace("case-", "new-"),
    "trial": {"question": "Another question?"},
    "conditions": {"plain": None, "detailed": None, "only": {}},
    "survey": None,
}


def status(site):
    return json.loads(site.run("status", site.name, "--json"))["studies"][0]


def pilot_table(site, name, number=1):
    return pd.read_csv(site.folder / f"export/pilot-{number}/data/description-{name}_data.csv", keep_default_na=False)


def test_the_first_link_printed_counts_for_nothing_and_freezes_nothing(site):
    printed = site.launch()
    page = site.enter(re.search(r"/s/\S+", printed)[0]).finish().page()
    assert "test run" in page
    assert site.study.completion_code not in page
    assert site.export()["participants"].empty
    assert re.search(r"Real links.*\n  For Prolific: ", printed)
    site.launch(trial={"question": "Another question?"})


def test_a_pilot_stays_paid_and_exported_while_the_study_starts_afresh(small):
    link = small.prolific_link("a" * 24)
    small.enter(link).finish(gender="Woman")
    small.enter().finish(wrong_answer)
    at_work = small.enter()
    at_work.answer_all(limit=2)
    assert "end-pilot small" in small.launch(**REWRITTEN, ok=False)

    small.run("end-pilot", "small", "--yes")
    assert status(small)["seats"]["filled"] == 0
    small.launch(**REWRITTEN)
    assert small.study.completion_code in at_work.finish().page()
    assert sums(small)[0] == 600 + 100 + 600
    assert small.consent(small.prolific_link("a" * 24, "b" * 24)).status_code == 409
    for _ in range(4):
        small.enter().finish()
    assert status(small)["seats"] == {"target": 4, "filled": 4, "surplus": 0}
    assert "taken part" in small.launch(ok=False)

    export = small.export()
    assert export["participants"]["exclusion"].fillna("").tolist() == ["pilot"] * 3 + [""] * 4
    assert set(export["answers"]["condition"]) == {"only"}
    assert len(pilot_table(small, "answers")) == 15
    assert pilot_table(small, "participants")["exclusion"].tolist() == ["", "failed_catch", "unfinished"]
    assert pilot_table(small, "participants")["survey_gender"][0] == "Woman"
    assert pilot_table(small, "cases")["case"].str.startswith("case-").all()


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
class TestOnOneDatabase:
    def test_a_pilot_and_the_study_after_it_are_each_analysed(self, small):
        for _ in range(8):
            small.enter().finish()
        small.run("end-pilot", "small", "--yes")
        small.launch(**REWRITTEN)
        for _ in range(4):
            small.enter().finish()
        small.export()
        for folder, judge in (("export", "only"), ("export/pilot-1", "plain")):
            small.run("analyze", folder, "--resamples", 100, "--out", judge)
            assert judge in set(pd.read_csv(f"{judge}/estimates.csv")["judge"])

    def test_no_version_after_a_pilot_can_cut_its_pay(self, small):
        small.enter().finish()
        small.run("end-pilot", "small", "--yes")
        assert "can only rise" in small.launch(pay={"base": 0.5}, ok=False)
        assert "pay.currency" in small.launch(pay={"currency": "GBP"}, ok=False)

    def test_ending_asks_first_and_a_second_pilot_is_kept_apart(self, small):
        assert "nobody to set aside" in small.run("end-pilot", "small")
        small.enter().finish()
        small.run("end-pilot", "small", input="n\n")
        assert status(small)["seats"]["filled"] == 1
        small.run("end-pilot", "small", input="y\n")
        small.launch(**REWRITTEN)
        small.enter().finish()
        small.run("end-pilot", "small", "--yes")
        assert small.export()["answers"].empty
        assert pilot_table(small, "participants", 2)["participant"].tolist() == ["p00002"]

    def test_a_pilots_participant_can_still_withdraw(self, small):
        person = small.enter().finish()
        small.run("end-pilot", "small", "--yes")
        person.post("/withdraw")
        assert small.export()["participants"]["exclusion"].tolist() == ["pilot"]
        assert pilot_table(small, "participants")["exclusion"].tolist() == ["withdrawn"]
        assert pilot_table(small, "answers").empty

    def test_a_battery_may_change_its_tasks(self, site):
        site.launch(write_battery(site.folder, order=["flanker"]))
        site.enter().post("/start")
        site.run("end-pilot", "battery", "--yes")
        site.launch(write_battery(site.folder, order=["stroop"]))
        assert site.export()["participants"]["exclusion"].tolist() == ["pilot"]
        assert any("flanker" in column for column in pilot_table(site, "features"))
