"""Invented cases, whose outcome depends on age, priors and charge."""

import numpy as np
import pandas as pd

from analysis.models.cases import load_cases
from analysis.models.columns import Columns
from analysis.tables import read_table_bytes


def people(rows=400, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "id": np.arange(1, rows + 1),
            "age": random.integers(18, 70, rows),
            "priors": random.poisson(3, rows),
            "noise": random.normal(size=rows).round(4),
            "charge": random.choice(["theft", "drugs", "battery"], rows, p=[0.5, 0.3, 0.2]),
            "race": random.choice(["Black", "White"], rows),
        }
    )
    odds = -0.05 * (frame["age"] - 40) + 0.5 * (frame["priors"] - 3) + (frame["charge"] == "drugs") - 0.5
    return frame.assign(
        old_score=frame["priors"] + random.integers(0, 6, rows), y=1 * (random.logistic(size=rows) < odds)
    )


def as_table(frame, name="cases.csv"):
    return read_table_bytes(frame.to_csv(index=False).encode(), name)


def as_cases(frame, **columns):
    return load_cases(as_table(frame), Columns(outcomes=["y"], **columns))
