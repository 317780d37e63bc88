"""What entering and answering cost in a small study and in a large one, in alternating rounds.

python benchmarks/scale.py [--stored 500 50000] [--rounds 5] [--newcomers 20] [--postgres]

Everyone stored has 53 answers. Newcomers go one at a time, so that no request waits for another.
Entering runs from the consent page to the first trial, without static files. CPU leaves out PostgreSQL's own.
"""

import argparse
import asyncio
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.harness import conclude, cpu_seconds, fill, hardware, latencies, launched
from tests.support.load import Record, Visitor
from tests.support.load_audit import faults
from tests.support.server import Server
from tests.support.site import Site

WARM_UP_NEWCOMERS = 6


class Study:
    def __init__(self, site: Site, server: Server, stored: int) -> None:
        self.site, self.server, self.stored, self.record = site, server, stored, Record()
        self.visitors: list[Visitor] = []
        self.ms: dict[str, list[float]] = defaultdict(list)
        self.cpu: dict[str, float] = defaultdict(float)

    async def timed(self, name: str, actions: list[Callable[[], Awaitable[None]]]) -> None:
        before = cpu_seconds(self.server.process.pid)
        for action in actions:
            start = time.perf_counter()
            await action()
            self.ms[name].append(1000 * (time.perf_counter() - start))
        self.cpu[name] += cpu_seconds(self.server.process.pid) - before

    async def play(self, count: int) -> None:
        crowd = [Visitor(self.server.url, self.site.prolific_link(), self.record) for _ in range(count)]
        await self.timed("Entering", [lambda visitor=visitor: visitor.enter(with_files=False) for visitor in crowd])
        await self.timed("Answering", [visitor.answer for _ in range(crowd[0].trial["total"]) for visitor in crowd])
        for visitor in crowd:
            visitor.close()
        self.visitors += crowd

    def cpu_ms(self, name: str) -> float:
        return 1000 * self.cpu[name] / len(self.ms[name])


def compare(small: Study, large: Study, rounds: int, newcomers: int) -> None:
    for study in (small, large):
        asyncio.run(study.play(WARM_UP_NEWCOMERS))
        study.ms.clear()
        study.cpu.clear()
    for number in range(rounds):
        print(f"Round {number + 1} of {rounds}...", file=sys.stderr)
        for study in (large, small) if number % 2 else (small, large):
            asyncio.run(study.play(newcomers))
    for name in small.ms:
        print(f"{name}, {len(small.ms[name]):,} times in each study:")
        for study in (small, large):
            print(f"  {study.stored:6,} stored: {latencies(study.ms[name])}, server CPU {study.cpu_ms(name):.2f} ms")
        waited, worked = median(large.ms[name]) / median(small.ms[name]), large.cpu_ms(name) / small.cpu_ms(name)
        print(f"  The large study takes {waited:.2f}x the time, and {worked:.2f}x the CPU.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--stored", type=int, nargs=2, default=[500, 50_000], metavar=("FEW", "MANY"))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--newcomers", type=int, default=20, help="in each round")
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    print(hardware(), flush=True)
    with ExitStack() as stack:
        studies, newcomers = [], WARM_UP_NEWCOMERS + options.rounds * options.newcomers
        for stored in options.stored:
            site = stack.enter_context(launched(seats=stored + newcomers, postgres=options.postgres))
            fill(site, stored)
            studies.append(Study(site, stack.enter_context(Server(site.folder, site.database_url)), stored))
        compare(*studies, options.rounds, options.newcomers)
        found = sum((s.record.errors + faults(s.site, s.visitors, stored_before=s.stored) for s in studies), Counter())
        conclude(found, "No request failed, and every acknowledged answer is stored once.")


if __name__ == "__main__":
    main()
