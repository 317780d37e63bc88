"""Launching again while people take part."""

import re

import pytest

from tests.support.studies import CASES, write_study
from webapp.studies.file import freeze_file
from webapp.studies.promises import broken_promises


def test_a_new_condition_gets_newcomers_and_disturbs_nobody(small):
    done, busy = small.enter().finish(), small.enter()
    busy.answer_all(limit=2)
    due, debrief = busy.trial(), done.page()
    added = {"silent": {"feedback": False, "advice": "before", "advice_score": "Age", "target": 5}}
    output = small.launch(
        conditions=added, scores={"Age": {"column": "age", "cutoff": 24}}, words={"advice_title": "Tip"}
    )
    assert "plain, detailed, silent (new)" in output
    assert (busy.trial(), done.page()) == (due, debrief)
    assert all(reply["feedback"] for reply in busy.answer_all())
    assert small.enter().answer(1).json["feedback"] is None
    people = small.export()["participants"]
    assert people["condition"][2] == "silent" and people["status"].tolist() == ["finished", "finished", "started"]


def test_a_higher_target_reopens_a_full_study_and_keeps_its_count(site):
    one_cell = {"conditions": {"detailed": None}, "design": {"block_size": 8}}
    site.launch(**one_cell, trial={"target": 1})
    site.enter().finish()
    assert "is full" in site.consent().text
    site.launch(**one_cell, trial={"target": 2})
    site.enter().finish()
    assert "is full" in site.consent().text


def test_higher_base_pay_goes_to_everyone_who_is_paid(small):
    small.enter().finish()
    small.enter(small.volunteer_link()).finish()
    busy, _ = small.enter(), small.enter()
    small.launch(pay={"base": 1.75})
    busy.finish()
    assert small.export()["participants"]["base_cents"].fillna(-1).tolist() == [175, 0, 175, -1]
    assert "pay.base: It can only rise from $1.75" in small.launch(pay={"base": 1.5}, ok=False)


CHANGES = [
    ({"trial": {"vignette": "This one is {{ age }}."}}, 'plain.vignette: case case-. .*"<p>This person .*"<p>This one'),
    ({"table": CASES.replace("case-3,23", "case-3,93")}, "case case-3: It was .* 23.* 93"),
    ({"table": CASES.replace("4,0\n", "4,1\n")}, 'outcome: case case-3: It was "false" and is now "true"'),
    ({"trial": {"bonus": {"amount": 4.0}}}, "bonus: amount"),
    ({"trial": {"feedback": False}}, "conditions.plain.feedback, conditions.detailed.feedback"),
    ({"trial": {"question": "Sure?"}}, "plain.question"),
    ({"trial": {"target": 1}}, "target: It can only rise from 2"),
    ({"conditions": {"detailed": None}}, "conditions.detailed: This condition was removed"),
    ({"design": {"seed": 2}}, "the cases: case"),
    ({"consent": "Agree!"}, "consent: It was"),
    ({"words": {"next": "On"}}, "words: next: It was added"),
    ({"catch": None}, "catch: entry 1: It was removed"),
    ({"pay": {"currency": "GBP"}}, "pay.currency"),
    ({"survey": None}, "survey"),
]


def test_a_change_to_what_was_shown_is_refused_by_name(small):
    small.enter()
    launch_id = small.study.launch_id
    for changes, message in CHANGES:
        assert re.search(message, small.launch(**changes, ok=False)), changes
    assert "survey" in small.run("check", write_study(small.folder / "study", survey=None), ok=False)
    assert "Nothing changed" in small.launch() and small.study.launch_id == launch_id


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_anything_can_change_until_a_real_participant_has_seen_it(small):
    preview = small.enter(small.prolific_link("preview"))
    small.launch(consent="Another.", conditions={"detailed": None}, design={"block_size": 2})
    assert len(preview.answer_all()) == 5
    settled = {"consent": "Another.", "design": {"block_size": 2}}
    small.enter()
    small.launch(**settled, conditions={"detailed": {"vignette": "A typo: {{ age }}"}})
    small.launch(**settled)
    small.enter()
    small.launch(**settled, conditions={"detailed": None}, ok=False)


def test_a_table_that_format_1_aligned_by_a_style_counts_as_unchanged(tmp_path):
    new = freeze_file(write_study(tmp_path, trial={"vignette": "| Age |\n|--:|\n| {{ age }} |"}))
    stored = new.model_dump_json().replace('class=\\"align-', 'style=\\"text-align:')
    assert "text-align:right" in stored
    joined = type(new).model_validate_json(stored)
    assert list(broken_promises(joined, joined, new)) == []
