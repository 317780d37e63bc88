"""mixed-models.R, which refits each hypothesis's mixed model from the export with lme4."""

import json
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from analysis.export.format import Settings
from analysis.hypotheses.schema import Level
from analysis.hypotheses.testing import Tested

SCRIPT = "mixed-models.R"
HEADER = """\
# Refits the mixed model of each hypothesis from the export, with lme4, and prints the results as CSV:
#
#     Rscript mixed-models.R PATH/TO/EXPORT
#
# It reads who was analysed from the participants.csv beside it. Laybench wrote the settings below for this study.
"""


def write_script(folder: Path, *, tested: list[Tested], settings: Settings) -> None:
    """Write the script into a results folder, if any hypothesis was tested."""
    hypotheses = [_hypothesis(each) for each in tested if each.test]
    if not hypotheses:
        return
    kinds = [
        {"condition": name, "phase": phase}
        | {key: getattr(trial, key) for key in ("answer", "outcome", "advice", "advice_score", "analysed")}
        for name, condition in settings.conditions.items()
        for phase, trial in ({"": condition} | condition.phases).items()
    ]
    scores = [{"name": name, **vars(score)} for name, score in settings.scores.items()]
    scores += [{"name": name, "column": column} for name, column in settings.forecasts.items()]
    lists = {"hypotheses": hypotheses, "kinds_of_trial": kinds, "scores": scores}
    definitions = [f"{name} <- list(\n  " + ",\n  ".join(map(to_r, items)) + "\n)\n" for name, items in lists.items()]
    body = files(__package__).joinpath("refit.R").read_text(encoding="utf-8")
    (folder / SCRIPT).write_text("\n".join([HEADER, *definitions, body]), encoding="utf-8")


def to_r(value: Any) -> str:
    r"""An R literal. Users' text is only ever a string, in ASCII.

    >>> print(to_r({"name": 'say "é"', "values": [1, True], "last": None}))
    list(name = "say \"\U{e9}\"", values = list(1, TRUE), last = NULL)
    """
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, str):
        quoted = json.dumps(value, ensure_ascii=False)
        return "".join(letter if letter.isascii() else f"\\U{{{ord(letter):x}}}" for letter in quoted)
    if isinstance(value, Mapping):
        return f"list({', '.join(f'{key} = {to_r(item)}' for key, item in value.items())})"
    if isinstance(value, list):
        return f"list({', '.join(map(to_r, value))})"
    return repr(value)


def _hypothesis(tested: Tested) -> dict[str, Any]:
    def listed(levels: list[Level]) -> list[dict[str, Any]]:
        return [{"column": level.column, "values": list(map(str, level.values))} for level in levels]

    hypothesis = tested.hypothesis
    return {
        "name": tested.name,
        "measure": hypothesis.measure,
        "compare": listed(hypothesis.compared),
        "by": listed(hypothesis.split),
        "where": listed(hypothesis.filters),
        "last": hypothesis.last,
    }
