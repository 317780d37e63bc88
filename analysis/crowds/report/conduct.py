"""How the study was run, for the method: its recruitment, procedure and pay, and the hash of its protocol."""

from collections.abc import Iterator

import pandas as pd

from analysis.export.reader import Export
from analysis.hypotheses.measures import as_numbers
from analysis.report.parts import Paragraph
from analysis.report.words import count, series

WAYS_IN = {
    "prolific": "through Prolific",
    "mturk": "through Mechanical Turk",
    "link": "by a paid link",
    "volunteer": "as volunteers",
    "kiosk": "at a kiosk",
}


def conduct(export: Export) -> Iterator[Paragraph]:
    """Each paragraph is left out where the export does not say."""
    people = export.participants
    if "exclusion" in people:
        people = people[people["exclusion"] != "pilot"]
    protocol = export.protocol
    paragraphs = [
        [_recruitment(people), protocol.procedure, _duration(people)],
        [protocol.pay, _earnings(people, export.settings.currency)],
        [_hashes(protocol.hashes)],
    ]
    for sentences in paragraphs:
        if any(sentences):
            yield Paragraph(" ".join(filter(None, sentences)))


def _times(people: pd.DataFrame, column: str) -> pd.Series:
    return pd.to_datetime(people.get(column, pd.Series(dtype=str)), format="ISO8601", errors="coerce", utc=True)


def _recruitment(people: pd.DataFrame) -> str:
    if "recruiter" not in people or people.empty:
        return ""
    ways = [
        f"{size:,} {WAYS_IN.get(way, f'through {way}')}" for way, size in people["recruiter"].value_counts().items()
    ]
    days = _times(people, "started_at").dropna().dt.strftime("%Y-%m-%d")
    when = ""
    if len(days):
        when = f" on {days.min()}" if days.min() == days.max() else f" from {days.min()} to {days.max()}"
    return f"{count(len(people), 'participant')} consented{when}: {series(ways)}."


def _duration(people: pd.DataFrame) -> str:
    taken = (_times(people, "finished_at") - _times(people, "started_at")).dropna()
    if taken.empty:
        return ""
    return f"The median time from consent to the last trial was {taken.median().total_seconds() / 60:.1f} minutes."


def _earnings(people: pd.DataFrame, currency: str | None) -> str:
    if not {"base_cents", "bonus_cents"} <= set(people):
        return ""
    bonuses = as_numbers(people["bonus_cents"]).fillna(0) / 100
    totals = as_numbers(people["base_cents"]).fillna(0) / 100 + bonuses
    earned = totals > 0
    if not earned.any():
        return ""
    mean = f"{totals[earned].mean():,.2f} {currency or ''}".strip()
    return (
        f"Pay was earned by {earned.sum():,}, with a mean of {mean}, of which {bonuses[earned].mean():,.2f} was bonus."
    )


def _hashes(hashes: list[str]) -> str:
    if not hashes:
        return ""
    first, *later = hashes
    sentence = f"The study as it stood at the first consent has the SHA-256 hash {first}, which its protocol shows too."
    if later:
        sentence += f" It was then launched again with changes, and people also joined {series(later)}."
    return sentence
