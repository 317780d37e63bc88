"""What the trials of one condition show in one phase."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from webapp.judgments.answers.base import AnswerType
from webapp.judgments.bonus import Given, Value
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
    names_source: bool  # if any part names the source of its advice, all do, so that they differ only in the name

    def how_lines(self, *, has_catch: bool) -> list[str]:
        """How the trials work. They follow the researcher's instructions, so that no override leaves those wrong."""
        rules = self.rules
        study = self.study
        keys = [rules.answer_class.how]
        if rules.advice != "none":
            keys.append(f"how_advice_{rules.advice}")
        if rules.advice_delay and rules.shows_advice:
            keys.append("how_advice_delay")
        if rules.time_limit:
            keys.append("how_time_limit")
        if rules.stages == 1:
            keys.append("how_final")
        keys.append(self._how_feedback())
        if has_catch:
            keys.append("how_catch" if rules.is_graded else "how_catch_ungraded")
        if rules.answer == "yes_no" and rules.advice == "default":
            keys[0] = "how_choice"  # the page has options to submit, and no keys to press
        values = {
            "percent": study.number(rules.scale.yes_from),
            "delay": study.number(Decimal(str(rules.advice_delay))),
            "seconds": study.number(Decimal(str(rules.time_limit))),
        }
        if rules.is_yes_or_no:
            values |= {key: study.say(key) for key in ("yes", "no", "yes_key", "no_key")}
        if rules.advice != "none":
            values["source"] = self.advice_source
        return [study.say(key, **values) for key in keys]

    def _how_feedback(self) -> str:
        if not self.rules.outcome:
            return "how_opinion"
        if not self.rules.is_graded:
            return "how_truth" if self.rules.feedback else "how_no_truth"
        return "how_feedback" if self.rules.feedback else "how_no_feedback"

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

    def options(self, drawn: Drawn) -> list[str]:
        if drawn.is_catch:
            return self.catch[drawn.place].options or self.options(Drawn(0))
        return self.texts.plain("options", drawn) or []

    def answer_type(self, drawn: Drawn | None = None) -> AnswerType[Any]:
        """Without a trial, a choice has no options."""
        if drawn is None or not self.content.options:
            return self._answer_type
        return self.rules.answer_class(self.study, self.rules, self.options(drawn))

    @cached_property
    def _answer_type(self) -> AnswerType[Any]:
        return self.rules.answer_class(self.study, self.rules)

    def outcome(self, drawn: Drawn) -> Value | None:
        """The right answer, or None for an opinion."""
        if drawn.is_catch:
            return self.catch[drawn.place].outcome
        if not self.content.outcomes:
            return None
        outcome = self.content.outcomes[drawn.place]
        return self.options(drawn)[int(outcome)] if self.content.options else outcome

    @property
    def advice_source(self) -> str:
        return self.rules.advice_source or self.study.say("advice_source")

    @property
    def advice_title(self) -> str:
        if self.rules.advice == "none":
            return ""
        if self.names_source and "advice_title" not in self.rules.words:
            return self.study.say("advice_from", source=self.advice_source)
        return self.study.say("advice_title")

    def advised(self, drawn: Drawn) -> Given:
        """The advice, as an answer. On a catch trial it is right, so that following advice fails nobody."""
        if drawn.is_catch:
            lender = self._lender(drawn)
            return self.advised(lender) if lender else Given(self.catch[drawn.place].outcome)
        name = self.content.advice_score or ""
        if self.content.options:
            return Given(self.options(drawn)[self.content.picks[name][drawn.place]])
        value = self.cases[drawn.place].scores[name]
        cutoff = self.scores[name].cutoff
        if cutoff is None:
            return self._answer_type.nearest(Given(float(_rounded(value))))
        says_yes = value >= cutoff
        out_of = self.content.advice_out_of
        return Given(says_yes, value / out_of if out_of else float(says_yes))

    def advice_html(self, drawn: Drawn) -> str:
        if not drawn.is_catch:
            return self._advice_without_explanation(drawn) + (self.texts.html("explanations", drawn) or "")
        lender = self._lender(drawn)
        return self._advice_without_explanation(lender) if lender else self._built_in_advice(drawn)

    def advice_preview_html(self, drawn: Drawn) -> str | None:
        """What people read of advice that they have not seen."""
        if not self.content.advice_previews:
            return None
        case = self._lender(drawn) if drawn.is_catch else drawn
        return self.texts.html("advice_previews", case) if case else None

    def _lender(self, catch: Drawn) -> Drawn | None:
        """A case with the advice that a catch trial needs. Each looks back from a place of its own near the end."""
        wanted = self.catch[catch.place].outcome
        count = len(self.cases)
        start = count - 1 - catch.place
        candidates = (Drawn((start - back) % count) for back in range(count))
        return next((case for case in candidates if self.advised(case).answer == wanted), None)

    def _advice_without_explanation(self, case: Drawn) -> str:
        return self.texts.html("advice", case) or self._built_in_advice(case)

    def _built_in_advice(self, drawn: Drawn) -> str:
        """A named source gives an answer, as a person would, and no score."""
        study = self.study
        advice = self.advised(drawn)
        answer = self._answer_type.worded_value(advice.answer)
        if self.rules.is_yes_or_no and not self.names_source:
            score = _rounded(self.cases[drawn.place].scores[self.content.advice_score or ""])
            return paragraph(study.say("advice_default", answer=answer, score=study.number(score))).html
        if self.content.advice_out_of:
            percent = study.number(_rounded(100 * (advice.probability or 0)))
            return paragraph(study.say("advice_probability", answer=answer, percent=percent)).html
        return paragraph(study.say("advice_answer", answer=answer)).html


def _rounded(value: float) -> Decimal:
    return Decimal(f"{value:.3g}" if abs(value) < 1 else f"{value:.2f}")
