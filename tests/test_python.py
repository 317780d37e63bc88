"""`import laybench`, and every Python example in the manual."""

import inspect
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import laybench
from analysis.effects import invented
from analysis.export.format import Score
from tests.analysis.exports import invent
from tests.support.server import ROOT
from tests.test_docs import PAGES, leaves
from webapp import create_app

EXAMPLE = re.compile(r"(?s)```python\n(.*?)```")
WITH_EXAMPLES = [
    page for page in (*PAGES, *ROOT.glob("tests/released/python-*.md")) if EXAMPLE.search(page.read_text("utf-8"))
]
FUNCTIONS = [name for name in dir(laybench) if name.islower()]
ANSWERS = pd.DataFrame({"who": ["<b>", "<b>"], "case": ["<i>", "2"], "said": [1, 0], "truth": [1, 0]})
NAMES = {"participant": "who", "case": "case", "answer": "said", "outcome": "truth"}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def files_of_the_manual(tmp_path_factory):
    """What the examples take to be there already."""
    folder = tmp_path_factory.mktemp("manual")
    defendants = pd.read_csv(ROOT / "stimuli/defendants.csv")[:600]
    defendants.to_csv(folder / "defendants.csv", index=False)
    defendants[:20].assign(risk_score=defendants["compas_decile"]).to_excel(folder / "cases.xlsx", index=False)
    invented.main([str(folder / "defendants.csv"), str(folder / "invented.csv")], standalone_mode=False)
    (folder / "exports").mkdir()
    invent().set(scores={"COMPAS": Score(column="decile", cutoff=5)}).write(folder / "exports/paper")
    shutil.copytree(folder / "exports/paper/data", folder / "data")
    return folder


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_a_pages_python_runs(page, files_of_the_manual):
    shutil.copytree(files_of_the_manual, ".", dirs_exist_ok=True)
    shutil.copytree(ROOT / "stimuli", "stimuli")
    names = {}
    for example in EXAMPLE.findall(page.read_text("utf-8")):
        exec(compile(example, page.name, "exec"), names)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_has_its_commands_options_and_documents_them(name):
    commands = {"_".join(path).replace("-", "_"): command for path, command in leaves(create_app().cli)}
    function = getattr(laybench, name)
    keywords = inspect.signature(function).parameters
    flags = [each.opts[0] for each in commands[name].params if each.opts[0].startswith("--")]
    assert [flag for flag in flags if flag[2:].replace("-", "_") not in keywords] == []
    assert [keyword for keyword in keywords if keyword != "out" and f"{keyword}:" not in function.__doc__] == []
    assert f"`{name}`" in (ROOT / "docs/python.md").read_text("utf-8")


def test_a_script_named_analysis_can_import_it_and_the_import_loads_nothing():
    script = "import sys, laybench\nprint('numpy' in sys.modules, 'flask' in sys.modules)\n"
    Path("analysis.py").write_text(script + "print(laybench.InputError.__module__)\n")
    Path("webapp.py").write_text("raise SystemExit('the wrong module')\n")
    run = {"capture_output": True, "text": True, "env": {"PYTHONPATH": str(ROOT)}}
    assert subprocess.run([sys.executable, "analysis.py"], **run).stdout.split() == [
        "False",
        "False",
        "analysis.errors",
    ]
    assert "Rename that file" in subprocess.run([sys.executable, "-c", "import analysis"], **run).stderr


def test_a_result_writes_nothing_until_asked_and_then_what_out_would():
    result = laybench.import_table(ANSWERS, **NAMES)
    assert list(Path().iterdir()) == []
    result.write("later")
    laybench.import_table(ANSWERS, **NAMES, out="at-once")
    assert Path("later/.laybench").read_text() == Path("at-once/.laybench").read_text()


def test_a_result_shows_its_tables_as_text_and_names_them_when_one_is_misspelt():
    result = laybench.import_table(ANSWERS, **NAMES)
    assert "2 answers from 1 participant" in repr(result)
    assert "&lt;i&gt;" in result._repr_html_()
    assert "<i>" not in result._repr_html_()
    with pytest.raises(AttributeError, match="answers, participants, cases"):
        _ = result.estimates


def test_a_report_is_shown_whole_in_a_notebook_and_replaces_no_export():
    result = laybench.analyze(laybench.import_table(ANSWERS, **NAMES, out="export"), resamples=100)
    assert "&lt;h1&gt;Answers imported from" in result._repr_html_()
    with pytest.raises(laybench.InputError, match=r"holds an export.*out="):
        result.write("export")


def test_check_gives_the_cells_or_every_problem():
    cells = laybench.check("recidivism").cells
    assert len(cells) == 40
    assert cells["target"].sum() == 800
    Path("bad.toml").write_text('name = "bad"\nminuts = 3\n')
    with pytest.raises(laybench.InputError, match='Did you mean "minutes"'):
        laybench.check("bad.toml")
    assert not Path("instance").exists()


def test_bots_never_replace_people():
    laybench.import_table(ANSWERS, **NAMES, out="people")
    with pytest.raises(laybench.InputError, match="real people's answers"):
        laybench.simulate("seedlings", participants=1).write("people")
    assert not Path("instance").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"resample": 100}, 'no option resample=. Did you mean "resamples"'),
        ({"resamples": 5}, "resamples= cannot be 5.* 100"),
        ({"seed": "one"}, "seed= cannot be 'one'"),
    ],
)
def test_a_bad_keyword_is_named(options, message):
    with pytest.raises(laybench.InputError, match=message):
        laybench.analyze("anywhere", **options)


def test_no_message_of_the_analysis_names_a_flag():
    flag = re.compile(r"""["'][^"'`#\n]*(?<![\w-])--[a-z]{2}""")
    files = (ROOT / "analysis").rglob("*.py")
    assert [file.name for file in files if flag.search(file.read_text("utf-8"))] == []
