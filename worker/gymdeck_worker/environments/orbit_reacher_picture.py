"""OrbitReacher's picture: a perspective sketch, drawn without OpenGL."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from gymdeck_worker.environments.orbit_reacher import ORBIT_HEIGHT, ORBIT_RADIUS, REACH

Point = NDArray[np.float64]
Colour = tuple[int, int, int]

SMOOTHING = 2
"""Drawn this much larger and then shrunk, because Pillow's shapes have hard edges."""
WIDTH, HEIGHT = 480 * SMOOTHING, 360 * SMOOTHING
FLOOR = -14.5
LOOK_AT = np.array([0, -3.0, 0])
DISTANCE = 70
PIXELS_PER_UNIT = 10.7 * SMOOTHING

STEEL, SHOULDER, HAND = (203, 213, 225), (120, 135, 160), (96, 165, 250)
WAITING, TOUCHED = (251, 191, 36), (52, 211, 153)

_YAW, _PITCH = math.radians(25), math.radians(20)
_RIGHT = np.array([math.cos(_YAW), 0, -math.sin(_YAW)])
_BACK = np.array([math.sin(_YAW), math.tan(_PITCH), math.cos(_YAW)]) * math.cos(_PITCH)
_VIEW = np.stack([_RIGHT, np.cross(_BACK, _RIGHT), _BACK], axis=1)


def draw(
    elbow: Point, hand: Point, angle: float, speed: float, touching: bool
) -> NDArray[np.uint8]:
    picture = _stage().copy()
    pen = ImageDraw.Draw(picture, "RGBA")
    shoulder, goal = np.zeros(3), _circle(np.array([angle]), ORBIT_RADIUS, ORBIT_HEIGHT)[0]
    colour = TOUCHED if touching else WAITING

    shadow = np.stack([shoulder, elbow, hand]) * [1, 0, 1] + [0, FLOOR, 0]
    pen.polygon(_flat(_ring(REACH, FLOOR) + goal * [1, 0, 1]), (*colour, 28))
    pen.line(_flat(shadow), (12, 17, 30), 5 * SMOOTHING, joint="curve")
    pen.polygon(_flat(_ring(1.1, 0) + shadow[2]), (12, 17, 30))

    behind = angle - speed * np.linspace(0, 1.3, 25)
    trail = _flat(_circle(behind, ORBIT_RADIUS, ORBIT_HEIGHT))
    for index in range(len(trail) - 1):
        pen.line(trail[index : index + 2], (*colour, 200 - 8 * index), 2 * SMOOTHING)

    # Far parts first, so that near ones cover them.
    parts = [
        (shoulder, shoulder, 0.95, SHOULDER),
        (elbow * 0.12, elbow * 0.92, 0.5, STEEL),
        (elbow, elbow, 0.75, SHOULDER),
        (elbow + (hand - elbow) * 0.1, elbow + (hand - elbow) * 0.85, 0.5, STEEL),
        (hand, hand, 1.0, HAND),
    ]
    for start, end, radius, paint in sorted(parts, key=lambda part: (part[0] + part[1]) @ _BACK):
        if start is end:
            _paste_ball(picture, start, radius, paint, glassy=False)
        else:
            _draw_rod(pen, start, end, radius, paint)
    # The goal is as large as the hand's touch is paid: its reach less the hand's radius.
    _paste_ball(picture, goal, REACH - 1, colour, glassy=True)
    return np.array(picture.reduce(SMOOTHING))


def _project(points: Point) -> Point:
    """For each point its pixel column and row, and how many pixels a unit covers there."""
    right, up, near = ((points - LOOK_AT) @ _VIEW).T
    scale = PIXELS_PER_UNIT * DISTANCE / (DISTANCE - near)
    return np.array([WIDTH / 2 + right * scale, HEIGHT / 2 - up * scale, scale]).T


def _flat(points: Point) -> list[tuple[float, float]]:
    return [(x, y) for x, y, _ in _project(points).tolist()]


def _circle(angles: Point, radius: float, height: float) -> Point:
    heights = np.full_like(angles, height)
    return np.array([radius * np.sin(angles), heights, radius * np.cos(angles)]).T


def _ring(radius: float, height: float) -> Point:
    return _circle(np.linspace(0, math.tau, 97), radius, height)


@cache
def _stage() -> Image.Image:
    rows, columns = np.ogrid[:HEIGHT, :WIDTH]
    glow = np.exp(
        -(((rows - HEIGHT * 0.5) ** 2 + (columns - WIDTH / 2) ** 2) / (0.45 * WIDTH) ** 2)
    )
    stage = Image.fromarray(([11, 16, 30] + glow[..., None] * [20, 27, 38]).astype(np.uint8))
    pen = ImageDraw.Draw(stage, "RGBA")
    pen.polygon(_flat(_ring(11, FLOOR)), (148, 163, 184, 26))
    for radius in (3, ORBIT_RADIUS, 11):
        pen.line(_flat(_ring(radius, FLOOR)), (148, 163, 184, 44), SMOOTHING)
    for inner, outer in zip(_ring(3, FLOOR)[:-1:8], _ring(11, FLOOR)[:-1:8], strict=True):
        pen.line(_flat(np.stack([inner, outer])), (148, 163, 184, 26), SMOOTHING)
    pen.line(_flat(_ring(ORBIT_RADIUS, ORBIT_HEIGHT)), (148, 163, 184, 90), SMOOTHING)
    return stage


def _draw_rod(
    pen: ImageDraw.ImageDraw, start: Point, end: Point, radius: float, colour: Colour
) -> None:
    """Ever narrower and brighter strokes, shifted towards the light, read as a cylinder."""
    ends = _project(np.stack([start, end])).tolist()
    thickness = radius * (ends[0][2] + ends[1][2]) / 2
    for share, light in [(1, 0.5), (0.8, 0.68), (0.58, 0.85), (0.3, 1.05)]:
        half, shift = thickness * share, thickness * (1 - share) * 0.45
        paint = tuple(round(channel * light) for channel in colour)
        points = [(x - shift, y - shift) for x, y, _ in ends]
        pen.line(points, paint, round(2 * half))
        for x, y in points:
            pen.ellipse((x - half, y - half, x + half, y + half), paint)


def _paste_ball(
    picture: Image.Image, centre: Point, radius: float, colour: Colour, *, glassy: bool
) -> None:
    x, y, scale = _project(centre).tolist()
    size = round(2 * radius * scale)
    ball = _ball(size, colour, glassy)
    picture.paste(ball, (round(x - size / 2), round(y - size / 2)), ball)


@cache
def _ball(size: int, colour: Colour, glassy: bool) -> Image.Image:
    """A sphere lit from the upper left. A glassy one is clear in the middle."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, size)] * 2)
    inside = x * x + y * y <= 1
    z = np.sqrt(np.maximum(1 - x * x - y * y, 0))
    lit = np.clip(-0.42 * x - 0.54 * y + 0.73 * z, 0, 1)
    shade = 0.85 + 0.15 * lit if glassy else 0.35 + 0.7 * lit
    paint = shade[..., None] * colour + 110 * lit[..., None] ** 40
    opacity = 0.16 + 0.7 * (1 - z) ** 2 + 0.35 * lit**40 if glassy else 1
    pixels = np.dstack([paint, 255 * opacity * inside])
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
