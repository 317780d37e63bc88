"""The one engine: it checks what is due, lets the step score a response, advances and finishes.

It needs no request and no database. `sittings` runs it for a launched study, between a lock and a commit.
"""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Any

from webapp.participants.flags import with_flags
from webapp.studies.kinds import kind_of
from webapp.studies.timelines import draw_timeline
from webapp.studyfile.frozen import FrozenStudy
from webapp.studyfile.spec import Flag
from webapp.timeline.responses import FormResponse, Response, TrialResponse
from webapp.timeline.screens import Picture, Screen
from webapp.timeline.steps import Feedback, Move, Outcome, Sitting, Step


class NotDue(Exception):
    """A response to a trial that the person has not reached, or may no longer take."""


class NoSuchTrials(Exception):
    """A response of a kind that no step of the timeline takes."""


def begin(study: FrozenStudy, condition: str, block: str, random: Random) -> Sitting[Any]:
    """A sitting in memory, which is stored nowhere."""
    timeline = draw_timeline(study, condition, block, random)
    return Sitting(study=study, condition=condition, block=block, timeline=timeline)


def jump(sitting: Sitting[Any], step_index: int, trial: int = 1) -> Sitting[Any]:
    """A copy of a new sitting at another step, and at one of its trials, with nothing answered before."""
    answered = sitting.timeline.trials_before(step_index) + trial - 1
    progress = replace(sitting.progress, step_index=step_index, answered=answered, notes={})
    return replace(sitting, progress=progress, log=type(sitting.log)())


def screen(sitting: Sitting[Any]) -> Screen | None:
    """What is due, or None for someone who has withdrawn or was screened out."""
    return None if sitting.has_left else sitting.step.screen(sitting)


def image(sitting: Sitting[Any], name: str) -> str | None:
    """The digest of an image that the person may see now."""
    if sitting.has_left:
        return None
    own = sitting.step.image(sitting, name) or sitting.timeline.steps[_open_index(sitting)].image(sitting, name)
    if own:
        return own
    on_screen = {block.digest for block in sitting.step.screen(sitting).blocks() if isinstance(block, Picture)}
    return name if name in on_screen else None


def take(sitting: Sitting[Any], responses: Sequence[Response]) -> Feedback | None:
    """Take responses in turn, and return the feedback on the last. The first response to anything stands.

    A repeat changes nothing, and gets its original feedback. A response that raises `Unfit`, `NotDue` or
    `NoSuchTrials` changes nothing either.
    """
    accept(sitting, responses)
    return feedback(sitting, responses[-1])


def feedback(sitting: Sitting[Any], response: Response) -> Feedback | None:
    """What to say of a response that has been taken."""
    if not isinstance(response, TrialResponse):
        return None
    return _step_at(sitting, response.position).feedback(sitting, response)


def accept(sitting: Sitting[Any], responses: Sequence[Response]) -> None:
    """`take`, without the feedback."""
    for response in responses:
        if isinstance(response, TrialResponse):
            _take_trial(sitting, response)
        elif isinstance(response, FormResponse):
            _take_form(sitting, response)


def leave_unanswered(sitting: Sitting[Any]) -> None:
    """Go on without the response that is due."""
    _apply(sitting, sitting.step.unanswered(sitting))


def takes(step: Step, response: Response) -> bool:
    return type(response) is step.response_type


def _take_form(sitting: Sitting[Any], response: FormResponse) -> None:
    """A form for any other step is one that was sent again, or from an old page."""
    is_for_this_step = takes(sitting.step, response) and response.step_index in (None, sitting.progress.step_index)
    if is_for_this_step and not sitting.has_left:
        outcome = sitting.step.take(sitting, response)
        _flag(sitting, response.noticed)
        _apply(sitting, outcome)


def _take_trial(sitting: Sitting[Any], response: TrialResponse) -> None:
    progress = sitting.progress
    if not any(takes(step, response) for step in sitting.timeline.steps):
        raise NoSuchTrials
    if response.position <= progress.answered and takes(_step_at(sitting, response.position), response):
        return
    index = _open_index(sitting)
    step = sitting.timeline.steps[index]
    if sitting.has_left or response.position != sitting.position or not takes(step, response):
        raise NotDue
    stage = step.stage(sitting)
    if response.stage > stage:
        raise NotDue
    if response.stage < stage:
        return
    outcome = step.take(sitting, response)
    progress.step_index = index
    if response.automated:
        _flag(sitting, ["automated"])
    _flag(sitting, response.noticed)
    _apply(sitting, outcome)


def _step_at(sitting: Sitting[Any], position: int) -> Step:
    return sitting.timeline.steps[sitting.timeline.index_at(position)]


def _open_index(sitting: Sitting[Any]) -> int:
    """The step that is due, or the first after it that cannot be skipped."""
    index = sitting.progress.step_index
    while sitting.timeline.steps[index].may_be_skipped(sitting):
        index += 1
    return index


def _flag(sitting: Sitting[Any], flags: Sequence[Flag]) -> None:
    if flags:
        sitting.progress.flags = with_flags(sitting.progress.flags, flags)


def _apply(sitting: Sitting[Any], outcome: Outcome) -> None:
    progress = sitting.progress
    for record in outcome.records:
        sitting.log.add(record)
    if outcome.tally is not None:
        progress.tally = outcome.tally
    _flag(sitting, outcome.flags)
    if outcome.failed_check:
        progress.failed_checks += 1
    if outcome.notes:
        progress.notes = {key: note for key, note in (progress.notes | outcome.notes).items() if note is not None}
    if outcome.then:
        sitting.timeline = sitting.timeline.with_steps(outcome.then, after=progress.step_index)
    progress.exclusion = progress.exclusion or outcome.exclusion
    if outcome.move is Move.SCREEN_OUT:
        progress.status = "screened_out"
    elif outcome.move is Move.ON:
        _move_on(sitting)


def _move_on(sitting: Sitting[Any]) -> None:
    progress = sitting.progress
    if sitting.step.size:
        progress.answered += 1
        if progress.answered == sitting.timeline.trials:
            _finish(sitting)
    if progress.answered == sitting.timeline.trials_before(progress.step_index + 1):
        progress.step_index += 1


def _finish(sitting: Sitting[Any]) -> None:
    """Earnings are settled with the last trial, so that leaving the survey costs neither pay nor data."""
    settlement = kind_of(sitting.study).settle(sitting)
    progress = sitting.progress
    progress.status = "finished"
    _flag(sitting, settlement.flags)
    progress.bonus_cents = settlement.bonus_cents
