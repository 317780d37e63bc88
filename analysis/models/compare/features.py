"""Named sets of predictors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from analysis.errors import InputError
from analysis.models.cases import Cases, load_cases
from analysis.models.columns import Columns
from analysis.models.predictors import find_all
from analysis.tables import Table


@dataclass(frozen=True, kw_only=True)
class FeatureSet:
    """If `select` is set, each split chooses among the `candidates`. The `fixed` predictors are always in."""

    name: str
    candidates: tuple[str, ...]
    fixed: tuple[str, ...] = ()
    select: bool = False


def load_sets(
    table: Table, columns: Columns, *, named: Sequence[str] = (), demographics: Sequence[str] = (), select: bool = False
) -> tuple[Cases, list[FeatureSet]]:
    """Read the cases, and make each NAME=COLUMNS set whole and selected, without and with the demographics."""
    lists: dict[str, list[str]] = {}
    for entry in named:
        name, _, members = map(str.strip, entry.partition("="))
        if not name or not members or name in lists:
            raise InputError(
                f'--set: "{entry}" needs a name of its own and some columns. Write it like two=age,priors.'
            )
        lists[name] = find_all(table, [members])
    extra = find_all(table, demographics)
    excluded = find_all(table, columns.exclude)
    listed = [name for members in lists.values() for name in members if name not in excluded]
    if lists and not columns.predictors:
        cases = load_cases(table, replace(columns, predictors=[m for each in lists.values() for m in each]), also=extra)
    else:
        cases = load_cases(table, columns, also=[*listed, *extra])
        everything = find_all(table, columns.predictors) or list(cases.predictors)
        lists = {"all": [name for name in everything if name not in extra]} | lists

    fixed = tuple(name for name in extra if name in cases.predictors)
    sets = []
    for name, names in lists.items():
        candidates = tuple(each for each in names if each in cases.predictors and each not in fixed)
        if not candidates:
            raise InputError(f'The feature set "{name}" has no predictor that varies, besides any --demographics.')
        variants = [FeatureSet(name=name, candidates=candidates)]
        if select:
            variants.append(
                replace(variants[0], name="selected" if name == "all" else f"{name}, selected", select=True)
            )
        for variant in variants:
            sets += (
                [variant, replace(variant, name=f"{variant.name} + demographics", fixed=fixed)] if fixed else [variant]
            )
    if len({each.name for each in sets}) < len(sets):
        raise InputError("--set: two feature sets would have the same name. Choose another.")
    return cases, sets
