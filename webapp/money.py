"""Money: decimal amounts in a study file, integer cents everywhere else."""

from decimal import Decimal
from typing import Annotated

from pydantic import Field

Amount = Annotated[Decimal, Field(ge=0, le=1000, decimal_places=2)]
SYMBOLS = {"USD": "$", "GBP": "£", "EUR": "€"}


def to_cents(amount: Decimal) -> int:
    return int(amount * 100)


def show_money(cents: int, currency: str) -> str:
    sign = "−" if cents < 0 else ""
    return f"{sign}{SYMBOLS.get(currency, currency + ' ')}{Decimal(abs(cents)) / 100:,.2f}"
