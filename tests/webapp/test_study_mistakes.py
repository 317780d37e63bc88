"""Ordinary mistakes in a study file and its table, and the cells that a template could misread."""

from io import BytesIO
from pathlib import Path

import PIL.Image
import pytest

from analysis.errors import InputError
from tests.support.studies import CASES, write_study
from webapp.studies.file import freeze_file
from webapp.studyfile.assets import Folder
from webapp.studyfile.images import gather_image

MARRIED = "id,age,team,score,happened,married,priors,weight\n" + "".join(
    f"{line},{'no' if n < 4 else 'Yes'},{'3 or more' if n == 7 else n % 3},{n}.5\n"
    for n, line in enumerate(CASES.splitlines()[1:])
)


def problems(path):
    with pytest.raises(InputError) as refusal:
        freeze_file(path)
    return str(refusal.value)


def vignettes(folder, vignette, table=MARRIED, **changes):
    study = freeze_file(
        write_study(folder, table, trial={"vignette": vignette}, conditions={"detailed": None}, **changes)
    )
    return {case.id: html[3:-4] for case, html in zip(study.cases, study.content["plain"].vignettes, strict=True)}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"minutes": "5 minutes"}, "should be a whole number"),
        ({"title": None}, "title: This key is missing"),
        ({"trial": {"outcome": None}}, "trial.bonus: Without an outcome"),
        ({"scores": {"Tool": {"cutoff": "0,5"}}}, "with a decimal point"),
        ({"scores": {"Tool": "score"}, "trial": {"advice": "before"}}, "should be a table"),
        ({"design": {"sample": "six", "block_size": 3}}, "design.sample"),
        ({"design": {"target": 3}}, "Move it under [trial] or [conditions.NAME]"),
        ({"survey": [{"name": "a", "text": "A?", "type": "scale"}]}, "A scale needs"),
        ({"catch": [{"text": "A", "question": "A?", "answer": True}]}, "catch[1].answer"),
        ({"trial": {"answer": "percent", "bonus": {"rule": "brier", "above": None}}}, "trial.answer"),
        ({"trial": {"image": "Teem"}, "catch": None}, 'neither a column nor a file. Did you mean "team"'),
        ({"trial": {"vignette": "{% if team == 'red' %}R{% endif %}"}}, 'no row has. Did you mean "Red"'),
        ({"trial": {"vignette": "{% if age in ['21'] %}R{% endif %}"}}, "without quotes"),
        ({"trial": {"vignette": "{% if team > 2 %}R{% endif %}"}}, '"team" holds text where this needs a number'),
        ({"table": CASES.replace("case-2,22", "case-2,unknown")}, 'line 4: "unknown" is not a number'),
    ],
)
def test_one_mistake_is_reported_as_one_problem(tmp_path, changes, message):
    output = problems(write_study(tmp_path, **changes))
    assert message in output
    assert "has 1 problem." in output


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "[trial",
            "[Trial",
            'has 1 problem. Nothing was launched.\n  Trial: There is no such key here. Did you mean "t',
        ),
        ('"cases.csv"', '"data\\cases.csv"', "with / in place of \\"),
        ("minutes = 2", "minutes = 2\nminutes = 3", "already there"),
        ("Read and predict.", "Read\nand predict.", "several lines"),
    ],
)
def test_a_slip_in_the_toml_gets_its_own_remedy(tmp_path, old, new, message):
    path = write_study(tmp_path)
    path.write_text(path.read_text().replace(old, new))
    assert message in problems(path)


def test_no_and_zero_are_false_and_numbers_take_the_studys_decimal_mark(tmp_path):
    text = "{% if married %}wed{% endif %}/{% if priors %}{{ priors }}{% endif %}/{{ weight }}/{{ weight | round(2) }}"
    shown = vignettes(tmp_path, text, words={"decimal_mark": ","})
    assert (shown["case-0"], shown["case-7"]) == ("//0,5/0,50", "wed/3 or more/7,5/7,50")


