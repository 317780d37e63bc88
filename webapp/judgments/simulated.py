"""What a simulated person sends on one trial, and after which pauses."""

from collections.abc import Iterator
from typing import Any

from webapp.judgments.answers.base import Answer, Key
from webapp.judgments.content import Drawn
from webapp.judgments.judge import SimulatedJudge
from webapp.judgments.part import Part
from webapp.judgments.push import NO_PUSH, Push
from webapp.judgments.timing import milliseconds
from webapp.questions.survey import as_field, simulated_reply
from webapp.timeline.personas import Act, Persona

BETWEEN_TRIALS_MS = 1000
ASK_MS = 2000  # for each further question


def simulated_trial(
    part: Part, drawn: Drawn, key: Key, position: int, persona: Persona, push: Push = NO_PUSH
) -> Iterator[Act]:
    def act(pause_ms: int, stage: int, **fields: Any) -> Act:
        return Act(pause_ms, [Answer.model_validate({"position": position, "stage": stage, **fields})])

    rules = part.rules
    judge = persona.traits(SimulatedJudge)
    answer_type = part.answer_type(drawn)
    is_advised = rules.advice != "none" and judge.trust > 0
    if rules.offers_advice:
        is_advised = push.use_of_advice(judge.uses_advice(), persona.random)
    belief = answer_type.believe(judge, key)
    rest_ms = BETWEEN_TRIALS_MS
    if rules.is_timed:
        yield act(rest_ms, 1, event="show")
        rest_ms = 0
    if is_advised and rules.advice == "on_request":
        yield act(0, 1, event="request")
    own = []
    for stage in range(1, rules.stages + 1):
        wait_ms = 0
        if is_advised and stage == rules.stages:
            belief = answer_type.persuade(belief, part.advised(drawn), judge.pull(is_revision=stage > 1))
            wait_ms = 0 if rules.advice == "delegate" else milliseconds(rules.advice_delay)
        thought_ms = judge.response_ms(stage, milliseconds(rules.time_limit))
        if stage == rules.stages:
            thought_ms = push.time(thought_ms)
        if 0 < milliseconds(rules.time_limit) < thought_ms:
            yield act(wait_ms + milliseconds(rules.time_limit), stage, timed_out=True)
            return
        given = answer_type.simulate(belief)
        own.append(given)
        if is_advised and rules.advice == "delegate":
            given = {"delegated": True}
        elif stage == rules.stages:
            given = push.answer(part, drawn, key, own, persona.random)
        yield act(rest_ms + wait_ms + thought_ms, stage, rt_ms=wait_ms + thought_ms, **given)
    if rules.ask:
        random = persona.random
        replies = {
            ask.name: push.reply("ask_", as_field(ask), simulated_reply(ask, random), random) for ask in rules.ask
        }
        yield act(ASK_MS * len(rules.ask), rules.stages, asks=replies)
