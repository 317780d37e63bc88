"""Rows per second of `laybench export` and of oTree's export of the same answers, and each one's peak memory.

python benchmarks/export_speed.py [--participants 800 8000] [--rounds 3]

Laybench is timed as a whole command, with its start and all its other files. oTree is timed as one request, for the
answers alone, to a server that is already running.
"""

import argparse
import csv
import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks import otree_peer
from benchmarks.harness import cpu_seconds, export_command, fill, hardware, launched, peak_mb
from tests.support.site import Site

# Linux counts a parent's memory in its child's peak, so the command is started by a process that has next to none.
MEASURED = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print([time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024])
"""
FILL_OTREE = """
WITH RECURSIVE trial(position) AS (VALUES (1) UNION ALL SELECT position + 1 FROM trial WHERE position < 53)
INSERT INTO recidivism_answer (player_id, position, case_id, is_catch, answer, outcome, rt_ms, hidden_ms, answered_at)
SELECT id, position, abs(random() % 9000), position > 50, random() > 0, random() > 0, 2000 + abs(random() % 9973), 0,
    1.7e9 + id * 1.009 + position * 7.001
FROM recidivism_player, trial ORDER BY id, position
"""
Cost = tuple[float, float, float]  # seconds, seconds of CPU, and peak MB


def export_ours(site: Site, rows: int) -> Cost:
    command = [sys.executable, "-S", "-c", MEASURED, *export_command(site)]
    cost = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    with (site.folder / "export/data/description-answers_data.csv").open(encoding="utf-8") as file:
        assert sum(1 for _ in csv.reader(file)) == rows + 1
    return tuple(cost)


def export_theirs(otree: otree_peer.Otree, rows: int) -> Cost:
    start, before = time.perf_counter(), cpu_seconds(otree.process.pid)
    reply = otree.client.get("/api/export_app_custom?app=recidivism").raise_for_status()
    cost = time.perf_counter() - start, cpu_seconds(otree.process.pid) - before, peak_mb(otree.process.pid)
    assert reply.content.count(b"\n") == rows + 1
    return cost


def compare(size: int, rounds: int) -> list[float]:
    """Laybench's rows per second, and oTree's."""
    with launched(seats=size) as site, otree_peer.serving(site.study.frozen) as otree:
        rows, speeds = fill(site, size), []
        otree.links(size, own_groups=False)
        otree.sql(FILL_OTREE)
        print(f"{size:,} participants and {rows:,} answers, medians of {rounds} rounds:", flush=True)
        costs = [(export_ours(site, rows), export_theirs(otree, rows)) for _ in range(rounds)]
    for name, own in zip(("Laybench:", "oTree:"), zip(*costs, strict=True), strict=True):
        took, cpu, peak = map(median, zip(*own, strict=True))
        speeds.append(rows / took)
        print(f"  {name:9} {took:5.2f} s ({cpu:.2f} s of CPU), {rows / took:7,.0f} rows/s, peak memory {peak:.0f} MB")
    print(f"  Laybench is {speeds[0] / speeds[1]:.1f}x as fast.")
    return speeds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--participants", type=int, nargs="+", default=[800, 8000])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    print(hardware(), flush=True)
    sizes = sorted(options.participants)
    ours, theirs = zip(*(compare(size, options.rounds) for size in sizes), strict=True)
    print(
        f"At {sizes[-1]:,} participants, Laybench exports {ours[-1] / max(theirs):.1f}x as fast per row "
        f"as oTree {otree_peer.VERSION} does at its best size."
    )


if __name__ == "__main__":
    main()
