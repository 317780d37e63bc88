"""Freeze what trials draw on, beside their texts: the scores and the catch trials."""

import pandas as pd

from analysis.errors import InputError
from analysis.tables import Table
from webapp.judgments.content import CatchTrial
from webapp.judgments.pool import Pool
from webapp.judgments.rendering import Renderer
from webapp.judgments.spec import JudgmentSpec
from webapp.studyfile.markdown import markdown
from webapp.studyfile.problems import Problems


def read_scores(spec: JudgmentSpec, pool: Pool, problems: Problems) -> dict[str, pd.Series]:
    scores = {}
    for name, score in spec.scores.items():
        if name.casefold() in map(str.casefold, spec.conditions):
            problems.add(f"scores.{name}", "A condition has this name too, and a report lists both. Rename one.")
        with problems.at(f"scores.{name}.column"):
            values = pool.complete(score.column, Table.numbers)
            scores[name] = values
            pool.refuse_codes(score.column, values)
            if not values.min() < score.cutoff <= values.max():
                problems.add(
                    f"scores.{name}.cutoff",
                    f"The score runs from {values.min():g} to {values.max():g}, so a cutoff of {score.cutoff:g} gives "
                    "every case the same answer. Give the lowest score that means yes.",
                )
    return scores


def catch_trials(spec: JudgmentSpec, renderer: Renderer, problems: Problems) -> list[CatchTrial]:
    trials = []
    for number, catch in enumerate(spec.catch, 1):
        html = ""
        with problems.at(f"catch[{number}].text"):
            html = markdown(catch.text, renderer.setting())
        with problems.at(f"catch[{number}].image"):
            if not catch.image and any(trial.image for trial in spec.parts().values()):
                raise InputError("Cases have images, so a catch trial without one would stand out. Give it a file.")
            trials.append(
                CatchTrial(
                    html=html,
                    question=catch.question,
                    outcome=catch.answer == "yes",
                    image=renderer.image(catch.image) if catch.image else None,
                    image_alt=catch.image_alt,
                )
            )
    return trials
