"""The opening and the findings for numbers, choices and opinions, which have no majority of yes and no."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from analysis.crowds.descriptives import BASELINE, CHOSE, CROWD, FIRST_ANSWERS, MODEL, OF_SKILL
from analysis.crowds.questions import Question, questions
from analysis.crowds.report.cells import Unit, unit_of
from analysis.crowds.report.wording import against, span, verdict
from analysis.crowds.results import Results
from analysis.export.format import YES_OR_NO
from analysis.hypotheses.measures import find_measure
from analysis.hypotheses.trials import ADVICE, PEOPLE
from analysis.report import Mark, Panel, interval_figure
from analysis.report.parts import Answer, Finding, Part, Picture
from analysis.report.words import amount, count, percent

MOST_PANELS = 3
NAMES = {PEOPLE: "People", MODEL: "Model", FIRST_ANSWERS: "First answers", ADVICE: "Advice", CROWD: "Crowd's median"}
RIVALS = {FIRST_ANSWERS: "their first answers", ADVICE: "the advice alone"}


class Summary(NamedTuple):
    """A question, with the rows of measures.csv for the measure that says most about it."""

    question: Question
    measure: str
    rows: pd.DataFrame
    unit: Unit
    model: str = ""  # the language model that answered, if people did not

    @property
    def who(self) -> str:
        return "the model" if self.model else "people"

    @property
    def judge(self) -> str:
        return MODEL if self.model else PEOPLE

    def values(self, judge: str) -> list[float]:
        return self.rows.loc[self.rows["judge"] == judge, "value"].tolist()


def opening(results: Results) -> Iterator[Part]:
    """It speaks of the last question that has right answers, since earlier phases usually prepare for it."""
    summaries = _summaries(results)
    if not summaries:
        yield Answer(
            [f"There are {count(len(results.evidence.trials.final), 'answer')}, with too many options to sum up."]
        )
        return
    graded = [summary for summary in summaries if summary.question.trial.outcome]
    main = (graded or summaries)[-1]
    first, *others = _by_source(results, main)
    sentences = list(_sentences(results, first))
    if others:
        clauses = "; ".join(_what_was_answered(other) for other in others)
        sentences = [sentences[0], f"{clauses[0].upper()}{clauses[1:]}.", *sentences[1:][-1:]]
    yield Answer(sentences)
    drawn = [main, *(summary for summary in summaries if summary is not main)][:MOST_PANELS]
    panels = [_panel(summary) for summary in drawn]
    caption = "Lines are 95% intervals."
    if graded:
        caption += " The baseline gives the same answer to every case."
    yield Picture(
        name="answer",
        figure=interval_figure(*panels),
        title="The answers in each condition.",
        caption=caption,
        alt=" ".join(f"{panel.axis}: {panel.describe()}." for panel in panels),
    )


def findings(results: Results) -> Iterator[Finding]:
    """One for each question that neither the crowds nor the opening cover."""
    summaries = _summaries(results)
    if results.evidence.answered or results.models or len(summaries) > 1:
        for summary in summaries:
            sentences = [sentence for part in _by_source(results, summary) for sentence in _sentences(results, part)]
            yield Finding(summary.question.name or "Answers", sentences)


def _by_source(results: Results, summary: Summary) -> list[Summary]:
    """People's rows, and then each model's."""
    models = summary.rows["condition"].map(lambda condition: results.models.get(condition, ""))
    return [summary._replace(rows=summary.rows[models == model], model=model) for model in models.unique()]


def _summaries(results: Results) -> list[Summary]:
    table = results.tables["measures"]
    found = []
    for question in questions(results.evidence.trials):
        trial = question.trial
        if trial.outcome and trial.answer in YES_OR_NO:
            continue
        rows = table[(table["phase"] == question.phase) & table["condition"].isin(question.answers["condition"])]
        of_opinions = {"number": "answer", "choice": CHOSE, "probability": "probability"}
        measure = OF_SKILL[trial.answer] if trial.outcome else of_opinions.get(trial.answer, "says_yes")
        if measure not in set(rows["measure"]):  # each case has options of its own
            continue
        rows = rows[rows["measure"] == measure]
        found.append(Summary(question, measure, rows, unit_of(measure, rows["value"].abs().max())))
    return found


def _sentences(results: Results, summary: Summary) -> Iterator[str]:
    question = summary.question
    arms = summary.rows["condition"].nunique()
    where = [f"in the phase {question.name}"] if question.name else []
    if arms > 1:
        where.append(f"across {arms} conditions")
    tests = results.found("versus_rival", phase=question.phase, metric=summary.measure)
    tests = [test for test in tests if test.judge in set(summary.rows["condition"])]
    versus = partial(_against, summary, tests)

    first = ", ".join([*where, _what_was_answered(summary)])
    others = list(dict.fromkeys(test.versus for test in tests if test.versus not in (FIRST_ANSWERS, BASELINE)))
    yield f"{first[0].upper()}{first[1:]}{versus(others)}."
    if summary.values(FIRST_ANSWERS) and summary.measure != CHOSE:
        before = span(summary.values(FIRST_ANSWERS), summary.unit.value)
        gains = [test for test in tests if test.versus == FIRST_ANSWERS]
        change = f": {_verdict(summary, gains, 'the revised answers')}" if gains else ""
        yield f"Before the advice it was {before}{change}."
    if summary.values(BASELINE):
        yield _baseline(results, summary, [test for test in tests if test.versus == BASELINE])
    elif not question.trial.outcome:
        yield "These are opinions, so no answer is right or wrong."


def _what_was_answered(summary: Summary) -> str:
    whose = f"the language model {summary.model}'s" if summary.model else "people's"
    if summary.measure == CHOSE:
        option = summary.rows.groupby("option", sort=False)["value"].sum().idxmax()
        shares = summary.rows.loc[summary.rows["option"] == option, "value"]
        return f'{whose} commonest choice was "{option}", with {span(shares, percent)} of the answers'
    label = find_measure(summary.measure).label
    value = span(summary.values(summary.judge), summary.unit.value)
    return f"{whose} {label[0].lower()}{label[1:]} was {value}{_unit_name(summary.question, ' {}')}"


def _against(summary: Summary, tests: Sequence[Any], rivals: Sequence[str]) -> str:
    theirs = {RIVALS.get(rival, rival): [test for test in tests if test.versus == rival] for rival in rivals}
    return against(theirs, summary.unit.value, who=summary.who, lower_is_better=summary.measure == "absolute_error")


def _verdict(summary: Summary, tests: Sequence[Any], who: str) -> str:
    return verdict(tests, who, lower_is_better=summary.measure == "absolute_error")


def _baseline(results: Results, summary: Summary, tests: Sequence[Any]) -> str:
    score = span(summary.values(BASELINE), summary.unit.value)
    outcomes = summary.question.answers["outcome"]
    if summary.question.trial.answer == "number":
        sentence = f"Always answering the median outcome, {amount(outcomes.median())}, would have an error of {score}"
    else:
        option = results.evidence.export.options[int(outcomes.mode().iloc[0])]
        sentence = f'Always choosing the commonest right answer, "{option}", would be right {score} of the time'
    return f"{sentence}: {_verdict(summary, tests, summary.who)}." if tests else f"{sentence}."


def _panel(summary: Summary) -> Panel:
    rows = summary.rows
    arms = rows["condition"].nunique()
    marks = []
    for row in rows.itertuples():
        name = row.option or NAMES.get(row.judge, "Baseline" if row.judge == BASELINE else row.judge)
        if arms == 1:
            marks.append(Mark.of(name, row, row.judge))
        elif summary.measure == CHOSE:
            marks.append(Mark.of(name, row, row.condition))
        else:
            marks.append(Mark.of(row.condition, row, name))
    label = "Share of the answers" if summary.measure == CHOSE else find_measure(summary.measure).label
    label += " (%)" if summary.unit.share else _unit_name(summary.question, " ({})")
    axis = ", ".join(filter(None, [label, summary.question.name]))
    return Panel(axis=axis, marks=marks, write=summary.unit.value, factor=summary.unit.factor)


def _unit_name(question: Question, pattern: str) -> str:
    return pattern.format(question.trial.unit) if question.trial.unit else ""
