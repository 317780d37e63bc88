"""Highlights, bars, tables and images inside a study's texts."""

import re
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.studies import SMALL, merged
from webapp.judgments.content import Drawn
from webapp.participants import engine
from webapp.studies.checking import check_study
from webapp.studyfile.assets import Uploads
from webapp.studyfile.markdown import Renderer, Setting, markdown
from webapp.studyfile.texts import Template
from webapp.timeline.screens import Picture, Text, illustrated

TABLE = "id,age,team,score,happened,from_age,from_team\n" + "".join(
    f"c{n},{20 + n},{'Red' if n % 4 < 2 else 'Navy Blue'},{n + 1},{1 - n % 2},{n / 4 - 1},{2 if n == 3 else 0.5}\n"
    for n in range(8)
)
FILES = {"cases.csv": TABLE.encode()} | {
    f"{name}.svg": f'<svg xmlns="http://www.w3.org/2000/svg"><circle r="{len(name)}"/></svg>'.encode()
    for name in ("Red", "Navy Blue", "legend")
}
BARS = "| Fact | Effect |\n|---|--:|\n| Age | {{ from_age | bar }} |\n| Team | {{ from_team | bar }} |"


def checked(trial=None, **changes):
    one_arm = {"conditions": None, "cases": {"groups": None}, "catch": None, "trial": trial or {}}
    return check_study(merged(merged(SMALL, one_arm), changes), Uploads(FILES))


def marked(text, main="", second=""):
    html = Template("{{ text | highlight(main, second) }}").render({"text": text, "main": main, "second": second})
    return Text(html).plain.replace("highlighted in the second colour", "2").replace("highlighted", "1")


@pytest.mark.parametrize(
    ("text", "main", "second", "expected"),
    [
        ("Good, goodly food.", "good", "", "[1: Good], goodly food."),
        ("It was not good, or good.", "good", "not good; bad", "It was [2: not good], or [1: good]."),
        ("(cheap)!? a==b", "(cheap)!; ==", "", "[1: (cheap)!]? a[1: ==]b"),
        ("这家酒店很好。", "很好", "", "这家酒店[1: 很好]。"),
        ("no thanks", "no", "", "[1: no] thanks"),
        ("<b>**x**</b> ==y== {bar 1 0 2} ![a](b) \\", "", "", "<b>**x**</b> ==y== {bar 1 0 2} ![a](b) \\"),
    ],
)
def test_highlights_mark_whole_words_and_leave_a_cell_as_text(text, main, second, expected):
    assert marked(text, main, second) == expected


def test_bars_share_one_scale_over_facts_and_cases_and_read_as_numbers():
    study, _ = checked({"vignette": BARS})
    html = study.content["main"].vignettes[[case.id for case in study.cases].index("c0")]
    bars = re.findall(r'<rect class="(\w+)" x="([\d.]+)%" y="15%" width="([\d.]+)%"', html)
    assert bars == [("down", "25.0", "25.0"), ("up", "50.0", "12.5")]  # -1 and 0.5, where the longest is 2
    assert Text(html).plain == "Fact | Effect\nAge | −1.00\nTeam | +0.50"
    assert "style=" not in html


def test_an_image_in_a_text_is_served_only_while_that_text_is_on_the_screen():
    study, _ = checked(
        {"instructions": "![The key](legend.svg)", "vignette": "{{ age }} ![{{ team }}]({{ team }}.svg)"}
    )
    sitting = engine.begin(study, "main", "1", Random(1))

    def served():
        (picture,) = [block for block in engine.screen(sitting).blocks() if isinstance(block, Picture)]
        assert [digest for digest in study.images if engine.image(sitting, digest)] == [picture.digest]
        return picture.alt, study.images[picture.digest].content

    assert served()[0] == "The key"
    engine.take(sitting, [engine.screen(sitting).response({})])
    for _ in range(4):
        team, content = served()
        assert f'r="{len(team)}"'.encode() in content
        engine.take(sitting, [engine.screen(sitting).response({"answer": ["yes"]})])


