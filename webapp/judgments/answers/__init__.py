"""The types of answer. Each module here but `base` is one, and gives its class as `ANSWER_TYPE`.

The module's name is what a study file writes as `answer`.
"""

from collections.abc import Callable
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from analysis.export import format as export_format
from webapp.judgments.answers.base import AnswerType

AnswerClass = type[AnswerType[Any]]


def _find_types() -> dict[str, AnswerClass]:
    """Those that an export holds alike stand together."""
    names = [module.name for module in iter_modules(__path__) if module.name != "base"]
    found = {name: import_module(f"{__name__}.{name}").ANSWER_TYPE for name in names}
    names.sort(key=lambda name: export_format.ANSWER_TYPES.index(found[name].exported_as))
    return {name: found[name] for name in names}


ANSWER_TYPES = _find_types()


def answers_where(is_wanted: Callable[[AnswerClass], bool]) -> str:
    """Their names, for a message.

    >>> answers_where(lambda answer_type: "scale" in answer_type.keys)
    '"probability" or "both"'
    """
    return " or ".join(f'"{name}"' for name, answer_type in ANSWER_TYPES.items() if is_wanted(answer_type))
