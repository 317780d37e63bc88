import numpy as np
import pandas as pd
import pytest

from analysis.errors import InputError
from analysis.models.dates import read_dates
from analysis.models.periods.counts import build_periods
from analysis.models.periods.records import Rules, read_records
from analysis.tables import read_table_bytes

EVENTS = "id,date,segregation,violent\n"
PEOPLE = "id,gender,admitted,released\n"


def table(text, name="events.csv"):
    return read_table_bytes((text if isinstance(text, str) else text.to_csv(index=False)).encode(), name)


def periods(events, people=None, *, until=None, women=None, **rules):
    stays = None if people is None else table(people, "people.csv")
    records = read_records(table(events), stays, Rules(**rules), named={}, women=women)
    return build_periods(records, Rules(**rules), until=until and np.datetime64(until))


def prison(size, seed=0):
    """People whose rates of misconduct differ and persist."""
    random = np.random.default_rng(seed)
    admitted = np.datetime64("2006-01-01") + random.integers(1500, size=size)
    days = random.integers(700, size=size)
    people = pd.DataFrame({"id": np.arange(size) + 1, "gender": random.choice(["F", "M"], size), "admitted": admitted})
    people = people.assign(released=admitted + days, age=random.integers(18, 60, size))
    who = np.repeat(np.arange(size), random.poisson(random.gamma(0.6, 0.03, size) * (days + 100)))
    events = pd.DataFrame({"id": who + 1, "date": admitted[who] + random.integers(-100, days[who] + 1)})
    return events.assign(segregation=random.random(len(who)) < 0.3, violent=random.random(len(who)) < 0.03), people


@pytest.mark.parametrize(
    ("gender", "event", "threshold"),
    [("M", "0,0", 5), ("F", "0,0", 10), ("male", "yes,no", 3), ("Female", "30,0", 3), ("F", "0,1", 1)],
)
def test_the_thresholds_are_those_in_the_papers_text(gender, event, threshold):
    events = EVENTS + f"a,2020-06-30,{event}\n" * (threshold - 1) + f"a,2020-07-01,{event}\n" * threshold
    assert periods(events, PEOPLE + f"A,{gender},2020-01-01,2020-12-01\n").cases["sfm"].tolist() == [0, 1]


def test_counts_match_a_plain_loop_over_the_calendar():
    events, people = prison(40)
    expected = []
    for person in people.itertuples():
        own = events[events["id"] == person.id]
        number = 0
        previous = -1
        while (start := person.admitted + pd.DateOffset(months=6 * number)) < person.released or not number:
            number += 1
            end = person.admitted + pd.DateOffset(months=6 * number)
            now = own[(own["date"] >= start) & ((own["date"] < end) | (end >= person.released))]
            sfm = len(now) >= {"F": 10, "M": 5}[person.gender] or now["segregation"].sum() >= 3 or now["violent"].any()
            prior = (own["date"] < person.admitted).sum()
            expected.append([person.id, number, sfm, previous, (own["date"] < start).sum() - prior, prior])
            previous = len(now)
    names = ["id", "period", "sfm", "previous_convictions", "stay_convictions", "prior_convictions"]
    assert sorted(periods(events, people).cases[names].fillna(-1).astype(int).to_numpy().tolist()) == expected


def test_an_earlier_stay_is_history_for_the_next():
    people = PEOPLE + "1,M,2021-01-01,2021-02-01\n1,M,2020-01-01,2020-04-01\n"
    found = periods(EVENTS + "1,2020-04-01,0,1\n" * 3 + "1,2022-01-01,0,0\n", people)
    assert found.cases[["sfm", "prior_violent", "prior_sfm", "prior_stays"]].to_numpy().tolist() == [
        [1, 0, 0, 0],
        [0, 3, 1, 1],
    ]
    assert found.cases["months"].round().tolist() == [3, 1]
    assert "1 event fell after a release" in found.notes[-1]


@pytest.mark.parametrize("released", ["", "9999-12-31"])
def test_a_period_that_is_still_running_has_no_outcome(released):
    events = EVENTS + "1,2020-08-01,0,1\n"
    people = PEOPLE + f"1,M,2020-01-01,{released}\n"
    assert periods(events, people).cases["sfm"].tolist() == [0, pd.NA]
    assert periods(events, people, until="2020-12-31").cases["sfm"].tolist() == [0, 1]


def test_one_table_may_hold_both_events_and_stays():
    events, people = prison(30)
    found = periods(people.merge(events.assign(place="yard"), how="left"))
    pd.testing.assert_frame_equal(found.cases, periods(events, people).cases)
    assert "Not carried over" in found.notes[0]
    assert "Everyone in this table has an event" in periods(people.merge(events)).notes[0]


