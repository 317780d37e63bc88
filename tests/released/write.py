"""Store what this release writes, for every later release to open: python -m tests.released.write format-N

A folder that has been released is never written again. All people and cases in it are invented.
"""

import json
import shutil
import sqlite3
import sys
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.answer_types import case_number, study_of
from tests.support.site import Site
from tests.support.studies import write_study
from webapp.drafts.store import create_draft

CONDITIONS = {"detailed": {"answer": "both", "advice": "after", "bonus": {"rule": "brier", "amount": 2.0}}}
DESIGN = study_of("number") | {
    "name": "design",
    "conditions": {"detailed": None, "plain": {"target": 3}},
    "design": {"block_size": None, "draw": "per_person"},
    "factors": {"source": {"model": {"advice_source": "a model"}, "people": {"advice_source": "other people"}}},
    "phases": {"training": {"cases": 2, "analysed": False}, "test": {"cases": 4, "advice": "after"}},
    "hypotheses": {"weight": {"measure": "weight_of_advice", "compare": {"factor_source": ["model", "people"]}}},
}


def estimate(person, limit=None):
    trial = person.trial()
    while trial and trial["position"] != limit:
        number = 10 * case_number(trial["vignette"]) + trial["stage"] * trial["position"] / 2
        reply = person.answer(trial["position"], None, stage=trial["stage"], number=str(number))
        assert reply.status_code == 200, reply.text
        trial = reply.json["next"] or person.trial()
    return person


def write_design(site, folder):
    """A study with phases, factors and numbers, and its draft. Returns the address of someone who is halfway."""
    file = write_study(folder / "design", **DESIGN)
    site.launch(file)
    for _ in range(4):
        estimate(site.enter())
    unfinished = estimate(site.enter(), limit=4)
    site.run("export", "design", "--out", folder / "design-export")
    with site.app.app_context():
        create_draft("design", file.read_text(), {"cases.csv": file.with_name("cases.csv").read_bytes()})
    return unfinished.address


def take(person, limit=None):
    trial = person.trial()
    while trial and trial["position"] != limit:
        answer = "no" if trial["position"] % 2 and "Grass" not in trial["vignette"] else "yes"
        trial = person.answer(trial["position"], answer, stage=trial["stage"], probability=0.7).json["next"]
    return person


def write(folder):
    folder.mkdir()
    with TemporaryDirectory() as scratch, chdir(scratch):
        site = Site(Path(scratch), f"sqlite:///{scratch}/database.sqlite")
        site.launch(write_study(folder / "study", conditions=CONDITIONS))
        people = [take(site.enter()) for _ in range(6)]
        people[0].post("/survey", gender="Woman")
        people[1].post("/withdraw")
        site.run("pay", "small", "--yes")
        take(site.enter())
        unfinished = take(site.enter(), limit=3)
        site.run("export", "small", "--out", folder / "export")
        rows = (f"{20 + n},{['Red', 'Blue'][n % 2]},{int(n * 7 % 11 + n / 9 > 8)}\n" for n in range(60))
        Path("training.csv").write_text("age,team,happened\n" + "".join(rows))
        site.run("model", "score", "training.csv", "--outcome", "happened", "--predictors", "age,team")
        shutil.copy("results/score/model.json", folder)
        site.run("model", "score", folder / "study/cases.csv", "--model", folder / "model.json", "--out", "scored")
        shutil.copy("scored/scored.csv", folder)
        site.launch("battery")
        facts = {"unfinished": unfinished.address, "battery": site.enter().address}
        facts["design"] = write_design(site, folder)
        facts["money"] = json.loads(site.run("status", "small", "--json"))["studies"][0]["money"]
        (folder / "facts.json").write_text(json.dumps(facts, indent=2) + "\n")
        site.close()
        with closing(sqlite3.connect("database.sqlite")) as database:
            (folder / "database.sql").write_text("\n".join(database.iterdump()) + "\n", encoding="utf-8")


if __name__ == "__main__":
    write(Path(__file__).parent.resolve() / sys.argv[1])
