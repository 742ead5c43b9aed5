"""The geometry of a report's chart, which is plain SVG so that it needs no script."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gymdeck.messages.comparison import Curves

WIDTH, HEIGHT = 900, 340
LEFT, RIGHT, TOP, BOTTOM = 60, 876, 12, 296

Line = Sequence[float | None]


@dataclass(frozen=True)
class Shape:
    band: str
    solid: str
    dashed: str
    """Where some of the group's runs have no value."""


@dataclass(frozen=True)
class Drawing:
    curves: Curves
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    shapes: list[Shape]


def draw(curves: Curves) -> Drawing | None:
    lines = [line for band in curves.bands for line in (band.center, band.low, band.high)]
    values = [value for line in lines for value in line if value is not None]
    if not values:
        return None
    margin = (max(values) - min(values)) * 0.04 or abs(values[0]) * 0.04 or 1
    x_at, x_ticks = _scale(curves.x[0], curves.x[-1], LEFT, RIGHT)
    y_at, y_ticks = _scale(min(values) - margin, max(values) + margin, BOTTOM, TOP)

    def points(line: Line) -> list[str]:
        pairs = zip(curves.x, line, strict=True)
        return [f"{x_at(x):.1f},{y_at(y):.1f}" for x, y in pairs if y is not None]

    shapes = [
        Shape(
            band=" ".join(points(band.low) + points(band.high)[::-1]),
            solid=" ".join(
                points(
                    [
                        y if n == band.recorded else None
                        for y, n in zip(band.center, band.n, strict=True)
                    ]
                )
            ),
            dashed=" ".join(points(band.center)),
        )
        for band in curves.bands
    ]
    return Drawing(curves, x_ticks, y_ticks, shapes)


def _scale(
    low: float, high: float, start: int, end: int
) -> tuple[Callable[[float], float], list[tuple[float, str]]]:
    def at(value: float) -> float:
        return start + (value - low) / (high - low) * (end - start)

    power = 10.0 ** math.floor(math.log10((high - low) / 7))
    step = next(each * power for each in (1, 2, 5, 10) if (high - low) / (each * power) <= 7.01)
    ticks = [each * step for each in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return at, [(round(at(tick), 1), f"{tick:,.10g}") for tick in ticks]
