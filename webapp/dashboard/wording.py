"""An overview's figures in words, which the page and the terminal share."""

from collections.abc import Callable
from typing import NamedTuple

from webapp.dashboard.funnel import Funnel
from webapp.dashboard.overview import Money, Overview, Seats
from webapp.dashboard.standing import STANDINGS
from webapp.money import show_money
from webapp.participants.excluding import BY_RESEARCHER
from webapp.participants.flags import MEANINGS
from webapp.pay.totals import Totals
from webapp.studies.store import Study

NOTHING = "–"
PAYMENTS = {"paying": "Being paid", "unknown": "Outcome unknown", "issued": "Issued on a sheet"}
EXCLUSIONS = {
    BY_RESEARCHER: "By the researcher",
    "failed_catch": "Failed a catch trial",
    "replayed": "May have seen trials twice, after a restore",
    **{f"flagged_{flag}": text for flag, text in MEANINGS.items()},
}


class Row(NamedTuple):
    label: str
    values: list[str]
    filters: dict[str, str] | None = None  # those that list the people counted


class Table(NamedTuple):
    title: str
    columns: list[str]
    rows: list[Row]


def state(stored: str, seats: Seats) -> str:
    return "Complete" if stored == "open" and seats.filled >= seats.target else stored.capitalize()


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NOTHING
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes:,}m {rest:02}s" if minutes else f"{rest}s"


def amount(cents: int | None, currency: str) -> str:
    return NOTHING if cents is None else show_money(cents, currency)


def exclusion(reason: str) -> str:
    return EXCLUSIONS.get(reason) or reason.replace("_", " ").capitalize()


def payment(state: str | None) -> str:
    return PAYMENTS.get(state, state.capitalize()) if state else ""


def money_of(study: Study, sums: Totals) -> list[tuple[str, str]]:
    return money_rows(Money.of(study, sums))


def money_rows(money: Money) -> list[tuple[str, str]]:
    sums = {
        "Owed": money.owed_cents,
        PAYMENTS["paying"]: money.paying_cents,
        PAYMENTS["unknown"]: money.unknown_cents,
        "Paid": money.paid_cents,
        "Recruiters' fees, estimated": money.fees_cents,
    }
    rows = [(label, amount(cents, money.currency)) for label, cents in sums.items()]
    if money.budget_cents is None:
        return [*rows, ("Budget", "None set")]
    return [*rows, (f"Left of {amount(money.budget_cents, money.currency)}", amount(money.left_cents, money.currency))]


def tables(view: Overview) -> list[Table]:
    """Each has a column for the whole study and, if there are several conditions, one for each."""
    apart = view.conditions if len(view.conditions) > 1 else []
    columns = ["All", *(condition.name for condition in apart)]
    funnels = [view.funnel, *(condition.funnel for condition in apart)]

    def text(label: str, show: Callable[[Funnel], str], **filters: str) -> Row:
        return Row(label, [show(funnel) for funnel in funnels], filters or None)

    def count(label: str, number: Callable[[Funnel], int], **filters: str) -> Row:
        return text(label, lambda funnel: f"{number(funnel):,}", **filters)

    def with_standing(key: str) -> Row:
        return count(STANDINGS[key], lambda funnel: funnel.standings[key], standing=key)

    def with_exclusion(key: str) -> Row:
        return count(f"Excluded: {exclusion(key)}", lambda funnel: funnel.exclusions.get(key, 0), exclusion=key)

    def with_flag(key: str, meaning: str) -> Row:
        return count(meaning, lambda funnel: funnel.flags[key], flag=key)

    stages = [
        count("Consented", lambda funnel: funnel.consented),
        count("Began the trials", lambda funnel: funnel.began),
        count("Finished", lambda funnel: funnel.finished),
        with_standing("valid"),
    ]
    rest = [with_standing(key) for key in STANDINGS if key not in {"valid", "excluded"}]
    rest += [with_exclusion(key) for key in view.funnel.exclusions]
    pay = [
        text("Median time", lambda f: duration(f.median_seconds)),
        text("Hourly, base pay", lambda f: amount(f.hourly_base_cents, view.money.currency)),
        text("Hourly, with bonus", lambda f: amount(f.hourly_total_cents, view.money.currency)),
    ]
    flags = [with_flag(flag, meaning) for flag, meaning in MEANINGS.items()]
    return [
        Table("From consent to valid", columns, stages),
        Table("Everyone else", columns, rest),
        Table("Time and hourly pay", columns, pay),
        Table("Flags for review", columns, flags),
    ]
