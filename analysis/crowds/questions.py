"""The analysed answers, split so that each part has one scale and one outcome."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.export.format import YES_OR_NO, Trial
from analysis.export.reader import by_trial
from analysis.hypotheses.trials import Trials


class Question(NamedTuple):
    """`name` is the phase's, with the outcome and type of answer if the arms differ in those. It may be empty."""

    name: str
    phase: str
    trial: Trial
    answers: pd.DataFrame


def questions(trials: Trials) -> list[Question]:
    settings = trials.export.settings
    final = trials.final
    alike: dict[tuple[str, str, str], list[np.ndarray]] = {}
    examples: dict[tuple[str, str, str], Trial] = {}
    for trial, rows in by_trial(final, settings):
        scale = "yes or no" if trial.answer in YES_OR_NO else trial.answer
        key = final["phase"].iloc[rows[0]], trial.outcome or "opinion", scale
        alike.setdefault(key, []).append(rows)
        examples.setdefault(key, trial)

    order = list(dict.fromkeys([*(phase for arm in settings.conditions.values() for phase in arm.phases), ""]))
    phases = [phase for phase, _, _ in alike]
    found = []
    for key in sorted(alike, key=lambda key: order.index(key[0]) if key[0] in order else len(order)):
        phase = key[0]
        name = ", ".join(filter(None, key)) if phases.count(phase) > 1 else phase
        found.append(Question(name, phase, examples[key], final.iloc[np.concatenate(alike[key])]))
    return found
