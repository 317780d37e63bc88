"""The protocol shows what people will meet, and its hash ties the report to it."""

import json
import re
from html import unescape

import pytest

import laybench
from tests.support.studies import write_study
from webapp.studies.checking import check_study
from webapp.studyfile.assets import Uploads

HYPOTHESIS = {"measure": "correct", "compare": {"condition": ["detailed", "plain"]}, "expect": "higher"}
SVG = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def text_of(html):
    return " ".join(unescape(re.sub(r"(?s)<style>.*</style>|<[^>]+>", " ", html)).split())


def hash_of(text):
    return re.search(r"\b[0-9a-f]{64}\b", text)[0]


def test_the_protocol_has_the_plan_and_every_screen_of_every_condition(tmp_path):
    ask = {"name": "sure", "text": "How sure are you?", "type": "scale", "low": 1, "high": 5}
    path = write_study(
        tmp_path,
        title="1 < 2 & more",
        hypotheses={"detail_helps": HYPOTHESIS},
        review={"exclude": ["fast"]},
        comprehension=[{"text": "What do you do?", "options": ["Sing", "Predict"], "answer": "Predict"}],
        phases={"training": {"cases": 2, "watch": True, "advice": "before"}, "test": {"instructions": "For real."}},
        conditions={
            "plain": {"phases": {"test": {"advice": "on_request", "advice_text": "Asked for: {{ score }}"}}},
            "detailed": {"phases": {"test": {"advice": "after", "advice_delay": 3, "ask": [ask]}}},
        },
    )
    html = laybench.protocol(path).details
    text = text_of(html)
    assert "<h1>1 &lt; 2 &amp; more</h1>" in html
    for expected in [
        "detail_helps Accuracy: condition detailed less plain. The difference is expected to be above 0",
        "8 valid participants: 4 in plain (2 in each of 2 blocks)",
        "$1.00, which is $30.00 an hour",
        "Flags that exclude Answered implausibly fast (a median under 1 s).",
        "deletes their responses",
        *("Please agree", "What do you do?", "Cases to watch", "For real.", "Asked for: ", "during a wait of 3 s"),
        *("How sure are you?", "Is grass green?", "Your gender?", "That was all.", "not a good fit"),
    ]:
        assert expected in text
    assert text.count("Your gender?") == 1


def test_the_report_cites_the_hash_that_the_protocol_had_before_launch(site):
    path = write_study(site.folder / "study", hypotheses={"main": HYPOTHESIS})
    planned = hash_of(site.run("protocol", path, "--out", "before"))
    assert planned in (site.folder / "before/protocol.html").read_text()
    site.launch(path)
    assert hash_of(site.run("protocol", "small", "--out", "after")) == planned
    site.enter().answer_all()
    site.launch(hypotheses={"main": HYPOTHESIS}, trial={"target": 3})
    site.enter().answer_all()
    site.export()
    first, later = json.loads((site.folder / "export/materials/protocol.json").read_text())["hashes"]
    assert first == planned
    method = " ".join(getattr(part, "text", "") for part in laybench.analyze(site.folder / "export").report.parts)
    assert re.search(f"2 participants consented .*After consent come instructions, 5 trials.*{first}.*{later}", method)
    assert "Pay was earned by 2, with a mean of 6.00 USD, of which 5.00 was bonus." in method


@pytest.mark.parametrize(
    ("changes", "is_same"),
    [
        ({"recruiters": {"link": {"completion_code": "SECRET"}}}, True),
        ({"pay": {"budget": 500}}, True),
        ({"hypotheses": {"main": HYPOTHESIS}}, False),
        ({"trial": {"question": "Will it?"}}, False),
        ({"words": {"yes": "Aye"}}, False),
    ],
)
def test_the_hash_changes_with_the_study_and_not_with_its_recruiting(tmp_path, changes, is_same):
    before = laybench.protocol(write_study(tmp_path)).details
    after = laybench.protocol(write_study(tmp_path, **changes)).details
    assert (hash_of(before) == hash_of(after)) == is_same
    assert "SECRET" not in after


def test_a_draft_in_memory_and_its_launch_both_show_their_images(site):
    folder = site.folder / "study"
    path = write_study(folder, catch=None, trial={"image": "{{ team }}.svg", "image_alt": "A flag"})
    files = {"cases.csv": (folder / "cases.csv").read_bytes(), "Red.svg": SVG, "Blue.svg": SVG}
    study, problems = check_study(path.read_text(), Uploads(files))
    assert not problems
    draft = laybench.protocol(study).details
    assert 'src="data:image/svg+xml;base64,PHN2' in draft
    for name, content in files.items():
        (folder / name).write_bytes(content)
    site.launch(path)
    site.run("protocol", "small", "--out", "launched")
    assert (site.folder / "launched/protocol.html").read_text() == draft


def test_a_battery_has_a_protocol_too():
    text = text_of(laybench.protocol("battery").details)
    assert len(re.findall(r"Screen \d+\. One of", text)) >= 7
