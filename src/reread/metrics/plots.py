"""Line plots as SVG, which needs no script and no font, and stays sharp in a report or a folder."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field

from reread.core.files import Fields

Points = Sequence[tuple[float, float]]

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "reread",  # the same plot gives the same bytes
    "text.parse_math": False,  # a $ in a stage's name is text
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e3e3e3",
}
_IN_THE_DARK = "@media (prefers-color-scheme: dark) {#figure_1 {filter: invert(0.9) hue-rotate(180deg)}}"


@dataclass(frozen=True)
class Panel:
    title: str
    x_label: str
    lines: dict[str, Points]
    guides: dict[str, Points] = field(default_factory=dict)  # dashed, and without dots
    in_view: Sequence[float] = ()  # values that the upright axis has to reach


def plot(panels: Sequence[Panel], columns: int = 2) -> str:
    import matplotlib.style
    from matplotlib.figure import Figure

    columns = min(columns, len(panels))
    rows, svg = -(-len(panels) // columns), io.StringIO()
    with matplotlib.style.context(["default", "seaborn-v0_8-colorblind", _STYLE]):
        figure = Figure((4.2 * columns, 3.2 * rows), layout="constrained")
        for number, panel in enumerate(panels, 1):
            axes = figure.add_subplot(rows, columns, number, title=panel.title, xlabel=panel.x_label)
            for name, points in (panel.lines | panel.guides).items():
                style = "--" if name in panel.guides else ".-" if len(points) < 20 else "-"
                axes.plot(*zip(*points, strict=True), style, label=name)
            axes.update_datalim([(0, value) for value in panel.in_view], updatex=False)
            if 1 < len(axes.lines) <= 4:
                axes.legend(frameon=False)
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue().rstrip().replace("</style>", f"{_IN_THE_DARK}</style>", 1)


def learning_curves(stages: Sequence[Fields]) -> str:
    """The loss and the dev score of each stage, with a line for each member."""
    panels = []
    for name in dict.fromkeys(stage["stage"] for stage in stages):
        own = {f"member {stage['member']}": stage["curve"] for stage in stages if stage["stage"] == name}
        metric = next(iter(own.values()))["metric"]
        for key, title in (("loss", "training loss"), ("dev", f"dev {metric}")):
            if lines := {member: curve[key] for member, curve in own.items() if curve[key]}:
                panels.append(Panel(f"{name}: {title}", "steps", lines))
    return plot(panels)
