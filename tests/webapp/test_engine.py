"""The engine with no request and no database, the timelines that it stores, and `check` on uploaded files."""

from random import Random

import pytest
import tomli_w
from flask import has_app_context

from tests.battery.studies import write_battery
from tests.support.studies import CASES, SMALL, merged, right_answer
from webapp import create_app
from webapp.judgments.content import Drawn
from webapp.judgments.step import Trials
from webapp.judgments.tables import answers
from webapp.participants import engine
from webapp.participants.pages import step_page
from webapp.questions import Debrief, Instructions, Survey
from webapp.studies.checking import check_study
from webapp.studies.file import bundled_studies, freeze_file
from webapp.studies.timelines import read_timeline, timeline_json
from webapp.studyfile.assets import Uploads
from webapp.timeline.responses import Unfit
from webapp.timeline.steps import Move, Outcome, Timeline

FILES = Uploads({"cases.csv": CASES.encode()})
CHECK = [{"text": "What do you do?", "options": ["Predict", "Sing"], "answer": "Predict"}]


def sitting_in(**changes):
    study, problems = check_study(merged(SMALL, changes), FILES)
    assert problems == []
    return engine.begin(study, "plain", "1", Random(1))


def text_of(screen):
    return " ".join(block.html for block in screen.blocks())


def respond_to_screen(sitting):
    """Read the screen, and give each field the right answer or else its first option."""
    screen = engine.screen(sitting)
    values = {field.name: [field.options[0].value] for field in screen.fields()}
    if "answer" in values:
        values["answer"] = [right_answer(screen.vignette)]
    return engine.take(sitting, [screen.response(values)])


@pytest.mark.parametrize("trial", [{}, {"answer": "both", "advice": "after"}])
def test_a_client_that_reads_only_screens_finishes_with_no_database(trial):
    sitting = sitting_in(trial=trial, comprehension=CHECK)
    verdicts = []
    while not sitting.is_over:
        feedback = respond_to_screen(sitting)
        if feedback:
            verdicts.append(feedback["verdict"])
    assert not has_app_context()
    assert verdicts == [sitting.study.say("correct")] * 5
    assert (sitting.progress.status, sitting.progress.bonus_cents) == ("finished", 500)
    assert len(sitting.log.all(answers)) == (10 if trial else 5)
    assert "That was all." in text_of(engine.screen(sitting))


def test_advice_is_on_no_screen_before_the_first_answer():
    sitting = engine.jump(sitting_in(trial={"advice": "after", "advice_text": "The tool says so."}), 1)
    assert "The tool says so." not in text_of(engine.screen(sitting))
    respond_to_screen(sitting)
    assert "The tool says so." in text_of(engine.screen(sitting))


@pytest.mark.parametrize("values", [{}, {"probability": ["0.55"]}, {"probability": ["likely"]}])
def test_a_reply_that_fits_no_option_is_unfit_and_changes_nothing(values):
    sitting = engine.jump(sitting_in(trial={"answer": "probability"}), 1)
    with pytest.raises(Unfit):
        engine.take(sitting, [engine.screen(sitting).response(values)])
    assert sitting.position == 1
    assert sitting.log.all(answers) == []


def test_steps_combine_in_any_order_and_pay_is_settled_with_the_last_trial():
    sitting = sitting_in()
    parts = [Trials(trials=[Drawn(place) for place in places]) for places in ([0, 1], [2, 3])]
    sitting.timeline = Timeline([Survey(), parts[0], Instructions(), Survey(), parts[1], Debrief()])
    first_form = engine.screen(sitting).response({})
    for _ in range(4):
        respond_to_screen(sitting)
    engine.take(sitting, [first_form])
    assert sitting.progress.step_index == 3, "an old form is not taken for a later one of its kind"
    for _ in range(2):
        respond_to_screen(sitting)
    assert sitting.progress.status == "started"
    respond_to_screen(sitting)
    assert sitting.progress.status == "finished"
    assert [row["position"] for row in sitting.log.all(answers)] == [1, 2, 3, 4]


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_steps_notes_and_added_steps_are_stored(small, monkeypatch):
    def take(step, sitting, response):
        if "seen" not in sitting.progress.notes:
            return Outcome(Move.STAY, notes={"seen": sitting.now})
        return Outcome(Move.ON, notes={"seen": None}, then=[Trials(trials=[Drawn(0)])])

    monkeypatch.setattr(Instructions, "take", take)
    person = small.enter()
    person.post("/start")
    assert "Read and predict" in person.page()
    assert person.trial()["total"] == 6


@pytest.mark.parametrize("name", ["seedlings", "battery"])
def test_any_trial_of_any_step_can_be_previewed_and_its_timeline_stored(name, tmp_path, sqlite_url):
    study = freeze_file(write_battery(tmp_path) if name == "battery" else bundled_studies()[name])
    cell = study.cells()[0]
    sitting = engine.begin(study, cell.condition, cell.block, Random(1))
    assert read_timeline(timeline_json(sitting.timeline)).steps == sitting.timeline.steps
    with create_app({"SQLALCHEMY_DATABASE_URI": sqlite_url}).test_request_context():
        for index, step in enumerate(sitting.timeline.steps):
            preview = engine.jump(sitting, index, max(step.size, 1))
            assert engine.screen(preview).heading.split()[0] in step_page(preview)
    assert not (tmp_path / "instance").exists()


@pytest.mark.parametrize(
    ("content", "places"),
    [
        ('title = "A"\nminutes = two', ["line 2"]),
        (tomli_w.dumps(merged(SMALL, {"kind": "batery"})), ["kind"]),
        (merged(SMALL, {"minutes": "two", "trial": {"advice": "soon"}}), ["minutes", "trial.advice"]),
        (merged(SMALL, {"conditions": {"detailed": {"vignette": "{{ teem }}"}}}), ["conditions.detailed.vignette"]),
    ],
)
def test_check_returns_each_problem_with_its_place(content, places):
    study, problems = check_study(content, FILES)
    assert study is None
    assert [problem.place for problem in problems] == places


def test_an_uploaded_study_reads_only_its_uploads(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cases.csv").write_text(CASES)
    for table in ("cases.csv", str(tmp_path / "cases.csv"), f"../{tmp_path.name}/cases.csv"):
        (problem,) = check_study(merged(SMALL, {"cases": {"table": table}}), Uploads({})).problems
        assert "no such file came with the study" in problem.message
    assert check_study(merged(SMALL, {"cases": {"table": ".\\cases.csv"}}), FILES).problems == []
