"""Give each participant a timeline of typed steps, and each answer room for every type of trial."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

ROWS_AT_ONCE = 2000
NEW_IN_ANSWERS: dict[str, sa.types.TypeEngine[Any]] = {
    "phase": sa.Text(),
    "answer_number": sa.Double(),
    "outcome_number": sa.Double(),
    "answer_choice": sa.Text(),
    "outcome_choice": sa.Text(),
    "advice": sa.Double(),
    "advice_choice": sa.Text(),
    "advice_use": sa.Text(),
    "timed_out": sa.SmallInteger(),
    "attributes": sa.Text(),
    "asks": sa.Text(),
}
Step = dict[str, Any]


def upgrade() -> None:
    # SQLite can change these columns in place. To copy the table would delete every row that refers to it.
    op.execute("ALTER TABLE participants RENAME COLUMN plan TO timeline")
    op.add_column("participants", sa.Column("step_index", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("participants", sa.Column("notes", sa.Text()))
    _write_timelines(op.get_bind())
    op.execute("ALTER TABLE participants DROP COLUMN step")

    with op.batch_alter_table("answers", table_kwargs={"sqlite_with_rowid": False}) as answers:
        answers.alter_column("answer", existing_type=sa.SmallInteger(), nullable=True)
        answers.alter_column("outcome", existing_type=sa.SmallInteger(), nullable=True)
        for name, column_type in NEW_IN_ANSWERS.items():
            answers.add_column(sa.Column(name, column_type))
    op.add_column("battery_trials", sa.Column("attempt", sa.SmallInteger(), nullable=False, server_default="1"))
    op.add_column("battery_trials", sa.Column("interrupted", sa.SmallInteger(), nullable=False, server_default="0"))
    op.create_table(
        "case_counts",
        sa.Column("study_id", sa.Integer(), sa.ForeignKey("studies.id"), nullable=False),
        sa.Column("condition", sa.Text(), nullable=False),
        sa.Column("case_id", sa.Text(), nullable=False),
        sa.Column("valid", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("study_id", "condition", "case_id"),
    )


def _write_timelines(connection: sa.Connection) -> None:
    one_launch = sa.text("SELECT kind, document FROM launches WHERE id = :launch")
    some_people = sa.text(
        "SELECT id, timeline, step, answered FROM participants"
        " WHERE launch_id = :launch AND id > :after ORDER BY id LIMIT :limit"
    )
    update = sa.text("UPDATE participants SET timeline = :timeline, step_index = :step_index WHERE id = :id")
    for launch_id in connection.scalars(sa.text("SELECT DISTINCT launch_id FROM participants")).all():
        kind, document = connection.execute(one_launch, {"launch": launch_id}).one()
        spec = json.loads(document)["spec"]
        after = 0
        while True:
            people = connection.execute(some_people, {"launch": launch_id, "after": after, "limit": ROWS_AT_ONCE}).all()
            if not people:
                break
            connection.execute(update, [_converted(person, kind, spec) for person in people])
            after = people[-1].id


def _converted(person: sa.Row, kind: str, spec: dict[str, Any]) -> dict[str, Any]:
    plan = json.loads(person.timeline)
    trials = _tasks(spec, plan["seed"]) if kind == "battery" else _cases(plan)
    survey = [{"kind": "survey"}] if spec["survey"] else []
    steps = [{"kind": "instructions"}, *trials, *survey, {"kind": "debrief"}]
    indexes = {
        "instructions": 0,
        "trials": 1 + _whole_steps(trials, person.answered),
        "survey": 1 + len(trials),
        "debrief": len(steps) - 1,
        "left": 0,
    }
    return {"id": person.id, "timeline": json.dumps(steps, separators=(",", ":")), "step_index": indexes[person.step]}


def _cases(plan: list[int]) -> list[Step]:
    """A plan gave catch trials as -1, -2 and so on."""
    drawn = [[index, False] if index >= 0 else [-1 - index, True] for index in plan]
    return [{"kind": "trials", "trials": drawn}]


def _tasks(spec: dict[str, Any], seed: str) -> list[Step]:
    steps = []
    for name in spec["order"]:
        task = spec["tasks"][name]
        for practice, count in ((True, task["practice"]), (False, task["trials"])):
            if count:
                steps.append({"kind": "task", "task": name, "practice": practice, "count": count, "seed": seed})
    return steps


def _whole_steps(steps: list[Step], answered: int) -> int:
    """How many of these steps someone has come to the end of."""
    whole = 0
    for step in steps:
        answered -= step["count"] if step["kind"] == "task" else len(step["trials"])
        if answered >= 0:
            whole += 1
    return whole
