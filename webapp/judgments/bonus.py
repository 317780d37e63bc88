"""The bonus. One rule gives the promise, the running standing and the payment, so that they cannot disagree."""

from abc import abstractmethod
from decimal import Decimal
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from webapp.money import Amount, to_cents
from webapp.studyfile.frozen import FrozenStudy
from webapp.studyfile.section import Section
from webapp.timeline.steps import Tally

Payoff = Annotated[Decimal, Field(ge=-100, le=100, decimal_places=2)]
FULL_POINTS = 10**8  # for a perfect answer; enough to hold any squared error on the scale exactly

Value = bool | float | str  # yes or no, a number, or an option


class Given(NamedTuple):
    answer: Value
    probability: float | None = None


class Judged(NamedTuple):
    """A final answer, with all that a rule may pay it for."""

    given: Given
    outcome: Value | None
    follows_advice: bool = False

    @property
    def is_right(self) -> bool:
        return self.given.answer == self.outcome


PERFECT = Judged(Given(True, 1.0), True, follows_advice=True)


class Rule(Section):
    """`total` is the number of cases in the phase, and `left` is how many of them are still to come."""

    def points(self, judged: Judged) -> int:
        return 0

    def counted(self, tally: Tally, judged: Judged, *, is_graded: bool) -> Tally:
        points = tally.points + self.points(judged)
        if not is_graded:
            return Tally(tally.scored, tally.correct, points)
        return Tally(tally.scored + 1, tally.correct + judged.is_right, points)

    @abstractmethod
    def cents(self, tally: Tally, total: int) -> int: ...

    @abstractmethod
    def terms(self, study: FrozenStudy, total: int | None) -> str | None:
        """The promise. `total` is None where blocks differ in size."""

    def standing(self, study: FrozenStudy, tally: Tally, total: int, left: int) -> str | None:
        return study.say("bonus_so_far", amount=study.money(self.cents(tally, total)))

    def most_cents(self, total: int) -> int:
        return self.cents(Tally(total, total, total * self.points(PERFECT)), total)


class NoBonus(Rule):
    rule: Literal["none"] = "none"

    def cents(self, tally: Tally, total: int) -> int:
        return 0

    def terms(self, study: FrozenStudy, total: int | None) -> None:
        return None

    def standing(self, study: FrozenStudy, tally: Tally, total: int, left: int) -> None:
        return None


class ThresholdBonus(Rule):
    """A fixed amount for accuracy strictly above a share."""

    rule: Literal["threshold"] = "threshold"
    amount: Amount = Field(description="The bonus for passing the threshold.")
    above: Annotated[Decimal, Field(ge=0, lt=1, decimal_places=6)] = Field(
        description="The accuracy to exceed, such as 0.65."
    )

    def needed(self, total: int) -> int:
        return int(self.above * total) + 1

    def cents(self, tally: Tally, total: int) -> int:
        return to_cents(self.amount) if tally.correct >= self.needed(total) else 0

    def terms(self, study: FrozenStudy, total: int | None) -> str:
        amount = study.money(to_cents(self.amount))
        terms = study.say("threshold_terms", amount=amount, percent=study.number(self.above * 100))
        return f"{terms} {study.say('threshold_count', needed=self.needed(total), total=total)}" if total else terms

    def standing(self, study: FrozenStudy, tally: Tally, total: int, left: int) -> str:
        missing = self.needed(total) - tally.correct
        if missing <= 0:
            state = "reached"
        elif missing <= left:
            state = "open"
        else:
            state = "missed"
        return study.say(f"threshold_{state}", missing=missing, amount=study.money(to_cents(self.amount)))


