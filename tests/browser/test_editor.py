"""A study is written in the browser, and goes from a workbook to its report with no command."""

import re
import tomllib

import openpyxl
from playwright.sync_api import expect

from tests.support.dashboard import login_link
from tests.support.editor import Author
from tests.support.pages import DESKTOP, PHONE, check_page, field, follow, press
from tests.support.recruiting import PAY_CALL, serve, take_part
from tests.support.studies import right_answer
from webapp.database.migrate import migrate

SECRET = "a secret that is long enough"


def screen(page):
    return page.frame_locator("#screen iframe:not(.arriving)")


def write_workbook(path):
    book = openpyxl.Workbook()
    book.active.append(["Loans of last year"])
    book.active.append([])
    book.active.append(["Loan ID", "Age", "Region", "Risk", "Defaulted"])
    for n in range(12):
        book.active.append([f"L{n}", 20 + n, "North" if n % 4 < 2 else "South", n + 1, "No" if n % 2 else "Yes"])
    book.save(path)
    return path


def test_from_a_workbook_to_a_paid_study_and_its_report(site, page, prolific, tmp_path):
    site.app.config["DASHBOARD_SECRET"] = SECRET
    site.name = "loans"
    with site.app.app_context():
        migrate()
    page.goto(f"{serve(site)}/dashboard/new")
    page.get_by_label("secret").fill(SECRET)
    page.keyboard.press("Enter")
    page.get_by_label("Name", exact=True).fill("loans")
    page.get_by_label("A table of cases", exact=True).set_input_files(write_workbook(tmp_path / "Loans 2026.xlsx"))
    check_page(page, "editor-new")
    press(page, "Start from this table")
    expect(page.get_by_label("Outcome")).to_have_value("Defaulted")
    page.get_by_label("Score").select_option("Risk")
    page.get_by_label("Group").select_option("Region")
    check_page(page, "editor-columns")
    press(page, "Write the study")

    field(page, "Vignette").fill("The borrower is aged ")
    press(page, "Age")
    expect(screen(page).locator("#vignette")).to_contain_text(re.compile(r"The borrower is aged \d\d"))
    check_page(page, "editor-trial")
    follow(page, "Conditions")
    page.get_by_label("Name of a new condition").fill("advised")
    press(page, "Add a condition")
    page.locator("[name='conditions.advised.advice']").select_option("before")
    page.locator("#choice-condition").select_option("advised")
    expect(screen(page).locator("#advice")).to_be_visible()
    check_page(page, "editor-conditions")
    follow(page, "Sample")
    field(page, "Target").fill("3")
    follow(page, "Pay and bonus")
    field(page, "Base pay").fill("1.50")
    field(page, "Rule").select_option("per_answer")
    field(page, "Correct").fill("0.10")
    expect(page.locator("#cost")).to_contain_text("6 valid participants: $9.00 in base pay, and $16.20")
    check_page(page, "editor-pay")
    follow(page, "Hypotheses")
    page.get_by_label("Name of a new hypothesis").fill("advice_helps")
    page.keyboard.press("Enter")
    field(page, "Expect").select_option("lower")
    check_page(page, "editor-hypotheses")

    follow(page, "Launch")
    page.get_by_role("button", name="Simulate to a report").click(timeout=120_000)
    expect(page.get_by_role("link", name="Open loans-rehearsal.html")).to_be_visible()
    press(page, "Write the protocol")
    expect(page.get_by_role("link", name="Open loans-protocol.html")).to_be_visible()
    check_page(page, "editor-launch")
    press(page, "Launch the study")
    follow(page, "Recruit participants")
    press(page, "Check places and cost")
    press(page, "Open the places")
    expect(page.get_by_role("status")).to_contain_text("Published")

    for _ in range(6):
        take_part(site, prolific, lambda vignette: "no" if "reading" in vignette else right_answer(vignette))
    follow(page, "Pay")
    press(page, "Check what is owed")
    press(page, "Confirm and pay")
    expect(page.get_by_role("status")).to_contain_text("paid $7.20 in bonuses to 6")
    assert prolific.count(PAY_CALL) == 1
    follow(page, "Results")
    page.get_by_role("button", name="Make the report").click(timeout=120_000)
    with page.expect_popup() as report:
        follow(page, "Open loans-report.html")
    expect(report.value.locator("body")).to_contain_text(re.compile("advice.helps", re.IGNORECASE))


