"""Every route in the URL map is tried, so a new one is covered as soon as it exists."""

import re

from tests.support.site import prolific_id
from webapp.recruiters import RECRUITERS

# These may answer anyone, and are still searched for leaks. Think twice before adding one.
PUBLIC = {"/dashboard/login", "/static/<path:filename>", "/health"}
WORKER = prolific_id(0xABCDEF)


def test_nothing_but_the_participants_own_path_answers_a_stranger(small):
    person = small.enter(small.prolific_link(WORKER)).finish()
    study = small.study
    private = [WORKER, person.token, study.link_key, study.completion_code, "case-1", "detailed"]
    stranger, tried = small.client(), set()
    for rule in small.app.url_map.iter_rules():
        for recruiter in RECRUITERS if "recruiter" in rule.arguments else [None]:
            guesses = {"name": "small", "recruiter": recruiter, "token": "A" * 32, "filename": "style.css"}
            path = re.sub(r"<(?:[^>]*:)?(\w+)>", lambda part, known=guesses: known.get(part[1], "1"), rule.rule)
            for method in rule.methods - {"OPTIONS"}:
                reply = stranger.open(path, method=method, data={"state": "closed", "condition": "plain"})
                assert not any(word in f"{reply.headers}{reply.data}" for word in private), (method, path)
                turned_away = (
                    400 <= reply.status_code < 500 or (reply.location or "").partition("?")[0] == "/dashboard/login"
                )
                assert turned_away or rule.rule in PUBLIC, (method, path, reply.status)
                tried.add(path)
    assert {"/dashboard/studies/small/export", "/dashboard/studies/small/participants"} <= tried
    assert small.study.state == "open"
    assert stranger.get("/dashboard/studies/unknown").status_code == 303, "nor do studies' names leak"
