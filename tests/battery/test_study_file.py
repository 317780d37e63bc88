import re
import shutil

import pytest
from PIL import Image

from analysis.battery.features import feature_meanings
from analysis.battery.tasks import TASKS as SCORED
from tests.battery.studies import play, setup_of, write_battery
from tests.support.server import ROOT
from webapp.battery.tasks import TASKS
from webapp.paths import STATIC
from webapp.studies.file import freeze_file

MANUAL = (ROOT / "docs" / "battery.md").read_text(encoding="utf-8")
FACE = {"image": "glad.png", "answer": "glad", "others": ["cross", "shy", "tired"]}


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


def test_the_file_sets_the_tasks_their_order_their_lengths_and_their_words(site):
    words = {"neutral": ["Tisch"], "positive": ["Glück"], "drug": ["=Gras"]}
    changes = {"order": ["stroop", "balloon"], "tasks": {"stroop": {**words, "practice": 0}, "balloon": None}}
    site.launch(write_battery(site.folder, **changes, words={"stroop_title": "Farben"}))
    person = site.enter()
    assert setup_of(person)["words"]["stroop_title"] == "Farben"
    play(person)
    assert "computer" not in person.post("/survey").text + person.page()
    export = site.export()
    assert export["trials"]["task"].tolist() == ["stroop"] * 5 + ["balloon"] * 26
    assert {"Tisch", "Glück", "'=Gras"} <= set(export["trials"]["stimulus"])
    assert list(export["features"]) == ["participant", *feature_meanings(["stroop", "balloon"])]


def test_a_researchers_own_images_are_served_after_their_folder_is_gone(site):
    (folder := site.folder / "photos").mkdir()
    Image.new("RGB", (40, 20), "tan").save(folder / "glad.png")
    content = (folder / "glad.png").read_bytes()
    eyes = {"folder": "photos", "trials": 1, "practice": 0, "faces": [FACE], "examples": [FACE]}
    site.launch(write_battery(site.folder, order=["eyes"], tasks={"eyes": eyes}))
    shutil.rmtree(folder)
    shown = setup_of(site.enter())["due"]["shown"]
    assert site.client().get(shown["image"]).data == content and "glad" not in shown["image"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"order": ["flanker", "towr"]}, 'Did you mean "tower"?'),
        ({"order": ["tower", "tower"]}, "listed twice"),
        (
            {"tasks": {"flanker": {"trails": 4}}},
            'tasks.flanker.trails: There is no such key here. Did you mean "trials"?',
        ),
        ({"tasks": {"flankr": {}}}, 'Did you mean "flanker"?'),
        ({"tasks": {"stroop": None}}, "tasks.stroop.drug"),
        ({"tasks": {"stroop": {"colours": [{"name": "red", "ink": "red"}] * 2}}}, "is not a colour"),
        ({"tasks": {"eyes": {"trials": 31}}}, "31 trials need as many faces"),
        ({"tasks": {"eyes": {"folder": "nowhere"}}}, "There is no image"),
        ({"short_form": False}, "tasks.stroop.trials: With fewer than 15 trials"),
        (
            {"tasks": {"stroop": {"colours": [{"name": "red", "ink": "#ff5a47"}, {"name": "blue", "ink": "#0000ff"}]}}},
            'tasks.stroop.colours[2].ink: "#0000ff" is too dark',
        ),
        ({"tasks": {"stroop": {"drug": [" "]}}}, "tasks.stroop.drug: A word is blank"),
        (
            {"words": {"balloon_bank": "", "battery_start": " "}},
            "words.balloon_bank, words.battery_start: Participants need",
        ),
        ({"words": {"consent_agree": "", "balloon_demo_1": ""}}, "words.consent_agree, words.balloon_demo_1: Part"),
        ({"tasks": {"tower": {"easiest": 5}}}, "Keep easiest no higher than hardest"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(site, changes, message):
    assert message in site.launch(write_battery(site.folder, **changes), ok=False)


def test_each_feature_can_be_had_from_the_fewest_trials_and_one_cannot_from_fewer(site):
    def missing(name, change):
        tasks = {task: {"trials": rules.fewest_trials() + change, "practice": 0} for task, rules in played.items()}
        site.launch(write_battery(site.folder, name=name, tasks=tasks, order=list(played)))
        play(site.enter())
        scores = site.export()["features"].iloc[0]
        return {task for task in played if scores.filter(regex=f"^{task}_").isna().any()}

    played = freeze_file(write_battery(site.folder)).spec.played.copy()
    del played["balloon"]  # whose change after a burst also depends on the order of the balloons
    assert missing("enough", 0) == set()
    assert missing("fewer", -1) == set(played)


def grade(text):
    """The Flesch-Kincaid grade, with a syllable for each group of vowels but a silent e."""
    words, sentences = re.findall(r"[a-z]+", text.lower()), len(re.findall(r"[.?!]", text))
    syllables = sum(max(1, len(re.findall(r"[aeiouy]+", re.sub(r"(?<=[^l])e$", "", word)))) for word in words)
    return 0.39 * len(words) / sentences + 11.8 * syllables / len(words) - 15.59


def test_instructions_are_at_a_fourth_grade_level_or_below(bundled):
    texts = [bundled.spec.instructions, *(bundled.words[f"{name}_instructions"] for name in TASKS)]
    assert max(map(grade, texts)) <= 4 < grade("Participants should indicate the central orientation.")


def test_each_task_has_its_three_modules_and_every_word_that_they_ask_for(bundled):
    assert set(TASKS) == set(SCORED) == {path.stem for path in (STATIC / "battery" / "tasks").glob("*.js")}
    scripts = "".join(path.read_text(encoding="utf-8") for path in (STATIC / "battery").rglob("*.js"))
    assert set(re.findall(rf'"((?:battery|{"|".join(TASKS)})_\w+)"', scripts)) <= set(bundled.words)


def test_every_task_column_and_feature_is_in_the_manual(simulated_tables):
    names = {*TASKS, *simulated_tables["trials"], *simulated_tables["features"]}
    assert not [name for name in sorted(names) if f"`{name}`" not in MANUAL]
