"""Turn a study file's Markdown and templates into HTML. Values from a table stay text."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

from jinja2 import StrictUndefined, TemplateSyntaxError, Undefined, UndefinedError, meta, nodes
from jinja2.exceptions import SecurityError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markdown_it import MarkdownIt

from analysis.errors import InputError

MAX_RENDERED = 50_000
MAX_LIST_DEPTH = 3  # each level can double the length of a list written as text
_TOO_LONG = f"The text is over {MAX_RENDERED:,} characters. Shorten it."
_markdown = MarkdownIt("js-default").disable(["code", "image"])
_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
_VOWEL_SOUND = re.compile(r"(?!uni[^nm]|us[eu]|eu|one\b)[aeiou]|hour|honest|heir|8|1[18](\d{3})*(?!\d)", re.IGNORECASE)


def markdown(text: str) -> str:
    return _markdown.render(text).strip()


def plural(count: float, one: str, many: str = "", zero: str = "no", *, mark: str = ".") -> str:
    """`{{ priors | plural("prior crime") }}` gives "no prior crimes", "1 prior crime" or "2 prior crimes"."""
    if not isinstance(count, int | float):
        raise TypeError(f'plural needs a number, and got "{count}"')
    return f"{_plain(count or zero, mark=mark)} {one if count == 1 else many or one + 's'}"


def with_article(value: object) -> str:
    """`{{ age | a }}-year-old` gives "a 34-year-old" or "an 18-year-old"."""
    return f"{'an' if _VOWEL_SOUND.match(str(value)) else 'a'} {value}"


def rounded(value: float, places: int = 0, *, mark: str = ".") -> str:
    return f"{float(value):.{min(max(places, 0), 10)}f}".replace(".", mark)


def percent(value: float, places: int = 0, *, mark: str = ".") -> str:
    return f"{rounded(float(value) * 100, places, mark=mark)}%"


class _EmptyCell(StrictUndefined):
    """False in `{% if %}`, and an error anywhere else."""

    def __bool__(self) -> bool:  # type: ignore[override]
        return False


def _plain(value: object, *, mark: str) -> str:
    return f"{value:.12g}".replace(".", mark) if isinstance(value, float) else str(value)


def _literal(value: object, *, mark: str) -> str:
    return _PUNCTUATION.sub(r"\\\1", " ".join(_plain(value, mark=mark).split()))


class _Sandbox(ImmutableSandboxedEnvironment):
    """No loops, calls, assignments or repetition of text, so a template's cost is bounded by its length."""

    intercepted_binops = frozenset({"*", "%"})

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        if not all(isinstance(side, int | float | Undefined) for side in (left, right)):
            raise TypeError(f"{operator} needs numbers")
        return super().call_binop(context, operator, left, right)


@cache
def _sandbox(plain: bool, mark: str) -> _Sandbox:
    finalize = partial(_plain if plain else _literal, mark=mark)
    sandbox = _Sandbox(undefined=_EmptyCell, finalize=finalize, autoescape=False)
    sandbox.globals.clear()
    kept = {name: sandbox.filters[name] for name in ("abs", "capitalize", "default", "lower", "title", "upper")}
    numeric: dict[str, Callable[..., str]] = {"plural": plural, "round": rounded, "percent": percent}
    sandbox.filters = kept | {"a": with_article} | {name: partial(own, mark=mark) for name, own in numeric.items()}
    # Jinja's own versions of these apply % to text too, which pads it to any length.
    sandbox.tests.update(
        odd=lambda number: abs(number) % 2 == 1,
        even=lambda number: abs(number) % 2 == 0,
        divisibleby=lambda number, divisor: abs(number) % divisor == 0,
    )
    return sandbox


