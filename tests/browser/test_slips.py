"""A researcher with no terminal runs a paid study, and slips at each step."""

from playwright.sync_api import expect

from tests.support.dashboard import login_link
from tests.support.pages import DESKTOP, check_page, field, follow, press
from tests.support.recruiting import PAY_CALL, serve, sums, take_part
from tests.support.tutorial import TABLE, TYPED
from webapp.database.migrate import migrate


def upload(page, content):
    page.get_by_label("Name", exact=True).fill("clinic")
    file = {"name": "cases.csv", "mimeType": "text/csv", "buffer": content}
    page.get_by_label("A table of cases", exact=True).set_input_files(file)
    page.get_by_role("button", name="Start from this table").dblclick()


def test_slips_on_the_way_to_a_paid_study_cost_nothing(site, page, context, prolific):
    site.name = "clinic"
    with site.app.app_context():
        migrate()
    context.set_default_timeout(120_000)
    page.set_viewport_size(DESKTOP)
    page.goto(serve(site) + login_link(site))
    follow(page, "New study")
    table = b"\n".join(TABLE.read_bytes().splitlines()[:9])
    upload(page, table.replace(b"Yes", b"Yse", 1))
    page.get_by_label("Outcome").select_option("Missed")
    press(page, "Write the study")
    expect(page.get_by_role("alert").filter(has_text="Yse")).to_be_visible()
    page.go_back()
    page.go_back()
    upload(page, table)
    page.get_by_label("Outcome").select_option("Age")
    press(page, "Write the study")
    field(page, "Vignette").wait_for()
    page.go_back()
    page.get_by_label("Outcome").select_option("Missed")
    check_page(page, "slips-columns")
    press(page, "Write the study afresh")

    follow(page, "Study file")
    text = page.locator("#text").input_value()
    page.locator("#text").fill(text.replace("feedback = true", "feedbak = true"))
    follow(page, "Launch")
    expect(page.locator("#check")).to_contain_text('Did you mean "feedback"?')
    expect(page.get_by_role("button", name="Launch the study")).to_have_count(0)
    page.go_back()
    page.locator("#text").fill(text)

    follow(page, "Sample")
    field(page, "Target").fill("2")
    follow(page, "Pay and bonus")
    field(page, "Rule").select_option("per_answer")
    field(page, "Correct").fill("0.10")
    follow(page, "Launch")
    page.get_by_role("button", name="Launch the study").dblclick()
    follow(page, "Recruit participants")
    expect(page.locator("main")).to_contain_text("The consent form has no email address")
    follow(page, "Design")
    field(page, "Consent").fill(TYPED["Consent"])
    follow(page, "Recruit")
    page.wait_for_url("**/recruit")  # the link waits for the save
    check_page(page, "slips-recruit")
    follow(page, "Review the changes")
    press(page, "Launch the changes")
    follow(page, "Recruit participants")
    press(page, "Check places and cost")
    page.get_by_role("button", name="Open the places").wait_for()
    second = context.new_page()
    second.goto(page.url)
    for tab in (page, second):
        press(tab, "Open the places")
        tab.get_by_role("status").filter(has_text="Published").wait_for()
    second.close()
    assert prolific.open_places == 2

    follow(page, "Pay")
    press(page, "Check what is owed")
    page.get_by_text("There is nothing to pay now.").wait_for()
    for _ in range(2):
        take_part(site, prolific, lambda vignette: "no")
        press(page, "Check again")
        press(page, "Confirm and pay")
        page.get_by_role("status").filter(has_text="in bonuses to 1").wait_for()
    assert prolific.count(PAY_CALL) == 2
    assert sums(site)[:3] == (0, 0, 0)
