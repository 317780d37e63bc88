"""Nothing that a participant's page needs may be newer than Safari 15, Chrome 90 or Firefox 90."""

import re

from webapp.paths import STATIC

RESEARCHERS_OWN = ("dashboard", "editor")
NEWER = re.compile(
    r"AbortSignal\.(timeout|any)|\.(requestSubmit|at|findLast|findLastIndex|toSorted|toReversed|showModal)\("
    r"|Object\.(hasOwn|groupBy)|structuredClone|withResolvers|\.inert\b|\.aria[A-Z]\w+"
    r"|:dir\(|@container|@layer|color-mix\(|\d(cq(w|h|i|b|min|max)|[dsl]v[wh])\b"
)


def test_no_script_or_style_uses_a_newer_feature():
    files = [file for file in STATIC.rglob("*") if file.suffix in (".js", ".css")]
    files = [file for file in files if not str(file.relative_to(STATIC)).startswith(RESEARCHERS_OWN)]
    lines = [line for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    assert len(files) > 10
    assert [line for line in lines if NEWER.search(line) and "@supports" not in line] == []
