"""A screen's field as a question in words, and a reply in words as the field's values.

A reply counts only if it is an answer and nothing else, since "No, I cannot judge that" begins as a no does.
"""

import dataclasses
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import exp, inf

from webapp.asking.endpoint import Reply, Token
from webapp.studyfile.numbers import read_number
from webapp.timeline.screens import Field

AGAIN = "That reply could not be used."
REASON = Field("reason", "text", "Give the reason for your answer, in one or two sentences.")
MOST_POINTS_LISTED = 21

_THINKING = re.compile(r"(?s)^.*</think>")
_AROUND = re.compile(r"""^(?:[\s*_`"'“‘#]|- |(?:final )?answer[*_]*:)+|[\s*_`"'”’.!。]+$""", re.IGNORECASE)
_DECLINING = re.compile(r"^\W*(i['’]m |i am )?sorry\b|\bi (can ?not|can['’]t|won['’]t|will not|am unable)\b", re.I)

Values = dict[str, list[str]]


@dataclass(frozen=True)
class Question:
    """`instead` is a field whose one option may be given in place of an answer, such as asking for the advice."""

    field: Field
    instead: Field | None = None
    keys: Mapping[str, str] = dataclasses.field(default_factory=dict)  # the value of each key that instructions name
    unit: str = ""
    decimal_mark: str = "."

    @property
    def text(self) -> str:
        own = self.field
        ends = [(own.low, own.low_label), (own.high, own.high_label)]
        meanings = [f"{point:g}: {label}" for point, label in ends if label and point is not None]
        return "\n".join([own.label, *meanings, self.how])

    @property
    def how(self) -> str:
        """What stands in for the page's controls."""
        if not self.instead:
            return self._how()
        return f"{self._how()}\n{self.instead.label} {self.instead.options[0].label}"

    @property
    def is_yes_or_no(self) -> bool:
        return bool(self.keys)

    def _how(self) -> str:
        own = self.field
        labels = [option.label for option in own.options]
        if own.type == "text":
            return "Reply in plain text."
        if own.type == "number":
            bounds = [
                f" {word} {end:.15g}" for word, end in [("from", own.low), ("up to", own.high)] if end is not None
            ]
            return f"Reply with only a number{''.join(bounds)}."
        if own.type == "multiple":
            return "\n".join(["Reply with only those of these that apply, one to a line:", *labels])
        if own.type == "scale" and len(labels) > MOST_POINTS_LISTED and _are_even(own):
            return f"Reply with only one of these: {', '.join(labels[:3])} and so on, up to {labels[-1]}"
        return "\n".join(["Reply with only one of these:", *labels])

    def read(self, reply: Reply) -> Values | None:
        """None for a refusal, and for anything but a whole answer."""
        text = _THINKING.sub("", reply.text).strip()
        if reply.is_refusal or reply.is_cut_off or not text:
            return None
        if self.instead and _plain(text) == _plain(self.instead.options[0].label):
            return {self.instead.name: [self.instead.options[0].value]}
        values = self._values(text)
        return {self.field.name: values} if values else None

    def _values(self, text: str) -> list[str]:
        own = self.field
        if own.type == "text":
            is_declined = _DECLINING.match(text) is not None
            return [] if is_declined or len(text) > (own.max_length or inf) else [text]
        if own.type == "number":
            return self._number(text)
        parts = [part for part in re.split(r"[\n;]", text) if part.strip()] if own.type == "multiple" else [text]
        chosen = [self._options(part) for part in parts]
        return [each[0] for each in chosen] if all(len(each) == 1 for each in chosen) else []

    def _number(self, text: str) -> list[str]:
        unit = _plain(self.unit)
        typed = _plain(text).removesuffix(unit).removeprefix(unit).strip()
        number = read_number(typed, self.decimal_mark)
        low = -inf if self.field.low is None else self.field.low
        high = inf if self.field.high is None else self.field.high
        return [typed] if number is not None and low <= number <= high else []

    def _options(self, text: str) -> list[str]:
        """The value of each option that the text could be."""
        options = self.field.options
        exact = [option.value for option in options if option.label == text.strip()]
        plain = _plain(text)
        alike = [option.value for option in options if _plain(option.label) == plain]
        return exact or alike or [value for key, value in self.keys.items() if _plain(key) == plain]

    def probability_of_yes(self, tokens: Sequence[Token]) -> float | None:
        """Where the answer begins, the chance of the tokens that begin a yes, among those that begin either answer."""
        answer = next((token for token in reversed(tokens) if self._begun_by(token)), None)
        if answer is None or not answer.top_logprobs:
            return None
        chances = {"yes": 0.0, "no": 0.0}
        for token in {each.token: each for each in [answer, *answer.top_logprobs]}.values():
            begun = self._begun_by(token)
            if begun and token.logprob is not None:
                chances[begun] += exp(token.logprob)
        total = sum(chances.values())
        return chances["yes"] / total if total else None

    def _begun_by(self, token: Token) -> str | None:
        start = _plain(token.token)
        begun = [option.value for option in self.field.options if _plain(option.label).startswith(start)]
        return begun[0] if len(begun) == 1 else None


def why_missing(reply: Reply) -> str:
    """Of a reply that could not be read.

    >>> why_missing(Reply(text="No, I can't judge that.")), why_missing(Reply(text="It depends."))
    ('refused', 'unreadable')
    """
    return "refused" if reply.is_refusal or _DECLINING.search(_THINKING.sub("", reply.text)) else "unreadable"


def _plain(text: str) -> str:
    """Without emphasis, quotes, a full stop, a percent sign or capitals.

    >>> _plain('**Answer:** "Yes".'), _plain("70 %"), _plain("-3")
    ('yes', '70', '-3')
    """
    words = unicodedata.normalize("NFKC", text).casefold().replace("%", "").split()
    return _AROUND.sub("", " ".join(words))


def _are_even(scale: Field) -> bool:
    """Whether the points are numbers in equal steps, so that the first few imply the rest."""
    points = [read_number(_plain(option.label)) for option in scale.options]
    numbers = [point for point in points if point is not None]
    steps = {round(numbers[place] - numbers[place - 1], 6) for place in range(1, len(numbers))}
    return len(numbers) == len(points) and len(steps) == 1
