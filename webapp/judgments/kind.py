"""A study of judgments as a whole: how it is frozen, what each person gets, and what they earn."""

from random import Random
from typing import Any

from webapp.judgments import preview, promises
from webapp.judgments.content import Drawn
from webapp.judgments.review import flags_for
from webapp.judgments.spec import JudgmentSpec
from webapp.judgments.step import Trials
from webapp.judgments.study import JudgmentStudy
from webapp.questions import around
from webapp.studyfile.assets import Assets
from webapp.studyfile.problems import Problems
from webapp.timeline.kind import Kind, Settlement
from webapp.timeline.steps import Sitting, Step


def freeze(spec: JudgmentSpec, shared: dict[str, Any], assets: Assets, problems: Problems) -> JudgmentStudy:
    from webapp.judgments.freeze import freeze_content  # needs pandas, which no web worker loads

    return JudgmentStudy(spec=spec, **shared, **freeze_content(spec, assets, problems))


def draw(study: JudgmentStudy, condition: str, block: str, random: Random) -> list[Step]:
    trials = [Drawn(index) for index in study.blocks[block]]
    trials += [Drawn(index, is_catch=True) for index in range(len(study.catch))]
    random.shuffle(trials)
    return around([Trials(trials=trials)], study.spec)


def settle(sitting: Sitting[JudgmentStudy]) -> Settlement:
    earned = sum(step.bonus_cents(sitting) for step in sitting.timeline.steps if isinstance(step, Trials))
    return Settlement(earned, flags_for(sitting))


JUDGMENTS = Kind(
    spec_type=JudgmentSpec,
    study_type=JudgmentStudy,
    freeze=freeze,
    preview=preview.lines,
    promised=promises.promised,
    draw=draw,
    settle=settle,
)
