"""Act as a researcher and as participants do, through commands and routes."""

import json
import re
from html import unescape
from itertools import count
from random import Random

import pandas as pd
from jinja2 import MemcachedBytecodeCache

from tests.support.studies import right_answer, write_study
from webapp import clock, create_app
from webapp.database import db, read
from webapp.recruiters import RECRUITERS
from webapp.studies.store import choose_study


def prolific_id(number):
    return f"{number:024x}"


class CompiledTemplates(dict):
    """Shared by every test's application, which would otherwise compile each page again."""

    set = dict.__setitem__


COMPILED = MemcachedBytecodeCache(CompiledTemplates())


class Site:
    """One database, an application on it, and a clock that tests can move on."""

    def __init__(self, folder, database_url):
        self.folder, self.database_url, self.skew, self.numbers = folder, database_url, 0, count(1)
        self.name = None
        self.keyed_links = {}
        config = {"CLOCK": lambda: clock.system_ms() + self.skew, "RANDOM": Random(1), "DURABLE": False}
        self.app = create_app({"SQLALCHEMY_DATABASE_URI": database_url, "TESTING": True, **config})
        self.app.jinja_env.bytecode_cache = COMPILED

    def close(self):
        with self.app.app_context():
            db.engine.dispose()

    def wait(self, minutes):
        self.skew += round(minutes * clock.MINUTE)

    def run(self, *arguments, ok=True, input=None):
        result = self.app.test_cli_runner().invoke(args=list(map(str, arguments)), input=input, catch_exceptions=False)
        assert (result.exit_code == 0) == ok, result.output
        return result.output

    def launch(self, file=None, *, ok=True, **changes):
        """Launch a study file, or the small study with some changes."""
        output = self.run("launch", file or write_study(self.folder / "study", **changes), ok=ok)
        if ok:
            self.name = re.search(r"/s/([^/]+)/", output)[1]
        return output

    @property
    def study(self):
        with self.app.app_context(), read() as connection:
            return choose_study(connection, self.name)

    def client(self):
        return self.app.test_client(use_cookies=False)

    def keyed_link(self, recruiter):
        """A recruiter's link as far as its key. A study never changes its keys, so they are looked up once."""
        if (self.name, recruiter) not in self.keyed_links:
            with self.app.app_context():
                link = RECRUITERS[recruiter].link(self.study, "")
            self.keyed_links[self.name, recruiter] = link.partition("&")[0]
        return self.keyed_links[self.name, recruiter]

    def open_link(self):
        """The paid link, to which a test adds `&id=`."""
        return self.keyed_link("link")

    def volunteer_link(self):
        return self.keyed_link("volunteer")

    def prolific_link(self, worker=None, submission=None, study=None):
        worker = worker or prolific_id(next(self.numbers))
        ids = f"PROLIFIC_PID={worker}&STUDY_ID={study or prolific_id(0)}&SESSION_ID={submission or 'f' + worker[1:]}"
        return f"{self.keyed_link('prolific')}&{ids}"

    def mturk_link(self, worker="A1WORKER", assignment="3ASSIGNMENT", submit_to="https://www.mturk.com"):
        ids = f"assignmentId={assignment}&hitId=3HIT&workerId={worker}&turkSubmitTo={submit_to}"
        return f"{self.keyed_link('mturk')}&{ids}"

    def consent(self, link=None, **fields):
        return self.client().post(link or self.prolific_link(), data={"consent": "yes", **fields})

    def enter(self, link=None, **fields):
        reply = self.consent(link, **fields)
        assert reply.status_code == 303, reply.text
        return Person(self.client(), reply.location)

    def export(self, *options):
        """Each table of a fresh export, by name."""
        out = self.folder / "export"
        self.run("export", self.name, "--out", out, *options)
        files = (out / "data").iterdir()
        return {re.search(r"-(\w+)_data", f.name)[1]: pd.read_csv(f, dtype={"case": str, "block": str}) for f in files}


class Person:
    def __init__(self, client, address):
        self.client, self.address, self.token = client, address, address.rpartition("/")[2]

    def page(self):
        reply = self.client.get(self.address)
        assert reply.status_code == 200, reply.text
        return unescape(reply.text)

    def post(self, path, **fields):
        return self.client.post(self.address + path, data=fields)

    def trial(self):
        """The trial that is due, as the page holds it, or None."""
        self.post("/start")
        found = re.search(r"data-trial='([^']*)'", self.client.get(self.address).text)
        return json.loads(found[1]) if found else None

    def answer(self, position, answer="yes", **more):
        content = {"position": position, "answer": answer, "rt_ms": 5200, **more}
        return self.client.post(f"{self.address}/answers", json={k: v for k, v in content.items() if v is not None})

    def answer_all(self, choose=right_answer, limit=None, **more):
        """Answer until the trials end, or `limit` times, and return the replies."""
        trial, replies = self.trial(), []
        while trial and len(replies) != limit:
            reply = self.answer(trial["position"], choose(trial["vignette"]), **more)
            assert reply.status_code == 200, reply.text
            replies.append(reply.json)
            trial = reply.json["next"]
        return replies

    def finish(self, choose=right_answer, **survey):
        self.answer_all(choose)
        self.post("/survey", **survey)
        return self
