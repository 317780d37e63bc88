"""Features are checked against a plain, row-by-row implementation of the manual's rules."""

from math import atanh, nan, sqrt, tanh
from statistics import NormalDist, correlation, fmean, median, stdev

import pandas as pd
import pytest

from analysis.battery.features import features, usable_trials
from analysis.battery.reliability import split_half


def mean(values):
    values = list(values)
    return fmean(values) if values else nan


def clean(rows, kind):
    times = [row.rt_ms for row in rows if row.trial_type == kind and row.correct == 1 and row.rt_ms >= 150]
    centre, reach = fmean(times), 3 * stdev(times)
    return [time for time in times if abs(time - centre) <= reach]


def errors(rows, kind):
    return mean(1 - row.correct for row in rows if row.trial_type == kind)


def cost(rows, kind, baseline):
    return mean(clean(rows, kind)) - mean(clean(rows, baseline))


def plain_scores(task, rows):
    """In the order of the task's columns."""
    accuracy = mean(row.correct for row in rows)
    match task:
        case "flanker":
            time = mean(clean(rows, "congruent") + clean(rows, "incongruent"))
            extra_errors = errors(rows, "incongruent") - errors(rows, "congruent")
            return [accuracy, time, cost(rows, "incongruent", "congruent"), extra_errors]
        case "balloon":
            pairs = [(last.burst, row.pumps) for last, row in zip(rows, rows[1:], strict=False) if not row.burst]  # noqa: RUF007
            change = mean(n for burst, n in pairs if burst) - mean(n for burst, n in pairs if not burst)
            return [mean(row.pumps for row in rows if not row.burst), sum(row.burst for row in rows), change]
        case "go_no_go":
            times, false_alarms, misses = clean(rows, "go"), errors(rows, "no_go"), errors(rows, "go")
            z = [
                NormalDist().inv_cdf(min(max(p, 0.5 / n), 1 - 0.5 / n))
                for p, n in [(1 - misses, 90), (false_alarms, 30)]
            ]
            return [false_alarms, misses, z[0] - z[1], mean(times), stdev(times), stdev(times) / mean(times)]
        case "point_subtraction":
            shares = [mean(row.response == choice for row in rows) for choice in ("grow", "protect", "punish")]
            return [
                *shares,
                mean(rows[n + 1].response == "punish" for n, row in enumerate(rows) if row.raid == "theft"),
            ]
        case "eyes":
            return [sum(row.response != row.expected for row in rows), median(row.rt_ms for row in rows)]
        case "stroop":
            costs = [cost(rows, kind, "neutral") for kind in ("incongruent", "positive", "drug")]
            return [accuracy, mean(clean(rows, "neutral")), cost(rows, "incongruent", "congruent"), *costs]
        case "tower":
            excess = [len(row.response.split()) - row.optimum for row in rows]
            return [mean(excess), mean(moves == 0 for moves in excess), median(row.rt_ms for row in rows)]


def test_every_exported_feature_agrees_with_the_plain_rules(simulated_tables):
    exported, complete, cut_short = simulated_tables["features"].set_index("participant"), 0, 0
    for (person, task), own in simulated_tables["trials"].query("practice == 0").groupby(["participant", "task"]):
        ours = exported.loc[person].filter(regex=f"^{task}_")
        if own["interrupted"].any():  # a simulated player may miss three by chance
            continue
        if len(own) == own["scheduled"].iloc[0]:
            complete += 1
            assert ours.tolist() == pytest.approx(plain_scores(task, list(own.itertuples())), nan_ok=True), task
        else:
            cut_short += 1
            assert ours.isna().all()
    assert complete > 150 and cut_short > 0


def test_the_order_of_rows_does_not_matter(simulated_tables):
    shuffled = features(simulated_tables["trials"].sample(frac=1, random_state=1)).set_index("participant")
    pd.testing.assert_frame_equal(shuffled, simulated_tables["features"].set_index("participant"), check_like=True)


def one_person(task, rows):
    defaults = {"participant": "p1", "task": task, "practice": 0, "scheduled": len(rows), "hidden": 0, "resumed": 0}
    defaults |= {"trial_type": None, "stimulus": "x", "response": "x", "correct": 1}
    return features(pd.DataFrame([{**defaults, "trial": n, **row} for n, row in enumerate(rows, 1)])).iloc[0]


