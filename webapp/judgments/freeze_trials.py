"""Freeze what trials draw on, beside their texts: the scores and the catch trials."""

from collections.abc import Collection, Iterator
from contextlib import suppress

import pandas as pd

from analysis.errors import InputError, suggest
from analysis.tables import Table
from webapp.judgments.bonus import Value
from webapp.judgments.content import CatchTrial
from webapp.judgments.pool import Pool
from webapp.judgments.rendering import Renderer
from webapp.judgments.spec import JudgmentSpec
from webapp.judgments.trial_keys import Catch, Score, Trial
from webapp.studyfile.markdown import markdown
from webapp.studyfile.problems import Problems


def score_values(table: Table, column: str) -> pd.Series:
    """Numbers, or 1 and 0 for a column of yes and no."""
    try:
        return table.numbers(column)
    except InputError:
        with suppress(InputError):
            return table.binary(column)
        raise


def with_evident_cutoffs(spec: JudgmentSpec, pool: Pool) -> JudgmentSpec:
    """A score that is itself a yes or a no needs no cutoff in the study file."""
    if not all(trial.is_yes_or_no for trial in spec.parts().values()):
        return spec
    scores = dict(spec.scores)
    for name, score in spec.scores.items():
        with suppress(InputError):  # `read_scores` reports it
            if score.cutoff is None and set(pool.complete(score.column, score_values)) == {0, 1}:
                scores[name] = score.model_copy(update={"cutoff": 1.0})
    return spec.model_copy(update={"scores": scores})


def read_scores(spec: JudgmentSpec, pool: Pool, problems: Problems) -> dict[str, pd.Series]:
    """The scores that are numbers. One that names options is read with those options."""
    trials = spec.parts().values()
    scores = {}
    for name, score in spec.scores.items():
        if name.casefold() in map(str.casefold, spec.conditions):
            problems.add(f"scores.{name}", "A condition has this name too, and a report lists both. Rename one.")
        with problems.at(f"scores.{name}.column"):
            may_be_text = score.cutoff is None and any(trial.is_choice for trial in trials)
            values = pool.complete(score.column, Table.values if may_be_text else score_values)
            if pd.api.types.is_numeric_dtype(values):
                scores[name] = values
                pool.refuse_codes(score.column, values)
            for key, message in _score_problems(score, values, trials):
                problems.add(f"scores.{name}.{key}", message)
    return scores


def _score_problems(score: Score, values: pd.Series, trials: Collection[Trial]) -> Iterator[tuple[str, str]]:
    if score.cutoff is None:
        if all(trial.is_yes_or_no for trial in trials):
            yield "cutoff", "This key is missing. Add cutoff = ..., the lowest score that means yes."
        elif score.out_of:
            yield "out_of", "Only a score with a cutoff is a probability. Add one, or remove this key."
        return
    span = f"The score runs from {values.min():g} to {values.max():g}"
    if not any(trial.is_yes_or_no for trial in trials):
        yield "cutoff", "Nobody answers yes or no in this study, so a cutoff has no effect. Remove it."
    elif not values.min() < score.cutoff <= values.max():
        remedy = "Give the lowest score that means yes."
        yield "cutoff", f"{span}, so a cutoff of {score.cutoff:g} gives every case the same answer. {remedy}"
    if score.out_of and not values.between(0, score.out_of).all():
        yield "out_of", f"{span}, and not from 0 to {score.out_of:g}. Give the score that means certainly yes."


def catch_trials(spec: JudgmentSpec, renderer: Renderer, problems: Problems) -> list[CatchTrial]:
    trials = []
    for number, catch in enumerate(spec.catch, 1):
        html = ""
        with problems.at(f"catch[{number}].text"):
            html = markdown(catch.text, renderer.setting())
        outcome: Value = False
        with problems.at(f"catch[{number}].answer"):
            outcome = _catch_outcome(catch, [trial for trial in spec.parts().values() if not trial.is_watched])
        with problems.at(f"catch[{number}].image"):
            if not catch.image and any(trial.image for trial in spec.parts().values()):
                raise InputError("Cases have images, so a catch trial without one would stand out. Give it a file.")
            trials.append(
                CatchTrial(
                    html=html,
                    question=catch.question,
                    outcome=outcome,
                    options=catch.options,
                    image=renderer.image(catch.image) if catch.image else None,
                    image_alt=catch.image_alt,
                )
            )
    return trials


def _catch_outcome(catch: Catch, trials: Collection[Trial]) -> Value:
    """A catch trial looks like any other, so its answer must be of the type that all of them take."""
    kinds = {"yes or no" if trial.is_yes_or_no else f"a {trial.answer_class.exported_as}" for trial in trials}
    if len(kinds) > 1:
        raise InputError(
            f"It cannot be {' and '.join(sorted(kinds))} at once. Use one type of answer, or no [[catch]]."
        )
    if catch.options and kinds != {"a choice"}:
        raise InputError('Its options have no effect without answer = "choice". Remove them.')
    outcomes = [_as_answer(catch, trial) for trial in trials]
    return outcomes[0] if outcomes else False


def _as_answer(catch: Catch, trial: Trial) -> Value:
    written = catch.answer if isinstance(catch.answer, str) else f"{catch.answer:.15g}"
    if trial.is_yes_or_no:
        if written not in ("yes", "no"):
            raise InputError(f'"{written}" is not an option. Use "yes" or "no".')
        return written == "yes"
    if trial.is_choice:
        options = catch.options or [option.strip() for option in trial.options]
        if any("{{" in option or "{%" in option for option in options) or len(set(options)) < max(len(options), 2):
            raise InputError('It needs two or more different options in plain text. Add options = ["Red", "Green"].')
        if written not in options:
            raise InputError(f'"{written}" is not one of the options. {suggest(written, options)}')
        return written
    if trial.low is None or trial.high is None:
        return 0.0  # the range has a problem of its own
    is_whole_enough = not trial.answer_class.is_whole or written.removeprefix("-").isdecimal()
    if isinstance(catch.answer, str) or not is_whole_enough or not trial.low <= catch.answer <= trial.high:
        raise InputError(f"Nobody could give this. Write a {trial.answer} from {trial.low:g} to {trial.high:g}.")
    return catch.answer
