"""The last step of every timeline. It takes no response."""

from dataclasses import dataclass
from typing import Literal

from webapp.studyfile.frozen import FrozenStudy
from webapp.timeline.screens import Picture, Screen, Text, paragraph
from webapp.timeline.steps import Sitting, Step


@dataclass(frozen=True, kw_only=True)
class DebriefScreen(Screen):
    template = "debrief.html"

    summary: str
    earnings: list[tuple[str, str]]  # what for, and how much
    bonus_note: str | None
    html: str

    def blocks(self) -> list[Text | Picture]:
        earnings = [paragraph(f"{label}: {amount}") for label, amount in self.earnings]
        note = [paragraph(self.bonus_note)] if self.bonus_note else []
        return [paragraph(self.summary), *earnings, *note, Text(self.html)]


class Debrief(Step):
    kind: Literal["debrief"] = "debrief"

    def screen(self, sitting: Sitting[FrozenStudy]) -> DebriefScreen:
        study = sitting.worded
        tally = sitting.progress.tally
        result = study.result(correct=tally.correct, scored=tally.scored)
        return DebriefScreen(
            heading=study.say("debrief_title"),
            summary=f"{study.say('debrief_saved')} {result or ''}",
            earnings=_earnings(sitting),
            bonus_note=study.say("bonus_later") if sitting.progress.bonus_cents else None,
            html=study.debrief_html,
        )


def _earnings(sitting: Sitting[FrozenStudy]) -> list[tuple[str, str]]:
    study = sitting.worded
    base = sitting.progress.base_cents or 0
    bonus = sitting.progress.bonus_cents or 0
    if not base and not bonus:
        return []
    amounts = {"earned_base": base}
    if bonus or sitting.study.bonus_terms(sitting.condition):
        amounts["earned_bonus"] = bonus
    amounts["earned_total"] = base + bonus
    return [(study.say(word), study.money(cents)) for word, cents in amounts.items()]
