"""What a model reads, and what its replies come to."""

import json
import re
from base64 import b64decode
from io import BytesIO
from pathlib import Path

import pandas as pd
import PIL.Image
import pytest

import laybench
from analysis.export.reader import read_export
from tests.support.answer_types import SURE, study_of
from tests.support.chat import VERSION, completion, error, first_option, text_of
from tests.support.studies import write_study
from webapp.studies.file import bundled_studies


def age_in(body):
    """Of the last case in a conversation."""
    return int(re.findall(r"This person is (\d+)", "".join(map(text_of, body["messages"])))[-1])


def knows_all(body):
    if "This person" not in text_of(body["messages"][-1]):
        return first_option(body)
    return "No" if age_in(body) % 2 else "Yes"


def test_a_case_alone_is_the_instructions_the_trial_and_how_to_reply(ask, chat):
    chat.model = knows_all
    result = ask(concurrency=1)
    assert {len(body["messages"]) for body in chat.requests} == {1}
    assert chat.prompts[0].startswith("Read and predict.")
    assert re.search(
        r"\n\nThis person is \d+\.\n\nWill it happen\?\nReply with only one of these:\nYes\nNo$", chat.prompts[0]
    )
    assert ["team" in prompt for prompt in chat.prompts] == [False] * 8 + [True] * 8
    assert result.answers["correct"].tolist() == [1] * 16
    assert result.requests["prompt"].tolist() == chat.prompts


def test_the_bundled_conditions_differ_by_the_word_for_race_alone(chat):
    laybench.ask("recidivism", model="stand-in", url=chat.url, sample=5, concurrency=1, yes=True)
    assert [
        re.sub(r"This (Black|White|Hispanic|Asian) ", "This ", prompt) for prompt in chat.prompts[5:]
    ] == chat.prompts[:5]
    assert set(chat.prompts[5:]).isdisjoint(chat.prompts[:5])


def test_the_export_has_the_version_settings_and_date_and_calls_no_model_a_person(ask):
    ask(out="export", temperature=0.5)
    model = json.loads(Path("export/materials/model.json").read_text())
    assert model["versions"] == [VERSION]
    assert model["temperature"] == 0.5
    assert pd.Timestamp.now("UTC") - pd.Timestamp(model["first_reply_at"]) < pd.Timedelta(minutes=5)
    assert read_export("export").settings.model == "stand-in"
    codebook = Path("export/README.md").read_text()
    assert "training data" in codebook
    assert re.findall(r"people|person|worker|the participant", codebook, re.IGNORECASE) == []


def test_token_probabilities_give_the_probability_of_yes(ask, chat):
    chat.model = lambda body: completion("Yes", chances={"Yes": 0.5, " yes": 0.1, "No": 0.2, "I": 0.2})
    assert ask().answers["probability"].tolist() == pytest.approx([0.75] * 16)


def test_a_refusal_or_an_unreadable_reply_is_asked_again_and_is_never_a_no(ask, chat):
    replies = {
        20: completion(None, refusal="That is not something to predict."),
        21: "No, I can't judge a person.",
        22: "It depends.",
        23: error(400, "The prompt was filtered", code="content_filter"),
    }

    def model(body):
        if age_in(body) == 24 and len(body["messages"]) == 1:
            return "Let me think."
        return replies.get(age_in(body), "Yes")

    chat.model = model
    result = ask(condition="plain")
    answers = result.answers.sort_values("case")
    assert len(chat.requests) == 13
    assert answers["answer"].fillna(-1).tolist() == [-1] * 4 + [1] * 4
    assert answers["missing"].dropna().tolist() == ["refused", "refused", "unreadable", "refused"]
    assert result.details.to_numpy().tolist() == [["plain", "Blue", 4, 1, 1], ["plain", "Red", 4, 2, 0]]
    assert read_export(result).answers["answer"].isna().sum() == 4