@pytest.mark.parametrize(
    ("key", "text", "remedy"),
    [
        ("vignette", "Aged <mark>{{ age }}</mark>", "Write ==words== to highlight"),
        ("vignette", '<img src="{{ team }}.svg">', "Write ![description](file.png)"),
        ("vignette", "![]({{ team }}.svg)", "Describe the image"),
        ("vignette", "![A](https://example.org/a.png)", "Save the image beside the study"),
        ("vignette", "![A](gone.png)", "There is no image gone.png"),
        ("vignette", "Aged ** {{ age }} **", "no space just inside"),
        ("vignette", "==Aged {{ age }}", "on both sides"),
        ("vignette", "| Age | {{ age }} |\n| Team | {{ team }} |", "needs a heading row"),
        ("vignette", "{{ team | highlight('Red') | upper }}", "must be the last step"),
        ("vignette", "{{ age | bar(0, 10) }}", "Widen the scale"),
        ("vignette", "{{ (age - 3) | bar }}", "Give both ends"),
        ("vignette", "{{ 'tall and green' | highlight('tall, green') }}", "Write semicolons"),
        ("instructions", "One<br>two", "an empty line"),
        ("question", "{{ age | bar }}?", "Move that to the vignette"),
    ],
)
def test_markup_that_would_not_render_is_refused_with_its_place_and_remedy(key, text, remedy):
    (problem,) = checked({key: text}).problems
    assert problem.place == f"trial.{key}"
    assert remedy in problem.message


@pytest.mark.parametrize(
    ("changes", "place"),
    [
        ({"consent": "Please <b>agree</b>."}, "consent"),
        ({"debrief": "![A chart](legend.svg)"}, "debrief"),
        ({"trial": {"question": "Will it **happen**?"}}, "trial.question"),
        ({"catch": [{"text": "Aged {{ age }}", "question": "Well?", "answer": "no"}]}, "catch[1].text"),
        ({"survey": [{"name": "a", "text": "Well?", "options": ["A", "<i>B</i>"]}]}, "survey[1].options"),
        ({"words": {"advice_title": "==Advice=="}}, "words.advice_title"),
    ],
)
def test_markup_is_refused_wherever_people_would_see_it_as_typed(changes, place):
    assert [problem.place for problem in checked(**changes).problems] == [place]


def test_an_attribute_can_choose_an_image_in_a_text():
    study, _ = checked({"vignette": "![Team {{ shirt }}]({{ shirt }}.svg)"}, attributes={"shirt": ["Red", "Navy Blue"]})
    for level, name in enumerate(["Red", "Navy Blue"]):
        picture = illustrated(study.part("main").shown(Drawn(0, levels=(level,))).vignette)[1]
        assert picture.alt == f"Team {name}"
        assert f'r="{len(name)}"'.encode() in study.images[picture.digest].content


def test_a_bar_of_an_attribute_needs_a_scale_or_it_would_always_be_full():
    (problem,) = checked({"vignette": "{{ sure | bar }}"}, attributes={"sure": [60, 90]}).problems
    assert "Give both ends" in problem.message


def test_only_a_study_with_figures_needs_their_styles():
    assert checked({"vignette": BARS}).study.has_figures
    assert not checked().study.has_figures


def test_signs_that_are_not_markup_pass():
    study, problems = checked({"vignette": r"{{ age }} < 30 and 5 * 3 == 15, \<b> or `<b>`, a | b, ______"})
    assert problems == []
    assert Text(study.content["main"].vignettes[0]).plain.endswith("< 30 and 5 * 3 == 15, <b> or <b>, a | b, ______")


LINES = ["", "", "Words", "More *words*", "  indented", "- item", "1. item", "> quote", "# Title", "---", "```", "[a]"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*LINES, "[a]: https://example.org", "\na | b\n--|--\n1 | 2"]), max_size=12))
def test_a_text_rendered_paragraph_by_paragraph_is_the_same_as_when_whole(lines):
    text = "\n".join(lines)
    assert Renderer(Setting())(text) == markdown(text)
