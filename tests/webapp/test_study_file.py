"""`new` and `check`, and the draw of cases."""

import re
from collections import Counter
from pathlib import Path

import pytest

from tests.support.studies import CASES, write_study
from webapp.studies.file import bundled_studies, freeze_file

POOL = "id,age,team,score,happened\n" + "".join(
    f"c{n},{20 + n % 50},{'Blue' if n % 4 else 'Red'},{n % 10},{int(n % 3 == 0)}\n" for n in range(400)
)


@pytest.fixture
def problems(laybench, tmp_path):
    def check(**changes):
        return laybench("check", write_study(tmp_path, **changes), ok=False)

    return check


def test_check_lists_every_fault_of_shape_at_once_and_looks_no_further(problems):
    output = problems(
        trial={"feedbak": False, "question": None, "qestion": "So?", "vignette": "{{ teem }}"},
        conditions={"plain": {"advice": "afterwards"}},
    )
    for expected in [
        'trial.feedbak: There is no such key here. Did you mean "feedback"?',
        'trial.qestion: There is no such key here. Did you mean "question"?',
        'conditions.plain.advice: "afterwards" is not an option. Use "none", "before", "after", ',
        "has 3 problems",
    ]:
        assert expected in output


def test_check_lists_every_bad_reference_at_once_with_its_place_and_remedy(problems):
    output = problems(
        table=CASES.replace("case-2,22", "case-2,").replace("case-5,25", "case-5,"),
        trial={"vignette": "{{ age }} {{ teem }} {{ happened }}"},
        scores={"Tool": {"column": "scor"}},
        design={"block_size": 3},
        words={"nxt": "On", "payment_base": "You get $9."},
    )
    for expected in [
        "design: 8 cases do not divide into blocks of 3. Try block_size = 2 or sample = 6.",
        'trial.vignette: "teem" is not a column of',
        'trial.vignette: This shows the outcome, "happened"',
        'cases.csv, lines 4, 7: The cell in "age" is empty',
        'has no column "scor". Did you mean "score"?',
        'words.nxt: There is no such word. Did you mean "next"?',
        "words.payment_base: Keep {amount}",
        "has 7 problems",
    ]:
        assert expected in output
    assert not Path("instance").exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"trial": {"bonus": {"above": 65}}}, 'trial.bonus.above: "65" should be a share below 1'),
        ({"trial": {"bonus": {"rule": "each"}}}, '"each" is not an option. Use one of "none", "threshold"'),
        ({"conditions": {"plain": {"bonus": {"rule": "brier", "amount": 1}}}}, "scores probabilities"),
        ({"trial": {"advice": "before", "advice_score": "Tol"}}, 'Did you mean "Tool"'),
        ({"trial": {"advice": "before"}, "scores": None}, "Advice needs a score"),
        ({"trial": {"scale": {"points": [0, 0.5, 1]}}}, "in percent"),
        ({"trial": {"image": "{{ id }}.png"}}, "There is no image"),
        ({"trial": {"image": "cases.csv"}}, "not an image that browsers show"),
        ({"trial": {"vignette": "{% for x in age %}{% endfor %}"}}, "only {{ }}, filters and {% if %}"),
        ({"trial": {"vignette": "{{ age.__class__ }}"}}, "trial.vignette"),
        ({"trial": {"title": "Late"}}, "belongs at the top"),
        ({"scores": {"Tool": {"cutoff": 50}}}, "runs from 1 to 8"),
        ({"cases": {"groups": ["Red", "Bleu"]}}, 'Did you mean "Blue"'),
        ({"cases": {"leave_out": {"team": ["Rde"]}}}, 'No row has "rde"'),
        ({"cases": {"table": "gone.csv"}}, "Could not read"),
        ({"design": {"block_column": "team"}}, "remove block_size"),
        ({"design": {"base_rate": 0.75}}, "needs 6 with the outcome yes, and there are 4"),
        ({"survey": [{"name": "a", "text": "A?", "type": "scale"}]}, "survey[1]: A scale needs"),
        ({"comprehension": [{"text": "A?", "options": ["Up", "Down"], "answer": "up"}]}, 'Did you mean "Up"'),
    ],
)
def test_a_mistake_is_named(problems, changes, message):
    assert message in problems(**changes)


@pytest.mark.parametrize("cells", [("guilty", "cleared"), ("2014-03-{n}", "")])
def test_a_column_that_gives_the_outcome_away_is_refused(problems, cells):
    header, *rows = CASES.splitlines()
    table = "\n".join([f"{header},later", *(f"{row},{cells[n % 2].format(n=n)}" for n, row in enumerate(rows))])
    assert '"later" gives the outcome away' in problems(table=table, trial={"vignette": "{{ later | default('') }}"})


