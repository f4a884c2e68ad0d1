"""How well stated confidence matches the share of right answers: as figures, and as a plot."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import cycle
from statistics import fmean
from typing import NamedTuple

from oracle.crossstack.ratios import wilson

# Narrow near 1, where most answers lie: one wide bin would let their errors cancel.
_BIN_EDGES = (0.5, 0.7, 0.85, 0.925, 0.96, 0.98)
_COLOURS = ("#999999", "#0072b2", "#d55e00")
_LEFT, _TOP, _SIDE = 56, 16, 320


class Forecast(NamedTuple):
    confidence: float
    right: bool


class Bin(NamedTuple):
    confidence: float
    right: int
    size: int


def bins(forecasts: Sequence[Forecast]) -> list[Bin]:
    members = defaultdict(list)
    for forecast in sorted(forecasts):
        members[bisect_right(_BIN_EDGES, forecast.confidence)].append(forecast)
    return [
        Bin(fmean(one.confidence for one in some), sum(one.right for one in some), len(some))
        for some in members.values()
    ]


def calibration_error(forecasts: Sequence[Forecast]) -> float:
    """The gap between a bin's mean confidence and its share of right answers, averaged over answers."""
    return sum(abs(one.confidence * one.size - one.right) for one in bins(forecasts)) / len(forecasts)


def brier_score(forecasts: Sequence[Forecast]) -> float:
    return fmean((one.confidence - one.right) ** 2 for one in forecasts)


def plot(series: Mapping[str, Sequence[Forecast]]) -> str:
    """An SVG with a dot for each bin. Larger dots hold more answers, and the bars are 95% Wilson intervals."""
    binned = {name: bins(forecasts) for name, forecasts in series.items()}
    is_high = all(min(one.confidence, one.right / one.size) >= 0.5 for some in binned.values() for one in some)
    low = 0.5 if is_high else 0.0

    def x(value: float) -> float:
        return round(_LEFT + _SIDE * (value - low) / (1 - low), 1)

    def y(value: float) -> float:
        return round(_TOP + _SIDE * (1 - max(value, low)) / (1 - low), 1)

    middle = (low + 1) / 2
    shapes = ['<rect width="400" height="384" fill="white"/>']
    for tick in (low + (1 - low) * step / 5 for step in range(6)):
        shapes += [
            f'<path d="M{x(tick)} {y(low)}V{y(1)}M{x(low)} {y(tick)}H{x(1)}" stroke="#e5e5e5"/>',
            f'<text x="{x(tick)}" y="{y(low) + 16}" text-anchor="middle">{tick:.1f}</text>',
            f'<text x="{_LEFT - 6}" y="{y(tick) + 4}" text-anchor="end">{tick:.1f}</text>',
        ]
    shapes += [
        f'<path d="M{x(low)} {y(low)}L{x(1)} {y(1)}" stroke="black" stroke-dasharray="4"/>',
        f'<text x="{x(middle)}" y="{y(low) + 36}" text-anchor="middle">stated confidence</text>',
        f'<text transform="translate(18 {y(middle)}) rotate(-90)" text-anchor="middle">share that is right</text>',
    ]
    for row, ((name, some), colour) in enumerate(zip(binned.items(), cycle(_COLOURS))):
        shapes.append(f'<text x="{_LEFT + 8}" y="{_TOP + 18 + 16 * row}" fill="{colour}">&#9679; {name}</text>')
        for one in some:
            least, most = wilson(one.right, one.size) or (0, 1)
            centre = f'cx="{x(one.confidence)}" cy="{y(one.right / one.size)}"'
            shapes += [
                f'<path d="M{x(one.confidence)} {y(least)}V{y(most)}" stroke="{colour}" opacity="0.5"/>',
                f'<circle {centre} r="{1 + one.size ** (1 / 3):.1f}" fill="{colour}" opacity="0.75"/>',
            ]
    root = '<svg xmlns="http://www.w3.org/2000/svg" width="400" height="384" font-family="sans-serif" font-size="12">'
    return "\n".join([root, "<title>Reliability of Seamline's confidence</title>", *shapes, "</svg>\n"])
