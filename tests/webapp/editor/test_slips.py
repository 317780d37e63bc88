"""A researcher's ordinary mistakes lose nothing, and are not passed over in silence."""

import re
import tomllib

import pytest

from tests.support.editor import files_of
from tests.support.studies import write_study
from tests.support.tutorial import TABLE

NO_CONTACT = "The consent form has no email address"
NOT_LAUNCHED = "Your latest edits are not launched"


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


def upload(author, content=None):
    return author.start("table", table=files_of({"cases.csv": content or TABLE.read_bytes()}))


def version_on_page(author):
    return re.search(r'name="version" value="(\w+)"', author.page("/columns"))[1]


def outcome(author):
    return tomllib.loads(author.draft.text)["trial"]["outcome"]


def test_a_table_with_a_typo_is_corrected_under_the_same_name(author):
    upload(author, TABLE.read_bytes().replace(b"Yes", b"Yse", 1))
    refused = author.post("/columns", outcome="Missed")
    assert refused.status_code == 400
    assert "Yse" in refused.text
    assert upload(author).status_code == 303
    assert author.post("/columns", outcome="Missed").status_code == 303
    assert upload(author).status_code == 400
    assert outcome(author) == "Missed"


def test_going_back_corrects_a_wrong_column_and_an_old_page_destroys_nothing(author):
    upload(author)
    first = version_on_page(author)
    for _ in range(2):
        assert author.post("/columns", outcome="Age", version=first).status_code == 303
    assert author.post("/columns", outcome="Missed", version=first).status_code == 409
    assert author.post("/discard").status_code == 400
    assert outcome(author) == "Age"
    assert "Writing it afresh replaces" in author.text("/columns")
    assert author.post("/columns", outcome="Missed", version=version_on_page(author)).status_code == 303
    assert outcome(author) == "Missed"


def test_a_discarded_table_leaves_no_draft(author):
    upload(author)
    assert author.post("/discard").location == "/dashboard/new"
    assert author.client.get(f"{author.study}/design").status_code == 404


def test_recruiting_says_when_the_consent_form_is_unwritten_or_its_edit_is_not_launched(author):
    assert NO_CONTACT in author.start_small().run("launch")
    assert NO_CONTACT in author.text("/recruit")
    assert NOT_LAUNCHED not in author.text("/recruit")
    author.save("texts", {"consent": "Write to lab@example.org."})
    assert NOT_LAUNCHED in author.text("/recruit")
    assert NO_CONTACT not in author.run("launch")
    assert NO_CONTACT not in author.text("/recruit")
    assert NOT_LAUNCHED not in author.text("/recruit")


@pytest.mark.parametrize(
    ("consent", "is_told"),
    [("You must be 18 or older.", True), ("Call +1 (555) 010-0199.", False), ("[Us](https://example.org)", False)],
)
def test_check_asks_for_a_way_to_reach_the_researcher(laybench, tmp_path, consent, is_told):
    assert (NO_CONTACT in laybench("check", write_study(tmp_path, consent=consent))) == is_told
