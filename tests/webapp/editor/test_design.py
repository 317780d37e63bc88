import re
import tomllib
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from tests.support.editor import Author, files_of
from tests.support.site import Site
from webapp.drafts import uploads

TABLE = "id,size,price,sold\n" + "".join(f"c{n},{n % 7},{100 + 13 * n},{n % 2}\n" for n in range(30))


def zipped(files):
    archive = BytesIO()
    with ZipFile(archive, "w", ZIP_DEFLATED) as opened:
        for name, content in files.items():
            opened.writestr(name, content)
    return archive.getvalue()


def test_a_form_changes_its_own_line_and_no_other(author):
    author.start("example:recidivism")
    before = author.draft.text
    assert author.save("pay", {"pay.base": "2.50"}).status_code == 303
    assert author.draft.text == before.replace("base = 1.00 ", "base = 2.50 ")
    assert "$2,000.00 in base pay" in author.text("/design/pay")
    assert "What everyone who finishes earns." in author.text("/design/pay")


def test_what_does_not_fit_is_kept_and_shown_at_its_field_and_its_line(author):
    author.start_small().save("texts", {"minutes": "ten"})
    assert author.form("texts")["minutes"] == ["ten"]
    assert "should be a whole number" in author.error_at("texts", "minutes")
    line = author.draft.text.split("\n").index('minutes = "ten"') + 1
    assert f'href="#line-{line}"' in author.page("/design/file")
    assert "Before the problems" in author.text("/design/texts")


def test_a_file_that_cannot_be_read_is_saved_and_opens_at_its_line(author):
    author.start_small().save("file", {"text": 'title = "x"\r\nminutes = ten'})
    assert author.draft.text == 'title = "x"\nminutes = ten'
    assert "Line 2 The study file is not valid TOML" in author.text("/design/pay")


def test_conditions_and_hypotheses_are_added_changed_and_removed(author):
    author.start_small().save("conditions", {"add": "conditions", "new:conditions": "silent"})
    author.save("conditions", {"conditions.silent.feedback": "false"})
    author.save("hypotheses", {"add": "hypotheses", "new:hypotheses": "learning"})
    author.save("hypotheses", {"hypotheses.learning.compare": ["condition", "plain", "silent"]})
    keys = tomllib.loads(author.draft.text)
    assert keys["conditions"]["silent"] == {"feedback": False}
    assert keys["hypotheses"] == {"learning": {"measure": "correct", "compare": {"condition": ["plain", "silent"]}}}
    assert "No problems" in author.text("/design/hypotheses")
    author.save("conditions", {"remove": "conditions.silent"})
    assert "silent" in author.error_at("hypotheses", "hypotheses.learning")


def test_another_bonus_rule_asks_for_its_own_amounts(author):
    author.start_small().save("pay", {"trial.bonus.rule": "per_answer"})
    assert "missing" in author.error_at("pay", "trial.bonus.correct")
    author.save("pay", {"trial.bonus.correct": "0.05"})
    assert tomllib.loads(author.draft.text)["trial"]["bonus"] == {"rule": "per_answer", "correct": 0.05}


def test_a_second_tab_is_told_and_keeps_what_it_typed(author):
    stale = author.start_small().form("texts")
    author.save("texts", {"title": "First"}, stale)
    assert author.save("texts", {"title": "First"}, stale).status_code == 303, "a repeat is no conflict"
    reply = author.save("texts", {"title": "Second"}, stale)
    assert reply.status_code == 409
    assert 'value="Second"' in reply.text
    assert author.draft.title == "First"


@pytest.mark.parametrize(("outcome", "answer"), [("sold", "yes_no"), ("price", "number"), ("", "yes_no")])
def test_a_table_becomes_a_study_with_no_problems(author, outcome, answer):
    author.start("table", table=files_of({"flats.csv": TABLE.encode()}))
    assert '<option value="sold" selected>' in author.page("/columns")
    assert author.post("/columns", outcome=outcome, id="id").status_code == 303
    assert "No problems" in author.text("/design/trial")
    assert author.form("trial")["trial.answer"] == [answer]
    assert "Size: " in author.trial()["vignette"]


def test_the_download_is_a_study_for_the_command_line_and_can_be_uploaded_again(author, site):
    author.start("example:seedlings")
    archive = author.client.get(f"{author.study}/download").data
    ZipFile(BytesIO(archive)).extractall(site.folder)
    assert "ready to launch" in site.run("check", "mine/mine.toml")
    for name, way, fields in [("again", "files", {"files": files_of({"mine.zip": archive})}), ("copy", "copy", {})]:
        other = Author(site, name)
        other.start(way, original="mine", **fields)
        assert "No problems" in other.text("/design/texts")
        assert tomllib.loads(other.draft.text)["name"] == name


def test_a_backup_holds_drafts_and_their_uploads(author, site, tmp_path):
    author.start_small().page("/design/texts")
    site.run("backup", "--out", "backup.sqlite")
    assert "already" in site.run("restore", "backup.sqlite", ok=False), "which would replace the drafts"
    fresh = Site(tmp_path, f"sqlite:///{tmp_path}/fresh.sqlite")
    fresh.run("restore", "backup.sqlite")
    restored = Author(fresh)
    assert restored.draft == author.draft
    assert "No problems" in restored.text("/design/texts")
    fresh.close()


def test_a_study_reads_only_its_own_uploads(author, site):
    author.start_small()
    on_server = next((site.folder / "study").glob("*.csv"))
    for path in (str(on_server), f"study/{on_server.name}"):
        author.save("cases", {"cases.table": path})
        assert author.error_at("cases", "cases.table")


def test_a_draft_cannot_take_another_name(author):
    author.start_small().save("file", {"text": author.draft.text.replace('"mine"', '"theirs"')})
    assert 'This study is named "mine"' in author.text("/design/file")
    assert "already" in author.start("example:advice").text


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.zip": zipped({"../outside.csv": b"x"})}, "cannot be a file"),
        ({"a.zip": zipped({"large.csv": bytes(uploads.FILE_MB * 10**6 + 1)})}, "over the limit of 25 MB"),
        ({"a.zip": b"not an archive"}, "not a zip archive"),
    ],
)
def test_an_upload_past_a_limit_is_refused_whole(author, files, cause):
    before = author.start_small().draft
    reply = author.post("/uploads", files=files_of({"fine.csv": b"a,b", **files}))
    assert reply.status_code == 400
    assert cause in reply.text
    assert author.draft == before


def test_uploaded_text_and_images_run_no_script(author):
    drawing = b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'
    author.start_small().post("/uploads", files=files_of({"<b>.csv": b"a", "a.svg": drawing}))
    author.save("texts", {"title": "</title><script>alert(1)</script>"})
    for key in ("texts", "file", "uploads"):
        assert not re.search("<script>|<b>", author.page(f"/design/{key}"))
    author.save("texts", {"title": "Fine"})
    author.save("trial", {"trial.vignette": "{{ age }} ![A drawing](a.svg)"})
    digest = re.search(r'data-image="(\w+)"', author.trial()["vignette"])[1]
    image = author.client.get(f"{author.preview()}/image/{digest}")
    assert image.mimetype == "image/svg+xml"
    assert "sandbox" in image.headers["Content-Security-Policy"]
