"""The battery scores only what was played."""

from playwright.sync_api import expect

from tests.battery.tablet import Tablet
from tests.support.pages import begin, check_page


def start(page, serve, task, *, by="key", study=None, **keys):
    """Go to the first trial of one task, which has no practice unless it is given some."""
    begin(page, serve(order=[task], tasks={task: {"practice": 0, **keys}}, **(study or {})))
    tablet = Tablet(page, by)
    return tablet, tablet.to_trial()


def test_a_game_stops_when_its_player_walks_away(site, serve, page):
    tablet, _ = start(page, serve, "go_no_go", trials=12, deadline_ms=200)
    expect(page.locator("#lines")).to_contain_text("We stopped the game")
    check_page(page, "battery-stopped")
    trials = site.export()["trials"]
    assert (trials["stimulus"] == "carrot").sum() == 3
    assert trials["interrupted"].all()
    while tablet.look()["screen"] != "over":
        if page.locator("#talk").is_visible():
            tablet.go_on()
    assert site.export()["features"].drop(columns="participant").isna().all(axis=None)


def test_after_an_outage_nothing_is_lost_and_play_waits_for_the_players_word(site, serve, page):
    tablet, seen = start(page, serve, "flanker", trials=4)
    page.context.set_offline(True)
    tablet.play_trial(seen)
    ahead = tablet.look()
    assert ahead["position"] == "2"
    tablet.play_trial(ahead)
    expect(page.get_by_role("alert")).to_contain_text("cannot reach the server")
    page.wait_for_timeout(2100)
    page.context.set_offline(False)
    expect(page.locator("#lines")).to_contain_text("We stopped the game")
    tablet.play()
    trials = site.export()["trials"]
    assert trials["correct"].tolist() == [1, 1, 1, 1]
    assert trials["interrupted"].tolist()[:3] == [0, 0, 1]


def test_an_outage_while_a_picture_loads_is_announced_and_marked(site, serve, page):
    tablet, seen = start(page, serve, "eyes")
    page.route("**/image/*", lambda route: route.abort())
    tablet.play_trial(seen)
    expect(page.get_by_role("alert")).to_contain_text("cannot reach the server")
    page.evaluate("() => { const now = performance.now.bind(performance); performance.now = () => now() + 6000 }")
    page.unroute("**/image/*")
    expect(page.locator("#lines")).to_contain_text("We stopped the game")
    page.evaluate("delete performance.now")
    tablet.play()
    assert site.export()["trials"]["interrupted"].tolist()[:2] == [0, 1]


def test_a_balloon_that_is_played_again_is_no_first_attempt_and_enter_banks_after_a_tab(site, serve, page):
    tablet, _ = start(page, serve, "balloon", trials=2, max_pumps=40)
    for _ in range(3):
        tablet.press("pump")
    page.reload()
    for pumps in (9, 2):
        tablet.to_trial()
        page.get_by_role("button", name="Pump").focus()
        for value in ["pump"] * pumps + ["bank"]:
            tablet.press(value)
    tablet.play()
    export = site.export()
    assert export["trials"][["pumps", "attempt"]].to_numpy().tolist() == [[9, 2], [2, 1]]
    assert export["features"]["balloon_adjusted_pumps"].tolist() == [2]


def test_extra_taps_choose_nothing_and_space_skips_no_rules(site, serve, page):
    tap_on = """async () => {
      for (let taps = 0; taps < 12; taps++) {
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "1", bubbles: true }));
        await new Promise((resume) => setTimeout(resume, 40));
      }
    }"""
    tasks = {"point_subtraction": {"trials": 2, "practice": 0}}
    begin(page, serve(order=["point_subtraction", "tower"], tasks=tasks, feedback_ms=700))
    tablet = Tablet(page, "key")
    tablet.to_trial()
    page.evaluate(tap_on)
    assert tablet.look()["position"] == "2"
    tablet.press("protect")
    tablet.press("protect")
    assert tablet.look()["screen"] == "talk"
    page.keyboard.press("Space")
    assert tablet.look()["screen"] == "talk"
    assert site.export()["trials"]["response"].tolist() == ["grow", "protect"]


def test_practice_with_no_response_is_repeated_once_and_never_praised(site, serve, page):
    begin(page, serve(order=["flanker"], tasks={"flanker": {"practice": 2, "deadline_ms": 200}}))
    tablet = Tablet(page, "key")
    for expected in ("one more time", "That was just practice. Now play for real."):
        tablet.play(until=lambda seen: seen["screen"] == "demonstration")
        tablet.go_on()
        expect(page.locator("#lines")).to_contain_text(expected)
        expect(page.locator("#lines")).not_to_contain_text("Good work")
    assert site.export()["trials"]["practice_outcome"].fillna("").tolist() == ["", "repeated", "", "failed"]


def test_a_reload_keeps_the_news_that_practice_is_over_and_marks_no_trial(site, serve, page):
    tablet, seen = start(page, serve, "flanker", practice=1, trials=2)
    tablet.play_trial(seen)
    expect(page.locator("#lines")).to_contain_text("Good work")
    page.reload()
    expect(page.locator("#lines")).to_contain_text("Now play for real")
    tablet.play()
    trials = site.export()["trials"]
    assert trials["attempt"].tolist() == [1, 1, 1]
    assert trials["practice_outcome"][0] == "passed"
