"""Factors, attributes, and the draw of each person's cases and order."""

from collections import Counter
from random import Random

import pandas as pd
import pytest

from tests.support.studies import SMALL, merged, write_study
from webapp.judgments.step import Trials
from webapp.participants import engine
from webapp.studies.checking import check_study
from webapp.studyfile.assets import Uploads

TABLE = "id,age,team,score,happened,set\n" + "".join(
    f"case-{n},{20 + n},{'Red' if n % 6 < 2 else 'Blue'},{n % 10},{1 - n % 2},{'train' if n < 4 else 'test'}\n"
    for n in range(24)
)
ONE = {"conditions": {"detailed": None}, "catch": None, "survey": None}
SOURCE = {"model": {"variables": {"who": "A tool"}}, "crowd": {"variables": {"who": "A crowd"}}}
TWO_PHASES = {"a": {"cases": 2}, "b": {}}


def checked(**changes):
    return check_study(merged(SMALL, changes), Uploads({"cases.csv": TABLE.encode()}))


def frozen(**changes):
    study, problems = checked(**changes)
    assert problems == []
    return study


def steps_of(study, seed=1, condition="plain", block="1"):
    timeline = engine.begin(study, condition, block, Random(seed)).timeline
    return {step.phase: step for step in timeline.steps if isinstance(step, Trials)}


def cases_of(study, step):
    return [study.cases[drawn.place] for drawn in step.cases]


def test_later_tables_override_earlier_ones():
    def sets(*names):
        return {"variables": dict.fromkeys(names, names[0])}

    study = frozen(
        trial={
            **sets("trial", "condition", "level", "phase", "own"),
            "question": "{{ trial }} {{ condition }} {{ level }} {{ phase }} {{ own }}?",
        },
        conditions={"plain": {**sets("condition", "level", "phase", "own"), "phases": {"a": sets("own")}}},
        factors={"f": {"x": sets("level", "phase", "own"), "y": {}}},
        phases={"a": {"cases": 2, **sets("phase", "own")}, "b": {}},
    )
    assert list(study.spec.conditions) == ["plain-x", "plain-y", "detailed-x", "detailed-y"]
    variables = study.part("plain-x", "a").rules.variables
    assert list(variables.values()) == ["trial", "condition", "level", "phase", "own"]
    assert study.part("plain-y", "b").rules.variables["own"] == "condition"


def test_attributes_are_even_within_a_person_and_stay_text():
    vignette = "{{ name }} is {{ age }} and {% if job == 'none' %}idle{% else %}a {{ job | upper }}{% endif %}."
    study = frozen(
        attributes={"name": ["Greg", "<b>*Jamal*"], "job": ["none", "cook", "vet"]},
        design={"block_size": 8},
        trial={"vignette": vignette, "question": "Will {{ name }} do it?"},
        **ONE,
    )
    for seed in range(10):
        trials = steps_of(study, seed)[""].cases
        assert len({drawn.levels for drawn in trials}) == 6
        assert sorted(Counter(drawn.levels[0] for drawn in trials).values()) == [4, 4]
        assert sorted(Counter(drawn.levels[1] for drawn in trials).values()) == [2, 3, 3]
    drawn = trials[0]._replace(levels=(1, 2))
    shown = study.part("plain").shown(drawn)
    assert shown.vignette == f"<p>&lt;b&gt;*Jamal* is {study.cases[drawn.place].facts['age']} and a VET.</p>"
    assert shown.question == "Will <b>*Jamal* do it?"


def test_printed_attributes_may_have_millions_of_combinations():
    attributes = {f"a{number}": list(range(10)) for number in range(8)}
    study = frozen(attributes=attributes, trial={"vignette": "".join(f"{{{{ {a} }}}}" for a in attributes)}, **ONE)
    drawn = steps_of(study)[""].cases[0]
    assert study.part("plain").shown(drawn).vignette == f"<p>{''.join(map(str, drawn.levels))}</p>"


