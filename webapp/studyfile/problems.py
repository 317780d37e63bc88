"""Collect everything that is wrong with a study file, so that it can be reported at once."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from analysis.errors import InputError

NOT_LAUNCHED = "Nothing was launched."


class Problem(NamedTuple):
    """`place` is a key as the file sets it, such as `conditions.race.advice` or `survey[2]`, or else `line 7`."""

    place: str
    message: str


class Problems:
    def __init__(self, subject: object, locate: Callable[[str], str] = str) -> None:
        """`locate` turns a key's place into the place where the file sets it."""
        self._subject = subject
        self._locate = locate
        self._found: dict[Problem, None] = {}  # in order, and each once

    def __iter__(self) -> Iterator[Problem]:
        return iter(self._found)

    def __len__(self) -> int:
        return len(self._found)

    def where(self, place: str) -> str:
        """Where the file sets this key."""
        return self._locate(place)

    def add(self, place: str, message: str) -> None:
        self.add_as_written(self.where(place), message)

    def add_as_written(self, place: str, message: str) -> None:
        self._found[Problem(place, message)] = None

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """Note an `InputError` from the block as a problem with this key, and carry on after the block."""
        try:
            yield
        except InputError as error:
            self.add(place, str(error))

    def raise_any(self, consequence: str = NOT_LAUNCHED) -> None:
        if self._found:
            raise self.as_error(consequence)

    def as_error(self, consequence: str = NOT_LAUNCHED) -> InputError:
        return listed(self._subject, self, consequence)


def listed(subject: object, problems: Iterable[Problem], consequence: str = NOT_LAUNCHED) -> InputError:
    """One error for all of the problems. Those with the same message share a line."""
    places: dict[str, list[str]] = {}
    for problem in problems:
        places.setdefault(problem.message, []).append(problem.place)
    lines = [f"{', '.join(where)}: {message}" for message, where in places.items()]
    return InputError.listing(subject, lines, consequence)
