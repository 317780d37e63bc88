"""What `pay` says and asks."""

from collections.abc import Sequence
from itertools import count
from math import ceil
from pathlib import Path
from statistics import median

import click

from analysis.errors import InputError
from analysis.output import MANIFEST, results_folder
from analysis.progress import progress
from webapp import clock
from webapp.commands.asking import agreed, show_lists
from webapp.database import read
from webapp.pay import ledger, resolving, sheets
from webapp.pay.comparison import compare
from webapp.pay.listings import is_listed
from webapp.pay.paying import Plan, carry_out, make_plan
from webapp.pay.places import ENOUGH_FINISHERS
from webapp.pay.tables import HELD, PAYING, UNKNOWN
from webapp.pay.totals import totals
from webapp.recruiters import RECRUITERS
from webapp.recruiters.base import Sheet
from webapp.studies.store import Study


def pay(study: Study, out: Path | None, *, yes: bool) -> None:
    _show_totals(study)
    services = {name: service for name, recruiter in RECRUITERS.items() if (service := recruiter.service())}
    plans = [make_plan(compare(study, name, service)) for name, service in services.items()]
    by_sheet = RECRUITERS.keys() - services.keys()
    with read() as connection:
        dues = sheets.dues(connection, study, by_sheet)
        is_unchecked = is_listed(connection, study.id) and not services
    for plan in plans:
        _show_plan(plan)
    if dues:
        money, (rewards, bonuses) = study.frozen.money, map(sum, zip(*dues.values(), strict=True))
        click.echo(f"To issue on sheets, for {len(dues):,}: {money(rewards)} base pay, {money(bonuses)} bonuses.")
        if is_unchecked:
            click.echo("No API token is set, so nobody was checked against the recruiter's own records.")
    if not (dues or any(plan.has_work for plan in plans)):
        click.echo("There is nothing to pay now.")
    elif agreed("Go ahead?", yes):
        with progress("Issuing sheets"):
            batch = sheets.issue(study, by_sheet, dues) if dues else None
        if batch:
            hand_over(study, batch, out)
        elif dues:
            click.echo("Another run has issued these sheets meanwhile, so this one issued none.")
        for plan in plans:
            carry_out(plan, click.echo)
        _show_totals(study)
    _show_open(study)


def hand_over(study: Study, batch: int, out: Path | None, *, again: bool = False) -> None:
    with read() as connection:
        found = sheets.sheets_of(connection, study, batch)
    click.echo(f"Batch {batch} was issued before. Do not pay it twice." if again else f"Issued batch {batch}.")
    for sheet in found:
        click.echo(f"\n{sheet.purpose} ({sheet.file}):\n{sheet.text}")
    out = _free_folder(out or Path("payments") / f"{study.name}-batch-{batch}", found)
    reprint = f"laybench pay {study.name} --batch {batch}"
    try:
        with results_folder(out) as folder:
            folder.chmod(0o700)
            for sheet in found:
                (folder / sheet.file).write_text(sheet.text, encoding="utf-8")
    except InputError as error:
        raise InputError(f"{error}\nBatch {batch} stays issued. Write it with: {reprint} --out FOLDER") from error
    click.echo(f"Wrote the same to {out}. No later batch will hold this money. To see it again: {reprint}")


def _free_folder(wanted: Path, found: Sequence[Sheet]) -> Path:
    """Other sheets are never replaced. After a restore numbers repeat, and the files are those batches' only record."""
    ours = {sheet.file: sheet.text.encode() for sheet in found}

    def is_taken(folder: Path) -> bool:
        files = (file for file in folder.glob("[!.]*") if file.is_file())
        return (folder / MANIFEST).exists() and {file.name: file.read_bytes() for file in files} != ours

    others = (Path(f"{wanted}-{number}") for number in count(2))
    return next(folder for folder in others if not is_taken(folder)) if is_taken(wanted) else wanted


