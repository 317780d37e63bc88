"""Write a study in the dashboard as a researcher does, without its scripts."""

import json
import re
from html import unescape
from html.parser import HTMLParser
from io import BytesIO

from tests.support.dashboard import Researcher, csrf_in
from tests.support.studies import write_study
from webapp.database.migrate import migrate
from webapp.drafts.store import read_draft


class _Fields(HTMLParser):
    """What a browser would send for the form with the id `draft`."""

    def __init__(self, page):
        super().__init__()
        self.values = {}
        self.name = None
        self.is_in_text = False
        self.feed(re.search(r'(?s)<form[^>]*id="draft".*?</form>', page)[0])

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        if tag == "input":
            self.values.setdefault(attributes["name"], []).append(attributes.get("value", ""))
        elif tag in ("select", "textarea"):
            self.name = attributes["name"]
            self.values[self.name] = [""] if tag == "textarea" else []
            self.is_in_text = tag == "textarea"
        elif tag == "option" and ("selected" in attributes or not self.values[self.name]):
            self.values[self.name] = [attributes["value"]]

    def handle_data(self, data):
        if self.is_in_text:
            self.values[self.name] = [data.removeprefix("\n").replace("\n", "\r\n")]

    def handle_endtag(self, tag):
        self.is_in_text = False


def files_of(files):
    return [(BytesIO(content), name) for name, content in files.items()]


class Author(Researcher):
    def __init__(self, site, name="mine"):
        with site.app.app_context():
            migrate()
        site.name = name
        super().__init__(site)
        self.follow_link()

    def start(self, way, **fields):
        csrf = csrf_in(self.client.get("/dashboard/new").text)
        return self.client.post("/dashboard/new", data={"csrf": csrf, "name": self.site.name, "way": way, **fields})

    def start_small(self, **changes):
        folder = write_study(self.site.folder / "study", **changes).parent
        reply = self.start("files", files=files_of({path.name: path.read_bytes() for path in folder.iterdir()}))
        assert reply.status_code == 303, reply.text
        return self

    @property
    def draft(self):
        with self.site.app.app_context():
            return read_draft(self.site.name)

    def form(self, key):
        return _Fields(self.page(f"/design/{key}")).values

    def save(self, key, changes, form=None):
        return self.client.post(f"{self.study}/design/{key}", data={**(form or self.form(key)), **changes})

    def error_at(self, key, place):
        found = re.search(rf'id="field-{re.escape(place)}-error" class="error">([^<]*)', self.page(f"/design/{key}"))
        return unescape(found[1])

    def preview(self, **choice):
        return unescape(re.search(r'<iframe src="([^"]*)"', self.page("/design/file", **choice))[1])

    def trial(self, **choice):
        return json.loads(re.search(r"data-trial='([^']*)'", self.client.get(self.preview(**choice)).text)[1])

    def run(self, job, **fields):
        assert self.post(f"/launch/{job}", **{"version": self.draft.version, **fields}).status_code == 303
        return self.text("/launch")
