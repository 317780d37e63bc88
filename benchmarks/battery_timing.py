"""How far the battery's response times are from the truth, in Chromium, and whether a planted effect comes back.

python benchmarks/battery_timing.py [--trials 96] [--jspsych FOLDER] [--gaps]

A script plays the flanker task in real time, by key and by touch, 60 ms slower on incongruent trials. The true time of
a trial runs from the moment that Chromium's Element Timing says that the stimulus was presented, which it rounds to
4 ms, to the moment on this script's own clock at which it sent the input. The battery uses neither. The delays of a
real screen and sensor are not measured. FOLDER is a node_modules that holds jspsych and
@jspsych/plugin-html-keyboard-response, which is then measured in the same way.

--gaps measures the gap between trials in place of that: from a press to the next trial's fixation spot, by the page's
own clock, with each request delayed by Chromium's network emulation. The bundled pauses are used, and a shorter gap.
"""

import argparse
import base64
import shutil
import sys
import time
from contextlib import closing
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.battery.studies import write_battery
from tests.battery.tablet import TABLET, Tablet
from tests.support.pages import begin
from tests.support.server import Server
from tests.support.site import Site
from webapp.paths import STATIC

PLANTED_MS = 60
EYE = """() => {
  window.seen = [];
  const played = ".school img:not([aria-hidden=true] *)";
  const mark = () => document.querySelector(played)?.setAttribute("elementtiming", "fish");
  new MutationObserver(mark).observe(document, { childList: true, subtree: true });
  new PerformanceObserver((list) => list.getEntries().forEach((entry) => {
    const fish = [...document.querySelectorAll(".school img")].map((image) => image.className);
    seen.push({ at: performance.timeOrigin + entry.renderTime, fish });
  })).observe({ type: "element" });
}"""
# The gap asked for, a request's usual delay, and the most that it strays either way. A new connection takes two trips.
CONNECTIONS = [(500, 0, 0), (500, 300, 0), (500, 600, 200), (150, 300, 100)]
QUICK_PLAYER = """() => {
  window.gaps = [];
  let pressed = null;
  const press = () => {
    pressed = performance.now();
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft", bubbles: true }));
  };
  const root = document.getElementById("battery");
  new MutationObserver(() => "awaiting" in root.dataset && setTimeout(press, 400))
    .observe(root, { attributeFilter: ["data-awaiting"] });
  new MutationObserver(() => pressed && document.querySelector(".spot") && gaps.push(performance.now() - pressed))
    .observe(document.getElementById("scene"), { childList: true });
}"""
JSPSYCH = """([count, fish]) => {
  const stimulus = `<div class="school">${`<img class="left" src="${fish}">`.repeat(5)}</div>`;
  window.jsPsych = initJsPsych();
  jsPsych.run(Array(count).fill({ type: jsPsychHtmlKeyboardResponse, stimulus, post_trial_gap: 250 }));
}"""


def respond(page: Page, by: str, count: int) -> list[float]:
    """Answer each trial after a planned time, and return the true times."""
    devtools, random, truths = page.context.new_cdp_session(page), Random(1), []
    for index in range(count):
        seen = page.wait_for_function("(index) => seen[index]", arg=index, polling=40).json_value()
        way = seen["fish"][2]
        box = page.locator(f"#controls [data-press={way}]").bounding_box() if by == "touch" else None
        planned = random.uniform(400, 417) + PLANTED_MS * (way != seen["fish"][0])
        time.sleep(max(0, (seen["at"] + planned) / 1000 - time.time()))
        now = time.time()
        if box:
            point = {"x": box["x"] + 40, "y": box["y"] + 40}
            devtools.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [point], "timestamp": now})
            devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        else:
            for kind in ("keyDown", "keyUp"):
                devtools.send("Input.dispatchKeyEvent", {"type": kind, "key": f"Arrow{way.title()}", "timestamp": now})
        truths.append(now * 1000 - seen["at"])
    return truths


