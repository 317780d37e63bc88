import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[3]


def test_the_documented_loop_runs_from_model_to_advice_to_report(laybench):
    Path("stimuli").mkdir()
    pd.read_csv(ROOT / "stimuli" / "defendants.csv", nrows=400).to_csv("stimuli/defendants.csv", index=False)
    section = (ROOT / "docs" / "models.md").read_text(encoding="utf-8").partition("## Use a model as advice")[2]
    for language, block in re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL):
        if language == "toml":
            Path("advised.toml").write_text(block, encoding="utf-8")
        else:
            for line in block.replace("--participants 50", "--participants 10").splitlines():
                laybench(*shlex.split(line.replace("laybench analyze", "laybench analyze --resamples 100"))[1:])

    scored = pd.read_csv("results/two-features/scored.csv")
    shown = scored[scored["id"].isin(pd.read_csv("exports/advised/data/description-cases_data.csv")["case"])]
    found = pd.read_csv("results/advised/estimates.csv").query("group == 'all' and method == 'pooled'")
    accuracy = found[found["metric"] == "accuracy"].set_index("judge")["value"]
    assert {"alone", "advised", "LR2", "COMPAS"} <= set(accuracy.index)
    assert accuracy["LR2"] == pytest.approx(((shown["risk"] >= 0.5) == shown["rearrested"]).mean())
