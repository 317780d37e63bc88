"""The balloon risk task: inflate for points, or bank them before the balloon bursts."""

from random import Random
from typing import Annotated, Any, ClassVar

from pydantic import Field

from webapp.battery.player import Play, Player
from webapp.battery.task import Count, Example, Pause, PracticeCount, Result, Task, Trial
from webapp.timeline.responses import Unfit
from webapp.words import Words


class Balloon(Task):
    columns: ClassVar[dict[str, str]] = {
        "burst_at": "Balloon: the pump on which it was due to burst.",
        "pumps": "Balloon: the pumps made, the one that burst it included.",
        "burst": "Balloon: 1 if it burst, 0 if its points were banked.",
        "points": "Balloon: the points banked so far, this balloon included.",
    }

    trials: Count = 24
    practice: PracticeCount = 2
    gap_ms: Pause = 1200
    max_pumps: Annotated[int, Field(ge=4, le=128)] = Field(
        default=32, description="Burst points are spread evenly from 1 to this."
    )

    def fewest_trials(self) -> int:
        return 3  # a burst, a balloon after it, and one after a banked one

    def draw(self, count: int, random: Random, *, practice: bool) -> list[Trial]:
        """Everyone gets the same evenly spread burst points, so that only their order is luck."""
        points = [1 + int((index + 0.5) * self.max_pumps / count) for index in range(count)]
        return [{"burst_at": point} for point in random.sample(points, count)]

    def shown(self, trial: Trial, previous: Result) -> dict[str, Any]:
        return {"burst_at": trial["burst_at"], "max_pumps": self.max_pumps, "points": previous.get("points", 0)}

    def score(self, trial: Trial, presses: list[str], previous: Result) -> Result:
        pumps = presses.count("pump")
        burst = pumps == trial["burst_at"]
        ending = [] if burst else ["bank"]
        if pumps > trial["burst_at"] or presses != ["pump"] * pumps + ending:
            raise Unfit("A balloon takes pumps until it bursts or is banked, and nothing after that.")
        return {
            "response": presses[-1],
            "burst_at": trial["burst_at"],
            "pumps": pumps,
            "burst": int(burst),
            "points": previous.get("points", 0) + (0 if burst else pumps),
        }

    def feedback(self, say: Words, result: Result) -> str:
        return say("balloon_practice_burst" if result["burst"] else "balloon_practice_banked")

    def demonstration(self) -> list[Example]:
        banked = {"burst_at": 9, "max_pumps": 12, "points": 0}
        burst = {"burst_at": 6, "max_pumps": 12, "points": 4}
        return [Example(banked, ["pump"] * 4 + ["bank"]), Example(burst, ["pump"] * 6)]

    def simulate(self, trial: Trial, previous: Result, player: Player) -> Play:
        share = 0.36 + 0.1 * player.trait("risk_taking") - 0.05 * previous.get("burst", 0)
        aim = max(1, round(self.max_pumps * player.random.gauss(share, 0.05)))
        presses = ["pump"] * trial["burst_at"] if aim >= trial["burst_at"] else ["pump"] * aim + ["bank"]
        return player.series(presses, first_ms=900, each_ms=450)


TASK = Balloon
