import pytest

from tests.support.pages import PHONE, watched
from tests.support.prolific import Prolific
from tests.support.server import Server


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


@pytest.fixture
def server(site):
    """One worker is enough for a browser, and starts sooner."""
    with Server(site.folder, site.database_url, WEB_CONCURRENCY="1") as running:
        yield running


@pytest.fixture
def prolific(monkeypatch):
    with Prolific() as running:
        for name, value in running.environment.items():
            monkeypatch.setenv(name, value)
        yield running


@pytest.fixture
def context(browser):
    with browser.new_context(viewport=PHONE, has_touch=True) as context:
        context.set_default_timeout(20_000)
        yield context


@pytest.fixture
def page(context):
    with watched(context.new_page()) as page:
        yield page
