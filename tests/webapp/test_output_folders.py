"""No command's output takes the place of something that cannot be made again."""

import pytest


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


def test_a_real_export_is_replaced_only_by_another_and_only_while_unedited(small):
    small.enter().finish()
    small.run("export", "--out", "kept")
    assert "real people's answers" in small.run("simulate", "small", "--participants", 1, "--out", "kept", ok=False)
    assert "holds an export" in small.run("analyze", "small", "--out", "kept", ok=False)
    small.run("export", "--out", "kept")
    (small.folder / "kept/README.md").write_text("My notes")
    assert "README.md, which Laybench did not write or which was edited" in small.run(
        "export", "--out", "kept", ok=False
    )
    assert (small.folder / "kept/README.md").read_text() == "My notes"
