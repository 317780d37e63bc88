"""Complete each condition, and each of its phases, from the tables of a study file that apply to it.

A trial uses `[trial]`, overridden by its condition, its factors' levels, its phase, and last by what its condition and
levels say of that phase. This works on the file's keys as written, before their values are checked.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import product
from math import prod
from typing import Any, NamedTuple

from analysis.errors import suggest
from webapp.judgments.design_keys import Phase, Rules
from webapp.studyfile.problems import Problems

MAX_CONDITIONS = 50
MAX_PHASES = 10
MAX_NAME = 64
OF_A_PHASE = Phase.model_fields.keys() - Rules.model_fields.keys()
OF_THE_ARM = ("instructions", "variables", "words", "target")  # in a study with phases
NOT_WHEN_WATCHING = (
    *("advice", "advice_delay", "advice_preview", "analysed", "ask"),
    *("bonus", "choose_paid", "feedback", "time_limit"),
)

Keys = dict[str, Any]


class Layer(NamedTuple):
    place: str
    keys: Keys


class Arm(NamedTuple):
    """A condition crossed with a level of each factor."""

    levels: dict[str, str]
    layers: list[Layer]


def completed(content: Keys, problems: Problems) -> Keys:
    """The file's keys with every condition in full, and without `[trial]`."""
    if not isinstance(content.get("trial"), dict) and not content.keys() & {"phases", "factors"}:
        return content
    _check_tables(content, problems)
    problems.raise_any()
    arms = _arms(content)
    _check_arms(content, arms, problems)
    problems.raise_any()
    rest = {key: value for key, value in content.items() if key != "trial"}
    return {**rest, "conditions": {name: _condition(content, arm) for name, arm in arms}}


def written_at(content: Keys, place: str) -> str:
    """The place of the table that has the last word on a condition's key."""
    parts = place.split(".")
    if parts[0] != "conditions" or len(parts) < 2 or not _is_well_formed(content):
        return place
    arm = dict(_arms(content)).get(parts[1])
    path = parts[2:]
    if arm is None:
        return place
    layers = arm.layers
    if path[:1] == ["phases"] and len(path) > 1 and path[1] in content.get("phases", {}):
        layers = layers + _phase_layers(content, arm, path[1])
        if len(path) == 2:
            return f"phases.{path[1]}"
        lacking = f"phases.{path[1]}" if path[2] in OF_A_PHASE else "trial"
        path = path[2:]
    else:
        lacking = "trial"
    if not path or not content.keys() & {"trial", "phases", "factors"}:
        return place if len(layers) < 3 else " with ".join(layer.place for layer in layers[1:])
    holder = next((layer.place for layer in reversed(layers) if _has(layer.keys, path)), lacking)
    return ".".join([holder, *path])


def _arms(content: Keys) -> list[tuple[str, Arm]]:
    factors = content.get("factors", {})
    conditions = content.get("conditions", {"" if factors else "main": {}})
    arms = []
    for condition, *chosen in product(conditions, *factors.values()):
        levels = dict(zip(factors, chosen, strict=True))
        layers = [Layer("trial", content.get("trial", {}))]
        if "conditions" in content:
            layers.append(Layer(f"conditions.{condition}", conditions[condition]))
        layers += [Layer(f"factors.{factor}.{level}", factors[factor][level]) for factor, level in levels.items()]
        names = [condition, *chosen] if condition else chosen
        arms.append(("-".join(names), Arm(levels, layers)))
    return arms


def _phase_layers(content: Keys, arm: Arm, phase: str) -> list[Layer]:
    own = [layer for layer in arm.layers if phase in layer.keys.get("phases", {})]
    return [
        Layer(f"phases.{phase}", content["phases"][phase]),
        *(Layer(f"{layer.place}.phases.{phase}", layer.keys["phases"][phase]) for layer in own),
    ]


def _condition(content: Keys, arm: Arm) -> Keys:
    shared = _merged({}, arm.layers)
    shared.pop("phases", None)
    phases = {name: _phase(shared, _phase_layers(content, arm, name)) for name in content.get("phases", {})}
    if not phases:
        return {**shared, "factors": arm.levels}
    # A condition's own keys may be incomplete without a phase, so it stands in for its first.
    first = next(iter(phases.values()))
    borrowed = {key: value for key, value in first.items() if key not in OF_A_PHASE and key not in OF_THE_ARM}
    own = {key: value for key, value in shared.items() if key in OF_A_PHASE or key in OF_THE_ARM}
    return {**borrowed, "instructions": "", **own, "phases": phases, "factors": arm.levels}


def _phase(shared: Keys, layers: list[Layer]) -> Keys:
    """A phase adds to the condition's instructions, so it does not inherit them. Practice inherits no bonus."""
    keys = _merged({**shared, "instructions": ""}, layers)
    if keys.get("analysed") is False and not any("bonus" in layer.keys for layer in layers):
        keys.pop("bonus", None)
    if keys.get("watch") is not True:
        return keys
    return {key: value for key, value in keys.items() if key not in NOT_WHEN_WATCHING} | {"advice": "before"}


def _merged(start: Keys, layers: list[Layer]) -> Keys:
    return dict(reduce(_override, (layer.keys for layer in layers), start))


def _override(default: Any, own: Any) -> Any:
    """Tables are merged key by key, except that another rule or other points replace theirs whole."""
    if not (isinstance(default, dict) and isinstance(own, dict)):
        return own
    if own.get("rule", default.get("rule")) != default.get("rule") or (own.keys() & {"step", "points"}):
        return own
    return {**default, **{key: _override(default.get(key), value) for key, value in own.items()}}


