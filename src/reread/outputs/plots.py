"""Line plots as SVG, which needs no script and no font, and stays sharp in a report or a folder."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from reread.outputs.templates import render

Points = Sequence[tuple[float, float]]

_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 364, 34, 224  # of the axes, in a panel
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7")  # Okabe and Ito's, for colour-blind readers


@dataclass(frozen=True)
class Panel:
    title: str
    x_label: str
    lines: Mapping[str, Points]
    guides: Mapping[str, Points] = field(default_factory=dict)  # dashed, and without dots
    in_view: Sequence[float] = ()  # values that the upright axis has to reach


def plot(panels: Sequence[Panel], columns: int = 2) -> str:
    columns = min(columns, len(panels))
    return render(
        "plot.svg", panels=list(map(_placed, panels)), columns=columns, rows=-(-len(panels) // columns)
    )


def learning_curves(stages: Sequence[Mapping[str, Any]]) -> str:
    """The loss and the dev score of each stage, with a line for each member."""
    panels = []
    for name in dict.fromkeys(stage["stage"] for stage in stages):
        own = {f"member {stage['member']}": stage["curve"] for stage in stages if stage["stage"] == name}
        metric = next(iter(own.values()))["metric"]
        for key, title in (("loss", "training loss"), ("dev", f"dev {metric}")):
            if lines := {member: curve[key] for member, curve in own.items() if curve[key]}:
                panels.append(Panel(f"{name}: {title}", "steps", lines))
    return plot(panels)


def _placed(panel: Panel) -> dict[str, Any]:
    every = {**panel.lines, **panel.guides}
    across, up = zip(*(point for own in every.values() for point in own), strict=True)
    xs, ys = _ticks(across), _ticks([*up, *panel.in_view])

    def x(value: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * (value - xs[0]) / (xs[-1] - xs[0]), 1)

    def y(value: float) -> float:
        return round(_BOTTOM + (_TOP - _BOTTOM) * (value - ys[0]) / (ys[-1] - ys[0]), 1)

    lines = [
        {"name": name, "points": [(x(a), y(b)) for a, b in points], "is_guide": name in panel.guides}
        | {"colour": _COLOURS[number % len(_COLOURS)]}
        for number, (name, points) in enumerate(every.items())
    ]
    ticks = {"xs": [(x(tick), f"{tick:,g}") for tick in xs], "ys": [(y(tick), f"{tick:,g}") for tick in ys]}
    return {"title": panel.title, "x_label": panel.x_label, "lines": lines, **ticks}


def _ticks(values: Sequence[float]) -> list[float]:
    """Round numbers that span the values."""
    low, high = min(values), max(values)
    if math.isclose(low, high):
        low, high = low - (abs(low) or 1) / 10, high + (abs(high) or 1) / 10
    unit = 10 ** math.floor(math.log10((high - low) / 5))
    step = next(unit * times for times in (1, 2, 5, 10) if (high - low) / (unit * times) <= 7)
    return [
        round(n * step, 10) for n in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)
    ]
