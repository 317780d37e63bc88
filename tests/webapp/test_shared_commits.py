"""Requests that wait together share a commit, and fail alone."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import event, insert, select

from tests.support.site import Person
from tests.support.waiting import wait_until
from webapp.database import db, read
from webapp.database.batches import shared_commits, write_with_others
from webapp.database.locks import writers_queue
from webapp.database.tables import keys


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


def all_at_once(site, calls):
    """Hold the write lock until every call is waiting. Returns their futures, and how many commits they took."""
    commits = []
    with site.app.app_context(), ThreadPoolExecutor(len(calls)) as pool:
        event.listen(db.engine, "commit", commits.append)
        with writers_queue(db.engine):
            futures = [pool.submit(call) for call in calls]
            wait_until(lambda: sum(len(queue.waiting) for queue in shared_commits().values()) == len(calls), seconds=8)
    return futures, len(commits)


def test_answers_that_wait_together_take_one_commit(small):
    people = [small.enter() for _ in range(6)]
    futures, commits = all_at_once(small, [lambda person=person: person.answer(1) for person in people])
    assert [future.result().status_code for future in futures] == [200] * 6
    assert commits == 1
    assert len(small.export()["answers"]) == 6


def test_refused_and_repeated_answers_do_not_disturb_those_beside_them(small):
    first, second, third = (small.enter() for _ in range(3))
    nobody = Person(small.client(), f"/p/{'x' * 32}")
    calls = [
        lambda: first.answer(1),
        lambda: second.answer(1, None),
        lambda: third.answer(4),
        lambda: nobody.answer(1),
    ]
    futures, commits = all_at_once(small, [*calls, lambda: first.answer(1)])
    assert [future.result().status_code for future in futures] == [200, 400, 409, 404, 200]
    assert commits == 2
    assert len(small.export()["answers"]) == 1


def test_entries_that_wait_together_take_one_commit_and_no_more_seats_than_there_are(small):
    futures, commits = all_at_once(small, [small.consent] * 12)
    assert Counter(future.result().status_code for future in futures) == {303: 8, 202: 2, 200: 2}
    assert commits == 1
    assert small.study.entries == 8
    assert small.export()["participants"].groupby(["condition", "block"]).size().tolist() == [2] * 4


def test_a_job_that_fails_is_undone_without_harming_those_that_share_its_commit(small):
    def work(connection, numbers):
        for number in numbers:
            connection.execute(insert(keys).values(name=f"job-{number}", value=""))
            if number % 3 == 0:
                raise ValueError(number)
        return numbers

    def store(number):
        with small.app.app_context():
            return write_with_others("numbers", work, number, key=number)

    futures, _ = all_at_once(small, [lambda number=number: store(number) for number in range(6)])
    assert [futures[number].exception().args for number in (0, 3)] == [(0,), (3,)]
    assert [futures[number].result() for number in (1, 2, 4, 5)] == [1, 2, 4, 5]
    with small.app.app_context(), read() as connection:
        stored = connection.scalars(select(keys.c.name).where(keys.c.name.startswith("job-")))
        assert sorted(stored) == ["job-1", "job-2", "job-4", "job-5"]
