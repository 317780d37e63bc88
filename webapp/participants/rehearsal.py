"""Find the built-in words that a study shows, by taking it in memory and listening to what its pages say."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import Any

from flask import current_app

from webapp.money import to_cents
from webapp.participants import engine
from webapp.participants.pages import consent_page, page, step_page
from webapp.recruiters.base import Arrival
from webapp.studyfile.frozen import FrozenStudy
from webapp.timeline.personas import Persona
from webapp.timeline.responses import Response, Unfit
from webapp.timeline.screens import Field, Screen
from webapp.timeline.steps import Move, Outcome, Sitting
from webapp.words import PLACEHOLDER, default_words, listening, notice_words

Aim = Callable[[Outcome], float]  # how much someone wants an outcome


def _nothing(outcome: Outcome) -> float:
    return 0


def _right_answers(outcome: Outcome) -> float:
    return outcome.tally.correct if outcome.tally else 0


def _wrong_answers(outcome: Outcome) -> float:
    return -_right_answers(outcome)


def _failing(outcome: Outcome) -> float:
    return outcome.failed_check


# Between them, these people meet what ordinary play would rarely reach, such as a hard bonus or being screened out.
AIMS: list[Aim] = [_nothing, _nothing, _nothing, _right_answers, _wrong_answers, _failing]


def shown_words(study: FrozenStudy) -> set[str]:
    """The keys of the words on its consent page and in its steps, less those that every condition sets for itself."""
    blocks = {cell.condition: cell.block for cell in study.cells()}
    with current_app.test_request_context(), listening() as heard:
        for arrival in (Arrival(worker_id="paid"), Arrival()):
            consent_page(study, arrival, visit="")
        for condition, block in blocks.items():
            for number, aim in enumerate(AIMS):
                persona = Persona(number, f"{condition}-{number}", Random(number))
                sitting = engine.begin(study, condition, block, persona.random)
                sitting.is_paid = number > 0
                _take_part(sitting, persona, aim)
    return {key for key, text in heard if study.words.get(key) == text}


def untranslated(study: FrozenStudy) -> list[str]:
    """What `check` says of a study in another language that would show some English."""
    if study.spec.language.split("-")[0] == "en":
        return []
    used = shown_words(study) | notice_words()
    left = [
        key
        for key, text in default_words().items()
        if key in used and key not in study.spec.words and _has_letters(text)
    ]
    if not left:
        return []
    return [
        f"Built-in texts that are still in English: {len(left)}. Translate them under [words], where "
        f"`laybench new NAME --words` writes their English: {', '.join(left)}."
    ]


def _has_letters(text: str) -> bool:
    return any(character.isalpha() for character in PLACEHOLDER.sub("", text))


def _take_part(sitting: Sitting[Any], persona: Persona, aim: Aim) -> None:
    while not sitting.is_over:
        step_page(sitting, unfit=sitting.step.screen(sitting).fields_by_name())
        for act in sitting.step.simulate(sitting, persona):
            sitting.now += act.pause_ms
            engine.take(sitting, _as_aimed(sitting, act.responses, aim))
    if sitting.has_left:
        page("notice.html", sitting.study, topic=sitting.progress.status)
    else:
        sitting.progress.base_cents = to_cents(sitting.study.spec.pay.base)
        step_page(sitting)


def _as_aimed(sitting: Sitting[Any], responses: Sequence[Response], aim: Aim) -> Sequence[Response]:
    """A simulated person's responses, or another way to fill in the screen that serves their aim better."""
    step = sitting.step
    screen = step.screen(sitting)
    if not screen.fields() or len(responses) > 1:
        return responses
    own = step.take(sitting, responses[0])
    if own.move is not Move.ON:
        return responses
    choices = [(aim(own), responses[0])]
    for other in _extremes(screen):
        with suppress(Unfit):
            outcome = step.take(sitting, other)
            if outcome.move is not Move.STAY or outcome.failed_check:  # the responses that follow must still be due
                choices.append((aim(outcome), other))
    _, best = max(choices, key=lambda choice: choice[0])
    return [best]


def _extremes(screen: Screen) -> Iterator[Response]:
    """The screen with the first option of every field, and with the last."""
    for end in (0, -1):
        with suppress(Unfit):
            yield screen.response({field.name: _values(field)[end] for field in screen.fields()})


def _values(field: Field) -> list[list[str]]:
    values = [option.value for option in field.options] or [str(field.low or 0), str(field.high or 0)]
    return [[value] for value in values]
