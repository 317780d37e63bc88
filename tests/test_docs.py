"""The manual's commands exist and run, and its links lead somewhere."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from pydantic import Field

from docs import write_keys
from tests.support.server import ROOT
from webapp import create_app
from webapp.commands import GroupedCommands
from webapp.studyfile.section import Section

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMAND = re.compile(r"^(?:flask|laybench) (?!--app)(.*)$", re.MULTILINE)
# Added to a command so that it takes a moment. benchmarks/commands.py runs them at full size.
SMALLER = {
    "simulate": "--participants 12",
    "analyze": "--resamples 100",
    "power": "--runs 100",
    "replicate": "--splits 2",
    "model compare": "--splits 2 --learners logistic",
    "model validate": "--bootstraps 20",
    "model shorten": "--resamples 20 --folds 3",
}
# These wait for a person, need files that only a user has, or are run by the test of their page's story.
RUN_ELSEWHERE = re.compile(r"serve|--join|advised|results/periods/|path/to/")


def blocks(page):
    return [block.replace("\\\n", " ") for block in re.findall(r"(?s)```sh\n(.*?)```", page.read_text("utf-8"))]


def leaves(group, path=()):
    for name, command in group.commands.items():
        yield from leaves(command, (*path, name)) if isinstance(command, click.Group) else [((*path, name), command)]


def test_every_command_is_documented_and_every_documented_option_exists():
    commands, manual = dict(leaves(create_app().cli)), "".join(page.read_text("utf-8") for page in PAGES)
    assert [path for path in commands if not re.search(rf"(flask |laybench |`){' '.join(path)}\b", manual)] == []
    for line in COMMAND.findall("".join(block for page in PAGES for block in blocks(page))):
        words = shlex.split(re.split(r" [|>]", line)[0], comments=True)
        command = commands.get(tuple(words[:2])) or commands[words[0],]
        known = {name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= known, line


def test_help_lists_each_command_once_under_what_it_is_for():
    shown = CliRunner().invoke(GroupedCommands(create_app=create_app, add_default_commands=False), ["--help"]).output
    assert re.search(r"Design a study:\n  new ", shown)
    assert sorted(re.findall(r"(?m)^  ([a-z][a-z-]*)  ", shown)) == sorted(create_app().cli.commands)


def test_every_link_leads_to_a_file_and_heading_and_the_readme_lists_every_page():
    for page in PAGES:
        prose = re.sub(r"`[^`\n]*`", "", page.read_text("utf-8"))
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
                assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], (page, anchor)
    assert [page.name for page in PAGES[1:] if f"{page.name})" not in PAGES[0].read_text("utf-8")] == []


def test_the_page_of_keys_is_as_the_schema_gives_it():
    assert write_keys.PAGE.read_text("utf-8") == write_keys.page(), "Run: python docs/write_keys.py"


def test_a_key_without_a_description_is_named(monkeypatch):
    class Spec(Section):
        told: int = Field(description="This one has it.")
        untold: int

    monkeypatch.setattr(write_keys, "BatterySpec", Spec)
    with pytest.raises(LookupError, match="untold of Spec has no description"):
        write_keys.page()


def test_the_notebook_runs_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cells = json.loads((ROOT / "docs/python.ipynb").read_text("utf-8"))["cells"]
    names = {}
    for cell in cells:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert Path("results/bots/report.html").exists()
    assert names["imported"].participants["accuracy"].round(2).tolist() == [0.67, 0.83, 0.83]


def run_page(laybench, name, **stand_ins):
    """Run the page's blocks in order, in a folder like a checkout. Returns what the commands printed."""
    if not Path("stimuli").exists():
        Path("stimuli").symlink_to(ROOT / "stimuli")
    printed = ""
    for block in blocks(ROOT / name):
        for number, piece in enumerate(COMMAND.split(block)):
            if number % 2 == 0 and re.match(r"\s*(cat|printf) ", piece):
                subprocess.run(piece, shell=True, check=True)
            elif number % 2 and not RUN_ELSEWHERE.search(piece):
                smaller = "".join(options for start, options in SMALLER.items() if piece.startswith(start))
                words = [*shlex.split(piece, comments=True), *smaller.split()]
                printed += laybench(*(stand_ins.get(word, word) for word in words))
    return printed


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("README.md", "results/bots/report.html"),
        ("docs/study-file.md", "no-race, race, silent"),
        ("docs/battery.md", "simulated export"),
        ("docs/models.md", "results/two-features"),
        ("docs/validate.md", "periods.csv"),
        ("docs/shorten.md", "scored.csv"),
    ],
)
def test_a_page_runs_from_a_fresh_checkout(laybench, name, expected):
    shutil.copy(ROOT / "stimuli/defendants.csv", "new-cases.csv")
    assert expected in run_page(laybench, name)


@pytest.mark.parametrize("name", ["study-file.md", "battery.md"])
def test_a_whole_study_file_in_the_manual_passes_check(laybench, name):
    Path("stimuli").symlink_to(ROOT / "stimuli")
    examples = re.findall(r"(?s)```toml\n(.*?)```", (ROOT / "docs" / name).read_text("utf-8"))
    [whole] = [example for example in examples if "consent = " in example]
    Path("example.toml").write_text(whole, encoding="utf-8")
    assert "example" in laybench("check", "example.toml")


def test_the_pages_on_published_data_run(laybench, reference_data):
    files = {"PATH": reference_data / "dressel-farid", "answers.csv": reference_data / "lin-2020/answers.csv"}
    files["predictions.csv"] = reference_data / "fogliato-2021/predictions.csv"
    assert "65.2" in run_page(laybench, "docs/importing.md", **files)
    assert "the smallest design" in run_page(laybench, "docs/power.md", **{"exports/pilot": "exports/dressel-farid"})
    assert "race_gap" in run_page(laybench, "docs/hypotheses.md", **files)
