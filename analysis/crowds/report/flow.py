"""The diagram of participants from consent to analysis."""

from collections.abc import Mapping

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from analysis.report import new_figure
from analysis.report.figures import COLUMN, INK, wrap

ARMS_PER_ROW = 2
LINE = 0.17  # inches, as are the next three
PAD = 0.07
GAP = 0.24
WIDTH = COLUMN

Arm = tuple[int, Mapping[str, int]]  # how many took part, and how many were left out for each reason


def flow_diagram(arms: Mapping[str, Arm]) -> Figure:
    columns = min(len(arms), ARMS_PER_ROW)
    width = min(WIDTH / columns, 2.9)
    with new_figure(width=WIDTH) as figure:
        axes = figure.subplots()
        top = _box(axes, WIDTH / 2, 0, 2.2, f"Took part: {sum(total for total, _ in arms.values()):,}")
        trunk = top  # it runs down between the middle columns to any further row
        for start in range(0, len(arms), columns):
            row = list(arms.items())[start : start + columns]
            centres = [WIDTH / 2 + (index - (len(row) - 1) / 2) * width for index in range(len(row))]
            axes.plot([WIDTH / 2] * 2, [trunk, top + GAP / 2], color=INK, linewidth=0.7)
            axes.plot([centres[0], centres[-1]], [top + GAP / 2] * 2, color=INK, linewidth=0.7)
            top += GAP / 2
            for stage in zip(*(_stages(name, *arm, round(width * 13)) for name, arm in row), strict=True):
                lines = max(text.count("\n") + 1 for text in stage)
                for centre, text in zip(centres, stage, strict=True):
                    arrow = {"arrowstyle": "-|>", "color": INK, "linewidth": 0.7, "shrinkA": 0, "shrinkB": 0}
                    axes.annotate("", (centre, top + GAP), (centre, top), arrowprops=arrow)
                    bottom = _box(axes, centre, top + GAP, width - 0.12, text, lines)
                top = bottom
            top += GAP / 2
        axes.set(xlim=(0, WIDTH), ylim=(top, -0.03))
        axes.set_axis_off()
        figure.set_figheight(top + 0.3)
    return figure


def _stages(name: str, total: int, lost: Mapping[str, int], letters: int) -> list[str]:
    reasons = "\n".join(wrap(f"{reason}: {number:,}", letters) for reason, number in lost.items())
    return [wrap(f"{name}: {total:,}", letters), reasons or "Left out: 0", f"Analysed: {total - sum(lost.values()):,}"]


def _box(axes: Axes, centre: float, top: float, width: float, text: str, lines: int = 1) -> float:
    height = lines * LINE + 2 * PAD
    axes.add_patch(
        Rectangle((centre - width / 2, top), width, height, facecolor="#f0f6fa", edgecolor=INK, linewidth=0.7)
    )
    axes.text(centre, top + height / 2, text, ha="center", va="center_baseline" if "\n" not in text else "center")
    return top + height
