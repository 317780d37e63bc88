"""The one error that users are meant to see."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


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
