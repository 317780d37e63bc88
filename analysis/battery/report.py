"""The battery's report: who played, how each feature is spread, and how reliable it is."""

import math

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from analysis.battery import FEWEST_TIMES, MOST_MISSES, UNVALIDATED
from analysis.battery.disturbances import is_disturbed
from analysis.battery.features import score, tasks_in, usable_trials
from analysis.battery.reading import BatteryExport
from analysis.battery.reliability import FEWEST_PEOPLE, split_half
from analysis.battery.scoring import FASTEST_MS, OUTLIER_SDS
from analysis.battery.tasks import TASKS
from analysis.errors import InputError
from analysis.report import Mark, Panel, Report, Table, interval_figure, new_figure
from analysis.report.words import MISSING, count, number, percent

RELIABLE = 0.7
SPREAD = {"count": "people", "std": "sd", "25%": "q1", "50%": "median", "75%": "q3"}
RULES = (
    "Practice is not scored. A task counts for someone who played all of its trials, and at least half of them "
    "undisturbed: at the first attempt, with the tab in view, and neither straight after a stop nor among "
    f"{MOST_MISSES} or more misses in a row. A replayed trial is left out. Any other disturbed trial loses its time, "
    "and in a speeded task is left out whole. "
    "Times in speeded tasks are those of right responses, without any under "
    f"{FASTEST_MS} ms or over {OUTLIER_SDS} standard deviations from the person's mean for that type of trial. A "
    f"score of time needs {FEWEST_TIMES} times. No person is left out for an extreme score."
)
HALVES = (
    "Each person's trials are paired, like with like, and split in two. Reliability is the correlation between "
    "the halves, with the Spearman-Brown correction and a 95% interval. Differences between two times are often "
    "unreliable even where their mean is clear."
)


def build_report(export: BatteryExport) -> Report:
    settings = export.settings
    people = export.participants
    included = people.loc[people["exclusion"].isin(["", "unfinished"]), "participant"]
    trials = export.trials[export.trials["participant"].isin(included)]
    usable = {task: usable_trials(trials, task) for task in tasks_in(trials)}
    scores = {task: score(task, rows) for task, rows in usable.items() if len(rows)}
    if not scores:
        raise InputError(f'Nobody has completed a task of "{settings.study}" yet. Analyse it when someone has.')
    features = pd.concat(scores.values(), axis=1).sort_index().rename_axis("participant")
    spread = features.describe().T.rename(columns=SPREAD).astype({"people": int}).rename_axis("feature")
    reliability = pd.concat([split_half(task, usable[task]) for task in scores]).set_index("feature")

    report = Report(title=settings.title, subtitle="Cognitive battery", simulated=settings.simulated)
    _add_opening(report, list(scores), len(features), reliability)
    report.note(UNVALIDATED)
    report.section("Who played")
    report.paragraph(
        f"{count(len(people), 'participant')} consented, and {(people['status'] == 'finished').sum():,} finished. "
        f"Those who withdrew or were excluded ({len(people) - len(included):,}) are left out. Anyone else counts in "
        f"each task that they completed, which gives scores for {len(features):,}."
    )
    report.table(_participation(trials, scores))
    report.paragraph(RULES)
    report.section("Features")
    report.table(_summary(list(scores), spread, reliability))
    if len(features) < FEWEST_PEOPLE:
        report.note(f"Reliability needs at least {FEWEST_PEOPLE} people, and is left empty until then.")
    for task in scores:
        _task_section(report, task, scores[task])
    report.data("features", features.reset_index())
    report.data("distributions", spread.reset_index())
    report.data("reliability", reliability.reset_index())
    return report


