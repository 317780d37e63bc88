import pytest

import laybench
from tests.support.chat import Chat
from tests.support.studies import write_study
from webapp.asking import endpoint


@pytest.fixture
def chat(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv(endpoint.KEY_VARIABLE, raising=False)
    monkeypatch.setattr(endpoint, "PAUSES", (0.001,) * 4)
    with Chat() as running:
        yield running


@pytest.fixture
def ask(chat, tmp_path):
    """Put the small study, with any changes, to the stand-in."""

    def run(changes=None, **options):
        study = write_study(tmp_path / "study", **(changes or {}))
        return laybench.ask(study, **{"model": "stand-in", "url": chat.url, "yes": True, **options})

    return run
