import re

import pytest
from playwright.sync_api import expect

from tests.battery.tablet import TABLET, Tablet
from tests.support.pages import begin, check_page, press

UPRIGHT = {"width": 768, "height": 1024}
# Notes when each stimulus reached the screen, and any request made while one awaited its answer.
WITNESS = """
window.early = [];
const fetch_ = fetch;
fetch = (...request) => (document.querySelector("[data-awaiting]") && early.push(request[0]), fetch_(...request));
const note = () => document.querySelector(".school") && requestAnimationFrame((time) => (window.painted = time));
new MutationObserver(note).observe(document, { childList: true, subtree: true });
"""


@pytest.mark.parametrize("by", ["touch", "key"])
def test_all_seven_tasks_are_played_through_a_reload(site, serve, page, by):
    tablet, checked = Tablet(page, by), set()

    def check(seen):
        name = f"battery-{seen['task']}-{seen['screen']}"
        assert page.evaluate("document.documentElement.scrollHeight <= innerHeight"), name
        if by == "touch" and name not in checked and (seen["screen"] == "play" or seen["task"] == "flanker"):
            checked.add(name)
            check_page(page, name)

    page.set_viewport_size(TABLET if by == "touch" else UPRIGHT)
    page.emulate_media(reduced_motion="reduce" if by == "key" else "no-preference")
    begin(page, serve(tasks={"go_no_go": {"practice": 0}}))
    before = tablet.play(until=lambda seen: seen.get("position") == "24", on_screen=check)
    page.reload()
    assert tablet.play(until=lambda seen: seen["screen"] == "play") == before
    tablet.play(on_screen=check)
    press(page, "Continue")
    expect(page.get_by_role("main")).to_contain_text("Player 2 was a computer")

    export = site.export()
    trials, features = export["trials"], export["features"].iloc[0]
    assert trials["position"].tolist() == list(range(1, 28)) and set(trials["input"]) == {by}
    assert trials.query("resumed == 1")["position"].tolist() == [24] and not trials["hidden"].any()
    expected = {"flanker_accuracy": 1, "stroop_accuracy": 1, "tower_excess_moves": 0, "balloon_bursts": 1}
    expected |= {"go_no_go_commission_rate": 1, "go_no_go_omission_rate": 0, "point_subtraction_retaliation": 1}
    assert features[list(expected)].to_dict() == expected


def test_a_planted_flanker_effect_of_60_ms_comes_back(site, serve, page):
    """Each key is stamped with its planned time, as hardware stamps it, so a busy machine cannot blur the effect."""
    page.add_init_script(WITNESS)
    begin(page, serve(order=["flanker"], tasks={"flanker": {"trials": 8, "practice": 0}}))
    tablet, devtools, requests = Tablet(page, "key"), page.context.new_cdp_session(page), []
    page.on("request", lambda request: requests.append(request.url))
    for _ in range(8):
        fish = tablet.play(until=lambda seen: seen["screen"] == "play")["alts"]
        painted, known = page.evaluate("performance.timeOrigin + painted"), len(requests)
        page.wait_for_timeout(260)
        assert len(requests) == known and page.evaluate("early") == []
        key = {"key": f"Arrow{fish[2]}", "timestamp": (painted + 200 + 60 * (fish[2] != fish[0])) / 1000}
        devtools.send("Input.dispatchKeyEvent", {"type": "keyDown", **key})
    tablet.play()
    features = site.export()["features"].iloc[0]
    assert features["flanker_interference_ms"] == pytest.approx(60, abs=3)
    assert features["flanker_rt_ms"] == pytest.approx(230, abs=8)


def test_a_hidden_tab_a_missed_deadline_and_a_lost_connection_are_all_recorded(site, serve, page):
    set_hidden = """(value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }"""  # a headless browser never hides a tab by itself
    tasks = {"flanker": {"trials": 2, "practice": 0}, "go_no_go": {"trials": 2, "practice": 0, "deadline_ms": 200}}
    begin(page, serve(order=["flanker", "go_no_go"], tasks=tasks))
    tablet = Tablet(page, "touch")
    seen = tablet.play(until=lambda seen: seen["screen"] == "play")
    for value in (True, False):
        page.evaluate(set_hidden, value)
    page.context.set_offline(True)
    tablet.play_trial(seen)
    expect(page.get_by_role("alert")).to_contain_text("cannot reach the server")
    page.context.set_offline(False)
    expect(page.locator("#lines")).to_contain_text("We stopped the game")
    tablet.play(until=lambda seen: (seen["task"], seen["screen"]) == ("go_no_go", "demonstration"))
    tablet.go_on()
    expect(page.get_by_role("button", name="Continue")).to_be_visible()
    trials = site.export()["trials"]
    assert trials["hidden"].tolist() == [1, 0, 0, 0] and trials["rt_ms"].isna().tolist() == [False, False, True, True]
    assert trials[2:].set_index("stimulus")["correct"].to_dict() == {"carrot": 0, "eggplant": 1}


def test_a_task_is_read_aloud_on_request_demonstrated_and_practised_with_feedback(site, serve, page):
    page.add_init_script("window.said = []; speechSynthesis.speak = (line) => (said.push(line.text), line.onend());")
    begin(page, serve(order=["balloon"], feedback_ms=10_000))
    tablet = Tablet(page, "touch")
    tablet.look()
    assert page.evaluate("said") == []
    press(page, "Read to me")
    assert page.evaluate("said") == ["Balloons", *page.locator("#lines p").all_inner_texts()]
    tablet.go_on()
    expect(page.locator("#scene")).to_contain_text(re.compile("This balloon: [1-4]|You keep"))  # the hand has pumped
    tablet.go_on()
    tablet.play_trial(tablet.play(until=lambda seen: seen["screen"] == "play"))
    expect(page.get_by_role("status")).to_have_text("Those points are safe in the bank.")
    assert page.evaluate("said.slice(-2)")[0].startswith("Pump the balloon")
    assert site.export()["trials"][["practice", "pumps"]].to_numpy().tolist() == [[1, 2]]
