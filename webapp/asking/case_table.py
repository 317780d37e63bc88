"""A study's table of cases with a model's answers and reasons added, to be another study's advice and explanation."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from analysis.errors import InputError, option
from analysis.export.format import FORMULA_STARTS
from webapp.asking.conversation import Conversation
from webapp.asking.export import answered
from webapp.asking.wording import REASON
from webapp.judgments.pool import Pool
from webapp.judgments.spec import Cases
from webapp.studyfile.assets import Folder

ANSWER = "model_answer"


class CaseTable:
    """Made before anything is sent, so that a file which must not be replaced is refused in time."""

    def __init__(self, path: Path, spec: Cases, study_folder: Path) -> None:
        is_source = path.resolve() == (study_folder / spec.table).resolve()
        if path.exists() and (is_source or ANSWER.encode() not in path.read_bytes().partition(b"\n")[0]):
            raise InputError(f"{path} is there already, and would be lost. Give {option('case_table')} a new name.")
        self._path = path
        self._pool = Pool(spec, Folder(study_folder))
        self._ids = self._pool.table.text(spec.id) if spec.id else self._pool.ids(None)

    def write(self, conversations: Sequence[Conversation]) -> None:
        """Every row stays, and one that has no answer has empty cells."""
        table = self._pool.table
        columns = {name: table.text(name).fillna("").tolist() for name in table.columns}
        for name, values in _model_columns(conversations).items():
            columns[name] = [values.get(case) for case in self._ids]
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])


def _model_columns(conversations: Sequence[Conversation]) -> dict[str, dict[str, object]]:
    """Values by column and case. With several conditions or phases, each has columns of its own."""
    columns: dict[str, dict[str, object]] = defaultdict(dict)
    are_several = len(set(map(_part, conversations))) > 1
    for conversation in conversations:
        suffix = f"_{_part(conversation)}" if are_several else ""
        *_, (row, _) = answered(conversation)
        case = row["case_id"]
        given = [row[name] for name in ("answer", "answer_number", "answer_choice") if row[name] is not None]
        columns[ANSWER + suffix][case] = given[0] if given else None
        if row["probability"] is not None:
            columns[f"model_probability{suffix}"][case] = round(row["probability"], 6)
        columns[f"model_reason{suffix}"][case] = _reason(conversation)
    return columns


def _part(conversation: Conversation) -> str:
    script = conversation.script
    return Pool.variable(f"{script.condition} {script.timeline.steps[0].phase}")


def _reason(conversation: Conversation) -> str | None:
    """On one line, and with no start that a spreadsheet would run."""
    last = conversation.exchanges[-1]
    if last.stage or not last.values or last.field != REASON.name:
        return None
    return " ".join(last.values[REASON.name][0].split()).lstrip("".join(FORMULA_STARTS) + " ")
