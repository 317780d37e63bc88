import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import select

from tests.support.dashboard import Researcher, csrf_in, login_link, status
from tests.support.site import Site
from webapp.dashboard.access import csrf_token
from webapp.dashboard.login import COOKIE, way_in
from webapp.database import db, read

SECRET = "correct horse battery stäple"


@pytest.fixture
def deployed(small):
    small.app.config["DASHBOARD_SECRET"] = SECRET
    return small


def test_a_link_works_once_and_links_and_sessions_expire(small):
    link, late_link = login_link(small), login_link(small)
    first, second = Researcher(small), Researcher(small)
    second.client.set_cookie(COOKIE, link.partition("=")[2], path="/dashboard")
    assert not second.is_in, "a link's code is no session"
    assert first.client.get(link).location == "/dashboard" and first.is_in
    assert "has been used" in second.client.get(link).text and not second.is_in
    assert first.client.get(link).location == "/dashboard"

    small.wait(25 * 60)
    assert second.client.get(late_link).status_code == 403 and first.is_in
    small.wait(6 * 24 * 60)
    assert not first.is_in


def test_with_no_secret_or_a_short_one_nobody_gets_in(small):
    browser = Researcher(small)
    browser.client.set_cookie(COOKIE, "known", path="/dashboard")
    with small.app.app_context():
        csrf = csrf_token("known")
    for guess in ("", "admin"):
        reply = browser.client.post("/dashboard/login", data={"secret": guess, "csrf": csrf})
        assert "not the secret" in reply.text and not browser.is_in

    small.app.config["DASHBOARD_SECRET"] = "short"
    assert browser.client.post("/dashboard/login", data={"secret": "short"}).status_code == 503
    assert "at least 16 characters" in small.run("login", ok=False)
    assert small.enter().trial(), "participants carry on"


def test_the_secret_signs_in_until_it_changes_and_is_kept_nowhere(deployed):
    browser = Researcher(deployed)
    assert browser.try_secret(SECRET[:-1]).status_code == 403 and not browser.is_in
    before = browser.client.get_cookie(COOKIE, path="/dashboard").value
    assert browser.try_secret(SECRET).status_code == 303 and browser.is_in
    cookie = browser.client.get_cookie(COOKIE, path="/dashboard")
    assert cookie.value != before and cookie.http_only and cookie.same_site == "Lax" and not cookie.secure

    with deployed.app.app_context(), read() as connection:
        stored = repr([connection.execute(select(table)).all() for table in db.metadata.tables.values()])
        assert way_in("https://lab.example/").endswith(" https://lab.example/dashboard")
    assert not any(private in stored for private in (SECRET, cookie.value, "127.0.0.1"))

    deployed.app.config["DASHBOARD_SECRET"] = SECRET + "!"
    assert not browser.is_in
    reply = Researcher(deployed).try_secret(SECRET + "!", base_url="https://localhost")
    assert "; Secure" in reply.headers["Set-Cookie"]


def test_two_servers_share_sessions_and_the_throttle(deployed):
    with closing(Site(deployed.folder, deployed.database_url)) as other:
        other.app.config["DASHBOARD_SECRET"] = SECRET
        here, there = Researcher(deployed), Researcher(other)
        here.try_secret(SECRET)
        there.client.set_cookie(COOKIE, here.client.get_cookie(COOKIE, path="/dashboard").value, path="/dashboard")
        assert there.is_in

        with ThreadPoolExecutor(6) as pool:
            replies = list(pool.map(lambda site: Researcher(site).try_secret("a guess"), [deployed, other] * 8))
        assert sorted(reply.status_code for reply in replies) == [403] * 10 + [429] * 6
        throttled = Researcher(other).try_secret(SECRET)
        assert (throttled.status_code, throttled.headers["Retry-After"]) == (429, "60")
        assert here.is_in and Researcher(deployed).follow_link().is_in
        other.wait(1)
        assert Researcher(other).try_secret(SECRET).status_code == 303

        here.client.post("/dashboard/logout", data={"csrf": csrf_in(here.page())})
        assert not here.is_in and not there.is_in


def filled_in(rule):
    """An address that the rule matches."""
    address = re.sub(r"<any\(\W?(\w+).*?>", r"\1", rule.rule)
    address = re.sub(r"<int:\w+>", "1", address)
    return re.sub(r"<.*?>", "small", address)


def test_no_form_is_taken_without_its_own_token(deployed):
    browser, other = Researcher(deployed).follow_link(), Researcher(deployed).follow_link()
    rules = [r for r in deployed.app.url_map.iter_rules() if r.rule.startswith("/dashboard") and "POST" in r.methods]
    rules = [rule for rule in rules if not rule.endpoint.startswith("preview.")]  # their random address is the token
    assert len(rules) >= 5
    fields = {"state": "closed", "condition": "plain", "secret": SECRET}
    for rule in rules:
        for token in ({}, {"csrf": "é"}, {"csrf": csrf_in(other.page())}):
            reply = browser.client.post(filled_in(rule), data={**fields, **token})
            assert reply.status_code == 403, rule
    assert browser.is_in and status(deployed)["state"] == "open"
