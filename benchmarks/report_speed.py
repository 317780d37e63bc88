"""The time and memory of `laybench analyze`, and intervals by group beside fairlearn's MetricFrame.

It needs the authors' data: set REFERENCE_DATA to the folder that holds dressel-farid/.
"""

import argparse
import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from analysis.export.format import Condition
from analysis.export.reader import read_export
from analysis.export.writer import DataTable, write_export

LAYBENCH = [sys.executable, "-c", "from webapp.__main__ import main; main()"]
METRICS = ["accuracy", "false_positive_rate", "false_negative_rate", "auc"]


def run(*arguments: object) -> tuple[float, float, float]:
    """A command's wall seconds, CPU seconds and peak megabytes."""
    start = time.perf_counter()
    command = subprocess.Popen([*LAYBENCH, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(command.pid, 0)
    if status:
        sys.exit(f"laybench {' '.join(map(str, arguments))} failed.")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes


def enlarge(source: Path, folder: Path, *, renamed: list[str]) -> None:
    """Write ten copies of an export as one, with new names in the `renamed` columns."""
    export, tables = read_export(source), []
    for name in ("cases", "participants", "answers"):
        frame = getattr(export, name)
        if columns := [column for column in renamed if column in frame]:
            frame = pd.concat(frame.assign(**{c: frame[c] + f"-{copy}" for c in columns}) for copy in range(10))
        rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
        tables.append(DataTable(name, dict.fromkeys(frame.columns, ""), rows))
    settings = replace(export.settings, conditions=dict.fromkeys(export.settings.conditions, Condition(target=None)))
    folder.mkdir()
    write_export(folder, settings=settings, description="Ten copies.", tables=tables)


def beside_fairlearn(cases: pd.DataFrame, resamples: int) -> None:
    from fairlearn.metrics import MetricFrame, false_negative_rate, false_positive_rate
    from sklearn.metrics import accuracy_score, roc_auc_score

    from analysis.resampling import by_group

    cases = cases[cases["group"].isin(["Black", "White"])]
    score, outcome, group = cases["compas_decile"], cases["outcome"].astype(int), cases["group"]
    predicted = (score >= 5).astype(int)
    start = time.process_time()
    ours = by_group(
        metrics=METRICS, predicted=predicted, score=score, outcome=outcome, group=group, resamples=resamples
    )
    middle = time.process_time()
    functions = [accuracy_score, false_positive_rate, false_negative_rate, lambda y, _, score: roc_auc_score(y, score)]
    ends = MetricFrame(
        metrics=dict(zip(METRICS, functions, strict=True)),
        y_true=outcome,
        y_pred=predicted,
        sensitive_features=group,
        sample_params={"auc": {"score": score}},
        n_boot=resamples,
        ci_quantiles=[0.025, 0.975],
        random_state=2018,
    ).by_group_ci
    mine, theirs = middle - start, time.process_time() - middle
    ours = ours.set_index(["group", "metric"])
    apart = max((ours[end] - found.stack()).abs().max() for end, found in zip(["low", "high"], ends, strict=True))
    print(
        f"{len(METRICS)} metrics by group, {len(cases):,} cases, {resamples:,} resamples: {mine:.3f} CPU s against "
        f"fairlearn's {theirs:.1f} ({theirs / mine:,.0f}x). The intervals' ends differ by at most {apart:.3f}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--resamples", type=int, default=2000, help="in the comparison with fairlearn")
    resamples = parser.parse_args().resamples
    if not os.environ.get("REFERENCE_DATA"):
        parser.error("set REFERENCE_DATA to the folder that holds dressel-farid/")
    with TemporaryDirectory() as scratch:
        paper, people, blocks, out = (Path(scratch, name) for name in ("paper", "people", "blocks", "out"))
        run("import", "dressel-farid", Path(os.environ["REFERENCE_DATA"], "dressel-farid"), "--out", paper)
        first = run("analyze", paper, "--out", out)  # before this process grows, since a child starts at its size
        print("The authors' 40,000 answers: {:.1f} s, {:.1f} CPU s, {:.0f} MB".format(*first))
        for label, folder, renamed in [
            ("Ten times the people", people, ["participant"]),
            ("Ten times the people, cases and blocks", blocks, ["participant", "case", "block"]),
        ]:
            enlarge(paper, folder, renamed=renamed)
            wall, cpu, megabytes = run("analyze", folder, "--out", out)
            print(f"{label}: {wall:.1f} s, {cpu:.1f} CPU s ({cpu / first[1]:.1f}x), {megabytes:.0f} MB")
        beside_fairlearn(read_export(paper).cases, resamples)


if __name__ == "__main__":
    main()
