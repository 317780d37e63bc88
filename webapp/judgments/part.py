"""What the trials of one condition show in one phase."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from webapp.judgments.bonus import Given
from webapp.judgments.content import Case, CatchTrial, ConditionContent, Drawn
from webapp.judgments.design_keys import Rules
from webapp.judgments.texts import Texts
from webapp.judgments.trial_keys import Score
from webapp.studyfile.frozen import FrozenStudy
from webapp.timeline.screens import paragraph


class Shown(NamedTuple):
    vignette: str
    question: str
    image: str | None
    image_alt: str | None


@dataclass(frozen=True, kw_only=True)
class Part:
    """`study` has this part's own words. Read a case's texts from `texts`, which fills in a trial's attributes."""

    study: FrozenStudy
    rules: Rules
    content: ConditionContent
    texts: Texts
    cases: Sequence[Case]
    catch: Sequence[CatchTrial]
    scores: Mapping[str, Score]

    def how_lines(self, *, has_catch: bool) -> list[str]:
        """How the trials work. They follow the researcher's instructions, so that no override leaves those wrong."""
        rules = self.rules
        say = self.study.say
        keys = [f"how_{rules.answer}"]
        if rules.advice != "none":
            keys.append(f"how_advice_{rules.advice}")
        if rules.stages == 1:
            keys.append("how_final")
        keys.append("how_feedback" if rules.feedback else "how_no_feedback")
        if has_catch:
            keys.append("how_catch")
        keywords = {key: say(key) for key in ("yes", "no", "yes_key", "no_key")}
        return [say(key, **keywords, percent=self.study.number(rules.scale.yes_from)) for key in keys]

    def shown(self, drawn: Drawn) -> Shown:
        if drawn.is_catch:
            catch = self.catch[drawn.place]
            shown = Shown(catch.html, catch.question, catch.image, catch.image_alt)
        else:
            shown = Shown(
                vignette=self.texts.html("vignettes", drawn) or "",
                question=self.texts.plain("questions", drawn) or self.texts.plain("question", drawn),
                image=self.texts.plain("images", drawn),
                image_alt=self.texts.plain("image_alts", drawn),
            )
        if not self.content.images:
            return Shown(shown.vignette, shown.question, None, None)
        return shown._replace(image_alt=shown.image_alt or self.study.say("image_alt"))

    def advises_yes(self, drawn: Drawn) -> bool:
        if drawn.is_catch:
            return self.catch[drawn.place].outcome
        name = self.content.advice_score or ""
        return self.cases[drawn.place].scores[name] >= self.scores[name].cutoff

    def advised(self, drawn: Drawn) -> Given:
        """The advice, as an answer."""
        says_yes = self.advises_yes(drawn)
        return Given(says_yes, float(says_yes))

    def advice_html(self, drawn: Drawn) -> str:
        """A catch trial borrows advice that points to its right answer, so that following advice fails nobody."""
        if drawn.is_catch:
            return self._advice_without_explanation(self._lender(drawn))
        return self._advice_without_explanation(drawn) + (self.texts.html("explanations", drawn) or "")

    def _lender(self, catch: Drawn) -> Drawn:
        """A case with the advice that a catch trial needs. Each looks back from a place of its own near the end."""
        wanted = self.advises_yes(catch)
        count = len(self.cases)
        start = count - 1 - catch.place
        candidates = (Drawn((start - back) % count) for back in range(count))
        return next(case for case in candidates if self.advises_yes(case) == wanted)

    def _advice_without_explanation(self, case: Drawn) -> str:
        own = self.texts.html("advice", case)
        if own:
            return own
        study = self.study
        value = self.cases[case.place].scores[self.content.advice_score or ""]
        score = study.number(Decimal(f"{value:.3g}" if abs(value) < 1 else f"{value:.2f}"))
        answer = study.say("yes" if self.advises_yes(case) else "no")
        return paragraph(study.say("advice_default", answer=answer, score=score)).html
