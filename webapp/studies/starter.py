"""Write a study file to edit: a copy of a bundled one, or one around the user's own table."""

import json
import math
import os
import re
from collections.abc import Callable, Mapping
from itertools import islice
from pathlib import Path

import pandas as pd
from jinja2 import Environment, StrictUndefined

from analysis.errors import InputError
from analysis.models.predictors import looks_like_id
from analysis.tables import Table
from analysis.tables.table import truth
from webapp.judgments.freeze_trials import score_values
from webapp.judgments.pool import Pool
from webapp.judgments.trial_keys import MAX_OPTIONS
from webapp.studies.file import DEFAULT_STUDY, bundled_studies
from webapp.studies.gallery import find_example, mention
from webapp.studyfile.numbers import read_number
from webapp.studyfile.problems import Problems
from webapp.words import default_words

TEMPLATE = Path(__file__).with_name("starter.toml.jinja")
MOST_PER_BLOCK = 50
MOST_CASES = 1000
MOST_FACTS = 12
LEAST_VALUES_OF_A_QUANTITY = 6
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
    name: str,
    table: Table,
    path: str,
    *,
    encoding: str,
    chosen: Mapping[str, str | None],
    label: Callable[[str], str] = "--{}".format,
) -> str:
    """`path` is the table's, as the study file writes it.

    `chosen` gives the columns of the outcome, the id, the group and the score. An outcome or an id of None is guessed,
    and an empty one is done without. `label` is what messages call each of them.
    """
    named = _named_columns(table, chosen, label)
    outcome = _only_outcome(table) if chosen.get("outcome") is None else named.get("outcome")
    case_id = _likely_id(table) if chosen.get("id") is None else named.get("id")
    quantity = table.numbers(outcome) if outcome and _is_quantity(table, outcome) else None
    options = _options(table, outcome) if outcome else []
    is_yes_or_no = quantity is None and not options
    reserved = {outcome, case_id, named.get("score")}
    others = [column for column in table.columns if column not in reserved and Pool.variable(column).isidentifier()]
    facts = list(islice((column for column in others if not _names_people(table, column)), MOST_FACTS))
    needed = pd.DataFrame({column: table.categories(column) for column in (outcome, named.get("score")) if column})
    rows = len(table.text(table.columns[0])) if needed.columns.empty else len(needed.dropna())
    size = min(rows, MOST_CASES)
    if not size:
        raise InputError(f"{table.name}: no row has a value in {' and '.join(needed)}. Name another column.")
    block_size = max(
        range(min(size, MOST_PER_BLOCK // 2), min(size, MOST_PER_BLOCK) + 1), key=lambda n: (-(size % n), n)
    )
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    environment.filters["quoted"] = _quoted
    return environment.from_string(TEMPLATE.read_text("utf-8")).render(
        name=name,
        table=path,
        encoding=encoding,
        missing=table.codes.entries,
        id=case_id,
        outcome=outcome,
        group=named.get("group"),
        score=named.get("score"),
        cutoff=_middle(score_values(table, named["score"])) if "score" in named and is_yes_or_no else None,
        options=options,
        bounds=None if quantity is None else _round_bounds(quantity),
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


def guess_columns(table: Table) -> dict[str, str]:
    """What to offer as the outcome and the id. Of several columns of yes and no, the last is offered."""
    return {"outcome": next(reversed(_binary_columns(table)), ""), "id": _likely_id(table) or ""}


def path_from(folder: Path, file: Path) -> str:
    if file.drive != folder.drive:  # on Windows, no relative path leads to another drive
        return file.as_posix()
    return Path(os.path.relpath(file, folder)).as_posix()


def _quoted(text: str | list[str]) -> str:
    return json.dumps(text, ensure_ascii=False)


def _named_columns(table: Table, chosen: Mapping[str, str | None], label: Callable[[str], str]) -> dict[str, str]:
    def score(column: str) -> pd.Series:
        names_options = "outcome" in named and _options(table, named["outcome"])
        return table.text(column) if names_options else score_values(table, column)

    def outcome(column: str) -> pd.Series:
        if _options(table, column):
            return table.categories(column)
        return table.numbers(column) if _is_quantity(table, column) else table.binary(column)

    problems = Problems(table.name)
    named: dict[str, str] = {}
    readings: dict[str, Callable[[str], pd.Series]] = {
        "outcome": outcome,
        "score": score,
        "group": table.groups,
    }
    for role, column in sorted(chosen.items()):  # the outcome comes before the score
        with problems.at(label(role)):
            if column:
                named[role] = str(readings.get(role, table.text)(column).name)
    problems.raise_any("Nothing was written.")
    return named


def _is_quantity(table: Table, column: str) -> bool:
    """A few numbers are more likely a yes and a no with codes for what is missing."""
    try:
        return table.numbers(column).nunique() >= LEAST_VALUES_OF_A_QUANTITY
    except InputError:
        return False


def _options(table: Table, column: str) -> list[str]:
    """Those of a choice, if the column holds a few texts. With a yes, a no or a number among them, it is no choice."""
    values = sorted(table.categories(column).dropna().unique())
    if not 2 <= len(values) <= MAX_OPTIONS or any(map(_is_yes_no_or_number, values)):
        return []
    return values


def _is_yes_no_or_number(value: str) -> bool:
    return truth(value) >= 0 or read_number(value, ".") is not None


def _round_bounds(values: pd.Series) -> tuple[str, str]:
    """A range for answers that holds every value, in round numbers."""
    step = 10 ** math.floor(math.log10(values.max() - values.min()))
    return f"{math.floor(values.min() / step) * step:.12g}", f"{math.ceil(values.max() / step) * step:.12g}"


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


def _binary_columns(table: Table) -> list[str]:
    candidates = []
    for column in table.columns:
        try:
            if table.binary(column).nunique() == 2:
                candidates.append(column)
        except InputError:
            continue
    return candidates


def _only_outcome(table: Table) -> str:
    candidates = _binary_columns(table)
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
