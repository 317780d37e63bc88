import json
import re
import sqlite3
from contextlib import closing
from html import unescape
from io import BytesIO
from zipfile import ZipFile

from tests.support.dashboard import Researcher, csrf_in, fail_the_catch, set_flags, status
from tests.support.site import prolific_id

REASON = "=Said <script>alert(1)</script> by email"


def test_a_participants_page_shows_answers_times_flags_and_payment(small, researcher):
    person = small.enter(small.prolific_link(prolific_id(9))).finish()
    set_flags(small, person, "fast")
    text = researcher.text("/participants/p00001")
    assert len(re.findall(r"Right 5\.2 s", text)) == 5
    for expected in ("Catch trial", "Answered implausibly fast", prolific_id(9), "Bonus $5.00", "Still owed $6.00"):
        assert expected in text
    assert person.token not in researcher.page("/participants/p00001")
    assert researcher.client.get(f"{researcher.study}/participants/p00002").status_code == 404


def test_an_exclusion_reaches_the_cells_and_the_export_and_can_be_taken_back(small, researcher):
    small.enter().finish()
    small.enter().finish(fail_the_catch)
    assert researcher.post("/participants/p00001/exclude", reason=" ").status_code == 400
    for _ in range(2):
        assert researcher.post("/participants/p00001/exclude", reason=REASON).status_code == 303
    assert status(small)["seats"]["filled"] == 0
    assert status(small)["money"]["owed_cents"] == 1200
    assert REASON in researcher.text("/participants/p00001")
    exported = small.export()["participants"].iloc[0]
    assert exported["exclusion"] == "by_researcher"
    assert exported["exclusion_reason"] == f"'{REASON}", "a spreadsheet takes it for text"

    assert researcher.post("/participants/p00002/exclude", reason="Careless").status_code == 400
    for code in ("p00001", "p00002"):
        researcher.post(f"/participants/{code}/include")
    assert status(small)["seats"]["filled"] == 1
    assert "exclusion_reason" not in small.export()["participants"]


def test_the_report_gives_the_reason_as_text_and_goes_with_an_erasure(small, researcher):
    for _ in range(8):
        small.enter().finish()
    researcher.post("/participants/p00003/exclude", reason=REASON)
    archive = ZipFile(BytesIO(researcher.download("/report", "small-report.zip").data))
    assert "small-report/estimates.csv" in archive.namelist()
    address = re.search(r'href="([^"]*/view/small-report.html)"', researcher.page("/results"))[1]
    report = researcher.client.get(address)
    assert REASON in unescape(report.text)
    assert "<script>alert" not in report.text
    assert report.headers["Content-Security-Policy"].startswith("sandbox")

    assert "has changed since" not in researcher.text("/results")
    researcher.post("/participants/p00004/exclude", reason="Another")
    assert "has changed since this report was made" in researcher.text("/results")
    small.run("erase", prolific_id(1), "--yes")
    assert researcher.client.get(address).status_code == 404
    assert "deleted when a participant's data was erased" in researcher.text("/results")


def test_a_backup_is_downloaded_whole(small, researcher, tmp_path):
    small.enter().finish()
    form = {"csrf": csrf_in(researcher.page()), "study": "small"}
    page = researcher.client.post("/dashboard/server/backup", data=form, follow_redirects=True).text
    (tmp_path / "copy.sqlite").write_bytes(researcher.client.get(re.search(r'href="([^"]*\.sqlite)"', page)[1]).data)
    with closing(sqlite3.connect(tmp_path / "copy.sqlite")) as copy:
        assert copy.execute("SELECT count(*) FROM answers").fetchone() == (5,)


def test_a_search_and_a_visit_to_a_participant_keep_the_filters(small, researcher):
    small.enter().finish(fail_the_catch)
    page = researcher.page("/participants", exclusion="failed_catch", standing="excluded")
    assert re.findall(r'value="(\w+)" selected', page) == ["excluded", "failed_catch"]
    person = researcher.client.get(unescape(re.search(r'href="([^"]*/p00001[^"]*)"', page)[1]))
    assert "/participants?exclusion=failed_catch&standing=excluded" in unescape(person.text)


def test_signing_in_returns_to_the_page_asked_for_and_to_no_other_site(small):
    secret = small.app.config["DASHBOARD_SECRET"] = "a secret that is long enough"
    asked_for = "/dashboard/studies/small/participants?q=a%20b&flag=any"
    browser = Researcher(small).client
    page = browser.get(asked_for, follow_redirects=True).text
    action = unescape(re.search(r'action="([^"]*)"', page)[1])
    assert browser.post(action, data={"secret": secret, "csrf": csrf_in(page)}).location == asked_for
    for elsewhere in ("//example.org", "https://example.org/dashboard/x", "/dashboard/../p/x", "/dashboard/x?\n"):
        assert browser.get("/dashboard/login", query_string={"next": elsewhere}).location == "/dashboard"


def test_a_first_visit_says_what_to_do_and_a_study_shows_its_stage(small, researcher):
    def stage():
        return re.search(r'aria-current="step">(\w+)', researcher.page())[1]

    assert "Nobody has taken part here yet" in researcher.client.get("/dashboard", follow_redirects=True).text
    assert stage() == "Launched"
    small.enter().finish()
    assert researcher.client.get("/dashboard").location == researcher.study
    assert stage() == "Recruiting"
    for _ in range(7):
        small.enter().finish()
    assert stage() == "Collected"
    small.run("pay", "--yes")
    assert stage() == "Paid"


def as_model(archive, name):
    """The same answers, as if a model had given them."""
    changed = BytesIO()
    with ZipFile(BytesIO(archive)) as source, ZipFile(changed, "w") as target:
        for file in source.namelist():
            content = source.read(file)
            if file.endswith("materials/analysis.json"):
                content = json.dumps(json.loads(content) | {"model": name})
            target.writestr(file, content)
        target.writestr("small/padding.txt", "x" * 300_000)  # over the limit that holds for everyone else
    return changed.getvalue()


def test_a_models_export_is_analysed_beside_the_people_until_it_is_removed(small, researcher):
    def upload(content):
        return researcher.post("/models", export=(BytesIO(content), "export.zip"))

    for _ in range(8):
        small.enter().finish()
    people = researcher.download("/export", "small.zip").data
    assert "names no language model" in upload(people).text
    assert "cannot be read as an export" in upload(people[:-100]).text
    assert upload(bytes(20_000_001)).status_code == 413
    for _ in range(2):
        assert upload(as_model(people, "tiny-7b")).status_code == 303
    assert researcher.text("/results").count("tiny-7b") == 1
    assert "tiny-7b" in researcher.download("/report", "small-report.html").text

    researcher.post("/models/remove", model="tiny-7b")
    assert "has changed since this report was made" in researcher.text("/results")
