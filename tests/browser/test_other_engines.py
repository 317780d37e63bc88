"""A short study and a short battery, from consent to export, in the two engines that are not Chromium's."""

import os
from contextlib import closing

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.battery.studies import write_battery
from tests.battery.tablet import LOOK, Tablet
from tests.browser import drivers
from tests.support.server import Server
from tests.support.site import Site
from tests.support.studies import right_answer

SURVEY = [{"name": "hours", "text": "Hours?", "type": "number"}]


class Window:
    def __init__(self, driver):
        self.driver = driver

    def until(self, expression):
        script = f"return document.readyState === 'complete' && ({expression})"
        return WebDriverWait(self.driver, 30, poll_frequency=0.05).until(lambda driver: driver.execute_script(script))

    def find(self, selector):
        return self.until(f"document.querySelector({selector!r})")

    def click(self, selector):
        self.find(selector).click()

    def begin(self, link):
        self.driver.get(link)
        self.click("[name=consent][value=yes]")
        self.click("[action$='/start'] .primary")

    def keep_picture(self, name):
        if os.environ.get("SCREENSHOTS"):
            self.driver.save_screenshot(f"{os.environ['SCREENSHOTS']}/{name}-{self.driver.name}.png")


class MouseTablet(Tablet):
    """The player of the tests in Chromium, with this window's mouse."""

    def __init__(self, window):
        super().__init__(None, "touch")
        self.window = window

    def look(self):
        return self.window.until(f"({LOOK})()")

    def touch(self, selector):
        self.window.click(selector)

    def has(self, selector):
        return bool(self.window.driver.find_elements(By.CSS_SELECTOR, selector))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("engines")
    with closing(Site(folder, f"sqlite:///{folder}/laybench.sqlite")) as site:
        site.launch()
        yield site


@pytest.fixture(scope="module")
def server(site):
    with Server(site.folder, site.database_url, WEB_CONCURRENCY="1") as server:
        yield server


@pytest.fixture(scope="module", params=["firefox", "webkit"])
def window(request):
    with getattr(drivers, request.param)() as driver:
        driver.set_window_size(1100, 950)
        yield Window(driver)


def test_a_short_study(site, server, window):
    name = f"study{next(site.numbers)}"
    site.launch(name=name, survey=SURVEY, trial={"answer": "both", "scale": {"step": 1}})
    link = server.url + site.prolific_link()
    window.begin(link)
    for position in range(1, 6):
        window.until(f"document.getElementById('progress-text')?.textContent.includes(' {position} of ')")
        window.find("[data-answer][aria-disabled=false]")
        window.click("[type=range]")
        answer = right_answer(window.find("#vignette").text)
        if position % 2:
            window.click(f"[data-answer={answer}]")
        else:
            ActionChains(window.driver).send_keys(answer[0]).perform()
        window.find("#next:not([hidden])")
        window.keep_picture("feedback")
        if position == 3:
            window.driver.get(link)
        else:
            window.click("#next")
    window.find("[name=hours]").send_keys("2,5")
    window.click("[action$='/survey'] .primary")
    assert window.find(".code").text == site.study.completion_code

    export = site.export()
    person = export["participants"].iloc[0]
    assert export["answers"]["probability"].between(0.49, 0.51).all()
    assert person["accuracy"] == 1
    assert person["survey_hours"] == 2.5
    assert not {"translated", "copied", "pasted"} & set(str(person["flags"]).split())


def test_a_short_battery(site, server, window):
    site.launch(write_battery(site.folder, name=f"battery{next(site.numbers)}"))
    window.begin(server.url + site.volunteer_link())
    MouseTablet(window).play(on_screen=lambda seen: window.keep_picture(f"{seen['task']}-{seen['screen']}"))
    window.click("[action$='/survey'] .primary")
    window.until("document.querySelector('main').innerText.includes('Player 2 was a computer')")

    export = site.export()
    assert export["trials"]["task"].nunique() == 7
    assert set(export["trials"]["input"]) == {"mouse"}
    expected = {"flanker_accuracy": 1, "stroop_accuracy": 1, "tower_excess_moves": 0}
    assert export["features"].iloc[0][list(expected)].to_dict() == expected
