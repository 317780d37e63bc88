from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.battery.studies import solve
from webapp.battery.kind import minutes_of_play
from webapp.battery.player import Player
from webapp.battery.tasks import TASKS, tower
from webapp.export.battery import SCORED
from webapp.timeline.responses import Unfit


def draw(bundled, name, seed=1):
    task = bundled.spec.played[name]
    return task, task.draw(task.trials, Random(seed), practice=False)


@pytest.mark.parametrize("name", TASKS)
def test_each_bundled_task_has_practice_a_demonstration_and_two_to_four_minutes_of_play(bundled, name):
    task = bundled.spec.played[name]
    assert 2 <= minutes_of_play(task) <= 4 and task.practice > 0
    captions = [key for key in bundled.words if key.startswith(f"{name}_demo_")]
    assert len(captions) == len(task.demonstration()) > 0


@given(name=st.sampled_from(sorted(TASKS)), count=st.integers(1, 30), seed=st.integers(0, 99))
def test_a_schedule_of_any_length_can_be_played_and_scored_in_the_declared_columns(bundled, name, count, seed):
    task, player, previous = bundled.spec.played[name], Player(seed, "someone"), {}
    trials = task.draw(count, Random(seed), practice=False)
    assert len(trials) == count and trials == task.draw(count, Random(seed), practice=False)
    for trial in trials:
        previous = task.score(trial, task.simulate(trial, previous, player).presses, previous)
        assert set(previous) <= {*SCORED, *task.columns}
        assert "{" not in task.feedback(bundled.say, previous)


def test_schedules_are_balanced(bundled):
    assert set(Counter((t["middle"], t["others"]) for t in draw(bundled, "flanker")[1]).values()) == {24}
    assert Counter(t["plant"] for t in draw(bundled, "go_no_go")[1]) == {"carrot": 90, "eggplant": 30}
    assert len({t["face"].image for t in draw(bundled, "eyes")[1]}) == 30
    assert sum(t["raid"] for t in draw(bundled, "point_subtraction")[1][:-1]) == 10
    stroop = draw(bundled, "stroop")[1]
    assert list(Counter((t["type"], t["ink"]) for t in stroop).values()) == [6] * 20
    assert all((t["word"] == t["ink"]) == (t["type"] == "congruent") for t in stroop)
    one, other = ([t["burst_at"] for t in draw(bundled, "balloon", seed)[1]] for seed in (1, 2))
    assert one != other and sorted(one) == sorted(other) and (min(one), max(one)) == (1, 32)


def test_the_towers_optimum_is_that_of_an_independent_search(bundled):
    assert len(tower.distances(("abc", "", ""))) == 36
    for optimum in range(1, 9):
        assert {len(solve(start, goal)) for start, goal in tower.problems(optimum)} == {2 * optimum}
    task, trials = draw(bundled, "tower")
    results = [task.score(trial, solve(trial["start"], trial["goal"]), {}) for trial in trials]
    assert [result["moves"] for result in results] == [2, 2, 3, 3, 3, 4, 4, 5, 5, 5, 6, 6]
    assert len({result["stimulus"] for result in results}) == 12


def test_putting_a_disc_back_is_no_move_and_a_problem_ends_at_the_limit(bundled):
    task, trial = bundled.spec.played["tower"], {"start": ("ab", "c", ""), "goal": ("", "ca", "b")}
    assert task.score(trial, list("111312"), {})["moves"] == 2
    lost = task.score(trial, list("2332" * 10), {})
    assert (lost["moves"], lost["correct"]) == (20, False)


@pytest.mark.parametrize(
    ("name", "trial", "presses"),
    [
        ("balloon", {"burst_at": 2}, "pump pump bank"),
        ("balloon", {"burst_at": 2}, "pump pump pump bank"),
        ("balloon", {"burst_at": 3}, "pump pump"),
        ("balloon", {"burst_at": 3}, "bank pump"),
        ("point_subtraction", {"raid": False, "rival_grows": False}, "grow grow"),
        ("point_subtraction", {"raid": False, "rival_grows": False}, ""),
        ("eyes", {}, ""),
        ("eyes", {}, "5"),
        *(
            ("tower", {"start": ("ab", "c", ""), "goal": ("", "ca", "b")}, " ".join(presses))
            for presses in ("13", "131", "1313", "331312", "13122112", "19")
        ),
    ],
)
def test_presses_that_the_rules_do_not_allow_are_refused(bundled, name, trial, presses):
    with pytest.raises(Unfit):
        bundled.spec.played[name].score(trial, presses.split(), {})


def test_a_shield_blocks_raids_for_its_rounds_and_punishing_gains_nothing(bundled):
    task, previous, seen = bundled.spec.played["point_subtraction"], {}, []
    for choice in ("protect", "grow", "punish", "grow", "punish"):
        previous = task.score({"raid": True, "rival_grows": False}, [choice] * task.taps[choice], previous)
        seen.append([previous[name] for name in ("trial_type", "raid", "coins", "rival_coins")])
    assert seen == [
        ["calm", "blocked", 3, 3],
        ["after_blocked", "blocked", 4, 3],
        ["after_blocked", "blocked", 4, 2],
        ["after_blocked", "theft", 4, 3],
        ["after_theft", "theft", 3, 3],
    ]
