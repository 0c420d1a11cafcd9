"""Line plots as SVG, which needs no script and no font, and stays sharp in a report or a folder."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from reread.core.files import Fields

Points = Sequence[tuple[float, float]]

# A panel's size, and the edges of its axes, in pixels.
_WIDTH = 400
_HEIGHT = 300
_LEFT = 52
_RIGHT = 384
_TOP = 50
_BOTTOM = 256
_COLOURS = ("#0072b2", "#009e73", "#d55e00", "#cc79a7", "#e69f00", "#56b4e9")  # safe for the colour-blind
_MOST_DOTS = 20  # a line with more points has none
_MOST_NAMED = 4  # lines in a legend


@dataclass(frozen=True)
class Panel:
    title: str
    x_label: str
    lines: dict[str, Points]
    guides: dict[str, Points] = field(default_factory=dict)  # dashed, and without dots
    in_view: Sequence[float] = ()  # values that the upright axis has to reach


class _Axis:
    """A range of values that ends on round numbers, laid over a range of pixels."""

    def __init__(self, values: Sequence[float], first_pixel: int, last_pixel: int) -> None:
        low = min(values, default=0)
        high = max(values, default=1)
        rough_step = (high - low or abs(high) or 1) / 5
        magnitude = 10 ** math.floor(math.log10(rough_step))
        step = next(magnitude * factor for factor in (1, 2, 5, 10) if magnitude * factor >= rough_step)
        first = math.floor(round(low / step, 9))
        last = math.ceil(round(high / step, 9))
        self._ticks = [step * number for number in range(first, max(last, first + 1) + 1)]
        self._first_pixel = first_pixel
        self._scale = (last_pixel - first_pixel) / (self._ticks[-1] - self._ticks[0])

    def pixel(self, value: float) -> float:
        return round(self._first_pixel + (value - self._ticks[0]) * self._scale, 1)

    def ticks(self) -> list[tuple[float, str]]:
        return [(self.pixel(value), f"{value:,.10g}") for value in self._ticks]


class _Line(NamedTuple):
    name: str
    colour: str
    pixels: Points
    is_dashed: bool
    has_dots: bool


def plot(panels: Sequence[Panel], columns: int = 2) -> str:
    import jinja2

    columns = max(1, min(columns, len(panels)))
    template = Path(__file__).with_name("plot.svg").read_text(encoding="utf-8")
    drawn = [
        _laid_out(panel) | {"x": number % columns * _WIDTH, "y": number // columns * _HEIGHT}
        for number, panel in enumerate(panels)
    ]
    return jinja2.Template(template, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(
        panels=drawn,
        width=columns * _WIDTH,
        height=math.ceil(len(panels) / columns) * _HEIGHT,
        left=_LEFT,
        right=_RIGHT,
        top=_TOP,
        bottom=_BOTTOM,
    )


def learning_curves(stages: Sequence[Fields]) -> str:
    """The loss and the dev score of each stage, with a line for each member."""
    panels = []
    for name in dict.fromkeys(stage["stage"] for stage in stages):
        curves = {f"member {stage['member']}": stage["curve"] for stage in stages if stage["stage"] == name}
        metric = next(iter(curves.values()))["metric"]
        for key, title in (("loss", "training loss"), ("dev", f"dev {metric}")):
            if lines := {member: curve[key] for member, curve in curves.items() if curve[key]}:
                panels.append(Panel(f"{name}: {title}", "steps", lines))
    return plot(panels)


def _laid_out(panel: Panel) -> dict[str, object]:
    series = {
        name: [(x, y) for x, y in points if math.isfinite(y)]
        for name, points in (panel.lines | panel.guides).items()
    }
    every_point = [point for points in series.values() for point in points]
    across = _Axis([x for x, _ in every_point], _LEFT, _RIGHT)
    upright = _Axis([*(y for _, y in every_point), *panel.in_view], _BOTTOM, _TOP)
    lines = []
    for (name, points), colour in zip(series.items(), cycle(_COLOURS)):
        pixels = [(across.pixel(x), upright.pixel(y)) for x, y in points]
        is_guide = name in panel.guides
        lines.append(_Line(name, colour, pixels, is_guide, not is_guide and len(points) < _MOST_DOTS))
    return {
        "title": panel.title,
        "x_label": panel.x_label,
        "x_ticks": across.ticks(),
        "y_ticks": upright.ticks(),
        "lines": lines,
        "legend": lines if 1 < len(lines) <= _MOST_NAMED else [],
    }
