"""Commands for writing a study file."""

import re
from pathlib import Path

import click

import laybench
from analysis.errors import InputError
from webapp.commands.options import EXISTING_FILE, encoding_option, missing_option, out_option, quoted
from webapp.studies.gallery import examples
from webapp.studyfile.section import NAME_PATTERN


@click.command()
@click.argument("name", required=False)
@click.option("--from", "bundled", metavar="STUDY", help="The bundled study to copy.  [default: recidivism]")
@click.option("--table", type=EXISTING_FILE, help="Build the study around your own table of cases.")
@click.option("--outcome", metavar="COLUMN", help="With --table: what happened, as yes and no, 1 and 0, or a number.")
@click.option("--id", metavar="COLUMN", help="With --table: the name or number of each case.")
@click.option("--group", metavar="COLUMN", help="With --table: the groups that fairness is judged by.")
@click.option("--score", metavar="COLUMN", help="With --table: the score to compare the crowd with.")
@missing_option
@encoding_option
@click.option("--words", is_flag=True, help="List every word that participants read, ready to translate.")
@out_option("the current folder")
def new(
    name: str | None,
    bundled: str | None,
    table: Path | None,
    missing: tuple[str, ...],
    encoding: str,
    words: bool,
    out: Path | None,
    **chosen: str | None,
) -> None:
    """Write a commented study file, NAME.toml, to edit. Without a name, list the studies to start from.

    \b
    Examples:
      laybench new pilot --from advice
      laybench new loans --table loans.xlsx --outcome defaulted
    """
    from analysis.tables import read_table
    from webapp.studies import starter
    from webapp.studies.file import DEFAULT_STUDY

    if name is None:
        if bundled or table:
            raise InputError("Give the new study a name, as in: laybench new pilot --from advice")
        _list_examples()
        return
    name = name.removesuffix(".toml")
    folder = out or Path()
    if not re.fullmatch(NAME_PATTERN, name):
        raise InputError(f'"{name}" cannot be a name. Use up to 64 letters, digits, - and _. --out sets the folder.')
    if (table and bundled) or (not table and any(chosen.values())):
        raise InputError("Give either --from STUDY, or --table FILE with the options that name its columns.")
    file = folder / f"{name}.toml"
    for taken in [file] if table else [file, folder / name]:
        if taken.exists():
            raise InputError(f"{taken} is there already, and was left alone. Choose another name.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if table:
            cases = read_table(table, encoding=encoding, missing=missing)
            path = starter.path_from(folder.resolve(), table.resolve())
            text = starter.around_table(name, cases, path, encoding=encoding, chosen=chosen)
        else:
            text = starter.from_bundled(name, bundled or DEFAULT_STUDY, folder)
        file.write_text(starter.all_words(text) if words else text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{folder} cannot be written to: {error.strerror}. Choose another --out.") from error
    click.echo(f"Wrote {file}. Edit it, then run: laybench check {quoted(file)}")


def _list_examples() -> None:
    click.echo("Start from one of these, with: laybench new NAME --from STUDY\n")
    width = max(len(example.name) for example in examples())
    for example in examples():
        click.echo(f"  {example.name:{width}}  {example.title}. {example.sentence}")


@click.command()
@click.argument("file")
def check(file: str) -> None:
    """List every problem in a study file, or else show its trials and its cost. Nothing is stored.

    Example: laybench check pilot.toml
    """
    click.echo(laybench.check(file).details)


commands: list[click.Command] = [new, check]
