import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.postgres import Postgres, find_postgres
from tests.support.server import Server
from tests.support.site import Site

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def missing(reason):
    """Skip on a user's machine. CI has everything, so there it is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(autouse=True)
def _no_real_services(monkeypatch):
    """A developer's own token or database must never be used by a test."""
    for name in list(os.environ):
        if name.startswith("PROLIFIC_") or name in ("DATABASE_URL", "PUBLIC_URL", "DASHBOARD_SECRET", "DYNO"):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def _one_core(monkeypatch):
    """A test has its libraries loaded already, so it would only wait for a helper to load its own."""
    monkeypatch.setattr("analysis.second_core.has_second_core", lambda: False)


@pytest.fixture(scope="session")
def reference_data():
    if not os.environ.get("REFERENCE_DATA"):
        missing("Set REFERENCE_DATA to the folder of published data sets.")
    return Path(os.environ["REFERENCE_DATA"]).resolve()


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        missing("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        yield chromium
        chromium.close()


@pytest.fixture
def laybench(tmp_path, monkeypatch):
    """Run a command as a user would, in an empty folder: `laybench("export", "--out", folder)`."""
    from webapp import create_app

    monkeypatch.chdir(tmp_path)

    def run(*arguments, ok=True, input=None):
        result = (
            create_app({"TESTING": True})
            .test_cli_runner()
            .invoke(args=list(map(str, arguments)), input=input, catch_exceptions=False)
        )
        assert (result.exit_code == 0) == ok, result.output
        return result.output

    return run


@pytest.fixture(scope="session")
def postgres():
    if not find_postgres():
        missing("PostgreSQL is not installed.")
    cluster = Postgres("fsync=off")
    yield cluster
    cluster.remove()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind. A module that needs only one overrides this with `sqlite_url`."""
    if request.param == "sqlite":
        return request.getfixturevalue("sqlite_url")
    return request.getfixturevalue("postgres").new_schema()


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path}/instance/laybench.sqlite"


@pytest.fixture
def site(tmp_path, database_url, monkeypatch):
    """A researcher's installation, with nothing launched."""
    monkeypatch.chdir(tmp_path)
    site = Site(tmp_path, database_url)
    yield site
    site.close()


@pytest.fixture
def small(site):
    """The same, with the small study launched."""
    site.launch()
    return site


@pytest.fixture
def server(site):
    """gunicorn on the site's database. An empty one gets the bundled study."""
    with Server(site.folder, site.database_url) as running:
        yield running
