"""A frozen study of judgments."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Self

from markupsafe import Markup
from pydantic import Field

from webapp.judgments.bonus import percent_right
from webapp.judgments.content import Case, CatchTrial, ConditionContent, Drawn
from webapp.judgments.part import Part
from webapp.judgments.shares import shares, source_of
from webapp.judgments.spec import JudgmentSpec, PartName
from webapp.judgments.texts import Texts, Variants
from webapp.studyfile.frozen import Cell, FrozenStudy


class JudgmentStudy(FrozenStudy):
    spec: JudgmentSpec
    cases: list[Case]
    catch: list[CatchTrial]
    content: dict[str, ConditionContent]  # by the key of a `PartName`, as `variants` is
    variants: dict[str, Variants] = Field(default_factory=dict)
    introductions: dict[str, str] = Field(default_factory=dict)  # each condition's instructions, before its phases'

    @cached_property
    def blocks(self) -> dict[str, list[int]]:
        """The places in `cases` of each block's own."""
        blocks: dict[str, list[int]] = {}
        for index, case in enumerate(self.cases):
            blocks.setdefault(case.block, []).append(index)
        return blocks

    @cached_property
    def strata(self) -> dict[str, dict[str, dict[int, list[int]]]]:
        """The places in `cases` by block, then by the phase that they are kept for, and then by stratum."""
        strata: dict[str, dict[str, dict[int, list[int]]]] = {}
        for index, case in enumerate(self.cases):
            strata.setdefault(case.block, {}).setdefault(case.kept_for, {}).setdefault(case.stratum, []).append(index)
        return strata

    @cached_property
    def case_ids(self) -> list[str]:
        return [case.id for case in self.cases]

    @cached_property
    def ranks(self) -> list[int]:
        return [case.rank for case in self.cases]

    @property
    def is_drawn_evenly(self) -> bool:
        return self.spec.design.draw == "per_person" or bool(self.spec.design.counterbalance)

    @cached_property
    def block_sizes(self) -> set[int]:
        return set(map(len, self.blocks.values()))

    def part(self, condition: str, phase: str = "") -> Part:
        """The one way to a trial's rules, words and content."""
        return self._parts[PartName(condition, phase)]

    @cached_property
    def _parts(self) -> dict[PartName, Part]:
        parts = {}
        names_source = any(rules.advice_source for rules in self.spec.parts().values())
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
                names_source=names_source,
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

    def shares(self, condition: str, block: str) -> dict[str, int]:
        """How many cases each phase takes of its own."""
        available = {source: sum(map(len, strata.values())) for source, strata in self.strata[block].items()}
        return shares(self.spec.design, self.spec.conditions[condition], available)

    def sizes(self, condition: str, phase: str = "") -> set[int]:
        """How many cases people get in a phase. It is one number, unless blocks differ."""
        source = source_of(self.spec.conditions[condition], phase)
        return {self.shares(condition, block)[source] for block in self._unlike_blocks}

    @cached_property
    def _unlike_blocks(self) -> list[str]:
        """One block for each way in which a block's cases are kept for phases."""
        alike = {}
        for block, places in self.blocks.items():
            alike[frozenset(Counter(self.cases[place].kept_for for place in places).items())] = block
        return list(alike.values())

    def catch_trials(self, condition: str, phase: str = "") -> list[Drawn]:
        """They are dealt out among the phases that are analysed or, failing those, answered."""
        parts = self.spec.parts(condition).items()
        hosts = [name.phase for name, rules in parts if rules.is_analysed]
        hosts = hosts or [name.phase for name, rules in parts if not rules.is_watched]
        return [Drawn(place, is_catch=True) for place in range(len(self.catch)) if hosts[place % len(hosts)] == phase]

    def instructions_html(self, condition: str) -> str:
        """Every page of instructions, in the study file's order."""
        pages = [self.introductions.get(condition), *(self.phase_html(*name) for name in self.spec.parts(condition))]
        return "\n".join(page for page in pages if page)

    def phase_html(self, condition: str, phase: str = "") -> str:
        """The researcher's text for a phase, and then how its trials work."""
        part = self.part(condition, phase)
        if part.rules.is_watched:
            lines = [part.study.say("watch_how")]
        else:
            lines = part.how_lines(has_catch=bool(self.catch_trials(condition, phase)))
        items = Markup().join(Markup("<li>{}</li>").format(line) for line in lines if line)
        own = part.content.instructions_html
        return f"{own}\n<ul>{items}</ul>" if items else own

    def part_terms(self, condition: str, phase: str = "") -> str | None:
        """The promise for one phase, as its instructions give it."""
        terms = self._rule_terms(PartName(condition, phase))
        if terms and phase and self.spec.conditions[condition].phases[phase].choose_paid:
            choice = self.worded(condition, phase).say("paid_terms", source=self.part(condition, phase).advice_source)
            return f"{terms} {choice}"
        return terms

    def terms_by_phase(self, condition: str, order: Sequence[str] = ()) -> list[str]:
        """Each phase's promise, numbered in a person's `order`, or else in the study file's."""
        phases = order or [name.phase for name in self.spec.parts(condition)]
        lines = []
        for number, phase in enumerate(phases, 1):
            terms = self.part_terms(condition, phase)
            if terms and len(phases) > 1:
                lines.append(self.worded(condition, phase).say("phase_terms", number=number, terms=terms))
            elif terms:
                lines.append(terms)
        return lines

    def bonus_terms(self, condition: str) -> str | None:
        """The consent form lists every condition's, so this tells of no phase's place and of no adviser."""
        promises = self._promises(condition)
        if len(self.spec.phases) > 1:
            promises = [
                self.say("phase_terms_unnumbered" if count == 1 else "phase_terms_alike", terms=terms, count=count)
                for terms, count in Counter(promises).items()
            ]
        return " ".join(promises) or None

    def paid_parts(self, condition: str) -> int:
        """How many phases have a bonus of their own."""
        return len(self._promises(condition)) if self.spec.phases else 1

    def _promises(self, condition: str) -> list[str]:
        return [terms for terms in map(self._rule_terms, self.spec.parts(condition)) if terms]

    def _rule_terms(self, name: PartName) -> str | None:
        part = self.part(*name)
        sizes = self.sizes(*name)
        return part.rules.bonus.terms(part.study, sizes.pop() if len(sizes) == 1 else None)

    def most_bonus_cents(self, condition: str) -> int:
        parts = self.spec.parts(condition)
        return sum(rules.bonus.most_cents(max(self.sizes(*name))) for name, rules in parts.items())

    def result(self, *, correct: int, scored: int) -> str | None:
        if not scored:
            return None
        return self.say("result", correct=correct, scored=scored, percent=percent_right(correct, scored))
