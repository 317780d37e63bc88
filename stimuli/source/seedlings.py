"""Invent the cases of seedlings.toml, and draw their pictures.

Usage: python stimuli/source/seedlings.py
"""

import csv
from math import exp
from pathlib import Path
from random import Random

FOLDER = Path(__file__).parents[1] / "seedlings"
TRAYS = "ABCDEF"
PER_TRAY = 12
LEAVES = range(2, 7)
COLOURS = {"green": "#3f8f4f", "yellow": "#d1b53a"}


def invent(random: Random, number: int) -> dict[str, object]:
    leaves = random.choice(LEAVES)
    colour = random.choice(["green", "green", "yellow"])
    stem = random.choice(["thin", "thick"])
    bed = random.choice(["open", "sheltered"])
    is_green = colour == "green"
    is_thick = stem == "thick"
    odds = exp(0.5 * (leaves - 4) + 1.2 * is_green + 0.9 * is_thick + 0.7 * (bed == "sheltered") - 1.6)
    return {
        "tag": f"S{number + 1:02}",
        "tray": TRAYS[number // PER_TRAY],
        "bed": bed,
        "height_cm": round(6 + 2 * leaves + random.gauss(0, 2.5)),
        "stem": stem,
        "leaves": leaves,
        "colour": colour,
        "checklist": sum([leaves >= 4, is_green, is_thick]),
        "survived": "yes" if random.random() < odds / (1 + odds) else "no",
    }


def draw(leaves: int, fill: str) -> str:
    top = 122 - 15 * leaves
    blades = "".join(
        f'<path d="M0 0Q18 -26 50 -16Q30 10 0 0Z" transform="translate(140 {top + 15 * n}) scale({(-1) ** n} 1)"/>'
        for n in range(leaves)
    )
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="280" height="180" viewBox="0 0 280 180">'
        '<rect width="280" height="180" fill="#eef4f1"/>'
        f'<path d="M140 132V{top}" stroke="#55703a" stroke-width="4" stroke-linecap="round"/>'
        f'<g fill="{fill}" stroke="#3d5229">{blades}</g>'
        '<path d="M112 138H168L161 172H119Z" fill="#b9663f"/>'
        '<rect x="107" y="128" width="66" height="12" rx="3" fill="#a3552f"/>'
        "</svg>\n"
    )


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    random = Random(1)
    rows = [invent(random, number) for number in range(len(TRAYS) * PER_TRAY)]
    with (FOLDER / "cases.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    for colour, fill in COLOURS.items():
        for leaves in LEAVES:
            (FOLDER / f"{colour}-{leaves}.svg").write_text(draw(leaves, fill), encoding="utf-8")


if __name__ == "__main__":
    main()