def _has(keys: Any, path: list[str]) -> bool:
    """A list is replaced whole, so whichever table has the list has its entries."""
    if not path:
        return True
    key, bracket, _ = path[0].partition("[")
    return isinstance(keys, dict) and key in keys and (bool(bracket) or _has(keys[key], path[1:]))


def _is_well_formed(content: Keys) -> bool:
    problems = Problems("")
    _check_tables(content, problems)
    return not problems


def _check_tables(content: Keys, problems: Problems) -> None:
    """Whatever is merged must be a table, and there must not be too many."""

    def tables_in(value: object, place: str) -> list[Layer]:
        if not is_table(value, place) or not isinstance(value, dict):
            return []
        return [Layer(f"{place}.{name}", keys) for name, keys in value.items() if is_table(keys, f"{place}.{name}")]

    def is_table(value: object, place: str) -> bool:
        if not isinstance(value, dict):
            problems.add(place, f'"{str(value)[:60]}" should be a table of keys, under a [heading] or in {{ braces }}.')
        return isinstance(value, dict)

    layers = [Layer("trial", content.get("trial", {}))] if is_table(content.get("trial", {}), "trial") else []
    conditions = tables_in(content.get("conditions", {}), "conditions")
    factors = tables_in(content.get("factors", {}), "factors")
    for factor in factors:
        layers += tables_in(factor.keys, factor.place)
        if len(factor.keys) < 2:
            problems.add(factor.place, "A factor needs two or more levels. Add one, such as other = {}.")
    for layer in layers + conditions:
        tables_in(layer.keys.get("phases", {}), f"{layer.place}.phases")
    phases = tables_in(content.get("phases", {}), "phases")
    if len(phases) > MAX_PHASES:
        problems.add("phases", f"There are {len(phases):,}, and the limit is {MAX_PHASES}. Remove some.")
    arms = max(len(conditions), 1) * prod(len(factor.keys) for factor in factors)
    if arms > MAX_CONDITIONS and factors:
        problems.add("factors", f"They cross into {arms:,} conditions, and the limit is {MAX_CONDITIONS}. Remove some.")
    elif arms > MAX_CONDITIONS:
        problems.add("conditions", f"There are {arms:,}, and the limit is {MAX_CONDITIONS}. Remove some.")


def _check_arms(content: Keys, arms: list[tuple[str, Arm]], problems: Problems) -> None:
    names = [name for name, _ in arms]
    for name in names if content.get("factors") else []:
        if len(name) > MAX_NAME:
            problems.add("factors", f'The crossed name "{name}" is over {MAX_NAME} characters. Shorten the levels.')
        elif names.count(name) > 1:
            problems.add("factors", f'Two crossed conditions would be named "{name}". Rename a level.')
    phases = content.get("phases", {})
    for _, arm in arms:
        for layer in arm.layers:
            if "factors" in layer.keys:
                problems.add(f"{layer.place}.factors", "Factors have their own heading. Write [factors.NAME].")
            for name in sorted(layer.keys.get("phases", {}).keys() - phases.keys()):
                remedy = suggest(name, phases) if phases else f"Add a heading [phases.{name}] first."
                problems.add(f"{layer.place}.phases.{name}", f"There is no such phase. {remedy}")
        for name in phases:
            _check_phase(_phase_layers(content, arm, name), problems)
    if phases or content.get("factors"):
        _check_overridden(content, [arm for _, arm in arms], problems)


def _check_phase(layers: list[Layer], problems: Problems) -> None:
    for layer in layers:
        if "target" in layer.keys:
            problems.add(f"{layer.place}.target", "A target counts people. Move it to [trial] or to a condition.")
        if "where" in layer.keys and layer is not layers[0]:
            problems.add(f"{layer.place}.where", f"All conditions share their cases. Move it to [{layers[0].place}].")
        for key in NOT_WHEN_WATCHING if layer.keys.get("watch") is True else ():
            if key in layer.keys and (key, layer.keys[key]) not in (("advice", "before"), ("analysed", False)):
                problems.add(f"{layer.place}.{key}", "Nobody answers in a phase that is only watched. Remove this key.")


def _check_overridden(content: Keys, arms: list[Arm], problems: Problems) -> None:
    """A key of a condition, a level or a phase that some later table always replaces would change nothing."""
    used = set()
    replaced = {}
    for arm in arms:
        for phase in content.get("phases") or [None]:
            of_phase = _phase_layers(content, arm, phase) if phase else []
            layers = arm.layers[1:] + of_phase
            for index, layer in enumerate(layers):
                for path in _leaves(layer.keys):
                    is_arms_own = path[0] in OF_THE_ARM and index < len(arm.layers) - 1
                    later = arm.layers[index + 2 :] if is_arms_own else layers[index + 1 :]
                    winner = next((other for other in later if _has(other.keys, path)), None)
                    place = ".".join([layer.place, *path])
                    if winner is None:
                        used.add(place)
                    else:
                        replaced[place] = winner.place
    for place, winner_place in replaced.items():
        if place not in used:
            problems.add(place, f"This has no effect, since it is always replaced, as by {winner_place}. Remove one.")


def _leaves(keys: Keys) -> Iterator[list[str]]:
    """The path to each value, leaving out the tables for phases, which are layers of their own."""
    for key, value in keys.items():
        if not isinstance(value, dict):
            yield [key]
        elif key != "phases":
            yield from ([key, inner] for inner in value)
