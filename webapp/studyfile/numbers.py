"""Read a number as a participant typed it, whichever country they learnt to write numbers in."""

import re
import unicodedata

MAX_LENGTH = 50
_USUAL_SIGNS = str.maketrans({"\N{MINUS SIGN}": "-", "\N{ARABIC DECIMAL SEPARATOR}": ".", "’": "'", "٬": "'"})
_PLAIN = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")
_GROUPED = re.compile(r"[-+]?(?!0)\d{1,3}(?P<separator>[., '])\d{3}((?P=separator)\d{3})*((?!(?P=separator))[.,]\d+)?")


def read_number(typed: str, decimal_mark: str = ".") -> float | None:
    """The number, or None if it is not one or could be either of two. `decimal_mark` is the study's.

    >>> read_number("2,5"), read_number("2.5", ","), read_number("1.250"), read_number("1,250.5")
    (2.5, 2.5, 1.25, 1250.5)
    >>> read_number("1,250") is None
    True
    """
    text = unicodedata.normalize("NFKC", typed).translate(_USUAL_SIGNS).strip()
    if len(text) > MAX_LENGTH:
        return None
    is_plain = _PLAIN.fullmatch(text) is not None
    grouped = _GROUPED.fullmatch(text)
    if grouped and is_plain and grouped["separator"] != decimal_mark:
        return None
    if grouped and not is_plain:
        text = text.replace(grouped["separator"], "")
    elif not is_plain:
        return None
    return float(text.replace(",", "."))
