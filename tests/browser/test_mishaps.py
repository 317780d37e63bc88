import sqlite3
from contextlib import closing
from urllib.parse import parse_qs

from playwright.sync_api import expect

from tests.support.pages import answer, at_trial, begin, check_page, press


def test_a_cut_network_leaves_no_gap(small, server, page):
    begin(page, server.url + small.prolific_link())
    answer(page, 1)
    page.context.set_offline(True)
    at_trial(page, 2)
    press(page, "Yes")
    expect(page.get_by_role("alert")).to_contain_text("cannot reach the server")
    check_page(page, "offline")
    page.context.set_offline(False)
    press(page, "Next")
    expect(page.locator("#connection")).to_be_empty()
    page.route("**/answers", lambda route: (route.fetch(), route.abort()), times=1)  # stored, but the reply is lost
    for position in (3, 4, 5):
        answer(page, position)
    press(page, "Continue")
    expect(page.locator(".code")).to_have_text(small.study.completion_code)
    assert small.export()["answers"]["position"].tolist() == [1, 2, 3, 4, 5]


def test_reload_back_and_a_stale_tab_resume_at_the_same_trial(small, server, page):
    begin(page, server.link)
    answer(page, 1)
    stale = page.context.new_page()
    stale.goto(page.url)
    at_trial(stale, 2)
    page.bring_to_front()
    answer(page, 2)
    page.reload()
    answer(page, 3)
    page.go_back()
    page.get_by_role("link", name="That was me").click()
    at_trial(page, 4)
    page.goto(server.link)
    page.get_by_role("link", name="That was me").click()
    at_trial(page, 4)
    before = small.export()
    stale.bring_to_front()
    press(stale, "Yes" if before["answers"].loc[1, "answer"] == 0 else "No")
    press(stale, "Next")
    at_trial(stale, 4)
    after = small.export()
    assert after["answers"].equals(before["answers"]) and after["participants"].equals(before["participants"])
    assert len(after["participants"]) == 1


def test_a_held_key_or_a_double_click_cannot_answer_the_next_trial(small, server, page):
    begin(page, server.link)
    at_trial(page, 1)
    page.keyboard.down("y")
    expect(page.locator("#next")).to_be_focused()
    page.keyboard.down("Enter")
    at_trial(page, 2)
    for key in ("y", "Enter") * 3:
        page.keyboard.down(key)  # a repeat, since the key is still down
    page.get_by_role("button", name="No", exact=True).dblclick()
    page.locator("#next").dblclick()
    at_trial(page, 3)
    assert small.export()["answers"]["answer"].tolist() == [1, 0]


def test_the_waiting_page_gets_in_by_itself(small, server, page):
    people = [small.enter() for _ in range(8)]
    page.clock.install()
    page.goto(server.url + small.prolific_link())
    press(page, "I agree to take part")
    expect(page.get_by_role("heading", level=1)).to_have_text("Please wait a moment")
    check_page(page, "waiting")
    people[0].answer_all(lambda _: "no")
    page.clock.fast_forward(15_000)
    expect(page.get_by_role("heading", level=1)).to_have_text("How it works")


def test_a_browser_with_no_cookies_finishes_in_mturks_frame(small, server, page):
    """Every mturk.com address is answered here, and never leaves the browser."""
    posted = []

    def mturk(route):
        posted.append((route.request.url, route.request.post_data))
        frame = f'<iframe src="{server.url}{small.mturk_link()}" width="350" height="700"></iframe>'
        route.fulfill(content_type="text/html", body="Submitted" if route.request.post_data else frame)

    page.route("https://*.mturk.com/**", mturk)
    page.context.grant_permissions(["local-network-access"])
    page.goto("https://worker.mturk.com/task")
    frame = page.frame_locator("iframe")
    begin(frame, None)
    for position in range(1, 6):
        answer(frame, position)
    press(frame, "Continue")
    press(frame, "Return to Mechanical Turk")
    expect(frame.locator("body")).to_have_text("Submitted")
    assert posted[-1][0] == "https://www.mturk.com/mturk/externalSubmit"
    assert parse_qs(posted[-1][1]) == {"assignmentId": ["3ASSIGNMENT"], "code": [small.study.completion_code]}
    assert page.context.cookies() == []


def test_forms_and_the_last_step_wait_for_a_server_that_is_down_or_unwell(small, server, page):
    down = True
    page.goto(server.url + small.prolific_link())
    for address in ("**/health", "**/s/**"):
        page.route(address, lambda route: route.abort() if down else route.fallback())
    press(page, "I agree to take part")
    expect(page.get_by_role("alert")).to_contain_text("cannot reach the server")
    down = False
    expect(page.get_by_role("heading", name="How it works")).to_be_visible()
    for position in range(1, 5):
        press(page, "Start") if position == 1 else None
        answer(page, position)
    down = True
    answer(page, 5)
    expect(page.get_by_role("alert")).to_contain_text("cannot reach the server")
    down = False
    page.get_by_label("Woman").check()
    with closing(sqlite3.connect(small.folder / "instance/laybench.sqlite")) as other:
        other.execute("ALTER TABLE survey_answers RENAME TO away")
        press(page, "Continue")
        expect(page.get_by_role("alert")).to_contain_text("cannot reach the server")
        other.execute("ALTER TABLE away RENAME TO survey_answers")
    expect(page.get_by_text(small.study.completion_code)).to_be_visible()
    assert small.export()["participants"]["survey_gender"].tolist() == ["Woman"]
