"""How a simulated person judges cases.

Each case has some evidence, which all bots share and which points the right way about two times in three. A bot sees
it through its own noise and bias. So individuals score near 62% and crowds near 66%, as people did in the paper.
Advice pulls a bot by its own degree of trust, and a little less once it has given an answer of its own.
"""

from collections.abc import Iterator
from functools import cache
from math import tanh
from random import Random

from webapp.judgments.study import JudgmentStudy
from webapp.judgments.trials import Sitting
from webapp.simulation.bot import Bot

SIGNAL = 0.45
CERTAIN = 5.0
CARELESS_SHARE = 0.15  # they guess at catch trials, and so fail one of three 7 times in 8


@cache
def _evidence(seed: int, case_id: str, outcome: bool) -> float:
    return Random(f"{seed}:{case_id}").gauss(SIGNAL if outcome else -SIGNAL, 1)


def play(study: JudgmentStudy, bot: Bot) -> Iterator[int]:
    random, sitting = bot.random, Sitting(study, bot.participant())
    rules, careless = sitting.rules, random.random() < CARELESS_SHARE
    noise, bias = random.uniform(0.5, 1.3) * (2 if careless else 1), random.gauss(0, 0.3)
    pace = random.lognormvariate(8.7, 0.3)
    trust = 0 if rules.advice == "none" else random.uniform(0, 1.5)
    for position, index in enumerate(sitting.plan, 1):
        key = sitting.key(position)
        if key.is_catch:
            belief = CERTAIN if (random.random() < 0.5 if careless else key.outcome) else -CERTAIN
        else:
            belief = _evidence(bot.seed, key.case_id, key.outcome) + random.gauss(bias, noise)
        for stage in range(1, rules.stages + 1):
            if trust and stage == rules.stages:
                pull = trust * (0.7 if stage == 2 else 1)
                belief += pull if study.advises_yes(sitting.participant.condition, index) else -pull
            rt_ms = round(pace / stage * random.lognormvariate(0, 0.4))
            content: dict[str, object] = {
                "position": position,
                "stage": stage,
                "answer": "yes" if belief > 0 else "no",
                "rt_ms": rt_ms,
            }
            if rules.answer != "yes_no":
                content["probability"] = rules.scale.nearest((1 + tanh(belief / 2)) / 2)
            yield rt_ms + 1000
            bot.post_json("/answers", content)
