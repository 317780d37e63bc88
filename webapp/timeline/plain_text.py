"""A screen's HTML as plain text, for `check` and for a language model."""

from html.parser import HTMLParser

_LINES = {"p", "li", "tr", "br", "pre", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"}


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines = [""]
        self._cells = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _LINES and self.lines[-1].strip() != "*":
            self.lines.append("* " if tag == "li" else "")
            self._cells = 0
        elif tag in ("td", "th"):
            self.lines[-1] += " | " if self._cells else ""
            self._cells += 1
        elif tag == "img":
            self.lines[-1] += f"[Image: {dict(attrs).get('alt')}]"

    def handle_endtag(self, tag: str) -> None:
        if tag in _LINES:
            self.lines.append("")

    def handle_data(self, data: str) -> None:
        self.lines[-1] += data


def plain_lines(html: str) -> list[str]:
    reader = _Reader()
    reader.feed(html)
    reader.close()
    return [" ".join(line.split()) for line in reader.lines if line.strip()]
