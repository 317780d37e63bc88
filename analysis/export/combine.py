"""Several exports of the same cases as one, whose conditions are all of theirs."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.export.format import Settings
from analysis.export.reader import Export, Source

SOURCE = "source"
ON_THE_ANSWERS_SCALE = ["answer", "outcome", "advice", "advice_answer"]


def combine(exports: Mapping[str, Export]) -> Export:
    """`exports` are keyed by what to call each if its study's name does not tell it apart. People come first.

    A model's conditions are renamed "MODEL (CONDITION)". So are people's, by their source, if there are several.
    """
    ordered = sorted(exports.items(), key=lambda item: item[1].settings.model is not None)
    if len(ordered) == 1 and not ordered[0][1].settings.model:
        return ordered[0][1]
    own_names = Counter(export.settings.model or export.settings.study for export in exports.values())
    of_people = sum(not export.settings.model for export in exports.values())
    options = list(dict.fromkeys(option for _, export in ordered for option in export.options))

    sources: list[Source] = []
    for label, export in ordered:
        model = export.settings.model
        name = model or export.settings.study
        if own_names[name] > 1:
            name = f"{model}, run {len(sources) + 1 - of_people}" if model else label
        arms = {arm: f"{name} ({arm})" if model or of_people > 1 else arm for arm in export.settings.conditions}
        export = _with_options(export, options)
        sources.append(Source(name, _as_conversations(export) if model else export, arms))

    renamed = [_renamed(source, first=source is sources[0]) for source in sources]
    return Export(
        settings=_settings(sources),
        participants=_stacked([export.participants for export in renamed]),
        answers=_stacked([export.answers for export in renamed]),
        cases=_cases(sources),
        options=options,
        sources=sources,
    )


def _with_options(export: Export, options: list[str]) -> Export:
    """An option is held as its place in a list, which must be the same list for every export."""
    if export.options == options[: len(export.options)]:
        return export
    places = {float(old): options.index(option) for old, option in enumerate(export.options)}
    answers = export.answers.copy()
    chosen = answers["answer_type"] == "choice"
    for column in ON_THE_ANSWERS_SCALE:
        answers.loc[chosen, column] = answers.loc[chosen, column].map(places)
    settings = export.settings
    choices = [trial for trial in settings.trials if trial.answer == "choice"]
    columns = {
        column for trial in choices for column in (trial.outcome, settings.forecasts.get(trial.advice_score or ""))
    }
    cases = export.cases.assign(**{column: export.cases[column].map(places) for column in columns if column})
    return replace(export, answers=answers, cases=cases, options=options)


def _as_conversations(export: Export) -> Export:
    """A model that was asked each case alone has no sittings: its answers are related only by their cases."""
    if export.settings.ordered:
        return export
    answers = export.answers.assign(conversation=export.answers["participant"] + "/" + export.answers["case"])
    conversations = answers[["participant", "conversation"]].drop_duplicates().merge(export.participants)
    return replace(
        export,
        participants=conversations.assign(participant=conversations.pop("conversation")),
        answers=answers.assign(participant=answers.pop("conversation")),
    )


def _renamed(source: Source, *, first: bool) -> Export:
    """Two exports may use the same codes, so those of any but the first begin with their source's name."""
    export = source.export

    def rename(table: pd.DataFrame) -> pd.DataFrame:
        codes = table["participant"] if first else f"{source.name}/" + table["participant"]
        return table.assign(participant=codes, condition=table["condition"].replace(source.conditions))

    answers = rename(export.answers)
    if not export.settings.ordered:
        answers["position"] = np.nan
    return replace(export, participants=rename(export.participants).assign(**{SOURCE: source.name}), answers=answers)


def _stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Text that one export lacks is empty there."""
    table = pd.concat(tables, ignore_index=True)
    texts = [column for column in table if not pd.api.types.is_numeric_dtype(table[column])]
    return table.fillna(dict.fromkeys(texts, ""))


def _cases(sources: list[Source]) -> pd.DataFrame:
    """Every case of any export. Where two have one, they must agree on each outcome and score."""
    cases = sources[0].export.cases.set_index("case")
    for source in sources[1:]:
        theirs = source.export.cases.set_index("case")
        shared = cases.index.intersection(theirs.index)
        pair = f"{source.name} and {sources[0].name}"
        if shared.empty:
            raise InputError(f"{pair} have no case in common. Give exports of the same cases, with the same ids.")
        for column in theirs.select_dtypes("number").columns.intersection(cases.select_dtypes("number").columns):
            differs = (cases.loc[shared, column] - theirs.loc[shared, column]).abs() > 1e-9
            if differs.any():
                raise InputError(
                    f'{pair} differ in "{column}" for the case "{differs.idxmax()}", so they are not of the same '
                    "cases. Analyse each alone."
                )
        order = cases.index.append(theirs.index.difference(shared, sort=False))
        cases = cases.combine_first(theirs).loc[order, list(dict.fromkeys([*cases, *theirs]))]
    return _stacked([cases.reset_index()])


def _settings(sources: list[Source]) -> Settings:
    each = [source.export.settings for source in sources]
    conditions = {
        source.conditions[name]: condition
        for source in sources
        for name, condition in source.export.settings.conditions.items()
    }
    return replace(
        each[0],
        conditions=conditions,
        scores=_merged([settings.scores for settings in each]),
        forecasts=_merged([settings.forecasts for settings in each]),
        groups=next((settings.groups for settings in each if settings.groups), []),
        hypotheses={},
        sampled_on_outcome=any(settings.sampled_on_outcome for settings in each),
        simulated=any(settings.simulated for settings in each),
        ordered=any(settings.ordered for settings in each),
    )


def _merged(scores: list[dict[str, Any]]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for name, score in (item for each in scores for item in each.items()):
        if merged.setdefault(name, score) != score:
            raise InputError(
                f'The exports give the score "{name}" different columns or cut-offs. Make them agree, or rename one, '
                "in materials/analysis.json."
            )
    return merged
