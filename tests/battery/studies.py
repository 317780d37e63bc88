"""Short forms of the bundled battery, and a player who acts through its routes."""

import json
import re
import tomllib

import tomli_w

from tests.support.studies import merged
from webapp.paths import STIMULI

BUNDLED = tomllib.loads((STIMULI / "battery.toml").read_text(encoding="utf-8"))
BRISK = {"practice": 1, "gap_ms": 20}
SPEEDED = {**BRISK, "lead_ms": 20, "deadline_ms": 60_000}
SHORT = {
    "feedback_ms": 50,
    "short_form": True,
    "tasks": {
        "flanker": {**SPEEDED, "trials": 4},
        "balloon": {**BRISK, "trials": 2, "max_pumps": 4},
        "go_no_go": {**SPEEDED, "trials": 3},
        "point_subtraction": {**BRISK, "trials": 3, "grow_taps": 2, "other_taps": 2, "notice_ms": 20},
        "eyes": {**BRISK, "trials": 2},
        "stroop": {**SPEEDED, "trials": 5},
        "tower": {**BRISK, "trials": 2, "hardest": 3},
    },
}


def write_battery(folder, base=SHORT, **changes):
    path = folder / "short.toml"
    path.write_text(tomli_w.dumps(merged(merged(BUNDLED, base), changes)), encoding="utf-8")
    return path


def setup_of(person):
    """What the page of the games is given, or None when they are over."""
    person.post("/start")
    found = re.search(r"data-setup='([^']*)'", person.client.get(person.address).text)
    return json.loads(found[1]) if found else None


def report(person, due, presses, **more):
    times = {"rt_ms": 450.0, "duration_ms": 450.0 * len(presses)} if presses else {}
    trial = {"position": due["position"], "task": due["task"], "presses": presses, **times, **more}
    return person.client.post(f"{person.address}/battery/trials", json={"trials": [trial]})


def solve(start, goal):
    """The presses of a shortest solution, found apart from the product's own search, by iterative deepening."""

    def search(pegs, depth):
        if pegs == list(goal):
            return []
        for source, target in [(s, t) for s in range(3) for t in range(3) if s != t] if depth else []:
            if pegs[source] and len(pegs[target]) < 3 - target:
                after = list(pegs)
                after[source], after[target] = pegs[source][:-1], pegs[target] + pegs[source][-1]
                if (rest := search(after, depth - 1)) is not None:
                    return [str(source + 1), str(target + 1), *rest]
        return None

    return next(found for depth in range(9) if (found := search(list(start), depth)) is not None)


def good_presses(due):
    """A sensible way to play a trial, from what the browser is told."""
    shown = due["shown"]
    match due["task"]:
        case "flanker":
            return [shown["fish"][2]]
        case "balloon":
            return ["pump"] * shown["burst_at"] if shown["burst_at"] <= 2 else ["pump", "pump", "bank"]
        case "go_no_go":
            return ["tap"] * (shown["plant"] == "carrot")
        case "point_subtraction":
            choice = "punish" if shown["raid"] == "theft" else "grow"
            return [choice] * shown["taps"][choice]
        case "eyes":
            return ["1"]
        case "stroop":
            return [colour["name"] for colour in shown["colours"] if colour["ink"] == shown["ink"]]
        case "tower":
            return solve(shown["start"], shown["goal"])


def play(person, limit=None, **more):
    """Play until the battery ends, or `limit` trials, and return the trial that is then due."""
    due, played = setup_of(person)["due"], 0
    while due and played != limit:
        reply = report(person, due, good_presses(due), **more)
        assert reply.status_code == 200, reply.text
        due, played = reply.json["next"], played + 1
    return due