def show(name: str, recorded: list[float], truths: list[float]) -> None:
    errors = [mine - truth for mine, truth in zip(recorded, truths, strict=True)]
    sizes, (low, middle, high) = list(map(abs, errors)), quantiles(errors)
    print(
        f"{name}: median size of error {median(sizes):.1f} ms, 95th percentile {quantiles(sizes, n=20)[-1]:.1f} ms; "
        f"signed median {middle:+.1f} ms, quartiles {low:+.1f} to {high:+.1f} ({len(errors)} trials)"
    )


def battery(page: Page, site: Site, url: str, by: str, count: int) -> None:
    flanker = {"trials": count, "practice": 0, "gap_ms": 150, "lead_ms": 100}
    site.launch(write_battery(site.folder, base={}, name=by, order=["flanker"], tasks={"flanker": flanker}))
    begin(page, url + site.volunteer_link())
    tablet = Tablet(page, by)
    tablet.play(until=lambda seen: seen["screen"] == "demonstration")
    page.evaluate(EYE)
    tablet.go_on()
    truths = respond(page, by, count)
    page.get_by_role("button", name="Continue").wait_for()
    export = site.export()
    show(f"Laybench by {by}", export["trials"]["rt_ms"].tolist(), truths)
    print(f"  planted {PLANTED_MS} ms, exported {export['features']['flanker_interference_ms'][0]:.1f} ms")


def gaps(page: Page, site: Site, url: str, connection: tuple[int, int, int], count: int) -> None:
    gap_ms, delay_ms, jitter_ms = connection
    tasks = {"flanker": {"trials": count + 1, "practice": 0, "gap_ms": gap_ms}}
    site.launch(write_battery(site.folder, base={}, name=f"gap{gap_ms}-{delay_ms}", order=["flanker"], tasks=tasks))
    begin(page, url + site.volunteer_link())
    tablet = Tablet(page, "key")
    tablet.play(until=lambda seen: seen["screen"] == "demonstration")
    page.evaluate(QUICK_PLAYER)
    tablet.go_on()
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    random = Random(1)
    unlimited = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
    for played in range(count):
        latency = delay_ms + random.uniform(-jitter_ms, jitter_ms)
        devtools.send("Network.emulateNetworkConditions", {"latency": latency, **unlimited})
        page.wait_for_function("(played) => gaps.length > played", arg=played, polling=40)
    measured = page.evaluate("gaps")
    page.get_by_role("button", name="Continue").wait_for()
    print(
        f"Gap of {gap_ms} ms, requests of {delay_ms} ± {jitter_ms} ms: median {median(measured):.0f} ms, "
        f"from {min(measured):.0f} to {max(measured):.0f}; {len(site.export()['trials'])} of {count + 1} trials stored"
    )


def jspsych(page: Page, modules: Path, count: int) -> None:
    for package in ("jspsych", "@jspsych/plugin-html-keyboard-response"):
        page.add_script_tag(path=modules / package / "dist" / "index.browser.js")
    fish = base64.b64encode((STATIC / "battery" / "art" / "fish.svg").read_bytes()).decode()
    page.evaluate(EYE)
    page.evaluate(JSPSYCH, [count, f"data:image/svg+xml;base64,{fish}"])
    truths = respond(page, "key", count)
    show("jsPsych by key", page.evaluate("jsPsych.data.get().select('rt').values"), truths)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=96)
    parser.add_argument("--jspsych", type=Path)
    parser.add_argument("--gaps", action="store_true")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        print("One frame at 60 Hz is 16.7 ms.")
        with closing(Site(Path(scratch), f"sqlite:///{scratch}/timing.sqlite")) as site:
            site.launch("battery")
            with Server(site.folder, site.database_url) as server:
                measure = gaps if options.gaps else battery
                for case in CONNECTIONS if options.gaps else ("key", "touch"):
                    with chromium.new_page(viewport=TABLET, has_touch=True) as page:
                        measure(page, site, server.url, case, options.trials)
        if options.jspsych:
            jspsych(chromium.new_page(viewport=TABLET), options.jspsych, options.trials)


if __name__ == "__main__":
    main()
