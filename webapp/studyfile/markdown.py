"""Markdown as a study file has it: with highlights, bars and images, and without anything that would not render."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup

from analysis.errors import InputError
from webapp.studyfile import figures
from webapp.studyfile.stray_markup import check_markdown, check_paragraph
from webapp.words import Words

_HIGHLIGHT = re.compile(r"(==|\^\^)(?![\s=^])((?:\\.|[^\\]){1,1000}?)(?<!\s)\1", re.DOTALL)
_IMAGE = re.compile(r"!\[((?:\\.|[^\\\[\]]){0,2000})\]\(((?:\\.|[^\\)]){1,1000})\)")
_BAR = re.compile(r"\{bar ([-+.e0-9]+) ([-+.e0-9]+) ([-+.e0-9]+)\}")
# A letter after an empty line starts a block of its own, unless the text has fenced code or defines a link.
_NEW_BLOCK = re.compile(r"\n\n+(?=[^\W\d_])")
_ACROSS_BLOCKS = re.compile(r"```|~~~|\]:")
_STYLED = re.compile(r"<(?:mark|img|svg|table)[ >]")


@dataclass(frozen=True)
class Setting:
    """What a text needs from its study. `gather` reads an image by its path, and returns its digest."""

    words: Mapping[str, str] = field(default_factory=dict)
    gather: Callable[[str], str] | None = None

    def say(self, key: str) -> str:
        return self.words[key] if key in self.words else Words()(key)


def markdown(text: str, setting: Setting | None = None) -> str:
    return _parser.render(text, {"setting": setting or Setting()}).strip()


class Renderer:
    """`markdown` for many texts that have paragraphs in common. Each of those is rendered once."""

    def __init__(self, setting: Setting) -> None:
        self._render = lru_cache(maxsize=2000)(partial(markdown, setting=setting))

    def __call__(self, text: str) -> str:
        pieces = [text] if _ACROSS_BLOCKS.search(text) else _NEW_BLOCK.split(text)
        return "\n".join(self._render(piece) for piece in pieces).strip()


def has_figures(html: str) -> bool:
    """Whether a page that shows this needs figures.css."""
    return bool(_STYLED.search(html))


def _push_html(state: StateInline, html: str) -> None:
    state.push("html_inline", "", 0).content = html


def _highlight(state: StateInline, silent: bool) -> bool:
    """Screen readers pass over <mark>, so it holds words that only they get."""
    found = _HIGHLIGHT.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        say = state.env["setting"].say
        is_second = found[1] == figures.SECOND
        opening = Markup('<mark class="{}"><span class="spoken">[{} </span>').format(
            "second" if is_second else "main", say("highlight_second" if is_second else "highlight_main")
        )
        _push_html(state, str(opening))
        end = state.posMax
        state.pos, state.posMax = found.span(2)
        state.md.inline.tokenize(state)
        state.posMax = end
        _push_html(state, '<span class="spoken">]</span></mark>')
    state.pos = found.end()
    return True


def _image(state: StateInline, silent: bool) -> bool:
    """Unlike Markdown's own rule, this allows spaces in a path, which may come from a cell."""
    found = _IMAGE.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        gather = state.env["setting"].gather
        alt = unescapeAll(found[1]).strip()
        path = unescapeAll(found[2].strip().removeprefix("<").removesuffix(">"))
        if gather is None:
            raise InputError("This text cannot show an image. Move it to the instructions or the vignette of a case.")
        if re.match(r"(?i)https?://", path):
            raise InputError("Pages load nothing from other sites. Save the image beside the study, and give its path.")
        if not alt:
            raise InputError("Describe the image for people who cannot see it, as in ![A tall plant](plant.png).")
        _push_html(state, str(Markup('<img data-image="{}" alt="{}">').format(gather(path), alt)))
    state.pos = found.end()
    return True


def _bar(state: StateInline, silent: bool) -> bool:
    found = _BAR.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        try:
            value, low, high = map(float, found.groups())
        except ValueError:
            return False
        _push_html(state, figures.bar_html(value, low, high, state.env["setting"].say("decimal_mark")))
    state.pos = found.end()
    return True


def _refuse_stray_markup(state: StateCore) -> None:
    """This runs while escaped signs, and so all signs from cells, are still tokens of their own."""
    for before, token in zip(state.tokens, state.tokens[1:], strict=False):
        if before.type == "paragraph_open":
            check_paragraph(token.content)
        for child in token.children or []:
            if child.type == "text":
                check_markdown(child.content)


def _cell_open(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """Pages allow no inline style, so a column's alignment is a class."""
    token = tokens[index]
    style = str(token.attrs.pop("style", ""))
    if style:
        token.attrs["class"] = style.replace("text-align:", "align-")
    return renderer.renderToken(tokens, index, options, env)


_parser = MarkdownIt("js-default").disable(["code", "image"])
_parser.inline.ruler.before("link", "own_image", _image)
_parser.inline.ruler.before("link", "highlight", _highlight)
_parser.inline.ruler.before("link", "bar", _bar)
_parser.core.ruler.before("text_join", "stray_markup", _refuse_stray_markup)
_parser.add_render_rule("th_open", _cell_open)
_parser.add_render_rule("td_open", _cell_open)
