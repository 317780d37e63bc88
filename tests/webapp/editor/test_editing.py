"""Changes to a study file's text, against what tomllib reads from it."""

import re
import tomllib
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webapp.drafts import editing, forms
from webapp.drafts.pages import pages_of
from webapp.drafts.statements import lines_of, statements
from webapp.studies.gallery import examples

TEXT = """# The top
title = "A # is text here"   # beside the title
consent = '''
[not.a.heading]
'''

[trial]
bonus = { rule = "threshold", amount = 5.00 }  # beside the bonus
variables.loud = true

[conditions.a]
feedback = false # beside feedback

# Above the survey
[[survey]]
name = "one"

[[survey]]
options = [
    "x]",  # in a list
]"""


def comments(text):
    return re.findall(r"(?:beside|Above|The|in) [\w ]+$", text, flags=re.MULTILINE)


@pytest.mark.parametrize(
    "path",
    [
        ("title",),
        ("debrief",),
        ("trial", "bonus", "amount"),
        ("trial", "bonus", "above"),
        ("trial", "variables", "soft"),
        ("conditions", "a", "advice"),
        ("conditions", "b", "advice"),
        ("recruiters", "prolific", "description"),
        ("survey", 1, "name"),
    ],
)
@given(st.text(st.sampled_from("a\"'\\\n#\t\x7f é]")))
def test_any_text_is_read_back_and_every_comment_stays(path, value):
    changed = editing.with_value(TEXT, path, value)
    expected = tomllib.loads(TEXT)
    table = expected
    for key in path[:-1]:
        table = table[key] if isinstance(key, int) else table.setdefault(key, {})
    table[path[-1]] = value
    assert tomllib.loads(changed) == expected
    assert comments(changed) == comments(TEXT)
    assert editing.value_at(tomllib.loads(editing.without(changed, path)), path) is None


def test_new_lines_stand_with_their_own_table():
    changed = editing.with_table(editing.with_value(TEXT, ("conditions", "a", "target"), 3), ("conditions", "b"), {})
    assert "feedback\ntarget = 3\n\n[conditions.b]\n\n# Above the survey\n" in changed


def test_removing_keeps_the_comments_around():
    changed = editing.without(TEXT, ("conditions", "a"))
    assert "conditions" not in tomllib.loads(changed)
    assert comments(changed) == comments(TEXT)


def test_money_keeps_its_zeros():
    assert "amount = 2.50 }" in editing.with_value(TEXT, ("trial", "bonus", "amount"), Decimal("2.50"))


def test_a_problem_finds_its_line():
    places = ["title", "trial.bonus.amount", "trial.missing", "conditions", "survey[2].options[1]", "not.a.heading"]
    assert lines_of(TEXT, places) == [2, 8, 7, 11, 19, None]


@pytest.mark.parametrize("example", examples(), ids=lambda example: example.name)
def test_a_form_that_is_sent_back_untouched_changes_nothing(example):
    text = example.text()
    keys = tomllib.loads(text)
    assert all(editing.value_at(keys, statement.path) is not None for statement in statements(text))
    for page in pages_of(keys, [], []).values():
        assert forms.filled_in(text, page, {entry.place: entry.shown for entry in page.entries}) == text
        for entry in page.entries:
            written = editing.value_at(keys, entry.path)
            if written not in (None, "", []) and not isinstance(written, str):
                again = editing.with_value("", ("value",), [entry.control.read(entry.shown)])
                assert tomllib.loads(again)["value"] == [written], entry.place
