"""The comprehension check, the survey, the study's own words, flags and withdrawal."""

import re

import pytest

from tests.support.studies import right_answer
from webapp.words import default_words

CHECK = [{"text": "What do you do?", "options": ["Predict", "Sing"], "answer": "Predict"}]
SURVEY = [
    {"name": "pets", "text": "Pets?", "type": "multiple", "options": ["Cat", "Dog", "Fish"]},
    {"name": "ease", "text": "Ease?", "type": "scale", "low": 1, "high": 5},
    {"name": "age", "text": "Age?", "type": "number", "low": 18, "high": 120},
    {"name": "note", "text": "Note?", "type": "text"},
]
TWELVE = "id,age,team,score,happened\n" + "".join(
    f"c{n},{20 + n},{'Red' if n < 6 else 'Blue'},{n},{1 - n % 2}\n" for n in range(12)
)


def test_the_check_gives_two_tries_and_a_repeated_form_uses_none(site):
    site.launch(comprehension=CHECK)
    person = site.enter()
    assert (person.answer(1).status_code, person.answer(1).json["next"]) == (409, None)
    assert person.post("/start", failed="0").status_code == 400
    for _ in range(3):
        person.post("/start", **{"failed": "0", "check-1": "Sing"})
    assert "one more try" in person.page() and "Read and predict" in person.page()
    person.post("/start", **{"failed": "1", "check-1": "Predict"})
    assert person.answer(1).status_code == 200


def test_failing_the_check_twice_ends_the_study_and_frees_the_seat(site):
    site.launch(comprehension=CHECK, conditions={"detailed": None}, design={"block_size": 8}, trial={"target": 1})
    person = site.enter()
    assert "Every place is taken" in site.consent().text
    for failed in "012":
        person.post("/start", **{"failed": failed, "check-1": "Sing" if failed != "2" else "Predict"})
    assert site.study.completion_code not in person.page() and person.answer(1).status_code == 409
    site.enter()
    first = site.export()["participants"].iloc[0]
    assert (first["status"], first["exclusion"], first["failed_checks"]) == ("screened_out", "failed_comprehension", 2)


def test_every_type_of_survey_answer_is_checked_kept_and_exported_as_text(site):
    site.launch(survey=SURVEY)
    person = site.enter()
    person.answer_all()
    good = {"pets": ["Fish", "Cat"], "ease": "4", "age": "33.0", "note": "=SUM(A1)\r\n<b>hi</b>\0"}
    for name, bad in [("pets", "Cow"), ("ease", "6"), ("age", "17"), ("age", "nan"), ("note", "x" * 2001)]:
        reply = person.post("/survey", **{**good, name: bad})
        assert reply.status_code == 400 and f"error-{name}" in reply.text and "<b>" not in reply.text
    assert re.search(r'value="Fish" checked', reply.text)
    person.post("/survey", **good)
    row = site.export()["participants"].iloc[0]
    assert [row[f"survey_{name}"] for name in good] == ["Cat; Fish", 4, 33, "'=SUM(A1)\n<b>hi</b>"]


@pytest.mark.parametrize("trial", [{}, {"answer": "probability", "advice": "before", "scale": {"step": 1}}])
def test_every_word_on_the_path_can_be_translated(site, trial):
    words = {key: " ".join(["言", *re.findall(r"\{\w+\}", text)]) for key, text in default_words().items()}
    site.launch(
        **dict.fromkeys(["title", "consent", "debrief"], "言"),
        words=words | {"decimal_mark": ",", "money": "{amount} {symbol}"},
        pay={"currency": "EUR", "base": 1.5},
        trial={"instructions": "言", "vignette": "{{ age }}", "question": "言", **trial},
        conditions={"detailed": None},
        catch=[{"text": "言", "question": "言", "answer": "yes"}],
        survey=[{"name": "n", "text": "言", "type": "multiple", "options": ["一", "二"]}],
    )
    link = f"{site.open_link()}&id=1"
    pages = [site.client().get(link).text, (person := site.enter(link)).page(), (person.trial(), person.page())[1]]
    for reply in person.answer_all(probability=0.5):
        pages += [reply["feedback"]["verdict"], *reply["feedback"]["lines"], (reply["next"] or {}).get("advice", "")]
    pages += [person.page(), (person.post("/survey"), person.page())[1]]
    pages += [person.client.get(f"{person.address}/withdraw").text, (person.post("/withdraw"), person.page())[1]]
    text = re.sub(r"<(?:'[^']*'|[^>])*>|data-trial=.*", "", " ".join(pages)).replace(site.study.completion_code, "")
    assert re.findall(r"[A-Za-z]{2,}", re.sub(r'data-address="[^"]*">', "", text)) == []
    assert "1,50 €" in text


def take(site, *, seconds, choose=right_answer, **more):
    person = site.enter()
    trial = person.trial()
    while trial:
        site.wait(seconds / 60)
        trial = person.answer(trial["position"], choose(trial["vignette"]), **more).json["next"]


def test_flags_mark_odd_work_and_change_neither_pay_nor_validity(site):
    site.launch(table=TWELVE, design={"block_size": 12}, trial={"target": 5})
    take(site, seconds=6)
    take(site, seconds=0)  # it claims 5.2 s an answer
    take(site, seconds=6, rt_ms=80)
    take(site, seconds=6, choose=lambda _: "yes")
    take(site, seconds=20, hidden_ms=15_000, automated=True)
    people = site.export()["participants"]
    assert people["flags"].fillna("").tolist() == ["", "fast", "fast", "one_answer", "away automated"]
    assert people["exclusion"].isna().all() and people["base_cents"].eq(100).all()


def test_a_flag_excludes_only_where_the_study_file_says_so_and_is_still_paid(site):
    site.launch(review={"exclude": ["fast"]})
    take(site, seconds=0)
    take(site, seconds=6, automated=True)
    people = site.export()["participants"]
    assert people["exclusion"].fillna("").tolist() == ["flagged_fast", ""]
    assert people["bonus_cents"].tolist() == [500, 500]


def test_withdrawal_deletes_answers_and_survey_and_keeps_what_is_owed(small):
    early, late, staying = small.enter(), small.enter().finish(gender="Man"), small.enter().finish(gender="Woman")
    early.answer_all(limit=2)
    for person in (early, late, late):
        assert "Withdraw" in person.client.get(f"{staying.address}/withdraw").text
        person.post("/withdraw")
        assert "have been deleted" in person.page() and person.answer(1).status_code == 409
    tables = small.export()
    people = tables["participants"]
    assert people["status"].tolist() == ["withdrawn", "withdrawn", "finished"]
    assert people["survey_gender"].fillna("").tolist() == ["", "", "Woman"]
    assert people["bonus_cents"].fillna(0).tolist() == [0, 500, 500]
    assert set(tables["answers"]["participant"]) == {people["participant"][2]}


def test_workers_of_an_earlier_study_are_refused_and_both_studies_run(small):
    worker = "a" * 24
    earlier = small.enter(small.prolific_link(worker))
    assert 'Did you mean "small"' in small.launch(name="sequel", exclude_workers_of=["smal"], ok=False)
    small.launch(name="sequel", exclude_workers_of=["small"])
    assert small.consent(small.prolific_link(worker)).status_code == 409
    assert len(small.enter().answer_all()) == len(earlier.answer_all()) == 5
