import re
from pathlib import Path

import pandas as pd
import pytest

from analysis.crowds.report import build_report
from analysis.export.reader import read_export
from analysis.output import output_folder
from tests.analysis.exports import analysed, invent

RESULTS = Path("results/pilot")


def alone():
    """A study with few figures to draw."""
    return invent(conditions=["plain"], people=1).set(ordered=False)


def test_the_authors_release_gives_the_papers_36_estimates_and_12_p_values(laybench, reference_data):
    release = reference_data / "dressel-farid"
    laybench("import", "dressel-farid", release, "--out", "export")
    printed = laybench("analyze", "export", "--out", "out")
    assert "Accuracy (overall) 67.0% 66.5% 65.2%" in " ".join(printed.split())
    assert "Note:" not in printed
    assert pd.read_csv("out/estimates.csv").eval("low < value < high").all()
    fragile = pd.read_csv("out/robustness.csv").query("question == 'gap' and judge == 'no-race'").set_index("variant")
    assert fragile.loc[["paired", "blocks_ties_as_yes"], "p"].round(3).tolist() == [0.065, 0.062, 0.060, 0.012]
    assert fragile.loc[["paired", "blocks_ties_as_yes"], "changed"].tolist() == [1, 1, 1, 0]
    page = Path("out/report.html").read_text()
    assert "individuals were right 62.1% to 62.3% of the time, against 65.2% for COMPAS" in page
    assert "They gave 40,000 answers on 1,000 cases in 20 blocks" in page and "seed 2018" in page
    assert "SIMULATED" not in printed + page
    for name, value, size in [("estimates", "value", 36), ("tests", "p", 12)]:
        expected = pd.read_csv(release / f"expected-{name}.csv")
        both = expected.merge(pd.read_csv(f"out/{name}.csv"), on=list(expected.columns[:4]), validate="1:1")
        assert len(both) == size
        assert both[(both[f"{value}_x"] - both[f"{value}_y"]).abs() > both["tolerance"]].to_dict("records") == []


def test_every_output_says_that_it_is_simulated_and_keeps_clear_of_real_results(laybench):
    printed = laybench("analyze", alone().set(simulated=True).write(Path("export")), "--margin", 0.05)
    out = Path("results/pilot-simulated")
    for name in ("report.html", "figures/figure-1.svg", "tables/table-1.tex"):
        assert "SIMULATED" in (out / name).read_text()
    assert "SIMULATED" in printed and "margin of ±5.0 points" in printed
    estimates, tests = (pd.read_csv(out / f"{name}.csv") for name in ("estimates", "tests"))
    assert list(estimates)[:7] == ["judge", "group", "metric", "method", "value", "low", "high"]
    assert list(tests)[:7] == ["test", "judge", "versus", "metric", "statistic", "df", "p"]
    assert all("simulated" in pd.read_csv(path) for path in out.glob("*.csv"))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    ("who", "settings", "judges", "said"),
    [
        ("block == 0", {}, {"Tool"}, "plain has no valid finishers"),
        ("block == 0", {"scores": {}, "groups": []}, set(), "no risk score"),
        ("participant == 'told-2-0'", {}, {"told", "Tool"}, "fewer than two blocks"),
        ("participant in ['told-2-0', 'plain-1-0']", {"groups": []}, {"plain", "told", "Tool"}, "no case in common"),
    ],
)
def test_a_half_finished_study_gives_what_it_can_and_says_what_it_cannot(who, settings, judges, said):
    results = analysed(invent().set(**settings).keep(who))
    text = " ".join(str(part) for part in build_report(results).parts)
    assert set(results.estimates["judge"]) == judges
    assert results.estimates["value"].notna().all() and results.tests["p"].notna().all()
    assert said in text
    assert not re.search(r"\b(nan|inf)\b", text)


def test_the_same_seed_gives_the_same_files(laybench):
    def files(seed):
        laybench("analyze", "export", "--seed", seed, "--resamples", 100)
        return {path.name: path.read_bytes() for path in RESULTS.rglob("*.*")}

    alone().keep("block == 0").set(groups=[]).write(Path("export"))
    first = files(1)
    assert files(1) == first
    assert files(2)["estimates.csv"] != first["estimates.csv"]


@pytest.mark.parametrize(
    ("settings", "options", "cause"),
    [
        ({}, ["--margin", 5], "0.05 for 5 points"),
        ({}, ["--margin", "nan"], "fraction"),
        ({"kind": "x"}, [], "not a kind"),
    ],
)
def test_a_bad_margin_or_kind_is_named_and_nothing_is_written(laybench, settings, options, cause):
    assert cause in laybench("analyze", alone().set(**settings).write(Path("export")), *options, ok=False)
    assert not RESULTS.exists()


@pytest.mark.parametrize("out", ["exports/pilot", "exports"])
def test_results_never_replace_an_export(laybench, out):
    with output_folder(Path("exports")) as folder:
        invent().write(folder / "pilot")
    assert "holds an export" in laybench("analyze", "exports/pilot", "--out", out, ok=False)
    assert len(read_export("exports/pilot").participants) == 32


def test_a_studys_name_cannot_choose_another_folder(laybench):
    laybench("analyze", alone().keep("block == 0").set(study="../../pilot", scores={}).write(Path("export")))
    assert (RESULTS / "report.html").exists()


@pytest.mark.parametrize(
    ("source", "cause"), [("exports/typo", "no such folder"), (".", "has no materials"), ("notes.txt", "is a file")]
)
def test_a_path_that_is_no_export_is_named(laybench, source, cause):
    Path("notes.txt").touch()
    assert cause in laybench("analyze", source, ok=False)
    assert not Path("results").exists()


def test_a_launched_study_is_analysed_from_the_database(laybench):
    laybench("launch", Path(__file__).parents[2] / "stimuli/recidivism.toml")
    assert "no-race has no valid finishers" in laybench("analyze", "--resamples", 100)
    assert set(pd.read_csv("results/recidivism/estimates.csv")["judge"]) == {"COMPAS"}
