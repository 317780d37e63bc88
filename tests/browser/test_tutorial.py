"""The tutorial's steps in the browser. Set SCREENSHOTS to the full path of docs/images to renew its pictures."""

import os
import re
import tomllib
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from tests.support.dashboard import login_link
from tests.support.pages import DESKTOP, field, follow, press
from tests.support.recruiting import serve
from tests.support.tutorial import STUDY_FILE, TABLE, TYPED, send_volunteers
from webapp.database.migrate import migrate
from webapp.drafts.store import read_draft

JOB_MS = 180_000


def picture(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.evaluate("scrollTo(0, 0)")
        image = Image.open(BytesIO(page.screenshot())).convert("RGB")
        image.quantize(128, Image.Quantize.FASTOCTREE).save(Path(folder) / f"tutorial-{name}.png", optimize=True)


def is_part_of(part, whole):
    if isinstance(part, dict):
        return all(key in whole and is_part_of(value, whole[key]) for key, value in part.items())
    return part == whole


def write_the_study(page):
    follow(page, "New study")
    page.get_by_label("Name", exact=True).fill("clinic")
    page.get_by_label("A table of cases", exact=True).set_input_files(TABLE)
    press(page, "Start from this table")
    page.get_by_label("Score").select_option("Risk")
    page.get_by_label("Group").select_option("Clinic")
    picture(page, "columns")
    press(page, "Write the study")

    for label in ("Instructions", "Vignette", "Question"):
        field(page, label).fill(TYPED[label])
    screen = page.frame_locator("#screen iframe:not(.arriving)")
    expect(screen.locator("#question")).to_have_text(TYPED["Question"], timeout=JOB_MS)
    picture(page, "trial")
    follow(page, "Texts")
    for label in ("Title", "Consent"):
        field(page, label).fill(TYPED[label])

    follow(page, "Questions")
    page.locator("[name='catch[1].question']").fill(TYPED["Question"])

    follow(page, "Cases")
    field(page, "Cutoff").fill("7")
    follow(page, "Conditions")
    page.get_by_label("Name of a new condition").fill("advised")
    press(page, "Add a condition")
    page.locator("[name='conditions.advised.advice']").select_option("before")
    follow(page, "Hypotheses")
    page.get_by_label("Name of a new hypothesis").fill("advice_helps")
    press(page, "Add a hypothesis")
    field(page, "Expect").select_option("lower")


def test_the_tutorial_in_the_browser(site, page):
    with site.app.app_context():
        migrate()
    page.set_default_timeout(JOB_MS)
    page.set_viewport_size(DESKTOP)
    page.goto(serve(site) + login_link(site))
    write_the_study(page)

    follow(page, "Launch")
    press(page, "Simulate to a report")
    page.get_by_role("link", name="Open clinic-rehearsal.html").wait_for()
    picture(page, "launch")
    with site.app.app_context():
        written = tomllib.loads(read_draft("clinic").text)
    written["cases"]["table"] = "docs/" + written["cases"]["table"]
    assert is_part_of(STUDY_FILE, written), written

    press(page, "Launch the study")
    follow(page, "Recruit participants")
    expect(page.locator("main")).to_contain_text("/s/clinic/volunteer?key=")
    send_volunteers(site)
    follow(page, "Overview")
    picture(page, "pilot")

    follow(page, "Results")
    expect(page.locator("main")).to_contain_text("4 of 40 seats are filled")
    press(page, "Make the report")
    with page.expect_popup() as report:
        follow(page, "Open clinic-report.html")
    expect(report.value.locator("body")).to_contain_text(re.compile("advice.helps", re.IGNORECASE))
    report.value.set_viewport_size(DESKTOP)
    picture(report.value, "report")

    follow(page, "Launch")
    follow(page, "End the pilot…")
    press(page, "Set 4 people aside")
    follow(page, "Results")
    expect(page.locator("main")).to_contain_text("0 of 40 seats are filled")
