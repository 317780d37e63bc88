"""Time every command and page at the usual size and at ten times that, on invented loans. Prints a Markdown table.

python benchmarks/commands.py [WORD ...]    # only the commands that contain one of these words
"""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import httpx
import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.harness import DASHBOARD, fill, hardware, launched, login_link
from tests.support.server import LAYBENCH, ROOT, Server
from tests.support.site import Site, prolific_id

MODEL = "loans.csv --outcome defaulted --exclude coached --id loan --group region --baseline grade"
# What is run, and what its usual input holds.
COMMANDS = [
    ("--help", ""),
    ("new loans --table loans.csv --outcome defaulted --score grade --group region", "2,000 cases"),
    ("check loans.toml", "1,000 cases"),
    ("launch loans.toml", "1,000 cases"),
    ("protocol loans.toml", "1,000 cases"),
    ("simulate arms.toml --participants {hundred} --out arms", "50 arms, 100 participants"),
    ("analyze arms", "50 arms, 100 participants"),
    ("simulate recidivism --participants {hundred} --out bots", "100 participants"),
    ("status recidivism", "800 participants"),
    ("export recidivism --out export", "800 participants"),
    ("backup --out backup.sqlite", "800 participants"),
    ("restore backup.sqlite", "800 participants"),
    ("pay recidivism --yes", "800 participants"),
    ("erase {worker} --yes", "800 participants"),
    ("close recidivism", "800 participants"),
    (
        "import table answers.csv --participant rater --case loan --answer says --outcome defaulted --block block "
        "--condition arm --group region --score grade --yes-from 6 --out imported",
        "40,000 answers",
    ),
    ("analyze imported", "40,000 answers"),
    ("power imported --pay 2", "40,000 answers"),
    (f"model score {MODEL}", "2,000 cases"),
    (f"model validate {MODEL}", "2,000 cases"),
    (f"model shorten {MODEL}", "2,000 cases"),
    (f"model compare {MODEL}", "2,000 cases"),
    ("model periods events.csv --people people.csv", "10,000 events"),
    ("effect loans.csv --treatment coached --outcome defaulted --id loan", "2,000 cases"),
]
# Fifty arms, with a draw of cases for each person.
ARMS = """
name = "arms"
title = "Loans"
minutes = 8
consent = "Please agree."
debrief = "That was all."
pay = {{ base = 2.0 }}
cases = {{ table = "loans.csv", id = "loan", group = "region" }}
scores.Grade = {{ column = "grade", cutoff = 6 }}
design = {{ draw = "per_person", sample = 1000, block_size = 50 }}

[trial]
instructions = "Predict whether each loan was repaid. You are in arm {{{{ arm }}}}."
vignette = "This loan is for purpose {{{{ purpose }}}}, with {{{{ late }}}} late payments."
question = "Did it default?"
outcome = "defaulted"
target = {target}

[conditions]
{arms}
"""


def invent(folder: Path, scale: int) -> None:
    random, size = np.random.default_rng(scale), 2000 * scale
    loans = pd.DataFrame(random.normal(size=(size, 8)).round(2)).add_prefix("ratio_")
    loans = loans.assign(late=random.poisson(1, size), purpose=random.choice(list("ABCDEFG"), size))
    risk = 0.6 * loans["ratio_0"] - 0.4 * loans["ratio_1"] + 0.4 * loans["late"] - 0.9
    loans = loans.assign(
        loan=[f"L{n}" for n in range(size)],
        region=random.choice(["North", "South"], size),
        grade=pd.qcut(risk + random.normal(size=size), 10, labels=False) + 1,
        coached=(0.4 * risk + random.logistic(size=size) > 0).astype(int),
        defaulted=(risk + random.logistic(size=size) > 0).astype(int),
    )
    loans.to_csv(folder / "loans.csv", index=False)
    arms = "\n".join(f"arm-{arm} = {{ variables = {{ arm = {arm} }} }}" for arm in range(50))
    (folder / "arms.toml").write_text(ARMS.format(target=16 * scale, arms=arms))
    rater = np.arange(800 * scale).repeat(50)
    block = rater // 40
    case = block * 50 + np.tile(np.arange(50), 800 * scale)
    says = (risk.to_numpy()[case] + random.normal(0.4, 1, len(case)) > 0).astype(int)
    answers = loans.loc[case, ["loan", "defaulted", "region", "grade"]]
    answers.assign(rater=rater, block=block, arm=np.where(rater % 2, "a", "b"), says=says).to_csv(
        folder / "answers.csv", index=False
    )
    admitted = pd.Timestamp("2018-01-01") + pd.to_timedelta(random.integers(0, 900, size), "D")
    people = pd.DataFrame({"id": range(size), "admitted": admitted, "released": admitted + pd.Timedelta(days=700)})
    people.assign(gender=random.choice(["M", "F"], size)).to_csv(folder / "people.csv", index=False)
    who = random.integers(0, size, 5 * size)
    events = pd.DataFrame({"id": who, "date": admitted[who] + pd.to_timedelta(random.integers(0, 700, len(who)), "D")})
    kinds = {kind: random.binomial(1, 0.2, len(who)) for kind in ("segregation", "violent")}
    events.assign(**kinds).to_csv(folder / "events.csv", index=False)


def run(site: Site, command: str, scale: int) -> str:
    if command.startswith("check loans"):
        study = site.folder / "loans.toml"
        study.write_text(study.read_text().replace("sample = 1000", f"sample = {1000 * scale}"))
    url = "sqlite:///restored.sqlite" if command.startswith("restore") else site.database_url
    words = shlex.split(command.format(hundred=100 * scale, worker=prolific_id(1)))
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "DATABASE_URL": url}
    start = time.perf_counter()
    done = subprocess.run([*LAYBENCH, *words], cwd=site.folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed: {done.stderr[-500:]}")
    return f"{time.perf_counter() - start:.1f} s"


def pages(site: Site) -> Iterator[tuple[str, str]]:
    with Server(site.folder, site.database_url) as server, httpx.Client(base_url=server.url, trust_env=False) as client:
        person = client.post(site.prolific_link(), data={"consent": "yes"}).headers["location"]
        client.post(f"{person}/start")
        client.get(login_link(server), follow_redirects=True)
        paths = {"Consent page": site.prolific_link(), "Trial page": person, "Dashboard": DASHBOARD}
        for name, path in {**paths, "Participant list": f"{DASHBOARD}/participants"}.items():
            seconds = [client.get(path).raise_for_status().elapsed.total_seconds() for _ in range(9)]
            yield name, f"{1000 * median(seconds):.0f} ms"


def main() -> None:
    print(hardware())
    rows: dict[str, list[str]] = {}
    for scale in (1, 10):
        with launched(seats=1000 * scale) as site:
            fill(site, 800 * scale)
            invent(site.folder, scale)
            for name, took in pages(site):
                rows.setdefault(f"{name} | 800 participants", []).append(took)
            for command, size in COMMANDS:
                name = " ".join(command.split()[: 2 if command.startswith(("model", "import")) else 1])
                if not sys.argv[1:] or any(word in command for word in sys.argv[1:]):
                    took = run(site, command, scale)
                    rows.setdefault(f"`{name}` | {size}", []).append(took)
                    print(f"{name}, {scale}x: {took}", file=sys.stderr)
    print("| Command or page | Usual size | Time | At ten times the size |\n|---|---|---|---|")
    print("\n".join(f"| {' | '.join([name, *cells])} |" for name, cells in rows.items()))


if __name__ == "__main__":
    main()
