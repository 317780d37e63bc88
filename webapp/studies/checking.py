"""Check a study's content against its assets: its shape first, and its references second."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from analysis.errors import InputError, suggest
from webapp.studies.kinds import KINDS
from webapp.studyfile import toml
from webapp.studyfile.assets import Assets
from webapp.studyfile.frozen import FrozenStudy
from webapp.studyfile.markdown import Setting, has_figures, markdown
from webapp.studyfile.problems import Problem, Problems
from webapp.studyfile.questions import AFTER_CONSENT
from webapp.studyfile.shape import check_shape
from webapp.studyfile.spec import StudySpec
from webapp.studyfile.stray_markup import plain_text_problems
from webapp.words import default_words, word_problems


class Checked(NamedTuple):
    """Either a study that is ready to launch, or its problems."""

    study: FrozenStudy | None
    problems: list[Problem]


def check_study(content: str | Mapping[str, Any], assets: Assets, *, name: str = "study") -> Checked:
    """`content` is a study file's text, or its keys. `name` is used unless it gives its own."""
    try:
        keys = toml.parse(content) if isinstance(content, str) else dict(content)
        toml.check_limits(keys)
    except toml.Unreadable as error:
        return Checked(None, [Problem(f"line {error.line}" if error.line else "the file", str(error))])
    keys = {"name": name, **keys}
    kind_name = str(keys.get("kind", "judgments"))
    if kind_name not in KINDS:
        return Checked(None, [Problem("kind", f'"{kind_name}" is not a kind of study. {suggest(kind_name, KINDS)}')])
    kind = KINDS[kind_name]
    problems = Problems(name, locate=partial(kind.spec_type.written_at, keys))
    try:
        spec = check_shape(kind.spec_type, keys, problems)
        _check_shared_references(spec, problems)
        study = kind.freeze(spec, _shared_fields(spec, problems), assets, problems)
        problems.raise_any()
    except InputError as error:  # a check could go no further
        return Checked(None, list(problems) or [Problem("the file", str(error))])
    shown = study.model_dump_json(exclude={"spec", "cases", "words"})
    return Checked(study.model_copy(update={"has_figures": has_figures(shown)}), [])


def _check_shared_references(spec: StudySpec, problems: Problems) -> None:
    for key, message in word_problems(spec.words):
        problems.add(f"words.{key}", message)
    for place, message in plain_text_problems(spec.model_dump(mode="json", warnings=False)):
        problems.add(place, message)
    names = Counter(question.name.casefold() for question in spec.survey)
    for name, count in sorted(names.items()):
        if count > 1:
            problems.add("survey", f'Two questions are named "{name}". Rename one.')
    _check_who_is_asked(spec, problems)


def _check_who_is_asked(spec: StudySpec, problems: Problems) -> None:
    phases = spec.phases_by_condition()
    known = sorted({name for condition in phases for name in spec.names_of(condition)})
    questions = {f"survey[{number}]": question for number, question in enumerate(spec.survey, 1)}
    checks = {f"comprehension[{number}]": check for number, check in enumerate(spec.comprehension, 1) if phases}
    for place, question in (questions | checks).items():
        for name in sorted(set(question.conditions) - set(known)):
            problems.add(place, f'"{name}" is not a condition. {suggest(name, known) if known else "Remove it."}')
    for place, question in questions.items():
        theirs = [phase for condition in phases if spec.asks(condition, question) for phase in phases[condition]]
        times = [AFTER_CONSENT, *dict.fromkeys(theirs)]
        if question.after and question.after not in times:
            problems.add(
                f"{place}.after",
                f'Nobody who is asked this has a phase "{question.after}". {suggest(question.after, times)}',
            )


def _shared_fields(spec: StudySpec, problems: Problems) -> dict[str, Any]:
    fields = {"consent_html": "", "debrief_html": "", "words": default_words() | spec.words}
    for key in ("consent", "debrief"):
        with problems.at(key):
            fields[f"{key}_html"] = markdown(getattr(spec, key), Setting(spec.words))
    return fields
