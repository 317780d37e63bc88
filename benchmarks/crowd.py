"""A study opens: everyone arrives within a minute, and answers at the pace of real workers.

python benchmarks/crowd.py [--participants 2000] [--arrival 60] [--seconds 75] [--stored 8000] [--idle 200] [--postgres]
                           [--busy-only]

The first run has an empty study with a seat for each. The second has as many free seats and the same traffic, beside
idle connections, an open dashboard, and one export after another of the participants already stored.
"""

import argparse
import asyncio
import resource
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing, suppress
from itertools import chain, cycle
from pathlib import Path
from threading import Event

import httpx

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.harness import (
    DASHBOARD,
    conclude,
    cpu_seconds,
    export_command,
    fill,
    hardware,
    latencies,
    launched,
    login_link,
    workers_memory,
)
from tests.support.dashboard import made_file
from tests.support.load import BROKEN, JSON, Connection, Record, Refused, Visitor
from tests.support.load_audit import faults
from tests.support.server import Server
from tests.support.site import Site

PACE_SECONDS, REFRESH_SECONDS, GRACE_SECONDS = 7, 3, 60
POST = f"POST /p/{'0' * 32}/answers HTTP/1.1\r\nHost: 127.0.0.1\r\n{JSON}"
STALLS = ("", POST, "", POST + 'Content-Length: 80\r\n\r\n{"position": ')  # silence, half a head, and half a body


async def take_part(visitor: Visitor, arrival: float, until: float) -> None:
    await asyncio.sleep(visitor.random.uniform(0, arrival))
    with suppress(Refused):  # the record has counted it
        await visitor.enter()
        while visitor.trial:
            pause = PACE_SECONDS * visitor.random.uniform(0.5, 1.5)
            if time.monotonic() + pause > until:
                break
            await asyncio.sleep(pause)
            await visitor.answer()


async def stall(url: str, sent: str) -> None:
    """Hold a connection, and open another whenever the server gives up on it."""
    with closing(Connection(url)) as connection:
        while True:
            with suppress(*BROKEN):
                await connection.open()
                connection.writer.write(sent.encode())
                await connection.reader.read()
            await asyncio.sleep(0.1)


def watch(browser: httpx.Client, over: Event) -> str:
    ms = []
    while not ms or not over.wait(REFRESH_SECONDS):
        ms.append(1000 * browser.get(DASHBOARD).raise_for_status().elapsed.total_seconds())
    return f"The dashboard refreshed {len(ms)} times: {latencies(ms)}"


def export(site: Site, browser: httpx.Client, over: Event) -> str:
    """By the command and from the dashboard, in turn."""
    done = []
    for way in cycle(("command", "download")):
        start = time.perf_counter()
        if way == "command":
            subprocess.run(export_command(site), check=True, capture_output=True)
        else:
            assert made_file(browser, f"{DASHBOARD}/export", "recidivism.zip").content[:2] == b"PK"
        done.append(f"{way} {time.perf_counter() - start:.0f} s")
        if over.is_set():
            break
    return f"Exports: {', '.join(done)}"


async def traffic(visitors: list[Visitor], options: argparse.Namespace) -> None:
    until = time.monotonic() + options.seconds
    try:
        async with asyncio.timeout(max(options.seconds, options.arrival) + GRACE_SECONDS):
            await asyncio.gather(*(take_part(visitor, options.arrival, until) for visitor in visitors))
    except TimeoutError:
        visitors[0].record.errors["runs that ended with participants still waiting"] += 1
    for visitor in visitors:
        visitor.close()


async def disturbed_traffic(site: Site, server: Server, visitors: list[Visitor], options: argparse.Namespace) -> None:
    with httpx.Client(base_url=server.url, trust_env=False, timeout=600) as browser:
        browser.get(login_link(server))
        over = Event()
        idle = [asyncio.create_task(stall(server.url, STALLS[n % len(STALLS)])) for n in range(options.idle)]
        beside = asyncio.gather(asyncio.to_thread(watch, browser, over), asyncio.to_thread(export, site, browser, over))
        try:
            await traffic(visitors, options)
        finally:
            over.set()
            for task in idle:
                task.cancel()
        for line in await beside:
            print(f"  {line}")


def run(options: argparse.Namespace, *, disturbed: bool) -> Counter[str]:
    stored, record = options.stored if disturbed else 0, Record()
    with launched(seats=options.participants + stored, postgres=options.postgres) as site:
        if stored:
            fill(site, stored)
        with Server(site.folder, site.database_url) as server:
            soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)  # the server has started with the usual limit
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2 * options.participants + options.idle + 100), hard))
            beside = f"beside {options.idle} idle connections, a dashboard and exports" if disturbed else "alone"
            print(f"{options.participants:,} participants for {options.seconds:g} s, {beside}:", flush=True)
            visitors = [Visitor(server.url, site.prolific_link(), record) for _ in range(options.participants)]
            served, driven = cpu_seconds(server.process.pid), time.process_time()
            asyncio.run(disturbed_traffic(site, server, visitors, options) if disturbed else traffic(visitors, options))
            served, driven = cpu_seconds(server.process.pid) - served, time.process_time() - driven
            resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
            for kind, ms in {**record.ms, "all requests": list(chain(*record.ms.values()))}.items():
                print(f"  {kind + ':':14}{len(ms):7,}, {latencies(ms)}")
            print(f"  Errors: {record.errors.total()}. CPU: server {served:.0f} s, client {driven:.0f} s")
            print(f"  {workers_memory(server)}")
        return record.errors + faults(site, visitors, stored_before=stored)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--participants", type=int, default=2000)
    parser.add_argument("--arrival", type=float, default=60, help="seconds within which everyone arrives")
    parser.add_argument("--seconds", type=float, default=75, help="length of each run")
    parser.add_argument("--stored", type=int, default=8000, help="participants for the exports to write")
    parser.add_argument("--idle", type=int, default=200)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--busy-only", action="store_true", help="leave out the first run")
    options = parser.parse_args()
    print(hardware(), flush=True)
    found = Counter() if options.busy_only else run(options, disturbed=False)
    found += run(options, disturbed=True)
    conclude(found, "No request failed, and every acknowledged answer is stored once.")


if __name__ == "__main__":
    main()
