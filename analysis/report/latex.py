"""A table as LaTeX, for booktabs."""

import re
from collections.abc import Sequence

from analysis.report.parts import Table

ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", '"': r"\textquotedbl{}"},
    **{"–": r"\textendash{}", "−": "$-$", "±": r"$\pm$", "×": r"$\times$", "≥": r"$\geq$", "≤": r"$\leq$", "′": "$'$"},
    **{"β": r"$\beta$", "α": r"$\alpha$", "χ": r"$\chi$", "Δ": r"$\Delta$", "²": "$^2$", "→": r"$\to$"},
    **{"†": r"\dag{}", "“": "``", "”": "''", "’": "'"},
    **dict.fromkeys(map(chr, [*range(32), 127]), " "),
}
NUMBERED = re.compile(r"(Table \w+)\. ")
MINUS = re.compile(r"(?<![\w-])-(?=\d)")


def escape(text: str) -> str:
    r"""
    >>> print(escape("50% of a_b < -1"))
    50\% of a\_b \textless{} $-$1
    """
    return MINUS.sub("−", text).translate(str.maketrans(ESCAPES)).replace("--", "-{}-")


def file_stem(table: Table) -> str:
    """
    >>> [file_stem(Table(title=title, columns=[], rows=[])) for title in ("Table 2. Rates", "../Who took part?")]
    ['table-2', 'who-took-part']
    """
    numbered = NUMBERED.match(table.title)
    return "-".join(re.findall(r"[a-z0-9]+", (numbered[1] if numbered else table.title).lower()))[:60] or "table"


def to_latex(table: Table, *, warning: str = "") -> str:
    """A float that shrinks to the page's width if it must. LaTeX numbers it, so the title's number is dropped."""
    numbered = NUMBERED.match(table.title)
    caption = " ".join(filter(None, [table.title[numbered.end() if numbered else 0 :], warning]))
    lines = [
        r"% Needs \usepackage[T1]{fontenc} and \usepackage{booktabs,graphicx}.",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{escape(caption)}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{'l' * table.labels}{'r' * (len(table.columns) - table.labels)}}}",
        r"\toprule",
        _row(table.columns),
        r"\midrule",
        *map(_row, table.rows),
        r"\bottomrule",
        r"\end{tabular}}",
        *([rf"\par\smallskip{{\footnotesize\raggedright {escape(table.footnote)}\par}}"] if table.footnote else []),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _row(cells: Sequence[str]) -> str:
    return " & ".join(map(escape, cells)) + r" \\"