def _compared(tree: nodes.Node) -> dict[str, list[object]]:
    """The constants that each name is tested against, with ==, != or a list after `in`."""
    found: dict[str, list[object]] = {}
    for test in tree.find_all(nodes.Compare):
        left = test.expr
        right = test.ops[0].expr
        sign = test.ops[0].op
        pairs = [(left, right), (right, left)] if sign in ("eq", "ne") else []
        if sign in ("in", "notin") and isinstance(right, nodes.List | nodes.Tuple):
            pairs = [(left, item) for item in right.items]
        for name, constant in pairs:
            if isinstance(name, nodes.Name) and isinstance(constant, nodes.Const):
                found.setdefault(name.name, []).append(constant.value)
    return found


def _unstyled(node: nodes.Node | None) -> nodes.Node | None:
    """What is printed, less the filters that work on any text."""
    styled = isinstance(node, nodes.Filter) and node.name in ("a", "capitalize", "default", "lower", "title", "upper")
    return _unstyled(node.node) if styled and isinstance(node, nodes.Filter) else node


def _list_depth(node: nodes.Node) -> int:
    inner = max(map(_list_depth, node.iter_child_nodes()), default=0)
    return inner + isinstance(node, nodes.List | nodes.Tuple | nodes.Dict)


class Template:
    """Markdown, or plain text, with `{{ column }}` and `{% if %}`."""

    def __init__(self, source: str, *, plain: bool = False, decimal_mark: str = ".") -> None:
        sandbox = _sandbox(plain, decimal_mark)
        self._finish = str.strip if plain else markdown
        try:
            tree = sandbox.parse(source)
            for node in tree.find_all((nodes.Stmt, nodes.Call, nodes.Pow)):
                if not isinstance(node, nodes.Output | nodes.If):
                    raise TemplateSyntaxError("only {{ }}, filters and {% if %} are allowed", node.lineno)
            if _list_depth(tree) > MAX_LIST_DEPTH:
                raise RecursionError
            self._uses = Counter(node.name for node in tree.find_all(nodes.Name))
            printed = (_unstyled(node) for output in tree.find_all(nodes.Output) for node in output.nodes)
            self.computed = set(self._uses - Counter(node.name for node in printed if isinstance(node, nodes.Name)))
            self.compared = _compared(tree)
            self.names = meta.find_undeclared_variables(tree)
            self._template = sandbox.from_string(tree)
        except TemplateSyntaxError as error:
            remedy = "Write a column as {{ name }}, with _ for each space or sign in its name."
            raise InputError(f"Line {error.lineno} of this text: {str(error.message).rstrip('.')}. {remedy}") from error
        except (RecursionError, SyntaxError) as error:
            raise InputError("This text is nested too deeply. Simplify it.") from error
        except (ValueError, OverflowError) as error:
            raise InputError("This text holds a number with too many digits. Shorten it.") from error

    def render(self, values: Mapping[str, object]) -> str:
        if sum(uses * len(str(values.get(name))) for name, uses in self._uses.items()) > 20 * MAX_RENDERED:
            raise InputError(_TOO_LONG)  # before an expression joins them all
        text = ""
        try:
            for piece in self._template.generate(values):
                text += piece
                if len(text) > MAX_RENDERED:
                    raise InputError(_TOO_LONG)
            text.encode()  # an escape such as \ud800 gives text that cannot be stored
        except UndefinedError as error:
            empty = sorted(name for name in self.names - set(values) if repr(name) in str(error))
            cause = f'The cell in "{empty[0]}" is empty' if empty else f"A value is missing ({error})"
            raise InputError(f"{cause}. Fill it in, leave the row out, or put {{% if %}} around its use.") from error
        except InputError:
            raise
        except (TypeError, ValueError, ArithmeticError, NameError, SecurityError) as error:
            words = [name for name in sorted(self.computed - set(self.compared)) if isinstance(values.get(name), str)]
            if len(words) == 1 and re.search(r"'(str|No)'|string to float|needs numbers", str(error)):
                raise InputError(
                    f'"{words[0]}" holds text where this needs a number. Write plain numbers there, with no unit.'
                ) from error
            raise InputError(f"The text cannot be filled in: {error}. Check the column's values.") from error
        return self._finish(text)
