"""Named sets of predictors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from analysis.errors import InputError, option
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
    members = _named_sets(table, named)
    extra = find_all(table, demographics)
    listed = [name for names in members.values() for name in names]
    if members and not columns.predictors:
        cases = load_cases(table, replace(columns, predictors=listed), also=extra)
    else:
        excluded = find_all(table, columns.exclude)
        cases = load_cases(table, columns, also=[*(name for name in listed if name not in excluded), *extra])
        members = {"all": find_all(table, columns.predictors) or list(cases.predictors)} | members

    fixed = tuple(name for name in extra if name in cases.predictors)
    sets = []
    for name, names in members.items():
        candidates = tuple(each for each in names if each in cases.predictors and each not in fixed)
        if not candidates:
            raise InputError(
                f'The feature set "{name}" has no predictor that varies, besides any {option("demographics")}.'
            )
        variants = [FeatureSet(name=name, candidates=candidates)]
        if select:
            selected = "selected" if name == "all" else f"{name}, selected"
            variants.append(FeatureSet(name=selected, candidates=candidates, select=True))
        for variant in variants:
            sets.append(variant)
            if fixed:
                sets.append(replace(variant, name=f"{variant.name} + demographics", fixed=fixed))
    if len({each.name for each in sets}) < len(sets):
        raise InputError(f"{option('set')}: two feature sets would have the same name. Choose another.")
    return cases, sets


def _named_sets(table: Table, entries: Sequence[str]) -> dict[str, list[str]]:
    sets = {}
    for entry in entries:
        name, _, members = map(str.strip, entry.partition("="))
        if not name or not members or name in sets:
            example = option("set", {"two": "age,priors"})
            raise InputError(f'The set "{entry}" needs a name of its own and some columns. Write it like {example}.')
        sets[name] = find_all(table, [members])
    return sets
