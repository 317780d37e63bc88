"""Answers per second in Laybench and in oTree's live pages: one study, one client, alternating rounds.

python benchmarks/versus_otree.py [--participants 50] [--rounds 5] [--without-otree]

In a round, new participants enter, and then all answer their 53 trials with no pause. Only the answering is timed.
"""

import argparse
import asyncio
import sys
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks import otree_peer
from benchmarks.harness import conclude, cpu_seconds, hardware, launched, workers_memory
from tests.support.load import Record, Visitor, percentile
from tests.support.load_audit import acknowledged, answer_faults, faults
from tests.support.server import Server

WARM_UP_PARTICIPANTS = 6


class Round(NamedTuple):
    per_second: float
    p50: float
    p99: float
    server_ms: float
    client_ms: float

    def __str__(self) -> str:
        return (
            f"{self.per_second:6,.0f} answers/s, p50 {self.p50:4.0f} ms, p99 {self.p99:4.0f} ms, "
            f"CPU per answer: server {self.server_ms:.2f} ms, client {self.client_ms:.2f} ms"
        )


class Side:
    """A server, and everything that has been done to it."""

    def __init__(self, name: str, url: str, pid: int, visitor: type[Visitor], links: list[str]) -> None:
        self.name, self.url, self.pid, self.visitor, self.links = name, url, pid, visitor, links
        self.visitors: list[Visitor] = []
        self.rounds: list[Round] = []
        self.errors: Counter[str] = Counter()

    async def play(self, count: int) -> Round:
        record = Record()
        crowd = [self.visitor(self.url, self.links.pop(), record) for _ in range(count)]
        await asyncio.gather(*(visitor.enter() for visitor in crowd))
        server, client, start = cpu_seconds(self.pid), time.process_time(), time.perf_counter()
        await asyncio.gather(*(visitor.answer_all() for visitor in crowd))
        took, client, server = time.perf_counter() - start, time.process_time() - client, cpu_seconds(self.pid) - server
        for visitor in crowd:
            visitor.close()
        self.visitors += crowd
        self.errors += record.errors
        ms = record.ms["answer"]
        spread = percentile(ms, 50), percentile(ms, 99)
        return Round(len(ms) / took, *spread, 1000 * server / len(ms), 1000 * client / len(ms))

    @property
    def typical(self) -> Round:
        return Round(*map(median, zip(*self.rounds, strict=True)))


def compare(sides: list[Side], participants: int, rounds: int) -> None:
    for side in sides:
        asyncio.run(side.play(WARM_UP_PARTICIPANTS))
    for number in range(1, rounds + 1):
        for side in sides if number % 2 else reversed(sides):
            side.rounds.append(asyncio.run(side.play(participants)))
            print(f"Round {number}, {side.name + ':':9} {side.rounds[-1]}", flush=True)
    print(f"\nMedians of {rounds} rounds, with {participants} participants at once:")
    for side in sides:
        print(f"{side.name + ':':9} {side.typical}")
    if len(sides) == 2:
        ours, theirs = sides
        ratios = [a.per_second / b.per_second for a, b in zip(ours.rounds, theirs.rounds, strict=True)]
        print(
            f"Laybench takes {ours.typical.per_second / theirs.typical.per_second:.1f}x the answers per second of "
            f"oTree {otree_peer.VERSION} (round by round, {min(ratios):.1f}x to {max(ratios):.1f}x). "
            f"oTree uses {theirs.typical.server_ms / ours.typical.server_ms:.1f}x the CPU per answer."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--participants", type=int, default=50)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--without-otree", action="store_true", help="time Laybench alone, which takes seconds")
    options = parser.parse_args()
    everyone = WARM_UP_PARTICIPANTS + options.participants * options.rounds
    print(hardware(), flush=True)
    with ExitStack() as stack:
        site = stack.enter_context(launched(seats=max(800, everyone)))
        server = stack.enter_context(Server(site.folder, site.database_url))
        links = [site.prolific_link() for _ in range(everyone)]
        sides = [Side("Laybench", server.url, server.process.pid, Visitor, links)]
        if not options.without_otree:
            otree = stack.enter_context(otree_peer.serving(site.study.frozen))
            sides.append(Side("oTree", otree.url, otree.process.pid, otree_peer.LiveVisitor, otree.links(everyone)))
        compare(sides, options.participants, options.rounds)
        print(workers_memory(server))
        found = faults(site, sides[0].visitors) + sides[0].errors
        for side in sides[1:]:
            theirs = answer_faults(side.visitors, otree.stored_answers()) + side.errors
            found.update({f"in oTree, {fault}": count for fault, count in theirs.items()})
        counts = " and ".join(f"{acknowledged(side.visitors).total():,} in {side.name}" for side in sides)
        conclude(found, f"No request failed, and every acknowledged answer is stored once: {counts}.")


if __name__ == "__main__":
    main()
