"""The real process in which drafts are checked."""

import os
import time

import httpx
import psutil
import pytest

from analysis.errors import InputError
from tests.support.editor import Author
from tests.support.server import Server
from webapp.dashboard.login import COOKIE
from webapp.drafts import checker
from webapp.drafts.store import check_name
from webapp.jobs.running import IN_PROCESS


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_work_is_done_elsewhere_and_is_stopped_when_it_hangs(site, monkeypatch):
    site.app.config[IN_PROCESS] = False
    monkeypatch.setattr(checker, "TIME_LIMIT_SECONDS", 300)  # a busy machine is slow to start it
    process = checker.Checker()
    with site.app.app_context():
        first = process.call(os.getpid)
        assert first != os.getpid()
        with pytest.raises(InputError, match="Give a name"):
            process.call(check_name, "a b")
        assert process.call(os.getpid) == first
        monkeypatch.setattr(checker, "TIME_LIMIT_SECONDS", 0)
        with pytest.raises(checker.Stopped):
            process.call(time.sleep, 600)
        process.warm_up()
        process.stop()


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_web_worker_that_shows_a_draft_loads_no_pandas(small):
    author = Author(small).start_small()
    cookies = {COOKIE: author.client.get_cookie(COOKIE, path="/dashboard").value}
    with Server(small.folder, small.database_url, WEB_CONCURRENCY="1") as server:
        with httpx.Client(base_url=server.url, cookies=cookies, trust_env=False, timeout=60) as client:
            assert "No problems" in client.get(f"{author.study}/design/trial").text
            assert "This person is" in client.get(author.preview()).text
            assert "Launch the study" in client.get(f"{author.study}/launch").text
        (worker,) = psutil.Process(server.process.pid).children()
        (helper,) = worker.children()
        assert any("pandas" in mapped.path for mapped in helper.memory_maps())
        assert not any("pandas" in mapped.path for mapped in worker.memory_maps())
