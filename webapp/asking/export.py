"""A model's export: the tables of any export, with every prompt and reply beside them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from sqlalchemy import create_engine, insert

from analysis.export.format import PARTICIPANT_COLUMNS
from analysis.export.writer import DataTable, write_export, write_json
from webapp import clock
from webapp.asking.conversation import Conversation, Exchange
from webapp.asking.endpoint import Endpoint
from webapp.database.tables import metadata, participants, survey_answers
from webapp.export.design import levels, named_columns
from webapp.export.judgments import export_parts
from webapp.export.materials import write_image
from webapp.export.parts import ExportParts
from webapp.judgments.study import JudgmentStudy
from webapp.judgments.tables import answers
from webapp.timeline.log import Row

MEANINGS = {
    "participant": "The code of one sitting of the model or, where cases were asked alone, of a condition and block.",
    "probability": "The probability of yes, from 0 to 1: as stated or, where none was asked for, from the tokens.",
    "rt_ms": "Empty for a model.",
    "hidden_ms": "Empty for a model.",
    "answered_at": "When the reply came.",
    "missing": "Why there is no answer after asking twice: refused or unreadable. Empty where there is an answer.",
}
REQUEST_COLUMNS = {  # an empty meaning is that of the answers' column
    "participant": "",
    "conversation": "The conversation. A request held all of its earlier prompts and replies too.",
    "turn": "The request's place in its conversation, from 1.",
    "position": "",
    "field": "What was asked for: a part of the answer, a further question, or the reason.",
    "prompt": "The message that was sent. An image is named by its file in materials/images.",
    "reply": "The reply as it came.",
    "reading": "answer, refused or unreadable.",
    "model_version": "The model as the endpoint reported it.",
    "fingerprint": "The endpoint's name for its own configuration, if it gave one.",
    "tokens_in": "The tokens in the request, as the endpoint counted them.",
    "tokens_out": "The tokens in the reply, as the endpoint counted them.",
    "answered_at": "",
}
# The table of participants needs a value in these, and the export of answers reads none of them.
_UNREAD = {column.name: 0 for column in participants.columns if not column.nullable}


def write_model_export(
    folder: Path,
    study: JudgmentStudy,
    conversations: Sequence[Conversation],
    *,
    endpoint: Endpoint,
    options: dict[str, object],
) -> dict[str, int]:
    """Fill an empty folder, and return the number of rows in each table."""
    model = str(endpoint.settings["model"])
    parts = _usual_parts(study, conversations)
    usual, cases = parts.tables
    requests = DataTable("requests", REQUEST_COLUMNS, _request_rows(conversations))
    tables = [_sittings_table(study, conversations), _answers_table(usual, conversations), cases, requests]
    tables = [_reworded(table, {**usual.columns, **MEANINGS}) for table in tables]
    asked = {conversation.script.condition for conversation in conversations}
    conditions = {name: replace(arm, target=None) for name, arm in parts.settings.conditions.items() if name in asked}
    is_alone = conversations[0].script.is_alone
    hypotheses = study.spec.declared()
    settings = replace(parts.settings, model=model, conditions=conditions, ordered=not is_alone, hypotheses=hypotheses)
    description = (
        f'The answers of the language model {model} to the study "{study.spec.name}", asked with Laybench. '
        "Cases that are public, and their outcomes, may be in the model's training data."
    )
    counts = write_export(folder, settings=settings, description=description, tables=tables)
    materials = {
        **parts.materials,
        "study.json": study.spec.model_dump(mode="json", exclude={"recruiters"}),
        "model.json": {"url": str(endpoint.url), **endpoint.settings, **options, **_as_reported(conversations)},
    }
    for file, content in materials.items():
        write_json(folder / "materials" / file, content)
    for digest, image in study.images.items():
        write_image(folder / "materials" / "images", digest, image)
    return counts


def _code(number: int) -> str:
    return f"m{number:05}"


def _usual_parts(study: JudgmentStudy, conversations: Sequence[Conversation]) -> ExportParts:
    """What the same answers would give if they were stored. They go through a database in memory for that."""
    sittings = {}
    rows = []
    for conversation in conversations:
        script = conversation.script
        own = {"id": script.number, "token": str(script.number), "condition": script.condition, "block": script.block}
        sittings[script.number] = _UNREAD | own
        for row, exchange in answered(conversation):
            changes = {
                "participant_id": script.number,
                "position": script.trials_before + row["position"],
                "timed_out": None,
                "answered_at": exchange.reply.received_at,
            }
            rows.append(row | changes)
    engine = create_engine("sqlite://")
    metadata.create_all(engine, [participants, answers])
    with engine.connect() as connection:
        connection.execute(insert(participants), list(sittings.values()))
        if rows:
            connection.execute(insert(answers), rows)
        parts = export_parts(study, connection, _UNREAD["study_id"])
        parts = replace(parts, tables=[replace(table, rows=list(table.rows)) for table in parts.tables])
    engine.dispose()
    return parts


def answered(conversation: Conversation) -> Iterator[tuple[Row, Exchange]]:
    """Each row of answers, with the last exchange that led to it. A stated probability comes before the tokens'."""
    last = {(exchange.position, exchange.stage): exchange for exchange in conversation.exchanges}
    for row in conversation.sitting.log.all(answers):
        exchange = last[row["position"], row["stage"]]
        probability = exchange.probability if row["probability"] is None else row["probability"]
        yield row | {"probability": probability}, exchange


