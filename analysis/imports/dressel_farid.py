"""The data that Julia Dressel and Hany Farid released with their 2018 paper."""

from functools import partial
from pathlib import Path

import pandas as pd

from analysis.errors import InputError
from analysis.export.format import ANSWER_COLUMNS, CASE_COLUMNS, PARTICIPANT_COLUMNS, Condition, Score, Settings
from analysis.export.writer import write_csv
from analysis.imports.cells import data_table, decoded, keys, require, whole_numbers
from analysis.imports.imported import Imported, Sheet
from analysis.imports.release import release_files
from analysis.imports.sources import file_name
from analysis.output import output_folder
from analysis.tables import Table, read_table_bytes

DEFENDANTS = "BROWARD_CLEAN_SUBSET.csv"
CHARGES = "CHARGE_ID.csv"
DESCRIPTIONS = "MTURK_CHARGE_DESC.csv"
AS_PUBLISHED = "“legal efficacy”".encode("mac-roman")  # that one file is Mac Roman, until someone saves it again
STUDY_FILE = "study/dressel-farid.toml"
# Each condition's answers, and its survey.
CONDITIONS = {
    "no-race": ("MTURK_NO_RACE.csv", "MTURK_NO_RACE_DEMOGRAPHICS.csv"),
    "race": ("MTURK_RACE.csv", "MTURK_RACE_DEMOGRAPHICS.csv"),
}
SETTINGS = Settings(
    study="dressel-farid",
    title="Dressel and Farid (2018)",
    conditions={name: Condition(target=20) for name in CONDITIONS},
    scores={"COMPAS": Score(column="compas_decile", cutoff=5)},
    groups=["Black", "White"],
    ordered=False,
)
DESCRIPTION = (
    'Imported from the data of Julia Dressel and Hany Farid, "The accuracy, fairness, and limits of predicting '
    "recidivism\", Science Advances 4(1), 2018. The defendants are from ProPublica's Broward County data. The release "
    "holds only participants who passed the catch trials, and no catch trials, times or order of trials."
)

RACES = {1: "White", 2: "Black", 3: "Hispanic", 4: "Asian", 5: "Native American", 6: "Other"}
SURVEY = {
    "age": dict(enumerate(["under 18", "18-24", "25-34", "35-44", "45-54", "55-64", "65-74", "75 or older"], 1)),
    "gender": {0: "male", 1: "female", 2: "self-described"},
    "race": {**RACES, 5: "American Indian", 6: "Pacific Islander", 7: "self-described"},
    "education": {
        1: "below high school",
        2: "high school",
        3: "some college",
        4: "associate degree",
        5: "bachelor's degree",
        6: "master's degree",
        7: "doctoral degree",
        8: "professional degree",
    },
}
SURVEY_COLUMNS = {f"survey_{question}": f"The participant's {question}, as they gave it." for question in SURVEY}
FACT_COLUMNS = {
    "compas_decile": "The COMPAS risk score, from 1 to 10.",
    "sex": "The defendant's sex.",
    "age": "The defendant's age in years.",
    "race": "The defendant's race, shown only in the race condition.",
    "juvenile_felonies": "Number of juvenile felony charges.",
    "juvenile_misdemeanors": "Number of juvenile misdemeanor charges.",
    "priors": "Number of prior crimes.",
    "degree": "Whether the charge is a misdemeanor or a felony.",
    "charge": "The authors' plain name for the charge.",
}


def import_dressel_farid(path: Path, out: Path, *, encoding: str = "utf-8") -> Imported:
    """Write the release in `path`, a folder or a zip file, as the export folder `out`."""
    imported = convert_release(path, encoding=encoding)
    with output_folder(out) as folder:
        imported.fill(folder)
    return imported


def convert_release(path: Path, *, encoding: str = "utf-8", study_text: str | None = None) -> Imported:
    """With `study_text`, the export also holds that study file, and the authors' defendants beside it."""
    names = [DEFENDANTS, CHARGES, *(name for pair in CONDITIONS.values() for name in pair)]
    files = {
        name: read_table_bytes(data, place, encoding="mac-roman" if AS_PUBLISHED in data else encoding)
        for name, (data, place) in release_files(path, names, [DESCRIPTIONS] if study_text else []).items()
    }
    cases = read_cases(files[DEFENDANTS], files[CHARGES])
    notes: list[str] = []
    answer_parts = []
    people_parts = []
    for condition, (marks, survey) in CONDITIONS.items():
        given = _read_answers(files[marks], cases, notes).assign(condition=condition)
        accuracy = given.groupby(["condition", "code", "block"], sort=False)["correct"].mean()
        answer_parts.append(given)
        people_parts.append(_with_survey(accuracy.reset_index(name="accuracy"), files[survey], notes))

    people = pd.concat(people_parts, ignore_index=True).assign(status="finished")
    people["participant"] = [f"P{number:04}" for number in range(1, len(people) + 1)]
    twice = people["code"].duplicated().sum()
    if twice:
        notes.append(f"Participant codes that are in both conditions, and kept in both: {twice}.")
    answers = pd.concat(answer_parts).merge(people[["condition", "code", "participant"]]).assign(stage=1, is_catch=0)
    sheets = {
        "answers": Sheet(ANSWER_COLUMNS, answers),
        "participants": Sheet(PARTICIPANT_COLUMNS | SURVEY_COLUMNS, people),
        "cases": Sheet(CASE_COLUMNS | FACT_COLUMNS, cases),
    }
    study = None
    if study_text:
        study = partial(_write_study, study_text, _described(cases, files.get(DESCRIPTIONS), notes))
    return Imported(settings=SETTINGS, origin=DESCRIPTION, sheets=sheets, notes=notes, more_files=study)