def test_check_shows_a_trial_of_each_condition_the_accuracy_and_the_cost(laybench, tmp_path):
    output = laybench("check", write_study(tmp_path))
    assert re.search(r"Condition plain.*\n(.*\n)+ +This person is \d+\.\n(.*\n)+  \+ This person .*team\.", output)
    assert "Tool, saying yes from 5 up, has an accuracy of 50.0%" in output
    assert "8 valid participants: $8.00 in base pay, and $48.00 if all" in output


def test_a_table_saved_another_way_gives_the_same_study(tmp_path):
    clean = freeze_file(write_study(tmp_path))
    header, *rows = CASES.replace(",", ";").replace(";1\n", ";Yes\n").replace(";0\n", ";no\n").splitlines()
    messy = "\r".join(["\ufeffOur cases;;;;", "", header.upper(), *reversed(rows), ";;;;"])
    assert freeze_file(write_study(tmp_path, messy)) == clean


def test_cells_stay_text_in_the_vignette_and_the_question(tmp_path):
    table = CASES.replace("Red", "<i>*Red*</i> {{ 7 }}")
    changes = {"cases": {"groups": None}, "trial": {"question": "{{ team }}?"}}
    content = freeze_file(write_study(tmp_path, table, **changes)).content["detailed"]
    assert any("&lt;i&gt;*Red*&lt;/i&gt; {{ 7 }}" in vignette for vignette in content.vignettes)
    assert set(content.questions) == {"<i>*Red*</i> {{ 7 }}?", "Blue?"}


def test_each_block_keeps_the_base_rate_and_the_strata(tmp_path):
    design = {"sample": 200, "block_size": 40, "base_rate": 0.1, "stratify": ["team"]}
    study = freeze_file(write_study(tmp_path, POOL, design=design))
    for block in study.blocks.values():
        assert sum(study.content["plain"].outcomes[index] for index in block) == 4
        assert Counter(study.cases[index].group for index in block) == {"Red": 10, "Blue": 30}
    assert len(study.blocks) == 5 and len({case.id for case in study.cases}) == 200


def test_blocks_given_in_the_table_may_differ_in_size(tmp_path):
    study = freeze_file(write_study(tmp_path, POOL, design={"block_size": None, "block_column": "team"}))
    assert {name: len(block) for name, block in study.blocks.items()} == {"Red": 100, "Blue": 300}
    assert study.bonus_terms("plain").endswith("more than 50% of your predictions are right.")


@pytest.mark.parametrize("bundled", ["advice", "seedlings"])
def test_new_copies_a_bundled_study_with_its_files_and_overwrites_nothing(laybench, bundled):
    laybench("new", "mine", "--from", bundled, "--words", "--out", "studies")
    copy, original = freeze_file(Path("studies/mine.toml")), freeze_file(bundled_studies()[bundled])
    assert copy.spec.name == "mine" and (copy.content, copy.words) == (original.content, original.words)
    assert "left alone" in laybench("new", "mine", "--out", "studies", ok=False)


def test_new_builds_a_launchable_study_around_a_table(laybench):
    rows = (
        f"{n:03};{n % 7},5;{'' if n == 9 else 'Rent'};{n % 3 % 2};{['no', 'yes', 'no', ''][n % 4]}" for n in range(131)
    )
    Path("my loans.csv").write_text("\n".join(["Loan ID;Income (k€);Home;Insured;Went bad", *rows]), encoding="cp1252")
    new = ["new", "loans", "--table", "my loans.csv"]
    assert "--encoding" in laybench(*new, ok=False)
    assert "It could be Insured, Went bad" in laybench(*new, "--encoding", "cp1252", ok=False)
    laybench(*new, "--encoding", "cp1252", "--outcome", "went_bad")
    assert re.search(r"Income \(k€\): \d\.5\n", laybench("check", "loans"))
    assert "Launched loans" in laybench("launch", "loans.toml")


@pytest.mark.parametrize("name", ["probabilities", "advice", "seedlings"])
def test_each_bundled_study_is_simulated_through_to_a_report(laybench, name):
    laybench("simulate", name, "--participants", 30, "--out", "export")
    laybench("analyze", "export", "--out", "results")
    report = Path("results/report.html").read_text()
    assert "simulated" in report.lower() and ("reliance" if name == "advice" else "Brier") in report


def test_the_authors_own_study_can_be_launched(laybench, reference_data):
    assert "without a description: 16" in laybench("import", "dressel-farid", reference_data / "dressel-farid")
    output = laybench("check", "exports/dressel-farid/study/dressel-farid.toml")
    assert "Cases: 1,000. Blocks: 20, of 50" in output and "accuracy of 65.2%" in output
    vignettes = freeze_file(Path("exports/dressel-farid/study/dressel-farid.toml")).content["race"].vignettes
    assert sum("About the charge" in text for text in vignettes) == 984
    assert any("“legal efficacy”." in text for text in vignettes)
