"""Collect everything that is wrong with a study file, so that it can be reported at once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from analysis.errors import InputError


class Problems:
    def __init__(self, subject: object, locate: Callable[[str], str] = str) -> None:
        """`locate` turns a key's place into the place where the file sets it."""
        self._subject, self._locate = subject, locate
        self._places: dict[str, list[str]] = {}
        self._distrusted: set[str] = set()

    def __len__(self) -> int:
        return len(self._places)

    def distrust(self, place: str) -> None:
        """This key's value is now a stand-in, so whatever else seems wrong with it is not."""
        self._distrusted.add(place)

    def distrusts(self, *places: str) -> bool:
        """Whether there is a stand-in at any of these places, or within one."""
        return any(f"{doubt}.".startswith(f"{place}.") for place in places for doubt in self._distrusted)

    def add(self, place: str, message: str) -> None:
        if place in self._distrusted:
            return
        places = self._places.setdefault(message, [])
        if (place := self._locate(place)) not in places:
            places.append(place)

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """Note an `InputError` from the block as a problem with this key, and carry on after the block."""
        try:
            yield
        except InputError as error:
            self.add(place, str(error))

    def raise_any(self, consequence: str = "Nothing was launched.") -> None:
        if self._places:
            lines = [f"{', '.join(places)}: {message}" for message, places in self._places.items()]
            raise InputError.listing(self._subject, lines, consequence)
