"""What is done for each of several exports: whose answers count, and the same hypotheses."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from analysis.export.combine import SOURCE
from analysis.export.format import ALL
from analysis.export.reader import Export, Source
from analysis.hypotheses.schema import Hypothesis
from analysis.hypotheses.testing import Tested, run_hypotheses
from analysis.hypotheses.trials import Trials
from analysis.sample import TRIAL, select_participants

MISSING_COLUMNS = ["judge", "group", "asked", "missing", "refused", "unreadable"]


def select_people(export: Export, *, seed: int) -> pd.DataFrame:
    """Each export keeps the people that it would keep alone."""
    if not export.sources:
        return select_participants(export, seed=seed)
    chosen = pd.concat([select_participants(source.export, seed=seed) for source in export.sources], ignore_index=True)
    return export.participants[["participant", "condition", "block"]].join(chosen[["analysed", "reason"]])


def hypotheses_of_each(trials: Trials, further: Mapping[str, Hypothesis], *, seed: int) -> list[Tested]:
    """Test each hypothesis in each export. One that names a `source` or a renamed condition is tested across them."""
    sources = trials.export.sources
    if not sources:
        return run_hypotheses(trials, further)
    across = {name: hypothesis for name, hypothesis in further.items() if _spans(hypothesis, sources)}
    within = {name: hypothesis for name, hypothesis in further.items() if name not in across}

    of_first = run_hypotheses(_trials(sources[0].export, seed), within)
    results = [_labelled(tested, sources[0], declared=tested.declared) for tested in of_first]
    repeated = {tested.name: tested.hypothesis.model_dump(exclude_defaults=True) for tested in of_first}
    for source in sources[1:]:
        own = source.export.settings.hypotheses
        export = replace(source.export, settings=replace(source.export.settings, hypotheses=repeated | own))
        for tested in run_hypotheses(_trials(export, seed), {}):
            results.append(_labelled(tested, source, declared=tested.name in own))
    return [*results, *run_hypotheses(trials, across)]


def missing_replies(export: Export) -> pd.DataFrame:
    """How often each model gave no usable answer, in each condition and group."""
    answers = export.answers
    answers = answers[answers["condition"].isin(list(export.models)) & ~answers["is_catch"] & answers["analysed"]]
    answers = answers.sort_values("stage", kind="stable").drop_duplicates(TRIAL, keep="last")
    groups = answers["case"].map(export.cases.set_index("case")["group"])
    why = answers.get("missing", pd.Series("", answers.index))
    rows = []
    for judge in export.models:
        for group in (ALL, *export.settings.groups):
            asked = (answers["condition"] == judge) & ((groups == group) | (group == ALL))
            missing = answers.loc[asked, "answer"].isna().sum()
            reasons = [(why[asked] == reason).sum() for reason in ("refused", "unreadable")]
            rows.append([judge, group, asked.sum(), missing, *reasons])
    return pd.DataFrame(rows, columns=MISSING_COLUMNS)


def _trials(export: Export, seed: int) -> Trials:
    return Trials(export, select_participants(export, seed=seed))


def _spans(hypothesis: Hypothesis, sources: list[Source]) -> bool:
    renamed = {new for source in sources for old, new in source.conditions.items() if new != old}
    return any(level.column == SOURCE or renamed.intersection(level.values) for level in hypothesis.levels)


def _labelled(tested: Tested, source: Source, *, declared: bool) -> Tested:
    """What a study declared, it declared of people. For a model the same question is exploratory."""
    of_model = source.export.settings.model is not None
    is_renamed = any(old != new for old, new in source.conditions.items())
    name = f"{tested.name} ({source.name})" if is_renamed else tested.name
    return replace(tested, name=name, declared=declared and not of_model, of_model=of_model)
