"""The mixed model beside lme4's glmer, on the contrast of showing race in Dressel and Farid's data.

Give the folder of the authors' release. It needs GPBoost, R and lme4. Each time is the CPU of the fit alone.
"""

import argparse
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import gpboost

import laybench
from analysis.export.reader import read_export
from analysis.hypotheses.mixed import fit_mixed
from analysis.hypotheses.schema import Hypothesis
from analysis.hypotheses.trials import Trials
from analysis.sample import select_participants

GAP = Hypothesis(measure="says_yes", compare={"condition": ["race", "no-race"]}, by={"group": ["Black", "White"]})
GLMER = """
suppressPackageStartupMessages(library(lme4))
trials <- read.csv(commandArgs(trailingOnly = TRUE)[1])
formula <- value ~ I(0.5 - level) * I(0.5 - by_level) + (1 | participant) + (1 | case)
spent <- system.time(model <- glmer(formula, trials, binomial))
cat(coef(summary(model))[4, 1:2], spent[["user.self"]] + spent[["sys.self"]])
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    export = read_export(laybench.import_dressel_farid(parser.parse_args().release))
    trials = Trials(export, select_participants(export, seed=2018)).select(GAP)

    start = time.process_time()
    fit = fit_mixed(trials)
    ours = time.process_time() - start
    with TemporaryDirectory() as folder:
        trials.to_csv(Path(folder, "trials.csv"), index=False)
        printed = subprocess.check_output(["Rscript", "-e", GLMER, Path(folder, "trials.csv")], text=True)
    estimate, error, theirs = map(float, printed.split())
    print(f"{len(trials):,} trials")
    print(f"GPBoost {gpboost.__version__}: {fit['estimate']:.4f} ({fit['se']:.4f}) in {ours:.2f} s")
    print(f"glmer: {estimate:.4f} ({error:.4f}) in {theirs:.2f} s, which is {theirs / ours:.1f} times as long")


if __name__ == "__main__":
    main()
