"""What people read in each condition, as text: the first condition in full, and then how each other one differs."""

import textwrap
from collections import Counter
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from random import Random

from webapp.judgments.content import Drawn
from webapp.judgments.phase_steps import Watching
from webapp.judgments.spec import PartName
from webapp.judgments.step import Trials
from webapp.judgments.study import JudgmentStudy
from webapp.judgments.timing import BEGUN_AT, milliseconds
from webapp.judgments.trial_keys import MAX_SECONDS
from webapp.questions.debrief import Debrief
from webapp.questions.survey import as_field
from webapp.timeline.screens import Field, Picture, Screen, Text
from webapp.timeline.steps import Progress, Sitting, Step, Timeline

WIDTH = 100
CASES_TRIED = 200  # in the search for one on which two conditions differ
ADVICE = {
    "none": "no advice",
    "before": "advice with the case",
    "after": "advice after a first answer",
    "on_request": "advice on request",
    "default": "the advice preselected",
    "delegate": "advice taken unseen, by choice",
}

Draw = Callable[[JudgmentStudy, str, str, Random, Counter[str]], list[Step]]


def compared_conditions(study: JudgmentStudy, draw: Draw) -> list[str]:
    """Each condition is set against the earlier one that it is most like."""
    block = next(iter(study.blocks))
    steps = {name: draw(study, name, block, Random(1), Counter()) for name in study.spec.conditions}
    readings: dict[str, list[str]] = {}
    found = []
    for name in steps:
        reading = _reading(study, name, steps[name], 0)
        found += ["", *(_summary(study, part) for part in study.spec.parts(name))]
        if readings:
            nearest = min(readings, key=lambda other: len(_changes(readings[other], reading)))
            changes = _first_changes(study, {nearest: steps[nearest], name: steps[name]})
            found += [f"  It differs from {nearest} in this:", *changes]
        else:
            found += [_wrapped(line, "    ") for line in reading]
        readings[name] = reading
    return found


def _first_changes(study: JudgmentStudy, steps: dict[str, list[Step]]) -> list[str]:
    for place in range(min(len(study.cases), CASES_TRIED)):
        changes = _changes(*(_reading(study, name, own, place) for name, own in steps.items()))
        if changes:
            return changes
    earlier, later = (study.spec.conditions[name].model_dump(exclude={"factors", "target"}) for name in steps)
    keys = [key for key in later if later[key] != earlier[key]]
    return [_wrapped(f"The first cases read the same. The keys that differ are: {', '.join(keys)}.", "    ")]


def _changes(before: list[str], after: list[str]) -> list[str]:
    """Each run of changes stands under the title of its page."""
    found = []
    last_title = None
    for kind, start, end, own_start, own_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if kind == "equal":
            continue
        title = next((line for line in reversed(after[:own_start]) if line.startswith("== ")), None)
        opens_a_page = (before[start:end] or after[own_start:own_end])[0].startswith("== ")
        if title and title != last_title and not opens_a_page:
            found.append(f"    {title}")
            last_title = title
        found += [_wrapped(line, "  - ") for line in before[start:end]]
        found += [_wrapped(line, "  + ") for line in after[own_start:own_end]]
    return found


def _wrapped(line: str, start: str) -> str:
    return textwrap.fill(line, WIDTH, initial_indent=start, subsequent_indent="    ")


def _summary(study: JudgmentStudy, name: PartName) -> str:
    rules = study.part(*name).rules
    if rules.is_watched:
        return f"Condition {name.key}: only watched."
    feedback = "feedback" if rules.gives_feedback else "no feedback"
    return f"Condition {name.key}: {rules.answer_class.description}; {feedback}; {ADVICE[rules.advice]}."


def _reading(study: JudgmentStudy, condition: str, steps: list[Step], place: int) -> list[str]:
    """Every page in turn, with one case standing for all."""
    lines = []
    for step in steps:
        if isinstance(step, Debrief):
            continue
        of_phase = f", {step.phase}" if step.phase else ""
        if isinstance(step, Trials | Watching):
            count = " or ".join(map(str, sorted(study.sizes(condition, step.phase))))
            title = "The only case" if count == "1" else f"One of {count} cases"
            lines.append(f"== {title}{of_phase}")
            lines += _case(study, condition, step, Drawn(place))
        else:
            screen = _screen(study, condition, steps, steps.index(step))
            lines += [f"== {screen.heading}{of_phase}", *_screen_lines(screen)]
    return lines


def _screen(study: JudgmentStudy, condition: str, steps: list[Step], index: int) -> Screen:
    """A timed trial is shown as it is once any wait is over."""
    progress = Progress(step_index=index, notes={BEGUN_AT: -milliseconds(MAX_SECONDS)})
    block = next(iter(study.blocks))
    sitting = Sitting(study=study, condition=condition, block=block, timeline=Timeline(steps), progress=progress)
    return sitting.step.screen(sitting)


def _case(study: JudgmentStudy, condition: str, step: Trials | Watching, drawn: Drawn) -> list[str]:
    """Advice that comes later than the case is added, and so is whatever else no first screen says."""
    part = study.part(condition, step.phase)
    alone = step.model_copy(update={"cases" if isinstance(step, Watching) else "trials": [drawn]})
    lines = list(_screen_lines(_screen(study, condition, [alone], 0)))
    advice = Text(part.advice_html(drawn)).plain.splitlines() if part.rules.advice != "none" else []
    if part.rules.advice != "delegate" and not set(advice) <= set(lines):
        lines += [f"[{part.advice_title}, later] {line}" for line in advice]
    if isinstance(step, Trials):
        lines += [f"[After the answer] {_field_line(as_field(ask))}" for ask in part.rules.ask]
        lines.append(f"[Bonus] {study.part_terms(condition, step.phase) or 'None.'}")
    return lines


def _screen_lines(screen: Screen) -> Iterator[str]:
    for block in screen.blocks():
        if isinstance(block, Picture):
            yield f"[Image: {block.alt}] ({block.digest[:6]})"
        else:
            yield from block.plain.splitlines()
    yield from map(_field_line, screen.fields())


def _field_line(field: Field) -> str:
    labels = [option.label for option in field.options]
    if len(labels) > 7:
        labels = [*labels[:2], "...", labels[-1]]
    return f"{field.label} [{' / '.join(labels) or field.type}]"
