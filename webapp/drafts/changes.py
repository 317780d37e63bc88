"""What launching a draft would change in the study that is running."""

from collections.abc import Iterator
from typing import Any

from webapp.drafts.checks import last_sound, verdict_on
from webapp.drafts.store import Draft
from webapp.studies.promises import describe_change
from webapp.studyfile.frozen import FrozenStudy
from webapp.studyfile.problems import Problem


def changes(launched: FrozenStudy, new: FrozenStudy) -> list[Problem]:
    """Each change with its place, and none if a launch would leave the study as it is."""
    before = launched.model_dump(mode="json", exclude={"words"})
    after = new.model_dump(mode="json", exclude={"words"})
    places: dict[tuple[str, str], list[str]] = {}
    for path, change in _differences(before.pop("spec"), after.pop("spec"), ()):
        places.setdefault((path[-1], change), []).append(".".join(path))
    found = [Problem(", ".join(same), change) for (_, change), same in places.items()]
    if before.get("cases") != after.get("cases"):
        found.append(Problem("cases", "The cases, their values or their blocks differ."))
    if before["images"] != after["images"]:
        found.append(Problem("images", "The images differ."))
    if before != after and not found:
        found.append(Problem("cases", "The table changes what is shown or scored."))
    return found


def is_ahead(draft: Draft, launched: FrozenStudy) -> bool:
    """Whether the draft has edits that participants would not get. One that is too large to check is not judged."""
    verdict = verdict_on(draft)
    sound = last_sound(draft.name)
    if verdict.problems or sound is None:
        return not verdict.is_unfinished
    return bool(changes(launched, sound.study))


def _differences(before: Any, after: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from _differences(before.get(key), after.get(key), (*path, key))
    elif before != after:
        yield path, describe_change(before, after)
