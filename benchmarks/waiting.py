"""How long people wait when more come than there are seats: python -m benchmarks.waiting

320 people arrive for 200 seats in a study of ten minutes, on a simulated clock, through the real routes.
"""

import heapq
from collections.abc import Iterator
from contextlib import chdir
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from tests.support.site import Person, Site
from tests.support.studies import right_answer, wrong_answer

ARRIVALS = 320
ASKS_EVERY_SECONDS = 10
TRIALS = 9


@dataclass
class Waits:
    """Minutes that each person waited."""

    admitted: list[float] = field(default_factory=list)
    released: list[float] = field(default_factory=list)
    turned_away: int = 0


def visit(site: Site, random: Random, waits: Waits, drop_out: float, careless: float) -> Iterator[float]:
    """One person, who yields the seconds until their next request."""
    link = site.prolific_link()
    waited = 0.0
    reply = site.consent(link)
    while reply.status_code == 202:
        yield ASKS_EVERY_SECONDS
        waited += ASKS_EVERY_SECONDS / 60
        reply = site.consent(link)
    if reply.status_code != 303:
        if waited:
            waits.released.append(waited)
        else:
            waits.turned_away += 1
        return
    if waited:
        waits.admitted.append(waited)
    person = Person(site.client(), reply.location)
    choose = wrong_answer if random.random() < careless else right_answer
    answers = random.randrange(TRIALS) if random.random() < drop_out else TRIALS
    seconds_each = random.uniform(7, 13) * 60 / TRIALS
    trial = person.trial()
    for _ in range(answers):
        yield seconds_each
        trial = person.answer(trial["position"], choose(trial["vignette"])).json["next"]


def run(seed: int, *, minutes_of_arrivals: float, drop_out: float, careless: float) -> Waits:
    random = Random(seed)
    waits = Waits()
    with TemporaryDirectory() as folder, chdir(folder):
        site = Site(Path(folder), f"sqlite:///{folder}/waiting.sqlite")
        site.launch(minutes=10, design={"block_size": 8}, trial={"target": 100})
        due = [
            (random.uniform(0, 60 * minutes_of_arrivals), number, visit(site, random, waits, drop_out, careless))
            for number in range(ARRIVALS)
        ]
        heapq.heapify(due)
        now = 0.0
        while due:
            time, number, person = heapq.heappop(due)
            site.wait((time - now) / 60)
            now = time
            pause = next(person, None)
            if pause is not None:
                heapq.heappush(due, (now + pause, number, person))
        site.close()
    return waits


def main() -> None:
    print("Arrivals over | Drop out | Careless | Waited, got in | Waited in vain | Longest wait | Told at once")
    for minutes, drop_out, careless in ((2, 0.2, 0.13), (10, 0.2, 0.13), (2, 0.05, 0.02), (10, 0.05, 0.02)):
        waits = run(1, minutes_of_arrivals=minutes, drop_out=drop_out, careless=careless)
        longest = max(waits.admitted + waits.released, default=0)
        print(
            f"{minutes} min | {drop_out:.0%} | {careless:.0%} | {len(waits.admitted)} | {len(waits.released)} | "
            f"{longest:.1f} min | {waits.turned_away}"
        )


if __name__ == "__main__":
    main()
