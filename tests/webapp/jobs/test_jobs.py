import os
import tempfile

import psutil
import pytest

from tests.support.dashboard import Researcher
from tests.support.site import Site, prolific_id
from tests.support.waiting import wait_until
from tests.webapp.jobs import examples
from webapp.database import read
from webapp.jobs import running, store


def start(site, function, *, options=None, **arguments):
    with site.app.app_context():
        return running.start(function, arguments, title="Work", study="small", back="/dashboard", **(options or {}))


def job_of(site, job_id):
    with site.app.app_context(), read() as connection:
        return store.find(connection, job_id)


def ended(site, job_id):
    wait_until(lambda: not job_of(site, job_id).is_running)
    return job_of(site, job_id)


def test_work_runs_apart_and_another_server_shows_its_progress_and_its_file(small, tmp_path):
    small.app.config[running.IN_PROCESS] = False
    other_server = Site(tmp_path, small.database_url)
    browser = Researcher(other_server).follow_link().client
    signal = tmp_path / "go"
    job_id = start(small, examples.count_until, signal=str(signal))

    wait_until(lambda: "Counting sheep" in browser.get(f"/dashboard/jobs/{job_id}").text)
    assert start(other_server, examples.count_until, signal=str(signal)) == job_id, "a double click starts it once"
    small.enter().finish()
    (process,) = [child for child in psutil.Process().children() if "do_job" in " ".join(child.cmdline())]
    assert process.nice() >= 15

    signal.touch()
    assert ended(small, job_id).is_done
    assert browser.get(f"/dashboard/jobs/{job_id}/files/sheep.txt").text == "seven"
    other_server.close()


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
class TestOnOneDatabase:
    def test_a_process_that_dies_is_reported_with_what_it_had_done(self, small, tmp_path, monkeypatch):
        small.app.config[running.IN_PROCESS] = False
        scratch = tmp_path / "scratch"
        scratch.mkdir()
        monkeypatch.setattr(tempfile, "tempdir", str(scratch))
        job = ended(small, start(small, examples.crash))
        assert job.state == "failed"
        assert job.report.lines == ["Approved 3."]
        assert job.report.error == store.DIED
        assert list(scratch.iterdir()) == []

    def test_a_job_whose_server_has_gone_is_failed_and_can_be_started_again(self, small, monkeypatch):
        with monkeypatch.context() as patch:
            patch.setattr(running._Watcher, "run", lambda self: None)
            lost = start(small, examples.write_text, name="a.txt", text="a")
        assert job_of(small, lost).is_running
        small.wait(1.1)
        assert job_of(small, lost).report.error == store.DIED
        again = start(small, examples.write_text, name="a.txt", text="a")
        assert job_of(small, again).result == {"process": os.getpid()}

    def test_a_refusal_is_shown_as_text(self, small):
        page = Researcher(small).follow_link().client.get(f"/dashboard/jobs/{start(small, examples.refuse)}").text
        assert "Approved 3." in page
        assert "The &lt;b&gt;account&lt;/b&gt; is empty." in page

    def test_work_that_is_done_once_is_never_started_again(self, small):
        first = start(small, examples.refuse, options={"once": True})
        assert start(small, examples.refuse, options={"once": True}) == first

    def test_a_large_document_comes_whole_and_may_run_no_script(self, small):
        job_id = start(small, examples.write_text, name="r.html", text="<script>1</script>", times=150_000)
        reply = Researcher(small).follow_link().client.get(f"/dashboard/jobs/{job_id}/view/r.html")
        assert reply.text == "<script>1</script>" * 150_000
        assert reply.content_length == 2_700_000
        assert reply.headers["Content-Security-Policy"].startswith("sandbox allow-popups; default-src 'none';")

    def test_stored_answers_are_in_no_backup_and_do_not_outlive_an_erasure(self, small, tmp_path):
        small.enter(small.prolific_link(prolific_id(7))).finish()
        kept = start(small, examples.refuse)
        job_id = start(small, examples.write_text, options={"holds_answers": True}, name="a.txt", text="PRIVATE")
        small.run("backup", "--out", tmp_path / "copy.sqlite")
        assert b"PRIVATE" not in (tmp_path / "copy.sqlite").read_bytes()

        small.run("erase", prolific_id(7), "--yes")
        assert job_of(small, job_id).state == "erased"
        assert job_of(small, kept).state == "failed"
        assert not any(b"PRIVATE" in file.read_bytes() for file in (tmp_path / "instance").iterdir())
