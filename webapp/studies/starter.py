"""Write a study file to edit: a copy of a bundled one, or one around the user's own table."""

import json
import os
import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import pandas as pd
from jinja2 import Environment, StrictUndefined

from analysis.errors import InputError
from analysis.models.predictors import looks_like_id
from analysis.tables import Table
from webapp.judgments.pool import Pool
from webapp.studies.file import DEFAULT_STUDY, bundled_studies
from webapp.studies.gallery import find_example, mention
from webapp.studyfile.problems import Problems
from webapp.words import default_words

TEMPLATE = Path(__file__).with_name("starter.toml.jinja")
MOST_PER_BLOCK = 50
MOST_CASES = 1000
MOST_FACTS = 12
PERSONAL = re.compile(r"(?i)name$|^(first|last)$|e-?mail|phone|address|birth.?da|date.of.birth|^dob$|^ssn$")


def from_bundled(name: str, bundled: str, folder: Path) -> str:
    """The text of the copy. The files that it names are copied into `folder / name`."""
    example = find_example(bundled)
    text = re.sub(r'(?m)^name = "[^"]*"', f'name = "{name}"', example.text(), count=1)
    for source in example.sources():
        text = text.replace(mention(source), f'"{name}/{mention(source)[1:]}')
    for path, content in example.files().items():
        target = folder / name / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
    return text


def with_authors_cases() -> str:
    """The bundled study, on the defendants, blocks and charge descriptions of Dressel and Farid's release."""
    text = bundled_studies()[DEFAULT_STUDY].read_text("utf-8")
    for old, new in (
        (r'^name = "[^"]*"', 'name = "dressel-farid"'),
        (r"^leave_out = .*\nlookup = .*\n", ""),
        (r"^sample = .*\nblock_size = .*\nseed = .*", 'block_column = "block"   # the authors\' own blocks'),
        (r"^About the charge: .*", r"{% if charge_description %}\g<0>{% endif %}"),
    ):
        text = re.sub(old, new, text, count=1, flags=re.MULTILINE)
    return text


def around_table(
    name: str, table: Table, path: Path, folder: Path, *, encoding: str, chosen: dict[str, str | None]
) -> str:
    """`chosen` gives the columns of the outcome, the id, the group and the score, where the user named them."""
    named = _named_columns(table, chosen)
    outcome = named["outcome"]
    case_id = named.get("id") or _likely_id(table)
    reserved = {outcome, case_id, named.get("score")}
    others = [column for column in table.columns if column not in reserved and Pool.variable(column).isidentifier()]
    facts = list(islice((column for column in others if not _names_people(table, column)), MOST_FACTS))
    needed = pd.DataFrame({column: table.categories(column) for column in (outcome, named.get("score")) if column})
    size = min(len(needed.dropna()), MOST_CASES)
    if not size:
        raise InputError(f"{table.name}: no row has a value in {' and '.join(needed)}. Name another column.")
    block_size = max(
        range(min(size, MOST_PER_BLOCK // 2), min(size, MOST_PER_BLOCK) + 1), key=lambda n: (-(size % n), n)
    )
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    environment.filters["quoted"] = _quoted
    return environment.from_string(TEMPLATE.read_text("utf-8")).render(
        name=name,
        table=_path_from(folder.resolve(), path.resolve()),
        encoding=encoding,
        missing=table.codes.entries,
        id=case_id,
        outcome=outcome,
        group=named.get("group"),
        score=named.get("score"),
        cutoff=_middle(table.numbers(named["score"])) if "score" in named else None,
        gaps=[column for column in needed if needed[column].isna().any()],
        sample=size // block_size * block_size,
        block_size=block_size,
        lines=[_fact_line(table, column) for column in facts],
        unused=", ".join(Pool.variable(column) for column in others if column not in facts),
    )


def all_words(text: str) -> str:
    """Add every built-in word to a study's text, ready to translate."""
    own = re.search(r"(?ms)^\[words\]\n(.*?)(?=^\[|\Z)", text)
    missing = (key for key in default_words() if not (own and re.search(rf"(?m)^{key} =", own[1])))
    lines = "".join(f"{key} = {_quoted(default_words()[key])}\n" for key in missing)
    return text[: own.start(1)] + lines + text[own.start(1) :] if own else f"{text}\n[words]\n{lines}"


def _path_from(folder: Path, file: Path) -> str:
    if file.drive != folder.drive:  # on Windows, no relative path leads to another drive
        return file.as_posix()
    return Path(os.path.relpath(file, folder)).as_posix()


def _quoted(text: str | list[str]) -> str:
    return json.dumps(text, ensure_ascii=False)


def _named_columns(table: Table, chosen: dict[str, str | None]) -> dict[str, str]:
    problems = Problems(table.name)
    named = {}
    readings: dict[str, Callable[[str], pd.Series]] = {
        "outcome": table.binary,
        "score": table.numbers,
        "group": table.groups,
    }
    for role, column in chosen.items():
        with problems.at(f"--{role}"):
            if column:
                named[role] = str(readings.get(role, table.text)(column).name)
    problems.raise_any("Nothing was written.")
    return named | {"outcome": named.get("outcome") or _only_outcome(table)}


def _middle(scores: pd.Series) -> str:
    """The median, or the next value up where the median would make every case a yes."""
    above = scores[scores > scores.min()]
    return f"{max(scores.median(), above.min()):.12g}"


def _names_people(table: Table, column: str) -> bool:
    """Participants must not be shown names, addresses or record numbers unless the researcher asks for it."""
    return bool(PERSONAL.search(column)) or looks_like_id(table, column)


def _fact_line(table: Table, column: str) -> str:
    variable = Pool.variable(column)
    label = " ".join(re.sub(r'[{}"\\*`<\[_]', " ", column).split())
    gaps = ' | default("not known")' if table.categories(column).isna().any() else ""
    return f"- {label[:1].upper()}{label[1:]}: {{{{ {variable}{gaps} }}}}"


def _only_outcome(table: Table) -> str:
    candidates = []
    for column in table.columns:
        try:
            if table.binary(column).nunique() == 2:
                candidates.append(column)
        except InputError:
            continue
    if len(candidates) != 1:
        found = (
            f"It could be {', '.join(candidates)}." if candidates else "No column holds only yes and no, or 1 and 0."
        )
        raise InputError(f"{table.name}: say which column is the outcome, with --outcome. {found}")
    return candidates[0]


def _likely_id(table: Table) -> str | None:
    """A column named like an id, or a first column of labels, if it is full and no value in it repeats."""
    named = [column for column in table.columns if re.search(r"(?i)(\b|_)id$", column)]
    first = [column for column in table.columns[:1] if looks_like_id(table, column) and not PERSONAL.search(column)]
    return next((c for c in (*named, *first) if table.text(c).is_unique and table.text(c).ne("").all()), None)
