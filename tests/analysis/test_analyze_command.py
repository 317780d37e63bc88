from pathlib import Path

import pandas as pd
import pytest

from analysis.export.reader import read_export
from analysis.output import output_folder
from tests.analysis.exports import invent

RESULTS = Path("results/pilot")


def test_the_authors_release_gives_the_papers_36_estimates_and_12_p_values(laybench, reference_data):
    release = reference_data / "dressel-farid"
    laybench("import", "dressel-farid", release, "--out", "export")
    printed = laybench("analyze", "export", "--out", "out")
    assert "Accuracy (overall) 67.0% 66.5% 65.2%" in " ".join(printed.split())
    assert "Note:" not in printed
    for name, value, size in [("estimates", "value", 36), ("tests", "p", 12)]:
        expected = pd.read_csv(release / f"expected-{name}.csv")
        both = expected.merge(pd.read_csv(f"out/{name}.csv"), on=list(expected.columns[:4]), validate="1:1")
        assert len(both) == size
        assert both[(both[f"{value}_x"] - both[f"{value}_y"]).abs() > both["tolerance"]].to_dict("records") == []


@pytest.mark.parametrize("simulated", [True, False])
def test_every_output_says_whether_it_is_simulated(laybench, simulated):
    printed = laybench("analyze", invent().set(simulated=simulated).write(Path("export")))
    for text in (printed, (RESULTS / "report.html").read_text(), (RESULTS / "figures/figure-1.svg").read_text()):
        assert ("SIMULATED" in text) == simulated
    estimates, tests, people = (pd.read_csv(RESULTS / f"{name}.csv") for name in ("estimates", "tests", "participants"))
    assert list(estimates)[:7] == ["judge", "group", "metric", "method", "value", "low", "high"]
    assert list(tests)[:7] == ["test", "judge", "versus", "metric", "statistic", "df", "p"]
    assert ["simulated" in table for table in (estimates, tests, people)] == [simulated] * 3


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    ("who", "settings", "judges", "said"),
    [
        ("block == 0", {}, {"Tool"}, "plain has no valid finishers"),
        ("block == 0", {"scores": {}, "groups": []}, set(), "no risk score"),
        ("participant == 'told-2-0'", {}, {"told", "Tool"}, "fewer than two blocks"),
        ("condition == 'told'", {"groups": []}, {"told", "Tool"}, "fairness cannot be tested"),
    ],
)
def test_a_half_finished_study_gives_what_it_can_and_says_what_it_cannot(laybench, who, settings, judges, said):
    printed = laybench("analyze", invent().set(**settings).keep(who).write(Path("export")))
    estimates, page = pd.read_csv(RESULTS / "estimates.csv"), (RESULTS / "report.html").read_text()
    assert set(estimates["judge"]) == judges
    assert estimates["value"].notna().all() and pd.read_csv(RESULTS / "tests.csv")["p"].notna().all()
    assert said in printed and said in page
    assert "nan" not in printed


def test_the_same_seed_gives_the_same_files(laybench):
    def files(seed):
        laybench("analyze", "export", "--seed", seed)
        return {path.name: path.read_bytes() for path in RESULTS.rglob("*.*")}

    invent(target=2).write(Path("export"))
    first = files(1)
    assert files(1) == first
    assert files(2)["estimates.csv"] != first["estimates.csv"]


@pytest.mark.parametrize("out", ["exports/pilot", "exports"])
def test_results_never_replace_an_export(laybench, out):
    with output_folder(Path("exports")) as folder:
        invent().write(folder / "pilot")
    assert "holds an export" in laybench("analyze", "exports/pilot", "--out", out, ok=False)
    assert len(read_export("exports/pilot").participants) == 32


def test_a_studys_name_cannot_choose_another_folder(laybench):
    laybench("analyze", invent().set(study="../../pilot").write(Path("export")))
    assert (RESULTS / "report.html").exists()


@pytest.mark.parametrize(
    ("source", "cause"), [("exports/typo", "no such folder"), (".", "has no materials"), ("notes.txt", "is a file")]
)
def test_a_path_that_is_no_export_is_named(laybench, source, cause):
    Path("notes.txt").touch()
    assert cause in laybench("analyze", source, ok=False)
    assert not Path("results").exists()


@pytest.mark.parametrize("name", [[], ["recidivism"]])
def test_a_launched_study_is_analysed_from_the_database(laybench, name):
    laybench("launch", Path(__file__).parents[2] / "stimuli/recidivism.toml")
    assert "no-race has no valid finishers" in laybench("analyze", *name)
    assert set(pd.read_csv("results/recidivism/estimates.csv")["judge"]) == {"COMPAS"}
