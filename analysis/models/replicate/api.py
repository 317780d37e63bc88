"""`laybench.replicate`."""

from typing import Annotated

from pydantic import Field

from analysis.api import Location, Seed, public
from analysis.models.replicate import run
from analysis.models.replicate.report import build_report
from analysis.result import Result


@public
def replicate(
    release: Location,
    *,
    splits: Annotated[int, Field(ge=1, le=5000)] = 1000,
    seed: Seed = 2018,
    jobs: Annotated[int, Field(ge=1, le=256)] | None = None,
    encoding: str = "utf-8",
) -> Result:
    """Redo Dressel and Farid (2018), and set each figure beside the published one.

    Args:
        release: The authors' release as published: the zip file, or its folder.
        splits: How many random 80/20 splits lie behind Table 2.
        seed: The seed of the random draws.
        jobs: How many cores to use. The default is all of them, up to 8, and the results are the same.
        encoding: The encoding of the release's tables.
        out: A folder to write the results to.

    Returns:
        A result with the tables `published`, `estimates`, `tests`, `subsets` and `samples`.
    """
    replication = run.replicate(release, splits=splits, seed=seed, encoding=encoding, jobs=jobs)
    return Result.of_report(build_report(replication), details=replication)
