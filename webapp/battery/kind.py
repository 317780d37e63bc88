"""A battery as a whole: how it is frozen, what each person gets, and how their play is reviewed."""

from collections import Counter
from random import Random
from statistics import median
from typing import Any

from analysis.battery import UNVALIDATED
from webapp.battery.player import Player
from webapp.battery.spec import BatterySpec
from webapp.battery.step import TaskTrials
from webapp.battery.study import BatteryStudy
from webapp.battery.tables import trials
from webapp.battery.task import Task
from webapp.questions import around
from webapp.studyfile.assets import Assets
from webapp.studyfile.images import Image
from webapp.studyfile.problems import Problems
from webapp.timeline.kind import Kind, Settlement
from webapp.timeline.steps import Sitting, Step
from webapp.words import BLANK

FASTEST_MS = 150
MAY_CHANGE = {"pay", "recruiters", "exclude_workers_of", "target", "short_form", "words"}


def freeze(spec: BatterySpec, shared: dict[str, Any], assets: Assets, problems: Problems) -> BatteryStudy:
    from webapp.studyfile.markdown import Setting, markdown  # which no web worker needs

    opening = ""
    with problems.at("instructions"):
        opening = markdown(spec.instructions, Setting(spec.words))
    images: dict[str, Image] = {}
    digests: dict[str, dict[str, str]] = {}
    _check_playable(spec, problems)
    for name, task in spec.played.items():
        with problems.at(f"tasks.{name}"):
            digests[name] = task.gather_images(assets, images)
    return BatteryStudy(spec=spec, **shared, opening_html=opening, digests=digests, images=images)


def _check_playable(spec: BatterySpec, problems: Problems) -> None:
    """These are no part of the spec's shape, because a study that was launched without them must still open."""
    for key in spec.word_keys():
        if key in spec.words and not spec.words[key].strip():
            problems.add(f"words.{key}", BLANK)
    for name, task in spec.played.items():
        for key, message in task.problems():
            problems.add(f"tasks.{name}.{key}", message)
        if task.trials < task.fewest_trials() and not spec.short_form:
            problems.add(
                f"tasks.{name}.trials",
                f"With fewer than {task.fewest_trials()} trials, some of this task's features are empty for everyone. "
                "Raise it, or set short_form = true at the top of the file if you only want to try the games.",
            )


def preview(study: BatteryStudy) -> list[str]:
    lines = [
        f"{name}: {task.practice} practice and {task.trials} scored trials, "
        f"about {minutes_of_play(task):.1f} minutes of play"
        for name, task in study.spec.played.items()
    ]
    too_short = [name for name, task in study.spec.played.items() if task.trials < task.fewest_trials()]
    if too_short:
        lines.append(f"This is a short form. Some features will be empty for everyone in: {', '.join(too_short)}.")
    return [*lines, UNVALIDATED]


def minutes_of_play(task: Task, players: int = 20) -> float:
    """How long simulated players take over a task's scored trials."""
    total_ms = 0.0
    for number in range(players):
        player = Player(0, str(number))
        schedule = task.draw(task.trials, player.random, practice=False)
        total_ms += sum(map(task.milliseconds, schedule, task.simulate_all(schedule, player)))
    return total_ms / players / 60_000


def promised(study: BatteryStudy, joined: BatteryStudy) -> dict[str, object]:
    spec = study.spec
    found: dict[str, object] = spec.model_dump(mode="json", exclude={*MAY_CHANGE, "tasks"})
    found["images"] = sorted(study.images)
    for name, task in spec.played.items():
        found[f"tasks.{name}"] = task.model_dump(mode="json")
    return found


def draw(study: BatteryStudy, condition: str, block: str, random: Random, seen: Counter[str]) -> list[Step]:
    seed = f"{random.getrandbits(128):032x}"
    steps = []
    for name, task in study.spec.played.items():
        if task.practice:
            steps.append(TaskTrials(task=name, practice=True, count=task.practice, seed=seed))
        steps.append(TaskTrials(task=name, practice=False, count=task.trials, seed=seed))
    return around(steps, study.spec)


def settle(sitting: Sitting[BatteryStudy]) -> Settlement:
    return Settlement(bonus_cents=0, flags=["fast"] if _is_too_fast(sitting) else [])


def _is_too_fast(sitting: Sitting[BatteryStudy]) -> bool:
    """Presses that come before anyone could react, or trials that claim far more time than has passed."""
    rows = sitting.log.all(trials)
    times = [row["rt_ms"] for row in rows if row["rt_ms"] is not None]
    if times and median(times) < FASTEST_MS:
        return True
    claimed_ms = sum(row["duration_ms"] or 0 for row in rows)
    return claimed_ms > 2 * (sitting.now - sitting.started_at)


BATTERY = Kind(
    spec_type=BatterySpec,
    study_type=BatteryStudy,
    freeze=freeze,
    preview=preview,
    promised=promised,
    draw=draw,
    settle=settle,
)
