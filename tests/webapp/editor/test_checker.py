"""The real process in which drafts are checked."""

import os
import time

import pytest

from analysis.errors import InputError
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
