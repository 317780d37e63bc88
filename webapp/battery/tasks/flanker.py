"""Eriksen's flanker task: which way does the middle fish face?"""

from random import Random
from typing import Any

from analysis.battery import FEWEST_TIMES
from webapp.battery.player import Play, Player
from webapp.battery.task import Count, Example, PracticeCount, Result, SpeededTask, Trial, balanced, only_press, verdict
from webapp.words import Words

OTHER_WAY = {"left": "right", "right": "left"}
SCHOOLS = [("left", "left"), ("right", "left"), ("right", "right"), ("left", "right")]


class Flanker(SpeededTask):
    trials: Count = 96
    practice: PracticeCount = 8

    def fewest_trials(self) -> int:
        return 2 * FEWEST_TIMES

    def draw(self, count: int, random: Random, *, practice: bool) -> list[Trial]:
        schools = balanced(SCHOOLS, count, random)
        return [{"middle": middle, "others": others, "lead_ms": self.lead(random)} for middle, others in schools]

    def shown(self, trial: Trial, previous: Result) -> dict[str, Any]:
        return {"fish": _school(trial), **self.timing(trial)}

    def score(self, trial: Trial, presses: list[str], previous: Result) -> Result:
        response = only_press(presses, OTHER_WAY)
        return {
            "trial_type": "congruent" if trial["middle"] == trial["others"] else "incongruent",
            "stimulus": "".join("<" if way == "left" else ">" for way in _school(trial)),
            "response": response,
            "correct": response == trial["middle"],
        }

    def feedback(self, say: Words, result: Result) -> str:
        return verdict(say, result, say("flanker_wrong"))

    def demonstration(self) -> list[Example]:
        return [Example(self.shown({"middle": way, "others": "left"}, {}), [way]) for way in OTHER_WAY]

    def simulate(self, trial: Trial, previous: Result, player: Player) -> Play:
        conflict = trial["middle"] != trial["others"]
        distraction = player.trait("distraction")
        errs = player.does(-1.4 + 0.3 * distraction if conflict else -2.1)
        rt_ms = player.time(520)
        if conflict:
            rt_ms += 60 + 25 * distraction
        return self.respond(OTHER_WAY[trial["middle"]] if errs else trial["middle"], rt_ms)


def _school(trial: Trial) -> list[str]:
    return [trial["middle" if place == 2 else "others"] for place in range(5)]


TASK = Flanker
