"""A frozen study of judgments."""

from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from markupsafe import Markup

from webapp.judgments.bonus import percent_right
from webapp.judgments.content import Case, CatchTrial, ConditionContent, Drawn
from webapp.judgments.spec import JudgmentSpec
from webapp.studyfile.frozen import Cell, FrozenStudy
from webapp.timeline.screens import paragraph


class Shown(NamedTuple):
    vignette: str
    question: str
    image: str | None
    image_alt: str | None


class JudgmentStudy(FrozenStudy):
    spec: JudgmentSpec
    cases: list[Case]
    catch: list[CatchTrial]
    content: dict[str, ConditionContent]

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

    def cells(self) -> list[Cell]:
        conditions = self.spec.conditions
        return [Cell(name, block, trial.target) for name, trial in conditions.items() for block in self.blocks]

    def instructions_html(self, condition: str) -> str:
        """The researcher's text, then how this condition works, so that no override leaves the instructions wrong."""
        trial = self.spec.conditions[condition]
        keys = [f"how_{trial.answer}"]
        if trial.advice != "none":
            keys.append(f"how_advice_{trial.advice}")
        if trial.stages == 1:
            keys.append("how_final")
        keys.append("how_feedback" if trial.feedback else "how_no_feedback")
        if self.catch:
            keys.append("how_catch")
        keywords = {key: self.say(key) for key in ("yes", "no", "yes_key", "no_key")}
        lines = [self.say(key, **keywords, percent=self.number(trial.scale.yes_from)) for key in keys]
        items = Markup().join(Markup("<li>{}</li>").format(line) for line in lines if line)
        own = self.content[condition].instructions_html
        return f"{own}\n<ul>{items}</ul>" if items else own

    def shown(self, condition: str, drawn: Drawn) -> Shown:
        content = self.content[condition]
        if drawn.is_catch:
            catch = self.catch[drawn.place]
            shown = Shown(catch.html, catch.question, catch.image, catch.image_alt)
        else:
            shown = Shown(
                vignette=content.vignettes[drawn.place],
                question=_at(content.questions, drawn.place) or content.question,
                image=_at(content.images, drawn.place),
                image_alt=_at(content.image_alts, drawn.place),
            )
        if not content.images:
            return Shown(shown.vignette, shown.question, None, None)
        return shown._replace(image_alt=shown.image_alt or self.say("image_alt"))

    def advises_yes(self, condition: str, drawn: Drawn) -> bool:
        if drawn.is_catch:
            return self.catch[drawn.place].outcome
        name = self.content[condition].advice_score or ""
        return self.cases[drawn.place].scores[name] >= self.spec.scores[name].cutoff

    def advice_html(self, condition: str, drawn: Drawn) -> str:
        """A catch trial borrows advice that points to its right answer, so that following advice fails nobody."""
        if drawn.is_catch:
            return self._advice_without_explanation(condition, self._lender(condition, drawn))
        explanation = _at(self.content[condition].explanations, drawn.place) or ""
        return self._advice_without_explanation(condition, drawn) + explanation

    def _lender(self, condition: str, catch: Drawn) -> Drawn:
        """A case with the advice that a catch trial needs. Each looks back from a place of its own near the end."""
        wanted = self.advises_yes(condition, catch)
        count = len(self.cases)
        start = count - 1 - catch.place
        candidates = (Drawn((start - back) % count) for back in range(count))
        return next(case for case in candidates if self.advises_yes(condition, case) == wanted)

    def _advice_without_explanation(self, condition: str, case: Drawn) -> str:
        content = self.content[condition]
        own = _at(content.advice, case.place)
        if own:
            return own
        value = self.cases[case.place].scores[content.advice_score or ""]
        score = self.number(Decimal(f"{value:.3g}" if abs(value) < 1 else f"{value:.2f}"))
        answer = self.say("yes" if self.advises_yes(condition, case) else "no")
        return paragraph(self.say("advice_default", answer=answer, score=score)).html

    def bonus_terms(self, condition: str) -> str | None:
        total = next(iter(self.block_sizes)) if len(self.block_sizes) == 1 else None
        return self.spec.conditions[condition].bonus.terms(self, total)

    def most_bonus_cents(self, condition: str) -> int:
        return self.spec.conditions[condition].bonus.most_cents(max(self.block_sizes))

    def result(self, *, correct: int, scored: int) -> str | None:
        return self.say("result", correct=correct, scored=scored, percent=percent_right(correct, scored))


def _at(texts: list[str], index: int) -> str | None:
    return texts[index] if texts else None
