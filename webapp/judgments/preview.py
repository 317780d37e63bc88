"""What `laybench check` shows of a study of judgments."""

import textwrap
from itertools import islice
from operator import eq
from statistics import fmean

from webapp.judgments.part import Part
from webapp.judgments.reading import WIDTH, Draw, compared_conditions
from webapp.judgments.study import JudgmentStudy

FIRST_VALUES = 5
FEW_BLOCKS = 10  # with fewer, a second run has more than one chance in ten of meeting the same cases


def lines(study: JudgmentStudy, *, draw: Draw) -> list[str]:
    sizes = " to ".join(map(str, sorted({min(study.block_sizes), max(study.block_sizes)})))
    dealt = f"Blocks: {len(study.blocks)}, of {sizes}"
    if study.spec.design.draw == "per_person":
        dealt = "Each person gets a draw of their own"
    found = [f"Cases: {len(study.cases):,}. {dealt}. Catch trials: {len(study.catch)}."]
    found += compared_conditions(study, draw)
    found += _first_values(study)
    by_outcome = {trial.outcome: name for name, trial in study.spec.parts().items() if trial.outcome}
    for name in by_outcome.values():
        found += ["", *_outcome_lines(study.part(*name))]
    return found + _answers_worth_learning(study)


def _outcome_lines(part: Part) -> list[str]:
    """What the outcome is like, and how well each score that fits it does."""
    outcomes = part.content.outcomes
    subject = f'The outcome "{part.rules.outcome}"'
    if part.rules.is_choice:
        shares = ", ".join(f"{outcomes.count(place) / len(outcomes):.1%}" for place in range(len(part.rules.options)))
        found = [f"{subject} is each option, in order, for {shares} of the sample."]
        for name, picks in part.content.picks.items():
            found.append(f"{name} has an accuracy of {fmean(map(eq, picks, outcomes)):.1%}.")
        return found
    if part.rules.is_yes_or_no:
        found = [f"{subject} is yes for {fmean(outcomes):.1%} of the sample."]
    else:
        found = [f"{subject} runs from {min(outcomes):g} to {max(outcomes):g}, with a mean of {fmean(outcomes):g}."]
    for name, score in part.scores.items():
        pairs = [
            (case.scores[name], outcome)
            for case, outcome in zip(part.cases, outcomes, strict=True)
            if name in case.scores
        ]
        if part.rules.is_yes_or_no and score.cutoff is not None:
            accuracy = fmean((value >= score.cutoff) == outcome for value, outcome in pairs)
            found.append(f"{name}, saying yes from {score.cutoff:g} up, has an accuracy of {accuracy:.1%}.")
        elif not part.rules.is_yes_or_no and score.cutoff is None and pairs:
            error = fmean(abs(value - outcome) for value, outcome in pairs)
            found.append(f"{name} has a mean absolute error of {error:g}.")
    return found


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
    has_feedback = any(trial.gives_feedback for trial in study.spec.parts().values())
    bonus = max(study.most_bonus_cents(name) for name in study.spec.conditions)
    blocks = len(study.blocks)
    unit = "blocks"
    if study.spec.design.draw == "per_person":
        unit = "cases for each one that a person gets"
        blocks = len(study.cases) // max(max(study.sizes(*name)) for name in study.spec.parts())
    if not has_feedback or not bonus or blocks >= FEW_BLOCKS:
        return []
    how_often = "every time" if blocks == 1 else f"one time in {blocks}"
    warning = (
        f"Warning: learning the answers is worth up to {study.money(bonus)}. Feedback gives them away, and someone "
        f"with a second id, or a friend's notes, meets the same cases {how_often}. "
        f"Use {FEW_BLOCKS} or more {unit}, or drop the feedback or the bonus."
    )
    return ["", textwrap.fill(warning, WIDTH)]
