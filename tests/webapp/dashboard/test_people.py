from tests.support.dashboard import fail_the_catch, set_flags
from tests.support.site import prolific_id
from webapp.dashboard import people


def test_participants_are_found_by_id_status_condition_and_flag(small, researcher, monkeypatch):
    first = small.enter(small.prolific_link(prolific_id(0xABC123))).finish()
    second = small.enter(small.mturk_link("A_WORKER", "3TASK")).finish(fail_the_catch)
    small.enter(small.volunteer_link())
    set_flags(small, first, "")
    set_flags(small, second, "fast one_answer")

    for search, expected in [
        ({}, [3, 2, 1]),
        ({"q": " ABC123 "}, [1]),
        ({"q": "3task"}, [2]),
        ({"q": "P00003"}, [3]),
        ({"q": "_"}, [2]),
        ({"q": "%"}, []),
        ({"q": "' OR 1=1 --"}, []),
        ({"q": "p" + "9" * 30}, []),
        ({"standing": "valid"}, [1]),
        ({"standing": "active"}, [3]),
        ({"exclusion": "failed_catch"}, [2]),
        ({"flag": "any"}, [2]),
        ({"flag": "one_answer"}, [2]),
        ({"flag": "away"}, []),
        ({"flag": "fast", "standing": "valid"}, []),
    ]:
        assert researcher.listed(**search) == expected, search
    exported = small.export()["participants"]
    assert researcher.listed(condition="plain") == sorted(exported.index[exported["condition"] == "plain"] + 1)[::-1]

    text = researcher.text("/participants")
    assert all(words in text for words in ("A_WORKER", "Failed a catch trial", "implausibly fast", "$6.00 Owed"))
    assert first.token not in researcher.page("/participants")
    assert "<script>" not in researcher.page("/participants", q='"><script>', exclusion="<script>")
    for bad in ({"q": "a\0b"}, {"q": "a" * 201}, {"page": "0"}, {"page": "9" * 30}, {"page": "two"}):
        assert researcher.client.get(f"{researcher.study}/participants", query_string=bad).status_code == 400

    monkeypatch.setattr(people, "PAGE_SIZE", 2)
    assert [researcher.listed(page=page) for page in (1, 2, 9)] == [[3, 2], [1], [1]]
    assert "page=2" in researcher.page("/participants")
