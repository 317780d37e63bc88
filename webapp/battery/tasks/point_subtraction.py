"""Point subtraction, in rounds: grow coins, protect them, or punish a rival who steals. The rival is the schedule."""

from math import exp
from random import Random
from typing import Annotated, Any, ClassVar

from pydantic import Field

from webapp.battery.player import Play, Player
from webapp.battery.task import Count, Example, Pause, PracticeCount, Result, Task, Trial
from webapp.timeline.responses import Unfit
from webapp.words import Words

Taps = Annotated[int, Field(ge=1, le=100)]
START: Result = {"coins": 3, "rival_coins": 3, "shield": 0, "raid": None}


class PointSubtraction(Task):
    columns: ClassVar[dict[str, str]] = {
        "raid": "Point subtraction: theft or blocked, if the rival tried to steal at the end of this round.",
        "coins": "Point subtraction: the player's coins after this round and any raid.",
        "rival_coins": "Point subtraction: the rival's coins at that time.",
        "shield": "Point subtraction: how many more rounds the player is protected for.",
    }

    trials: Count = 40
    practice: PracticeCount = 4
    gap_ms: Pause = 700
    notice_ms: Pause = Field(default=1200, description="How long news of a raid shows before the player may choose.")
    grow_taps: Taps = Field(default=10, description="The taps that it takes to grow a coin.")
    other_taps: Taps = Field(default=5, description="The taps that it takes to protect or punish.")
    raid_share: Annotated[float, Field(gt=0, le=1)] = Field(
        default=0.25, description="The share of rounds after which the rival tries to steal."
    )
    shield_rounds: Annotated[int, Field(ge=1, le=100)] = Field(
        default=3, description="The rounds that protecting covers, its own included."
    )

    @property
    def taps(self) -> dict[str, int]:
        return {"grow": self.grow_taps, "protect": self.other_taps, "punish": self.other_taps}

    def fewest_trials(self) -> int:
        return 2  # a theft, and the round that answers it

    def draw(self, count: int, random: Random, *, practice: bool) -> list[Trial]:
        """One raid falls in each equal stretch of rounds. None follows the last round, when nobody would see it."""
        rounds = count - 1
        raids = min(rounds, max(1, round(count * self.raid_share)))
        chosen = {random.randrange(n * rounds // raids, (n + 1) * rounds // raids) for n in range(raids)}
        return [{"raid": index in chosen, "rival_grows": random.random() < 0.6} for index in range(count)]

    def shown(self, trial: Trial, previous: Result) -> dict[str, Any]:
        state = {name: previous.get(name, start) for name, start in START.items()}
        return {**state, "taps": self.taps, "notice_ms": self.notice_ms}

    def score(self, trial: Trial, presses: list[str], previous: Result) -> Result:
        choice = presses[0] if presses else ""
        if choice not in self.taps or presses != [choice] * self.taps[choice]:
            raise Unfit("A round takes one choice, pressed as many times as that choice needs.")
        before = previous or START
        coins = before["coins"]
        rival_coins = before["rival_coins"]
        shield = before["shield"]
        if choice == "grow":
            coins += 1
        elif choice == "punish":
            rival_coins = max(0, rival_coins - 1)
        else:
            shield = self.shield_rounds
        if trial["rival_grows"]:
            rival_coins += 1
        raid = None
        if trial["raid"] and coins:
            raid = "blocked" if shield else "theft"
        if raid == "theft":
            coins -= 1
            rival_coins += 1
        return {
            "trial_type": f"after_{before['raid']}" if before["raid"] else "calm",
            "response": choice,
            "raid": raid,
            "coins": coins,
            "rival_coins": rival_coins,
            "shield": max(0, shield - 1),
        }

    def feedback(self, say: Words, result: Result) -> str:
        return say(f"point_subtraction_practice_{result['response']}")

    def demonstration(self) -> list[Example]:
        states: dict[str, Result] = {"grow": {}, "protect": {"rival_coins": 4, "raid": "theft"}}
        states["punish"] = {"rival_coins": 4}
        return [Example(self.shown({}, state), [choice] * self.taps[choice]) for choice, state in states.items()]

    def simulate(self, trial: Trial, previous: Result, player: Player) -> Play:
        provoked = previous.get("raid") == "theft"
        protect = exp(-2.3 + 0.6 * player.trait("caution") + provoked)
        punish = exp(-2 + player.trait("aggression") + 1.6 * provoked)
        choice = player.random.choices(list(self.taps), [1, protect, punish])[0]
        return player.series([choice] * self.taps[choice], first_ms=1000, each_ms=230)


TASK = PointSubtraction
