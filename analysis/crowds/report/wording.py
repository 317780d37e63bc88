"""Tests as sentences. A result is firm, weak or unsettled, and an unsettled one is never called "the same"."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from analysis.crowds.report.cells import amount, digits, signed
from analysis.inference import ALPHA
from analysis.report.words import series

BETTER = "better", "worse"
HIGHER = "higher", "lower"
FIRM, WEAK, UNSETTLED = range(3)
MOST_UNSETTLED = 4  # named in one sentence
MOST_RIVALS = 3
UNSETTLED_VERDICT = "the data do not settle which is better"


def direction(test: Any) -> int:
    """1 or -1 for a difference that survives Holm's adjustment, otherwise 0."""
    return 0 if test.p_holm >= ALPHA else 1 if test.difference > 0 else -1


def figures(test: Any) -> str:
    unit = " points" if digits(test.metric) is None else ""
    interval = f"{signed(test.low, test.metric)} to {signed(test.high, test.metric)}"
    return f"{signed(test.difference, test.metric)}{unit}, {interval}"


def span(values: Iterable[float], write: Callable[[float], str]) -> str:
    """
    >>> span([3, 1, 2], str), span([0.51, 0.52], "{:.1f}".format)
    ('1 to 3', '0.5')
    """
    ordered = sorted(values)
    return " to ".join(dict.fromkeys([write(ordered[0]), write(ordered[-1])]))


def verdict(tests: Sequence[Any], who: str, *, lower_is_better: bool = False) -> str:
    """One clause for the same comparison in each condition."""
    ahead = [(test.difference < 0) == lower_is_better for test in tests]
    firm = Counter("better" if won else "worse" for test, won in zip(tests, ahead, strict=True) if direction(test))
    if not firm:
        if len(set(ahead)) == 1 and all(test.p < ALPHA for test in tests):
            return f"there is weak evidence that {who} did {'better' if ahead[0] else 'worse'}"
        return UNSETTLED_VERDICT
    if len(tests) in firm.values():
        return f"{who} did {next(iter(firm))}"
    return f"{who} did {series(f'{way} in {number}' for way, number in firm.items())} of the {len(tests)} conditions"


def against(
    rivals: Mapping[str, Sequence[Any]],
    write: Callable[[float], str],
    *,
    who: str = "people",
    lower_is_better: bool = False,
) -> str:
    """The end of a sentence that gave people's figure: each rival's figure, from its tests, and the verdict."""
    shown = dict(list(rivals.items())[:MOST_RIVALS])
    if not shown:
        return ""
    theirs = [f"{span([test.second for test in tests], write)} for {name}" for name, tests in shown.items()]
    verdicts = [verdict(tests, who, lower_is_better=lower_is_better) for tests in shown.values()]
    if len(rivals) == len(shown) and len(set(verdicts)) == 1:
        return f", against {series(theirs)}: {verdicts[0]}"
    clauses = [
        f"{figure} ({said.replace(UNSETTLED_VERDICT, 'not settled')})"
        for figure, said in zip(theirs, verdicts, strict=True)
    ]
    if len(rivals) > len(shown):
        clauses.append(f"{len(rivals) - len(shown)} more in the figure")
    return f", against {series(clauses)}"


def say(
    tests: Sequence[Any],
    who: Callable[[Any], str],
    claim: str,
    words: tuple[str, str],
    *,
    only: int = UNSETTLED,
    **names: str,
) -> Iterator[str]:
    """Make `claim` of the tests that end alike. {who} stands for them, and {way} for one of `words`: up, then down.

    Users' text goes in `names`, never in the claim itself, whose first word is made a capital. Nothing weaker than
    `only` is said.
    """
    alike: dict[tuple[int, bool], list[Any]] = {}
    for test in tests:
        strength = _strength(test)
        if strength <= only:
            down = strength != UNSETTLED and test.difference < 0
            alike.setdefault((strength, down), []).append(test)
    for (strength, down), those in sorted(alike.items()):
        subjects = [f"{who(test)} ({figures(test)})".lstrip() for test in those]
        way = words[1] if down else words[0]
        if strength == UNSETTLED:
            way = " or ".join(words)
            if len(subjects) > MOST_UNSETTLED:
                subjects[MOST_UNSETTLED - 1 :] = [f"{len(subjects) - MOST_UNSETTLED + 1} more"]
        text = claim.format(who=series(subjects), way=way, **names)
        if strength == FIRM:
            yield f"{text[0].upper()}{text[1:]}."
        elif strength == WEAK:
            yield f"There is weak evidence that {text}."
        else:
            yield f"The data do not settle whether {text}."


def the_rest(tests: list[Any], what: str) -> Iterator[str]:
    """Sum up the tests that are not firm."""
    rest = [test for test in tests if not direction(test)]
    if not rest:
        return
    share = f"{len(rest):,} of" if len(rest) < len(tests) else "any of"
    sentence = f"The data do not settle {share} the {len(tests):,} {what}"
    weak = sum(test.p < ALPHA for test in rest)
    if weak:
        sentence += f", though there is weak evidence for {weak:,}"
    reach = max(max(-test.low, test.high) for test in rest)
    yield f"{sentence}. The intervals reach {amount(reach)} points."


def _strength(test: Any) -> int:
    if direction(test):
        return FIRM
    return WEAK if test.p < ALPHA else UNSETTLED
