"""A frozen study of judgments."""

from functools import cached_property
from typing import Self

from markupsafe import Markup
from pydantic import Field

from webapp.judgments.bonus import percent_right
from webapp.judgments.content import Case, CatchTrial, ConditionContent
from webapp.judgments.part import Part
from webapp.judgments.spec import JudgmentSpec, PartName
from webapp.judgments.texts import Texts, Variants
from webapp.studyfile.frozen import Cell, FrozenStudy


class JudgmentStudy(FrozenStudy):
    spec: JudgmentSpec
    cases: list[Case]
    catch: list[CatchTrial]
    content: dict[str, ConditionContent]  # by the key of a `PartName`, as `variants` is
    variants: dict[str, Variants] = Field(default_factory=dict)

    @cached_property
    def blocks(self) -> dict[str, list[int]]:
        """The places in `cases` of each block's own."""
        blocks: dict[str, list[int]] = {}
        for index, case in enumerate(self.cases):
            blocks.setdefault(case.block, []).append(index)
        return blocks

    @cached_property
    def block_sizes(self) -> set[int]:
        return set(map(len, self.blocks.values()))

    def part(self, condition: str, phase: str = "") -> Part:
        """The one way to a trial's rules, words and content."""
        return self._parts[PartName(condition, phase)]

    @cached_property
    def _parts(self) -> dict[PartName, Part]:
        parts = {}
        for name, rules in self.spec.parts().items():
            content = self.content[name.key]
            worded = self._with_words(rules.words)
            parts[name] = Part(
                study=worded,
                rules=rules,
                content=content,
                texts=Texts(content, self.variants.get(name.key), self.spec.attributes, worded.say("decimal_mark")),
                cases=self.cases,
                catch=self.catch,
                scores=self.spec.scores,
            )
        return parts

    def worded(self, condition: str, phase: str = "") -> Self:
        arm = self.spec.conditions[condition]
        return self._with_words(arm.phases[phase].words if phase else arm.words)

    def _with_words(self, words: dict[str, str]) -> Self:
        if not words:
            return self
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        return self.model_construct(**{**fields, "words": self.words | words})

    def cells(self) -> list[Cell]:
        conditions = self.spec.conditions
        return [Cell(name, block, trial.target) for name, trial in conditions.items() for block in self.blocks]

    def instructions_html(self, condition: str) -> str:
        part = self.part(condition)
        lines = part.how_lines(has_catch=bool(self.catch))
        items = Markup().join(Markup("<li>{}</li>").format(line) for line in lines if line)
        own = part.content.instructions_html
        return f"{own}\n<ul>{items}</ul>" if items else own

    def part_terms(self, condition: str, phase: str = "") -> str | None:
        """The promise for one phase."""
        part = self.part(condition, phase)
        total = next(iter(self.block_sizes)) if len(self.block_sizes) == 1 else None
        return part.rules.bonus.terms(part.study, total)

    def bonus_terms(self, condition: str) -> str | None:
        return self.part_terms(condition)

    def most_bonus_cents(self, condition: str) -> int:
        return self.spec.conditions[condition].bonus.most_cents(max(self.block_sizes))

    def result(self, *, correct: int, scored: int) -> str | None:
        return self.say("result", correct=correct, scored=scored, percent=percent_right(correct, scored))
