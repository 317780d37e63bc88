"""No command's output takes the place of something that cannot be made again."""

import re
import shutil
from pathlib import Path
from unittest.mock import Mock

import pytest

from analysis.export.format import table_file
from analysis.output import results_folder
from tests.support.dashboard import Researcher


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


def test_a_real_export_is_replaced_only_by_another_and_only_while_unedited(small):
    small.enter().finish()
    small.run("export", "--out", "kept")
    assert "real people's answers" in small.run("simulate", "small", "--participants", 1, "--out", "kept", ok=False)
    assert "holds an export" in small.run("analyze", "small", "--out", "kept", ok=False)
    small.run("export", "--out", "kept")
    (small.folder / "kept/README.md").write_text("My notes")
    assert "README.md, which Laybench did not write or which was edited" in small.run(
        "export", "--out", "kept", ok=False
    )
    assert (small.folder / "kept/README.md").read_text() == "My notes"


@pytest.mark.parametrize("stuck", ["kept", "draft"])
def test_a_folder_that_cannot_be_moved_leaves_the_earlier_one_whole(small, monkeypatch, stuck):
    """Windows refuses to move a folder in which a file is open."""
    small.run("export", "--out", "kept")
    before = Path("kept/.laybench").read_text()
    small.enter().finish()
    rename = Path.rename

    def refuse(path, target):
        if path.name == stuck:
            raise PermissionError("Access is denied")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", refuse)
    assert "close any of its files" in small.run("export", "--out", "kept", ok=False)
    assert Path("kept/.laybench").read_text() == before


@pytest.fixture
def analyze(small, monkeypatch):
    """Run `analyze`, and return the folder that it wrote. The statistics have tests of their own."""

    def list_people(export, out, **_):
        with results_folder(out) as folder:
            shutil.copy(export / table_file("participants"), folder / "people.csv")
        return Mock()

    monkeypatch.setattr("laybench.analyze", list_people)
    monkeypatch.setattr("analysis.report.print_report", lambda report: None)
    return lambda *arguments: re.search(r"Wrote (\S+)/report.html", small.run("analyze", *arguments))[1]


def test_two_exports_of_one_study_keep_their_own_results(small, analyze):
    for place in ("first", "second", "old/second"):
        small.enter().finish()
        small.run("export", "--out", place)
    for _ in range(2):
        written = [analyze(place) for place in ("first", "second", "old/second")]
        assert written == ["results/small", "results/small-second", "results/small-second-2"]
    assert [len(Path(folder, "people.csv").read_text().splitlines()) for folder in written] == [2, 3, 4]


def test_a_folder_of_a_studys_name_does_not_hide_it(small, analyze):
    small.run("new", "small")
    small.run("export")
    assert analyze("small") == "results/small"
    assert analyze("exports/small") == "results/small"
    assert "study is not an export" in small.run("analyze", "study", ok=False)


def test_analyze_takes_the_dashboards_zip(small, analyze):
    small.enter().finish()
    download = Researcher(small).follow_link().download("/export", "small.zip").data
    Path("small (1).zip").write_bytes(download)
    assert "finished" in Path(analyze("small (1).zip"), "people.csv").read_text()
    Path("cut.zip").write_bytes(download[:-100])
    assert "cut.zip could not be unpacked" in small.run("analyze", "cut.zip", ok=False)
    shutil.make_archive("other", "zip", "study")
    assert "other.zip is not an export" in small.run("analyze", "other.zip", ok=False)
