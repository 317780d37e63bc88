"""Environment variables."""

import re

import pytest

from analysis.errors import InputError
from tests.support.server import ROOT
from webapp.hosting import public_url


@pytest.mark.parametrize("value", ["https://lab.example", " HTTPS://Lab.Example/\n", "http://[::1]:8000/"])
def test_a_public_address_is_tidied(monkeypatch, value):
    monkeypatch.setenv("PUBLIC_URL", value)
    assert public_url() == value.strip("/ \n").lower()


@pytest.mark.parametrize(
    "value",
    [
        "lab.example",
        "https://",
        "ftp://a",
        "https://a/s/b",
        "https://a?b",
        "https://u:p@a",
        "http://a:99999",
        '"http://a"',
    ],
)
def test_a_malformed_public_address_is_refused(monkeypatch, value):
    monkeypatch.setenv("PUBLIC_URL", value)
    with pytest.raises(InputError, match="PUBLIC_URL is"):
        public_url()


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_commands_refuse_a_bad_setting_before_they_change_anything(small, monkeypatch):
    monkeypatch.setenv("PUBLIC_URL", "lab.example")
    for command in ("serve --port 0", "launch seedlings", "status", "login", "recruit"):
        assert 'PUBLIC_URL is "lab.example"' in small.run(*command.split(), ok=False)
    assert "No study named" in small.run("close", "seedlings", ok=False)
    monkeypatch.setenv("WEB_CONCURRENCY", "many")
    assert "WEB_CONCURRENCY" in small.run("serve", "--port", 0, ok=False)


def test_every_variable_is_documented():
    source = "".join(path.read_text() for path in (ROOT / "webapp").rglob("*.py"))
    names = set(re.findall(r'(?:environ(?:\.get\(|\.pop\(|\[)|envvar=|token_variable = |SECRET = )"(\w+)"', source))
    page = (ROOT / "docs/deployment.md").read_text()
    assert {"DATABASE_URL", "PROLIFIC_API_TOKEN"} < names
    assert [name for name in names if f"`{name}`" not in page and not name.startswith("PYTHON")] == []
