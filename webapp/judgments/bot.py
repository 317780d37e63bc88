"""How a simulated person judges cases.

Each case has some evidence, which all bots share and which points the right way about two times in three. A bot sees
it through its own noise and bias. So individuals score near 62% and crowds near 66%, as people did in the paper.
"""

from collections.abc import Iterator
from functools import cache
from random import Random

from webapp.judgments.study import JudgmentStudy
from webapp.judgments.trials import Sitting
from webapp.simulation.bot import Bot

SIGNAL = 0.45
CARELESS_SHARE = 0.15  # they guess at catch trials, and so fail one of three 7 times in 8


@cache
def _evidence(seed: int, case_id: str, outcome: bool) -> float:
    return Random(f"{seed}:{case_id}").gauss(SIGNAL if outcome else -SIGNAL, 1)


def play(study: JudgmentStudy, bot: Bot) -> Iterator[int]:
    random, sitting = bot.random, Sitting(study, bot.participant())
    careless = random.random() < CARELESS_SHARE
    noise, bias = random.uniform(0.5, 1.3) * (2 if careless else 1), random.gauss(0, 0.3)
    pace = random.lognormvariate(8.7, 0.3)
    for position in range(1, len(sitting.plan) + 1):
        key = sitting.key(position)
        if key.is_catch:
            says_yes = random.random() < 0.5 if careless else key.outcome
        else:
            says_yes = _evidence(bot.seed, key.case_id, key.outcome) + random.gauss(bias, noise) > 0
        rt_ms = round(pace * random.lognormvariate(0, 0.4))
        yield rt_ms + 1000
        bot.post_json("/answers", {"position": position, "answer": "yes" if says_yes else "no", "rt_ms": rt_ms})
