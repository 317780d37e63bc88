"""What `pay` says and asks."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

import click

from analysis.errors import InputError
from analysis.output import MANIFEST, results_folder
from webapp.commands.asking import agreed, show_lists
from webapp.database import read
from webapp.pay import payout, resolving, sheets
from webapp.pay.open_items import open_items
from webapp.pay.totals import totals
from webapp.recruiters.base import Sheet
from webapp.studies.store import Study


def pay(study: Study, out: Path | None, *, yes: bool) -> None:
    plan = payout.make_plan(study)
    _show_totals(study)
    show_lists(plan.findings())
    for paragraph in plan.description():
        click.echo(paragraph)
    if not plan.has_work:
        click.echo("There is nothing to pay now.")
    elif agreed("Go ahead?", yes):
        payout.carry_out(plan, tell=click.echo, hand_over=lambda batch: hand_over(study, batch, out))
        _show_totals(study)
    with read() as connection:
        show_lists(open_items(connection, study))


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

    folder = wanted
    numbers = count(2)
    while is_taken(folder):
        folder = Path(f"{wanted}-{next(numbers)}")
    return folder


def resolve(study: Study, targets: Sequence[str], outcome: str, *, yes: bool) -> None:
    with read() as connection:
        found = resolving.find(connection, study, targets, outcome)
    click.echo(resolving.description(study, found))
    if agreed(f"Record it as {outcome}?", yes):
        resolving.resolve(study, targets, found)
        _show_totals(study)


def _show_totals(study: Study) -> None:
    with read() as connection:
        sums = totals(connection, study)
    shown = {"owed": sums.owed, "being paid": sums.paying, "unknown": sums.unknown, "paid": sums.paid - sums.issued}
    if sums.issued:
        shown["issued on sheets"] = sums.issued
    if sums.left is not None:
        shown["left in the budget, after fees"] = sums.left
    click.echo(f"{study.name}: " + ", ".join(f"{study.frozen.money(cents)} {name}" for name, cents in shown.items()))
