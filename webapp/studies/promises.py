"""What a later launch may not change, once people have consented."""

from collections.abc import Collection, Iterator

from webapp.money import to_cents
from webapp.studies.kinds import kind_of
from webapp.studyfile.frozen import FrozenStudy


def broken_promises(joined: FrozenStudy, current: FrozenStudy, new: FrozenStudy) -> Iterator[tuple[str, str]]:
    """Each refused change, with its place. `joined` is the newest launch that a real participant consented to."""
    yield from broken_by_any_version(current, new)
    if new.spec.kind != joined.spec.kind:
        return
    old_targets = {(cell.condition, cell.block): cell.target for cell in joined.cells()}
    new_targets = {(cell.condition, cell.block): cell.target for cell in new.cells()}
    gone = {condition for condition, _ in old_targets} - {condition for condition, _ in new_targets}
    for condition in sorted(gone):
        yield f"conditions.{condition}", "This condition was removed. Put it back."
    kind = kind_of(new)
    promised = kind.promised(new, joined)
    for place, before in kind.promised(joined, joined).items():
        if place in promised and promised[place] != before and promised[place] != _as_rendered_now(before):
            yield place, describe_change(before, promised[place])
    for cell, target in old_targets.items():
        if new_targets.get(cell, target) < target:
            yield f"conditions.{cell[0]}.target", f"It can only rise from {target}."
    old_budget = joined.spec.pay.budget
    new_budget = new.spec.pay.budget
    if old_budget is not None and new_budget is not None and new_budget < old_budget:
        yield "pay.budget", f"It can only rise from {joined.money(to_cents(old_budget))}."


def _as_rendered_now(promised: object) -> object:
    """Launches of format 1 align a table's columns by a style, and later ones by a class."""
    if isinstance(promised, dict):
        return {key: _as_rendered_now(value) for key, value in promised.items()}
    if isinstance(promised, list):
        return [_as_rendered_now(value) for value in promised]
    if isinstance(promised, str):
        return promised.replace(' style="text-align:', ' class="align-')
    return promised


def changed_words(joined: FrozenStudy, new: FrozenStudy, shown: Collection[str]) -> Iterator[tuple[str, str]]:
    """Changes to the words that people have been shown. A new condition may need any other translated."""
    before = joined.spec.words
    after = new.spec.words
    changed = [
        key for key in sorted(shown) if before.get(key) != after.get(key) and new.words[key] != joined.words[key]
    ]
    if changed:
        yield (
            "words",
            describe_change({key: before.get(key) for key in changed}, {key: after.get(key) for key in changed}),
        )


def broken_by_any_version(current: FrozenStudy, new: FrozenStudy) -> Iterator[tuple[str, str]]:
    """The changes that are refused even after a pilot, whose people share the study's export and its ledger."""
    if new.spec.kind != current.spec.kind:
        yield "kind", f'It was "{current.spec.kind}".'
    if new.spec.pay.currency != current.spec.pay.currency:
        yield "pay.currency", describe_change(current.spec.pay.currency, new.spec.pay.currency)
    if new.spec.pay.base < current.spec.pay.base:
        yield "pay.base", f"It can only rise from {current.money(to_cents(current.spec.pay.base))}."


def describe_change(before: object, after: object) -> str:
    """Name the first difference.

    >>> describe_change({"case 1": "A man of 30.", "case 2": "x"}, {"case 1": "A man of 31.", "case 2": "y"})
    'case 1 (and 1 more): It was "A man of 30." and is now "A man of 31.".'
    """
    if isinstance(before, list) and isinstance(after, list):
        before, after = ({f"entry {n}": item for n, item in enumerate(side, 1)} for side in (before, after))
    if isinstance(before, dict) and isinstance(after, dict):
        changed = [key for key in before | after if before.get(key) != after.get(key)]
        if not changed:
            return "The order changed."
        more = f" (and {len(changed) - 1:,} more)" if len(changed) > 1 else ""
        return f"{changed[0]}{more}: {describe_change(before.get(changed[0]), after.get(changed[0]))}"
    if before is None or after is None:
        return "It was added." if before is None else "It was removed."
    old = _as_words(before)
    new = _as_words(after)
    start = max(_shared_length(old, new) - 30, 0)
    return f'It was "{_excerpt(old, start)}" and is now "{_excerpt(new, start)}".'


def _shared_length(old: str, new: str) -> int:
    """How many characters two texts have in common at their start."""
    differences = (place for place, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1])
    return next(differences, min(len(old), len(new)))


def _as_words(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else " ".join(str(value).split())


def _excerpt(text: str, start: int) -> str:
    opening = "…" if start > 0 else ""
    ending = "…" if len(text) > start + 70 else ""
    return opening + text[start : start + 70] + ending
