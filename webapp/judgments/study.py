"""A frozen study of judgments."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from markupsafe import Markup
from sqlalchemy import Connection

from webapp.database import read
from webapp.judgments import preview, promises
from webapp.judgments.bonus import Tally
from webapp.judgments.content import Case, CatchTrial, ConditionContent
from webapp.judgments.export import export_parts
from webapp.judgments.spec import JudgmentSpec
from webapp.judgments.trials import Sitting
from webapp.participants.pages import page
from webapp.participants.records import Participant
from webapp.studyfile.frozen import Cell, ExportParts, FrozenStudy
from webapp.studyfile.problems import Problems

if TYPE_CHECKING:
    from webapp.simulation.bot import Bot


class Shown(NamedTuple):
    vignette: str
    question: str
    image: str | None
    image_alt: str | None


class JudgmentStudy(FrozenStudy):
    """An `index` here is a place in `cases`, or -1, -2, ... for a catch trial."""

    spec_type = JudgmentSpec

    spec: JudgmentSpec
    cases: list[Case]
    catch: list[CatchTrial]
    content: dict[str, ConditionContent]

    @classmethod
    def freeze(cls, spec: JudgmentSpec, shared: dict[str, Any], folder: Path, problems: Problems) -> Self:
        from webapp.judgments.freeze import freeze_content  # needs pandas, which no web worker loads

        return cls(spec=spec, **shared, **freeze_content(spec, folder, problems))

    @cached_property
    def blocks(self) -> dict[str, list[int]]:
        blocks: dict[str, list[int]] = {}
        for index, case in enumerate(self.cases):
            blocks.setdefault(case.block, []).append(index)
        return blocks

    @cached_property
    def block_sizes(self) -> set[int]:
        return set(map(len, self.blocks.values()))

    def cells(self) -> list[Cell]:
        return [Cell(name, block, t.target) for name, t in self.spec.conditions.items() for block in self.blocks]

    def plan(self, condition: str, block: str, random: Random) -> list[int]:
        trials = self.blocks[block] + [~index for index in range(len(self.catch))]
        random.shuffle(trials)
        return trials

    def instructions_html(self, condition: str) -> str:
        """The researcher's text, then how this condition works, so that no override leaves the instructions wrong."""
        trial = self.spec.conditions[condition]
        keys = [f"how_{trial.answer}"]
        keys += [f"how_advice_{trial.advice}"] if trial.advice != "none" else []
        keys += ["how_final"] if trial.stages == 1 else []
        keys += ["how_feedback" if trial.feedback else "how_no_feedback", *(["how_catch"] if self.catch else [])]
        keywords = {key: self.say(key) for key in ("yes", "no", "yes_key", "no_key")}
        lines = [self.say(key, **keywords, percent=self.number(trial.scale.yes_from)) for key in keys]
        items = Markup().join(Markup("<li>{}</li>").format(line) for line in lines if line)
        return self.content[condition].instructions_html + (f"\n<ul>{items}</ul>" if items else "")

    def shown(self, condition: str, index: int) -> Shown:
        content = self.content[condition]
        if index < 0:
            catch = self.catch[~index]
            vignette, question, image, alt = catch.html, catch.question, catch.image, catch.image_alt
        else:
            vignette, question = content.vignettes[index], _at(content.questions, index) or content.question
            image, alt = _at(content.images, index), _at(content.image_alts, index)
        if not content.images:
            return Shown(vignette, question, None, None)
        return Shown(vignette, question, image, alt or self.say("image_alt"))

    def advises_yes(self, condition: str, index: int) -> bool:
        if index < 0:
            return self.catch[~index].outcome
        name = self.content[condition].advice_score or ""
        return self.cases[index].scores[name] >= self.spec.scores[name].cutoff

    def advice_html(self, condition: str, index: int) -> str:
        """A catch trial borrows advice that points to its right answer, so that following advice fails nobody."""
        content, says_yes = self.content[condition], self.advises_yes(condition, index)
        if index < 0:
            others = ((index - step) % len(self.cases) for step in range(len(self.cases)))
            index, explanation = next(n for n in others if self.advises_yes(condition, n) == says_yes), ""
        else:
            explanation = _at(content.explanations, index) or ""
        value = self.cases[index].scores[content.advice_score or ""]
        score = self.number(Decimal(f"{value:.3g}" if abs(value) < 1 else f"{value:.2f}"))
        default = self.say("advice_default", answer=self.say("yes" if says_yes else "no"), score=score)
        return (_at(content.advice, index) or str(Markup("<p>{}</p>").format(default))) + explanation

    def scale_labels(self, condition: str) -> list[str]:
        scale = self.spec.conditions[condition].scale
        return scale.labels or [self.say("scale_percent", percent=self.number(point)) for point in scale.percents]

    def trials_page(self, participant: Participant) -> str:
        with read() as connection:
            sitting = Sitting(self, participant).resume(connection)
        return page("trials.html", self, participant, trial=sitting.due(), rules=sitting.rules)

    def bonus_terms(self, condition: str) -> str | None:
        total = next(iter(self.block_sizes)) if len(self.block_sizes) == 1 else None
        return self.spec.conditions[condition].bonus.terms(self, total)

    def most_bonus_cents(self, condition: str) -> int:
        return self.spec.conditions[condition].bonus.most_cents(max(self.block_sizes))

    def result(self, participant: Participant) -> str | None:
        tally = Tally(participant.scored, participant.correct)
        return self.say("result", correct=tally.correct, scored=tally.scored, percent=tally.percent)

    def preview(self) -> list[str]:
        return preview.lines(self)

    def promised(self, joined: Self) -> dict[str, object]:
        return promises.promised(self, joined)

    def export(self, connection: Connection, study_id: int) -> ExportParts:
        return export_parts(self, connection, study_id)

    def play(self, bot: "Bot") -> Iterator[int]:
        from webapp.judgments.bot import play

        return play(self, bot)


def _at(texts: list[str], index: int) -> str | None:
    return texts[index] if texts else None
