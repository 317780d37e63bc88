"""Does a plan hold? Compare it with the rate at which new studies, from a known world, reject.

python benchmarks/power.py [STUDIES]
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))

from analysis.inference import ALPHA, equivalence, t_test
from analysis.power import plan
from analysis.progress import track
from tests.analysis.pilots import as_export, draw, gaps

BLOCKS, PEOPLE, MARGIN, GAIN = 20, 20, 0.04, 0.15
PILOTS, PILOT_SIZES = 10, [(4, 10), (20, 5), (20, 20)]
KEYS = ["versus", "unit"]


def new_studies(count: int) -> pd.DataFrame:
    """Run each study afresh, and keep its estimate and the standard error that the report would use."""
    random, rows = np.random.default_rng(1), []
    for _ in track(range(count), "New studies"):
        for (versus, unit), gap in gaps(*draw(random, blocks=BLOCKS, people=PEOPLE, gain=GAIN)).items():
            if (versus, unit) == ("Tool", "crowd"):
                resampled = gap.ravel()[random.integers(gap.size, size=(500, gap.size))]
                error, df = resampled.mean(axis=1).std(), np.inf
            else:
                error, df = gap.mean(axis=1).std(ddof=1) / np.sqrt(BLOCKS), BLOCKS - 1
            rows.append((versus, unit, gap.mean(), error, df))
    return pd.DataFrame(rows, columns=[*KEYS, "estimate", "error", "df"])


def real_rates(studies: pd.DataFrame) -> pd.Series:
    truth, runs = studies["estimate"].mean(), list(studies[["estimate", "error", "df"]].to_numpy())

    def rate(shift: float, margin: float | None = None) -> float:
        tests = (
            equivalence(d + shift, error=e, df=df, margin=margin) if margin else t_test(d + shift, error=e, df=df)
            for d, e, df in runs
        )
        return float(np.mean([test.p < ALPHA for test in tests]))

    rates = {"no difference": rate(-truth), "at the margin": rate(MARGIN - truth, MARGIN), "power": rate(0)}
    return pd.Series({"true difference": truth, **rates, "error": studies["estimate"].std()})


def planned_rates(truths: pd.Series, blocks: int, people: int) -> pd.DataFrame:
    random, rows = np.random.default_rng(2), []
    for seed in track(range(PILOTS), f"Pilots of {blocks} x {people}"):
        pilot = as_export(*draw(random, blocks=blocks, people=people, gain=GAIN))
        for (versus, unit), truth in truths.items():
            design = partial(
                plan, pilot, comparisons=[("plain", versus)], blocks=[BLOCKS], per_block=[PEOPLE], seed=seed
            )
            found, within = (
                planned.table.set_index("unit").loc[unit]
                for planned in (design(difference=truth), design(margin=MARGIN))
            )
            rows.append((versus, unit, found["false_rate"], within["false_rate"], found["power"], found["error"]))
    planned = pd.DataFrame(rows, columns=[*KEYS, "no difference", "at the margin", "power", "error"]).groupby(KEYS)
    return planned.mean().assign(**{"lowest power": planned["power"].min(), "highest": planned["power"].max()})


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 4000
    real = new_studies(count).groupby(KEYS).apply(real_rates)
    print(f"{count:,} new studies of {BLOCKS} blocks x {PEOPLE} people\n{real.round(4).to_string()}")
    for blocks, people in PILOT_SIZES:
        planned = planned_rates(real["true difference"], blocks, people)
        print(f"\nPlanned from {PILOTS} pilots of {blocks} blocks x {people} people\n{planned.round(4).to_string()}")


if __name__ == "__main__":
    main()
