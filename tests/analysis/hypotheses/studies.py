"""An invented study with a phase for each type of answer."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.export.format import ANSWER_COLUMNS, Condition, Score, Settings, Trial
from tests.analysis.exports import Study

BREEDS = np.array(["pug", "=collie", "7"])
PHASES = {
    "practice": Trial(analysed=False),
    "risk": Trial(answer="both", advice="after", advice_score="Tool"),
    "prices": Trial(answer="number", outcome="outcome_price", advice="after", advice_score="Model"),
    "breeds": Trial(answer="choice", outcome="outcome_breed", advice="before"),
    "views": Trial(answer="number", outcome=None),
}


def design(phases=tuple(PHASES), *, people=24, size=14):
    """The study, and its trials with each `first` answer beside the final one. P0 is excluded."""
    random = np.random.default_rng(5)
    cases = pd.DataFrame({"case": [f"c{number}" for number in range(size)], "block": 1})
    cases["group"] = np.resize(["North", "North", "South", "South"], size)
    cases["outcome"] = np.arange(size) % 2
    cases["risk"] = (0.35 + 0.2 * cases["outcome"] + random.uniform(-0.25, 0.25, size)).round(2)
    cases["outcome_price"] = random.integers(10, 30, size)
    cases["guess"] = cases["outcome_price"] + random.integers(-3, 4, size)
    cases["outcome_breed"] = random.choice(BREEDS, size)
    participants = pd.DataFrame({"participant": [f"P{number}" for number in range(people)], "block": 1})
    participants["condition"] = np.resize(["plain", "told"], people)
    participants["survey_trust"] = random.integers(1, 8, people)
    participants["exclusion"] = ["failed_catch"] + [""] * (people - 1)
    participants = participants.assign(status="finished", accuracy=None)

    grid = participants[["participant", "condition", "survey_trust"]].merge(cases, how="cross")
    grid["leaning"] = np.repeat(random.normal(0, 1, people), size)
    trials = pd.concat([_phase(name, grid, random) for name in phases], ignore_index=True)
    trials["position"] = trials.groupby("participant").cumcount() + 1
    trials["rt_ms"] = random.integers(500, 9000, len(trials))
    trials["ask_sure"] = random.integers(1, 6, len(trials))
    trials = trials.reindex(
        columns=list(dict.fromkeys([*trials, "first", "first_probability", "advice", "probability"]))
    )

    revised = trials["first"].notna()
    firsts = trials.assign(answer=trials["first"], probability=trials["first_probability"])[revised]
    answers = pd.concat([firsts.assign(stage=1, advice=None, ask_sure=None), trials.assign(stage=1 + revised)])
    answers = answers.assign(is_catch=0, correct=None)[[*ANSWER_COLUMNS, "phase", "advice", "ask_sure"]]
    arm = Condition(phases={name: PHASES[name] for name in phases})
    settings = Settings(
        study="mixed",
        title="Mixed",
        conditions={"plain": arm, "told": replace(arm)},
        scores={"Tool": Score(column="risk", cutoff=0.5)},
        forecasts={"Model": "guess"},
        groups=["North", "South"],
    )
    return Study(settings, cases, participants, answers), trials[trials["participant"] != "P0"]


def _phase(name, grid, random):
    size = len(grid)
    trust = random.uniform(-0.2, 0.9, size) + 0.3 * (grid["condition"] == "told")
    columns = {"answer": random.integers(0, 2, size)}
    if name == "risk":
        first = (0.3 + 0.3 * grid["outcome"] + 0.1 * grid["leaning"] + random.normal(0, 0.25, size)).clip(0, 1).round(2)
        final = (first + trust * (grid["risk"] - first)).clip(0, 1).round(2)
        columns = {"first": (first > 0.5) * 1, "answer": (final > 0.5) * 1, "advice": grid["risk"]}
        columns |= {"first_probability": first, "probability": final}
    elif name == "prices":
        first = (grid["outcome_price"] + 2 * grid["leaning"] + random.normal(0, 4, size)).round()
        final = (first + trust * (grid["guess"] - first)).round(1)
        columns = {"first": first, "answer": final, "advice": grid["guess"], "outcome": grid["outcome_price"]}
    elif name == "breeds":
        advice = grid["outcome_breed"].where(random.random(size) < 0.7, "pug")
        answer = advice.where(trust > 0.5, random.choice(BREEDS, size))
        columns = {"answer": answer, "advice": advice, "outcome": grid["outcome_breed"]}
    elif name == "views":
        columns = {"answer": (4 + grid["leaning"] + random.normal(0, 1, size)).round(), "outcome": None}
    return grid.assign(phase=name, **columns)
