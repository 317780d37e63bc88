"""Any combination of keys is refused with a place and a remedy, or runs to an export of what was shown and promised."""

import re
from collections import defaultdict
from random import Random
from types import SimpleNamespace

import pandas as pd
import pytest

import laybench
from tests.support.random_studies import CASES, TABLE, random_study
from webapp.database import read
from webapp.judgments.screen import TrialScreen
from webapp.participants import engine, records
from webapp.simulation import bot
from webapp.studies.checking import check_study
from webapp.studyfile.assets import Uploads

SEEDS = range(40)
BY_ID = {case["id"]: case for case in CASES}
REMEDY = re.compile(
    r"\b(Add|Ask|Choose|Did you mean|Give|Lower|Move|Name|Put|Remove|Say|Set|Try|Use|Write|remove|set)\b"
)


def checked(seed):
    keys = random_study(Random(seed))
    return keys, *check_study(keys, Uploads({"cases.csv": TABLE.encode()}))


@pytest.fixture
def seen(monkeypatch):
    """By participant, each screen that a bot responded to: the screen, its text, and the response."""
    found = defaultdict(list)

    def watched(sitting, responses):
        with read() as connection:
            participant = records.by_token(connection, sitting.token)
        screen = engine.screen(sitting)
        text = "\n".join(block.plain for block in screen.blocks())
        found[records.code(participant.id)].append((screen, text, responses[0]))
        return engine.accept(sitting, responses)

    monkeypatch.setattr(bot, "engine", SimpleNamespace(accept=watched))
    return found


def test_the_combinations_are_neither_all_refused_nor_all_accepted():
    accepted = sum(checked(seed)[1] is not None for seed in SEEDS)
    assert len(SEEDS) * 0.5 < accepted < len(SEEDS) * 0.9


@pytest.mark.parametrize("seed", SEEDS)
def test_a_file_is_refused_or_runs_to_an_export_of_what_was_shown_and_promised(seed, seen):
    keys, study, problems = checked(seed)
    for place, message in problems:
        assert re.match(r"\w+", place)[0] in keys
        assert REMEDY.search(message), message
    if study is None:
        return
    export = laybench.simulate(study, participants=3, seed=seed)
    assert len(export.participants) == 3
    for person in export.participants.itertuples():
        rows = export.answers[export.answers["participant"] == person.participant]
        rows = rows.reindex(columns=rows.columns.union(["phase", "advice", "delegated", "timed_out", "probability"]))
        rows = rows.assign(phase=rows["phase"].astype(object).fillna(""))
        for row in rows.itertuples():
            assert_row_is_as_shown(row, study.part(person.condition, row.phase).rules, keys, seen[person.participant])
        if person.status == "finished":
            assert_all_was_asked_and_paid(person, rows, study, keys, seen[person.participant])


def assert_row_is_as_shown(row, rules, keys, seen):
    own = [each for each in seen if isinstance(each[0], TrialScreen) and each[0].position == row.position]
    screen, text, response = [each for each in own if each[0].stage == row.stage and not each[0].is_asking][-1]
    case = BY_ID[row.case]
    assert f"About {row.case}." in text
    assert screen.question == f"In {row.phase or 'none'}?"
    if "attributes" in keys:
        assert f"Pet: {row.attribute_pet}." in text
    assert row.outcome == case[rules.outcome] if rules.outcome else pd.isna(row.outcome)
    score = case[keys["scores"]["Tool"]["column"]]
    if "Advice on" in text:
        assert f"Advice on {row.case} is ({score})." in text
        assert rules.advice not in ("none", "delegate")
        assert row.stage == rules.stages
    if pd.isna(row.advice):
        assert "Advice on" not in text
    else:
        assert row.advice in (score, score >= 0.5 if rules.is_yes_or_no else score)
        assert screen.advice or row.delegated == 1
    if row.timed_out == 1:
        assert pd.isna(row.answer)
    elif row.delegated != 1 and rules.answer in ("yes_no", "both"):
        assert row.answer == (response.answer == "yes")


def assert_all_was_asked_and_paid(person, rows, study, keys, seen):
    """The bonus is worked out again here, from the export and from the sums in the first page of instructions."""
    promise = next(text for screen, text, _ in seen if screen.template == "instructions.html")
    earned = 0
    for name, rules in study.spec.parts(person.condition).items():
        final = rows[rows["phase"] == name.phase].sort_values("stage").drop_duplicates("position", keep="last")
        assert final["case"].is_unique
        assert len(final) in ({0} if rules.is_watched else study.sizes(*name))
        if rules.bonus.rule == "none":
            continue
        score = final["case"].map(lambda case: BY_ID[case][keys["scores"]["Tool"]["column"]])
        advised = (score >= 0.5).astype(int) if rules.is_yes_or_no else score
        if getattr(person, f"survey_chose_advice_{name.phase}", 0) == 1:
            final = final.assign(answer=advised, probability=score)
        terms = rules.bonus.model_dump()
        amount = float(terms.get("amount") or terms.get("correct") or terms["each"])
        assert f"${amount:.2f}" in promise
        earned += amount * 100 * share_earned(terms, final, advised)
    assert person.bonus_cents == pytest.approx(earned, abs=1.01)  # each phase is rounded to a cent


def share_earned(terms, final, advised):
    right = final["answer"] == final["outcome"]
    match terms["rule"]:
        case "threshold":
            return right.mean() > float(terms["above"])
        case "per_answer":
            return right.sum()
        case "agreement":
            return (final["answer"] == advised).sum()
        case "brier":
            return (1 - (final["probability"] - final["outcome"]) ** 2).fillna(0).mean()
        case "closeness":
            return (
                (1 - (final["answer"] - final["outcome"]).abs() / float(terms["within"])).clip(lower=0).fillna(0).mean()
            )
