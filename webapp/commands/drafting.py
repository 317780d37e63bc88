"""Commands for writing a study file."""

import re
import shlex
from pathlib import Path

import click

from analysis.errors import InputError
from webapp.commands.options import EXISTING_FILE, encoding_option, out_option
from webapp.database import exists, read
from webapp.money import show_money, to_cents
from webapp.studies.kinds import kind_of
from webapp.studies.store import find_study
from webapp.studyfile.frozen import FrozenStudy
from webapp.studyfile.section import NAME_PATTERN


@click.command()
@click.argument("name")
@click.option("--from", "bundled", metavar="STUDY", help="The bundled study to copy.  [default: recidivism]")
@click.option("--table", type=EXISTING_FILE, help="Build the study around your own table of cases.")
@click.option("--outcome", metavar="COLUMN", help="With --table: what happened, as yes and no or 1 and 0.")
@click.option("--id", metavar="COLUMN", help="With --table: the name or number of each case.")
@click.option("--group", metavar="COLUMN", help="With --table: the groups that fairness is judged by.")
@click.option("--score", metavar="COLUMN", help="With --table: the score to compare the crowd with.")
@encoding_option
@click.option("--words", is_flag=True, help="List every word that participants read, ready to translate.")
@out_option("the current folder")
def new(
    name: str,
    bundled: str | None,
    table: Path | None,
    encoding: str,
    words: bool,
    out: Path | None,
    **chosen: str | None,
) -> None:
    """Write a commented study file, NAME.toml, to edit.

    \b
    Examples:
      laybench new pilot --from advice
      laybench new loans --table loans.xlsx --outcome defaulted
    """
    from analysis.tables import read_table
    from webapp.studies import starter
    from webapp.studies.file import DEFAULT_STUDY

    name, folder = name.removesuffix(".toml"), out or Path()
    if not re.fullmatch(NAME_PATTERN, name):
        raise InputError(f'"{name}" cannot be a name. Use up to 64 letters, digits, - and _. --out sets the folder.')
    if (table and bundled) or (not table and any(chosen.values())):
        raise InputError("Give either --from STUDY, or --table FILE with the options that name its columns.")
    file = folder / f"{name}.toml"
    for taken in filter(Path.exists, [file] if table else [file, folder / name]):
        raise InputError(f"{taken} is there already, and was left alone. Choose another name.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if table:
            cases = read_table(table, encoding=encoding)
            text = starter.around_table(name, cases, table, folder, encoding=encoding, chosen=chosen)
        else:
            text = starter.from_bundled(name, bundled or DEFAULT_STUDY, folder)
        file.write_text(starter.all_words(text) if words else text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{folder} cannot be written to: {error.strerror}. Choose another --out.") from error
    click.echo(f"Wrote {file}. Edit it, then run: laybench check {shlex.quote(str(file))}")


@click.command()
@click.argument("file")
def check(file: str) -> None:
    """List every problem in a study file, or else show its trials and its cost. Nothing is stored.

    Example: laybench check pilot.toml
    """
    from webapp.launch import as_successor, check_earlier_studies
    from webapp.studies.file import find_study_file, freeze_file

    frozen = freeze_file(find_study_file(file))
    if exists():
        with read() as connection:
            check_earlier_studies(connection, frozen)
            if study := find_study(connection, frozen.spec.name):
                as_successor(connection, study, frozen)
    preview = kind_of(frozen).preview(frozen)
    click.echo("\n".join([f"{file} is ready to launch.", *preview, "", *_cost(frozen), *_english(frozen)]))


def _english(frozen: FrozenStudy) -> list[str]:
    from webapp.words import default_words

    left = [key for key, text in default_words().items() if " " in text and frozen.words[key] == text]
    if frozen.spec.language.split("-")[0] == "en" or not left:
        return []
    return [
        f"Built-in texts that are still in English: {len(left)}, such as {', '.join(left[:5])}. "
        "`laybench new NAME --words` writes them all, to translate under [words]."
    ]


def _cost(frozen: FrozenStudy) -> list[str]:
    cells, base = frozen.cells(), to_cents(frozen.spec.pay.base)
    people, bonuses = sum(c.target for c in cells), sum(c.target * frozen.most_bonus_cents(c.condition) for c in cells)

    def money(cents: int) -> str:
        return show_money(cents, frozen.spec.pay.currency)

    return [
        f"Cost for {people:,} valid participants: {money(people * base)} in base pay"
        + (f", and {money(people * base + bonuses)} if all earn the full bonus." if bonuses else "."),
        f"Base pay is {money(base * 60 // frozen.spec.minutes)} an hour. "
        "Recruiters' fees, and people who are paid but excluded, come on top.",
    ]


commands: list[click.Command] = [new, check]
