import pytest

from tests.support.dashboard import Researcher


@pytest.fixture(autouse=True)
def no_inherited_settings(monkeypatch):
    monkeypatch.delenv("DASHBOARD_SECRET", raising=False)
    monkeypatch.delenv("PUBLIC_URL", raising=False)


@pytest.fixture
def researcher(small):
    """Signed in, with the small study launched."""
    return Researcher(small).follow_link()
