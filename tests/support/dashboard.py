"""Act on the dashboard as a researcher does, and give it something to show."""

import json
import re
import time
from html import unescape

from tests.support.studies import right_answer
from webapp.database import write
from webapp.participants import records


class Researcher:
    """A browser with cookies."""

    def __init__(self, site):
        self.site, self.client = site, site.app.test_client()
        self.study = f"/dashboard/studies/{site.name}"

    def follow_link(self):
        assert self.client.get(login_link(self.site)).location == "/dashboard"
        return self

    def try_secret(self, secret, **options):
        csrf = csrf_in(self.client.get("/dashboard/login", **options).text)
        return self.client.post("/dashboard/login", data={"secret": secret, "csrf": csrf}, **options)

    @property
    def is_in(self):
        return self.client.get("/dashboard/studies").status_code == 200

    def page(self, path="", **query):
        reply = self.client.get(self.study + path, query_string=query)
        assert reply.status_code == 200, reply.text
        return reply.text

    def text(self, path="", **query):
        return " ".join(unescape(re.sub(r"<[^>]*>", " ", self.page(path, **query))).split())

    def listed(self, **query):
        return [int(number) for number in re.findall(r'">p(\d+)</a>', self.page("/participants", **query))]

    def post(self, path, **fields):
        csrf = csrf_in(self.client.get("/dashboard/studies").text)
        return self.client.post(self.study + path, data={"csrf": csrf, **fields})

    def download(self, path, file):
        """Press the button that makes a file, and fetch it from the page that follows."""
        return made_file(self.client, self.study + path, file)


def page_after_job(client, action):
    """Press a button and wait for its job, with any client that is signed in, Flask's or httpx's."""
    page = client.post(action, data={"csrf": csrf_in(client.get("/dashboard/server").text)}).headers["Location"]
    while "job running" in (text := client.get(page).text):
        time.sleep(0.5)  # as often as the page itself asks
    return text


def made_file(client, action, file):
    text = page_after_job(client, action)
    link = re.search(rf'href="([^"]*/files/{file})"', text)
    assert link, text
    return client.get(link[1])


def csrf_in(page):
    return re.search(r'name="csrf" value="(\w+)"', page)[1]


def login_link(site):
    return re.search(r"/dashboard/login\S+", site.run("login"))[0]


def status(site):
    return json.loads(site.run("status", site.name, "--json"))["studies"][0]


def fail_the_catch(vignette):
    return "no" if "Grass" in vignette else right_answer(vignette)


def set_flags(site, person, flags):
    with site.app.app_context(), write() as connection:
        records.change(connection, records.by_token(connection, person.token, lock=True), flags=flags)
