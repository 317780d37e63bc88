"""What `laybench check` shows of a study of judgments."""

import re
import textwrap
from itertools import islice

from markupsafe import Markup

from webapp.judgments.answers import ANSWER_TYPES
from webapp.judgments.content import Drawn
from webapp.judgments.spec import PartName
from webapp.judgments.study import JudgmentStudy

WIDTH = 100
FIRST_VALUES = 5
FEW_BLOCKS = 10  # with fewer, a second run has more than one chance in ten of meeting the same cases
ADVICE = {"none": "no advice", "before": "advice with the case", "after": "advice after a first answer"}


def lines(study: JudgmentStudy) -> list[str]:
    sizes = " to ".join(map(str, sorted({min(study.block_sizes), max(study.block_sizes)})))
    found = [f"Cases: {len(study.cases):,}. Blocks: {len(study.blocks)}, of {sizes}. Catch trials: {len(study.catch)}."]
    for name in study.spec.parts():
        found += ["", *_sample_trial(study, name)]
    found += _first_values(study)
    for outcome, part in {trial.outcome: name for name, trial in study.spec.parts().items()}.items():
        outcomes = study.part(*part).content.outcomes
        found += ["", f'The outcome "{outcome}" is yes for {sum(outcomes) / len(outcomes):.1%} of the sample.']
        for name, score in study.spec.scores.items():
            said = (case.scores[name] >= score.cutoff for case in study.cases)
            accuracy = sum(yes == happened for yes, happened in zip(said, outcomes, strict=True)) / len(outcomes)
            found.append(f"{name}, saying yes from {score.cutoff:g} up, has an accuracy of {accuracy:.1%}.")
    return found + _answers_worth_learning(study)


def _first_values(study: JudgmentStudy) -> list[str]:
    """A workbook's formats are not read, and this is where a researcher sees that 26% has become 0.26."""
    found = []
    for name in study.cases[0].facts:
        values = dict.fromkeys(case.facts[name] for case in study.cases)
        shown = ["(empty)" if value is None else str(value) for value in islice(values, FIRST_VALUES)]
        found.append("    " + textwrap.shorten(f"{name}: {', '.join(shown)}", WIDTH - 4, placeholder=" ..."))
    return ["", "The first values of each column that is shown:", *found] if found else []


def _answers_worth_learning(study: JudgmentStudy) -> list[str]:
    """Conditions share their blocks, so the feedback and the bonus need not be in the same one."""
    has_feedback = any(trial.feedback for trial in study.spec.parts().values())
    bonus = max(study.most_bonus_cents(name) for name in study.spec.conditions)
    blocks = len(study.blocks)
    if not has_feedback or not bonus or blocks >= FEW_BLOCKS:
        return []
    how_often = "every time" if blocks == 1 else f"one time in {blocks}"
    warning = (
        f"Warning: learning the answers is worth up to {study.money(bonus)}. Feedback gives them away, and someone "
        f"with a second id, or a friend's notes, meets the same cases {how_often}. "
        f"Use {FEW_BLOCKS} or more blocks, or drop the feedback or the bonus."
    )
    return ["", textwrap.fill(warning, WIDTH)]


def _sample_trial(study: JudgmentStudy, name: PartName) -> list[str]:
    part = study.part(*name)
    trial = part.rules
    shown = part.shown(Drawn(0))
    answer = ANSWER_TYPES[trial.answer].description
    feedback = "feedback" if trial.feedback else "no feedback"
    texts = [f"[Image: {shown.image_alt}]"] if shown.image else []
    texts += [Markup(part).striptags() for part in re.split("</p>|</li>|</tr>", shown.vignette)]
    if trial.advice != "none":
        texts.append(f"[Advice] {Markup(part.advice_html(Drawn(0)).replace('</p>', ' ')).striptags()}")
    texts += [shown.question, f"[Bonus] {study.part_terms(*name) or 'None.'}"]
    body = [textwrap.fill(text, WIDTH, initial_indent="    ", subsequent_indent="    ") for text in texts if text]
    return [f"Condition {name.key}: {answer}; {feedback}; {ADVICE[trial.advice]}.", *body]
