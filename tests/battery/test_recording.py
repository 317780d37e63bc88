import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.battery.studies import good_presses, play, report, setup_of, write_battery
from tests.support.server import ROOT

WRONG = {"left": "right", "right": "left"}


def test_a_player_goes_from_consent_to_pay_and_is_told_that_the_rival_was_a_computer(site):
    site.launch(write_battery(site.folder, debrief="Bye."))
    person = site.enter()
    assert "Player 2 was a computer" not in json.dumps(setup_of(person)) and play(person) is None
    person.post("/survey", gender="Man")
    assert "Player 2 was a computer" in person.page() and "$6.00" in person.page()
    export = site.export()
    assert export["participants"].iloc[0][["status", "base_cents", "survey_gender"]].tolist() == [
        "finished",
        600,
        "Man",
    ]
    assert export["trials"]["position"].tolist() == list(range(1, 29))
    features = export["features"].iloc[0]
    assert features[["flanker_accuracy", "stroop_accuracy", "tower_excess_moves"]].tolist() == [1, 1, 0]
    assert features[["balloon_bursts", "balloon_adjusted_pumps", "point_subtraction_retaliation"]].tolist() == [1, 2, 1]


def test_the_first_report_stands_and_a_repeat_gets_the_same_reply(short):
    person = short.enter()
    due = setup_of(person)["due"]
    first = report(person, due, [WRONG[good_presses(due)[0]]], correct=True)
    again = report(person, due, good_presses(due))
    assert first.json["feedback"]["correct"] is False and again.json == first.json
    assert short.export()["trials"]["correct"].tolist() == [0]


def test_simultaneous_reports_of_one_trial_store_one_row(short):
    person = short.enter()
    due = setup_of(person)["due"]
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda way: report(person, due, [way]), ["left", "right"] * 2))
    assert all(reply.json == replies[0].json for reply in replies)
    assert len(short.export()["trials"]) == 1


def test_withdrawal_deletes_the_trials_and_takes_no_more(site):
    site.launch(write_battery(site.folder, words={"withdrawn_text": "Bye."}))
    person = site.enter()
    due = play(person, 6)
    person.post("/withdraw")
    assert report(person, due, good_presses(due)).status_code == 409
    assert report(person, {"position": 1, "task": "flanker"}, ["left"]).status_code == 409
    assert "Player 2 was a computer" in person.page()
    export = site.export()
    assert export["trials"].empty and export["features"].empty


def test_only_what_an_earlier_page_was_sent_counts_as_seen_before(site):
    site.launch(write_battery(site.folder, order=["flanker", "tower"], tasks={"tower": {"practice": 0}}))
    person = site.enter()
    due = play(person, 1)
    for page, trials in [("one", 0), ("one", 1), ("two", 0), ("three", 3), ("four", 2)]:
        assert report(person, due, [], begins=page).json == {"feedback": None, "next": due}
        due = play(person, trials)
    assert site.export()["trials"]["attempt"].tolist() == [1, 1, 3, 3, 1, 1, 1]


