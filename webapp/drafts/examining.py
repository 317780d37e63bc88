"""Check a draft against its own uploads. This reads tables, so only the checker and jobs call it."""

import zlib
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

from pydantic import BaseModel

from analysis.errors import InputError
from webapp.database import snapshot
from webapp.drafts.editing import value_at
from webapp.drafts.statements import lines_of
from webapp.drafts.store import Draft, file_contents, find_draft
from webapp.judgments.glance import glancing
from webapp.participants.rehearsal import untranslated
from webapp.studies.checking import Checked, check_study
from webapp.studies.kinds import kind_of
from webapp.studies.summary import lacking_contact
from webapp.studyfile import toml
from webapp.studyfile.assets import Uploads
from webapp.studyfile.frozen import FrozenStudy
from webapp.studyfile.images import Image
from webapp.studyfile.problems import Problem, listed

MAX_PROBLEMS = 100
MAX_READING = 100_000


class Located(BaseModel):
    place: str
    message: str
    line: int | None = None


class Verdict(BaseModel):
    version: str
    problems: list[Located] = []
    notes: list[str] = []
    reading: str = ""  # what `laybench check` prints
    columns: list[str] = []  # of the table of cases
    variables: list[str] = []  # the columns as a template writes them
    is_unfinished: bool = False
    glance: int | None = None  # the one case that was rendered, if not all were


class Examined(NamedTuple):
    verdict: Verdict
    kind: str = ""
    document: bytes = b""  # the frozen study, compressed, if it has no problems
    bundled_images: tuple[tuple[str, Image], ...] = ()


def examine(name: str, glance: int | None = None) -> Examined:
    from webapp.judgments.pool import Pool

    draft, files = _whole(name)
    with glancing(glance):
        study, problems = _check(draft, files)
    columns = _columns(draft, files)
    variables = [variable for variable in map(Pool.variable, columns) if variable.isidentifier()]
    verdict = Verdict(version=draft.version, columns=columns, variables=variables, glance=glance)
    if study is None:
        verdict.problems = _located(draft.text, problems[:MAX_PROBLEMS])
        return Examined(verdict)
    if glance is None:
        lines = kind_of(study).preview(study)
        verdict.notes = [line for line in lines if line.startswith("Warning:")]
        verdict.notes += lacking_contact(study) + untranslated(study)
        verdict.reading = "\n".join(lines)[:MAX_READING]
    uploaded = {sha256(content).hexdigest() for content in files.values()} if study.images else set()
    bundled = tuple((digest, image) for digest, image in study.images.items() if digest not in uploaded)
    return Examined(verdict, study.spec.kind, zlib.compress(study.model_dump_json().encode(), 1), bundled)


def freeze_draft(name: str, version: str) -> FrozenStudy:
    """The study with its images, if the draft is still the one that the researcher saw."""
    draft, files = _whole(name)
    if draft.version != version:
        raise InputError("The draft has changed since that page was shown. Look it over, and try again.")
    study, problems = _check(draft, files)
    if study is None:
        raise listed(f'The draft "{name}"', problems)
    return study


def _whole(name: str) -> tuple[Draft, dict[str, bytes]]:
    with snapshot() as connection:
        draft = find_draft(connection, name)
        files = file_contents(connection, name)
    if draft is None:
        raise InputError(f'The draft "{name}" has been deleted.')
    return draft, files


def _check(draft: Draft, files: dict[str, bytes]) -> Checked:
    checked = check_study(draft.text, Uploads(files), name=draft.name)
    if checked.study and checked.study.spec.name != draft.name:  # or it would be launched over another study
        remedy = "For another name, start a new study from a copy of this one."
        return Checked(None, [Problem("name", f'This study is named "{draft.name}". {remedy}')])
    return checked


def _located(text: str, problems: list[Problem]) -> list[Located]:
    places = [problem.place for problem in problems]
    try:
        toml.parse(text)
        lines = lines_of(text, places)
    except toml.Unreadable as error:
        lines = [error.line] * len(places)
    pairs = zip(problems, lines, strict=True)
    return [Located(place=problem.place, message=problem.message, line=line) for problem, line in pairs]


def _columns(draft: Draft, files: dict[str, bytes]) -> list[str]:
    """Those of the table and of its lookup, as far as they can be read."""
    columns: list[str] = []
    with suppress(InputError):
        cases = toml.parse(draft.text).get("cases")
        encoding = str(value_at(cases, ("encoding",)) or "utf-8")
        for path in (("table",), ("lookup", "table")):
            name = str(value_at(cases, path))
            columns += _headers(Uploads(files).read(name), name, encoding)
    return list(dict.fromkeys(columns))


@lru_cache(maxsize=2)
def _headers(content: bytes, name: str, encoding: str) -> list[str]:
    from analysis.tables import read_table

    return list(read_table(content, name, encoding=encoding).columns)
