"""How often the 95% interval of a hypothesis holds the true difference, in simulated studies.

People and cases differ in their level and, in some designs, in the size of the effect. The truth is known from the
model itself.
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

from analysis.hypotheses.testing import Contrast
from analysis.inference import Untestable


@dataclass(frozen=True, kw_only=True)
class Design:
    """`compare` and `by` say what each factor belongs to: the "person", the "case" or the "trial"."""

    compare: str = "person"
    by: str | None = None
    people: int = 100
    cases: int = 40
    trials: int | None = None  # where each person meets only so many of the cases
    blocks: int = 1
    share: float = 0.5  # of people in the first arm
    level: float = 0  # the mean, on the probit scale unless it is a number
    effect: float = 0.2
    by_person: float = 0  # the standard deviation of the effect
    by_case: float = 0
    number: bool = False


PERSON_SD = 0.4
CASE_SD = 0.7
BETWEEN = Design()
WITHIN = Design(compare="trial")
VARYING = {"by_person": 0.3, "by_case": 0.3}
DESIGNS = {
    "Between people": BETWEEN,
    "Between people, effects vary": replace(BETWEEN, **VARYING),
    "Between people, 12 cases": replace(BETWEEN, cases=12),
    "Between people, 12 cases, effects vary": replace(BETWEEN, cases=12, **VARYING),
    "Between people, 12 cases, a number": replace(BETWEEN, cases=12, people=400, number=True, by_case=0.1),
    "Between people, rare outcome": replace(BETWEEN, level=-2.5, **VARYING),
    "Between people, 12 cases, rare outcome": replace(BETWEEN, people=200, cases=12, level=-2.5, **VARYING),
    "Between people, 8 against 72": replace(BETWEEN, people=80, share=0.1),
    "Between people, 10 blocks": replace(BETWEEN, people=200, cases=250, blocks=10, **VARYING),
    "Between people, 20 of 1,000 cases each": replace(BETWEEN, cases=1000, trials=20, **VARYING),
    "Within people": WITHIN,
    "Within people, effects vary": replace(WITHIN, **VARYING),
    "Within people, 12 cases": replace(WITHIN, cases=12),
    "Within people, 12 cases, effects vary": replace(WITHIN, cases=12, **VARYING),
    "Within people, rare outcome": replace(WITHIN, level=-2.5, **VARYING),
    "Within people, 12 cases, rare outcome": replace(WITHIN, people=200, cases=12, level=-2.5, **VARYING),
    "Within people, 12 cases, rare, no effect": replace(WITHIN, people=200, cases=12, level=-2.5, effect=0),
    "Within people, 20 people": replace(WITHIN, people=20, **VARYING),
    "Between cases, 12 cases": Design(compare="case", cases=12, **VARYING),
    "Interaction of arm and group": Design(by="case", **VARYING),
    "Interaction within people, 12 cases": Design(by="trial", cases=12, **VARYING),
}


def simulate(design: Design, random: np.random.Generator) -> pd.DataFrame:
    """The effect falls on the trials that are in the first level of each factor."""
    size = design.cases // design.blocks
    places = random.random((design.people, size)).argsort()[:, : design.trials]
    person = np.repeat(np.arange(design.people), places.shape[1])
    case = person % design.blocks * size + places.ravel()
    factors = {
        "person": person < design.share * design.people,
        "case": case % 2 == 0,
        "trial": np.tile(np.arange(places.shape[1]) % 2 == 0, design.people),
    }
    first = factors[design.compare]
    by_first = factors[design.by] if design.by else np.ones_like(first)

    def varying(by_person: float, by_case: float) -> np.ndarray:
        return random.normal(0, by_person, design.people)[person] + random.normal(0, by_case, design.cases)[case]

    effect = (first & by_first) * (design.effect + varying(design.by_person, design.by_case))
    latent = design.level + varying(PERSON_SD, CASE_SD) + effect + random.normal(size=person.size)
    value = latent if design.number else latent > 0
    levels = {"level": np.where(first, 0, 1), "by_level": np.where(by_first, 0, 1)}
    return pd.DataFrame({"participant": person, "case": case, "value": value, **levels})


def truth(design: Design) -> float:
    if design.number:
        return design.effect
    plain = 1 + PERSON_SD**2 + CASE_SD**2
    affected = plain + design.by_person**2 + design.by_case**2
    return float(ndtr((design.level + design.effect) / affected**0.5) - ndtr(design.level / plain**0.5))


def holds(trials: pd.DataFrame, difference: float) -> bool:
    try:
        test = Contrast.of(trials).test()
    except Untestable:
        return False
    return test.low <= difference <= test.high


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000, help="per design")
    arguments = parser.parse_args()
    random = np.random.default_rng(2018)
    for name, design in DESIGNS.items():
        held = [holds(simulate(design, random), truth(design)) for _ in range(arguments.studies)]
        print(f"{name:45}{np.mean(held):.1%}", flush=True)
    print(f"Chance alone moves each by up to {196 * (0.95 * 0.05 / arguments.studies) ** 0.5:.1f} points.")


if __name__ == "__main__":
    main()
