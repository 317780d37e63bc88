"""`laybench serve` in a process of its own, with real gunicorn."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx

ROOT = Path(__file__).parents[2]
LAYBENCH = [sys.executable, "-P", "-c", "from webapp.__main__ import main; main()"]


class Server:
    def __init__(self, folder, database_url=None, *, port=0, command=None, url=None, **environment):
        inherited = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
        own = {"DATABASE_URL": database_url} if database_url else {}
        self.log = folder / f"server-{id(self)}.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command or [*LAYBENCH, "serve", "--port", str(port)],
                cwd=folder,
                env={**inherited, "PYTHONPATH": str(ROOT), **own, **environment},
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,
            )
        self.printed = ""
        while "Ctrl+C" not in self.printed:
            line = self.process.stdout.readline()
            assert line, self.printed + self.log.read_text()
            self.printed += line
        self.url = url or re.search(r"http://127\.0\.0\.1:\d+", self.printed)[0]
        self.link = re.search(r"\S+/volunteer\?\S+", self.printed)[0]
        httpx.get(f"{self.url}/static/icon.svg", timeout=60, trust_env=False).raise_for_status()

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.process.stdout.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
