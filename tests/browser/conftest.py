import pytest

from tests.support.pages import PHONE, watched


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


@pytest.fixture
def context(browser):
    with browser.new_context(viewport=PHONE, has_touch=True) as context:
        context.set_default_timeout(20_000)
        yield context


@pytest.fixture
def page(context):
    with watched(context.new_page()) as page:
        yield page