def test_a_word_among_numbers_is_allowed_where_the_template_tests_for_it(tmp_path):
    text = "{% if age == 'unknown' %}?{% elif age > 22 %}older{% else %}young{% endif %}"
    shown = vignettes(tmp_path, text, CASES.replace("case-2,22", "case-2,unknown"))
    assert [shown[f"case-{n}"] for n in (1, 2, 3)] == ["young", "?", "older"]


def test_a_quantity_that_settles_the_outcome_is_not_shown(tmp_path):
    table = "id,age,team,score,happened\n" + "".join(f"{n},{n * (n % 2)},Red,{n},{n % 2}\n" for n in range(40))
    assert '"age" gives the outcome away' in problems(write_study(tmp_path, table, cases={"groups": None}))


def test_a_code_for_a_missing_value_is_not_shown(tmp_path):
    table = "id,age,team,score,happened\n" + "".join(f"{n},{n or -99},Red,{n},{n % 2}\n" for n in range(12))
    assert 'line 2: -99 in "age" looks like a code' in problems(write_study(tmp_path, table, cases={"groups": None}))


def test_a_new_study_needs_no_ids_and_shows_no_names(laybench):
    rows = "".join(f"Kim {n};{20 + n % 9};{int(n % 5 == 0) if n else ''};{('ja', 'nein')[n % 2]}\n" for n in range(31))
    Path("t.csv").write_text("Full name;2020 age;flag;came back\n" + rows)
    laybench("new", "own", "--table", "t.csv", "--outcome", "came back", "--score", "flag")
    study = freeze_file(Path("own.toml"))
    assert {case.id for case in study.cases} == set(map(str, range(2, 32)))
    assert {tuple(case.facts) for case in study.cases} == {("_2020_age",)}


def test_check_counts_the_words_that_a_translation_has_left_in_english(laybench, tmp_path):
    output = laybench("check", write_study(tmp_path, language="de", words={"yes": "Ja"}))
    assert "still in English" in output and "still in English" not in laybench("check", write_study(tmp_path))


def test_drawings_and_animations_carry_no_hidden_words_to_participants(tmp_path):
    (tmp_path / "a.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:e="urn:editor" e:name="died.svg"><!-- died -->'
        '<title>died</title><circle r="3"/></svg>'
    )
    images, moving = {}, BytesIO()
    content = images[gather_image(Folder(tmp_path), "a.svg", images)].content
    assert b"died" not in content and b'<circle r="3"' in content
    frames = [PIL.Image.new("L", (2, 2), shade) for shade in (0, 255)]
    frames[0].save(moving, "GIF", save_all=True, append_images=frames[1:], comment="died")
    (tmp_path / "a.gif").write_bytes(moving.getvalue())
    with pytest.raises(InputError, match="without metadata"):
        gather_image(Folder(tmp_path), "a.gif", images)


def test_a_study_declares_its_codes_and_check_shows_what_was_read(laybench, tmp_path):
    rows = [f"{n},{[0.26, 0.31, -99][n % 3]},{[1, 2, 3, -9][n // 2 % 4]},{n % 10},{n % 2}" for n in range(24)]
    table = "\n".join(["id,age,team,score,happened", *rows])
    trial = {"vignette": 'Rate: {{ age | default("not known") }}'}
    changes = {"trial": trial, "conditions": {"detailed": None}}
    refusal = problems(write_study(tmp_path, table, cases={"groups": []}, **changes))
    assert '-99 in "age" looks like a code for a missing value. Set it aside with cases.missing = [-99]' in refusal
    assert '-9 in "team" looks like a code' in refusal
    path = write_study(tmp_path, table, cases={"groups": [], "missing": [-99, "team=-9"]}, **changes)
    (line,) = [line for line in laybench("check", path).splitlines() if line.startswith("    age: ")]
    assert sorted(line.removeprefix("    age: ").split(", ")) == ["(empty)", "0.26", "0.31"]