def _answers_table(usual: DataTable, conversations: Sequence[Conversation]) -> DataTable:
    """The usual rows come in the order of the conversations."""
    added = ((_code(each.script.number), exchange.missing) for each in conversations for _, exchange in answered(each))
    rows = ((code, *row[1:], missing) for row, (code, missing) in zip(usual.rows, added, strict=True))
    return replace(usual, columns={**usual.columns, "missing": ""}, rows=rows)


def _sittings_table(study: JudgmentStudy, conversations: Sequence[Conversation]) -> DataTable:
    spec = study.spec
    questions = spec.reply_meanings()
    rows = []
    for number, own in groupby(conversations, key=lambda conversation: conversation.script.number):
        sittings = [conversation.sitting for conversation in own]
        first = sittings[0]
        scored = sum(sitting.progress.tally.scored for sitting in sittings)
        correct = sum(sitting.progress.tally.correct for sitting in sittings)
        replies = {row["question"]: row["value"] for row in first.log.all(survey_answers)}
        standing = [first.progress.status, first.progress.exclusion, correct / scored if scored else None]
        arm = [_code(number), first.condition, first.block]
        rows.append([*arm, *standing, *map(replies.get, questions), *levels(spec, first.condition)])
    surveys = {f"survey_{name}": meaning for name, meaning in questions.items()}
    return DataTable("participants", PARTICIPANT_COLUMNS | surveys | named_columns("factor_", list(spec.factors)), rows)


def _request_rows(conversations: Sequence[Conversation]) -> Iterator[tuple[object, ...]]:
    for conversation in conversations:
        script = conversation.script
        for turn, exchange in enumerate(conversation.exchanges, 1):
            reply = exchange.reply
            yield (
                _code(script.number),
                script.name,
                turn,
                script.trials_before + exchange.position if exchange.position else None,
                exchange.field,
                exchange.prompt,
                reply.text,
                exchange.missing or "answer",
                reply.version,
                reply.fingerprint,
                reply.tokens_in,
                reply.tokens_out,
                clock.iso(reply.received_at),
            )


def _reworded(table: DataTable, meanings: dict[str, str]) -> DataTable:
    """With a codebook that speaks of a model's sittings."""
    columns = {name: meanings.get(name, own).replace("participant", "sitting") for name, own in table.columns.items()}
    return replace(table, columns=columns)


def _as_reported(conversations: Sequence[Conversation]) -> dict[str, object]:
    replies = [exchange.reply for conversation in conversations for exchange in conversation.exchanges]
    times = [reply.received_at for reply in replies]
    return {
        "versions": sorted({reply.version for reply in replies if reply.version}),
        "first_reply_at": clock.iso(min(times)),
        "last_reply_at": clock.iso(max(times)),
    }
