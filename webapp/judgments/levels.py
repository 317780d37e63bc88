"""The values that a trial will have in the export's columns, as far as the design settles them in advance."""

from collections.abc import Sequence
from typing import NamedTuple

from analysis.export.format import ANSWER_COLUMNS, DESIGN_COLUMNS
from webapp.judgments.content import Case
from webapp.judgments.spec import JudgmentSpec, PartName
from webapp.studyfile.numbers import read_number
from webapp.studyfile.questions import Question

JUDGE = "judge"
STAGE = "stage"
PEOPLE = "people"
ADVICE = "advice"
_OF_DESIGN = ("condition", "phase", "case", "block", STAGE)
# The other columns that a hypothesis may name, whose values are known only once people have come.
OF_RESPONSES = (
    *(column for column in ANSWER_COLUMNS | DESIGN_COLUMNS if column not in _OF_DESIGN),
    *("first_answer", "first_probability", "phase_order", "recruiter", "failed_checks"),
)


class Replies(NamedTuple):
    """What a question can be answered with. `values` is empty where they cannot be listed."""

    values: Sequence[str]
    is_text: bool


def of_part(spec: JudgmentSpec, name: PartName) -> dict[str, object]:
    factors = {f"factor_{factor}": level for factor, level in spec.conditions[name.condition].factors.items()}
    return {"condition": name.condition, "phase": name.phase, **factors}


def of_case(spec: JudgmentSpec, case: Case) -> dict[str, object]:
    scores = {spec.scores[name].column: value for name, value in case.scores.items()}
    facts = {name: value for name, value in (case.facts | scores).items() if name not in OF_RESPONSES + _OF_DESIGN}
    return {**facts, "case": case.id, "block": case.block, "group": case.group}


def possible_replies(spec: JudgmentSpec, name: PartName) -> dict[str, Replies]:
    """The columns of replies that the trials of one part have, their person's included."""
    replies = {f"ask_{ask.name}": _replies(ask) for ask in spec.parts(name.condition)[name].ask}
    for question in spec.survey:
        if spec.asks(name.condition, question):
            replies[f"survey_{question.name}"] = _replies(question)
    for choice in spec.paid_choices(name.condition):
        replies[f"survey_{choice}"] = Replies(["0", "1"], is_text=False)
    return replies


def columns_named(spec: JudgmentSpec) -> list[str]:
    """Those that hypotheses name, and that only the table of cases could hold."""
    taken = {JUDGE, "group", *_OF_DESIGN, *OF_RESPONSES}
    named = [level.column for hypothesis in spec.hypotheses.values() for level in hypothesis.levels]
    return [column for column in dict.fromkeys(named) if column not in taken]


def _replies(question: Question) -> Replies:
    if question.type in ("text", "multiple", "number"):
        return Replies([], is_text=question.type != "number")
    return Replies(question.choices, is_text=any(read_number(choice, ".") is None for choice in question.choices))
