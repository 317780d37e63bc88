"""Go/no-go: tap for carrots, not eggplants."""

from random import Random
from typing import Annotated, Any

from pydantic import Field

from analysis.battery import FEWEST_TIMES
from webapp.battery.player import Play, Player
from webapp.battery.task import (
    Count,
    Deadline,
    Example,
    PracticeCount,
    Result,
    SpeededTask,
    Trial,
    only_press,
    verdict,
)
from webapp.words import Words


class GoNoGo(SpeededTask):
    trials: Count = 120
    practice: PracticeCount = 8
    deadline_ms: Deadline = 900
    no_go_share: Annotated[float, Field(gt=0, le=0.5)] = Field(default=0.25, description="The share of eggplants.")

    def eggplants(self, count: int) -> int:
        return max(1, round(count * self.no_go_share))

    def fewest_trials(self) -> int:
        count = FEWEST_TIMES
        while count - self.eggplants(count) < FEWEST_TIMES:
            count += 1
        return count

    def draw(self, count: int, random: Random, *, practice: bool) -> list[Trial]:
        eggplants = self.eggplants(count)
        plants = random.sample(["eggplant" if index < eggplants else "carrot" for index in range(count)], count)
        return [{"plant": plant, "lead_ms": self.lead(random)} for plant in plants]

    def shown(self, trial: Trial, previous: Result) -> dict[str, Any]:
        return {"plant": trial["plant"], **self.timing(trial)}

    def score(self, trial: Trial, presses: list[str], previous: Result) -> Result:
        response = only_press(presses, ["tap"])
        go = trial["plant"] == "carrot"
        return {
            "trial_type": "go" if go else "no_go",
            "stimulus": trial["plant"],
            "response": response,
            "correct": go == bool(response),
        }

    def feedback(self, say: Words, result: Result) -> str:
        return verdict(say, result, say("go_no_go_wrong"))

    def demonstration(self) -> list[Example]:
        carrot = self.shown({"plant": "carrot"}, {})
        eggplant = self.shown({"plant": "eggplant"}, {})
        return [Example(carrot, ["tap"]), Example(eggplant, [])]

    def simulate(self, trial: Trial, previous: Result, player: Player) -> Play:
        go = trial["plant"] == "carrot"
        taps = player.does(2.1 - 0.3 * player.trait("distraction") if go else -0.6 + 0.6 * player.trait("impulsivity"))
        return self.respond("tap", player.time(400 if go else 340)) if taps else Play([])


TASK = GoNoGo
