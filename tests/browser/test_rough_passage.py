"""One worker meets every kind of dropped request, in one sitting, since a server takes seconds to start."""

from playwright.sync_api import expect

from tests.battery.studies import write_battery
from tests.support.pages import at_trial, begin, press


def lose_reply(route):
    route.fetch(max_redirects=0)
    route.abort()


def test_a_worker_gets_through_when_every_kind_of_request_fails_once(site, page, request):
    survey = [{"name": "method", "type": "number", "text": "How many?"}]  # a name that hides `form.method`
    survey += [{"name": f"more{number}", "type": "text", "text": "More?"} for number in range(5)]  # so that it scrolls
    site.launch(trial={"feedback": False}, survey=survey)
    link = request.getfixturevalue("server").url + site.prolific_link()
    page.clock.install()
    page.goto(link)
    page.route("**/s/**", lose_reply, times=1)
    press(page, "I agree to take part")
    expect(page).to_have_title("How it works – A small study")

    start = page.get_by_role("button", name="Start")
    page.wait_for_load_state()
    assert not start.evaluate(
        "b => b.dispatchEvent(new MouseEvent('click', {detail: 2, bubbles: true, cancelable: true}))"
    )
    for address in ("**/start", "**/scale.js"):
        page.route(address, lambda route: route.abort(), times=1)
    start.click()
    page.locator("#loading").wait_for(state="attached")
    page.wait_for_load_state()
    expect(page.get_by_role("button", name="Yes")).to_be_hidden()
    page.route("**/style.css", lambda route: route.abort(), times=2)
    page.clock.fast_forward(2000)
    at_trial(page, 1)
    expect(page.locator(".choices")).to_have_css("display", "grid")

    page.evaluate("heard = []; addEventListener('focusin', (event) => heard.push(event.target.textContent))")
    for position in range(1, 6):
        expect(page.locator("#progress-text")).to_contain_text(f" {position} of ")
        page.clock.run_for(400)
        at_trial(page, position)
        assert page.evaluate("heard") == [f"Question {seen} of 5" for seen in range(2, position + 1)]
        page.evaluate("document.body.style.minHeight = '200vh'; scrollTo(0, 50)")
        page.keyboard.press("y")

    page.get_by_label("How many?").wait_for()
    assert page.evaluate("scrollY") == 0
    page.get_by_label("How many?").fill("3")
    page.keyboard.press("Enter")
    page.get_by_label("How many?").fill("34")
    page.route("**/survey", lambda route: route.abort(), times=1)
    press(page, "Continue")
    expect(page.get_by_text("so that you get credit")).to_be_visible()
    assert site.export()["participants"]["survey_method"].astype(float).tolist() == [34]

    page.goto(f"{page.url}/survey")
    expect(page.locator(".code")).to_be_visible()
    page.goto(link)
    expect(page.locator(".code")).to_be_visible()


def test_a_battery_waits_for_its_styles_ignores_a_held_key_and_fits_a_phone_on_its_side(site, page, request):
    site.launch(write_battery(site.folder, order=["stroop"]))
    page.set_viewport_size({"width": 640, "height": 330})
    page.route("**/battery.css", lambda route: route.abort(), times=2)
    begin(page, request.getfixturevalue("server").url + site.volunteer_link())
    ready = page.locator("#onward[aria-disabled=false]")
    ready.wait_for()
    assert page.locator("#battery").evaluate("root => getComputedStyle(root).display") == "flex"
    for _ in range(2):
        page.keyboard.down("Enter")
        page.wait_for_timeout(50)
        ready.wait_for()
        expect(page.locator("#battery")).to_have_attribute("data-screen", "demonstration")
    ready.click()
    page.locator("[data-awaiting]").wait_for()
    for part in ("#scene", "#controls", "#message"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
