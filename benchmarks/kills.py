"""Kill the whole server at random moments under load, and then look for every answer that it acknowledged.

python benchmarks/kills.py [--kills 50] [--participants 50] [--seed 1] [--postgres]

Participants answer with no pause and retry as static/send.js does. A newcomer replaces each finisher, so kills also
strike entering and finishing. SIGKILL ends the server's processes, but not PostgreSQL or the system's disk cache.
"""

import argparse
import asyncio
import sys
import time
from contextlib import closing
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.harness import conclude, hardware, launched
from tests.support.load import Record, Visitor
from tests.support.load_audit import acknowledged, faults
from tests.support.postgres import free_port
from tests.support.server import Server
from tests.support.site import Site

SEATS = 20_000
PATIENCE_SECONDS = 120


class Siege:
    def __init__(self, site: Site, participants: int) -> None:
        self.site, self.participants, self.port, self.record = site, participants, free_port(), Record()
        self.visitors: list[Visitor] = []
        self.back: set[int] = set()  # the places that have had an answer taken since the last kill
        self.is_over = False

    async def occupy(self, place: int) -> None:
        while not self.is_over:
            with closing(Visitor(f"http://127.0.0.1:{self.port}", self.site.prolific_link(), self.record)) as visitor:
                self.visitors.append(visitor)
                await visitor.enter(with_files=False)
                while visitor.trial:
                    await visitor.answer()
                    self.back.add(place)

    async def start(self) -> Server:
        return await asyncio.to_thread(Server, self.site.folder, self.site.database_url, port=self.port)

    async def run(self, kills: int, random: Random) -> None:
        async with asyncio.TaskGroup() as group:
            places = [group.create_task(self.occupy(place)) for place in range(self.participants)]
            for number in range(1, kills + 1):
                with await self.start():  # the end of this block sends SIGKILL to the server's process group
                    self.back.clear()
                    async with asyncio.timeout(PATIENCE_SECONDS):
                        while len(self.back) < self.participants / 2:
                            await asyncio.sleep(0.02)
                    await asyncio.sleep(random.uniform(0, 0.5))
                answers = len(self.record.ms["answer"])
                print(f"Kill {number} of {kills}: {len(self.back)} answering, {answers:,} answers", file=sys.stderr)
            self.is_over = True
            with await self.start():
                await asyncio.wait_for(asyncio.gather(*places), PATIENCE_SECONDS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--participants", type=int, default=50, help="at once")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    print(hardware(), flush=True)
    with launched(seats=SEATS, postgres=options.postgres) as site:
        siege, start = Siege(site, options.participants), time.perf_counter()
        asyncio.run(siege.run(options.kills, Random(options.seed)))
        print(
            f"After {options.kills} kills in {time.perf_counter() - start:.0f} s, all {len(siege.visitors):,} "
            f"participants finished by themselves, with {acknowledged(siege.visitors).total():,} answers acknowledged."
        )
        print("Attempts retried:", ", ".join(f"{cause} {count:,}" for cause, count in siege.record.errors.items()))
        conclude(faults(site, siege.visitors), "Each answer is stored exactly once, and every counter fits the rows.")


if __name__ == "__main__":
    main()
