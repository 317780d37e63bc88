"""Malformed and out-of-order requests, at every route in the URL map, get no 500 and break no rule."""

import os
from itertools import cycle

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from PIL import Image

from tests.bad_input import rules
from tests.bad_input.spoiling import spoil
from tests.bad_input.visit import SECRET, Visit, routes
from tests.battery.studies import SHORT, write_battery
from tests.support.dashboard import Researcher
from webapp.jobs import running

# For a longer search: FUZZ_VISITS=100 pytest tests/bad_input/test_requests.py
VISITS = int(os.environ.get("FUZZ_VISITS", "3"))
OPTIONS = {"text": "Which?", "options": ["A", "B"]}
SURVEY = [
    {"name": "one", **OPTIONS},
    {"name": "many", "type": "multiple", **OPTIONS},
    {"name": "scale", "type": "scale", "text": "How much?", "low": 1, "high": 5},
    {"name": "number", "type": "number", "text": "How many?"},
    {"name": "text", "type": "text", "text": "Why?"},
]
ADVICE = {"explanation": "Advice on {{ age }}."}
TRIALS = {
    "plain": {},
    "silent": {"feedback": False, "answer": "probability", "advice": "before", **ADVICE},
    "revised": {"answer": "both", "advice": "after", "image": "{{ age }}.png", "image_alt": "Someone", **ADVICE},
}


def launch(site, kind):
    shared = {"name": kind, "survey": SURVEY, "comprehension": [{**OPTIONS, "answer": "A"}] * (kind != "plain")}
    if kind == "battery":
        unpractised = {name: {"practice": int(name == "balloon")} for name in SHORT["tasks"]}
        return site.launch(write_battery(site.folder, tasks=unpractised, **shared))
    (site.folder / "study").mkdir(exist_ok=True)
    for width in (1, *range(20, 28)):
        Image.new("RGB", (width, 1)).save(site.folder / f"study/{width}.png")
    catch = {"text": "Grass is green.", "question": "Is it?", "answer": "yes"}
    if "image" in TRIALS[kind]:
        catch |= {"image": "1.png", "image_alt": "Grass"}
    site.launch(trial={**TRIALS[kind], "target": 1000}, conditions={"detailed": None}, catch=[catch], **shared)


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_an_address_that_cannot_be_read_is_a_bad_request(small):
    for spoilt in ({"HTTP_HOST": "x" * 3000}, {"QUERY_STRING": "key=\xff"}):
        assert small.client().get(small.volunteer_link(), environ_overrides=spoilt).status_code == 400
    assert small.client().get(f"{small.open_link()}&id=Zoë").status_code == 200


@pytest.mark.parametrize("kind", [*TRIALS, "battery"])
def test_no_request_gets_a_500_or_breaks_a_rule(site, kind, monkeypatch):
    launch(site, kind)
    site.app.config["DASHBOARD_SECRET"] = SECRET
    monkeypatch.setattr(
        running, "perform", lambda desk: None
    )  # no job takes time, or calls the host of a spoilt header
    recruiters, researcher = cycle(["prolific", "kiosk", "link", "mturk"]), Researcher(site)
    if kind != "plain":
        next(recruiters)
    endings = set()

    @settings(max_examples=VISITS, phases=[Phase.generate])
    @given(st.randoms(use_true_random=True), st.lists(st.text(), max_size=10))
    def visit_once(random, texts):
        if not researcher.is_in:
            researcher.follow_link()
        with site.app.app_context():
            visit = Visit(site, next(recruiters), researcher.client)
        everywhere = routes(site.app)
        random.shuffle(everywhere)
        if random.random() < 0.7:  # or else few would get far
            everywhere.sort(key=lambda route: route[0].endpoint in ("steps.confirm_withdraw", "dashboard.leave"))
        for rule, method in everywhere:
            visit.send(spoil(visit.onward(), random, texts))
            if random.random() < (0.95 if kind == "battery" else 0.5):
                assert visit.send(visit.onward()).status_code < 400
            request = visit.request(rule, method, random.choice([0, 0, -1, 1, 2]))
            for signed_in in (False, True) if "/dashboard" in request.pattern else (False,):
                visit.send(spoil(request, random, texts), signed_in=signed_in)
                visit.send(request, signed_in=signed_in)
            endings.add(visit.person.status)
        rules.check_counts(site, visit.study)

    visit_once()
    assert {"finished", "withdrawn"} <= endings
    assert len(site.export()["participants"]) >= VISITS
