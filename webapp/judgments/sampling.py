"""Draw a study's cases into blocks."""

from hashlib import sha256

import pandas as pd

from analysis.errors import InputError
from webapp.judgments.spec import MAX_BLOCK_SIZE, MAX_CASES, Design


def draw_blocks(design: Design, ids: pd.Series) -> pd.Series:
    """The block of each chosen row.

    Cases are ordered by a hash of the seed and their id, so the draw depends neither on the order of the table's rows
    nor on any library's version.
    """
    size = design.sample or len(ids)
    if size > len(ids):
        raise InputError(f"A sample of {size:,} needs more than the {len(ids):,} cases there are. Lower design.sample.")
    if size > MAX_CASES:
        raise InputError(f"{size:,} cases are over the limit of {MAX_CASES:,}. Set design.sample.")
    block_size = design.block_size or size
    if size % block_size or block_size > MAX_BLOCK_SIZE:
        fitting = (n for n in range(1, min(size, MAX_BLOCK_SIZE) + 1) if size % n == 0)
        nearest = min(fitting, key=lambda n: abs(n - (design.block_size or 50)))
        raise InputError(f"{size} cases do not divide into blocks of {block_size}. Try block_size = {nearest}.")
    order = ids.map(lambda case: sha256(f"{design.seed}:{case}".encode()).digest()).sort_values().index[:size]
    return pd.Series([str(place // block_size + 1) for place in range(size)], index=order)