@pytest.mark.parametrize(
    ("event", "stays", "message"),
    [
        ("2,2020-02-01,0,0", "1,M,2020-01-01,", 'line 2, column "id": "2" is not in people.csv'),
        ("1,,0,1", "1,M,2020-01-01,", "Give every event its date"),
        ("1,2999-01-01,0,1", "1,M,2020-01-01,", "is in the future"),
        ("1,2020-02-01,maybe,0", "1,M,2020-01-01,", "is not yes or no"),
        ("1,2020-02-01,0,0", "1,2,2020-01-01,", "women="),
        ("1,2020-02-01,0,0", "1,M,2020-01-01,2019-01-01", "is before the admission"),
        ("1,2020-02-01,0,0", "1,M,2020-01-01,\n1,M,2021-01-01,", "line 3.*before this person's release"),
        ("1,2020-02-01,0,0", "1,M,2020-01-01,\n1,F,2020-01-01,", "differs from an earlier row"),
    ],
)
def test_refusals(event, stays, message):
    with pytest.raises(InputError, match=message):
        periods(EVENTS + event, PEOPLE + stays)


def test_a_missing_column_is_refused_unless_its_rule_is_off():
    events = "id,date,violent\n" + "1,2020-02-01,0\n" * 5
    people = PEOPLE + "1,1,2020-01-01,2020-03-01\n2,0,2020-01-01,2020-03-01"
    with pytest.raises(InputError, match="segregations=0"):
        periods(events, people, women="1")
    assert [periods(events, people, women=code, segregations=0).cases["sfm"][0] for code in "01"] == [1, 0]


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y%m%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%Y",
        "%m/%d/%y",
        "%d/%m/%y",
        "%d-%b-%y",
        "%d%b%Y",
        "%B %d, %Y",
        "%a, %d %b %Y",
        "%Y-%m-%dT23:30:00-05:00",
        "%m/%d/%Y 1:05 PM",
        "%d%b%Y:00:00:00",
    ],
)
def test_dates_are_read_as_people_spell_them(spelling):
    days = pd.Series(pd.to_datetime(["2024-02-01", "2024-01-31", None, "2008-09-10"]))
    (found,) = read_dates(table(pd.DataFrame({"n": range(4), "date": days.dt.strftime(spelling)})), ["date"])
    assert found.astype(str).tolist() == ["2024-02-01", "2024-01-31", "NaT", "2008-09-10"]


@pytest.mark.parametrize(
    ("dates", "order", "message"),
    [
        ("1/1/2024 1/2/2024", None, "line 3.*dmy. for 1 February 2024 or .*mdy. for 2 January"),
        ("24-01-31 23-02-01", None, "dmy. for 24 January 2031 or .*ymd. for 31 January 2024"),
        ("31/1/2024 1/31/2024", None, "line 3.*not a date with the day first"),
        ("1/2/2024 31/1/2024", "mdy", "as date_order= says"),
        ("2024-01-01 2023-02-29", None, "is not a date"),
        ("45000 45001", None, "Format the column as dates"),
    ],
)
def test_doubtful_dates_are_refused(dates, order, message):
    with pytest.raises(InputError, match=message):
        read_dates(table(pd.DataFrame({"n": [1, 2], "date": dates.split()})), ["date"], order=order)


def test_date_order_settles_what_the_file_leaves_open(laybench, tmp_path):
    (tmp_path / "events.csv").write_text(
        "id,sex,admitted,released,date,segregation,assault\n1,m,1/1/2020,12/12/2020,1/8/2020,0,1\n"
    )
    assert "--date-order dmy" in laybench("model", "periods", "events.csv", ok=False)
    assert not (tmp_path / "results/periods").exists()
    for order, expected in (("dmy", [0, 1]), ("mdy", [1, 0])):
        laybench("model", "periods", "events.csv", "--date-order", order)
        assert pd.read_csv("results/periods/periods.csv")["sfm"].tolist() == expected


def test_the_output_feeds_validate_by_the_command_that_it_prints(laybench):
    for frame, name in zip(prison(700), ("events.csv", "people.csv"), strict=True):
        frame.assign(**({"gender": "M"} if "gender" in frame else {})).to_csv(name, index=False)
    command = laybench("model", "periods", "events.csv", "--people", "people.csv", "--months", 12).splitlines()[-1]
    laybench(*command.split()[1:], "--later", "admitted", "--bootstraps", 30, "--folds", 3)
    aucs = pd.read_csv("results/validate/estimates.csv").query("metric == 'auc'").set_index("stratum")["value"]
    assert 0.75 < aucs["gender male, period 2"] < 0.99
