"""The bonus. One rule gives the promise, the running standing and the payment, so that they cannot disagree."""

from decimal import Decimal
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from webapp.money import Amount, to_cents
from webapp.studies.frozen import FrozenStudy
from webapp.studies.section import Section


class Tally(NamedTuple):
    """A participant's final answers so far, catch trials aside."""

    scored: int = 0
    correct: int = 0

    @property
    def percent(self) -> int:
        return (200 * self.correct + self.scored) // (2 * self.scored) if self.scored else 0


class ThresholdBonus(Section):
    """A fixed amount for accuracy strictly above a share."""

    rule: Literal["threshold"] = "threshold"
    amount: Amount
    above: Annotated[Decimal, Field(ge=0, lt=1, decimal_places=6)]

    def needed(self, total: int) -> int:
        return int(self.above * total) + 1

    def cents(self, tally: Tally, total: int) -> int:
        return to_cents(self.amount) if tally.correct >= self.needed(total) else 0

    def terms(self, study: FrozenStudy, total: int) -> str:
        amount, percent = study.money(to_cents(self.amount)), f"{(self.above * 100).normalize():f}"
        return study.say("threshold_terms", amount=amount, percent=percent, needed=self.needed(total), total=total)

    def standing(self, study: FrozenStudy, tally: Tally, total: int) -> str:
        missing = self.needed(total) - tally.correct
        state = "reached" if missing <= 0 else "open" if missing <= total - tally.scored else "missed"
        return study.say(f"threshold_{state}", missing=missing, amount=study.money(to_cents(self.amount)))
