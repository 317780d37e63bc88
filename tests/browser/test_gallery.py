"""Each published design in Chromium, from its first page to its debrief."""

from contextlib import suppress

import pytest
from playwright.sync_api import TimeoutError as BrowserTimeout
from playwright.sync_api import expect

from tests.support.gallery import DESIGNS, reduced, write_example
from tests.support.pages import check_page, press
from tests.support.server import Server
from tests.support.site import Site
from webapp.participants.entry import start_preview

# The condition that has most to show, and something that only it shows.
TAKEN = {
    "probabilities": ("feedback", "Your accuracy"),
    "presentations": ("preselected", "The risk score puts the chance at"),
    "incentives": ("follow", "The program predicts"),
    "race-cues": ("picture", "Which of these describes you best?"),
    "anchoring": ("after", "Of 100 more predictions"),
    "highlights": ("marked-advised", "[highlighted:"),
    "contributions": ("bars", "A bar to the right"),
    "forcing": ("on-request", "It works that out as"),
    "delegation": ("confidence", "sure of its answer"),
    "aversion": ("watch", "What really happened"),
    "advisers": ("people", "other participants"),
    "transparency": ("four-clear", "Any flat"),
    "factorial": ("main", "A risk tool rates"),
}
MOST_PRESSES = 80
READY = "main form button, #trial [aria-disabled=false], #next, #send-asks"
# Counts what the page shows anew, so that the test can wait for each press to take effect.
MARK = "document.querySelector('h1').dataset.old = document.querySelector('main').innerText"
HAS_MOVED = "document.querySelector('h1')?.dataset.old !== document.querySelector('main')?.innerText"


@pytest.fixture(scope="module")
def gallery(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gallery")
    site = Site(folder, f"sqlite:///{folder}/laybench.sqlite")
    with Server(folder, site.database_url, WEB_CONCURRENCY="1") as server:
        yield site, server
    site.close()


def open_study(gallery, page, name, keys, condition):
    site, server = gallery
    site.launch(write_example(site.folder, name, keys))
    with site.app.app_context():
        page.goto(f"{server.url}/p/{start_preview(site.study, condition)}")


def fill_in(page):
    for group in page.locator("fieldset:has(input[type=radio]):visible").all():
        first = group.locator("input[type=radio]:visible").first
        if first.count() and first.is_enabled() and not group.locator(":checked").count():
            first.check()
    for box in page.locator("input.number:visible:enabled").all():
        box.fill("100")


def test_every_design_is_taken():
    assert sorted(TAKEN) == sorted(DESIGNS)


@pytest.mark.parametrize("name", TAKEN)
def test_a_person_takes_the_design(gallery, page, name):
    condition, expected = TAKEN[name]
    keys = reduced(name, size=4 if name in ("race-cues", "delegation", "incentives") else 2)
    keys.pop("catch", None)
    open_study(gallery, page, name, keys, condition)
    read = ""
    is_checked = False
    for _ in range(MOST_PRESSES):
        page.locator(f"{READY}, .earnings, h1:text('Thank')").locator("visible=true").first.wait_for()
        text = page.get_by_role("main").inner_text()
        read += text
        if " ".join(keys["debrief"].split()[:4]) in text:
            break
        if not is_checked and (expected in text and page.locator("#trial").count()):
            check_page(page, f"gallery-{name}")
            is_checked = True
        fill_in(page)
        page.evaluate(MARK)
        page.locator(f"{READY}, #offer[value=request]").locator("visible=true").first.click()
        with suppress(BrowserTimeout):  # a press that came between two screens is made again
            page.wait_for_function(f"() => {HAS_MOVED}", timeout=2000)
    else:
        pytest.fail(f"The study did not end. It shows: {text}")
    assert expected in read


def test_images_in_instructions_and_advice_are_loaded_before_they_are_shown(gallery, page):
    keys = reduced("race-cues", size=4) | {"name": "pictured"}
    keys["trial"]["instructions"] = "Some look like this: ![A drawing](portraits/Black-male.svg)"
    keys["conditions"]["word"] |= {"advice": "after", "explanation": "![A match](portraits/{{ race }}-{{ sex }}.svg)"}
    open_study(gallery, page, "race-cues", keys, "word")
    expect(page.get_by_alt_text("A drawing")).to_have_js_property("naturalWidth", 160)
    press(page, "Start")
    page.locator("[data-answer=yes][aria-disabled=false]").click()
    assert page.get_by_alt_text("A match").evaluate("image => image.naturalWidth") == 160
    check_page(page, "gallery-image-in-advice")
