"""Requests a second of `ask` beside EDSL, on the same prompts and the same stand-in, which replies at once.

    python benchmarks/asking.py EDSL_PYTHON [CASES]

EDSL_PYTHON is the python of an environment with `pip install edsl`. CASES, 300 by default, are asked in both of the
bundled study's conditions. It needs Linux's `unshare` and `ip`: it runs in a network of its own, which has only
loopback, so that nothing of EDSL's can reach its makers' service.

Neither side's imports are timed. Ours includes rendering the study, the count beforehand, keeping each reply on disk,
and the export.
EDSL has its remote features off, its rate limits lifted, and its cache in memory.
"""

import json
import multiprocessing
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import laybench
from benchmarks.harness import hardware
from tests.support.chat import Chat

UNTIMED = 3  # the requests with which the two sides warm up


def ours(url: str, cases: int) -> tuple[float, float, list[str]]:
    options = {"model": "stand-in", "url": url, "yes": True}
    laybench.ask("recidivism", sample=1, replies="first.sqlite", **options)
    wall = time.perf_counter()
    cpu = time.process_time()
    result = laybench.ask("recidivism", sample=cases, out="export", **options)
    assert result.answers["answer"].eq(1).all()
    return time.perf_counter() - wall, time.process_time() - cpu, result.requests["prompt"].tolist()


def edsl(python: str, url: str, prompts: list[str]) -> tuple[float, float]:
    """Each prompt is numbered, or EDSL's cache would answer those that are alike."""
    texts = [f"{number}. {prompt.partition('Reply with only')[0]}" for number, prompt in enumerate(prompts)]
    Path("prompts.json").write_text(json.dumps(texts))
    environment = {
        "HOME": str(Path.cwd()),
        "OPENAI_COMPATIBLE_BASE_URL": url,
        "OPENAI_COMPATIBLE_API_KEY": "none",
        "EXPECTED_PARROT_URL": "https://127.0.0.1:1",  # nothing listens there in this network
        "EDSL_DISABLE_VERSION_CHECK": "1",
        "EDSL_FETCH_TOKEN_PRICES": "False",
        "EDSL_SERVICE_RPM_BASELINE": str(10**8),
        "EDSL_SERVICE_TPM_BASELINE": str(10**11),
    }
    command = [python, Path(__file__).with_name("edsl_peer.py"), "prompts.json"]
    printed = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, timeout=900).stdout
    wall, cpu, answered = json.loads(printed.splitlines()[-1])
    assert answered == len(prompts)
    return wall, cpu


def main(python: str, cases: str = "300") -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", sys.executable, *sys.argv])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    python = str(Path(python).absolute())
    received = multiprocessing.Value("i", 0)

    def model(body: dict) -> str:
        with received.get_lock():
            received.value += 1
        return "Yes"

    chat = Chat(model)
    multiprocessing.get_context("fork").Process(target=chat.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        *own, prompts = ours(chat.url, int(cases))
        peer = edsl(python, chat.url, prompts)
    count = len(prompts)
    print(hardware())
    print(f"Requests that were sent again: {received.value - 2 * count - UNTIMED}")
    for name, (wall, cpu) in {"Laybench": own, "EDSL": peer}.items():
        print(f"{name}: {count:,} requests, {count / wall:,.0f} a second, {1000 * cpu / count:.2f} ms of CPU each")
    print(f"{peer[0] / own[0]:.1f} times the requests a second, on {own[1] / peer[1]:.0%} of the CPU time")


if __name__ == "__main__":
    main(*sys.argv[1:])
