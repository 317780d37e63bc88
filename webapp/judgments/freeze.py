"""Render every trial of a study from its table of cases."""

from pathlib import Path
from typing import Any

import pandas as pd

from analysis.errors import InputError, suggest
from analysis.tables import Table
from webapp.judgments.content import Case, CatchTrial, ConditionContent
from webapp.judgments.pool import Pool
from webapp.judgments.sampling import draw_blocks
from webapp.judgments.spec import JudgmentSpec, Trial
from webapp.studies.problems import Problems
from webapp.studies.texts import Template, markdown


def freeze_content(spec: JudgmentSpec, folder: Path, problems: Problems) -> dict[str, Any]:
    """The fields of a `JudgmentStudy`. They are whole only if no problem was added."""
    with problems.at("cases.table"):
        pool = Pool(spec.cases, folder)
    problems.raise_any()
    for column, unwanted in spec.cases.leave_out.items():
        with problems.at(f"cases.leave_out.{column}"):
            pool.leave_out(column, unwanted)
    with problems.at("cases.id"):
        ids = pool.ids(spec.cases.id)
    problems.raise_any()
    with problems.at("design"):
        blocks = draw_blocks(spec.design, ids)
    problems.raise_any()
    pool.rows = blocks.index.to_series()

    facts: dict[str, pd.Series] = {}
    conditions = {
        name: _condition(f"conditions.{name}", t, pool, facts, problems) for name, t in spec.conditions.items()
    }
    scores = {}
    for name, score in spec.scores.items():
        with problems.at(f"scores.{name}.column"):
            scores[name] = pool.complete(score.column, Table.numbers)
    with problems.at("cases.group"):
        groups = pool.column(spec.cases.group, Table.categories).dropna() if spec.cases.group else {}
    problems.raise_any()
    cases = [
        Case(
            id=ids[row],
            block=block,
            group=groups.get(row),
            scores={name: values[row] for name, values in scores.items()},
            facts={name: values[row] for name, values in facts.items()},
        )
        for row, block in blocks.items()
    ]
    catch = [CatchTrial(html=markdown(c.text), question=c.question, outcome=c.answer == "yes") for c in spec.catch]
    return {"cases": cases, "catch": catch, "content": conditions}


def _condition(
    place: str, trial: Trial, pool: Pool, facts: dict[str, pd.Series], problems: Problems
) -> ConditionContent:
    outcomes, vignettes = [], []
    with problems.at(f"{place}.outcome"):
        outcomes = pool.complete(trial.outcome, Table.binary).astype(bool).tolist()
    with problems.at(f"{place}.vignette"):
        vignettes = _render(Template(trial.vignette), trial, pool, facts)
    return ConditionContent(instructions_html=markdown(trial.instructions), vignettes=vignettes, outcomes=outcomes)


def _render(template: Template, trial: Trial, pool: Pool, facts: dict[str, pd.Series]) -> list[str]:
    names = sorted(template.names - set(trial.variables))
    for name in names:
        if name not in pool:
            raise InputError(f'"{name}" is not a column. {suggest(name, [*pool.columns, *trial.variables])}')
        facts[name] = pool.shown(name)
    texts = []
    for row, *cells in zip(pool.rows, *(facts[name] for name in names), strict=True):
        values = {name: cell for name, cell in zip(names, cells, strict=True) if cell is not None}
        try:
            texts.append(template.render({**values, **trial.variables}))
        except InputError as error:
            raise InputError(f"{pool.place(row)}: {error}") from error
    return texts
