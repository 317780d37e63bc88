"""Tests as sentences. A result is firm, weak or unsettled, and an unsettled one is never called "the same"."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from analysis.crowds.report.cells import amount, digits, signed
from analysis.inference import ALPHA
from analysis.report.words import series

BETTER, HIGHER = ("better", "worse"), ("higher", "lower")
FIRM, WEAK, UNSETTLED = range(3)
MOST_UNSETTLED = 4  # named in one sentence


def direction(test: Any) -> int:
    """1 or -1 for a difference that survives Holm's adjustment, otherwise 0."""
    return 0 if test.p_holm >= ALPHA else 1 if test.difference > 0 else -1


def figures(test: Any) -> str:
    unit = " points" if digits(test.metric) is None else ""
    low, high = signed(test.low, test.metric), signed(test.high, test.metric)
    return f"{signed(test.difference, test.metric)}{unit}, {low} to {high}"


def say(
    tests: Sequence[Any], who: Callable[[Any], str], claim: str, words: tuple[str, str], *, only: int = UNSETTLED
) -> Iterator[str]:
    """Make `claim` of the tests that end alike. In it, WHO stands for them and WAY for one of `words`: up, then down.

    The claim's first word is made a capital, so it should not be a name. Nothing weaker than `only` is said.
    """
    alike: dict[tuple[int, int], list[Any]] = {}
    for test in tests:
        strength = FIRM if direction(test) else WEAK if test.p < ALPHA else UNSETTLED
        if strength <= only:
            alike.setdefault((strength, int(strength != UNSETTLED and test.difference < 0)), []).append(test)
    for (strength, way), those in sorted(alike.items()):
        names = [f"{who(test)} ({figures(test)})".lstrip() for test in those]
        if strength == UNSETTLED and len(names) > MOST_UNSETTLED:
            names[MOST_UNSETTLED - 1 :] = [f"{len(names) - MOST_UNSETTLED + 1} more"]
        text = claim.replace("WAY", " or ".join(words) if strength == UNSETTLED else words[way]).replace(
            "WHO", series(names)
        )
        if strength == FIRM:
            yield f"{text[0].upper()}{text[1:]}."
        elif strength == WEAK:
            yield f"There is weak evidence that {text}."
        else:
            yield f"The data do not settle whether {text}."


def the_rest(tests: list[Any], what: str) -> Iterator[str]:
    """Sum up the tests that are not firm."""
    if rest := [test for test in tests if not direction(test)]:
        weak, reach = sum(test.p < ALPHA for test in rest), amount(max(max(-test.low, test.high) for test in rest))
        share = f"{len(rest):,} of" if len(rest) < len(tests) else "any of"
        yield (
            f"The data do not settle {share} the {len(tests):,} {what}"
            f"{f', though there is weak evidence for {weak:,}' * bool(weak)}. The intervals reach {reach} points."
        )
