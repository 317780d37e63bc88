"""`ask`."""

import re
from pathlib import Path
from typing import Any

import click

import laybench
from webapp.commands.options import given, out_option, quoted, seed_option

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("study")
@click.option("--model", required=True, metavar="NAME", help="The model's name, as the endpoint knows it.")
@click.option("--url", required=True, metavar="URL", help="The endpoint's address, up to /chat/completions.")
@click.option("--condition", multiple=True, metavar="NAME", help="Ask only this condition. Repeat it for several.")
@click.option("--sample", type=int, metavar="N", help="Ask only this many cases, the same in every condition.")
@click.option("--sittings", type=int, metavar="N", help="Play this many whole sittings in each condition.")
@click.option("--case-table", type=FILE, help="Write the table of cases here, with the model's answers and reasons.")
@click.option("--no-images", is_flag=True, help="Send each image's description in its place.")
@click.option("--temperature", type=float, help="[default: 0, or 1 for sittings]")
@click.option("--max-tokens", type=int, help="The limit on each reply, any thinking included.  [default: 2000]")
@click.option("--concurrency", type=int, help="How many requests are under way at once.  [default: 8]")
@click.option("--replies", type=FILE, help="The file that keeps every reply.  [default: model-replies.sqlite]")
@click.option("--yes", is_flag=True, help="Send without asking first.")
@out_option("exports/STUDY-MODEL")
@seed_option
def ask(study: str, model: str, out: Path | None, **options: Any) -> None:
    """Put a study to a language model at an OpenAI-compatible endpoint, and write an export.

    Each case is asked alone, unless you give --sittings. Any key comes from the environment variable MODEL_API_KEY.

    \b
    Example:
      laybench ask recidivism --model llama3.2 --url http://127.0.0.1:11434/v1 --sample 100
    """
    name = f"{Path(study).stem}-{model}{'-sittings' if options['sittings'] else ''}"
    out = out or Path("exports", re.sub(r"[^\w-]+", "-", name))
    result = laybench.ask(study, model=model, out=out, **given(options))
    click.echo("\n".join(result.summary))
    if options["case_table"]:
        click.echo(f"Wrote the cases, with the model's answers and reasons, to {options['case_table']}")
    click.echo(f"Wrote the export to {out}. To compare it with people: laybench analyze THEIR_EXPORT {quoted(out)}")


commands: list[click.Command] = [ask]
