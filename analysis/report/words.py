"""Numbers and lists as a reader expects them."""

import math

from analysis.phrases import count as count
from analysis.phrases import series as series

MISSING = "–"


def number(value: float, digits: int = 2) -> str:
    """
    >>> number(-0.856), number(-0.001), number(math.nan)
    ('-0.86', '0.00', '–')
    """
    return MISSING if math.isnan(value) else f"{value:z,.{digits}f}"


def signed(value: float, digits: int = 2) -> str:
    """
    >>> signed(0.018), signed(-0.856), signed(0.001)
    ('+0.02', '-0.86', '0.00')
    """
    text = number(value, digits)
    return f"+{text}" if round(value, digits) > 0 else text


def amount(value: float, *, like: float | None = None) -> str:
    """A number on any scale, with the decimals that show three digits of itself or of `like`.

    >>> amount(1794.3), amount(0.012345), amount(25.37, like=700)
    ('1,794', '0.0123', '25')
    """
    size = abs(value if like is None else like)
    return number(value, max(0, 2 - math.floor(math.log10(size))) if 1e-12 < size < math.inf else 0)


def percent(value: float) -> str:
    """
    >>> percent(0.6523)
    '65.2%'
    """
    return MISSING if math.isnan(value) else f"{value:z.1%}"


def p_value(value: float) -> str:
    """
    >>> p_value(0.0451), p_value(0.0002), p_value(0.9999)
    ('0.045', '< 0.001', '> 0.999')
    """
    if value < 0.001:
        return "< 0.001"
    return "> 0.999" if value > 0.999 else number(value, 3)


def p_equals(value: float) -> str:
    """
    >>> p_equals(0.0451), p_equals(0.0002)
    ('p = 0.045', 'p < 0.001')
    """
    text = p_value(value)
    return f"p {text}" if text[0] in "<>" else f"p = {text}"
