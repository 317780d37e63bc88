"""Small invented studies, which a test can change before it writes them as an export."""

from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from analysis.crowds import analyze
from analysis.crowds.report.findings import findings
from analysis.export.format import ANSWER_COLUMNS, PARTICIPANT_COLUMNS, Condition, Score, Settings
from analysis.export.reader import read_export
from analysis.export.writer import DataTable, write_export


@dataclass
class Study:
    settings: Settings
    cases: pd.DataFrame
    participants: pd.DataFrame
    answers: pd.DataFrame

    def set(self, **settings):
        self.settings = replace(self.settings, **settings)
        return self

    def keep(self, query):
        self.participants = self.participants.query(query)
        self.answers = self.answers[self.answers["participant"].isin(self.participants["participant"])]
        return self

    def write(self, folder):
        folder.mkdir()
        tables = []
        for name in ("cases", "participants", "answers"):
            frame = getattr(self, name)
            rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
            tables.append(DataTable(name, dict.fromkeys(frame.columns, "A column."), rows))
        write_export(folder, settings=self.settings, description="Invented.", tables=tables)
        return folder


def exported(study):
    with TemporaryDirectory() as folder:
        return read_export(study.write(Path(folder, "export")))


def analysed(study, **options):
    return analyze(exported(study), **{"resamples": 200} | options)


def said(results):
    """The findings, as one text."""
    return " ".join(sentence for part in findings(results) for sentence in getattr(part, "sentences", []))


def invent(*, conditions=("plain", "told"), groups=("North", "South"), blocks=4, size=24, people=4, target=4):
    """Everyone finishes, and passes one catch trial. Participants are named CONDITION-BLOCK-NUMBER."""
    random = np.random.default_rng(7)
    total = blocks * size
    outcome = random.integers(0, 2, total)
    cases = pd.DataFrame(
        {
            "case": [f"c{number}" for number in range(total)],
            "block": np.repeat(np.arange(blocks) + 1, size),
            "group": random.choice([*groups, "Elsewhere"], total, p=[0.9 / len(groups)] * len(groups) + [0.1]),
            "outcome": outcome,
            "decile": random.integers(1, 9, total) + 2 * outcome,
        }
    )
    participants, answers = [], []
    for condition, block, number in product(conditions, range(1, blocks + 1), range(people)):
        who = f"{condition}-{block}-{number}", condition, block
        shown = cases[cases["block"] == block]
        correct = (random.random(size) < 0.62).astype(int).tolist()
        participants.append((*who, "finished", "", sum(correct) / size))
        answers.append((*who, 1, 1, "catch-1", 1, 1, None, 1, 1, 900))
        for position, (case, truth, right) in enumerate(zip(shown["case"], shown["outcome"], correct, strict=True), 2):
            answers.append((*who, position, 1, case, 0, truth if right else 1 - truth, None, truth, right, 1500))
    settings = Settings(
        study="pilot",
        title="A pilot",
        conditions=dict.fromkeys(conditions, Condition(target=target)),
        scores={"Tool": Score(column="decile", cutoff=5)},
        groups=list(groups),
    )
    return Study(
        settings,
        cases,
        pd.DataFrame(participants, columns=list(PARTICIPANT_COLUMNS)),
        pd.DataFrame(answers, columns=list(ANSWER_COLUMNS)),
    )
