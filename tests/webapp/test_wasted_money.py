"""`check` refuses what would spend money on nothing, and shows how conditions differ."""

import pytest

from tests.support.studies import CASES, SMALL, merged
from webapp.studies.checking import check_study
from webapp.studies.kinds import kind_of
from webapp.studyfile.assets import Uploads

FILES = Uploads({"cases.csv": CASES.encode()})


def problems(**changes):
    return dict(check_study(merged(SMALL, changes), FILES).problems)


def preview(**changes):
    study = check_study(merged(SMALL, changes), FILES).study
    return "\n".join(kind_of(study).preview(study))


@pytest.mark.parametrize(
    ("key", "value", "place"),
    [
        ("explanation", "Because.", "explanation"),
        ("advice_text", "It says {{ score }}.", "advice_text"),
        ("advice_score", "Tool", "advice_score"),
        ("image_alt", "A face", "image_alt"),
        ("scale", {"step": 5}, "scale"),
        ("variables", {"show_team": True}, "variables.show_team"),
        ("words", {"advice_title": "A tip"}, "words.advice_title"),
        ("words", {"how_advice_after": "People will advise you."}, "words.how_advice_after"),
        ("words", {"brier_terms": "Up to {amount}."}, "words.brier_terms"),
    ],
)
def test_a_key_with_no_effect_is_refused_where_it_is_written(key, value, place):
    for heading, changes in [
        ("conditions.detailed", {"conditions": {"detailed": {key: value}}}),
        ("trial", {"trial": {key: value}}),
        ("phases.last", {"phases": {"first": {"cases": 2}, "last": {key: value}}}),
        ("factors.f.b", {"factors": {"f": {"a": {}, "b": {key: value}}}}),
    ]:
        found = problems(**changes)
        assert list(found) == [f"{heading}.{place}"]
        assert "has no effect" in found[f"{heading}.{place}"]


def test_a_default_that_only_some_conditions_use_is_kept():
    assert problems(trial={"explanation": "Because."}, conditions={"detailed": {"advice": "before"}}) == {}


def test_a_variable_may_serve_only_the_opening_instructions():
    trial = {"instructions": "Hello, {{ who }}.", "variables": {"who": "you"}}
    assert problems(trial=trial, phases={"first": {"cases": 2}, "last": {}}) == {}


@pytest.mark.parametrize(
    "twin",
    [
        {},
        {"target": 9},
        {"vignette": "This person is {{ age + 0 }}."},
        {"vignette": "This person is {{ age }}.{% if age > 99 %} Old!{% endif %}"},
        {"vignette": "This person is {{ age | highlight('absent') }}."},
        {"words": {"next": "Next"}},
        {"feedback": True},
    ],
)
def test_two_conditions_that_nobody_could_tell_apart_are_refused(twin):
    found = problems(conditions={"twin": twin})
    assert 'Nobody could tell "twin" from "plain"' in found["conditions.twin"]


def test_a_difference_that_every_phase_hides_does_not_count():
    phases = {"only": {"vignette": "Aged {{ age }}.{% if loud %}{% endif %}"}}
    levels = {"a": {"variables": {"loud": True}}, "b": {"variables": {"loud": False}}}
    (message,) = problems(conditions=None, phases=phases, factors={"f": levels}).values()
    assert 'Nobody could tell "b" from "a"' in message


@pytest.mark.parametrize(
    ("other", "shown"),
    [
        ({"vignette": "This person is {{ age }}.{% if age == 27 %} Old!{% endif %}"}, "+ This person is 27. Old!"),
        ({"advice": "after", "explanation": "Because."}, "+ [Advice, later] Because."),
        ({"bonus": {"amount": 2.0}}, "+ You will earn a bonus of $2.00"),
        ({"feedback": False}, "+ * You will not learn how you did"),
        ({"words": {"next": "On"}}, "The keys that differ are: words."),
    ],
)
def test_check_shows_how_a_condition_differs_in_what_people_read(other, shown):
    differences = preview(conditions={"other": other}).split("Condition other")[1]
    assert "It differs from plain" in differences
    assert shown in differences
    assert "Read and predict" not in differences


def test_a_question_alone_can_set_a_condition_apart():
    survey = [{"name": "primed", "text": "Recall a mistake.", "type": "text", "after": "consent", "conditions": ["p"]}]
    assert "+ Recall a mistake. [text]" in preview(conditions={"p": {}}, survey=survey)


@pytest.mark.parametrize(
    ("changes", "place", "hint"),
    [
        ({"trial": {"cases": 10}}, "trial.cases", "Move it under [phases.NAME]."),
        ({"trial": {"analysed": False}}, "trial.analysed", "Move it under [phases.NAME]."),
        ({"trial": {"step": 5}}, "trial.step", "Move it under [trial.scale] or"),
        ({"pay": {"amount": 5}}, "pay.amount", "Move it under [trial.bonus] or"),
        ({"trial": {"minutes": 5}}, "trial.minutes", "Move it above the first [heading]."),
        ({"conditions": {"plain": {"pay": {"base": 2}}}}, "conditions.plain.pay", "its own heading, [pay]."),
        ({"trial": {"attributes": {"a": [1, 2]}}}, "trial.attributes", "its own heading, [attributes]."),
        ({"trial": {"bonus": {"correct": 1}}}, "trial.bonus.correct", 'goes only with "per_answer"'),
        ({"trial": {"yes_key": "J"}}, "trial.yes_key", "write words.yes_key here"),
        ({"phases": {"a": {"block_size": 2}}}, "phases.a.block_size", "Move it under [design]."),
        ({"design": {"target": 2}}, "design.target", "Move it under [trial] or [conditions.NAME]."),
    ],
)
def test_a_misplaced_key_gets_a_true_hint(changes, place, hint):
    assert hint in problems(**changes)[place]
