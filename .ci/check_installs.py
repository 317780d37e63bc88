"""Install a wheel and a git URL, each in a new environment, and take a trial from an empty folder."""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import httpx

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.support.server import Server  # noqa: E402


def check(source: str, scratch: Path) -> None:
    environment = scratch / "venv"
    empty = scratch / "empty"
    venv.create(environment, with_pip=True)
    empty.mkdir()
    subprocess.run([environment / "bin/pip", "install", "--quiet", "--only-binary=:all:", source], check=True)
    laybench = environment / "bin/laybench"
    with Server(empty, command=[laybench, "serve", "--port", "0"], PYTHONPATH="") as server:
        client = httpx.Client(base_url=server.url, follow_redirects=True, trust_env=False)
        instructions = client.post(server.link, data={"consent": "yes"}).raise_for_status()
        reply = client.post(f"{instructions.url}/answers", json={"position": 1, "answer": "yes", "rt_ms": 5200})
        assert reply.json()["next"]["total"] == 53
        client.get("/static/trials.js").raise_for_status()
    for command in (["simulate", "--participants", "20", "--out", "bots"], ["analyze", "bots"]):
        subprocess.run([laybench, *command], cwd=empty, check=True, stdout=subprocess.DEVNULL)
    assert (empty / "instance/laybench.sqlite").is_file()
    assert not list(environment.glob("lib/*/site-packages/wsgi.py"))
    print(f"Served the study from {source}")


with tempfile.TemporaryDirectory() as folder:
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--outdir", folder, ROOT], check=True)
    check(str(next(Path(folder).glob("*.whl"))), Path(folder, "wheel"))
    check(f"git+{ROOT.as_uri()}", Path(folder, "git"))