def test_wrong_hasty_outlying_and_disturbed_trials_do_not_move_a_time():
    easy, hard = {"trial_type": "congruent", "rt_ms": 500}, {"trial_type": "incongruent", "rt_ms": 560}
    odd = [{"rt_ms": 149}, {"rt_ms": 1900}, {"rt_ms": 570, "correct": 0}, {"rt_ms": 570, "resumed": 1}]
    odd += [{"rt_ms": None, "correct": 0, "hidden": 1}]
    scores = one_person("flanker", [easy] * 20 + [hard] * 17 + [hard | row for row in odd])
    assert scores[["flanker_interference_ms", "flanker_accuracy"]].tolist() == pytest.approx([60, 39 / 40])


def test_a_disturbed_trial_of_a_self_paced_task_keeps_its_answer_and_loses_its_time():
    rows = [{"rt_ms": 1000}, {"rt_ms": 2000}, {"rt_ms": 3000}, {"rt_ms": 90_000, "hidden": 1, "correct": 0}]
    assert one_person("eyes", rows)[["eyes_errors", "eyes_rt_ms"]].tolist() == [1, 2000]
    assert pd.isna(one_person("eyes", rows[1:])["eyes_rt_ms"])
    assert one_person("eyes", rows[2:] + rows[3:]).drop("participant").isna().all()


HIT = {"trial_type": "go", "rt_ms": 400}
MISS = {"trial_type": "go", "correct": 0, "rt_ms": None}
HELD = {"trial_type": "no_go", "rt_ms": None}


def test_a_game_that_played_itself_out_has_no_score():
    assert one_person("go_no_go", [HIT, *[MISS, MISS, MISS, HELD] * 3]).drop("participant").isna().all()


def test_two_misses_are_errors_and_three_are_an_absence():
    rows = [HIT, HIT, MISS, HELD, MISS, HIT, HIT, MISS, HELD, MISS, MISS, HIT, HIT]
    assert one_person("go_no_go", rows)["go_no_go_omission_rate"] == pytest.approx(2 / 8)


def test_a_replayed_trial_counts_in_no_feature():
    towers = [{"moves": 8, "optimum": 6, "rt_ms": 900, "attempt": 1}] * 3
    scores = one_person("tower", [*towers, {"moves": 6, "optimum": 6, "rt_ms": 50, "attempt": 2}])
    assert scores.tolist()[1:] == [2, 0, 900]
    played = [(5, 1, 1), (4, 0, 1), (6, 0, 1), (16, 0, 2), (9, 0, 1)]
    balloons = [
        {"pumps": n, "burst": burst, "attempt": attempt, "burst_at": 17, "rt_ms": 9} for n, burst, attempt in played
    ]
    assert one_person("balloon", balloons).tolist()[1:] == pytest.approx([19 / 3, 5 / 4, 4 - 6])


def test_split_half_reliability_agrees_with_a_plain_calculation(simulated_tables):
    trials, halves = simulated_tables["trials"], []
    for _, own in trials.query("task == 'go_no_go' and practice == 0").groupby("participant"):
        if len(own) == 120:
            eggplants = own.query("stimulus == 'eggplant'")["response"].notna().tolist()
            halves.append((mean(eggplants[::2]), mean(eggplants[1::2])))
    r, reach = correlation(*zip(*halves, strict=True)), NormalDist().inv_cdf(0.975) / sqrt(len(halves) - 3)
    expected = [2 * value / (1 + value) for value in (r, tanh(atanh(r) - reach), tanh(atanh(r) + reach))]
    ours = (
        split_half("go_no_go", usable_trials(trials, "go_no_go")).set_index("feature").loc["go_no_go_commission_rate"]
    )
    assert ours.tolist() == pytest.approx([len(halves), r, *expected])


def test_the_luck_of_the_balloons_is_shared_evenly_between_the_halves(simulated_tables):
    ours = split_half("balloon", usable_trials(simulated_tables["trials"], "balloon")).set_index("feature")
    assert ours.loc["balloon_bursts", "reliability"] > 0.8
