"""A study's fingerprint, procedure and pay, as its protocol and the method of its report both give them."""

import json
from hashlib import sha256
from itertools import groupby
from random import Random

from analysis.phrases import count, series
from webapp.money import show_money, to_cents
from webapp.studies.timelines import draw_timeline
from webapp.studyfile.frozen import Cell, FrozenStudy
from webapp.timeline.steps import Step

STEP_NAMES = {
    "phase_instructions": "instructions",
    "paid_choice": "the choice of whose answers are paid",
    "watching": "cases to watch",
    "survey": "questions",
    "debrief": "the debrief",
}


def fingerprint(study: FrozenStudy) -> str:
    """The SHA-256 of the frozen study: its keys, cases, rendered texts and images.

    The recruiters' settings and the budget may change while it runs, and are left out. So are the built-in words and
    any key at its default, so that a stored launch keeps its fingerprint in later releases.
    """
    left_out = {"words": True, "spec": {"recruiters": True, "pay": {"budget"}}}
    content = study.model_dump(mode="json", exclude=left_out, exclude_defaults=True)  # type: ignore[arg-type]
    if not content["spec"].get("pay"):
        content["spec"].pop("pay", None)
    return sha256(json.dumps(content, sort_keys=True, ensure_ascii=False).encode()).hexdigest()


def first_cells(study: FrozenStudy) -> list[Cell]:
    """The first block of each condition."""
    cells: dict[str, Cell] = {}
    for cell in study.cells():
        cells.setdefault(cell.condition, cell)
    return list(cells.values())


def step_name(step: Step) -> str:
    name = count(step.size, "trial") if step.size else STEP_NAMES.get(step.kind, step.kind.replace("_", " "))
    return f"{name} ({step.phase})" if step.phase and step.size else name


def procedure(study: FrozenStudy) -> str:
    orders: dict[str, list[str]] = {}
    for cell in first_cells(study):
        steps = draw_timeline(study, cell.condition, cell.block, Random(1)).steps
        orders.setdefault(series(_step_names(steps)), []).append(cell.condition)
    sentences = [f"The study runs in a web browser, and is announced as taking {count(study.spec.minutes, 'minute')}."]
    if len(study.cells()) > 1:
        sentences.append("Whoever consents is placed at random among the cells that have the most places left.")
    for order, conditions in orders.items():
        where = f" in {series(conditions)}" if len(orders) > 1 else ""
        sentences.append(f"After consent{where} come {order}.")
    return " ".join(sentences)


def pay(study: FrozenStudy) -> str:
    spec = study.spec
    base = to_cents(spec.pay.base)
    sentences = ["There is no base pay."]
    if base:
        hourly = show_money(base * 60 // spec.minutes, spec.pay.currency)
        amount = show_money(base, spec.pay.currency)
        sentences = [f"A paid participant who finishes gets {amount}, which is {hourly} an hour at the announced time."]
    promises: dict[str | None, list[str]] = {}
    for cell in first_cells(study):
        promises.setdefault(study.bonus_terms(cell.condition), []).append(cell.condition)
    for promise, conditions in promises.items():
        where = f" in {series(conditions)}" if len(promises) > 1 else ""
        sentences.append(f"The bonus{where} is promised so: “{promise}”" if promise else f"There is no bonus{where}.")
    return " ".join(sentences)


def _step_names(steps: tuple[Step, ...]) -> list[str]:
    """Trials that follow one another with no page between them, as the tasks of a battery do, are counted together."""
    names = []
    for has_trials, run in groupby(steps, key=lambda step: step.size > 0):
        alike = list(run)
        if has_trials and len(alike) > 1:
            names.append(count(sum(step.size for step in alike), "trial"))
        else:
            names += map(step_name, alike)
    return names
