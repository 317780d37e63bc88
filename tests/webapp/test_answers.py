import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.studies import right_answer, wrong_answer


def test_position_one_is_accepted_straight_after_consent(small):
    reply = small.enter().answer(1)
    assert reply.status_code == 200 and reply.json["next"]["position"] == 2 and reply.json["next"]["total"] == 5


def test_the_first_answer_stands_with_its_original_feedback(small):
    person = small.enter()
    first, _, third = person.answer_all(limit=3)
    again = person.answer(1, {"yes": "no", "no": "yes"}[first["feedback"]["answer"]]).json
    assert again == {"feedback": first["feedback"], "next": third["next"]}
    assert small.export()["answers"]["correct"].tolist() == [1, 1, 1]


def test_one_answer_sent_six_times_in_turn_and_at_once_gives_one_row(small):
    person = small.enter()
    with ThreadPoolExecutor(6) as pool:
        replies = list(
            pool.map(
                lambda _: small.client().post(f"{person.address}/answers", json={"position": 1, "answer": "no"}),
                range(6),
            )
        )
    replies += [person.answer(1) for _ in range(6)]
    assert {reply.json["next"]["position"] for reply in replies} == {2}
    assert small.export()["answers"]["answer"].tolist() == [0]


def test_a_skipped_position_is_refused(small):
    person = small.enter()
    assert person.answer(2).status_code == 409
    person.finish()
    assert person.answer(6).status_code == 409


def test_malformed_answers_are_refused_and_store_nothing(small):
    person = small.enter()
    for body in ("", "[]", '{"position": 1}', '{"position": 0, "answer": "yes"}', '{"position": 1, "answer": "maybe"}'):
        reply = person.client.post(f"{person.address}/answers", data=body, content_type="application/json")
        assert reply.status_code == 400 and reply.json["error"]
    assert person.client.post(f"/p/{'x' * 32}/answers", json={"position": 1, "answer": "no"}).status_code == 404
    assert small.export()["answers"].empty


def test_no_reply_holds_the_code_before_the_end_nor_ever_a_case_id_or_condition(small):
    person, code = small.enter(), small.study.completion_code
    seen = [person.page(), json.dumps(person.answer_all(limit=4)), person.page()]
    person.post("/survey")
    seen.append(person.page())
    assert not any(code in text for text in seen)
    seen += [json.dumps(person.answer_all()), person.finish().page()]
    assert f"https://app.prolific.com/submissions/complete?cc={code}" in seen[-1]
    assert not any(secret in text for text in seen for secret in ("case-", "plain", "detailed", "catch-"))


def test_a_catch_trial_looks_like_any_other_and_each_person_has_their_own_order(small):
    places = set()
    for _ in range(8):
        person = small.enter()
        trials = [person.trial(), *(reply["next"] for reply in person.answer_all()[:-1])]
        assert len({tuple(trial) for trial in trials}) == 1
        places |= {trial["position"] for trial in trials if "Grass" in trial["vignette"]}
    assert len(places) > 1


@pytest.mark.parametrize(("right", "bonus"), [(2, 0), (3, 500)])
def test_the_bonus_needs_accuracy_strictly_above_the_threshold(small, right, bonus):
    choices = iter([right_answer] * right + [wrong_answer] * (4 - right))
    person = small.enter()
    last = person.answer_all(lambda text: "yes" if "Grass" in text else next(choices)(text))[-1]["feedback"]
    assert last["accuracy"] == right / 4
    assert ("You have earned" if bonus else "out of reach") in last["lines"][-1]
    assert f"${1 + bonus / 100:.2f}" in person.finish().page()
    assert small.export()["participants"].loc[0, ["accuracy", "bonus_cents"]].tolist() == [right / 4, bonus]


def test_failing_a_catch_trial_excludes_from_the_analysis_but_not_from_pay(small):
    careful = small.enter().finish()
    careless = small.enter().finish(lambda text: "no" if "Grass" in text else right_answer(text))
    assert careless.page() == careful.page().replace(careful.token, careless.token)
    people = small.export()["participants"].fillna({"exclusion": ""})
    assert people[["exclusion", "accuracy", "bonus_cents"]].to_numpy().tolist() == [
        ["", 1, 500],
        ["failed_catch", 1, 500],
    ]


def test_the_survey_is_optional_checked_and_stored_once(small):
    person = small.enter()
    person.answer_all()
    assert person.post("/survey", gender="Other").status_code == 400
    person.post("/survey", gender="Woman")
    person.post("/survey", gender="Man")
    small.enter().finish()
    assert small.export()["participants"]["survey_gender"].fillna("").tolist() == ["Woman", ""]
