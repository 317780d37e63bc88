"""More people come than there are seats."""

import pytest

from tests.support.site import Person


@pytest.fixture
def seated(site):
    """The 16 people who hold every seat of a study of five minutes. About a fifth of them should lose it."""
    site.launch(minutes=5, trial={"target": 4})
    return [site.enter() for _ in range(16)]


def join_line(site, people):
    links = [site.prolific_link() for _ in range(people)]
    assert [site.consent(link).status_code for link in links] == [202] * people
    return links


def work_for_a_minute(site, people, position):
    site.wait(minutes=1)
    for person in people:
        person.answer(position)


def test_only_as_many_wait_as_are_likely_to_get_in(site, seated):
    first = join_line(site, 3)[0]
    assert "within 5 minutes" in site.consent(first).text
    page = site.consent().text
    assert "will not keep you waiting" in page
    assert "return your submission" in page


def test_nobody_waits_for_people_who_have_all_but_finished(site, seated):
    site.wait(minutes=4)
    work_for_a_minute(site, seated, position=1)
    assert "will not keep you waiting" in site.consent().text


def test_seats_go_in_order_of_arrival_whoever_asks_first(site, seated):
    first, second = join_line(site, 2)
    seated[0].post("/withdraw")
    third = site.prolific_link()
    assert [site.consent(link).status_code for link in (third, second)] == [202, 202]
    seated[1].post("/withdraw")
    assert [site.consent(link).status_code for link in (third, second, third, first)] == [202, 303, 202, 303]


def test_a_silent_persons_seat_is_kept_for_the_first_in_line(site, seated):
    first, second = join_line(site, 2)
    for position in (1, 2):
        assert [site.consent(link).status_code for link in (first, second)] == [202, 202]
        work_for_a_minute(site, seated[1:], position)
    site.wait(minutes=0.05)
    assert [site.consent(link).status_code for link in (second, first)] == [202, 303]


def test_someone_who_closes_the_page_holds_up_nobody_for_long(site, seated):
    _, second = join_line(site, 2)
    seated[0].post("/withdraw")
    site.wait(minutes=1)
    assert site.consent(second).status_code == 202
    site.wait(minutes=0.2)
    assert Person(site.client(), site.consent(second).location).trial()


def test_five_minutes_end_the_wait_and_reloading_starts_no_other(site, seated):
    (link,) = join_line(site, 1)
    for position in range(1, 5):
        work_for_a_minute(site, seated, position)
        assert site.consent(link).status_code == 202
    site.wait(minutes=1)
    for _ in range(2):
        page = site.consent(link).text
        assert "No place came free" in page
        assert "return your submission" in page
    assert len(site.export()["participants"]) == 16