def _described(cases: pd.DataFrame, descriptions: Table | None, notes: list[str]) -> pd.DataFrame:
    """The defendants as the study file needs them, with a description of each charge that has one."""
    known = {}
    if descriptions is not None:
        names = descriptions.categories("mturk_charge_name").str.casefold()
        known = dict(zip(names, descriptions.text("full_charge_description").str.rstrip(".") + ".", strict=True))
    described = cases["charge"].str.casefold().map(known)
    lacking = described.isna().sum()
    if lacking:
        notes.append(
            f"Defendants whose charge {DESCRIPTIONS} does not describe, shown without a description: {lacking}."
        )
    table = cases.drop(columns="group").rename(columns={"case": "id", "outcome": "rearrested"})
    return table.assign(charge_description=described)


def _write_study(text: str, defendants: pd.DataFrame, folder: Path) -> None:
    file = folder / STUDY_FILE
    file.parent.mkdir()
    file.write_text(text, encoding="utf-8")
    write_csv(file.with_name("defendants.csv"), data_table("", dict.fromkeys(defendants.columns, ""), defendants))


def read_cases(defendants: Table, charges: Table) -> pd.DataFrame:
    """The study's defendants, with words in place of codes."""
    charge = defendants.text("charge_id").map(
        charges.categories("mturk_charge_name").set_axis(keys(charges, "charge_id"))
    )
    require(defendants, "charge_id", charge.notna(), f"has no name in {charges.name}. Add it there.")
    outcome = defendants.binary("two_year_recid")
    require(defendants, "two_year_recid", outcome.notna(), "is no outcome. Use 1 or 0.")
    race = decoded(defendants, "race", RACES)
    return pd.DataFrame(
        {
            "case": keys(defendants, "id"),
            "block": whole_numbers(defendants, "block_num", 1, 20),
            "group": race,
            "outcome": outcome.astype(int),
            "compas_decile": whole_numbers(defendants, "compas_decile_score", 1, 10),
            "sex": decoded(defendants, "sex", {0: "male", 1: "female"}),
            "age": whole_numbers(defendants, "age", 0, 120),
            "race": race,
            "juvenile_felonies": whole_numbers(defendants, "juv_fel_count", 0, 999),
            "juvenile_misdemeanors": whole_numbers(defendants, "juv_misd_count", 0, 999),
            "priors": whole_numbers(defendants, "priors_count", 0, 999),
            "degree": decoded(defendants, "charge_degree (misd/fel)", {0: "misdemeanor", 1: "felony"}),
            "charge": charge,
        }
    )


def _read_answers(table: Table, cases: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """The file has a row per defendant and a column per participant. 1 is a right answer and -1 a wrong one."""
    id_column, *codes = table.columns
    ids = keys(table, id_column)
    marks = pd.DataFrame({code: table.numbers(code, scale=(-1, 1)) for code in codes})
    filler = (ids.str.casefold() == "id") & marks.isna().all(axis=1)
    require(table, id_column, filler | ids.isin(cases["case"]), f"is not an id in {DEFENDANTS}. Correct it.")

    cells = marks.to_numpy(dtype=float).T
    columns, rows = pd.notna(cells).nonzero()
    if not len(rows):
        raise InputError(f"{table.name} holds no answers. Use the file as published.")
    answers = cases.set_index("case").loc[ids[rows], ["block", "outcome"]].rename_axis("case").reset_index()
    answers["code"] = marks.columns[columns]
    mark = pd.Series(cells[columns, rows])
    by_person = answers.groupby("code", sort=False)
    for bad, problem in [
        (mark.abs() != 1, "is not a mark. Use 1 for a right answer and -1 for a wrong one, or leave the cell empty."),
        (answers["block"] != by_person["block"].transform("first"), "is outside this participant's block. Remove it."),
    ]:
        if bad.any():
            raise table.fault(rows[bad.argmax()], answers["code"][bad.argmax()], problem)
    silent = len(codes) - by_person.ngroups
    if silent:
        notes.append(f"{file_name(table)}: participants with no answers, left out: {silent}.")
    block_sizes = by_person["block"].first().map(cases["block"].value_counts())
    incomplete = (by_person.size() < block_sizes).sum()
    if incomplete:
        notes.append(f"{file_name(table)}: participants who answered only part of their block: {incomplete}.")
    return answers.assign(
        position=by_person.cumcount() + 1,
        correct=(mark == 1).astype(int),
        answer=answers["outcome"].where(mark == 1, 1 - answers["outcome"]),
    )


def _with_survey(people: pd.DataFrame, table: Table, notes: list[str]) -> pd.DataFrame:
    """Join by participant code, which is the first column under one name or another."""
    survey = pd.DataFrame({"code": keys(table, table.columns[0]), "listed_block": table.numbers("blockNum")})
    for question, words in SURVEY.items():
        codes = table.numbers(question)
        unknown = codes[codes.notna() & ~codes.isin(words)]
        kept = {code: f"undocumented code {code:g}" for code in unknown}
        survey[f"survey_{question}"] = codes.map(words | kept)
        for code, count in unknown.value_counts().items():
            notes.append(f'{file_name(table)}: {question} is "{kept[code]}" for {count} of {len(table)} participants.')
    joined = people.merge(survey, on="code", how="left")
    for odd, what in [
        (~people["code"].isin(survey["code"]), "participants with no row, whose survey is left empty"),
        (~survey["code"].isin(people["code"]), "rows that match no participant, left out"),
        ((joined["listed_block"] - joined["block"]).abs() > 0, "rows whose blockNum is not the block answered"),
    ]:
        if odd.any():
            notes.append(f"{file_name(table)}: {what}: {odd.sum()}.")
    return joined
