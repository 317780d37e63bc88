"""Simulated players, who send what a browser would. Each task says how their traits show."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from webapp.battery.player import Play, Player
from webapp.battery.task import Result, Task, Trial
from webapp.participants.records import code

if TYPE_CHECKING:
    from webapp.battery.study import BatteryStudy
    from webapp.simulation.bot import Bot

LONGEST_SILENCE_MS = 90_000  # a bot reports its trials together, but often enough to keep its seat
MOST_AT_ONCE = 100
READING_MS = 45_000  # instructions and demonstration


def play(study: "BatteryStudy", bot: "Bot") -> Iterator[int]:
    participant = bot.participant()
    player, seed = Player(bot.seed, code(participant.id)), json.loads(participant.plan)["seed"]
    reports: list[dict[str, Any]] = []
    elapsed, position = 0.0, 1
    while position <= len(study.schedule):
        phase = study.schedule.slot(seed, position).phase
        trials = study.schedule.trials(seed, position)
        elapsed += READING_MS * phase.practice
        for trial, made in zip(trials, _plays(phase.task, trials, player), strict=True):
            reports.append({"position": position, "task": phase.name, "input": "touch", **made._asdict()})
            elapsed += phase.task.milliseconds(trial, made)
            if elapsed > LONGEST_SILENCE_MS or len(reports) == MOST_AT_ONCE or position == len(study.schedule):
                yield round(elapsed)
                bot.post_json("/battery/trials", {"trials": reports})
                reports, elapsed = [], 0
            position += 1


def minutes_of_play(task: Task, players: int = 20) -> float:
    """How long simulated players take over a task's scored trials."""
    total = 0.0
    for player in (Player(0, str(number)) for number in range(players)):
        trials = task.draw(task.trials, player.random, practice=False)
        total += sum(map(task.milliseconds, trials, _plays(task, trials, player)))
    return total / players / 60_000


def _plays(task: Task, trials: list[Trial], player: Player) -> Iterator[Play]:
    previous: Result = {}
    for trial in trials:
        made = task.simulate(trial, previous, player)
        previous = task.score(trial, made.presses, previous)
        yield made
