"""Action repeat for CarRacing, which spends nearly all of a step on drawing its observation."""

import math
import sys
from copy import copy
from typing import Any, SupportsFloat

import gymnasium
from gymnasium.wrappers import RepeatAction

# A patch of grass measures 24 across, and the window's far corners lie 781 pixels from the car.
_WIDEST_TILE = 30
_FARTHEST_PIXEL = 800


def shows_its_own_frames(env: gymnasium.Env[Any, Any]) -> bool:
    """Whether this is Gymnasium's CarRacing, and no wrapper has yet looked at its frames."""
    module = sys.modules.get("gymnasium.envs.box2d.car_racing")
    bare = env.unwrapped
    is_car = module is not None and type(bare) is module.CarRacing
    return is_car and env.observation_space is bare.observation_space


class RepeatUnseen(RepeatAction):
    """Gives the same bytes as `RepeatAction`, but draws only the frame that is seen."""

    def __init__(self, env: gymnasium.Env[Any, Any], frames: int) -> None:
        super().__init__(env, frames)
        # A second repeat around this one must not skip the drawing as well.
        self.observation_space = copy(env.observation_space)

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        car: Any = self.unwrapped
        shown: list[float] = []
        # The frame shows the return as it stood before its own step was paid for.
        car._render = lambda mode: shown.append(car.reward)
        try:
            _, reward, terminated, truncated, info = super().step(action)
        finally:
            del car._render
        car.reward, paid = shown[-1], car.reward
        car.state, car.reward = _draw_what_is_near(car), paid
        return car.state, reward, terminated, truncated, info


def _draw_what_is_near(car: Any) -> Any:
    """Gymnasium projects every tile of the world, and only then drops those off the screen."""
    paint, centre = car._draw_colored_polygon, tuple(car.car.hull.position)

    def paint_if_near(
        surface: Any, corners: Any, colour: Any, zoom: float, *view: Any, clip: bool = True
    ) -> None:
        if not clip or (math.dist(corners[0], centre) - _WIDEST_TILE) * zoom < _FARTHEST_PIXEL:
            paint(surface, corners, colour, zoom, *view, clip=clip)

    car._draw_colored_polygon = paint_if_near
    try:
        return car._render("state_pixels")
    finally:
        del car._draw_colored_polygon
