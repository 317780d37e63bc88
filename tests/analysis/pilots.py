"""Studies from a world whose truth is known, and is not of the form that the planner fits."""

import numpy as np
import pandas as pd

from analysis.export.format import Condition, Score, Settings
from analysis.export.reader import Export

CONDITIONS = ["plain", "told"]


def draw(random, *, blocks, people, size=50, gain=0.0):
    """Give outcomes and the score by block and case, and votes by condition, block, case and person.

    People read a skewed cue with logistic noise, each with a skill and a leaning. "told" also sees `gain` of the truth.
    """
    outcome = random.random((blocks, size)) < 0.46
    cue = random.gamma(4, 0.5, outcome.shape) - 2.3 + 0.8 * outcome
    score = cue + 0.3 * outcome + random.normal(0, 1, outcome.shape)
    votes = []
    for extra in (0, gain):
        skill, leaning = random.gamma(6, 0.35, (blocks, 1, people)), random.normal(0, 0.7, (blocks, 1, people))
        seen = skill * (cue + extra * (outcome - 0.5))[..., None] + leaning
        votes.append(seen + random.logistic(size=seen.shape) > 0)
    return outcome, score, np.array(votes)


def gaps(outcome, score, votes):
    """Each comparison's difference in accuracy, by block and case."""
    crowd = ((votes.mean(axis=-1) > 0.5) == outcome).astype(float)
    individuals = (votes == outcome[..., None]).mean(axis=-1)
    tool = (score >= 0.2) == outcome
    return {
        (versus, unit): right[0] - (tool if versus == "Tool" else right[1])
        for versus in ("Tool", "told")
        for unit, right in (("crowd", crowd), ("individuals", individuals))
    }


def as_export(outcome, score, votes):
    condition, block, case, person = np.indices(votes.shape).reshape(4, -1)
    size, people = votes.shape[2:]
    answers = pd.DataFrame(
        {
            "participant": ((block * people + person) * 2 + condition).astype(str),
            "condition": np.array(CONDITIONS)[condition],
            "block": block.astype(str),
            "position": case + 1.0,
            "case": (block * size + case).astype(str),
            "answer": votes.ravel().astype(float),
            "outcome": outcome[block, case].astype(float),
            "correct": (votes.ravel() == outcome[block, case]).astype(float),
        }
    ).assign(stage=1.0, is_catch=False, probability=np.nan, rt_ms=np.nan, phase="", analysed=True)
    answers = answers.assign(answer_type="yes_no", **dict.fromkeys(["advice", "advice_answer"], np.nan))
    cases = answers.drop_duplicates("case")[["case", "block", "outcome"]].assign(group="", score=score.ravel())
    participants = answers.groupby(["participant", "condition", "block"])["correct"].mean().reset_index(name="accuracy")
    return Export(
        settings=Settings(
            study="pilot",
            title="A pilot",
            conditions=dict.fromkeys(CONDITIONS, Condition()),
            scores={"Tool": Score(column="score", cutoff=0.2)},
        ),
        participants=participants.assign(status="finished", exclusion=""),
        answers=answers,
        cases=cases.reset_index(drop=True),
    )
