"""Turn a study file's Markdown and templates into HTML. Values from a table stay text."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache, partial
from typing import Any

from jinja2 import StrictUndefined, TemplateSyntaxError, Undefined, UndefinedError, meta, nodes
from jinja2.exceptions import SecurityError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from analysis.errors import InputError
from webapp.studyfile import figures
from webapp.studyfile.markdown import Renderer, Setting

MAX_RENDERED = 50_000
MAX_LIST_DEPTH = 3  # each level can double the length of a list written as text
_TOO_LONG = f"The text is over {MAX_RENDERED:,} characters. Shorten it."
_SCALE = ("_bar_low", "_bar_high")
_FIGURES: dict[str, Callable[..., str]] = {"highlight": figures.highlight, "bar": figures.bar}
_VOWEL_SOUND = re.compile(r"(?!uni[^nm]|us[eu]|eu|one\b)[aeiou]|hour|honest|heir|8|1[18](\d{3})*(?!\d)", re.IGNORECASE)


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
    if isinstance(value, figures.Written):
        return value
    return _escaped(_plain(value, mark=mark))


@lru_cache(maxsize=2000)
def _escaped(cell: str) -> str:
    return figures.escaped(" ".join(cell.split()))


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
    sandbox.filters |= _FIGURES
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


def _printed(node: nodes.Node | None) -> list[nodes.Node | None]:
    """What an expression may end in, whichever way its conditions go."""
    return [*_printed(node.expr1), *_printed(node.expr2)] if isinstance(node, nodes.CondExpr) else [node]


def _figures(tree: nodes.Node, *, plain: bool) -> list[nodes.Filter]:
    """A figure is markup, which plain text cannot show and which any further step would turn back into signs."""
    used = [node for node in tree.find_all(nodes.Filter) if node.name in _FIGURES]
    last = {id(end) for output in tree.find_all(nodes.Output) for node in output.nodes for end in _printed(node)}
    for node in used:
        if plain:
            raise InputError(f"This is plain text, so it cannot use {node.name}. Move that to the vignette.")
        if id(node) not in last:
            raise InputError(
                f"Line {node.lineno} of this text: {node.name} must be the last step inside its {{{{ }}}}."
            )
    return used


class Template:
    """Markdown, or plain text, with `{{ column }}` and `{% if %}`."""

    def __init__(self, source: str, *, plain: bool = False, setting: Setting | None = None) -> None:
        setting = setting or Setting()
        sandbox = _sandbox(plain, setting.say("decimal_mark"))
        self._finish = str.strip if plain else Renderer(setting)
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
            self._read_figures(_figures(tree, plain=plain))
            self._template = sandbox.from_string(tree)
        except TemplateSyntaxError as error:
            remedy = "Write a column as {{ name }}, with _ for each space or sign in its name."
            raise InputError(f"Line {error.lineno} of this text: {str(error.message).rstrip('.')}. {remedy}") from error
        except (RecursionError, SyntaxError) as error:
            raise InputError("This text is nested too deeply. Simplify it.") from error
        except InputError:
            raise
        except (ValueError, OverflowError) as error:
            raise InputError("This text holds a number with too many digits. Shorten it.") from error

    def _read_figures(self, used: list[nodes.Filter]) -> None:
        """Bars of plain columns that give no scale share one, which `scale_bars` sets."""
        self.barred: set[str] = set()
        self._scale: dict[str, float | None] = dict.fromkeys(_SCALE)
        for node in used:
            if node.name == "bar" and not node.args and not node.kwargs and isinstance(node.node, nodes.Name):
                self.barred.add(node.node.name)
                node.args = [nodes.Name(end, "load", lineno=node.lineno) for end in _SCALE]

    def scale_bars(self, values: Iterable[object]) -> None:
        """Fit the scale to every value of the names in `barred`, so that bars compare across facts and cases."""
        numbers = [value for value in values if isinstance(value, int | float)]
        reach = max(map(abs, numbers), default=0) or 1
        low = -reach if min(numbers, default=0) < 0 else 0
        self._scale = dict(zip(_SCALE, (low, reach), strict=True))

    def render(self, values: Mapping[str, object]) -> str:
        if sum(uses * len(str(values.get(name))) for name, uses in self._uses.items()) > 20 * MAX_RENDERED:
            raise InputError(_TOO_LONG)  # before an expression joins them all
        text = ""
        try:
            for piece in self._template.generate({**values, **self._scale}):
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
