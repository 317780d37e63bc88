"""Leave people at every kind of step, and record what this release then shows them until they finish.

python -m tests.released.in_progress in-progress-N

A folder that has been released is never written again. All people and cases in it are invented.
"""

import json
import re
import sqlite3
import sys
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.battery.studies import good_presses, play, report, setup_of, write_battery
from tests.support.site import Person, Site

CONDITIONS = {"detailed": {"answer": "both", "advice": "after", "bonus": {"rule": "brier", "amount": 2.0}}}
CHECK = [{"text": "What do you do?", "options": ["Predict", "Sing"], "answer": "Predict"}]
RIGHT = {"check-1": "Predict"}
SHOWN = ("position", "stage", "total", "vignette", "question", "advice", "first")
PLAYED = ("position", "task", "practice", "number", "count", "shown")
EXPORTED = {
    "participants": ["participant", "status", "accuracy", "answered", "failed_checks", "base_cents", "bonus_cents"],
    "answers": ["participant", "position", "stage", "case", "is_catch", "answer", "probability", "outcome"],
    "trials": ["participant", "position", "task", "practice", "trial", "stimulus", "response", "correct"],
}


def judge(person, limit=None):
    """Answer until the trials end, or `limit` times, and return each trial with its feedback."""
    seen = []
    trial = person.trial()
    while trial and len(seen) != limit:
        answer = "no" if trial["position"] % 2 and "Grass" not in trial["vignette"] else "yes"
        reply = person.answer(trial["position"], answer, stage=trial["stage"], probability=0.7).json
        seen.append([{key: trial.get(key) for key in SHOWN}, reply["feedback"]])
        trial = reply["next"]
    return seen


def play_on(person):
    seen = []
    person.post("/start")
    due = setup_of(person)["due"] if 'id="battery"' in person.page() else None
    while due:
        reply = report(person, due, good_presses(due)).json
        image = due["shown"].pop("image", None)
        seen.append([{key: due[key] for key in PLAYED}, image and image.rpartition("/")[2], reply["feedback"]])
        due = reply["next"]
    return seen


def heading(person):
    return re.search(r"<h1[^>]*>(.*?)</h1>", person.page(), re.DOTALL)[1]


def carry_on(site, addresses):
    """What each person is shown from where they stand, and what is then exported, by study."""
    found = {}
    for name, own in addresses.items():
        site.name = name
        people = []
        for address in own:
            person = Person(site.client(), address)
            seen = [heading(person)]
            person.post("/start", **RIGHT)
            seen.append(judge(person) if name == "small" else play_on(person))
            seen.append(heading(person))
            person.post("/survey")
            people.append([*seen, heading(person)])
        tables = site.export()
        exported = {key: tables[key][columns].to_csv(index=False) for key, columns in EXPORTED.items() if key in tables}
        found[name] = {"people": people, "export": exported}
    return found


def leave_judges(site):
    site.launch(conditions=CONDITIONS, comprehension=CHECK, trial={"target": 5})
    people = [site.enter() for _ in range(14)]
    people[1].post("/start", **{"check-1": "Sing"})
    for failed in "01":
        people[2].post("/start", **{"failed": failed, "check-1": "Sing"})
    for person, limit in zip(people[3:], [0, 1, 1, 2, 3, 3, 4, 3, None, None, 2], strict=True):
        person.post("/start", **RIGHT)
        judge(person, limit)
    people[-2].post("/survey", gender="Woman")
    people[-1].post("/withdraw")
    return [person.address for person in people]


def leave_players(site):
    site.launch(write_battery(site.folder))
    people = [site.enter() for _ in range(7)]
    for person, limit in zip(people[1:], [0, 1, 5, 14, 27, None], strict=True):
        play(person, limit)
    return [person.address for person in people]


def write(folder):
    folder.mkdir()
    with TemporaryDirectory() as scratch, chdir(scratch):
        site = Site(Path(scratch), f"sqlite:///{scratch}/database.sqlite")
        addresses = {"small": leave_judges(site)}
        players = leave_players(site)
        addresses[site.name] = players
        with closing(sqlite3.connect("database.sqlite")) as database:
            (folder / "database.sql").write_text("\n".join(database.iterdump()) + "\n", encoding="utf-8")
        facts = {"addresses": addresses, "then": carry_on(site, addresses)}
        (folder / "facts.json").write_text(json.dumps(facts) + "\n", encoding="utf-8")
        site.close()


if __name__ == "__main__":
    write(Path(__file__).parent.resolve() / sys.argv[1])
