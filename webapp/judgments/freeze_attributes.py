"""Render a part's texts so that each trial can show its own levels of the attributes. See `texts`."""

import re
from collections.abc import Iterator, Mapping
from itertools import product
from math import prod

import pandas as pd

from analysis.errors import InputError, suggest
from webapp.judgments.cells import as_shown
from webapp.judgments.content import ConditionContent
from webapp.judgments.design_keys import Rules
from webapp.judgments.pool import Pool
from webapp.judgments.rendering import Renderer
from webapp.judgments.spec import JudgmentSpec, PartName
from webapp.judgments.texts import Variants, gap, level_text
from webapp.studyfile.problems import Problems
from webapp.studyfile.tags import tags_with
from webapp.studyfile.texts import Template

MAX_COMBINATIONS = 1000
MAX_VARIANTS = 200_000  # combinations times cases
_IMAGE_PATH = re.compile(r"!\[[^\]]{0,2000}\]\(((?:\{\{[^{}]*\}\}|[^)]){1,1000}+)\)")


def check_attributes(spec: JudgmentSpec, pool: Pool, problems: Problems) -> None:
    parts = spec.parts().values()
    sources = {source for rules in parts for source in _sources(rules)}
    for name, levels in spec.attributes.items():
        with problems.at(f"attributes.{name}"):
            using = [source for source in sources if tags_with(name, source)]
            if not name.isidentifier():
                raise InputError("A template cannot use this name. Start with a letter, and write _ for -.")
            if name in pool or name in ("score", "says_yes") or any(name in rules.variables for rules in parts):
                raise InputError("A column or a variable has this name too. Rename the attribute.")
            if len(set(map(level_text, levels))) < len(levels):
                raise InputError("A level is repeated. Give each one once.")
            if not using:
                raise InputError(f"No trial shows this attribute. Write {{{{ {name} }}}} in a text, or remove it.")
            compared = [value for source in using for value in Template(source).compared.get(name, [])]
            for value in compared:
                if value not in map(as_shown, levels):
                    remedy = suggest(str(value), list(map(level_text, levels)))
                    raise InputError(f'A text compares it with "{value}", which is not one of its levels. {remedy}')


def render_part(
    renderer: Renderer, name: PartName, rules: Rules, scores: Mapping[str, pd.Series]
) -> tuple[ConditionContent, Variants | None]:
    attributes = renderer.spec.attributes
    if not attributes:
        return renderer.part(name.place, rules, scores), None
    computed = [attribute for attribute in attributes if _is_computed_with(attribute, rules)]
    count = prod(len(attributes[attribute]) for attribute in computed)
    combinations: Iterator[tuple[object, ...]] = product(*(map(as_shown, attributes[each]) for each in computed))
    if count > MAX_COMBINATIONS or count * len(renderer.pool.rows) > MAX_VARIANTS:
        renderer.problems.add(
            "attributes",
            f"The texts test or filter {', '.join(computed)}, which makes {count:,} versions of each case. Write some "
            "as a plain {{ name }} with the wording in their levels, or use fewer cases.",
        )
        combinations = iter([next(combinations)])
    gaps = {attribute: gap(index) for index, attribute in enumerate(attributes)}
    contents = []
    for levels in combinations:
        variables = {**rules.variables, **gaps, **dict(zip(computed, levels, strict=True))}
        varied = rules.model_copy(update={"variables": variables, "instructions": ""})
        contents.append(renderer.part(name.place, varied, scores))
    content = contents[0].model_copy(update={"instructions_html": renderer.instructions(name.place, rules)})
    return content, Variants(attributes=computed, contents=contents) if computed else None


def _is_computed_with(attribute: str, rules: Rules) -> bool:
    """Whether a gap will not do: the attribute picks an image, or is tested, filtered or calculated with."""
    tags = [tag for source in _sources(rules) for tag in tags_with(attribute, source)]
    paths = [rules.image, *(path for source in _sources(rules) for path in _IMAGE_PATH.findall(source))]
    return any(tags_with(attribute, path) for path in paths) or any(tag[2:-2].strip() != attribute for tag in tags)


def _sources(rules: Rules) -> Iterator[str]:
    """Every text of the rules that may be a template for a case."""
    for value in rules.model_dump(exclude={"instructions"}).values():
        yield from (text for text in (value if isinstance(value, list) else [value]) if isinstance(text, str))
