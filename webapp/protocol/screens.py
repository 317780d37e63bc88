"""Every screen of every condition, found by taking the study in memory. A new kind of step appears by itself."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from random import Random
from typing import Any

from webapp.judgments.step import Trials
from webapp.money import to_cents
from webapp.participants import engine
from webapp.studies.method import first_cells, step_name
from webapp.studyfile.frozen import Cell, FrozenStudy
from webapp.timeline.personas import Persona
from webapp.timeline.screens import Field, Option, Picture, Screen, Text, paragraph
from webapp.timeline.steps import Sitting, Step

# The pages outside a timeline that an ethics board asks about, by the stem of their words.
NOTICES = {
    "declined": "Someone who does not consent",
    "screened_out": "Someone who fails the comprehension check",
    "withdraw": "Someone who asks to withdraw before finishing",
    "withdrawn": "Someone who has withdrawn",
}


@dataclass(frozen=True)
class Sheet:
    """One screen on paper. `caption` is ours, and the rest is what a participant reads."""

    caption: str
    heading: str
    blocks: Sequence[Text | Picture]
    fields: Sequence[Field] = ()
    feedback: Sequence[str] = ()
    number: int = field(default=0, compare=False)
    is_repeat: bool = field(default=False, compare=False)  # of the earlier sheet with this number

    @classmethod
    def of(cls, caption: str, screen: Screen) -> "Sheet":
        return cls(caption, screen.heading, screen.blocks(), screen.fields())


def consent_sheet(study: FrozenStudy) -> Sheet:
    say = study.say
    blocks = [paragraph(say("about_minutes", minutes=study.spec.minutes)), Text(study.consent_html)]
    blocks += map(paragraph, study.payment_terms())
    options = [Option("yes", say("consent_agree")), Option("no", say("consent_decline"))]
    return Sheet("Consent", say("consent_title"), blocks, [Field("consent", "choice", "", options)], number=1)


def sheets_by_condition(study: FrozenStudy) -> dict[str, list[Sheet]]:
    """They are numbered on from the consent form. One that is like an earlier one has its number."""
    seen: list[Sheet] = []
    conditions: dict[str, list[Sheet]] = {}
    for cell in first_cells(study):
        own = conditions.setdefault(cell.condition, [])
        for sheet in _sheets(study, cell):
            if sheet in seen:
                own.append(replace(seen[seen.index(sheet)], is_repeat=True))
            else:
                seen.append(replace(sheet, number=len(seen) + 2))
                own.append(seen[-1])
    return conditions


def notices(study: FrozenStudy) -> list[Sheet]:
    sheets = []
    for topic, caption in NOTICES.items():
        if topic == "screened_out" and not study.spec.comprehension:
            continue
        further = {"withdraw": study.say("withdraw_unpaid"), "withdrawn": study.disclosure()}
        lines = [study.say(f"{topic}_text"), further.get(topic)]
        sheets.append(Sheet(caption, study.say(f"{topic}_title"), [paragraph(line) for line in lines if line]))
    return sheets


def _sheets(study: FrozenStudy, cell: Cell) -> Iterator[Sheet]:
    sitting = _begin(study, cell)
    for index, step in enumerate(sitting.timeline.steps):
        caption = step_name(step).capitalize()
        if step.response_type is None:
            yield Sheet.of(f"{caption}, with a simulated result", step.screen(_finished(study, cell)))
        elif not step.size:
            yield Sheet.of(caption, step.screen(engine.jump(sitting, index)))
        else:
            for trial, example in _examples(step).items():
                yield from _of_trial(engine.jump(sitting, index, trial), example)


def _begin(study: FrozenStudy, cell: Cell) -> Sitting[Any]:
    """One seed serves every condition, so that they show the same case wherever they can."""
    return engine.begin(study, cell.condition, cell.block, Random(1))


def _examples(step: Step) -> dict[int, str]:
    """The caption of each trial to show, by its place in the step: the first of its own, and every catch trial."""
    caption = f"One of {step_name(step)}"
    if not isinstance(step, Trials):
        return {1: caption}
    catch = {place: "A catch trial" for place, drawn in enumerate(step.trials, 1) if drawn.is_catch}
    first = next(place for place in count(1) if place not in catch)
    return {first: caption, **catch}


def _of_trial(sitting: Sitting[Any], caption: str) -> Iterator[Sheet]:
    """Every field is filled in, so any advice that is offered is used."""
    position = sitting.position
    while sitting.position == position:
        screen = sitting.step.screen(sitting)
        sheet = Sheet.of(caption, screen)
        if screen.wait_ms is None and not screen.fields():  # a game, which its script draws
            yield sheet
            return
        sitting.now += screen.wait_ms or 0
        values = {field.name: [_example_value(field)] for field in screen.fields()}
        feedback = engine.take(sitting, [screen.response(values)])
        if screen.wait_ms:
            sheet = replace(sheet, caption=f"{caption}, during a wait of {screen.wait_ms / 1000:g} s")
        if feedback:
            sheet = replace(sheet, feedback=[feedback["verdict"], *feedback["lines"]])
        if any(isinstance(block, Picture) or block.html for block in sheet.blocks):
            yield sheet
            caption = "The same trial, next"


def _example_value(field: Field) -> str:
    if field.options:
        return field.options[0].value
    if field.type == "text":
        return "An example"
    bounds = [bound for bound in (field.low, field.high) if bound is not None]
    return f"{next(iter(bounds), 0):.15g}"


def _finished(study: FrozenStudy, cell: Cell) -> Sitting[Any]:
    """The sitting of the first simulated person who is not screened out."""
    for number in count():
        sitting = _begin(study, cell)
        persona = Persona(number, "example", Random(number))
        while not sitting.is_over:
            for act in sitting.step.simulate(sitting, persona):
                sitting.now += act.pause_ms
                engine.take(sitting, act.responses)
        if not sitting.has_left:
            break
    sitting.progress.base_cents = to_cents(study.spec.pay.base)
    return sitting
