import pytest

from tests.support.prolific import Prolific
from tests.support.recruiting import recruit
from webapp.recruiters import prolific_http


@pytest.fixture(scope="session")
def stand_in():
    with Prolific() as running:
        yield running


@pytest.fixture(autouse=True)
def no_token(monkeypatch, stand_in):
    """Whatever the environment holds, nothing here can reach the real Prolific."""
    stand_in.reset()
    monkeypatch.setenv("PROLIFIC_API_URL", stand_in.environment["PROLIFIC_API_URL"])
    for name in ("PROLIFIC_API_TOKEN", "PROLIFIC_APP_URL", "PUBLIC_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(prolific_http, "PAUSES", (0, 0, 0))


@pytest.fixture
def prolific(monkeypatch, stand_in, no_token):
    for name, value in stand_in.environment.items():
        monkeypatch.setenv(name, value)
    return stand_in


@pytest.fixture
def live(small, prolific):
    """The small study, published with its eight places. It pays $1.00, and a bonus of $5.00."""
    recruit(small, "--yes")
    return small