@pytest.mark.parametrize("draw", ["blocks", "per_person"])
def test_balance_gives_equal_numbers_in_each_phase(draw):
    design = {"draw": draw, "block_size": 8, "balance": ["team", "happened"]}
    study = frozen(design=design, phases={"a": {"cases": 4}, "b": {}})
    for block in study.blocks:
        for seed in range(5):
            for step in steps_of(study, seed, block=block).values():
                pairs = Counter((case.group, case.facts["age"] % 2) for case in cases_of(study, step))
                assert list(pairs.values()) == [1, 1, 1, 1]


def test_a_fixed_order_runs_through_the_phases_and_a_skipped_phase_keeps_its_cases():
    skipping = {"detailed": {"phases": {"a": {"skip": True}}}}
    study = frozen(design={"block_size": 24, "order": "age"}, phases=TWO_PHASES, conditions=skipping)
    for condition, first in (("plain", 20), ("detailed", 22)):
        steps = steps_of(study, condition=condition).values()
        assert [case.facts["age"] for step in steps for case in cases_of(study, step)] == list(range(first, 44))
        assert sum(step.size for step in steps) == 44 - first + 1


def test_cases_that_are_kept_for_a_phase_appear_in_no_other():
    phases = {"training": {"cases": 4, "where": {"set": "train"}}, "test": {"cases": 10}}
    study = frozen(design={"block_size": None, "draw": "per_person"}, phases=phases)
    for seed in range(5):
        steps = steps_of(study, seed)
        assert sorted(case.facts["age"] for case in cases_of(study, steps["training"])) == [20, 21, 22, 23]
        assert min(case.facts["age"] for case in cases_of(study, steps["test"])) >= 24


def test_cases_and_orders_are_covered_evenly_despite_drop_outs(site):
    design = {"draw": "per_person", "block_size": 6, "counterbalance": ["a", "b"]}
    site.launch(table=TABLE, design=design, phases=TWO_PHASES, trial={"target": 8}, **ONE)

    def finish(*people):
        for person in people:
            person.answer_all()
            person.answer_all()

    withdrawer, silent, *stayers = (site.enter() for _ in range(4))
    finish(withdrawer, *stayers)
    withdrawer.post("/withdraw")
    silent.answer_all(limit=1)
    site.wait(minutes=11)
    finish(*[site.enter() for _ in range(6)])
    export = site.export()
    valid = export["participants"][export["participants"]["exclusion"].isna()]
    answers = export["answers"][export["answers"]["participant"].isin(valid["participant"])]
    assert answers["case"].value_counts().tolist() == [2] * 24
    assert valid["phase_order"].value_counts().to_dict() == {"a b": 4, "b a": 4}
    shown = answers.groupby("participant")["phase"].agg(lambda phases: " ".join(phases.unique()))
    assert shown.tolist() == valid["phase_order"].tolist()


def test_a_design_with_every_part_is_simulated_to_an_export(laybench, tmp_path):
    file = write_study(
        tmp_path / "study",
        table=TABLE,
        conditions=None,
        factors={"source": SOURCE},
        attributes={"name": ["Greg", "=Jamal"]},
        design={"draw": "per_person", "block_size": 12},
        trial={"vignette": "{{ who }} rated {{ name }}, {{ age }}.", "target": 3},
        phases={"record": {"cases": 2, "watch": True}, "try": {"cases": 2}, "test": {"choose_paid": True}},
        survey=[{"name": "trust", "text": "Trust?", "options": ["Yes", "No"], "after": "try", "required": True}],
    )
    laybench("simulate", file, "--out", "export")
    answers = pd.read_csv("export/data/description-answers_data.csv").query("is_catch == 0")
    people = pd.read_csv("export/data/description-participants_data.csv").query("status == 'finished'")
    assert set(answers["attribute_name"]) == {"Greg", "'=Jamal"}
    assert set(answers["phase"]) == {"try", "test"}
    assert (answers["factor_source"] == answers["condition"]).all()
    assert set(people["factor_source"]) == {"model", "crowd"}
    assert people[["survey_trust", "survey_chose_advice_test"]].notna().all(axis=None)


def asked(**keys):
    return [{"name": "why", "text": "Why?", "type": "text", **keys}]


