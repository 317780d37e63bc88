"""Every page of a running study, against the stand-in for Prolific."""

from playwright.sync_api import expect

from tests.support.dashboard import login_link
from tests.support.pages import check_page, follow, press
from tests.support.recruiting import PAY_CALL, serve, take_part


def test_a_study_is_recruited_paid_and_reported_with_no_command(small, page, prolific):
    page.goto(serve(small) + login_link(small))
    follow(page, "Recruit: small")
    press(page, "Check the address")
    expect(page.locator("main")).to_contain_text("This address reaches this server.")
    press(page, "Check places and cost")
    check_page(page, "dashboard-recruit")
    page.get_by_role("button", name="Open the places").dblclick()
    expect(page.get_by_role("status")).to_contain_text("Published")

    for _ in range(7):
        take_part(small, prolific)
    take_part(small, prolific, hand_in=False)
    follow(page, "Participants")
    page.get_by_text("Erase a worker, or every worker id").click()
    check_page(page, "dashboard-people")
    follow(page, "p00002")
    check_page(page, "dashboard-person")
    page.get_by_label("Reason").fill("Wrote that they had guessed <script>throw 1</script>")
    press(page, "Exclude")
    expect(page.locator("main")).to_contain_text("Excluded: By the researcher")
    press(page, "Erase their answers")
    check_page(page, "dashboard-confirm")
    follow(page, "Cancel")

    small.enter(small.mturk_link()).finish()
    follow(page, "Pay")
    press(page, "Check what is owed")
    check_page(page, "dashboard-pay")
    page.get_by_role("button", name="Confirm and pay").dblclick()
    expect(page.get_by_role("status")).to_contain_text("paid $35.00 in bonuses to 7")
    page.reload()
    assert prolific.count(PAY_CALL) == 1
    check_page(page, "dashboard-paid")
    follow(page, "Sheets of batch 1")
    check_page(page, "dashboard-sheets")

    follow(page, "Results")
    press(page, "Make a backup")
    page.get_by_role("button", name="Make the report").click(timeout=120_000)
    check_page(page, "dashboard-results")
    with page.expect_popup() as report:
        follow(page, "Open small-report.html")
    expect(report.value.locator("body")).to_contain_text("they had guessed <script>")
    assert report.value.evaluate("origin") == "null"
    follow(page, "Server")
    check_page(page, "dashboard-server")
