from io import BytesIO
from zipfile import ZipFile

from tests.support.dashboard import Researcher
from tests.support.site import prolific_id


def test_at_ten_times_the_planned_size_the_download_is_the_whole_export(site):
    site.launch(trial={"target": 1})
    people = []
    for _ in range(40):  # each takes the seat of someone silent, and all then finish
        people.append(site.enter())
        site.wait(3)
    for person in people:
        for position in range(1, 6):
            person.answer(position)

    reply = Researcher(site).follow_link().download("/export", "small.zip")
    assert reply.content_length == len(reply.data), "so that a browser notices a cut"
    assert reply.headers["Cache-Control"] == "no-store" and "small.zip" in reply.headers["Content-Disposition"]
    archive = ZipFile(BytesIO(reply.data))
    tables = site.export()
    assert (len(tables["participants"]), len(tables["answers"])) == (40, 200)
    for file in (site.folder / "export" / "data").iterdir():
        assert archive.read(f"small/data/{file.name}") == file.read_bytes()
    everything = b"".join(map(archive.read, archive.namelist())).decode()
    assert "small/dataset_description.json" in archive.namelist()
    assert not any(private in everything for private in (prolific_id(1), people[0].token, site.study.link_key))