class PerAnswerBonus(Rule):
    """The sum of a payoff for each answer, and never below zero."""

    rule: Literal["per_answer"] = "per_answer"
    correct: Annotated[Payoff, Field(ge=0)] = Field(description="What each right answer earns.")
    false_positive: Payoff = Field(default=Decimal(0), description="What a wrong yes earns, such as -0.02.")
    false_negative: Payoff = Field(default=Decimal(0), description="What a wrong no earns.")

    @model_validator(mode="after")
    def _errors_earn_less(self) -> Self:
        if max(self.false_positive, self.false_negative) >= self.correct:
            raise ValueError("An error must earn less than a correct answer. Write a penalty with a minus: -0.02.")
        return self

    def points(self, judged: Judged) -> int:
        error = self.false_positive if judged.given.answer else self.false_negative
        return to_cents(self.correct if judged.is_right else error)

    def cents(self, tally: Tally, total: int) -> int:
        return max(tally.points, 0)

    def terms(self, study: FrozenStudy, total: int | None) -> str:
        sentences = [study.say("per_answer_terms", amount=study.money(to_cents(self.correct)))]
        for answer, payoff in (("yes", self.false_positive), ("no", self.false_negative)):
            if payoff:
                key = "per_answer_costs" if payoff < 0 else "per_answer_earns"
                sentences.append(study.say(key, answer=study.say(answer), amount=study.money(abs(to_cents(payoff)))))
        if min(self.false_positive, self.false_negative) < 0:
            sentences.append(study.say("per_answer_floor"))
        return " ".join(sentences)


class BrierBonus(Rule):
    """The amount times one minus the Brier score, under which honest probabilities earn the most."""

    rule: Literal["brier"] = "brier"
    amount: Amount = Field(description="The bonus if every forecast is perfect.")

    def points(self, judged: Judged) -> int:
        return round(FULL_POINTS * (1 - ((judged.given.probability or 0) - bool(judged.outcome)) ** 2))

    def cents(self, tally: Tally, total: int) -> int:
        return _nearest(to_cents(self.amount) * tally.points, FULL_POINTS * total)

    def terms(self, study: FrozenStudy, total: int | None) -> str:
        guessing = self.cents(Tally(points=self.points(Judged(Given(True, 0.5), True))), 1)
        return study.say("brier_terms", amount=study.money(to_cents(self.amount)), guessing=study.money(guessing))


class ClosenessBonus(Rule):
    """Each number earns its share of the amount if it is exact, and less in a straight line the further off it is."""

    rule: Literal["closeness"] = "closeness"
    amount: Amount = Field(description="The bonus if every answer is exact.")
    within: Annotated[Decimal, Field(gt=0, le=10**13, decimal_places=6)] = Field(
        description="The error at which an answer earns nothing."
    )

    def points(self, judged: Judged) -> int:
        error = abs(float(judged.given.answer) - float(judged.outcome or 0))
        return round(FULL_POINTS * max(1 - error / float(self.within), 0))

    def cents(self, tally: Tally, total: int) -> int:
        return _nearest(to_cents(self.amount) * tally.points, FULL_POINTS * total)

    def terms(self, study: FrozenStudy, total: int | None) -> str:
        amount = study.money(to_cents(self.amount))
        return study.say("closeness_terms", amount=amount, within=study.number(self.within))


class AgreementBonus(Rule):
    """A sum for each final answer that follows the advice, right or wrong."""

    rule: Literal["agreement"] = "agreement"
    each: Annotated[Payoff, Field(gt=0)] = Field(description="What each answer that follows the advice earns.")

    def points(self, judged: Judged) -> int:
        return to_cents(self.each) if judged.follows_advice else 0

    def cents(self, tally: Tally, total: int) -> int:
        return tally.points

    def terms(self, study: FrozenStudy, total: int | None) -> str:
        return study.say("agreement_terms", amount=study.money(to_cents(self.each)))


Bonus = Annotated[
    NoBonus | ThresholdBonus | PerAnswerBonus | BrierBonus | ClosenessBonus | AgreementBonus,
    Field(discriminator="rule"),
]


def percent_right(correct: int, scored: int) -> int:
    return _nearest(100 * correct, scored) if scored else 0


def _nearest(numerator: int, denominator: int) -> int:
    """Halves go up."""
    return (2 * numerator + denominator) // (2 * denominator)
