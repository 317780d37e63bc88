"""What people tap and type is what is stored."""

from playwright.sync_api import expect

from tests.support.pages import at_trial, begin, check_page, press

SURVEY = [
    {"name": "trust", "text": "Trust?", "type": "scale", "low": 1, "high": 7, "high_label": "Completely"},
    {
        "name": "eleven",
        "text": "Mood?",
        "type": "scale",
        "low": 0,
        "high": 10,
        "low_label": "Low",
        "high_label": "High",
    },
    {"name": "long", "text": "Age?", "type": "scale", "low": 0, "high": 20, "low_label": "Low", "high_label": "High"},
    {"name": "hours", "text": "Hours?", "type": "number", "low": 0, "high": 2000},
    {"name": "why", "text": "Why?", "type": "text"},
]


def swipe(page, start, across=0, down=0):
    touch = page.context.new_cdp_session(page)
    for step in range(9):
        point = {"x": start["x"] + across * step / 8, "y": start["y"] + down * step / 8}
        touch.send("Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_slider_takes_taps_and_drags_but_no_scroll_from_right_to_left(site, page, request):
    site.launch(language="he", trial={"answer": "probability", "scale": {"step": 1}})
    begin(page, request.getfixturevalue("server").link)
    at_trial(page, 1)
    expect(page.locator("html")).to_have_attribute("dir", "rtl")
    page.evaluate("document.body.style.minHeight = '200vh'")
    slider = page.get_by_role("slider")
    chosen = page.locator("#scale-value")

    def point(share):
        box = slider.bounding_box()
        return {"x": box["x"] + share * box["width"], "y": box["y"] + box["height"] / 2}

    slider.tap()
    expect(chosen).to_have_text("50%")
    swipe(page, point(0.5), across=-170)
    expect(chosen).to_have_text("100%")
    press(page, "Submit")
    press(page, "Next")
    at_trial(page, 2)
    swipe(page, point(0.8), down=-80)
    page.wait_for_function("() => scrollY > 0")
    expect(chosen).to_have_text("Choose a point on the line")
    slider.click()
    expect(chosen).to_have_text("50%")


def test_keys_numbers_and_ratings_are_read_as_meant_and_shortcuts_are_flagged(site, page, request):
    site.launch(title="שלום", catch=None, survey=SURVEY, review={"exclude": ["pasted"]})
    link = site.prolific_link()
    begin(page, request.getfixturevalue("server").url + link)
    at_trial(page, 1)
    expect(page.locator("html")).to_have_attribute("dir", "ltr")
    expect(page.locator("html")).to_have_attribute("translate", "no")
    page.mouse.click(180, 720)
    keys = page.context.new_cdp_session(page)
    keys.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": "т", "code": "KeyN"})
    press(page, "Next")
    assert site.export()["participants"]["flags"].tolist() == ["automated"]

    at_trial(page, 2)
    page.locator("#vignette").select_text()
    page.keyboard.press("Control+c")
    page.evaluate("document.documentElement.lang = 'de'")
    page.evaluate("document.documentElement.lang = 'en'")
    press(page, "Yes")
    expect(page.locator("#next")).to_be_visible()
    site.enter(link).answer_all()
    page.reload()

    for name in ("trust", "eleven"):
        assert len({radio.bounding_box()["y"] for radio in page.locator(f".points [name={name}]").all()}) == 1
    label = page.get_by_text("Completely").bounding_box()
    seven = page.locator("[name=trust][value='7']").bounding_box()
    assert label["x"] < seven["x"] < label["x"] + label["width"]
    page.get_by_label("Hours?").fill("1,250")
    page.get_by_label("Why?").press("Control+v")
    press(page, "Continue")
    expect(page.get_by_text("no separator between thousands")).to_be_visible()
    expect(page.get_by_label("Hours?")).to_be_focused()
    check_page(page, "ratings")
    page.get_by_label("Hours?").fill("2,5")
    press(page, "Continue")
    expect(page.locator(".code")).to_be_visible()

    export = site.export()
    person = export["participants"].iloc[0]
    assert export["answers"]["answer"].tolist()[:2] == [0, 1]
    assert person["survey_hours"] == 2.5
    assert {"translated", "copied", "pasted"} <= set(person["flags"].split())
    assert person["exclusion"] == "flagged_pasted"
