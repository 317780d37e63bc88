"""When the columns are not named: show the file's own, and the options that look likely. Nothing is imported."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress

import pandas as pd

from analysis.errors import InputError, option
from analysis.imports.sources import Columns, matching
from analysis.tables import Table, quoted

COLUMNS_SHOWN = 40
VALUES_SHOWN = 4
# Words of a header that suggest each option, the likeliest first. Options take their columns in this order.
HINTS = {
    "participant": "participant responseid worker subject respondent rater annotator who person user pid judge",
    "case": "case defendant item vignette stimulus scenario qid index question",
    "outcome": "outcome rearrested recid truth actual label gold reoffended",
    "condition": "condition arm treatment",
    "phase": "phase part",
    "block": "block",
    "position": "position order trial",
    "first_answer": "first init initial",
    "advice": "advice model",
    "score": "score decile compas",
    "answer": "answer final said response rating percent probability prediction judgment estimate guess choice",
    "group": "race ethnicity group",
}
FALLBACK_PARTICIPANT = "id"


class ColumnsNeededError(InputError):
    """`shown` says what is needed and lists the columns, and `likely` holds the options, given and guessed."""

    def __init__(self, shown: str, likely: Mapping[str, object]) -> None:
        options = ", ".join(option(name, value) for name, value in likely.items())
        super().__init__(f"{shown}\nLikely options, to check and complete:\n  {options}")
        self.shown = shown
        self.likely = dict(likely)


def require_columns(table: Table, columns: Columns, *, wide: Sequence[str], cases: Table | None) -> None:
    if wide and columns.answer:
        raise InputError(f"{option('wide')} names the columns of answers. Leave out {option('answer')}.")
    given = {role: name for role, name in vars(columns).items() if name and role != "scores"}
    if columns.scores:
        given["score"] = list(columns.scores)
    if wide:
        given["wide"] = list(wide)
    lacking = _lacking(given)
    if not lacking:
        return
    tables = [table] if cases is None else [table, cases]
    lines = [f"Say which columns hold what. Still needed: {', '.join(map(option, lacking))}."]
    for each in tables:
        lines += _describe(each)
    likely = _likely(tables, given)
    likely.update(dict.fromkeys(_lacking(likely), "COLUMN"))
    if "wide" in likely and "case" not in likely and cases is None:
        likely["cases"] = "FILE"
    raise ColumnsNeededError("\n".join(lines), likely)


def _lacking(options: Mapping[str, object]) -> list[str]:
    needed = ["participant", "case", "answer", "outcome"]
    if "wide" in options:
        needed = ["outcome"] if "participant" in options else ["case", "outcome"]
    return [name for name in needed if name not in options]


def _describe(table: Table) -> list[str]:
    lines = [f"{table.name} has {len(table):,} rows, and these columns:"]
    headers = table.columns[:COLUMNS_SHOWN]
    width = max(len(quoted(header)) for header in headers)
    for header in headers:
        values = [value for value in table.text(header).unique() if value]
        shown = ", ".join(map(quoted, values[:VALUES_SHOWN])) or "empty"
        if len(values) > VALUES_SHOWN:
            shown += f", ... ({len(values):,} values)"
        lines.append(f"  {quoted(header):{width}}  {shown}")
    if len(table.columns) > COLUMNS_SHOWN:
        lines.append(f"  and {len(table.columns) - COLUMNS_SHOWN:,} more, up to {quoted(table.columns[-1])}")
    return lines


def _likely(tables: Sequence[Table], given: Mapping[str, object]) -> dict[str, object]:
    table = tables[0]
    likely = dict(given)
    pattern = _numbered_columns(table)
    numbered = matching(table.columns, pattern) if pattern else []
    free = [header for each in tables for header in each.columns if header not in (*numbered, *given.values())]
    for role, words in HINTS.items():
        found = [header for word in words.split() for header in free if word in _words(header)]
        if found and role not in likely:
            likely[role] = found[0]
            free = [header for header in free if header != found[0]]
    both_ids = all(role in likely and str(likely[role]) in table for role in ("participant", "case"))
    if pattern and not both_ids and "answer" not in given:
        likely.setdefault("wide", pattern)
    if "wide" in likely:
        likely.pop("answer", None)
    elif "participant" not in likely and FALLBACK_PARTICIPANT in table:
        likely["participant"] = table.find(FALLBACK_PARTICIPANT)
    elif "answer" not in likely:
        yes_or_no = [
            header for header in table.columns if header not in likely.values() and _is_yes_or_no(table, header)
        ]
        if yes_or_no:
            likely["answer"] = yes_or_no[0]
    answers = numbered if "wide" in likely else [str(likely.get("answer"))]
    if answers and answers[0] in table:
        likely.update(_coding(table, answers, str(likely.get("outcome"))))
    if "score" in likely and "score" not in given and likely.get("scale") != "number":
        likely["yes_from"] = {likely["score"]: "N"}
    return likely


def _words(header: str) -> set[str]:
    """A header's words, and all of them run together.

    >>> sorted(_words("Q_id"))
    ['id', 'q', 'qid']
    """
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower())
    return {*words, "".join(words)}


def _numbered_columns(table: Table) -> str | None:
    """The pattern of the largest family of columns that differ only by a number, such as r1 and r2."""
    families = Counter(re.sub(r"\d+", "*", header, count=1) for header in table.columns if re.search(r"\d", header))
    if not families:
        return None
    pattern, size = families.most_common(1)[0]
    if size < 2:
        return None
    catches_others = len(matching(table.columns, pattern)) > size
    return pattern.replace("*", "[0-9]*") if catches_others else pattern


def _is_yes_or_no(table: Table, header: str) -> bool:
    with suppress(InputError):
        return table.binary(header).nunique() == 2
    return False


def _coding(table: Table, headers: Sequence[str], outcome: str) -> dict[str, str]:
    """What the answers seem to need. Which value means yes is for the user to say."""
    if any(_is_yes_or_no(table, header) for header in headers):
        return {}
    written = pd.concat([table.categories(header) for header in headers]).dropna().drop_duplicates()
    numbers = pd.to_numeric(written.str.removesuffix("%").str.replace(",", "."), errors="coerce").dropna()
    if len(numbers) <= 2:
        return {"yes": "VALUE"}
    if outcome in table and table.text(outcome).nunique() > 4:
        return {"scale": "number"}
    if numbers.between(0, 1).all():
        return {}
    on_scale = numbers[numbers.between(0, 100)]
    return {"scale": "percent" if on_scale.max() > 20 else "LOW..HIGH"}
