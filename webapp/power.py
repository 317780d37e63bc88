"""`laybench.power`, from a pilot's export or from a study that has had none."""

from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field, InstanceOf

from analysis.api import Location, Seed, listed, public
from analysis.errors import InputError, option
from analysis.export.archive import export_folder
from analysis.export.format import SETTINGS_FILE
from analysis.export.reader import Export, read_export
from analysis.hypotheses.schema import parse_hypotheses
from analysis.power import hypothesis_report, report
from analysis.power.hypotheses import (
    MOST_PER_BLOCK,
    chosen_hypothesis,
    plan_hypothesis,
    refuse_unexpected,
    stated_difference,
)
from analysis.power.planning import BLOCKS, PER_BLOCK, RUNS, plan
from analysis.result import Result
from webapp.api import launched_or_in_file
from webapp.judgments.study import JudgmentStudy
from webapp.simulation.bot import Behaviour
from webapp.simulation.trial_run import people_for, trial_run
from webapp.studyfile.frozen import FrozenStudy

DIFFERENCE = 0.03
LARGEST_DIFFERENCE = 0.4
PILOT_TRIALS = 25_000
PILOT_CASES = 100  # a study with fewer is run on several samples of them
MOST_WORLDS = 5
Blocks = Annotated[Sequence[Annotated[int, Field(ge=1, le=1000)]], Field(min_length=1), BeforeValidator(listed)]
Size = Annotated[int, Field(ge=1, le=MOST_PER_BLOCK)]
People = Annotated[Sequence[Size], Field(min_length=1), BeforeValidator(listed)]


@public
def power(
    pilot: InstanceOf[FrozenStudy] | Location,
    *,
    hypothesis: str | None = None,
    difference: Annotated[float, Field(allow_inf_nan=False)] | None = None,
    margin: Annotated[float, Field(ge=0.001, le=0.4)] | None = None,
    compare: Sequence[tuple[str, str]] = (),
    blocks: Blocks | None = None,
    per_block: People | None = None,
    pay: Annotated[float, Field(ge=0.01, le=10**6)] | None = None,
    fee: Annotated[float, Field(ge=0, le=1)] = 0,
    runs: Annotated[int, Field(ge=100, le=100_000)] = RUNS,
    seed: Seed = 2018,
) -> Result:
    """Plan a study: power and cost against its size, for a declared hypothesis or for the accuracy of crowds.

    Args:
        pilot: The export folder of a pilot or an imported study. With no pilot, a study file or a study's name.
        hypothesis: The declared hypothesis to plan for. By default it is a study file's only one. Without any, the
            plan is for accuracy.
        difference: The true difference, in the measure's unit. For accuracy it is a fraction, and by default 0.03, or
            0 with a margin.
        margin: Plan to show equivalence in accuracy within this margin. Without a `difference`, the default is the
            study's own.
        compare: Pairs of a condition and a score or another condition. By default, the first condition is compared
            with the first score and with the second condition.
        blocks: The numbers of blocks to try, for accuracy.
        per_block: The numbers of valid participants to try, per block in each condition.
        pay: The mean pay for each finisher, with any bonus. By default it is the pilot's.
        fee: The recruiter's fee, as a fraction of pay.
        runs: How many studies to simulate for each design, for accuracy.
        seed: The seed of the random draws.
        out: A folder to write the results to.

    Returns:
        A result with the table `power`.
    """
    source = _study_or_export(pilot)
    is_for_accuracy = bool(margin or compare or blocks)
    if hypothesis and is_for_accuracy:
        others = f"{option('margin')}, {option('compare')} or {option('blocks')}"
        raise InputError(f"A hypothesis is planned as it is declared, on the study's own cases. Leave out {others}.")
    has_its_own = isinstance(source, JudgmentStudy) and bool(source.spec.hypotheses)
    if hypothesis or (has_its_own and not is_for_accuracy):
        return _for_hypothesis(source, hypothesis, difference, per_block or (), pay=pay, fee=fee, seed=seed)

    if difference is not None and abs(difference) > LARGEST_DIFFERENCE:
        most = LARGEST_DIFFERENCE
        raise InputError(f"{option('difference', difference)} is not from -{most} to {most}. Write 3 points as 0.03.")
    export = _as_pilot(source, Behaviour(seed=seed))
    if difference is None:
        margin = margin or export.settings.margin
        difference = 0 if margin else DIFFERENCE
    planned = plan(
        export,
        difference=difference,
        margin=margin,
        comparisons=compare,
        blocks=blocks or BLOCKS,
        per_block=per_block or PER_BLOCK,
        pay=pay,
        fee=fee,
        runs=runs,
        seed=seed,
    )
    return Result.of_report(report.build_report(planned), details=planned)


def names_a_study(path: Path) -> bool:
    """Whether this is a study, and not an export. A study's own files may be in a folder of its name."""
    if (path / SETTINGS_FILE).is_file():
        return False
    if path.suffix.lower() == ".toml" or Path(f"{path}.toml").is_file():
        return True
    return len(path.parts) == 1 and not path.exists()


def _study_or_export(pilot: FrozenStudy | Path) -> JudgmentStudy | Export:
    if isinstance(pilot, Path) and not names_a_study(pilot):
        with export_folder(pilot) as folder:
            return read_export(folder)
    study = launched_or_in_file(str(pilot)) if isinstance(pilot, Path) else pilot
    if not isinstance(study, JudgmentStudy):
        raise InputError(
            f"{study.spec.name} is a {study.spec.kind}, which compares nothing. Give a study of judgments."
        )
    return study


def _as_pilot(source: JudgmentStudy | Export, behaviour: Behaviour) -> Export:
    return source if isinstance(source, Export) else trial_run(source, people_for(source, PILOT_TRIALS), behaviour)


def _for_hypothesis(
    source: JudgmentStudy | Export,
    name: str | None,
    difference: float | None,
    per_block: Sequence[int],
    *,
    pay: float | None,
    fee: float,
    seed: int,
) -> Result:
    if isinstance(source, Export):
        declared = parse_hypotheses(source.settings.hypotheses, source=SETTINGS_FILE)
        targets = {condition: arm.target or 1 for condition, arm in source.settings.conditions.items()}
        worlds = 1
    else:
        declared = source.spec.hypotheses
        targets = {condition: arm.target for condition, arm in source.spec.conditions.items()}
        worlds = min(ceil(PILOT_CASES / len(source.cases)), MOST_WORLDS) if len(source.cases) > 1 else 1
    name = chosen_hypothesis(declared, name)
    difference = stated_difference(name, declared[name], difference)
    refuse_unexpected(name, declared[name], difference)
    planned = plan_hypothesis(
        _as_pilot(source, Behaviour(seed=seed, worlds=worlds)),
        name,
        declared[name],
        difference=difference,
        targets=targets,
        per_block=per_block,
        worlds=worlds,
        pay=pay,
        fee=fee,
    )
    return Result.of_report(hypothesis_report.build_report(planned), details=planned)
