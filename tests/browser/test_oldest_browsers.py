"""Nothing that a participant's page needs may be newer than Safari 15, Chrome 90 or Firefox 90."""

import re

from webapp.paths import STATIC

NEWER = re.compile(
    r"AbortSignal\.(timeout|any)|\.(requestSubmit|at|findLast|findLastIndex|toSorted|toReversed|showModal)\("
    r"|Object\.(hasOwn|groupBy)|structuredClone|withResolvers|\.inert\b|\.aria[A-Z]\w+"
    r"|:dir\(|@container|@layer|color-mix\(|\d(cq(w|h|i|b|min|max)|[dsl]v[wh])\b"
)


def test_no_script_or_style_uses_a_newer_feature():
    files = [file for file in STATIC.rglob("*") if file.suffix in (".js", ".css") and "dashboard" not in str(file)]
    found = {(file.name, use[0]) for file in files for use in NEWER.finditer(file.read_text(encoding="utf-8"))}
    assert len(files) > 10
    assert found == set()
