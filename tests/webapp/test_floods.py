"""Invented ids in bulk, and a classroom behind one address."""

import pytest
from sqlalchemy import func, select

from webapp.database import read
from webapp.database.tables import participants
from webapp.participants import floods

FLOOD, OTHER = "203.0.113.7", "198.51.100.9"


def consent(site, address, link=None, peer="127.0.0.1"):
    headers = {"X-Forwarded-For": f"10.9.9.9, {address}"}
    environ = {"REMOTE_ADDR": peer}
    return site.client().post(
        link or site.prolific_link(), data={"consent": "yes"}, headers=headers, environ_base=environ
    )


def stored(site):
    with site.app.app_context(), read() as connection:
        return connection.scalar(select(func.count()).select_from(participants))


def test_a_classroom_gets_every_seat_and_a_flood_keeps_nobody_out(site):
    site.launch(trial={"target": 10})
    assert [consent(site, FLOOD).status_code for _ in range(45)] == [303] * 40 + [202] * 5
    assert [consent(site, f"198.51.100.{n}").status_code for n in range(40)] == [303] * 40
    assert consent(site, FLOOD).status_code == consent(site, OTHER).status_code == 202


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_one_network_can_store_only_so_much_in_a_day(small):
    def enter_and_leave(address, **more):
        reply = consent(small, address, **more)
        if reply.status_code == 303:
            small.client().post(f"{reply.location}/withdraw")
        return reply.status_code

    # From the open internet the header is ignored, so a flood cannot pass for many networks.
    statuses = [enter_and_leave(f"198.51.{n // 200}.{n % 200}", peer="8.8.4.4") for n in range(520)]
    assert statuses == [303] * 516 + [429] * 4
    assert stored(small) == 516
    assert enter_and_leave(OTHER) == 303
    small.wait(24 * 60 + 1)
    assert enter_and_leave(OTHER, peer="8.8.4.4") == 303


def test_only_the_newest_test_runs_are_kept(small, monkeypatch):
    monkeypatch.setattr(floods, "KEPT_TEST_RUNS", 3)
    real = small.enter()
    previews = [small.enter(small.prolific_link(f"preview{n}")) for n in range(2)]
    previews[0].answer(1)
    previews += [small.enter(small.prolific_link(f"preview{n}")) for n in range(2, 9)]
    assert stored(small) == 1 + 4
    assert [person.answer(1).status_code for person in (real, previews[0], previews[-1])] == [200, 404, 200]
