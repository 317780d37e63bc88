"""Commands that involve workers: recruiting, paying and erasing them."""

from pathlib import Path

import click

from webapp.commands import pay_dialogue, recruit_dialogue
from webapp.commands.asking import agreed
from webapp.commands.options import out_option
from webapp.database import read
from webapp.database.migrate import migrate_existing
from webapp.hosting import public_url
from webapp.participants.records import code
from webapp.pay import erasure
from webapp.recruiters import RECRUITERS
from webapp.studies.store import Study, choose_study

WITH_API = [name for name, recruiter in RECRUITERS.items() if recruiter.token_variable]
yes_option = click.option("--yes", "-y", is_flag=True, help="Go ahead without asking.")


def _study(name: str | None) -> Study:
    migrate_existing()
    with read() as connection:
        return choose_study(connection, name)


@click.command()
@click.argument("study", required=False)
@click.option("--on", "recruiter", type=click.Choice(WITH_API), default=WITH_API[0], show_default=True)
@click.option("--url", help="Address at which participants reach the server.  [default: PUBLIC_URL]")
@click.option("--places", "limit", type=click.IntRange(min=1), help="Have at most this many open, as for a pilot.")
@click.option("--attach", metavar="ID", help="Count a study that you made on the recruiter's own pages as this one's.")
@click.option("--detach", metavar="ID", help="Forget a study at the recruiter, such as a draft that you deleted.")
@yes_option
def recruit(
    study: str | None,
    recruiter: str,
    url: str | None,
    limit: int | None,
    attach: str | None,
    detach: str | None,
    yes: bool,
) -> None:
    """Draft a study on Prolific, show its cost and publish it. Run again, add the places that are still needed.

    The API token is read from PROLIFIC_API_TOKEN.

    Example: laybench recruit recidivism --url https://study.example.edu
    """
    if attach or detach:
        recruit_dialogue.relink(_study(study), RECRUITERS[recruiter], attach=attach, detach=detach)
    else:
        recruit_dialogue.recruit(_study(study), RECRUITERS[recruiter], url=public_url(url), limit=limit, yes=yes)


@click.command()
@click.argument("study", required=False)
@click.option("--batch", type=click.IntRange(min=1), help="Print a batch of sheets again.")
@click.option(
    "--resolve",
    "targets",
    metavar="WHAT",
    multiple=True,
    help="Settle by your own word: unknown, held, restored, since-backup, a batch's number, or a code or worker id.",
)
@click.option("--as", "outcome", type=click.Choice(["paid", "unpaid", "waived"]), help="What --resolve records.")
@out_option("payments/STUDY-batch-N")
@yes_option
def pay(
    study: str | None, batch: int | None, targets: tuple[str, ...], outcome: str | None, out: Path | None, yes: bool
) -> None:
    """Show what is owed and, once confirmed, approve and pay it. With no API token, issue sheets to pay from.

    Example: laybench pay recidivism
    """
    if bool(targets) != bool(outcome) or (targets and batch):
        raise click.UsageError("Give --resolve and --as together, without --batch: --resolve unknown --as paid")
    if outcome:
        pay_dialogue.resolve(_study(study), targets, outcome, yes=yes)
    elif batch:
        pay_dialogue.hand_over(_study(study), batch, out, again=True)
    else:
        pay_dialogue.pay(_study(study), out, yes=yes)


@click.command()
@click.argument("name", metavar="[WORKER_ID | STUDY]", required=False)
@click.option("--study", help="Erase in this study only.")
@click.option("--identifiers", is_flag=True, help="Erase all of a paid-up study's worker ids, and keep its answers.")
@yes_option
def erase(name: str | None, study: str | None, identifiers: bool, yes: bool) -> None:
    """Delete a worker's answers, as if they had withdrawn, or unlink a study from its workers.

    \b
    Examples: laybench erase 5f3c9a1b2d4e6f7081920a3b
              laybench erase --identifiers recidivism
    """
    if identifiers:
        if name and study:
            raise click.UsageError("--identifiers erases every id of one study. Name the study, and no worker.")
        chosen = _study(name or study)
        with read() as connection:
            count = erasure.count_erasable(connection, chosen)
        click.echo("Pay any sheets that were issued first: they cannot be printed again without the ids.")
        if agreed(f"Erase {count:,} worker ids from {chosen.name}, for good?", yes):
            click.echo(f"Erased {erasure.erase_identifiers(chosen):,} worker ids. Backups and sheets still hold them.")
        return
    if not name:
        raise click.UsageError("Give a worker id, or --identifiers and a study.")
    migrate_existing()
    with read() as connection:
        found = erasure.find_worker(connection, name, choose_study(connection, study) if study else None)
    places = ", ".join(f"{code(number)} in {study_name}" for number, study_name in found.items())
    if agreed(f"Delete the answers of {places}, for good?", yes):
        erasure.erase_answers(list(found))
        click.echo(f"Erased the answers of {places}. Their pay is unchanged. Backups and exports still hold them.")


commands: list[click.Command] = [recruit, pay, erase]
