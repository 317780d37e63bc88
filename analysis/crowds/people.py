"""Who dropped out, and whether accuracy depends on who is answering."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from analysis.crossed import crossed_mean
from analysis.crowds.evidence import Evidence
from analysis.crowds.rows import Row, estimate_row, tested
from analysis.inference import Estimate, fisher, wilson
from analysis.sample import SURPLUS

TRAITS = ["age", "gender", "education"]
TRAIT_COLUMNS = ["trait", "level", "participants", "value", "low", "high"]
AGES = {"Under 18": 0, "18-24": 18, "25-34": 25, "35-44": 35, "45-54": 45, "55-64": 55, "65 or older": 65}
MARKED = ["participant", "case", "correct"]
FEWEST_PEOPLE = 5
PILOT = "pilot"
UNSTATED = "Not stated"


def standings(evidence: Evidence) -> pd.DataFrame:
    """Everyone, with one `standing`, which is empty for the analysed.

    As on the dashboard, only a finisher can be excluded. Anyone else counts under their status.
    """
    people = evidence.participants.join(evidence.export.participants["status"])
    by_status = (people["status"] != "finished") & (people["reason"] != PILOT)
    return people.assign(standing=people["reason"].mask(by_status, people["status"]))


def losses(evidence: Evidence) -> dict[str, dict[str, tuple[int, int]]]:
    """For each rate and condition, how many were lost out of how many. Without any loss, a rate is left out."""
    people = standings(evidence)
    people = people[people["standing"] != PILOT]
    started = people[people["status"] != "screened_out"]
    finished = people[people["status"] == "finished"]
    found = {}
    for metric, those, lost in [
        ("dropout_rate", started, started["status"] != "finished"),
        ("exclusion_rate", finished, ~finished["standing"].isin(["", SURPLUS, "no_answers"])),
    ]:
        if lost.any():
            each = {name: lost[those["condition"] == name] for name in evidence.settings.conditions}
            found[metric] = {name: (int(flags.sum()), len(flags)) for name, flags in each.items() if len(flags)}
    return found


def estimates(evidence: Evidence) -> Iterator[Row]:
    for metric, counts in losses(evidence).items():
        for name, (lost, total) in counts.items():
            low, high = wilson(count=lost, total=total)
            yield estimate_row(Estimate(lost / total, float(low), float(high)), name, metric, cases=total)


def tests(evidence: Evidence) -> Iterator[Row]:
    for metric, counts in losses(evidence).items():
        for first, second in combinations(counts, 2):
            run = partial(fisher, first=counts[first], second=counts[second])
            yield tested(run, "attrition", first, second, family="attrition", metric=metric)
    marked = evidence.answers[MARKED]
    of_people = ~evidence.answers["condition"].isin(list(evidence.export.models))
    for trait, level, size, theirs in _levels(evidence):
        others = marked[~theirs & of_people]
        if min(size, others["participant"].nunique()) >= FEWEST_PEOPLE and level != UNSTATED:
            answers = marked[theirs]
            difference = crossed_mean(answers["correct"], answers) - crossed_mean(others["correct"], others)
            yield tested(difference.test, f"by_{trait}", level, "other participants", family="participants' traits")


def by_trait(evidence: Evidence) -> pd.DataFrame:
    """Mean accuracy by age, gender and education, over all conditions. A level with under five people has none."""
    rows = []
    for trait, level, size, theirs in _levels(evidence):
        answers = evidence.answers.loc[theirs, MARKED]
        estimate = crossed_mean(answers["correct"], answers).estimate() if size >= FEWEST_PEOPLE else Estimate()
        rows.append({"trait": trait, "level": level, "participants": size, **vars(estimate)})
    return pd.DataFrame(rows, columns=TRAIT_COLUMNS)


def _levels(evidence: Evidence) -> Iterator[tuple[str, str, int, pd.Series]]:
    """Each trait's levels, with their number of people and a mask of their answers."""
    people = evidence.export.participants.loc[evidence.participants.query("analysed").index].set_index("participant")
    people = people.rename(columns=lambda column: column.casefold().removeprefix("survey_"))
    for trait in TRAITS:
        if trait not in people:
            continue
        levels = people[[trait]].iloc[:, 0].replace("NA", "")
        if levels.eq("").all():
            continue
        if trait == "age":
            levels = _age_bands(levels)
        sizes = levels.value_counts()
        for level in _in_reading_order(trait, sizes):
            theirs = evidence.answers["participant"].isin(levels.index[levels == level])
            yield trait, level or UNSTATED, int(sizes[level]), theirs


def _in_reading_order(trait: str, sizes: pd.Series) -> list[str]:
    """Ages from the youngest, and other answers from the commonest. Those who gave none come last."""
    if trait == "age":
        return sorted(sizes.index, key=lambda band: (band == "", not band.casefold().startswith("under"), band))
    return sorted(sizes.index, key=lambda level: (level == "", -sizes[level], level))


def _age_bands(ages: pd.Series) -> pd.Series:
    """Put ages in years into bands. Any other answer, such as a band that was chosen, stays as it is."""
    years = pd.to_numeric(ages.str.replace(",", "."), errors="coerce")
    bands = pd.cut(years, [*AGES.values(), np.inf], right=False, labels=list(AGES))
    return bands.astype(object).where(bands.notna(), ages)
