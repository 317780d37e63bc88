"""Money: decimal amounts in a study file, integer cents everywhere else."""

from decimal import Decimal
from typing import Annotated

from pydantic import Field

Amount = Annotated[Decimal, Field(ge=0, le=1000, decimal_places=2)]
SYMBOLS = {"USD": "$", "GBP": "£", "EUR": "€"}


def to_cents(amount: Decimal) -> int:
    return int(amount * 100)


def show_money(cents: int, currency: str, form: str = "{symbol}{amount}", decimal_mark: str = ".") -> str:
    """Write a sum for people.

    >>> show_money(123456, "USD"), show_money(150, "EUR", "{amount} {symbol}", ",")
    ('$1,234.56', '1,50 €')
    """
    digits = f"{Decimal(abs(cents)) / 100:,.2f}"
    if decimal_mark != ".":
        digits = digits.replace(",", "\u202f").replace(".", decimal_mark)
    text = form.replace("{symbol}", SYMBOLS.get(currency, currency + " ")).replace("{amount}", digits)
    sign = "−" if cents < 0 else ""
    return sign + text.strip()
