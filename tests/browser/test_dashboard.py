import re
from zipfile import ZipFile

from playwright.sync_api import expect

from tests.support.dashboard import fail_the_catch, set_flags
from tests.support.pages import check_page, press
from tests.support.server import Server

SECRET = "a secret that is long enough"


def test_a_researcher_watches_and_steers_a_study_from_a_phone(small, page):
    with Server(small.folder, small.database_url, DASHBOARD_SECRET="", WEB_CONCURRENCY="1") as server:
        page.clock.install()
        page.goto(re.search(r"\S+/dashboard/login\S+", server.printed)[0])
        check_page(page, "dashboard-first-visit")
        page.get_by_role("link", name="small", exact=True).click()
        expect(page.locator("#figures")).to_contain_text("0 of 8")

        small.enter().finish()
        set_flags(small, small.enter(small.mturk_link()).finish(fail_the_catch), "fast")
        page.get_by_role("link", name="Valid", exact=True).focus()
        page.clock.fast_forward(30_000)
        expect(page.locator("#figures")).to_contain_text("1 of 8")
        expect(page.locator("#money")).to_contain_text("$12.00")
        expect(page.get_by_role("link", name="Valid", exact=True)).to_be_focused()

        page.context.set_offline(True)
        page.clock.fast_forward(30_000)
        expect(page.get_by_role("alert")).to_contain_text("No connection")
        check_page(page, "dashboard")
        page.context.set_offline(False)
        page.clock.fast_forward(30_000)
        expect(page.get_by_role("alert")).to_have_text("")

        page.get_by_role("link", name="Results").click()
        press(page, "Make the export")
        expect(page.get_by_role("status")).to_contain_text("This goes on if you leave the page")
        page.reload()
        with page.expect_download(timeout=90_000) as download:
            page.get_by_role("link", name="Download small.zip").click(timeout=90_000)
        assert "small/README.md" in ZipFile(download.value.path()).namelist()
        page.get_by_role("link", name="Overview").click()
        with page.expect_popup() as preview:
            press(page, "Preview detailed")
        expect(preview.value.locator(".test-run")).to_be_visible()
        preview.value.close()

        pause = page.get_by_role("button", name="Pause").bounding_box()
        press(page, "Pause")
        expect(page.locator("h1")).to_contain_text("Paused")
        page.mouse.click(pause["x"] + pause["width"] / 2, pause["y"] + pause["height"] / 2)  # a double click's end
        page.reload()
        expect(page.locator("h1")).to_contain_text("Paused")
        press(page, "Resume")
        page.get_by_role("link", name="Close").click()
        press(page, "Close the study")
        expect(page.locator("h1")).to_contain_text("Closed")

        page.get_by_role("link", name="Participants").click()
        page.get_by_role("searchbox").fill("a1worker")
        press(page, "Search")
        expect(page.locator("tbody tr")).to_contain_text(["implausibly fast"])
        expect(page.locator("#found")).to_have_text("1 participant")
        check_page(page, "dashboard-participants")
        press(page, "Sign out")
        expect(page.locator("main")).to_contain_text("laybench login")
        assert server.log.read_text() == ""


def test_a_deployment_signs_in_with_its_secret_and_an_open_page_notices_the_end(small, page):
    with Server(small.folder, small.database_url, DASHBOARD_SECRET=SECRET, WEB_CONCURRENCY="1") as server:
        assert SECRET not in server.printed and "code=" not in server.printed
        page.clock.install()
        page.goto(f"{server.url}/dashboard/studies/small")
        page.get_by_label("Secret").fill("a guess")
        press(page, "Sign in")
        expect(page.locator("#problem")).to_contain_text("not the secret")
        check_page(page, "dashboard-login")
        page.get_by_label("Secret").fill(SECRET)
        press(page, "Sign in")
        expect(page.locator("#updated")).to_contain_text("Updated")

        page.context.clear_cookies()
        page.clock.fast_forward(30_000)
        expect(page.get_by_label("Secret")).to_be_visible()
