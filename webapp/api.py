"""The functions of `laybench` that need a study file."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated

import pandas as pd
from flask import Flask, has_app_context
from pydantic import Field, InstanceOf

from analysis.api import Location, Seed, public, public_export
from analysis.errors import InputError, option
from analysis.export.format import SETTINGS_FILE, table_file
from analysis.export.reader import read_settings
from analysis.output import export_destination
from analysis.progress import progress
from analysis.result import Result, temporary_folder
from webapp.database import db, engine, exists, read
from webapp.judgments.study import JudgmentStudy
from webapp.launch import as_successor, check_earlier_studies
from webapp.participants.rehearsal import untranslated
from webapp.protocol import protocol_html
from webapp.simulation.bot import Behaviour
from webapp.simulation.run import simulate as run_bots
from webapp.studies.file import DEFAULT_STUDY, find_study_file, freeze_file
from webapp.studies.images import stored_image
from webapp.studies.kinds import kind_of
from webapp.studies.method import fingerprint
from webapp.studies.starter import with_authors_cases
from webapp.studies.store import find_study
from webapp.studies.summary import cost, lacking_contact
from webapp.studyfile.frozen import FrozenStudy

IDS = dict.fromkeys(["participant", "case", "block", "condition"], "str")


@public
def check(study: Location) -> Result:
    """Check a study file, and any change that it makes to a launched study. Nothing is stored.

    Args:
        study: A study file, or the name of a bundled study.
        out: A folder to write the command's text to, as check.txt.

    Returns:
        The cost, and the table `cells` with each condition and block's target. `details` is the command's whole text,
        which shows the trials.

    Raises:
        InputError: With every problem in the file, each with its place and remedy.
    """
    with _application():
        frozen = freeze_file(find_study_file(str(study)))
        if exists():
            with read() as connection:
                check_earlier_studies(connection, frozen)
                launched = find_study(connection, frozen.spec.name)
                if launched:
                    as_successor(connection, launched, frozen)
    title = f"{study} is ready to launch."
    summary = [*cost(frozen), *lacking_contact(frozen), *untranslated(frozen)]
    text = "\n".join([title, *kind_of(frozen).preview(frozen), "", *summary])
    cells = [(cell.condition, cell.block, cell.target) for cell in frozen.cells()]
    tables = {"cells": pd.DataFrame(cells, columns=["condition", "block", "target"])}

    def fill(folder: Path) -> None:
        (folder / "check.txt").write_text(f"{text}\n", encoding="utf-8")

    return Result(title, fill=fill, summary=summary, tables=tables, details=text)


@public
def protocol(study: InstanceOf[FrozenStudy] | Location) -> Result:
    """Write one printable document for an ethics board and a preregistration.

    Args:
        study: A study file, or the name of a launched or bundled study.
        out: A folder to write protocol.html to.

    Returns:
        The study's hash, which its report will cite. `details` is the document's HTML.
    """
    frozen = _frozen(study)
    html = protocol_html(frozen)

    def fill(folder: Path) -> None:
        (folder / "protocol.html").write_text(html, encoding="utf-8")

    summary = [f"The study's SHA-256 hash is {fingerprint(frozen)}."]
    return Result(f"Protocol: {frozen.spec.title}", fill=fill, summary=summary, details=html)


@contextmanager
def _simulated_destination(out: Path, *inputs: Path) -> Iterator[Path]:
    if (out / SETTINGS_FILE).is_file() and not read_settings(out).simulated:
        cause = f"{out} holds real people's answers, which bots must not replace"
        raise InputError(f"{cause}. Choose another {option('out')}.")
    with export_destination(out, *inputs) as folder:
        yield folder


@partial(public, destination=_simulated_destination)
def simulate(
    study: InstanceOf[FrozenStudy] | Location = Path(DEFAULT_STUDY),
    *,
    participants: Annotated[int, Field(ge=1, le=100_000)] | None = None,
    hypothesis: str | None = None,
    difference: Annotated[float, Field(allow_inf_nan=False)] | None = None,
    seed: Seed = 2018,
) -> Result:
    """Send bots through a study, on a temporary database, and export their answers.

    Args:
        study: A study file, or the name of a launched or bundled study.
        participants: How many bots come. By default they come until the study is full.
        hypothesis: The declared hypothesis to plant an effect for. By default it is the only one.
        difference: The true difference to plant, in the unit of its measure.
        seed: The seed of the bots' answers and times.
        out: A folder to write the export to.

    Returns:
        The export, which `analyze` and `power` take. Its tables are `participants`, `answers` and `cases`.
    """
    frozen = _frozen(study)
    behaviour = Behaviour(seed=seed)
    planted = []
    if hypothesis or difference is not None:
        behaviour, sentence = _planted(frozen, hypothesis, difference, seed)
        planted.append(sentence)
    folder = temporary_folder()
    with progress("Simulated participants", total=participants) as advance:
        counts = run_bots(frozen, folder, participants=participants, behaviour=behaviour, on_arrival=advance)
    tables = exported_tables(folder, counts)
    summary = [f"SIMULATED: {counts['participants']:,} bots, not people.", *planted]
    fill = partial(shutil.copytree, folder, dirs_exist_ok=True)
    return Result(frozen.spec.title, fill=fill, summary=summary, tables=tables, details=counts)


def _planted(study: FrozenStudy, name: str | None, difference: float | None, seed: int) -> tuple[Behaviour, str]:
    """Bots with an effect, and a sentence that says so."""
    from analysis.power.hypotheses import chosen_hypothesis, stated_difference  # these load scipy
    from webapp.simulation.planting import plant

    if not isinstance(study, JudgmentStudy):
        raise InputError(f"A {study.spec.kind} has no hypotheses, so no effect can be planted in it.")
    name = chosen_hypothesis(study.spec.hypotheses, name)
    difference = stated_difference(name, study.spec.hypotheses[name], difference)
    planting = plant(study, name, difference, seed=seed)
    return Behaviour(seed=seed, acts=planting.acts), f"A true difference of {difference:g} was planted for {name}."


@public_export
def import_dressel_farid(path: Location, *, encoding: str = "utf-8") -> Result:
    """Turn the data of Dressel and Farid (2018) into an export, with a study file that reruns their study.

    Args:
        path: The authors' release as published: the zip file, or its folder.
        encoding: The encoding of its files, if they have been saved again.
        out: A folder to write the export to.

    Returns:
        The export, which `analyze` and `power` take. Its tables are `answers`, `participants` and `cases`.
    """
    from analysis.imports.api import as_result
    from analysis.imports.dressel_farid import convert_release

    return as_result(convert_release(path, encoding=encoding, study_text=with_authors_cases()))


def exported_tables(folder: Path, names: Iterable[str]) -> dict[str, pd.DataFrame]:
    return {
        name: pd.read_csv(folder / table_file(name), dtype=IDS, keep_default_na=False, na_values="", low_memory=False)
        for name in names
    }


def launched_or_in_file(name: str) -> FrozenStudy:
    """A study file, a launched study or a bundled one, in that order. Nothing is created or migrated."""
    with _application():
        if not Path(name).is_file() and exists():
            with read() as connection:
                launched = find_study(connection, name)
                if launched:
                    images = {digest: stored_image(connection, digest) for digest in launched.frozen.images}
                    return launched.frozen.model_copy(update={"images": images})
        return freeze_file(find_study_file(name))


def _frozen(study: FrozenStudy | Path) -> FrozenStudy:
    return study if isinstance(study, FrozenStudy) else launched_or_in_file(str(study))


@contextmanager
def _application() -> Iterator[None]:
    """A command already has the application. A script gets one on the database that a command would find."""
    if has_app_context():
        yield
        return
    app = Flask(__name__)
    engine.register(app)
    with app.app_context():
        try:
            yield
        finally:
            db.engine.dispose()
