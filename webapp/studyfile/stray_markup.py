"""Markup that participants would see as it was typed."""

import re
from collections.abc import Iterator

from analysis.errors import InputError
from webapp.studyfile.tags import TAG

_TAGS = (
    "a|audio|b|big|blockquote|br|button|center|code|del|div|em|figure|font|h[1-6]|hr|i|iframe|img|input|li|mark|ol|p|pre"
    "|s|script|small|span|strong|style|sub|sup|svg|table|td|th|tr|u|ul|video"
)
_HTML = re.compile(rf"</?({_TAGS})(?:\s*/?>|\s+[\w-]+=)|<!--", re.IGNORECASE)
_IN_MARKDOWN = {
    "mark": "==words== to highlight",
    "span": "==words== to highlight",
    "b": "**words** for bold",
    "strong": "**words** for bold",
    "i": "*words* for italics",
    "em": "*words* for italics",
    "img": "![description](file.png) for an image",
    "a": "[words](address) for a link",
    "br": "an empty line for a new paragraph",
    "p": "an empty line for a new paragraph",
    "table": "| rows | like this | for a table",
}
_LEFT_OVER = {
    r"\*\*": "Bold needs ** on both sides of its words, with no space just inside them.",
    r"(?<![\w=])==\w|\w==(?![\w=])": "A highlight needs == on both sides of its words, with no space just inside them.",
    r"\^\^\w|\w\^\^": "A highlight needs ^^ on both sides of its words, with no space just inside them.",
    r"!\[": "Write an image as ![description](file.png).",
    r"\[\^\w+\]": "There are no footnotes. Put the note in the text.",
    r"\$\$.+\$\$": "Formulas are not typeset. Write it in words, or show it as an image.",
    r"\{\{|\{%": "This text is not a template, so nothing is filled in. Write the value itself.",
}
_ANY_LEFT_OVER = re.compile("|".join(_LEFT_OVER))
_MARKDOWN = re.compile(
    r"(\*\*|==|\^\^)[^\s*=^].{0,500}?\1|(?<!\S)\*\w[\w ]{0,100}\*(?!\w)|\[[^\]]{1,500}\]\([^) ]+[./][^) ]+\)"
)
_TABLE_ROW = re.compile(r"^\|.*\|\s*$|^[ :|]*--+[ :]*\|", re.MULTILINE)

# The keys whose text is shown with no Markdown, and those of them that a trial fills in for each case.
PLAIN_KEYS = {"title", "text", "question", "options", "labels", "low_label", "high_label", "image_alt", "unit"}
PLAIN_KEYS |= {"advice_source", "words"}
_NOT_SHOWN = {"attributes", "factors", "hypotheses", "leave_out", "recruiters", "scores", "variables", "where"}
TEMPLATE_KEYS = {"question", "options", "image_alt"}


def check_markdown(text: str) -> None:
    """`text` is what Markdown has left as words."""
    tag = _HTML.search(text)
    if tag:
        advice = _IN_MARKDOWN.get((tag[1] or "").lower())
        remedy = f"Write {advice}." if advice else "Use Markdown, or remove it."
        raise InputError(f'"{tag[0]}" is HTML, which people would see as it is typed. {remedy}')
    if not _ANY_LEFT_OVER.search(text):
        return
    for pattern, remedy in _LEFT_OVER.items():
        found = re.search(pattern, text)
        if found:
            raise InputError(f'People would see "{found[0]:.40}" as it is typed. {remedy}')


def check_paragraph(source: str) -> None:
    if _TABLE_ROW.search(source):
        raise InputError(
            "A row of a table would show as it is typed. A table needs a heading row, then |---|---| with as many "
            "columns, and no empty line. To leave out a row, write {% if ... -%} and {% endif -%} around it."
        )


def plain_text_problems(keys: object, place: str = "", holder: str = "") -> Iterator[tuple[str, str]]:
    """The place and the message for each plain text with markup, anywhere in a spec's keys."""
    if isinstance(keys, list):
        for number, entry in enumerate(keys, 1):
            yield from plain_text_problems(entry, f"{place}[{number}]" if isinstance(entry, dict) else place, holder)
    elif isinstance(keys, dict) and holder not in _NOT_SHOWN and place != "phases":
        for key, value in keys.items():
            inner = {"words": "words", "conditions": "", "phases": ""}.get(holder, str(key))  # their keys are names
            yield from plain_text_problems(value, f"{place}.{key}".lstrip("."), inner)
    elif isinstance(keys, str) and holder in PLAIN_KEYS and not re.fullmatch(r"catch\[\d+\]\.text", place):
        is_template = holder in TEMPLATE_KEYS and "[" not in place
        text = TAG.sub("x", keys) if is_template else keys
        found = _HTML.search(text) or _MARKDOWN.search(text) or TAG.search(text)
        if found:
            yield place, f'This is plain text, so people would see "{found[0]:.40}" as it is typed. Remove the markup.'