def test_writing_keeps_the_focus_shows_problems_and_loses_nothing(site, page, context):
    author = Author(site).start_small()
    address = serve(site)
    page.set_viewport_size(DESKTOP)
    page.goto(address + login_link(site))
    page.goto(f"{address}{author.study}/design/trial")
    field(page, "Vignette").fill("Aged {{ agee }}")
    expect(page.locator("[id='field-trial.vignette-error']")).to_contain_text('Did you mean "age"?')
    check_page(page, "editor-problem")
    field(page, "Vignette").fill("Aged {{ age }}")
    expect(screen(page).locator("#vignette")).to_contain_text("Aged 2")
    page.keyboard.type(" today")
    expect(screen(page).locator("#vignette")).to_contain_text("today")
    expect(field(page, "Vignette")).to_be_focused()
    screen(page).locator("[data-answer=yes][aria-disabled=false]").click()
    expect(screen(page).locator("#feedback")).not_to_be_empty()

    context.set_offline(True)
    field(page, "Question").fill("Typed on a train?")
    expect(page.locator("#saving")).to_contain_text("Not saved")
    context.set_offline(False)
    expect(screen(page).locator("#question")).to_have_text("Typed on a train?")

    author.save("texts", {"title": "From another tab"})
    field(page, "Question").fill("Typed here?")
    expect(page.locator("#overtaken")).to_be_visible()
    assert "Typed here?" not in author.draft.text
    check_page(page, "editor-overtaken")
    press(page, "Save this page over theirs")
    follow(page, "Study file")
    keys = tomllib.loads(page.locator("#text").input_value())
    assert (keys["title"], keys["trial"]["question"]) == ("From another tab", "Typed here?")

    page.locator("#text").fill(author.draft.text.replace("minutes = 2", "minutes = two"))
    expect(page.locator("#listing .faulty")).to_have_text("minutes = two")
    page.set_viewport_size(PHONE)
    check_page(page, "editor-file")
    follow(page, "Uploads")
    check_page(page, "editor-uploads")


def test_a_refused_launch_leads_to_the_end_of_the_pilot(small, page, tmp_path):
    small.enter().finish()
    page.goto(serve(small) + login_link(small))
    follow(page, "Design")
    check_page(page, "editor-no-draft")
    page.get_by_label("Study file and its files").set_input_files(list((tmp_path / "study").iterdir()))
    press(page, "Upload")
    field(page, "Consent").fill("Other terms.")
    follow(page, "Launch")
    expect(page.locator("#launch")).to_contain_text("This launch would be refused")
    check_page(page, "editor-refused")
    follow(page, "End the pilot…")
    check_page(page, "editor-end-pilot")
    press(page, "Set 1 person aside")
    expect(page.locator("#launch")).to_contain_text('and is now "Other terms."')


def test_what_is_typed_before_the_script_arrives_is_saved(small, page, tmp_path):
    small.enter()
    page.goto(serve(small) + login_link(small))
    follow(page, "Design")
    page.get_by_label("Study file and its files").set_input_files(list((tmp_path / "study").iterdir()))
    held = []
    page.route("**/editor/page.js*", lambda route: held.append(route))
    page.get_by_role("button", name="Upload", exact=True).click(no_wait_after=True)
    page.locator("#draft").get_by_label("Consent", exact=True).fill("Typed early.")
    held[0].continue_()
    page.locator("html.has-script").wait_for()
    expect(page.locator("#saving")).to_have_text("Saved")
    page.unroute("**/editor/page.js*")
    follow(page, "Study file")
    assert "Typed early." in page.locator("#text").input_value()
