"""How long an edit of the bundled study's vignette takes to reach the participant's screen, in Chromium.

python benchmarks/editing.py

The time runs from the keystroke, and so includes the pause before a save. The processor time is the server's and its
checker's. The first edit is left out, since it waits for the checker to start.
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.server import Server

EDITS = 10
TYPE_AND_WAIT = """async (word) => {
  const field = document.querySelector("[name='trial.vignette']");
  const shown = () => document.querySelector("#screen iframe:not(.arriving)")?.contentDocument.body?.innerText;
  const start = performance.now();
  field.value += ` ${word}`;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  while (!shown()?.includes(word)) await new Promise((resume) => setTimeout(resume, 10));
  return (performance.now() - start) / 1000;
}"""


def processor_seconds(server: Server) -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process(server.process.pid).children(recursive=True))


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), f"sqlite:///{folder}/editing.sqlite", WEB_CONCURRENCY="1", DASHBOARD_SECRET="") as server,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1440, "height": 1000})
        page.goto(re.findall(r"\S+/dashboard/login\S+", server.printed)[0])
        page.goto(f"{server.url}/dashboard/studies/recidivism/design")
        page.get_by_role("button", name="Use the bundled study's file").click()
        page.get_by_role("link", name="Trial", exact=True).click()
        page.locator("html.has-script [name='trial.vignette']").focus()
        page.evaluate(TYPE_AND_WAIT, "first")
        before = processor_seconds(server)
        seconds = [page.evaluate(TYPE_AND_WAIT, f"word{number}") for number in range(EDITS)]
        used = (processor_seconds(server) - before) / EDITS
    print(f"Median {median(seconds):.2f} s, longest {max(seconds):.2f} s, processor {used:.2f} s an edit.")
    print(f"Load on the machine: {psutil.getloadavg()[0]:.1f}, on {psutil.cpu_count()} cores.")


if __name__ == "__main__":
    main()
