import pandas as pd
from playwright.sync_api import expect

from tests.support.pages import at_trial, check_page, press


def test_a_person_takes_the_whole_bundled_study_on_a_phone(site, server, page):
    site.name, requests = "recidivism", []
    page.on("requestfinished", lambda request: requests.append(request))
    page.goto(server.url + site.prolific_link())
    check_page(page, "consent")
    press(page, "I agree to take part")
    page.wait_for_url("**/p/*")
    check_page(page, "instructions")
    press(page, "Start")
    at_trial(page, 1)
    sizes = [request.sizes() for request in requests]
    assert sum(size["responseBodySize"] + size["responseHeadersSize"] for size in sizes) < 50_000
    check_page(page, "trial")

    given = []
    for position in range(1, 54):
        page.wait_for_timeout(300)  # the guard against bounces, which Playwright's slowing polls would overshoot
        at_trial(page, position)
        text = page.locator("#vignette").inner_text()
        given.append("No" if "honeybee" in text or "no prior" in text else "Yes")
        button = page.get_by_role("button", name=given[-1], exact=True)
        [button.tap, button.click, lambda: page.keyboard.press(given[-1][0])][position % 3]()
        expect(page.get_by_role("status")).to_contain_text("$5.00" if position < 17 else "orrect")
        if position == 9:
            check_page(page, "feedback")
        expect(page.locator("#next")).to_be_focused()
        page.keyboard.press("Enter")

    page.get_by_label("25-34").check()
    check_page(page, "survey")
    press(page, "Continue")
    expect(page.get_by_role("link", name="Return to Prolific")).to_be_visible()
    check_page(page, "debrief")

    export = site.export()
    person, answers = export["participants"].iloc[0], export["answers"]
    assert answers["answer"].tolist() == [int(choice == "Yes") for choice in given]
    assert answers["is_catch"].sum() == 3 and (answers["rt_ms"] >= 250).all()
    assert pd.isna(person["exclusion"]) and person["survey_age"] == "25-34"
    assert person["bonus_cents"] == (500 if person["accuracy"] > 0.65 else 0)
    expect(page.locator(".earnings")).to_contain_text(f"${1 + person['bonus_cents'] / 100:.2f}")
    assert "report.html" in site.run("analyze")
