"""`laybench.ask`: put a study to a language model."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Annotated

import click
from pydantic import Field

from analysis.api import Location, Names, Seed, public
from analysis.errors import InputError, option, suggest
from analysis.export.format import SETTINGS_FILE
from analysis.export.reader import read_settings
from analysis.output import export_destination
from analysis.result import Result, temporary_folder
from webapp.api import exported_tables, launched_or_in_file
from webapp.asking.case_table import CaseTable
from webapp.asking.conversation import Asker
from webapp.asking.endpoint import MOST_AT_ONCE, Endpoint
from webapp.asking.export import write_model_export
from webapp.asking.kept import KeptReplies
from webapp.asking.pictures import data_url
from webapp.asking.plan import Script, cases_alone, whole_sittings
from webapp.asking.run import Run
from webapp.asking.summary import missing_table, plan_lines, result_lines
from webapp.judgments.study import JudgmentStudy
from webapp.studies.file import find_study_file


@contextmanager
def _model_destination(out: Path, *inputs: Path) -> Iterator[Path]:
    if (out / SETTINGS_FILE).is_file() and not read_settings(out).model:
        raise InputError(f"{out} holds an export that is not a model's. Choose another {option('out')}.")
    with export_destination(out, *inputs) as folder:
        yield folder


@partial(public, destination=_model_destination)
def ask(
    study: Location,
    *,
    model: Annotated[str, Field(min_length=1, max_length=200)],
    url: str,
    condition: Names = (),
    sample: Annotated[int, Field(ge=1)] | None = None,
    sittings: Annotated[int, Field(ge=1, le=10_000)] | None = None,
    case_table: Location | None = None,
    no_images: bool = False,
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None,
    max_tokens: Annotated[int, Field(ge=1)] = 2000,
    concurrency: Annotated[int, Field(ge=1, le=MOST_AT_ONCE)] = 8,
    replies: Location = Path("model-replies.sqlite"),
    seed: Seed = 2018,
    yes: bool = False,
) -> Result:
    """Put a study to a language model at an OpenAI-compatible endpoint. Any key comes from MODEL_API_KEY.

    Args:
        study: A study file, or the name of a launched or bundled study.
        model: The model's name, as the endpoint knows it.
        url: The endpoint's address, up to /chat/completions.
        condition: The conditions to ask. By default, all.
        sample: Ask only this many cases, the same in every condition.
        sittings: Play this many whole sittings in each condition. By default each case is asked alone.
        case_table: Also ask for reasons, and write the table of cases to this file with answers and reasons added.
        no_images: Send each image's description in its place.
        temperature: By default 0 for cases alone, and 1 for sittings.
        max_tokens: The limit on each reply, any thinking included.
        concurrency: How many requests are under way at once.
        replies: The file that keeps every reply, so that none is asked for twice. It is written even without `out`.
        seed: The seed of the sample, the attributes and the order of trials.
        yes: Send without asking first.
        out: A folder to write the export to.

    Returns:
        The export, which `analyze` takes. Its tables are `participants`, `answers`, `requests` and `cases`.
        `details` counts the missing answers by condition and group.
    """
    if sittings and (sample or case_table):
        other = option("sample" if sample else "case_table")
        raise InputError(f"{other} is for cases that are asked alone. Leave out either it or {option('sittings')}.")
    if temperature is None:
        temperature = 1 if sittings else 0
    frozen = launched_or_in_file(str(study))
    if not isinstance(frozen, JudgmentStudy):
        raise InputError(f"{study} is a {frozen.spec.kind}, which has no cases to ask. Give a study of judgments.")
    scripts = _scripts(frozen, condition, sample, sittings, seed)
    table = CaseTable(case_table, frozen.spec.cases, find_study_file(str(study)).parent) if case_table else None
    image_url = None if no_images else cache(lambda digest: data_url(frozen.images[digest]))
    asker = Asker(study=frozen, image_url=image_url, wants_reasons=table is not None)
    endpoint = Endpoint(url, model, temperature=float(temperature), max_tokens=max_tokens)
    with closing(endpoint), closing(KeptReplies(replies)) as kept:
        run = Run(endpoint, kept)
        forecast = run.forecast(asker, scripts)
        if forecast.requests:
            click.echo("\n".join(plan_lines(forecast, endpoint)))
            if not (yes or click.confirm("Send them?")):
                raise InputError("Nothing was sent.")
        try:
            conversations = run.play(asker, scripts, concurrency=concurrency, total=forecast.requests)
        except InputError as error:
            raise InputError(
                f"{error}\nAny replies so far are in {replies}, and will not be asked for again."
            ) from None

    folder = temporary_folder()
    options: dict[str, object] = {"sample": sample, "sittings": sittings, "no_images": no_images, "seed": seed}
    counts = write_model_export(folder, frozen, conversations, endpoint=endpoint, options=options)
    if table:
        table.write(conversations)
    missing = missing_table(frozen, conversations)
    return Result(
        f"{frozen.spec.title}, as answered by {model}",
        fill=partial(shutil.copytree, folder, dirs_exist_ok=True),
        summary=result_lines(missing, conversations),
        tables=exported_tables(folder, counts),
        details=missing,
    )


def _scripts(
    study: JudgmentStudy, named: Sequence[str], sample: int | None, sittings: int | None, seed: int
) -> list[Script]:
    known = study.spec.conditions
    for name in named:
        if name not in known:
            raise InputError(f'The study has no condition "{name}". {suggest(name, known)}')
    conditions = [name for name in known if name in named or not named]
    if sittings:
        return list(whole_sittings(study, conditions, sittings, seed))
    scripts = list(cases_alone(study, conditions, sample, seed))
    if not scripts:
        raise InputError(f"No phase of these conditions is analysed. Play them whole with {option('sittings')}.")
    return scripts
