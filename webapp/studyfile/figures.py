"""The filters that explain a case: highlighted words, and bars."""

import re
from math import floor, isfinite, log10

from analysis.errors import InputError

MAIN = "=="
SECOND = "^^"
MAX_PHRASES = 200
_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff"  # scripts that put no space between words
_INSIDE_A_WORD = rf"(?<=[^\W{_UNSPACED}])[^\W{_UNSPACED}]"


class Written(str):
    """Markdown from a filter, in which the signs from cells are escaped already."""


def escaped(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\1", text)


def highlight(text: object, main: object = "", second: object = "") -> Written:
    """`{{ review | highlight(praise, blame) }}` marks whole words or phrases, which are listed with semicolons."""
    signs = dict.fromkeys(_phrases(second), SECOND) | dict.fromkeys(_phrases(main), MAIN)
    if len(signs) > MAX_PHRASES:
        raise InputError(f"This highlights over {MAX_PHRASES} different words. List fewer.")
    words = " ".join(str(text).split())
    phrases = sorted(signs, key=len, reverse=True)
    if not phrases:
        return Written(escaped(words))
    for phrase in phrases:
        if "," in phrase and _is_a_list(phrase.casefold(), words.casefold()):
            raise InputError("The words to highlight have commas between them. Write semicolons there.")
    any_phrase = "|".join(f"({re.escape(phrase)})" for phrase in phrases)
    pieces = []
    done = 0
    for found in re.finditer(f"(?!{_INSIDE_A_WORD})(?:{any_phrase})(?!{_INSIDE_A_WORD})", words, re.IGNORECASE):
        sign = signs[phrases[(found.lastindex or 1) - 1]]
        pieces += [escaped(words[done : found.start()]), sign, escaped(found[0]), sign]
        done = found.end()
    return Written("".join(pieces) + escaped(words[done:]))


def _is_a_list(phrase: str, text: str) -> bool:
    return phrase not in text and all(part.strip() in text for part in phrase.split(","))


def _phrases(listed: object) -> list[str]:
    """An empty cell lists none."""
    if not isinstance(listed, str) and not listed:
        return []
    parts = map(str, listed) if isinstance(listed, list) else str(listed).split(";")
    return [" ".join(part.split()) for part in parts if part.strip()]


def bar(value: float, low: float | None = None, high: float | None = None) -> Written:
    """`{{ share | bar(0, 1) }}` draws a number on a scale. `Template.scale_bars` supplies a scale that is left out."""
    if low is None or high is None:
        raise InputError("Give both ends of this bar's scale, as in bar(-2, 2).")
    return Written(f"{{bar {float(value)!r} {float(low)!r} {float(high)!r}}}")


def bar_html(value: float, low: float, high: float, decimal_mark: str) -> str:
    """The bar starts at zero. Its number follows as text, so that nothing rests on sight or colour."""
    if not (low <= 0 <= high and low < high and isfinite(high - low)):
        raise InputError("A bar's scale must run upwards and take in zero, as in bar(-2, 2) or bar(0, 100).")
    if not low <= value <= high:
        raise InputError(f"A value lies outside its bar's scale of {low:g} to {high:g}. Widen the scale.")
    zero = 100 * -low / (high - low)
    tip = 100 * (value - low) / (high - low)
    places = min(max(2 - floor(log10(max(high, -low))), 0), 10)
    if value.is_integer() and low.is_integer() and high.is_integer() and max(high, -low) >= 10:
        places = 0
    rounded = round(value, places)
    number = f"{abs(rounded):,.{places}f}".replace(",", "\u202f").replace(".", decimal_mark)
    if low < 0 and rounded:
        number = ("+" if rounded > 0 else "−") + number
    return (
        '<span class="bar"><svg aria-hidden="true">'
        f'<rect class="{"down" if value < 0 else "up"}" x="{min(zero, tip):.1f}%" y="15%" '
        f'width="{abs(tip - zero):.1f}%" height="70%"></rect>'
        f'<line x1="{zero:.1f}%" x2="{zero:.1f}%" y2="100%"></line></svg><span>{number}</span></span>'
    )
