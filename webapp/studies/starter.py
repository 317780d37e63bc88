"""Write a study file to edit: a copy of a bundled one, or one around the user's own table."""

import json
import os
import re
import shutil
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from analysis.errors import InputError, suggest
from analysis.tables import Table
from webapp.judgments.pool import Pool
from webapp.paths import STIMULI
from webapp.studies.file import DEFAULT_STUDY, bundled_studies
from webapp.words import default_words

TEMPLATE = Path(__file__).with_name("starter.toml.jinja")
MOST_PER_BLOCK = 50
MOST_CASES = 1000
MOST_FACTS = 12


def from_bundled(name: str, bundled: str, folder: Path) -> str:
    """The text of the copy. The files that it names are copied into `folder / name`."""
    if bundled not in bundled_studies():
        raise InputError(f'--from: "{bundled}" is not a bundled study. {suggest(bundled, bundled_studies())}')
    text = re.sub(r'(?m)^name = "[^"]*"', f'name = "{name}"', bundled_studies()[bundled].read_text("utf-8"), count=1)
    files = folder / name
    for source in STIMULI.iterdir():
        start = f'"{source.name}/' if source.is_dir() else f'"{source.name}"'
        if start in text:
            files.mkdir(exist_ok=True)
            (shutil.copytree if source.is_dir() else shutil.copyfile)(source, files / source.name)
            text = text.replace(start, f'"{name}/{start[1:]}')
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
    named = {role: table.find(column) for role, column in chosen.items() if column}
    outcome = named.get("outcome") or _only_outcome(table)
    table.binary(outcome)
    case_id = named.get("id") or _likely_id(table)
    reserved = {outcome, case_id, named.get("score")}
    facts = [column for column in table.columns if column not in reserved and Pool.variable(column).isidentifier()]
    size = min(len(table), MOST_CASES)
    block_size = max(
        range(min(size, MOST_PER_BLOCK // 2), min(size, MOST_PER_BLOCK) + 1), key=lambda n: (-(size % n), n)
    )
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    environment.filters["quoted"] = _quoted
    return environment.from_string(TEMPLATE.read_text("utf-8")).render(
        name=name,
        table=Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix(),
        encoding=encoding,
        id=case_id,
        outcome=outcome,
        group=named.get("group"),
        score=named.get("score"),
        cutoff=f"{table.numbers(named['score']).median():g}" if "score" in named else None,
        has_gaps=bool(table.binary(outcome).isna().any()),
        sample=min(size, int(table.binary(outcome).count())) // block_size * block_size or None,
        block_size=block_size,
        lines=[_fact_line(table, column) for column in facts[:MOST_FACTS]],
        unused=", ".join(map(Pool.variable, facts[MOST_FACTS:])),
    )


def all_words(text: str) -> str:
    """Add every built-in word to a study's text, ready to translate."""
    own = re.search(r"(?ms)^\[words\]\n(.*?)(?=^\[|\Z)", text)
    missing = (key for key in default_words() if not (own and re.search(rf"(?m)^{key} =", own[1])))
    lines = "".join(f"{key} = {_quoted(default_words()[key])}\n" for key in missing)
    return text[: own.start(1)] + lines + text[own.start(1) :] if own else f"{text}\n[words]\n{lines}"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _fact_line(table: Table, column: str) -> str:
    variable, label = Pool.variable(column), " ".join(re.sub(r'[{}"\\*`<\[_]', " ", column).split())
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


def _likely_id(table: Table) -> str:
    """The first column, or one named like an id, if no value in it repeats."""
    named = [column for column in table.columns if re.search(r"(?i)(\b|_)id$", column)]
    for column in (*named, table.columns[0]):
        if table.text(column).is_unique:
            return column
    raise InputError(f"{table.name}: say which column names each case, with --id. Add one if there is none.")
