"""A study of judgments as a whole: how it is frozen, what each person gets, and what they earn."""

from collections import Counter
from functools import partial
from random import Random
from typing import Any

from webapp.judgments import preview, promises
from webapp.judgments.alike import check_conditions_differ
from webapp.judgments.drawing import draw_phases, draw_trials, order_key
from webapp.judgments.hypothesis_checks import check_hypotheses
from webapp.judgments.idle_keys import check_idle_keys
from webapp.judgments.phase_steps import PaidChoice, PhaseInstructions, Watching, phase_order
from webapp.judgments.review import flags_for
from webapp.judgments.spec import JudgmentSpec
from webapp.judgments.step import Trials
from webapp.judgments.study import JudgmentStudy
from webapp.questions import Survey, around
from webapp.studyfile.assets import Assets
from webapp.studyfile.problems import Problems
from webapp.timeline.kind import Kind, Settlement
from webapp.timeline.steps import Sitting, Step, Timeline


def freeze(spec: JudgmentSpec, shared: dict[str, Any], assets: Assets, problems: Problems) -> JudgmentStudy:
    from webapp.judgments.freeze import freeze_content  # needs pandas, which no web worker loads

    check_idle_keys(spec, problems)
    study = JudgmentStudy(**shared, **freeze_content(spec, assets, problems))
    check_conditions_differ(study, problems)
    check_hypotheses(study, problems)
    return study


def draw(study: JudgmentStudy, condition: str, block: str, random: Random, seen: Counter[str]) -> list[Step]:
    spec = study.spec
    phases = draw_phases(study, condition, block, random, seen)
    trials = draw_trials(study, condition, block, phases, random, seen)
    if not spec.phases:
        return around([Trials(trials=trials[""])], spec, condition)
    steps: list[Step] = []
    for number, phase in enumerate(phases, 1):
        rules = spec.conditions[condition].phases[phase]
        steps.append(PhaseInstructions(phase=phase, number=number, total=len(phases)))
        if rules.choose_paid:
            steps.append(PaidChoice(phase=phase))
        if rules.watch:
            steps.append(Watching(phase=phase, cases=trials[phase]))
        else:
            steps.append(Trials(phase=phase, trials=trials[phase]))
        if spec.questions(condition, after=phase):
            steps.append(Survey(phase=phase, after=phase))
    return around(steps, spec, condition, instructions=False)


def counted(study: JudgmentStudy, condition: str, block: str, timeline: Timeline) -> list[str]:
    """The order of phases, and each case whose answer is analysed, where the design evens those out."""
    design = study.spec.design
    keys = [order_key(phase_order(timeline.steps), block)] if design.counterbalance else []
    if design.draw == "per_person":
        case_ids = study.case_ids
        for step in timeline.steps:
            if isinstance(step, Trials) and study.part(condition, step.phase).rules.is_analysed:
                keys += [case_ids[drawn.place] for drawn in step.cases]
    return list(dict.fromkeys(keys))


def settle(sitting: Sitting[JudgmentStudy]) -> Settlement:
    earned = sum(step.bonus_cents(sitting) for step in sitting.timeline.steps if isinstance(step, Trials))
    return Settlement(earned, flags_for(sitting))


JUDGMENTS = Kind(
    spec_type=JudgmentSpec,
    study_type=JudgmentStudy,
    freeze=freeze,
    preview=partial(preview.lines, draw=draw),
    promised=promises.promised,
    draw=draw,
    counted=counted,
    settle=settle,
)
