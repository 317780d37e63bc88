"""What a replicator or a maintainer brings that the gallery does not have."""

import re
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from analysis.errors import InputError
from tests.support.answer_types import study_of
from tests.support.studies import write_study
from webapp.judgments.content import Drawn
from webapp.participants import engine
from webapp.studies.file import find_study_file, freeze_file
from webapp.timeline.personas import Persona

ROOT = Path(__file__).parents[2]
IMPORTS = "from webapp.judgments.answers.rating import Rating\nfrom webapp.judgments.bonus import Value\n"
# The package is given one more folder before its own code runs, as if the new module were beside the others.
WITH_NEW_TYPE = """
import importlib.util, sys
spec = importlib.util.find_spec("webapp.judgments.answers")
spec.submodule_search_locations.append(sys.argv[1])
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])

from webapp.__main__ import main
sys.argv = ["laybench", "simulate", sys.argv[2], "--participants", "2", "--out", "export"]
main()
"""


@pytest.mark.parametrize(("yes", "no"), [("Yes", "No"), ("TRUE", "FALSE"), ("1", "0")])
def test_a_score_that_is_a_yes_or_no_needs_no_cutoff(tmp_path, yes, no):
    rows = "".join(f"case-{n},{20 + n},{'Red' if n < 4 else 'Blue'},{no if n % 3 else yes},{n % 2}\n" for n in range(8))
    table = f"id,age,team,score,happened\n{rows}"
    study = freeze_file(write_study(tmp_path, table, scores={"Tool": {"cutoff": None}}, trial={"advice": "before"}))
    part = study.part("plain")
    advised = {case.id for place, case in enumerate(study.cases) if part.advised(Drawn(place)).answer}
    assert advised == {"case-0", "case-3", "case-6"}


def test_new_starts_a_choice_from_an_outcome_of_texts(laybench):
    exits = ["North", "East", "South"]
    rows = "".join(f"{n},{n % 7},{exits[n % 3]},{exits[n % 2]}\n" for n in range(12))
    Path("mazes.csv").write_text(f"id,turns,exit,model\n{rows}")
    laybench("new", "mazes", "--table", "mazes.csv", "--score", "model", "--outcome", "exit")
    shown = laybench("check", "mazes.toml")
    assert "[East / North / South]" in shown
    assert "Algorithm has an accuracy of 33.3%" in shown


def test_new_does_not_take_a_yes_or_no_with_a_stray_value_for_a_choice(laybench):
    Path("loans.csv").write_text("id,income,repaid\n1,10,Yes\n2,20,No\n3,30,unknown\n")
    assert "is not yes or no" in laybench("new", "loans", "--table", "loans.csv", "--outcome", "repaid", ok=False)


def test_a_bot_answers_the_same_with_and_without_highlights():
    study = freeze_file(find_study_file("highlights"))

    def answers(condition):
        sitting = engine.begin(study, condition, study.cells()[0].block, Random(1))
        persona = Persona(1, "P1", Random(2))
        given = []
        while not sitting.is_over:
            for act in sitting.step.simulate(sitting, persona):
                engine.take(sitting, act.responses)
                given += act.responses
        return given

    marked = answers("marked-advised")
    assert len(marked) > 20
    assert marked == answers("plain-advised")
    assert marked != answers("marked-alone")


def test_the_type_of_answer_in_the_guide_needs_only_its_own_module(tmp_path):
    guide = (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8")
    example = re.search(r"(?s)```py\n(class Stars.*?)```", guide)[1]
    (tmp_path / "types").mkdir()
    (tmp_path / "types/stars.py").write_text(IMPORTS + example, encoding="utf-8")
    keys = study_of("rating", advice="after")
    keys["trial"]["answer"] = "stars"
    file = write_study(tmp_path / "study", **keys)
    subprocess.run([sys.executable, "-c", WITH_NEW_TYPE, tmp_path / "types", file], cwd=tmp_path, check=True)
    assert '"answer": "number"' in (tmp_path / "export/materials/analysis.json").read_text()
    assert "★" in (tmp_path / "export/materials/condition-plain.json").read_text(encoding="utf-8")


def test_a_variable_that_a_template_only_quotes_is_refused_as_unused(tmp_path):
    trial = {"variables": {"team_name": "Red"}, "question": "Will {{ 'team_name' }} win?"}
    with pytest.raises(InputError, match=r"variables\.team_name: This has no effect"):
        freeze_file(write_study(tmp_path, trial=trial))
