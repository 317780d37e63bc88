"""`laybench.power`."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import BeforeValidator, Field

from analysis.api import Location, Seed, listed, public
from analysis.export.archive import export_folder
from analysis.export.reader import read_export
from analysis.power.planning import BLOCKS, PER_BLOCK, RUNS, plan
from analysis.power.report import build_report
from analysis.result import Result

DIFFERENCE = 0.03
Blocks = Annotated[Sequence[Annotated[int, Field(ge=1, le=1000)]], Field(min_length=1), BeforeValidator(listed)]
People = Annotated[Sequence[Annotated[int, Field(ge=1, le=500)]], Field(min_length=1), BeforeValidator(listed)]


@public
def power(
    pilot: Location,
    *,
    difference: Annotated[float, Field(ge=-0.4, le=0.4)] | None = None,
    margin: Annotated[float, Field(ge=0.001, le=0.4)] | None = None,
    compare: Sequence[tuple[str, str]] = (),
    blocks: Blocks = BLOCKS,
    per_block: People = PER_BLOCK,
    pay: Annotated[float, Field(ge=0.01, le=10**6)] | None = None,
    fee: Annotated[float, Field(ge=0, le=1)] = 0,
    runs: Annotated[int, Field(ge=100, le=100_000)] = RUNS,
    seed: Seed = 2018,
) -> Result:
    """Plan a study from a pilot: power and cost against blocks and participants per block.

    Args:
        pilot: The export folder of a pilot or an imported study.
        difference: The true difference in accuracy, as a fraction. By default it is 0.03, or 0 with a margin.
        margin: Plan to show equivalence within this margin. Without a `difference`, the default is the study's own.
        compare: Pairs of a condition and a score or another condition. By default, the first condition is compared
            with the first score and with the second condition.
        blocks: The numbers of blocks to try.
        per_block: The numbers of valid participants to try, per block in each condition.
        pay: The mean pay for each finisher, with any bonus. By default it is the pilot's.
        fee: The recruiter's fee, as a fraction of pay.
        runs: How many studies to simulate for each design.
        seed: The seed of the random draws.
        out: A folder to write the results to.

    Returns:
        A result with the table `power`.
    """
    with export_folder(pilot) as folder:
        export = read_export(folder)
    if difference is None:
        margin = margin or export.settings.margin
        difference = 0 if margin else DIFFERENCE
    planned = plan(
        export,
        difference=difference,
        margin=margin,
        comparisons=compare,
        blocks=blocks,
        per_block=per_block,
        pay=pay,
        fee=fee,
        runs=runs,
        seed=seed,
    )
    return Result.of_report(build_report(planned), details=planned)
