"""The tutorial's commands. tests/browser/test_tutorial.py takes its steps in the browser."""

from pathlib import Path

import pytest

from tests.support.dashboard import status
from tests.support.tutorial import TABLE, send_volunteers
from tests.test_docs import run_page


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


def test_the_commands_lead_from_the_spreadsheet_to_a_pilot_and_its_report(site):
    def laybench(*words):
        printed = site.run(*words)
        if words[0] == "launch":
            send_volunteers(site)
        return printed

    Path("docs").symlink_to(TABLE.parent)
    printed = run_page(laybench, "docs/tutorial.md")
    assert "/s/clinic/volunteer?key=" in printed
    for report in ("results/clinic-bots/report.html", "results/clinic/report.html"):
        assert "advice_helps" in Path(report).read_text("utf-8")
    assert status(site)["seats"] == {"target": 40, "filled": 0, "surplus": 0}
