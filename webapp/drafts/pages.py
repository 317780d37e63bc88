"""Which keys of the study file stand on which page of the editor."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, get_args

from pydantic import BaseModel

from analysis.hypotheses.measures import MEASURES
from analysis.hypotheses.schema import Hypothesis
from webapp.battery.spec import BatterySpec
from webapp.drafts.controls import Choice, Levels, one_of
from webapp.drafts.editing import value_at
from webapp.drafts.forms import Collection, Group, Page, group_of, keys_of
from webapp.drafts.statements import KeyPath
from webapp.judgments.bonus import Bonus, NoBonus
from webapp.judgments.design_keys import Design, Phase, Rules
from webapp.judgments.spec import Cases
from webapp.judgments.trial_keys import Catch, Score, Trial
from webapp.studyfile.questions import Check, SurveyQuestion
from webapp.studyfile.recruiting import ProlificSettings
from webapp.studyfile.spec import Pay, StudySpec

Keys = dict[str, Any]

BONUS_RULES = {rule.model_fields["rule"].default: rule for rule in get_args(get_args(Bonus)[0])}
TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".sav", ".dta")
# The keys that come into view with a type of answer or of question.
KEYS_OF_TYPE = {
    "number": ["low", "high"],
    "rating": ["low", "high", "low_label", "high_label"],
    "scale": ["low", "high", "low_label", "high_label"],
    "choice": ["options"],
    "multiple": ["options"],
}


def pages_of(keys: Keys, columns: Sequence[str], files: Sequence[str]) -> dict[str, Page]:
    """`columns` are those of the table of cases, and `files` the names of the uploads."""
    if keys.get("kind") == "battery":
        tasks = group_of(keys, (), BatterySpec, "Tasks", first=["instructions", "order", "target", "feedback_ms"])
        return {
            "texts": _texts(keys),
            "trial": Page("Tasks", [tasks], screen="instructions"),
            "pay": Page("Pay and bonus", [_base_pay(keys), _prolific(keys)], screen="consent"),
            "questions": Page("Questions", _questions(keys), screen="survey"),
        }
    column = _as_written(columns)
    sample = group_of(
        keys,
        ("design",),
        Design,
        "Cases for each person",
        first=["sample", "block_size", "draw"],
        more=list(Design.model_fields),
        controls={"block_column": column, "order": column},
    )
    people = group_of(keys, ("trial",), Trial, "People", first=["target"])
    return {
        "texts": _texts(keys),
        "cases": _cases(keys, column, files),
        "trial": _trial(keys),
        "conditions": _conditions(keys, column),
        "sample": Page("Sample", [people, sample]),
        "pay": Page("Pay and bonus", [_base_pay(keys), _bonus(keys), _prolific(keys)], screen="consent"),
        "questions": Page("Questions", [*_questions(keys), _catch(keys)], screen="survey"),
        "hypotheses": Page("Hypotheses", [_hypotheses(keys)]),
    }


def _texts(keys: Keys) -> Page:
    about = group_of(keys, (), StudySpec, "The study", first=["title", "minutes", "language"])
    texts = group_of(keys, (), StudySpec, "Before and after", first=["consent", "debrief"])
    return Page("Texts", [about, texts], screen="consent")


def _cases(keys: Keys, column: Choice, files: Sequence[str]) -> Page:
    tables = _as_written([name for name in files if name.lower().endswith(TABLE_ENDINGS)])
    controls = {"table": tables, "id": column, "group": column, "column": column, "outcome": column}
    table = group_of(
        keys,
        ("cases",),
        Cases,
        "The table of cases",
        first=["table", "id", "group"],
        more=list(Cases.model_fields),
        controls=controls,
    )
    outcome = group_of(keys, ("trial",), Trial, "What really happened", first=["outcome"], controls=controls)
    groups = _each(keys, ("scores",), Score, lambda path: ["column", "cutoff"], controls=controls)
    about = "A score can advise people, and the report compares them with it."
    scores = Collection(("scores",), "Scores", about, "score", groups, lambda: {"column": ""})
    return Page("Cases", [table, outcome, scores])


def _trial(keys: Keys) -> Page:
    texts = ["instructions", "vignette", "question"]
    of_texts = ["image", "image_alt", "variables"]
    advice = [key for key in Trial.model_fields if key.startswith("advice") or key == "explanation"]
    elsewhere = {*texts, *of_texts, *advice, "outcome", "target", "bonus"}
    answers = [key for key in Trial.model_fields if key not in elsewhere]
    of_answer = KEYS_OF_TYPE.get(str(value_at(keys, ("trial", "answer"))), [])
    controls = {"advice_score": _as_written(keys_of(keys, ("scores",)))}
    parts: list[Group | Collection] = [
        group_of(keys, ("trial",), Trial, "What people read", first=texts, more=of_texts),
        group_of(keys, ("trial",), Trial, "How they answer", first=["answer", *of_answer, "feedback"], more=answers),
        group_of(keys, ("trial",), Trial, "Advice", first=["advice"], more=advice, controls=controls),
    ]
    return Page("Trial", parts)


def _conditions(keys: Keys, column: Choice) -> Page:
    controls = {"advice_score": _as_written(keys_of(keys, ("scores",))), "outcome": column}

    def overrides(path: KeyPath, model: type[BaseModel], first: list[str]) -> list[Group]:
        return _each(keys, path, model, lambda _: first, controls=controls, inherits=True)

    about = "Each person is put in one. A field that is left alone follows the Trial page."
    conditions = overrides(("conditions",), Rules, ["advice", "feedback"])
    parts: list[Group | Collection] = [Collection(("conditions",), "Conditions", about, "condition", conditions)]
    for factor in keys_of(keys, ("factors",)):
        levels = overrides(("factors", factor), Rules, [])
        about = "Its levels are crossed with the conditions and the other factors."
        parts.append(Collection(("factors", factor), f"Factor: {factor}", about, "level", levels))
    about = "Parts that each person goes through in turn, such as practice and then a test."
    parts.append(Collection(("phases",), "Phases", about, "phase", overrides(("phases",), Phase, ["cases"])))
    return Page("Conditions", parts)


def _base_pay(keys: Keys) -> Group:
    return group_of(keys, ("pay",), Pay, "Pay for taking part", first=list(Pay.model_fields))


def _bonus(keys: Keys) -> Group:
    path = ("trial", "bonus")
    rule = BONUS_RULES.get(str(value_at(keys, (*path, "rule"))), NoBonus)
    about = "The consent form and the instructions state the rule by themselves."
    controls = {"rule": one_of(BONUS_RULES)}
    group = group_of(keys, path, rule, "Bonus", first=list(rule.model_fields), controls=controls, about=about)
    choice, *amounts = group.entries
    hint = "How answers earn a bonus."
    choice = replace(choice, hint=hint, shown=[choice.shown[0] or "none"], is_required=True)  # so no option is empty
    return replace(group, entries=[choice, *amounts])


def _prolific(keys: Keys) -> Group:
    path = ("recruiters", "prolific")
    more = list(ProlificSettings.model_fields)
    return group_of(keys, path, ProlificSettings, "On Prolific", first=["description"], more=more)


def _questions(keys: Keys) -> list[Group | Collection]:
    def in_view(path: KeyPath) -> list[str]:
        return ["text", "name", "type", *KEYS_OF_TYPE.get(str(value_at(keys, (*path, "type")) or "choice"), [])]

    def question() -> Keys:
        return {"name": f"question_{len(survey) + 1}", "text": "Your question", "options": ["Yes", "No"]}

    def check() -> Keys:
        return {"text": "Your question", "options": ["Yes", "No"], "answer": "Yes"}

    survey = _each(keys, ("survey",), SurveyQuestion, in_view, noun="Question")
    checks = _each(keys, ("comprehension",), Check, lambda path: ["text", "options", "answer"], noun="Check")
    about = "Questions on the instructions, which people must get right to go on."
    return [
        Collection(("survey",), "Survey", "Asked once of each person.", "question", survey, question, is_named=False),
        Collection(("comprehension",), "Comprehension", about, "check", checks, check, is_named=False),
    ]


def _catch(keys: Keys) -> Collection:
    def new() -> Keys:
        return {"text": "This checks that you are reading. Please answer **no**.", "question": "Yes?", "answer": "no"}

    groups = _each(keys, ("catch",), Catch, lambda path: ["text", "question", "answer"], noun="Catch trial")
    about = "Failing one excludes a person from the analysis, and not from pay."
    return Collection(("catch",), "Catch trials", about, "catch trial", groups, new, is_named=False)


def _hypotheses(keys: Keys) -> Collection:
    def new() -> Keys:
        conditions = keys_of(keys, ("conditions",))
        against_score = {"judge": ["people", *keys_of(keys, ("scores",))[:1]]}
        return {"measure": "correct", "compare": {"condition": conditions[:2]} if conditions[1:] else against_score}

    def in_view(path: KeyPath) -> list[str]:
        needs_margin = value_at(keys, (*path, "expect")) == "equivalent"
        return ["measure", "expect", "compare", *(["margin"] if needs_margin else [])]

    measures = {name: measure.label for name, measure in MEASURES.items()}
    for prefix, path in (("survey", ("survey",)), ("ask", ("trial", "ask"))):
        for number in keys_of(keys, path):
            name = value_at(keys, (*path, number, "name"))
            measures[f"{prefix}_{name}"] = f"The reply to {name}"
    controls = {"measure": Choice(measures), "compare": Levels(), "by": Levels()}
    groups = _each(keys, ("hypotheses",), Hypothesis, in_view, controls=controls)
    about = "The report tests each one. They are fixed once the first real participant consents."
    return Collection(("hypotheses",), "Hypotheses", about, "hypothesis", groups, new)


def _each(
    keys: Keys,
    path: KeyPath,
    model: type[BaseModel],
    in_view: Callable[[KeyPath], list[str]],
    *,
    noun: str = "",
    controls: dict[str, Any] | None = None,
    inherits: bool = False,
) -> list[Group]:
    """A group for each table of a collection."""
    return [
        group_of(
            keys,
            (*path, key),
            model,
            f"{noun} {key + 1}" if isinstance(key, int) else key,
            first=in_view((*path, key)),
            more=list(model.model_fields),
            controls=controls,
            inherits=inherits,
            is_removable=True,
        )
        for key in keys_of(keys, path)
        if isinstance(value_at(keys, (*path, key)), dict)
    ]


def _as_written(names: Sequence[object]) -> Choice:
    return Choice({str(name): str(name) for name in names})
