"""Draw a study's cases into blocks."""

from hashlib import sha256

import pandas as pd

from analysis.errors import InputError
from webapp.judgments.design_keys import MAX_BLOCK_SIZE, MAX_CASES, Design


def draw_blocks(
    design: Design, ids: pd.Series, strata: pd.Series, outcomes: pd.Series | None, balanced: pd.Series
) -> pd.Series:
    """The block of each chosen row. `outcomes` is needed only for a base rate, and `balanced` only for balance.

    Cases are ordered by a hash of the seed and their id, so the draw depends neither on the order of the table's rows
    nor on any library's version.
    """
    size = design.sample or _whole_pool(design, balanced)
    block_size = _block_size(design, size, len(ids))
    order = ids.map(lambda case: sha256(f"{design.seed}:{case}".encode()).digest()).sort_values().index
    if not design.stratify and not design.balance and outcomes is None:
        return pd.Series([str(place // block_size + 1) for place in range(size)], index=order[:size])
    if design.balance and (design.sample or design.draw == "blocks"):
        chosen = _in_equal_numbers(balanced[order], strata[order], size, block_size)
    elif outcomes is None:
        chosen = _in_proportion(strata[order], size)
    else:
        yes = round(size * (design.base_rate or 0))
        chosen = []
        for outcome, word, wanted in ((1, "yes", yes), (0, "no", size - yes)):
            those = strata[order][outcomes[order] == outcome]
            if not 0 < wanted <= len(those):
                raise InputError(
                    f"A base rate of {design.base_rate:g} in {size:,} cases needs {wanted:,} with the outcome {word}, "
                    f"and there are {len(those):,}. Change design.sample or design.base_rate."
                )
            chosen += _in_proportion(those, wanted)
    # Dealt like cards, so that each block gets its share of every stratum, to within one case.
    blocks = size // block_size
    dealt = pd.Series([place % blocks + 1 for place in range(size)], index=chosen)
    return dealt.sort_values(kind="stable").astype(str)


def given_blocks(design: Design, blocks: pd.Series) -> pd.Series:
    """Blocks as the table gives them, with numbered ones in order of number."""
    clash = [key for key in ("sample", "block_size", "stratify", "base_rate", "balance") if getattr(design, key)]
    if clash:
        raise InputError(f"block_column fixes the cases and their blocks. Remove it, or remove {' and '.join(clash)}.")
    sizes = blocks.value_counts()
    if len(blocks) > MAX_CASES or sizes.iloc[0] > MAX_BLOCK_SIZE:
        raise InputError(f"A study has at most {MAX_CASES:,} cases, and a block {MAX_BLOCK_SIZE:,}. Use fewer.")
    return blocks.sort_values(key=lambda names: names.str.zfill(20), kind="stable")


def _whole_pool(design: Design, balanced: pd.Series) -> int:
    """Every case, or as many whole blocks as can be balanced."""
    if not design.balance or design.draw == "per_person":
        return len(balanced)
    counts = balanced.value_counts()
    most = int(counts.min()) * len(counts)
    block_size = design.block_size or most
    return max(most - most % block_size, block_size)


def _in_equal_numbers(balanced: pd.Series, strata: pd.Series, size: int, block_size: int) -> list[int]:
    """As many rows of each combination as of any other, combination after combination."""
    counts = balanced.value_counts().sort_index()
    if block_size % len(counts):
        raise InputError(
            f"{block_size} cases do not divide among the {len(counts)} combinations of design.balance. "
            f"Try {block_size + -block_size % len(counts)}."
        )
    wanted = size // len(counts)
    if counts.min() < wanted:
        raise InputError(
            f"Balance needs {wanted:,} cases with {counts.idxmin()}, and there are {counts.min():,}. "
            "Use fewer cases, or balance by fewer columns."
        )
    return [row for combination in counts.index for row in _in_proportion(strata[balanced == combination], wanted)]


def _block_size(design: Design, size: int, available: int) -> int:
    if size > available:
        raise InputError(
            f"A sample of {size:,} needs more than the {available:,} cases there are. Lower design.sample."
        )
    if size > MAX_CASES:
        raise InputError(f"{size:,} cases are over the limit of {MAX_CASES:,}. Set design.sample.")
    if design.draw == "per_person":
        return size
    block_size = design.block_size or size
    if size % block_size or block_size > MAX_BLOCK_SIZE:
        wanted = design.block_size or 50
        fitting = (n for n in range(1, min(size, MAX_BLOCK_SIZE) + 1) if size % n == 0)
        remedies = [f"block_size = {min(fitting, key=lambda n: abs(n - wanted))}"]
        if design.block_size and size > wanted:
            remedies.append(f"sample = {size - size % wanted}")
        raise InputError(f"{size} cases do not divide into blocks of {block_size}. Try {' or '.join(remedies)}.")
    return block_size


def _in_proportion(strata: pd.Series, size: int) -> list[int]:
    """The first rows of each stratum, in its share of `size` by largest remainder, stratum after stratum."""
    counts = strata.value_counts().sort_index()
    quota, remainder = divmod(counts * size, len(strata))
    quota[remainder.sort_values(ascending=False, kind="stable").index[: size - quota.sum()]] += 1
    wanted = strata[strata.groupby(strata).cumcount() < strata.map(quota)]
    return wanted.sort_values(kind="stable").index.tolist()
