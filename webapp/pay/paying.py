"""Approve and pay through a recruiter's API, so that no crash, time-out or second payer pays anyone twice.

A pay call is recorded before it is made, and is never repeated. Whoever records it first makes it.
"""

from collections import defaultdict
from collections.abc import Callable

from sqlalchemy import update

from webapp import clock
from webapp.database import read
from webapp.pay import ledger
from webapp.pay.api_plan import ApiPlan, call_for_each
from webapp.pay.ledger import Account
from webapp.pay.remedies import again, pay_run
from webapp.pay.tables import BONUS, HELD, OPEN, PAID, PAYING, REWARD, UNKNOWN, VOID, payments
from webapp.recruiters.service import Declined, ServiceError

READING_LASTS = 2 * clock.MINUTE  # after a longer wait for confirmation, bonuses are read again


def carry_out(plan: ApiPlan, tell: Callable[[str], None]) -> None:
    """Raise `ServiceError` if anything was left undone. A later run takes up the rest."""
    _check_rewards(plan)
    plan.comparison.apply()
    if plan.rechecked:
        with ledger.locked(plan.comparison.study) as connection:
            accounts = ledger.accounts(connection, plan.comparison.study.id, plan.rechecked)
            ledger.restate(connection, [entry for account in accounts for entry in account.restored_entries], VOID)
    failures = _approve(plan, tell)
    if clock.now() - plan.read_at > READING_LASTS:
        plan.read_bonuses(list(plan.bonuses))
    _note_bonuses_seen(plan)
    by_listing = defaultdict(list)
    for number in plan.bonuses:
        if number not in failures:
            by_listing[plan.submissions[number].listings[0]].append(number)
    size = plan.comparison.service.bonuses_per_call
    for listing_id, people in by_listing.items():
        for start in range(0, len(people), size):
            _pay_batch(plan, listing_id, people[start : start + size], tell)
    if failures:
        raise ServiceError(
            f"{len(failures):,} could not be approved, and are still owed. {next(iter(failures.values()))}"
        )


def _check_rewards(plan: ApiPlan) -> None:
    """An adjustment changes what an approval pays, and how much of a raise is left to pay as a bonus."""
    for listing in plan.comparison.listings.values():
        now = plan.comparison.service.listing(listing.id)
        if now is None or now.reward_cents != listing.reward_cents:
            raise ServiceError(
                f"The reward on {plan.comparison.title} changed while you were asked, so nothing was paid there. "
                f"{again()}."
            )


def _approve(plan: ApiPlan, tell: Callable[[str], None]) -> dict[int, Declined]:
    def approve(number: int) -> Declined | None:
        try:
            plan.comparison.service.approve(plan.submissions[number].id)
        except Declined as refusal:
            return refusal
        return None

    outcomes = zip(plan.approvals, call_for_each(approve, plan.approvals, "Approving"), strict=True)
    failures = {number: refusal for number, refusal in outcomes if refusal}
    with ledger.locked(plan.comparison.study) as connection:
        approved = {*plan.approvals, *plan.approved_there} - failures.keys()
        accounts = ledger.accounts(connection, plan.comparison.study.id, approved)
        ledger.record(connection, [(a.id, a.reward_due(plan.rewards[a.id])) for a in accounts], REWARD, PAID)
    if len(failures) < len(plan.approvals):
        tell(f"Approved {len(plan.approvals) - len(failures):,}.")
    return failures


def _note_bonuses_seen(plan: ApiPlan) -> None:
    with ledger.locked(plan.comparison.study) as connection:
        seen = {number: found.bonuses for number, found in plan.submissions.items() if found.bonuses}
        for account in ledger.accounts(connection, plan.comparison.study.id, seen.keys()):
            settled, foreign = account.explain(seen[account.id])
            ledger.restate(connection, settled, PAID)
            ledger.record(connection, [(account.id, cents) for cents in foreign], BONUS, HELD)


def _pay_batch(plan: ApiPlan, listing_id: str, people: list[int], tell: Callable[[str], None]) -> None:
    study = plan.comparison.study
    service = plan.comparison.service
    money = study.frozen.money

    def still_due(accounts: list[Account]) -> dict[int, int]:
        """Never more, or to anyone else, than the researcher confirmed."""
        return {a.id: plan.bonuses[a.id] for a in accounts if plan.bonus_due(a) == plan.bonuses[a.id]}

    with read() as connection:
        due = still_due(ledger.accounts(connection, study.id, people))
    if not due:
        return
    total = sum(due.values())
    quote = service.quote(listing_id, {plan.submissions[number].id: cents for number, cents in due.items()})
    if quote.cents != total:
        raise ServiceError(
            f"{plan.comparison.title} quoted {money(round(quote.cents))} for bonuses that come to "
            f"{money(total)}, so they were not paid. Find out why before you pay them in any other way."
        )
    with ledger.locked(study) as connection:
        if still_due(ledger.accounts(connection, study.id, due.keys())) != due:
            tell(f"Another run is paying some of these bonuses. {again()} for any that are left.")
            return
        batch = ledger.new_batch(connection, study, quote.id)
        ledger.record(connection, due.items(), BONUS, PAYING, batch)

    def conclude(state: str, *even_if: str) -> None:
        with ledger.locked(study) as connection:
            ours = payments.c.batch_id == batch, payments.c.state.in_((*OPEN, *even_if))
            connection.execute(update(payments).where(*ours).values(state=state))

    try:
        service.pay(quote)
    except Declined as refusal:
        conclude(VOID)
        raise ServiceError(f"{refusal} Batch {batch} was not paid, and is owed again.") from refusal
    except ServiceError as failure:
        conclude(UNKNOWN)
        raise ServiceError(
            f"{failure}\nWhether batch {batch} ({money(total)}) was paid is unknown, so it will not be sent again. "
            f"Use {pay_run(study.name)} in an hour to look for those bonuses."
        ) from failure
    conclude(PAID, VOID)
    tell(f"Batch {batch}: paid {money(total)} in bonuses to {len(due):,}, or {money(quote.total_cents)} with fees.")
