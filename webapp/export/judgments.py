"""The parts of the export folder that a study of judgments adds."""

from typing import Any

from sqlalchemy import Connection

from analysis.export.format import Condition, Settings, Trial
from webapp.export.answers import answers_table
from webapp.export.parts import ExportParts
from webapp.export.trials import cases_table, outcome_columns, score_settings, trial_settings, trial_texts
from webapp.judgments.content import Drawn, catch_id
from webapp.judgments.spec import PartName
from webapp.judgments.study import JudgmentStudy

MAX_UNLISTED_GROUPS = 10


def export_parts(study: JudgmentStudy, connection: Connection, study_id: int) -> ExportParts:
    spec = study.spec
    groups = sorted({case.group for case in study.cases if case.group})
    settings = Settings(
        study=spec.name,
        title=spec.title,
        conditions=_conditions(study),
        **score_settings(study),
        groups=spec.cases.groups or (groups if len(groups) <= MAX_UNLISTED_GROUPS else []),
        margin=spec.analysis.margin,
        sampled_on_outcome=_is_sampled_on_outcome(study),
    )
    tables = [answers_table(study, connection, study_id), cases_table(study)]
    materials: dict[str, object] = {f"condition-{name.key}.json": _shown(study, name) for name in spec.parts()}
    materials["catch-trials.json"] = {catch_id(index): c.model_dump() for index, c in enumerate(study.catch)}
    return ExportParts(settings, tables, materials)


def _is_sampled_on_outcome(study: JudgmentStudy) -> bool:
    design = study.spec.design
    outcomes = {rules.outcome.casefold() for rules in study.spec.parts().values() if rules.outcome}
    return design.base_rate is not None or any(column.casefold() in outcomes for column in design.balance)


def _conditions(study: JudgmentStudy) -> dict[str, Condition]:
    """A phase that is only watched has no answers, so the analysis need not know of it."""
    outcomes = outcome_columns(study)
    conditions = {}
    for condition, arm in study.spec.conditions.items():
        trials: dict[str, dict[str, Any]] = {
            name.phase: trial_settings(study.part(*name), outcomes.get(name)) | {"analysed": rules.is_analysed}
            for name, rules in study.spec.parts(condition).items()
            if not rules.is_watched
        }
        phases = {phase: Trial(**fields) for phase, fields in trials.items() if phase}
        main = max(trials.values(), key=lambda fields: fields["analysed"])
        conditions[condition] = Condition(**main, target=arm.target, factors=arm.factors, phases=phases)
    return conditions


def _shown(study: JudgmentStudy, name: PartName) -> dict[str, object]:
    part = study.part(*name)
    trials = {case.id: trial_texts(part, Drawn(index)) for index, case in enumerate(study.cases)}
    instructions = "\n".join(filter(None, [study.introductions.get(name.condition), study.phase_html(*name)]))
    return {"instructions": instructions, "bonus": study.part_terms(*name), "trials": trials}
