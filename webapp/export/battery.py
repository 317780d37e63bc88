"""The raw trials and the features, for the export folder."""

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, select

from analysis.battery import MOST_MISSES, UNVALIDATED
from analysis.export.format import ANSWER_COLUMNS, Condition, Settings, as_text
from analysis.export.writer import DataTable
from webapp import clock
from webapp.battery.study import BatteryStudy
from webapp.battery.tables import trials
from webapp.database import stream
from webapp.database.tables import participants
from webapp.export.parts import ExportParts
from webapp.participants.records import code, real_participants

Row = tuple[Any, ...]
ROWS_AT_ONCE = 100_000
PARTICIPANT = {"participant": ANSWER_COLUMNS["participant"]}
STORED = {
    "position": "Place among all of the participant's trials, from 1, in the order played.",
    "task": "The task's name in the study file.",
    "practice": "1 for a practice trial, which no feature uses.",
    "trial": "Place within the task's practice, or within its scored trials, from 1.",
    "scheduled": "How many trials that practice, or that scored part, has in all.",
    "rt_ms": "Milliseconds from the painted frame to the first press. Empty if there was none.",
    "duration_ms": "Milliseconds from the painted frame to the last press.",
    "input": "What made the first press: touch, mouse, pen, key or other.",
    "hidden": "1 if the tab was hidden at some time during the trial.",
    "resumed": "1 for a trial that may have been seen before a reload or a return. No feature uses it.",
    "attempt": "1, plus the times that the trial may have been seen before a reload or a return.",
    "interrupted": f"1 in a stretch of {MOST_MISSES} or more misses with no press, and just after the game stopped.",
}
SCORED = {
    "trial_type": "The kind of trial within its task, such as incongruent, no_go, drug or after_theft.",
    "stimulus": "What was shown.",
    "response": "What the player chose. Empty if they pressed nothing.",
    "expected": "The right response, in tasks where it is one of several words.",
    "correct": "1 if the response was right, otherwise 0. Empty in tasks that have no right response.",
    "practice_outcome": "On the last trial of a timed task's practice: passed, repeated, or failed at the second go.",
}
RECEIVED = {"answered_at": "When the server stored the trial."}


def export_parts(study: BatteryStudy, connection: Connection, study_id: int) -> ExportParts:
    from analysis.battery.features import feature_meanings  # needs pandas, which no web worker loads

    spec = study.spec
    conditions = {cell.condition: Condition(target=cell.target) for cell in study.cells()}
    settings = Settings(study=spec.name, title=spec.title, kind="battery", conditions=conditions)
    scored = SCORED | {name: meaning for task in spec.played.values() for name, meaning in task.columns.items()}
    columns = PARTICIPANT | STORED | scored | RECEIVED
    scorer = _Scorer(list(columns), spec.order)
    tables = [
        DataTable("trials", columns, scorer.passing(_trial_rows(connection, study_id, list(scored))), guarded=True),
        DataTable("features", PARTICIPANT | feature_meanings(spec.order), scorer.features(connection, study_id)),
    ]
    about = {"validation": UNVALIDATED, "instructions": study.opening_html, "image_sha256": study.digests}
    return ExportParts(settings, tables, {"battery.json": about})


def _trial_rows(connection: Connection, study_id: int, scored: list[str]) -> Iterator[Row]:
    query = (
        select(trials.c.participant_id, trials.c.result, trials.c.answered_at, *(trials.c[name] for name in STORED))
        .join_from(participants, trials)
        .where(real_participants(study_id))
        .order_by(participants.c.id, trials.c.position)
    )

    @lru_cache(maxsize=10_000)
    def cells(result: str) -> Row:
        values = json.loads(result)
        return tuple(_cell(values.get(name)) for name in scored)

    for row in stream(connection, query):
        yield (code(row[0]), *row[3:], *cells(row[1]), clock.iso(row[2]))


def _cell(value: object) -> object:
    if isinstance(value, str):
        return as_text(value)
    return int(value) if isinstance(value, bool) else value


class _Scorer:
    """Works out the features as the trials go by to their file, so that a large study is never in memory whole."""

    def __init__(self, columns: list[str], tasks: list[str]) -> None:
        self._columns = columns
        self._tasks = tasks
        self._features: list[Row] = []

    def passing(self, rows: Iterator[Row]) -> Iterator[Row]:
        held: list[Row] = []
        for _, own in groupby(rows, key=itemgetter(0)):
            if len(held) >= ROWS_AT_ONCE:
                yield from self._scored(held)
                held = []
            held += own
        yield from self._scored(held)

    def _scored(self, rows: list[Row]) -> list[Row]:
        import pandas as pd

        from analysis.battery.disturbances import is_absent
        from analysis.battery.features import features

        table = pd.DataFrame(rows, columns=self._columns)
        column = self._columns.index("interrupted")
        for index in table.index[is_absent(table)]:  # an absence shows only after its first trials are stored
            rows[index] = (*rows[index][:column], 1, *rows[index][column + 1 :])
        frame = features(table, tasks=self._tasks)
        self._features += frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
        return rows

    def features(self, connection: Connection, study_id: int) -> Iterator[Row]:
        """Read this after the trials have passed. Anyone who is excluded from the analysis has no row."""
        excluded = select(participants.c.id).where(real_participants(study_id), participants.c.exclusion.is_not(None))
        left_out = set(map(code, connection.scalars(excluded)))
        yield from (row for row in self._features if row[0] not in left_out)
