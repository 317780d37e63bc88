"""The one error that users are meant to see, and the words of its remedies."""

import errno
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches

Spelling = Callable[[str, object], str]


class InputError(ValueError):
    """Something that the user can put right. The message names the place, the cause and the remedy."""

    @classmethod
    def listing(cls, subject: object, problems: Sequence[str], consequence: str = "") -> "InputError":
        """Report several problems at once, one to a line."""
        count = "1 problem" if len(problems) == 1 else f"{len(problems)} problems"
        return cls("\n  ".join([f"{subject} has {count}. {consequence}".rstrip(), *problems]))


def suggest(name: str, known: Iterable[str]) -> str:
    """Word the remedy for a misspelt name.

    >>> suggest("feedbak", ["question", "feedback"])
    'Did you mean "feedback"?'
    """
    options = {option.casefold(): option for option in known}
    if close := get_close_matches(name.casefold(), options, n=1):
        return f'Did you mean "{options[close[0]]}"?'
    shown = ", ".join(list(options.values())[:30])
    return f"Choose from: {shown}{', ...' if len(options) > 30 else '.'}" if options else "There are none."


def is_full_disk(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


def _as_keyword(name: str, value: object) -> str:
    if value is None:
        return f"{name}="
    written = f'"{value}"' if isinstance(value, str) else repr(value).replace("'", '"')
    return f"{name}={written}"


_spellings: list[Spelling] = [_as_keyword]  # the last is in force, in every thread


def option(name: str, value: object = None) -> str:
    """Name an option, with or without a value, as the user would write it. Call it when the message is made.

    `name` is the keyword. The commands show these examples as --first-answer, --scale percent, --smote and
    --yes-from decile=5.

    >>> print(option("first_answer"), option("scale", "percent"), option("smote", True))
    first_answer= scale="percent" smote=True
    >>> print(option("yes_from", {"decile": 5}))
    yes_from={"decile": 5}
    """
    return _spellings[-1](name, value)


@contextmanager
def options_spelt(spelling: Spelling) -> Iterator[None]:
    """Have `option` use another interface's spelling while the block runs."""
    _spellings.append(spelling)
    try:
        yield
    finally:
        _spellings.pop()
