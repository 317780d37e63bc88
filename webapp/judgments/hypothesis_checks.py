"""Refuse a declared hypothesis that the design cannot test, while the study file can still be changed."""

from collections.abc import Iterator, Sequence
from itertools import product

from analysis.errors import InputError, suggest
from analysis.export.format import Trial
from analysis.hypotheses.measures import REPLY_PREFIXES, find_measure
from analysis.hypotheses.schema import Hypothesis, Level
from webapp.judgments.content import Case
from webapp.judgments.levels import (
    ADVICE,
    JUDGE,
    OF_RESPONSES,
    PEOPLE,
    STAGE,
    of_case,
    of_part,
    possible_replies,
)
from webapp.judgments.spec import JudgmentSpec, PartName
from webapp.judgments.study import JudgmentStudy
from webapp.judgments.texts import level_text
from webapp.studyfile.problems import Problems

PREFIXES = ("factor_", "attribute_", *REPLY_PREFIXES)
MOST_SUGGESTED = 200


def check_hypotheses(study: JudgmentStudy, problems: Problems) -> None:
    for name, hypothesis in study.spec.hypotheses.items():
        with problems.at(f"hypotheses.{name}"):
            _check(study, hypothesis)


def _check(study: JudgmentStudy, hypothesis: Hypothesis) -> None:
    _refuse_unknown_reply(study.spec, hypothesis.measure)
    known = _known_levels(study)
    for level in hypothesis.levels:
        _refuse_unknown_level(level, known)
    contrasts = [levels for levels in (hypothesis.compared, hypothesis.split) if levels]
    for sides in product(*contrasts):
        _refuse_empty_cell(study, hypothesis, [*sides, *hypothesis.filters])


def _refuse_unknown_reply(spec: JudgmentSpec, measure: str) -> None:
    if not measure.startswith(REPLY_PREFIXES):
        return
    replies = {column: values for name in spec.parts() for column, values in possible_replies(spec, name).items()}
    if measure not in replies:
        hint = suggest(measure, replies) if replies else "Add the question, or choose another measure."
        raise InputError(f'No question gives "{measure}". {hint}')
    if replies[measure].is_text:
        raise InputError(f'The replies in "{measure}" are not numbers. Make the question a scale or a number.')


def _known_levels(study: JudgmentStudy) -> dict[str, list[object]]:
    """The values that each column of the export can take. They are left empty where people decide them."""
    spec = study.spec
    known: dict[str, list[object]] = {column: [] for column in OF_RESPONSES}
    known[JUDGE] = [PEOPLE, *spec.conditions, *spec.scores, ADVICE]
    known[STAGE] = [1, 2]
    for attribute, levels in spec.attributes.items():
        known[f"attribute_{attribute}"] = [level_text(level) for level in levels]
    rows = [of_part(spec, name) for name in spec.parts()] + [of_case(spec, case) for case in study.cases]
    for row in rows:
        for column, value in row.items():
            if value not in (None, ""):
                known.setdefault(column, []).append(value)
    for name in spec.parts():
        for column, replies in possible_replies(spec, name).items():
            known[column] = list(replies.values)
        if study.part(*name).rules.is_yes_or_no and study.part(*name).content.outcomes:
            known["outcome"] += study.part(*name).content.outcomes
    if not all(rules.is_yes_or_no for rules in spec.parts().values()):
        known["outcome"] = []
    return {column: list(dict.fromkeys(values)) for column, values in known.items()}


def _refuse_unknown_level(level: Level, known: dict[str, list[object]]) -> None:
    if level.column not in known:
        meant = [prefix + level.column for prefix in PREFIXES if prefix + level.column in known]
        hint = f'Write "{meant[0]}".' if meant else suggest(level.column, known)
        raise InputError(f'"{level.column}" is not a column of the export or the cases. {hint}')
    values = known[level.column]
    for value in level.values:
        is_known = (
            str(value) in values if level.column == JUDGE else any(map(Level.of(level.column, value).has, values))
        )
        if values and not is_known:
            hint = suggest(str(value), [str(each) for each in values[:MOST_SUGGESTED]])
            raise InputError(f'"{value}" is not a level of {level.column}. {hint}')