@pytest.mark.parametrize(
    ("answer", "replies", "expected", "probability"),
    [
        ("probability", ["70%"], 1, 0.7),
        ("both", ["70%", "No"], 0, 0.7),
        ("number", ["12.5 euros"], 12.5, -1),
        ("rating", ["7"], 7, -1),
        ("choice", ["green"], "Green", -1),
    ],
)
def test_every_type_of_answer_is_read_with_further_questions(ask, chat, answer, replies, expected, probability):
    chat.model = lambda body: [*replies, "4"][len(body["messages"]) // 2]
    answers = ask(study_of(answer, ask=[SURE])).answers.fillna({"probability": -1})
    assert answers[["answer", "probability", "ask_sure"]].to_numpy().tolist() == [[expected, probability, 4]] * 8


def test_advice_follows_the_first_answer(ask, chat):
    chat.model = lambda body: "Yes" if "algorithm's answer is Yes" in text_of(body["messages"][-1]) else "No"
    answers = ask(study_of("yes_no", advice="after", advice_delay=5, time_limit=1)).answers.sort_values("case")
    assert answers.query("stage == 1")["answer"].tolist() == [0] * 8
    assert answers.query("stage == 2")["answer"].tolist() == [0] * 4 + [1] * 4
    assert answers["timed_out"].sum() == 0


@pytest.mark.parametrize(("advice", "column"), [("on_request", "requested"), ("delegate", "delegated")])
def test_a_model_may_take_up_advice_that_is_offered(ask, chat, advice, column):
    def model(body):
        offer = re.search(r"in place of an answer: (.*)", text_of(body["messages"][-1]))
        return offer[1] if offer and age_in(body) < 23 else "Yes"

    chat.model = model
    assert ask(study_of("yes_no", advice=advice)).answers.sort_values("case")[column].tolist() == [1] * 3 + [0] * 5


def test_a_sitting_is_one_conversation_with_feedback_catch_trials_and_the_survey(ask, chat):
    chat.model = knows_all
    result = ask(sittings=3)
    assert result.participants["block"].tolist() == ["1", "2", "1"] * 2
    assert result.participants["survey_gender"].tolist() == ["Woman"] * 6
    assert result.answers["correct"].tolist() == [1] * 30
    assert max(len(body["messages"]) for body in chat.requests) == 11
    assert result.requests.query("turn == 2")["prompt"].str.startswith("Correct").all()


def test_a_sitting_goes_on_after_a_missing_answer_which_is_not_graded(ask, chat):
    chat.model = lambda body: "Pass" if age_in(body) == 21 else knows_all(body)
    result = ask(study_of("yes_no"), sittings=1)
    assert result.answers.sort_values("case")["correct"].fillna(-1).tolist() == [1, -1, 1, 1, 1, 1, 1, 1]
    assert result.participants[["status", "accuracy"]].to_numpy().tolist() == [["finished", 1]]


@pytest.mark.parametrize("name", ["aversion", "highlights"])
def test_the_count_shown_first_is_the_count_sent(chat, capsys, name):
    result = laybench.ask(name, model="stand-in", url=chat.url, sittings=1, yes=True)
    assert f"Requests: {len(chat.requests):,}," in capsys.readouterr().out
    assert read_export(result).answers["answer"].notna().all()


def test_images_are_sent_as_bitmaps_or_else_described(chat):
    options = {"model": "stand-in", "url": chat.url, "sample": 1, "yes": True}
    laybench.ask("seedlings", out="export", **options)
    png = b64decode(re.search(r"data:image/png;base64,([^']+)", str(chat.requests))[1])
    assert len(PIL.Image.open(BytesIO(png)).getcolors(10**6)) > 2
    assert any(Path("export/materials/images").iterdir())
    chat.model = lambda body: error(400, "No image input") if "image_url" in str(body) else first_option(body)
    with pytest.raises(laybench.InputError, match="no_images=True"):
        laybench.ask("seedlings", **options | {"model": "text-only"})
    assert laybench.ask("seedlings", no_images=True, **options).answers["answer"].notna().all()


def test_answers_and_reasons_become_the_next_studys_advice(ask, chat, tmp_path):
    def model(body):
        if age_in(body) == 27:
            return "Unsure."
        return f"- Being {age_in(body)},\nof course." if len(body["messages"]) > 1 else knows_all(body)

    chat.model = model
    ask(condition="plain", case_table="advised.csv")
    assert not any("Correct" in prompt for prompt in chat.prompts)
    advised = write_study(
        tmp_path / "next",
        table=Path("advised.csv").read_text(),
        cases={"leave_out": {"model_answer": [""]}},
        scores={"Tool": {"column": "model_answer", "cutoff": 1}},
        design={"block_size": 7},
        trial={"advice": "before", "explanation": "{{ model_reason }}"},
    )
    chat.model = first_option
    prompts = "".join(laybench.ask(advised, model="stand-in", url=chat.url, yes=True).requests["prompt"])
    assert "answer is No. Its score is 0.\nBeing 21, of course." in prompts
    with pytest.raises(laybench.InputError, match="would be lost"):
        ask(case_table="study/cases.csv")


def test_the_command_shows_the_plan_and_sends_nothing_without_a_yes(laybench, chat, tmp_path):
    command = ["ask", write_study(tmp_path), "--model", "lab/stand-in", "--url", chat.url]
    for refusal in ("n\n", ""):
        shown = laybench(*command, input=refusal, ok=False)
    assert re.search(rf"(?s)127.0.0.1:{chat.server_port}.*Requests: 16.*Tokens: +about \d", shown)
    assert chat.requests == []
    assert "16 of 16 answers" in laybench(*command, input="y\n")
    assert len(read_export("exports/small-lab-stand-in").answers) == 16
    assert "--url" in laybench(*command[:-2], ok=False)


def test_a_launched_study_is_asked_and_neither_it_nor_its_export_changes(laybench, chat):
    laybench("launch", bundled_studies()["seedlings"])
    laybench("export", "--out", "people")
    before = laybench("status")
    command = ["ask", "seedlings", "--model", "stand-in", "--url", chat.url, "--sample", 1, "--yes"]
    laybench(*command)
    assert "data:image/png" in str(chat.requests)
    assert laybench("status") == before
    assert "not a model's" in laybench(*command, "--out", "people", ok=False)


def test_analyze_sets_the_model_beside_people_and_the_score(ask, chat, tmp_path):
    chat.model = lambda body: "Unsure." if age_in(body) == 20 else knows_all(body)
    model = ask()
    result = laybench.analyze(laybench.simulate(tmp_path / "study/small.toml"), model, resamples=100)
    accuracy = result.estimates.query("metric == 'accuracy' and group == 'all' and method == 'pooled'").set_index(
        "judge"
    )["value"]
    assert accuracy["stand-in (plain)"] == 1
    assert "Tool" in accuracy
    assert result.missing_replies.query("group == 'Red'")["unreadable"].tolist() == [1, 1]
