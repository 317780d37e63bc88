"""What pages tell people who come back, who are not paid, or whose browser will not do."""

from playwright.sync_api import expect

from tests.support.pages import answer, at_trial, begin, check_page, press

OTHER_BONUS = {"richer": {"bonus": {"rule": "threshold", "amount": 9.0, "above": 0.5}}}
SAFARI_15 = """
delete AbortSignal.timeout;
delete HTMLFormElement.prototype.requestSubmit;
delete SubmitEvent.prototype.submitter;
delete Array.prototype.at;
delete Array.prototype.findLast;
delete Object.hasOwn;
delete window.structuredClone;
"""


def heading(page):
    return page.get_by_role("heading", level=1)


def test_a_volunteer_in_safari_15_is_promised_nothing_and_resumes_from_the_link(small, server, page):
    page.add_init_script(SAFARI_15)
    page.goto(server.link)
    press(page, "No, I do not consent")
    expect(heading(page)).to_have_text("Thank you for your time")
    assert page.context.cookies() == []
    page.goto(server.link)
    press(page, "I agree to take part")
    expect(page.get_by_text("There is no payment, and no bonus.")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("$")
    press(page, "Start")
    at_trial(page, 1)
    press(page, "Yes")
    expect(page.locator("#next")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("bonus")
    page.goto(server.link)
    check_page(page, "returning")
    page.get_by_role("link", name="That was me").click()
    at_trial(page, 2)
    assert len(small.export()["participants"]) == 1


def test_a_worker_returns_to_their_own_terms_and_finds_the_last_step_on_screen(site, page, request):
    debrief = "A long debrief.\n\n" * 30
    site.launch(debrief=debrief)
    link = request.getfixturevalue("server").url + site.prolific_link()
    page.goto(link)
    press(page, "I agree to take part")
    expect(heading(page)).to_have_text("How it works")
    site.launch(debrief=debrief, conditions=OTHER_BONUS)
    page.goto(link)
    expect(heading(page)).to_have_text("How it works")
    expect(page.locator("main")).not_to_contain_text("$9.00")

    site.enter(link[link.index("/s/") :]).finish()
    page.goto(link)
    expect(page.get_by_role("link", name="Return to Prolific")).to_be_in_viewport(ratio=1)
    check_page(page, "last-step")

    page.get_by_role("link", name="Withdraw").click()
    press(page, "Withdraw and delete my answers")
    expect(heading(page)).to_have_text("You have withdrawn")
    page.goto(link)
    expect(heading(page)).to_have_text("You have withdrawn")


def test_an_unfit_browser_is_shown_the_way_back_and_takes_no_seat(small, server, browser, context):
    link = server.url + small.prolific_link()
    lacking = context.new_page()
    lacking.add_init_script("delete Element.prototype.replaceChildren")
    unparsing = context.new_page()
    unparsing.route("**/loading.js", lambda route: route.fulfill(content_type="text/javascript", body="newer syntax"))
    with browser.new_context(java_script_enabled=False) as plain:
        scriptless = plain.new_page()
        for page in (lacking, unparsing, scriptless):
            page.goto(link, wait_until="commit")
            if page is scriptless:
                press(page, "I agree to take part")
            expect(heading(page)).to_have_text("This browser cannot run the study")
            expect(page.get_by_role("link", name="Return to Prolific")).to_be_visible()
    check_page(lacking, "old-browser")
    assert small.study.entries == 0


def test_a_script_error_is_not_called_a_lost_connection(small, server, context):
    page = context.new_page()
    begin(page, server.link)
    at_trial(page, 1)
    page.evaluate("window.fetch = undefined")
    press(page, "Yes")
    expect(page.locator("#broken")).to_contain_text("run into an error")
    expect(page.locator("#broken")).to_be_visible()
    expect(page.locator("#connection")).to_be_empty()
    check_page(page, "broken")
    page.get_by_role("link", name="Reload").click()
    answer(page, 1)
    at_trial(page, 2)
