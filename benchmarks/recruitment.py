"""Recruit and pay the bundled study on the stand-in for Prolific, with drop-out, slow readers and late returns.

python benchmarks/recruitment.py [--seeds 3] [--ledger 50000]
"""

import argparse
import os
import shutil
import sys
import time
from contextlib import chdir, contextmanager
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1]))

from sqlalchemy import insert, select

from tests.support.prolific import Prolific
from tests.support.recruiting import counts, pay, run_recruitment, sums
from tests.support.site import Site, prolific_id
from webapp.database import write
from webapp.database.tables import participants, workers
from webapp.studies.file import bundled_studies


@contextmanager
def new_site():
    with TemporaryDirectory() as folder, chdir(folder):
        site = Site(Path(folder), f"sqlite:///{folder}/instance/laybench.sqlite")
        yield site
        site.close()


def timed(label, call):
    wall = time.perf_counter()
    cpu = time.process_time()
    call()
    print(f"  {label}: {time.perf_counter() - wall:.2f} s, CPU {time.process_time() - cpu:.2f} s")


def recruitment(seed):
    with new_site() as site, Prolific() as prolific:
        os.environ.update(prolific.environment)
        shutil.copytree(bundled_studies()["recidivism"].parent, "stimuli")
        file = Path("stimuli/recidivism.toml")
        random = Random(seed)
        file.write_text(file.read_text().replace("base = 1.00", "base = 2.00"))  # Prolific refuses the paper's pay
        site.launch(file)
        catches = {catch.question: catch.answer for catch in site.study.frozen.spec.catch}

        def choose(trial, is_careless):
            right = catches.get(trial["question"])
            if right:
                return {"yes": "no", "no": "yes"}[right] if is_careless else right
            return random.choice(["yes", "no"])

        rounds = run_recruitment(site, prolific, seed=seed, choose=choose)
        cells = counts(site)
        people = site.export()["participants"]
        valid = sum(cell.valid for cell in cells)
        target = sum(cell.target for cell in cells)
        finished = people[people["status"] == "finished"]
        print(
            f"Seed {seed}: {sum(cell.valid >= cell.target for cell in cells)} of {len(cells)} cells full; "
            f"{valid} valid, a surplus of {valid / target - 1:.2%}; "
            f"{len(prolific.submissions) - len(people)} turned away, {len(people)} consented, "
            f"{1 - len(finished) / len(people):.1%} "
            f"dropped out, {finished['exclusion'].notna().mean():.1%} of finishers failed a catch trial; "
            f"{prolific.study['total_available_places']} places bought in {rounds} runs of recruit"
        )
        timed(f"pay {len(finished)} by API, stand-in included", lambda: pay(site, "--yes"))
        timed("pay again, with nothing owed", lambda: pay(site, "--yes"))
        sent = sum(prolific.received(submission) for submission in prolific.submissions.values())
        assert sums(site) == (0, 0, 0, sent)
        assert sent == finished[["base_cents", "bonus_cents"]].sum().sum()


def large_ledger(size):
    os.environ.pop("PROLIFIC_API_TOKEN", None)
    with new_site() as site:
        site.launch()
        site.enter().finish()
        with site.app.app_context(), write() as connection:
            person, worker = (connection.execute(select(table)).one()._asdict() for table in (participants, workers))
            numbers = range(2, size + 1)
            connection.execute(insert(participants), [{**person, "id": n, "token": str(n)} for n in numbers])
            ids = [{"participant_id": n, "worker_key": str(n), "worker_id": prolific_id(n)} for n in numbers]
            connection.execute(insert(workers), [{**worker, **own} for own in ids])
        print(f"A ledger of {size:,} finishers:")
        timed("issue a batch of sheets", lambda: pay(site, "--yes"))
        timed("totals", lambda: sums(site))
        timed("erase --identifiers", lambda: site.run("erase", "--identifiers", "--yes"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--ledger", type=int, default=50_000)
    options = parser.parse_args()
    for seed in range(1, options.seeds + 1):
        recruitment(seed)
    large_ledger(options.ledger)