def _refuse_empty_cell(study: JudgmentStudy, hypothesis: Hypothesis, levels: Sequence[Level]) -> None:
    spec = study.spec
    where = " and ".join(f"{level.column} is {level}" for level in levels)
    parts = [name for name in spec.parts() if _holds(of_part(spec, name), levels) and _is_judged(spec, name, levels)]
    parts = [name for name in parts if any(_cases_of(study, name, levels))]
    if not parts:
        raise InputError(f"It cannot be tested, because the design has no trial where {where}.")
    parts = [name for name in parts if spec.parts()[name].is_analysed]
    if not parts:
        raise InputError(f"It cannot be tested, because no phase is analysed where {where}.")
    reasons = [next(_lacking(study, name, hypothesis, levels), None) for name in parts]
    if all(reasons):
        raise InputError(f"It cannot be tested where {where}, because {reasons[0]}.")


def _holds(row: dict[str, object], levels: Sequence[Level]) -> bool:
    return all(level.has(row[level.column]) for level in levels if level.column in row)


def _is_judged(spec: JudgmentSpec, name: PartName, levels: Sequence[Level]) -> bool:
    """A condition as a judge stands for its own people."""
    judges = [level for level in levels if level.column == JUDGE]
    return all(level.has(name.condition) or not set(level.values) <= set(spec.conditions) for level in judges)


def _cases_of(study: JudgmentStudy, name: PartName, levels: Sequence[Level]) -> Iterator[Case]:
    spec = study.spec
    content = study.part(*name).content
    for place, case in enumerate(study.cases):
        row = of_case(spec, case)
        if content.outcomes and not content.options:
            row["outcome"] = content.outcomes[place]
        if _holds(row, levels):
            yield case


def _lacking(study: JudgmentStudy, name: PartName, hypothesis: Hypothesis, levels: Sequence[Level]) -> Iterator[str]:
    """Why the trials of one part have no value of the measure at these levels."""
    spec = study.spec
    rules = spec.parts()[name]
    measure = find_measure(hypothesis.measure)
    answer = rules.answer_class.exported_as
    if not measure.suits(Trial(outcome=rules.outcome or None, answer=answer, advice=rules.advice)):
        yield f"{measure.name} needs {measure.needs}"
    replies = possible_replies(spec, name)
    for column in [measure.name, *(level.column for level in levels)]:
        if column.startswith(REPLY_PREFIXES) and column not in replies:
            yield f"nobody there is asked for {column}"
    for level in levels:
        if level.column == STAGE and rules.stages == 1 and not level.has(1):
            yield 'a second stage needs advice = "after"'
        if level.column == JUDGE:
            for judge in map(str, level.values):
                yield from _lacking_in_judge(study, name, measure.name, judge)


def _lacking_in_judge(study: JudgmentStudy, name: PartName, measure: str, judge: str) -> Iterator[str]:
    spec = study.spec
    if judge == PEOPLE or judge in spec.conditions:
        return
    part = study.part(*name)
    if find_measure(measure).only_people:
        yield f"only people have {measure}"
    if judge == ADVICE and part.rules.advice == "none":
        yield "no advice is given there"
    if judge not in spec.scores:
        return
    if (spec.scores[judge].cutoff is not None) != part.rules.is_yes_or_no:
        yield f"{judge} does not give the type of answer that people give"
    if measure in ("probability", "brier", "absolute_error") and part.rules.is_yes_or_no:
        values = {case.scores[judge] for case in study.cases}
        if values <= {0, 1} or not 0 <= min(values) <= max(values) <= 1:
            yield f"{measure} needs a score that is a probability from 0 to 1"