def _add_opening(report: Report, tasks: list[str], people: int, reliability: pd.DataFrame) -> None:
    marks = []
    for task in tasks:
        for name in TASKS[task].features:
            halves = reliability.loc[f"{task}_{name}"]
            if not math.isnan(halves["reliability"]):
                marks.append(Mark(TASKS[task].title, halves["reliability"], halves["low"], halves["high"]))
    scored = f"There are scores for {count(people, 'participant')}, on {count(len(tasks), 'task')}."
    if not marks:
        report.answer([scored, "Their reliability cannot be measured yet."])
        return
    reliable = sum(mark.value >= RELIABLE for mark in marks)
    report.answer(
        [
            scored,
            f"Of the {count(len(marks), 'feature')} whose split-half reliability could be measured, {reliable} reached "
            f"{RELIABLE}, the usual least for comparing people in research.",
        ]
    )
    report.figure(
        interval_figure(Panel(axis="Split-half reliability", marks=marks, write=number, line=RELIABLE)),
        name="answer",
        title="How reliable each feature is.",
        caption=f"Each dot is a feature of the task, with its 95% interval. The dotted line is {RELIABLE}.",
        alt="Each feature's reliability with its interval. The table of features has the values.",
    )


def _participation(trials: pd.DataFrame, scores: dict[str, pd.DataFrame]) -> Table:
    rows = []
    for task in tasks_in(trials):
        played = trials[trials["task"] == task]
        inputs = played.loc[played["input"] != "", "input"]
        rows.append(
            [
                TASKS[task].title,
                f"{played['participant'].nunique():,}",
                f"{len(scores.get(task, ())):,}",
                f"{(played['practice_outcome'] == 'failed').sum():,}",
                percent(is_disturbed(played).mean()),
                percent((inputs == "touch").mean()),
                percent((inputs == "key").mean()),
            ]
        )
    return Table(
        title="People and trials in each task",
        columns=["Task", "Began", "Scored", "Failed practice", "Disturbed trials", "By touch", "By keyboard"],
        rows=rows,
        footnote="Devices differ in their delays, so compare plain times only among people who used the same kind.",
    )


def _summary(tasks: list[str], spread: pd.DataFrame, reliability: pd.DataFrame) -> Table:
    rows = []
    for task in tasks:
        for place, (name, feature) in enumerate(TASKS[task].features.items()):
            summary = spread.loc[f"{task}_{name}"]
            halves = reliability.loc[f"{task}_{name}"]
            decimals = 0 if name.endswith("_ms") else 2
            values = [number(summary[column], decimals) for column in ("mean", "sd", "median")]
            interval = MISSING if math.isnan(halves["low"]) else f"{number(halves['low'])} to {number(halves['high'])}"
            labels = ["" if place else TASKS[task].title, feature.label]
            rows.append([*labels, number(summary["people"], 0), *values, number(halves["reliability"]), interval])
    return Table(
        title="Distributions and split-half reliability",
        columns=["Task", "Feature", "People", "Mean", "SD", "Median", "Reliability", "95% interval"],
        rows=rows,
        labels=2,
        footnote=HALVES,
        headline=True,
    )


def _task_section(report: Report, task: str, scores: pd.DataFrame) -> None:
    title = TASKS[task].title
    features = TASKS[task].features.values()
    report.section(title)
    report.figure(
        _histograms(scores, [feature.label for feature in features]),
        name=task,
        title=f"{title}: how the scores are spread",
        alt=f"A histogram over people for each feature of {title}. The table of features sums them up.",
        caption=" ".join(f"{feature.label}: {feature.meaning}" for feature in features),
    )


def _histograms(scores: pd.DataFrame, labels: list[str]) -> Figure:
    rows = math.ceil(len(labels) / 4)
    columns = math.ceil(len(labels) / rows)
    with new_figure(height=0.3 + 1.8 * rows) as figure:
        for place, (label, name) in enumerate(zip(labels, scores, strict=True)):
            axes = figure.add_subplot(rows, columns, place + 1)
            values = scores[name].dropna()
            axes.hist(values, bins=_edges(values), edgecolor="white", linewidth=0.5)
            axes.set(xlabel=label, ylabel="" if place % columns else "People")
            axes.xaxis.set_major_locator(MaxNLocator(4))
            axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    return figure


def _edges(values: pd.Series, most: int = 18) -> list[float] | int:
    """Counts and shares come in steps, and bars that cut across the steps would make a comb."""
    steps = np.diff(np.unique(values.round(9)))
    if not len(steps):
        return 1
    step = np.median(steps)
    bars = min(most, 3 + math.sqrt(len(values)))
    width = step * math.ceil(steps.sum() / step / bars)
    return list(np.arange(values.min() - step / 2, values.max() + width, width))
