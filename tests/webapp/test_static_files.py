"""Scripts and styles travel compressed, to browsers that ask for that."""

import gzip

import pytest

from webapp import paths

ZIPPED = {"Accept-Encoding": "gzip, br"}


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


@pytest.mark.parametrize("name", ["trials.js", "style.css"])
def test_a_file_is_the_same_with_and_without_compression(site, name):
    content = (paths.STATIC / name).read_bytes()
    with site.client().get(f"/static/{name}") as plain:
        assert plain.data == content
    with site.client().get(f"/static/{name}", headers=ZIPPED) as zipped:
        assert gzip.decompress(zipped.data) == content
        assert zipped.content_length == len(zipped.data)
        assert "Accept-Encoding" in zipped.vary
    with site.client().get(f"/static/{name}", headers=ZIPPED | {"If-None-Match": zipped.headers["ETag"]}) as again:
        assert again.status_code == 304
