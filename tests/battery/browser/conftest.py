import re
from contextlib import closing

import pytest

from tests.battery.studies import write_battery
from tests.battery.tablet import TABLET
from tests.support.pages import watched
from tests.support.server import Server
from tests.support.site import Site


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tablet")
    with closing(Site(folder, f"sqlite:///{folder}/laybench.sqlite")) as site:
        site.launch(write_battery(folder))
        yield site


@pytest.fixture(scope="package")
def serve(site):
    """Launch a short form under a new name on one gunicorn, and give a recruiter's link to it."""

    def launch(recruiter="volunteer", **changes):
        printed = site.launch(write_battery(site.folder, name=f"short{next(site.numbers)}", **changes))
        return server.url + re.search(rf"/s/\w+/{recruiter}\S+", printed)[0]

    with Server(site.folder, site.database_url, WEB_CONCURRENCY="1") as server:
        yield launch


@pytest.fixture
def page(browser):
    with browser.new_context(viewport=TABLET, has_touch=True) as context, watched(context.new_page()) as page:
        page.set_default_timeout(20_000)
        yield page
