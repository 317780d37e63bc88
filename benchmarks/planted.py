"""Does the analysis find a planted effect as often as `power` promises?

One long run of bots is cut into studies, each with its own people and its own evidence for the cases.
"""

import argparse

import numpy as np

import laybench
from analysis.hypotheses.testing import Contrast
from analysis.power.hypotheses import sampled_trials
from webapp.simulation.bot import Behaviour
from webapp.simulation.planting import plant
from webapp.simulation.trial_run import trial_run
from webapp.studies.checking import check_study
from webapp.studyfile.assets import Uploads

STUDY = """
title = "Planted"
minutes = 2
consent = "Agree."
cases = { table = "cases.csv" }
design = { block_size = 12 }
trial = { instructions = "Predict.", vignette = "Aged {{ age }}.", question = "Will it?", outcome = "did", target = 12 }
conditions = { plain = {}, other = { question = "Will it, really?" } }
hypotheses.main = { measure = "correct", compare = { condition = ["other", "plain"] }, expect = "higher" }
"""
CASES = "age,did\n" + "".join(f"{20 + number},{number % 2}\n" for number in range(12))
PEOPLE = 24


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=75)
    parser.add_argument("--difference", type=float, default=0.15)
    arguments = parser.parse_args()
    study, _ = check_study(STUDY, Uploads({"cases.csv": CASES.encode()}))
    planned = laybench.power(study, difference=arguments.difference).power.set_index("participants").loc[PEOPLE]
    print(f"Promised: power {planned['power']:.0%}, standard error {planned['error']:.4f}", flush=True)

    planting = plant(study, "main", arguments.difference, seed=1)
    behaviour = Behaviour(seed=1000, acts=planting.acts, worlds=arguments.studies)
    export = trial_run(study, PEOPLE * arguments.studies, behaviour)
    trials = sampled_trials(export, study.spec.hypotheses["main"], worlds=arguments.studies)
    tests = [Contrast.of(own).test("higher") for _, own in trials.groupby(trials["case"] % arguments.studies)]
    found = np.array([test.difference for test in tests])
    print(f"Found in {np.mean([test.p < 0.05 for test in tests]):.0%} of {len(tests)} studies")
    print(f"Estimates: mean {found.mean():.4f}, standard deviation {found.std(ddof=1):.4f}")


if __name__ == "__main__":
    main()
