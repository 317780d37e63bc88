"""What the dashboard costs on a large study, and whether participants notice it.

python benchmarks/dashboard.py [--participants 50000] [--with-answers 8000] [--postgres]
"""

import argparse
import csv
import io
import resource
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from zipfile import ZipFile

import httpx

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.harness import DASHBOARD, command, fill, latencies, launched, login_link, workers_memory
from tests.support.dashboard import made_file
from tests.support.server import Server


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def answer_times(site, server, while_):
    """One participant after another answers with no pause, for as long as `while_` runs."""
    times = []
    with ThreadPoolExecutor(1) as pool, httpx.Client(base_url=server.url, trust_env=False) as client:
        running = pool.submit(while_)
        while not running.done():
            address = client.post(site.prolific_link("preview", "preview"), data={"consent": "yes"}).headers["Location"]
            for position in range(1, 54):
                content = {"position": position, "answer": "yes", "rt_ms": 5200}
                times.append(
                    1000 * client.post(f"{address}/answers", json=content).raise_for_status().elapsed.total_seconds()
                )
        running.result()
    return latencies(times)


def measure(site, server, browser, size, stored_answers):
    browser.get(login_link(server))
    for path in ("", "/participants", "/participants?q=abc", "/participants?flag=any&page=50"):
        took = median(seconds(lambda path=path: browser.get(DASHBOARD + path).raise_for_status()) for _ in range(7))
        print(f"GET {DASHBOARD + path}: {1000 * took:.0f} ms")

    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    status = command(site, "status")
    took = median(seconds(lambda: subprocess.run(status, check=True, capture_output=True)) for _ in range(5))
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])
    print(f"status: {took:.2f} s ({used / 5:.2f} s of CPU)")

    def download():
        start = time.perf_counter()
        reply = made_file(browser, f"{DASHBOARD}/export", "recidivism.zip").raise_for_status()
        archives.append((time.perf_counter() - start, ZipFile(io.BytesIO(reply.content))))

    archives = []
    print("An answer, alone:", answer_times(site, server, lambda: time.sleep(3)))
    refreshes = answer_times(site, server, lambda: [browser.get(DASHBOARD) for _ in range(20)])
    print("An answer, beside a dashboard that refreshes with no pause:", refreshes)
    print("An answer, beside a download:", answer_times(site, server, download))
    took, archive = archives[0]
    for table, stored in (("participants", size), ("answers", stored_answers)):
        with io.TextIOWrapper(archive.open(f"recidivism/data/description-{table}_data.csv"), "utf-8") as file:
            assert sum(1 for _ in csv.DictReader(file)) == stored
    print(f"The download took {took:.1f} s, and holds all {size:,} participants and {stored_answers:,} answers")
    print(workers_memory(server))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=50_000)
    parser.add_argument("--with-answers", type=int, default=8000)
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    with launched(seats=options.participants, postgres=options.postgres) as site:
        stored_answers = fill(site, options.participants, options.with_answers)
        with (
            Server(site.folder, site.database_url) as server,
            httpx.Client(base_url=server.url, trust_env=False, timeout=600) as browser,
        ):
            measure(site, server, browser, options.participants, stored_answers)


if __name__ == "__main__":
    main()
