from concurrent.futures import ThreadPoolExecutor
from random import Random

from tests.support.site import Person
from tests.support.studies import wrong_answer


def test_simultaneous_arrivals_fill_the_cells_evenly_and_a_few_wait(small):
    with ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(small.consent, [small.prolific_link() for _ in range(12)]))
    assert sorted(reply.status_code for reply in replies) == [200] * 2 + [202] * 2 + [303] * 8
    assert small.export()["participants"].groupby(["condition", "block"]).size().tolist() == [2, 2, 2, 2]


def test_failing_a_catch_trial_frees_the_seat(small):
    people = [small.enter() for _ in range(8)]
    people[0].answer_all(wrong_answer)
    small.enter()
    assert small.consent().status_code == 202


def test_a_newcomer_takes_the_seat_of_whoever_has_been_silent_longest(small):
    people = [small.enter() for _ in range(8)]
    small.wait(minutes=1.9)
    newcomer = small.prolific_link()
    assert small.consent(newcomer).status_code != 303
    for person in people[:3] + people[4:]:
        person.answer(1)
    small.wait(minutes=0.2)
    small.enter(newcomer)
    assert small.consent().status_code != 303
    assert small.study.completion_code in people[3].finish().page()
    cells = small.export()["participants"][["condition", "block"]]
    assert cells.iloc[8].tolist() == cells.iloc[3].tolist()


def test_ten_minutes_of_silence_frees_a_seat_while_others_are_free(site):
    site.launch(design={"block_size": 8}, trial={"target": 100})
    for _ in range(12):
        site.enter()
        site.wait(minutes=10.1)
    conditions = site.export()["participants"]["condition"].tolist()
    assert any(a == b for a, b in zip(conditions[::2], conditions[1::2], strict=True))  # held seats would alternate


def test_a_full_study_says_so_and_still_lets_its_own_people_back(small):
    link = small.prolific_link()
    for person in [small.enter(link), *(small.enter() for _ in range(7))]:
        person.finish()
    assert "study is full" in small.client().get(small.prolific_link()).text
    assert "study is full" in small.consent().text
    assert "Thank you" in small.enter(link).page()


def test_bursts_and_drop_out_in_one_condition_still_fill_every_cell(site):
    site.launch(trial={"target": 6}, catch=None)
    random = Random(8)
    while "study is full" not in site.client().get(site.prolific_link()).text:
        burst = [site.consent() for _ in range(random.randint(1, 15))]
        for person in [Person(site.client(), reply.location) for reply in burst if reply.status_code == 303]:
            quits = "team" in person.trial()["vignette"] and random.random() < 0.3
            person.answer_all(limit=1 if quits else None)
        site.wait(minutes=1)
    people = site.export()["participants"]
    assert (people["exclusion"] == "unfinished").any()
    assert people[people["exclusion"].isna()].groupby(["condition", "block"]).size().tolist() == [6, 6, 6, 6]
