"""Draw the battery's expressions into stimuli/eyes. They are simple drawings, and have not been validated.

Run: python stimuli/source/draw_eyes.py
"""

from pathlib import Path
from typing import NamedTuple


class Look(NamedTuple):
    skin: str
    shade: str
    hair: str
    iris: str
    fringe: str


class Eye(NamedTuple):
    """Heights are above the eye's corners. A brow has those of its inner end, its arch and its outer end."""

    upper: int = 30
    lower: int = -22
    slant: int = 0  # of the upper lid: above 0, it is higher toward the nose
    brow: tuple[int, int, int] = (58, 72, 56)


class Expression(NamedTuple):
    left: Eye
    right: Eye | None = None
    gaze: tuple[int, int] = (0, 0)
    iris: int = 23
    creases: str = ""  # drawn on the right half of the face, and mirrored


LOOKS = [
    Look("#f3c9a5", "#cf9d74", "#6b4423", "#3f86a8", "M0 0h600v90q-30-50-110-62Q260 50 90 26 30 44 0 96z"),
    Look("#a9714b", "#7c4d2e", "#201714", "#57351d", "M0 0h600v70q-20-40-70-46Q300 6 70 24 20 30 0 70z"),
    Look(
        "#dba876", "#b07c4c", "#33241c", "#5d7f43", "M0 0h600v150Q570 50 470 28 360 26 320 8 250 32 130 28 30 50 0 150z"
    ),
    Look("#e8b994", "#bf8c64", "#8a4524", "#7a5230", "M0 0h600v110Q560 30 420 24 200 14 80 34 20 50 0 110z"),
]
SMILE = "M478 176l22-8M480 188l22 4M362 208q56-20 108 4"
FURROW = "M314 108q-5 22 3 40"
WORRY = "M300 52q30 0 62 10M300 68q16 0 30 5"
EXPRESSIONS = {
    "happy": Expression(Eye(35, 7, brow=(64, 86, 60)), gaze=(0, -15), iris=25, creases=SMILE),
    "sad": Expression(Eye(19, -21, 13, (80, 56, 36)), gaze=(0, 8), creases="M372 220q36 10 74-2"),
    "angry": Expression(Eye(20, -17, -14, (16, 44, 66)), iris=20, creases=FURROW),
    "scared": Expression(Eye(43, -27, 7, (96, 76, 62)), iris=14, gaze=(0, -4), creases=WORRY),
    "surprised": Expression(Eye(48, -40, brow=(88, 122, 82)), iris=21, gaze=(0, -4)),
    "sleepy": Expression(
        Eye(-5, -20, brow=(54, 62, 46)), gaze=(0, 12), creases="M366 216q44 22 90 0M380 232q30 10 60 0"
    ),
    "suspicious": Expression(Eye(11, -11, -3, (28, 38, 40)), Eye(14, -11, brow=(40, 60, 52)), gaze=(29, 0)),
    "thinking": Expression(Eye(31, -22, brow=(52, 60, 52)), Eye(35, -22, brow=(66, 92, 68)), gaze=(19, -17), iris=21),
    "playful": Expression(Eye(14, 14, brow=(42, 56, 44)), Eye(35, -12, brow=(68, 94, 66)), gaze=(0, -7), creases=SMILE),
    "calm": Expression(Eye(25, -20), gaze=(0, -1)),
}
EXAMPLES = ["happy", "angry", "surprised"]  # drawn once more, on a face that no scored trial has


def eye(shape: Eye, side: int, expression: Expression, look: Look) -> str:
    """Drawn about its own centre, with the nose toward negative x."""
    upper = -shape.upper * 4 // 3
    lower = -shape.lower * 4 // 3
    slant = shape.slant * 4 // 3
    lid = f"M-60 0C-36 {upper - slant} 36 {upper + slant} 60 0"
    outline = f"{lid}C36 {lower} -36 {lower} -60 0z"
    x = expression.gaze[0] * side
    y = expression.gaze[1]
    radius = expression.iris
    inner, arch, outer = shape.brow
    fold = max(shape.upper, 18) * 4 // 3 + 12
    return f"""<g transform="translate({300 + 110 * side} 180) scale({side} 1)">
<clipPath id="eye{side}"><path d="{outline}"/></clipPath>
<path d="M-54 -14C-32 {-fold - slant} 36 {-fold + slant} 60 -14" stroke="{look.shade}" stroke-width="3"/>
<path d="{outline}" fill="#fff"/>
<g clip-path="url(#eye{side})"><circle cx="{x}" cy="{y}" r="{radius}" fill="{look.iris}"/>
<circle cx="{x}" cy="{y}" r="{radius // 2}" fill="#17120f"/>
<circle cx="{x + 7 * side}" cy="{y - 7}" r="{radius // 5 + 1}" fill="#fff"/></g>
<path d="{outline}" stroke="#2b1d16" stroke-width="2.5"/><path d="{lid}l7 -4" stroke="#2b1d16" stroke-width="6"/>
<path d="M-68 {-inner}Q4 {(inner + outer) // 2 - 2 * arch + 8} 72 {-outer}" stroke="{look.hair}" stroke-width="14"/>
</g>"""


def face(expression: Expression, look: Look) -> str:
    lines = f'd="{expression.creases}M322 214q2 36 18 66" stroke="{look.shade}" stroke-width="3.5"'
    return f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 600 280" width="600" height="280" fill="none" \
stroke-linecap="round" stroke-linejoin="round">
<clipPath id="frame"><rect width="600" height="280" rx="28"/></clipPath><g clip-path="url(#frame)">
<path d="M0 0h600v280H0z" fill="{look.skin}"/><path d="{look.fringe}" fill="{look.hair}"/>
<path {lines}/><path {lines} transform="matrix(-1 0 0 1 600 0)"/>
{eye(expression.left, -1, expression, look)}
{eye(expression.right or expression.left, 1, expression, look)}
</g></svg>
"""


def main() -> None:
    folder = Path(__file__).parents[1] / "eyes"
    folder.mkdir(exist_ok=True)
    for name, expression in EXPRESSIONS.items():
        for number, look in enumerate(LOOKS if name in EXAMPLES else LOOKS[:-1], 1):
            (folder / f"{name}-{number}.svg").write_text(face(expression, look), encoding="utf-8")


if __name__ == "__main__":
    main()
