import csv

import matplotlib
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe

from analysis import progress
from analysis.crowds.report import build_report
from analysis.report import Report, Table, new_figure, print_report
from tests.analysis.exports import analysed, invent

AWKWARD = r"=<b>[/red] $\frac$ & 東京"


@pytest.fixture
def report():
    report = Report(title=AWKWARD, subtitle=AWKWARD)
    report.section(AWKWARD)
    report.paragraph(AWKWARD)
    report.note(f"{AWKWARD}\x1b[2J")
    report.table(Table(title=AWKWARD, columns=[AWKWARD] * 2, rows=[[AWKWARD] * 2], footnote=AWKWARD, headline=True))
    report.data("values", pd.DataFrame({"name": [AWKWARD, None], "value": [-1e-7 / 3, float("nan")]}))
    with new_figure(width=3, height=1.5) as figure:
        figure.subplots().set_title(AWKWARD)
    report.figure(figure, name="plot", title=AWKWARD, alt=AWKWARD, caption=AWKWARD)
    return report


@pytest.mark.filterwarnings("error")
def test_users_text_stays_text_in_every_file(report, tmp_path):
    report.write(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "<b>" not in page and "=&lt;b&gt;" in page
    assert r"$\frac$ &amp; 東京" in (tmp_path / "figures/plot.svg").read_text()
    latex = (tmp_path / "tables/b-red-frac.tex").read_text()
    assert latex.count(r"=\textless{}b\textgreater{}{[}/red{]} \$\textbackslash{}frac\$ \& 東京") == 6
    assert [(tmp_path / f"figures/plot.{kind}").read_bytes()[1:4] for kind in ("png", "pdf")] == [b"PNG", b"PDF"]
    rows = list(csv.reader((tmp_path / "values.csv").read_text().splitlines()))
    assert rows == [["name", "value"], [f"'{AWKWARD}", repr(-1e-7 / 3)], ["", ""]]
    assert matplotlib.rcParams["text.parse_math"], "the caller's own settings should be left alone"


def test_users_text_stays_text_in_the_terminal(report, capsys):
    print_report(report)
    printed = capsys.readouterr().out
    assert printed.count(AWKWARD) == 7
    assert "\x1b" not in printed


def test_the_page_is_self_contained_accessible_and_fits_a_phone(browser, tmp_path):
    study = invent().set(simulated=True).keep("condition == 'plain' or block == 1")
    build_report(analysed(study)).write(tmp_path / "results")
    with browser.new_context(viewport={"width": 360, "height": 700}, offline=True) as context:
        page = context.new_page()
        page.set_content((tmp_path / "results/report.html").read_text())
        assert page.locator("figure:visible").count() == 1
        assert page.locator("table:visible").count() == 0
        page.emulate_media(media="print")
        assert page.locator("table:visible").count() == page.locator("table").count() > 10
        page.emulate_media(media="screen")
        page.evaluate("document.querySelectorAll('details').forEach(section => section.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.evaluate("[...document.querySelectorAll('.table')].every(t => t.scrollWidth <= t.clientWidth)")
        scales = page.evaluate("[...document.images].map(image => image.clientWidth / image.naturalWidth)")
        assert min(scales) > 0.8, "text of 9 points, or 12 pixels, should stay near 10 pixels"
        checked = Axe().run(page)
    assert checked.violations_count == 0, checked.generate_report()


def test_a_report_can_be_written_twice_with_the_same_figures(tmp_path):
    report = Report(title="Twice")
    with new_figure() as figure:
        for axes in figure.subplots(ncols=2):
            axes.plot([0, 1], label="A line")
        figure.legend()
    report.figure(figure, name="plot", title="Plot.", alt="Two lines.")
    report.write(tmp_path / "first")
    report.write(tmp_path / "second")
    assert (tmp_path / "first/report.html").read_text() == (tmp_path / "second/report.html").read_text()


def test_a_log_gets_progress_only_when_the_work_is_slow(capsys, monkeypatch):
    assert list(progress.track("ab", "Spelling")) == ["a", "b"]
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    list(progress.track("ab", "Spelling"))
    assert capsys.readouterr() == ("", "Spelling: 1 of 2\nSpelling: 2 of 2\n")
