"""Refuse a key of a trial that changes nothing in any of the conditions and phases that it reaches."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from analysis.hypotheses.measures import ANY_ADVICE
from webapp.judgments.answers import ANSWER_TYPES, answers_where
from webapp.judgments.design_keys import Phase, Rules
from webapp.judgments.spec import JudgmentSpec, PartName
from webapp.studyfile.problems import Problems
from webapp.studyfile.tags import tags_with, texts_in


class Need(NamedTuple):
    """What some keys need in order to have an effect. A key that ends in * stands for all that start so."""

    keys: tuple[str, ...]
    is_met: Callable[[Rules], bool]
    lack: str
    remedy: str


def _words_of_options(key: str, pattern: str, options: Iterable[str]) -> Iterator[Need]:
    """Built-in words that are shown only with one option of a key."""
    for option in options:
        has_it = partial(_has_option, attrgetter(key), option)
        yield Need((pattern.format(option),), has_it, f'{key} is not "{option}"', f"Set {key} to that")


def _has_option(read: Callable[[Rules], str], option: str, rules: Rules) -> bool:
    return read(rules) == option


def _of_answer(keys: tuple[str, ...], lack: str) -> Need:
    """Keys that need a type of answer which reads the first of them."""
    answers = answers_where(lambda answer_type: keys[0] in answer_type.keys)
    return Need(keys, lambda rules: keys[0] in rules.answer_class.keys, lack, f"Set answer = {answers}")


def _how_to_answer(word: str) -> Need:
    answers = answers_where(lambda answer_type: answer_type.how == word)
    lack = f"answer is not {answers}"
    return Need((f"words.{word}",), lambda rules: rules.answer_class.how == word, lack, "Set answer to that")


NEEDS = [
    *_words_of_options("advice", "words.how_advice_{}", ANY_ADVICE),
    *(_how_to_answer(answer_type.how) for answer_type in ANSWER_TYPES.values()),
    *_words_of_options("bonus.rule", "words.{}_*", ("threshold", "per_answer", "brier", "closeness", "agreement")),
    Need(("words.watch_*",), lambda rules: rules.is_watched, "nothing is only watched", "Set watch = true in a phase"),
    Need(
        ("words.paid_*",),
        lambda rules: isinstance(rules, Phase) and rules.choose_paid,
        "nobody chooses whose answers are paid",
        "Set choose_paid = true in a phase",
    ),
    Need(
        ("advice_text", "explanation"),
        lambda rules: rules.shows_advice,
        "no advice is shown",
        'Set advice = "before", or move the text to the vignette',
    ),
    Need(
        ("advice_score", "advice_source", "words.advice_*"),
        lambda rules: rules.needs_score,
        "no advice is shown",
        'Set advice = "before"',
    ),
    Need(
        ("advice_delay", "words.how_advice_delay"),
        lambda rules: rules.shows_advice,
        "no advice is shown",
        'Set advice = "before"',
    ),
    Need(
        ("advice_preview",),
        lambda rules: rules.offers_advice,
        "nobody chooses whether to use advice",
        'Set advice = "on_request" or "delegate"',
    ),
    _of_answer(("low", "high"), "no number is asked for"),
    _of_answer(("unit",), "no number is typed"),
    _of_answer(("low_label", "high_label"), "no rating is asked for"),
    _of_answer(("options",), "no choice is asked for"),
    _of_answer(("scale", "words.scale_prompt", "words.scale_percent"), "no probability is asked for"),
    Need(("image_alt", "words.image_alt"), lambda rules: bool(rules.image), "there is no image", "Add image"),
    Need(
        ("words.correct", "words.incorrect", "words.accuracy", "words.how_feedback"),
        lambda rules: rules.gives_feedback,
        "there is no feedback",
        "Set feedback = true, with an outcome",
    ),
    Need(
        ("feedback",),
        lambda rules: bool(rules.outcome) or not rules.feedback,
        "there is no outcome to tell",
        'Add outcome = "COLUMN"',
    ),
]


def check_idle_keys(spec: JudgmentSpec, problems: Problems) -> None:
    """So `[trial]` may hold an explanation that only some conditions show."""
    effective = set()
    idle = {}
    for name, rules in spec.parts().items():
        arm = spec.conditions[name.condition]
        for key, message in [*_unmet_needs(rules), *_unused_variables(rules)]:
            place = problems.where(f"{name.place}.{key}")
            if message:
                idle[place] = message
            else:
                effective.add(place)
        for variable in arm.variables:
            if tags_with(variable, arm.instructions):
                effective.add(problems.where(f"{PartName(name.condition).place}.variables.{variable}"))
    for place, message in idle.items():
        if place not in effective:
            problems.add_as_written(place, message)
    has_images = any(rules.image for rules in spec.parts().values())
    for number, catch in enumerate(spec.catch, 1):
        if not has_images and (catch.image or catch.image_alt):
            problems.add(f"catch[{number}].image", "This has no effect, since no case has an image. Remove it.")


def idle_keys(rules: Rules) -> set[str]:
    return {key for key, message in _unmet_needs(rules) if message}


def _unmet_needs(rules: Rules) -> Iterator[tuple[str, str | None]]:
    """Each key that is set and has a need, with a message if the need is not met."""
    written = [*rules.model_dump(exclude_defaults=True), *(f"words.{word}" for word in rules.words)]
    written += rules.model_fields_set & {"feedback"}  # even as the default, it says what its writer expects
    for need in NEEDS:
        message = f"This has no effect, since {need.lack} where it applies. {need.remedy}, or remove this key."
        for key in written:
            if any(key == own or (own.endswith("*") and key.startswith(own[:-1])) for own in need.keys):
                yield key, None if need.is_met(rules) else message


def _unused_variables(rules: Rules) -> Iterator[tuple[str, str | None]]:
    texts = texts_in(rules.model_dump(exclude={"variables", "words", "phases", *idle_keys(rules)}))
    for name in rules.variables:
        message = (
            f"This has no effect, since no text that is shown uses it. Write {{{{ {name} }}}} in one, or remove it."
        )
        yield f"variables.{name}", None if any(tags_with(name, text) for text in texts) else message
