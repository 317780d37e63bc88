import json

import pandas as pd

from tests.support.site import prolific_id
from tests.support.studies import CASES


def all_text(folder):
    return "".join(path.read_text(encoding="utf-8") for path in folder.rglob("*") if path.is_file())


def test_a_running_study_exports_everyone_with_a_status(small):
    small.enter().finish(gender="Man")
    small.enter().answer_all(limit=2)
    export = small.export()
    people, answers = export["participants"].fillna({"exclusion": ""}), export["answers"]
    assert people[["status", "exclusion"]].to_numpy().tolist() == [["finished", ""], ["started", "unfinished"]]
    assert answers["position"].tolist() == [1, 2, 3, 4, 5, 1, 2] and set(answers["rt_ms"]) == {5200}
    joined = answers[answers["is_catch"] == 0].merge(export["cases"], on="case")
    assert (joined["outcome_x"] == 1 - joined["age"] % 2).all() and (joined["block_x"] == joined["block_y"]).all()
    assert abs(pd.Timestamp(people.loc[0, "finished_at"]) - pd.Timestamp.now("UTC")) < pd.Timedelta(minutes=5)


def test_the_description_lists_every_column_and_no_other(small):
    export = small.export()
    description = json.loads((small.folder / "export/dataset_description.json").read_text())
    assert (description["@context"], description["@type"]) == ("https://schema.org/", "Dataset")
    assert {v["name"] for v in description["variableMeasured"]} == {c for table in export.values() for c in table}


def test_ids_keys_and_codes_stay_out_of_the_folder(small):
    worker = prolific_id(0xABCDEF)
    person = small.enter(small.prolific_link(worker)).finish()
    small.export("--identifiers")
    text = all_text(small.folder / "export")
    assert not any(
        secret in text for secret in (worker, person.token, small.study.link_key, small.study.completion_code)
    )
    link = pd.read_csv(small.folder / "export-identifiers.csv", dtype=str)
    assert link[["participant", "worker_id"]].to_numpy().tolist() == [["p00001", worker]]


def test_export_needs_no_arguments_and_never_replaces_a_users_files(small):
    small.run("export")
    small.run("export")
    notes = small.folder / "exports/small/notes.txt"
    notes.write_text("mine")
    assert "notes.txt" in small.run("export", ok=False)
    assert "not written by Laybench" in small.run("export", "--out", small.folder / "study", ok=False)
    assert notes.read_text() == "mine"
    assert [path.name for path in (small.folder / "exports").iterdir()] == ["small"]


def test_a_table_cell_stays_text_on_the_page_and_in_a_spreadsheet(site):
    nasty = "=<b>*x*</b>[a](http://example.org)"
    site.launch(
        table=CASES.replace("Red", nasty).replace("Blue", nasty),
        conditions={"plain": None},
        catch=None,
        cases={"groups": []},
    )
    assert "=&lt;b&gt;*x*&lt;/b&gt;[a](http://example.org)" in site.enter().trial()["vignette"]
    assert set(site.export()["cases"]["team"]) == {"'" + nasty}