BRIER = {"answer": "probability", "bonus": {"rule": "brier", "amount": 1}}
MISTAKES = [
    ({"phases": {"a": {}, "b": {}}}, "phases.b.cases", "Only one phase can take the rest"),
    ({"phases": {"a": {"cases": 4}, "b": {}}}, "phases.b.cases", "leave no case"),
    ({"phases": {"a": {"cases": 3}, "b": {"cases": 3}}}, "phases.b.cases", "needs 6 cases of the 4"),
    ({"phases": {"a": {"cases": 3}}}, "design.block_size", "block_size = 3"),
    ({"phases": {"a": {}, "b": {"cases": "aa"}}}, "phases.b.cases", '"a"'),
    ({"phases": {"a": {"advise": "before"}}}, "phases.a.advise", '"advice"'),
    ({"phases": {"a": {"target": 3}}}, "phases.a.target", "Move it"),
    ({"phases": {"a": {"skip": True}}}, "phases.a", "Every condition skips"),
    ({"phases": {"a": {"cases": 2}, "b": {"watch": True}}}, "phases.b.watch", "Nothing would be answered"),
    ({"phases": {"a": {"cases": 2, "watch": True, "feedback": False}, "b": {}}}, "phases.a.feedback", "Nobody answers"),
    ({"phases": {"a": {"choose_paid": True, "bonus": {"rule": "none"}}}}, "phases.a.choose_paid", "no bonus"),
    ({"phases": {"a": {"choose_paid": True, **BRIER}}}, "phases.a.choose_paid", "advice that is a probability"),
    ({"phases": {"a": {"where": {"set": "trian"}}}}, "phases.a.where", '"train"'),
    ({"phases": {"a": {"words": {"debrief_title": "Bye"}}}}, "phases.a.words.debrief_title", "Move them"),
    ({"phases": {"a": {"vignette": "{{ agee }}"}}, "conditions": None}, "phases.a.vignette", '"age"'),
    ({"phases": {"a": {"vignette": "{{ age }}"}}}, "conditions.detailed.vignette", "always replaced"),
    ({"phases": {"a": 3}}, "phases.a", "should be a table"),
    ({"conditions": {"plain": {"phases": {"a": {}}}}}, "conditions.plain.phases.a", "[phases.a]"),
    ({"conditions": {"plain": {"words": {"consent_title": "Hi"}}}}, "conditions.plain.words.consent_title", "[words]"),
    ({"factors": {"f": {"x": {}}}}, "factors.f", "two or more levels"),
    ({"factors": {"f": {"x": {"feedback": 7}, "y": {}}}}, "factors.f.x.feedback", "true or false"),
    ({"factors": {name: {"x": {}, "y": {}} for name in "abcde"}}, "factors", "64 conditions"),
    ({"attributes": {"name": ["Greg", "Jamal"]}}, "attributes.name", "No trial shows"),
    ({"attributes": {"age": [20, 30]}}, "attributes.age", "Rename"),
    ({"attributes": {"x": ["a", "b"]}, "trial": {"question": "{{ x == 'c' }}"}}, "attributes.x", "not one of its"),
    ({"design": {"draw": "per_person", "block_size": None}}, "design.draw", "block_size = 50"),
    ({"design": {"draw": "per_person", "stratify": ["team"]}}, "design.stratify", "no effect"),
    ({"design": {"draw": "per_person", "block_size": 5, "balance": ["team"]}}, "design.block_size", "Try 6"),
    ({"design": {"balance": ["team"], "sample": 20}}, "design", "10 cases with team Red, and there are 8"),
    ({"design": {"order": "team"}}, "design.order", "number"),
    ({"design": {"counterbalance": ["a"]}, "phases": TWO_PHASES}, "design.counterbalance", "two or more"),
    ({"survey": asked(after="test")}, "survey[1].after", "consent"),
    ({"survey": asked(conditions=["plane"])}, "survey[1]", '"plain"'),
]


@pytest.mark.parametrize(("changes", "place", "remedy"), MISTAKES, ids=[mistake[1] for mistake in MISTAKES])
def test_a_mistake_is_refused_where_it_is_written(changes, place, remedy):
    problems = checked(**changes).problems
    assert [problem for problem in problems if problem.place == place and remedy in problem.message], problems