class TestOnOneDatabase:
    @pytest.fixture
    def database_url(self, sqlite_url):
        return sqlite_url

    def test_a_returning_player_gets_the_trial_that_was_due_and_another_player_another_schedule(self, short):
        link = short.prolific_link()
        due = play(short.enter(link), 14)
        assert due["task"] == "point_subtraction" and setup_of(short.enter(link))["due"] == due
        for _ in range(2):
            play(short.enter())
        stimuli = short.export()["trials"].query("task == 'stroop'").groupby("participant")["stimulus"].agg(tuple)
        assert stimuli.nunique() == 2

    def test_reports_that_do_not_fit_the_schedule_store_nothing(self, short):
        person = short.enter()
        due = setup_of(person)["due"]
        assert report(person, {**due, "position": 2}, ["left"]).json["next"] == due
        unfit = [
            report(person, {**due, "task": "stroop"}, ["left"]),
            report(person, due, ["up"]),
            report(person, due, ["left", "left"]),
            report(person, due, ["left"], rt_ms=60_001, duration_ms=60_001),
            report(person, due, ["left"], rt_ms=None),
            report(person, due, ["left"], rt_ms=-1),
            report(person, due, [], rt_ms=300),
            person.client.post(f"{person.address}/battery/trials", data="["),
        ]
        good = {"position": 1, "task": "flanker", "presses": []}
        half_good = {"trials": [good, {**good, "position": 2, "task": "eyes"}]}
        unfit.append(person.client.post(f"{person.address}/battery/trials", json=half_good))
        assert [reply.status_code for reply in unfit] == [400] * len(unfit)
        assert person.answer(1).status_code == 404 and short.export()["trials"].empty

    def test_the_browser_learns_no_answer_no_seed_and_no_theft_to_come(self, short):
        person, told = short.enter(), []
        due = setup_of(person)["due"]
        while due:
            reply = report(person, due, good_presses(due)).json
            assert (reply["feedback"] is not None) == due["practice"]
            if due["task"] == "point_subtraction" and due["number"] == 1:
                assert due["shown"]["raid"] is None
            told.append(json.dumps([due, "" if due["practice"] else reply]))
            due = reply["next"]
        assert not [word for word in ("seed", "optimum", "answer", ".svg", "congruent") if word in "".join(told)]

    def test_only_a_scored_timed_trial_is_sent_ahead(self, short):
        person = short.enter()
        due = setup_of(person)["due"]
        while due:
            following = report(person, due, good_presses(due)).json["next"]
            is_timed = due["task"] in ("flanker", "go_no_go", "stroop")
            if is_timed and not due["practice"] and due["number"] < due["count"]:
                assert due["ahead"].items() <= following.items()
            else:
                assert due["ahead"] is None
            due = following

    def test_what_the_page_noticed_is_flagged(self, short):
        person = short.enter()
        body = {"trials": [{"position": 1, "task": "flanker", "presses": []}], "noticed": ["translated"]}
        person.client.post(f"{person.address}/battery/trials", json=body)
        assert short.export()["participants"]["flags"].tolist() == ["translated"]

    def test_an_image_is_known_to_each_player_by_another_address(self, short):
        people = [short.enter(), short.enter()]
        addresses = [setup_of(person)["tasks"]["eyes"]["examples"][0][0]["image"] for person in people]
        assert len({short.client().get(address).data for address in addresses}) == 1
        borrowed = addresses[0].replace(people[0].token, people[1].token)
        assert short.client().get(addresses[0]).mimetype == "image/svg+xml"
        assert short.client().get(borrowed).status_code == 404

    def test_a_comprehension_check_cannot_be_skipped(self, site):
        check = {"text": "Are the coins real?", "options": ["Yes", "No"], "answer": "No"}
        site.launch(write_battery(site.folder, comprehension=[check]))
        assert report(site.enter(), {"position": 1, "task": "flanker"}, []).status_code == 409

    def test_someone_excluded_for_a_long_absence_keeps_their_trials_and_pay_but_has_no_features(self, site):
        site.launch(write_battery(site.folder, order=["flanker"], review={"exclude": ["away"]}))
        play(site.enter(), hidden_ms=121_000)
        play(site.enter())
        export = site.export()
        assert export["participants"][["exclusion", "base_cents"]].iloc[0].tolist() == ["flagged_away", 600]
        assert export["trials"]["hidden"].tolist() == [1] * 5 + [0] * 5
        assert export["features"]["participant"].tolist() == ["p00002"]

    def test_a_live_battery_may_raise_its_target_but_not_change_a_task(self, short):
        play(short.enter(), 1)
        short.launch(write_battery(short.folder, target=300))
        assert "tasks.flanker" in short.launch(write_battery(short.folder, tasks={"flanker": {"trials": 8}}), ok=False)

    def test_serving_a_battery_loads_no_numerical_library(self, short):
        person = short.enter()
        person.post("/start")
        script = f"""
import sys
from webapp import create_app
client = create_app({{"SQLALCHEMY_DATABASE_URI": {short.database_url!r}}}).test_client()
body = {{"trials": [{{"position": 1, "task": "flanker", "presses": []}}]}}
replies = client.get({person.address!r}), client.post({person.address!r} + "/battery/trials", json=body)
print(*(reply.status_code for reply in replies), *{{"numpy", "pandas", "scipy", "matplotlib"}} & set(sys.modules))
"""
        assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split() == ["200", "200"]


def test_a_script_that_reports_a_sitting_at_once_is_flagged_and_simulated_players_are_not(short, simulated_tables):
    short.app.config["CLOCK"] = lambda: 1_800_000_000_000
    play(short.enter())
    assert short.export()["participants"]["flags"].tolist() == ["fast"]
    assert simulated_tables["participants"]["flags"].isna().all()
