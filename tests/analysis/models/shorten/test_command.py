import html
import re

import numpy as np
import pandas as pd
from pytest import approx
from sklearn.metrics import roc_auc_score

from tests.analysis.models.shorten.generated import instrument

ODD = "<b>q1</b> & $x$"


def add_up(page, case):
    """Score a case from the printed sheet alone."""
    total = 0
    for row in re.findall(r"<tr>(.*?)</tr>", page.split("tbody>")[1], re.S):
        value = case[html.unescape(re.search(r"<th.*?>(.*?)</th>", row)[1])]
        answers = dict(re.findall(r'"answer">(.*?)&nbsp;→&nbsp;<b>(.*?)</b>', row))
        if pd.isna(value):
            total += float(re.findall(r"<b>(.*?)</b>", row)[-1])
        elif answers:
            total += float(answers[value if isinstance(value, str) else f"{value:g}"])
        else:
            total += value * float(re.search(r"× (.*?)</b>", row)[1])
    return total


def test_the_folder_agrees_with_the_printed_sheet_and_with_model_score(laybench, tmp_path):
    table = instrument(rows=600).rename(columns={"q1": ODD})
    table = table.assign(sex=["f", "m", "m"] * 200, old=table["q6"], q3=table["q3"] * 6 + np.arange(600) % 5)
    table["q2"] = table["q2"].map({0: "low", 1: "some", 2: "high"})
    table.loc[::11, ODD] = np.nan
    table.to_csv("items.csv", index=False)
    options = "--outcome", "y", "--group", "sex", "--baseline", "old", "--items", 4, "--margin", 0.05, "--resamples", 10
    printed = laybench("model", "shorten", "items.csv", *options)
    folder = tmp_path / "results" / "shorten"
    assert "Test AUC against the full total" in printed and "Scoring sheet" in printed
    assert {path.stem for path in folder.glob("figures/*.png")} == {
        "answer",
        "roc",
        "path-lasso",
        "path-elastic-net",
        "stability",
    }
    assert ODD not in (folder / "report.html").read_text("utf-8")

    scores = pd.read_csv(folder / "predictions.csv")
    page = (folder / "sheet.html").read_text("utf-8")
    rows = table.iloc[scores["line"] - 2]
    assert ODD not in page and "q2" in page and "×" in page
    assert [add_up(page, case) for _, case in rows.iterrows()] == scores["sheet"].tolist()

    estimates = pd.read_csv(folder / "estimates.csv").set_index(["judge", "group", "metric"])["value"].sort_index()
    women = scores[scores["group"] == "f"]
    for judge in ("lasso", "elastic-net", "stepwise", "sheet", "total", "old"):
        assert estimates[judge, "f", "auc"] == approx(roc_auc_score(women["outcome"], women[judge]))
    assert estimates["lasso", "f", "false_positive_rate"] == approx(
        (women["lasso"][women["outcome"] == 0] > 0.5).mean()
    )
    tests = pd.read_csv(folder / "tests.csv")
    assert len(tests) == 8
    for test in tests.itertuples():
        assert test.difference == approx(estimates[test.judge, "all", "auc"] - estimates[test.versus, "all", "auc"])

    chances = pd.read_csv(folder / "sheet.csv")
    on_sheet = scores["sheet"].map(chances.set_index("total")["probability"])
    for name, expected in (("lasso", scores["lasso"]), ("sheet", on_sheet)):
        laybench("model", "score", "items.csv", "--model", folder / f"{name}.json", "--out", name)
        risk = pd.read_csv(f"{name}/scored.csv")["risk"].to_numpy()[rows.index]
        listed = expected.notna()
        assert listed.sum() > 50 and risk[listed] == approx(expected[listed].to_numpy(), abs=1e-4)


def test_two_ways_to_set_the_penalty_are_refused(laybench, tmp_path):
    instrument().to_csv("items.csv", index=False)
    printed = laybench("model", "shorten", "items.csv", "--outcome", "y", "--items", 3, "--one-se", ok=False)
    assert "Give one of them" in printed and not (tmp_path / "results" / "shorten").exists()
