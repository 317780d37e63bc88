"""The design's rules on what may import what."""

import ast
import os
import subprocess
from pathlib import Path

import httpx
import pytest

from tests.support.server import LAYBENCH, ROOT, Server

HEAVY = ("numpy", "pandas", "scipy", "matplotlib", "sklearn")


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [
        ("analysis", {"webapp", "flask", "flask_sqlalchemy", "werkzeug", "sqlalchemy", "tests"}),
        ("webapp", {"scipy", "sklearn", "matplotlib", "statsmodels", "tests"}),
    ],
)
def test_a_package_keeps_to_its_job(package, forbidden):
    files = list((ROOT / package).rglob("*.py"))
    assert len(files) > 50
    assert [(file.name, name) for file in files for name in imported_by(file) if name in forbidden] == []


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_web_worker_loads_no_library_of_statistics(site):
    links = []
    for name in ("seedlings", "battery"):
        site.launch(name)
        links.append(site.volunteer_link())
    with Server(site.folder, site.database_url, PYTHONPROFILEIMPORTTIME="1") as server:
        with httpx.Client(base_url=server.url, follow_redirects=True, trust_env=False) as client:
            for link in links:
                address = client.post(link, data={"consent": "yes"}).raise_for_status().url
                client.post(f"{address}/start").raise_for_status()
                client.post(f"{address}/answers", json={"position": 1, "answer": "yes", "probability": 0.5})
        imports = Path(server.log).read_text()
    in_gunicorn = imports[imports.rindex("imported package") :]
    assert "webapp.judgments" in in_gunicorn and not [name for name in HEAVY if f" {name}\n" in in_gunicorn]


def test_check_loads_neither_the_pages_nor_the_figures(tmp_path):
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run(
        [*LAYBENCH, "check", "seedlings"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert "is ready to launch" in done.stdout
    assert [name for name in ("webapp.dashboard", "matplotlib", "scipy") if f" {name}\n" in done.stderr] == []