def resolve(study: Study, targets: Sequence[str], outcome: str, *, yes: bool) -> None:
    with read() as connection:
        found = resolving.find(connection, study, targets, outcome)
    meaning = {
        "paid": "It will count as paid.",
        "unpaid": "The next `laybench pay` will pay what these people are owed, so make sure they have not had it.",
        "waived": "It will never be paid.",
    }
    people = ", ".join(found.people) if len(found.people) <= 10 else f"{len(found.people):,} people"
    click.echo(f"This concerns {study.frozen.money(found.cents)}, for {people}. {meaning[outcome]}")
    if agreed(f"Record it as {outcome}?", yes):
        resolving.resolve(study, targets, outcome, found)
        _show_totals(study)


def _show_totals(study: Study) -> None:
    with read() as connection:
        sums = totals(connection, study)
    shown = {"owed": sums.owed, "being paid": sums.paying, "unknown": sums.unknown, "paid": sums.paid}
    if sums.left is not None:
        shown["left in the budget, after fees"] = sums.left
    click.echo(f"{study.name}: " + ", ".join(f"{study.frozen.money(cents)} {name}" for name, cents in shown.items()))


def _show_plan(plan: Plan) -> None:
    study, recruiter = plan.comparison.study, RECRUITERS[plan.comparison.recruiter]
    money = study.frozen.money
    show_lists(plan.comparison.differences())
    rewards, bonuses = sum(plan.rewards[number] for number in plan.approvals), sum(plan.bonuses.values())
    fees = ceil((rewards + bonuses) * recruiter.fee(study))
    steps = {
        f"approve {len(plan.approvals):,}, which pays {money(rewards)}": plan.approvals,
        f"pay {money(bonuses)} in bonuses to {len(plan.bonuses):,}": bonuses,
        f"pay about {money(fees)} in fees": fees,
        f"record {len(plan.approved_there):,} as approved already": plan.approved_there,
        f"record {money(sum(plan.settled.values()))} as paid, now that those bonuses show": plan.settled,
        f"hold {len(plan.held):,}, who have a bonus there that the ledger does not explain": plan.held,
        f"check {len(plan.rechecked):,} again, who were owed money in the restored backup": plan.rechecked,
        f"update the seats and exclusions of {len(outdated := plan.comparison.outdated()):,}": outdated,
    }
    if lines := [line for line, applies in steps.items() if applies]:
        click.echo("\n  ".join([f"On {recruiter.name.title()}, this will:", *lines]))
    if plan.waiting:
        click.echo(
            f"{len(plan.waiting):,} must wait until an hour after the restore, when any earlier bonus will show."
        )
    people = [person.participant for person in plan.comparison.people]
    times = [who.finished_at - who.started_at for who in people if who.finished_at]
    if len(times) >= ENOUGH_FINISHERS and (minutes := round(median(times) / clock.MINUTE, 1)):
        try:
            recruiter.check_terms(study, minutes)
        except InputError as shortfall:
            click.echo(f"Warning: the median time is longer than the pay allows. {shortfall}")


def _show_open(study: Study) -> None:
    with read() as connection:
        accounts = ledger.accounts(connection, study.id)
    money, command = study.frozen.money, f"laybench pay {study.name} --resolve"
    lines: dict[str, list[str]] = {PAYING: [], UNKNOWN: [], HELD: []}
    for account in accounts:
        for entry in account.open_entries:
            about = f"batch {entry.batch_id}" if entry.batch_id else f"we owe {money(max(0, account.balance))}"
            lines[entry.state].append(f"{account.code}  {account.worker_id}  {money(entry.cents)}; {about}")
    nameless = [f"{a.code}  {money(a.balance)}" for a in accounts if a.worker_id is None and a.balance > 0]
    restored = [
        f"{a.code}  {a.worker_id}  {money(sum(entry.cents for entry in a.restored_entries))}"
        for a in resolving.restored_on_sheets(accounts)
    ]
    show_lists(
        {
            f"Owed in the restored backup. If paid since: {command} restored --as paid. If not: --as unpaid": restored,
            "Being paid by another run, or by one that has just crashed": lines[PAYING],
            f"Unknown. If they never show at the recruiter: {command} unknown --as unpaid": lines[UNKNOWN],
            f"Held. If these bonuses were ours: {command} held --as paid. If not: --as unpaid": lines[HELD],
            f"Owed, but their ids are erased: {command} CODE --as paid, or --as waived": nameless,
        }
    )
