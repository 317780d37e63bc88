"""What a condition may set: the kind of answer, feedback, advice, the bonus, images and its own outcome."""

import json
import re

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from tests.support.studies import CASES, right_answer, wrong_answer

ONE = {"detailed": None}


def launch(site, catch=None, **trial):
    site.launch(trial=trial, conditions=ONE, catch=catch)
    return site.enter()


def test_a_probability_must_be_on_the_scale_and_gives_the_answer(site):
    person = launch(site, answer="probability", scale={"points": [0.1, 30, 70], "yes_from": 30})
    for unfit in (None, 0.5, 30, -0.3):
        assert person.answer(1, None, probability=unfit).status_code == 400
    assert "checked" not in (person.trial(), person.page())[1]
    for position, probability in enumerate((0.001, 0.3, 0.7), 1):
        assert person.answer(position, "no", probability=probability).status_code == 200
    answers = site.export()["answers"]
    assert answers["probability"].tolist() == [0.001, 0.3, 0.7]
    assert answers["answer"].tolist() == [0, 1, 1]


def test_both_answers_are_stored_as_given(site):
    person = launch(site, answer="both")
    assert person.answer(1, "no").status_code == person.answer(1, None, probability=0.9).status_code == 400
    person.answer(1, "no", probability=0.9)
    assert site.export()["answers"][["answer", "probability"]].values.tolist() == [[0, 0.9]]


def test_without_feedback_right_and_wrong_answers_get_the_same_replies(site):
    site.launch(trial={"feedback": False}, conditions=ONE, design={"block_size": 8})

    def seen(choose):
        site.app.config["RANDOM"].seed(5)
        person = site.enter()
        replies = person.answer_all(choose, limit=8)
        pages = [person.page(), person.client.get(f"{person.address}/withdraw").text]
        return json.dumps([replies, person.answer(1).json, pages]).replace(person.token, ""), replies

    (right, replies), (wrong, _) = seen(right_answer), seen(wrong_answer)
    assert right == wrong
    assert [reply["feedback"] for reply in replies] == [None] * 8


def test_the_instructions_follow_the_condition(site):
    assert "You will not learn how you did" in (page := launch(site, feedback=False).page())
    assert "After each answer" not in page


def test_advice_before_comes_with_every_trial_and_a_catch_trial_has_the_same_form(site):
    site.launch(trial={"advice": "before", "explanation": "Age {{ age }} matters."}, conditions=ONE)
    person = site.enter()
    trials = [person.trial(), *(reply["next"] for reply in person.answer_all()[:-1])]
    assert len({tuple(trial) for trial in trials}) == 1
    for trial in trials:
        age = re.search(r"\d+", trial["vignette"])
        if age:
            score = int(age[0]) - 19
            assert f"is {'Yes' if score >= 5 else 'No'}. Its score is {score}.</p><p>Age {age[0]}" in trial["advice"]
        else:
            assert "answer is Yes" in trial["advice"]


def test_advice_after_is_sent_only_once_the_first_answer_is_stored(site):
    person = launch(site, advice="after", advice_score="score")
    trial = person.trial()
    assert "advice" not in trial and "Its score" not in person.page()
    assert person.answer(1, stage=2).status_code == 409
    first, final = wrong_answer(trial["vignette"]), right_answer(trial["vignette"])
    reply = person.answer(1, first).json
    assert reply["feedback"] is None and reply["next"]["stage"] == 2 and "Its score" in reply["next"]["advice"]
    assert person.answer(1, final).json == reply  # a repeat is not the revision
    assert person.trial() == reply["next"]
    assert person.answer(2).status_code == 409
    revised = person.answer(1, final, stage=2).json
    assert revised["feedback"]["accuracy"] == 1 and "advice" not in revised["next"]
    assert person.answer(1, first, stage=2).json == revised
    tables = site.export()
    assert tables["answers"][["position", "stage", "correct"]].values.tolist() == [[1, 1, 0], [1, 2, 1]]
    assert tables["participants"]["accuracy"].tolist() == [1]


@pytest.mark.parametrize(
    ("answer", "cents"), [("yes", 4 * 10 - 4 * 3), ("no", 0), (None, 8 * 10)], ids=["all yes", "all no", "all right"]
)
def test_each_kind_of_error_has_its_own_payoff(site, answer, cents):
    bonus = {"rule": "per_answer", "correct": 0.10, "false_positive": -0.03, "false_negative": -0.25}
    site.launch(conditions={"plain": {"bonus": bonus}, **ONE}, design={"block_size": 8}, catch=None)
    consent = site.client().get(site.prolific_link()).text
    assert "$0.10 for each right" in consent and "“Yes” takes $0.03" in consent and "“No” takes $0.25" in consent
    site.enter().finish(lambda vignette: answer or right_answer(vignette))
    assert site.export()["participants"]["bonus_cents"].tolist() == [cents]


def test_the_brier_bonus_is_the_amount_times_one_minus_the_brier_score(site):
    from sklearn.metrics import brier_score_loss

    own = {"answer": "probability", "scale": {"step": 1}, "bonus": {"rule": "brier", "amount": 7.0}}
    site.launch(conditions={"plain": own, **ONE}, catch=None)
    person = site.enter()
    for position, probability in enumerate((0.07, 0.55, 0.93, 0.29), 1):
        person.answer(position, None, probability=probability)
    tables = site.export()
    expected = 700 * (1 - brier_score_loss(tables["answers"]["outcome"], tables["answers"]["probability"]))
    assert tables["participants"]["bonus_cents"].tolist() == [round(expected)]


def test_a_condition_has_its_own_outcome_and_target(site):
    table = "".join(f"{row},{int(n > 5) if n else 'late'}\n" for n, row in enumerate(CASES.splitlines()))
    site.launch(table=table, conditions={"detailed": {"outcome": "Late", "target": 1}}, design={"block_size": 8})
    for _ in range(3):
        site.enter().answer_all(lambda _: "yes")
    assert "is full" in site.consent().text
    tables = site.export()
    answers = tables["answers"].merge(tables["cases"], on="case", suffixes=("", "_main"))
    late = answers["condition"] == "detailed"
    assert (
        late.sum() == 8 and (answers["outcome"] == answers["outcome_late"].where(late, answers["outcome_main"])).all()
    )
    settings = json.loads((site.folder / "export/materials/analysis.json").read_text())
    assert [condition["outcome"] for condition in settings["conditions"].values()] == ["outcome", "outcome_late"]


def test_an_image_is_served_only_on_its_trial_without_its_name_or_caption(site):
    folder = site.folder / "study"
    folder.mkdir()
    for n in range(8):
        caption = PngInfo()
        caption.add_text("Comment", "it happened")
        Image.new("RGB", (20 + n, 4)).save(folder / f"case-{n}.png", pnginfo=caption)
    person = launch(site, image="{{ id }}.png", image_alt="Aged {{ age }}")

    def get(position):
        return person.client.get(f"{person.address}/image/{position}")

    for file in folder.glob("*.png"):
        file.unlink()
    trial = person.trial()
    age = int(re.search(r"\d+", trial["vignette"])[0])
    assert trial["image"] == {"path": "image/1", "alt": f"Aged {age}"}
    assert get(1).content_type == "image/png" and int.from_bytes(get(1).data[16:20]) == age
    assert b"happened" not in get(1).data and "case-" not in person.page() + str(get(1).headers)
    assert [get(position).status_code for position in (0, 2, 99)] == [404] * 3
    person.answer(1)
    assert [get(1).status_code, get(2).status_code] == [404, 200]
    site.export()
    assert len(list((site.folder / "export/materials/images").glob("*.png"))) == 8
