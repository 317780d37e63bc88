"""Each published design, from its copy to the test of its hypotheses."""

import tomllib

import pytest

import laybench as api
from analysis.report.drawing import Drawing
from tests.support.gallery import DESIGNS, reduced
from tests.support.server import ROOT
from webapp.studies.checking import check_study
from webapp.studies.file import bundled_studies
from webapp.studies.gallery import examples, find_example
from webapp.studyfile.assets import Uploads

DRAWN = "anchoring"  # Every report builds its figures. Saving them is slow, and alike for all, so only this one does.


def test_new_and_the_manual_list_every_bundled_study(laybench):
    listing = laybench("new")
    manual = (ROOT / "docs" / "gallery.md").read_text("utf-8")
    assert {example.name for example in examples()} == set(bundled_studies())
    for name, title, _ in examples():
        assert title in listing
        assert f"`{name}`" in manual


@pytest.mark.parametrize("name", DESIGNS)
def test_a_copy_is_ready_to_launch(laybench, name):
    laybench("new", "mine", "--from", name)
    assert "mine.toml is ready to launch" in laybench("check", "mine.toml")


@pytest.mark.parametrize("name", DESIGNS)
def test_a_design_is_simulated_to_a_report_that_tests_its_hypotheses(name, tmp_path, monkeypatch):
    if name != DRAWN:
        monkeypatch.setattr("analysis.report.document.draw", lambda figure: Drawing({"svg": b""}, 1, None))
    example = find_example(name)
    study, problems = check_study(reduced(name), Uploads(example.files()))
    assert problems == []
    api.simulate(study, participants=32, out=tmp_path / "export")
    result = api.analyze(tmp_path / "export", resamples=100, out=tmp_path / "results")
    tested = result.hypotheses.set_index("hypothesis")
    assert list(tested.index) == list(tomllib.loads(example.text())["hypotheses"])
    assert tested["declared"].all()
    assert tested["difference"].notna().all()
    assert "simulated" in (tmp_path / "results" / "report.html").read_text("utf-8").lower()
