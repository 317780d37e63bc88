"""Work shared with a helper process."""

import os
from functools import partial
from pathlib import Path

import psutil
import pytest

from analysis.second_core import second_core, share
from tests.analysis.hypotheses.studies import design


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr("analysis.second_core.has_second_core", lambda: True)


def test_the_helper_takes_every_other_task_and_ends_with_the_block(two_cores):
    with second_core():
        share(dict.fromkeys("ab", os.getpid), "Asking")
        found = share(dict.fromkeys("abc", os.getpid), "Asking again")
    assert list(found) == ["a", "b", "c"]
    assert found["a"] == found["c"] == os.getpid() != found["b"]
    assert not psutil.pid_exists(found["b"])


def test_an_error_in_the_helper_is_raised_here_and_later_work_is_still_done(two_cores):
    with second_core():
        with pytest.raises(ValueError, match="seven"):
            share({"ours": int, "theirs": partial(int, "seven")}, "Reading")
        assert share(dict.fromkeys("ab", os.getpid), "Asking") == dict.fromkeys("ab", os.getpid())


def test_analyze_writes_the_same_files_on_two_cores_as_on_one(laybench, request):
    design(["risk"])[0].write(Path("export"))
    laybench("analyze", "export", "--resamples", 100, "--out", "one")
    request.getfixturevalue("two_cores")
    laybench("analyze", "export", "--resamples", 100, "--out", "two")
    files = [path.relative_to("one") for path in Path("one").rglob("*.*")]
    assert Path("figures/answer.pdf") in files
    assert [file for file in files if ("one" / file).read_bytes() != ("two" / file).read_bytes()] == []
