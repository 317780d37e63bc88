"""What a draw for each person costs at entry, beside fixed blocks, and how evenly it covers the cases.

    python benchmarks/draws.py

Each study fills in this process on SQLite, with 200 people at work at a time, of whom one in five drops out. Times are
of the processor. People are marked as finished without answering, since only their entry is timed.
"""

import tempfile
import time
from collections import Counter, deque
from pathlib import Path
from random import Random
from statistics import mean

from webapp import create_app
from webapp.database import write
from webapp.database.migrate import migrate
from webapp.judgments.step import Trials
from webapp.launch import launch
from webapp.participants import entry, records
from webapp.recruiters.base import Arrival
from webapp.studies.checking import check_study
from webapp.studies.store import Study
from webapp.studies.timelines import read_timeline
from webapp.studyfile.assets import Uploads

AT_WORK = 200
DROP_OUT_SHARE = 0.2
BLOCK_SIZE = 50
SIZES = [(2, 1000, 400), (50, 1000, 4000)]  # conditions, cases and valid finishers


def launched(draw: str, conditions: int, cases: int, people: int) -> Study:
    blocks = 1 if draw == "per_person" else cases // BLOCK_SIZE
    trial = {"instructions": "Go.", "vignette": "Aged {{ age }}.", "question": "Will it?", "outcome": "happened"}
    keys = {
        "title": "Draws",
        "minutes": 10,
        "consent": "Agree.",
        "cases": {"table": "cases.csv"},
        "design": {"draw": draw, "block_size": BLOCK_SIZE},
        "trial": {**trial, "target": people // conditions // blocks},
        "conditions": {f"arm{number}": {"question": f"Will it ({number})?"} for number in range(conditions)},
    }
    table = "age,happened\n" + "".join(f"{20 + number % 41},{number % 2}\n" for number in range(cases))
    frozen, problems = check_study(keys, Uploads({"cases.csv": table.encode()}))
    if frozen is None:
        raise SystemExit(problems)
    return launch(frozen)


def fill(study: Study) -> tuple[list[float], Counter[tuple[str, int]]]:
    """The seconds that each entry took, and the valid answers to each case in each condition."""
    random = Random(1)
    seconds: list[float] = []
    seen: Counter[tuple[str, int]] = Counter()
    at_work: deque[str] = deque()
    free = sum(cell.target for cell in study.frozen.cells())
    while free or at_work:
        if free and len(at_work) < AT_WORK:
            start = time.process_time()
            token = entry.enter(study, "link", Arrival(worker_id=f"w{len(seconds)}"), visit="", address="")
            seconds.append(time.process_time() - start)
            if token is None:
                raise SystemExit("Someone was left without a seat.")
            at_work.append(token)
            free -= 1
            continue
        with write() as connection:
            person = records.by_token(connection, at_work.popleft(), lock=True)
            if random.random() < DROP_OUT_SHARE:
                records.change(connection, person, seated=False)
                free += 1
                continue
            records.store(connection, [records.Change(person, records.finished(connection, person, bonus_cents=0))])
        steps = [step for step in read_timeline(person.timeline).steps if isinstance(step, Trials)]
        seen.update((person.condition, drawn.place) for step in steps for drawn in step.cases)
    return seconds, seen


def main() -> None:
    for conditions, cases, people in SIZES:
        for draw in ("blocks", "per_person"):
            with tempfile.TemporaryDirectory() as folder:
                url = f"sqlite:///{Path(folder) / 'draws.sqlite'}"
                with create_app({"SQLALCHEMY_DATABASE_URI": url, "DURABLE": False, "RANDOM": Random(1)}).app_context():
                    migrate()
                    seconds, seen = fill(launched(draw, conditions, cases, people))
            fewest = min(seen.values()) if len(seen) == conditions * cases else 0
            print(
                f"{conditions} conditions, {cases:,} cases, {people:,} people, {draw}: "
                f"{1000 * mean(seconds):.1f} ms an entry; {fewest} to {max(seen.values())} answers a case",
                flush=True,
            )


if __name__ == "__main__":
    main()
