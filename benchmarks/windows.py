"""Run the commands on Windows' own Python, under Wine.

python benchmarks/windows.py ENVIRONMENT [--more]

It needs `micromamba`, and Debian's `wine`, `wine64` and `binutils-mingw-w64-x86-64`. ENVIRONMENT is a folder for that
Python and its libraries, which is filled on the first run and whenever the dependencies change. `--more` adds the slow
commands of statistics.
"""

import argparse
import asyncio
import os
import re
import subprocess
import sys
import time
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import httpx
from packaging.requirements import Requirement

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.dashboard import made_file
from tests.support.load import Record, Visitor
from tests.support.server import LAYBENCH, ROOT

PEOPLE = 10
INDIRECT = ["colorama", "tzdata"]  # libraries ask for these on Windows, and pip judges that by this machine
DEFENDANTS = ["trial/defendants.csv", "--outcome", "rearrested", "--predictors", "age,priors"]


def on_windows(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def install(environment: Path) -> None:
    python = environment / "win"
    if not (python / "python.exe").exists():
        options = ["--prefix", python, "--platform", "win-64", "--channel", "conda-forge"]
        subprocess.run(["micromamba", "create", "--yes", "--quiet", *options, "python=3.11"], check=True)
    add_missing_library(python)
    wanted = INDIRECT.copy()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for requirement in map(Requirement, project["dependencies"]):
        if requirement.marker is None or requirement.marker.evaluate({"sys_platform": "win32"}):
            requirement.marker = None
            wanted.append(str(requirement))
    installed = environment / "installed.txt"
    if not installed.exists() or installed.read_text().splitlines() != wanted:
        options = ["--only-binary=:all:", "--platform=win_amd64", "--python-version=3.11", "--upgrade", "--no-compile"]
        target = f"--target={python}/Lib/site-packages"
        subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", *options, target, *wanted], check=True)
        installed.write_text("\n".join(wanted))


def add_missing_library(python: Path) -> None:
    """Wine 8 lacks the library from which pydantic takes random bytes. This one forwards to an older function."""
    exports = python / "bcryptprimitives.def"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    link = ["x86_64-w64-mingw32-ld", "--shared", "--entry=0", "-o", exports.with_suffix(".dll"), exports]
    subprocess.run(link, check=True)


class Windows:
    """A researcher's folder on Windows, with this checkout's Laybench."""

    def __init__(self, environment: Path, folder: Path) -> None:
        python = environment / "win"
        self.folder = folder
        self.command = ["wine", python / "python.exe", *LAYBENCH[1:]]
        self.variables = {
            "PATH": os.environ["PATH"],
            "HOME": str(environment),
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(environment / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "ucrtbase=n",
            "WINEPATH": f"{on_windows(python)};{on_windows(python / 'Library/bin')}",
            "PYTHONPATH": on_windows(ROOT),
        }

    def start(self, *arguments: str, **variables: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [*self.command, *arguments],
            cwd=self.folder,
            env=self.variables | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def run(self, *arguments: str, expect: str = "", **variables: str) -> str:
        start = time.monotonic()
        process = self.start(*arguments, **variables)
        printed, _ = process.communicate()
        if process.returncode or expect not in printed or "Traceback" in printed:
            sys.exit(f"FAILED: laybench {' '.join(arguments)}\n{printed}")
        print(f"{time.monotonic() - start:4.0f} s  laybench {' '.join(arguments)}", flush=True)
        return printed

    @contextmanager
    def serve(self) -> Iterator[str]:
        """Yield what `serve` printed."""
        with self.start("serve", "--port", "0") as process:
            try:
                printed = ""
                while "Ctrl+C" not in printed:
                    line = process.stdout.readline()
                    assert line, printed
                    printed += line
                yield printed
            finally:
                process.kill()


async def take_part(url: str, link: str) -> None:
    record = Record()
    visitors = [Visitor(url, link, record) for _ in range(PEOPLE)]
    async with asyncio.timeout(300):
        await asyncio.gather(*(visitor.enter() for visitor in visitors))
        await asyncio.gather(*(visitor.answer_all() for visitor in visitors))
    for visitor in visitors:
        visitor.close()
    assert not record.errors, record.errors
    print(f"        {PEOPLE} whole sittings at once, with no error", flush=True)


def download(url: str, login: str) -> bytes:
    with httpx.Client(base_url=url, trust_env=False, timeout=300) as browser:
        browser.get(login)
        content = made_file(browser, "/dashboard/studies/trial/export", "trial.zip").raise_for_status().content
    assert "trial/materials/analysis.json" in ZipFile(BytesIO(content)).namelist()
    print("        the dashboard's download", flush=True)
    return content


def run_a_study(windows: Windows) -> None:
    answers = f"{PEOPLE} participants, {PEOPLE * 53} answers"
    windows.run("new", "trial")
    windows.run("check", "trial.toml")
    windows.run("launch", "trial.toml", expect="Created a new database")
    with windows.serve() as printed:
        url = re.search(r"http://127\.0\.0\.1:\d+", printed)[0]
        asyncio.run(take_part(url, re.search(r"/s/trial/volunteer\S+", printed)[0]))
        content = download(url, re.search(r"\S+/dashboard/login\S+", printed)[0])
        (windows.folder / "trial.zip").write_bytes(content)
        windows.run("status", expect=url)
        windows.run("login", expect=url)
        for _ in range(2):  # the second replaces the first
            windows.run("export", "--identifiers", expect=answers)
        windows.run("backup", "--out", "copy.sqlite")
    for command in ("pause", "resume", "close", "pay"):
        windows.run(command, "trial")
    windows.run("restore", "copy.sqlite", expect="Restored trial", DATABASE_URL="sqlite:///second.sqlite")
    windows.run("export", "--out", "restored", expect=answers, DATABASE_URL="sqlite:///second.sqlite")
    windows.run("analyze", "trial.zip", "--resamples", "100", expect="report.html")


def run_the_statistics(windows: Windows) -> None:
    windows.run("simulate", "trial", "--participants", "100", "--out", "bots")
    windows.run("power", "bots", "--runs", "100")
    for command in ("score", "validate", "shorten"):
        windows.run("model", command, *DEFENDANTS)
    windows.run("model", "compare", *DEFENDANTS, "--learners", "logistic,lda", "--splits", "2", "--jobs", "2")
    invent = [sys.executable, "-m", "analysis.effects.invented", "trial/defendants.csv", "invented.csv"]
    subprocess.run(invent, cwd=windows.folder, check=True, capture_output=True)
    windows.run("effect", "invented.csv", "--treatment", "invented_programme", "--outcome", "invented_rear*")
    answers = ["bots/data/description-answers_data.csv", "--participant", "participant", "--case", "case"]
    windows.run("import", "table", *answers, "--answer", "answer", "--outcome", "outcome", "--out", "imported")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("environment", type=Path)
    parser.add_argument("--more", action="store_true")
    options = parser.parse_args()
    environment = options.environment.resolve()
    install(environment)
    with TemporaryDirectory(prefix="laybench étude ") as folder:
        windows = Windows(environment, Path(folder))
        run_a_study(windows)
        if options.more:
            run_the_statistics(windows)
        left = list(windows.folder.rglob(".laybench-partial-*"))
        assert not left, left
    print("Every command worked.")


if __name__ == "__main__":
    main()
