"""Hypotheses in the study file: checked against the design, frozen at the first consent, and reported as declared."""

import json

import pytest

import laybench
from analysis.errors import InputError
from tests.support.studies import write_study
from webapp.participants.pilot import end_pilot

ARMS = {"condition": ["detailed", "plain"]}
ACCURACY = {"measure": "correct", "compare": ARMS}


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


@pytest.mark.parametrize(
    ("hypothesis", "message"),
    [
        ({"compare": {"condition": ["detialed", "plain"]}}, 'not a level of condition. Did you mean "detailed"'),
        ({"compare": {"conditon": ["detailed", "plain"]}}, 'not a column .* Did you mean "condition"'),
        ({"measure": "switched_to_advice"}, "switched_to_advice needs a first answer"),
        ({"measure": "brier"}, "brier needs a stated probability"),
        ({"measure": "ask_confidence"}, 'No question gives "ask_confidence"'),
        ({"compare": {"stage": [2, 1]}}, 'a second stage needs advice = "after"'),
        ({"compare": {"judge": ["people", "advice"]}}, "no advice is given there"),
        ({"measure": "seconds", "compare": {"judge": ["people", "advice"]}}, "only people have seconds"),
        ({"where": {"phase": "test"}}, '"phase" is not a column'),
        ({"expect": "equivalent"}, "needs a margin"),
        ({"meassure": "correct"}, "no such key"),
    ],
)
def test_check_refuses_a_hypothesis_that_the_design_cannot_test(tmp_path, monkeypatch, hypothesis, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=f"hypotheses.main.*{message}"):
        laybench.check(write_study(tmp_path, hypotheses={"main": ACCURACY | hypothesis}))


def test_check_refuses_a_hypothesis_about_a_phase_that_is_not_analysed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    phases = {"training": {"cases": 2, "analysed": False}, "test": {}}
    hypothesis = {"measure": "correct", "compare": {"phase": ["test", "training"]}}
    with pytest.raises(InputError, match="no phase is analysed where phase is training"):
        laybench.check(write_study(tmp_path, phases=phases, hypotheses={"main": hypothesis}))


def test_hypotheses_are_frozen_at_the_first_consent_and_freed_by_ending_a_pilot(site):
    site.launch(hypotheses={"main": ACCURACY | {"expect": "lower"}})
    site.launch(hypotheses={"main": ACCURACY})
    site.enter()
    for changed in [{"main": ACCURACY | {"expect": "higher"}}, {"main": ACCURACY, "late": ACCURACY}, None]:
        assert "hypotheses: " in site.launch(hypotheses=changed, ok=False)
    site.export()
    assert json.loads((site.folder / "export/materials/analysis.json").read_text())["hypotheses"] == {"main": ACCURACY}
    study = site.study
    with site.app.app_context():
        end_pilot(study)
    site.launch(hypotheses={"other": ACCURACY})
    assert list(site.study.frozen.spec.hypotheses) == ["other"]


def test_a_hypothesis_may_name_a_column_of_the_cases_that_no_text_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = write_study(tmp_path, hypotheses={"main": {"measure": "says_yes", "compare": {"size": ["big", "small"]}}})
    header, *rows = (tmp_path / "cases.csv").read_text().splitlines()
    sized = [f"{row},{'big' if number % 3 else 'small'}" for number, row in enumerate(rows)]
    (tmp_path / "cases.csv").write_text("\n".join([f"{header},size", *sized]))
    simulated = laybench.simulate(path)
    assert set(simulated.cases["size"]) == {"big", "small"}
    [row] = laybench.analyze(simulated).hypotheses.itertuples()
    assert row.declared == 1
    assert row.se > 0


def test_a_factor_that_is_named_without_its_prefix_gets_the_name_to_write(tmp_path):
    factors = {"told": {"yes": {}, "no": {"feedback": False}}}
    hypothesis = {"measure": "correct", "compare": {"told": ["yes", "no"]}}
    with pytest.raises(InputError, match='Write "factor_told"'):
        laybench.check(write_study(tmp_path, factors=factors, hypotheses={"main": hypothesis}))
