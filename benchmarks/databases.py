"""Entries and answers a second on PostgreSQL and on SQLite, in alternating rounds.

python benchmarks/databases.py [--clients 50] [--entries 400] [--rounds 3]

In a round, the clients send consent forms with no pause, each for a new participant. Then each client, as one
participant, answers 53 trials with no pause. CPU is the server's and PostgreSQL's together.
"""

import argparse
import asyncio
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Iterable
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.harness import conclude, cpu_seconds, hardware, launched, postgres_cpu_seconds
from tests.support.load import FORM, Connection, Record, Visitor, percentile
from tests.support.load_audit import faults
from tests.support.server import Server
from tests.support.site import Site

WARM_UP_CLIENTS = 8


class Rate(NamedTuple):
    per_second: float
    p99: float
    cpu_ms: float

    def __str__(self) -> str:
        return f"{self.per_second:6,.0f} a second, p99 {self.p99:4.0f} ms, CPU {self.cpu_ms:.2f} ms each"


class Side:
    def __init__(self, site: Site, server: Server) -> None:
        self.site = site
        self.server = server
        self.record = Record()
        self.visitors: list[Visitor] = []
        self.rates: dict[str, list[Rate]] = defaultdict(list)

    def newcomer(self) -> Visitor:
        self.visitors.append(Visitor(self.server.url, self.site.prolific_link(), self.record))
        return self.visitors[-1]

    def cpu_seconds(self) -> float:
        return cpu_seconds(self.server.process.pid) + postgres_cpu_seconds(self.site)

    async def timed(self, kind: str, clients: Iterable[Awaitable[None]]) -> None:
        self.record.ms.clear()
        cpu_before = self.cpu_seconds()
        start = time.perf_counter()
        await asyncio.gather(*clients)
        took = time.perf_counter() - start
        cpu = self.cpu_seconds() - cpu_before
        ms = self.record.ms[kind]
        self.rates[kind].append(Rate(len(ms) / took, percentile(ms, 99), 1000 * cpu / len(ms)))

    async def consent(self, connection: Connection, newcomers: list[Visitor]) -> None:
        while newcomers:
            visitor = newcomers.pop()
            reply = await visitor.fetch(
                "entry", visitor.link, "consent=yes", FORM, expect=(303,), connection=connection
            )
            visitor.address = reply.header(b"Location")

    async def play(self, clients: int, entries: int) -> None:
        crowd = [self.newcomer() for _ in range(clients)]
        await asyncio.gather(*(visitor.enter(with_files=False) for visitor in crowd))
        newcomers = [self.newcomer() for _ in range(entries)]
        await self.timed("entry", (self.consent(visitor.connection, newcomers) for visitor in crowd))
        await self.timed("answer", (visitor.answer_all() for visitor in crowd))
        for visitor in crowd:
            visitor.close()

    def typical(self, kind: str) -> Rate:
        return Rate(*map(median, zip(*self.rates[kind], strict=True)))


def compare(sqlite: Side, postgres: Side, options: argparse.Namespace) -> None:
    for side in (sqlite, postgres):
        asyncio.run(side.play(WARM_UP_CLIENTS, WARM_UP_CLIENTS))
        side.rates.clear()
    for number in range(options.rounds):
        for side in (postgres, sqlite) if number % 2 else (sqlite, postgres):
            asyncio.run(side.play(options.clients, options.entries))
    print(f"Medians of {options.rounds} rounds, with {options.clients} clients at once:")
    for kind, name in {"entry": "Entries", "answer": "Answers"}.items():
        share = postgres.typical(kind).per_second / sqlite.typical(kind).per_second
        print(f"{name}, SQLite:     {sqlite.typical(kind)}")
        print(f"{name}, PostgreSQL: {postgres.typical(kind)}, {share:.0%} of SQLite's rate")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--entries", type=int, default=400, help="in each round")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    everyone = 2 * WARM_UP_CLIENTS + options.rounds * (options.clients + options.entries)
    print(hardware(), flush=True)
    with ExitStack() as stack:
        sides = []
        for postgres in (False, True):
            site = stack.enter_context(launched(seats=everyone, postgres=postgres))
            sides.append(Side(site, stack.enter_context(Server(site.folder, site.database_url))))
        compare(*sides, options)
        found = sum((side.record.errors + faults(side.site, side.visitors) for side in sides), Counter())
        conclude(found, "No request failed, and every acknowledged answer is stored once.")


if __name__ == "__main__":
    main()
