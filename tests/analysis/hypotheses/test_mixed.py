import io
import shutil
import subprocess

import pandas as pd
import pytest

import laybench
from analysis.export.format import Condition
from analysis.hypotheses import mixed
from analysis.hypotheses.measures import MEASURES
from analysis.hypotheses.r_script import SCRIPT
from tests.analysis.exports import invent
from tests.analysis.hypotheses.studies import design
from tests.conftest import missing

ARMS = {"condition": ["told", "plain"]}
HYPOTHESES = {
    **{name: {"measure": name, "compare": ARMS} for name in MEASURES.keys() - {"requested", "delegated"}},
    'a "name" \\ with é': {"measure": "says_yes", "compare": ARMS, "by": {"group": ["North", "south"]}},
    "judge": {"measure": "correct", "compare": {"judge": ["told", "Tool"]}},
    "forecast": {"measure": "absolute_error", "compare": {"judge": ["people", "Model"]}},
    "stage": {"measure": "brier", "compare": {"stage": [2, 1]}, "where": {"outcome": "yes"}},
    "last": {"measure": "ask_sure", "compare": {"phase": ["views", "breeds"]}, "last": 5},
    "option": {"measure": "agrees_with_advice", "compare": {"outcome": ["pug", ["7", "=collie"]]}},
}


def refit_in_r(export, hypotheses, folder):
    if not mixed.is_installed():
        missing("GPBoost is not installed.")
    if not shutil.which("Rscript"):
        missing("R and lme4 are not installed.")
    result = laybench.analyze(export, hypotheses=hypotheses, resamples=100)
    result.report.parts.clear()  # no figures need be drawn
    result.write(folder)
    run = subprocess.run(["Rscript", folder / SCRIPT, export], capture_output=True, encoding="utf-8", check=False)
    assert run.returncode == 0, run.stderr
    ours = result.mixed_models.set_index("hypothesis")
    ours["trials"] = result.hypothesis_means.groupby("hypothesis")["trials"].sum()
    return ours, pd.read_csv(io.StringIO(run.stdout), index_col="hypothesis")


def test_the_r_script_refits_every_measure_from_the_export_and_lme4_agrees(tmp_path):
    ours, theirs = refit_in_r(design()[0].write(tmp_path / "export"), HYPOTHESES, tmp_path / "my results")
    assert ours["trials"].to_dict() == theirs["trials"].to_dict()
    assert ours["family"].to_dict() == theirs["family"].to_dict()
    assert (ours["estimate"] / ours["se"]).to_dict() == pytest.approx(
        (theirs["estimate"] / ours["se"]).to_dict(), abs=0.1
    )
    ratios = ours["se"] / theirs["se"]
    assert ratios[ours["family"] == "linear"].tolist() == pytest.approx(
        [1] * (ours["family"] == "linear").sum(), abs=0.005
    )
    assert ratios.between(0.88, 1.05).all()  # glmer's also allow for the variances, which matters in few trials


def test_the_r_script_takes_advice_from_its_score_where_the_export_has_no_column(tmp_path):
    advised = Condition(advice="before", advice_score="Tool")
    export = invent(blocks=2).set(conditions={"plain": advised, "told": advised}).write(tmp_path / "export")
    ours, theirs = refit_in_r(export, {"agree": {"measure": "agrees_with_advice", "compare": ARMS}}, tmp_path / "out")
    assert ours["estimate"].item() == pytest.approx(theirs["estimate"].item(), abs=0.005)


def test_without_gpboost_the_hypotheses_are_still_tested(tmp_path, monkeypatch):
    monkeypatch.setattr(mixed, "is_installed", lambda: False)
    export = invent(blocks=1).write(tmp_path / "export")
    result = laybench.analyze(export, hypotheses={"gap": {"measure": "correct", "compare": ARMS}}, resamples=100)
    assert result.hypotheses["p"].notna().all()
    assert "mixed-models" not in result.tables
