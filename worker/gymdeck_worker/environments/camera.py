"""An environment that is watched: as pictures if it can be, else as text, else not at all."""

import sys
from typing import Any, NamedTuple

import numpy as np
import simplejpeg

from gymdeck_worker.arrays import Array
from gymdeck_worker.environments import headless
from gymdeck_worker.environments.arena import Arena
from gymdeck_worker.environments.foreign import render_modes
from gymdeck_worker.environments.recipe import Recipe
from gymdeck_worker.faults import in_a_sentence
from gymdeck_worker.spaces.observations import View

_NO_MODE = (
    'To show video, list "rgb_array" in the environment\'s metadata["render_modes"], and return '
    "a height × width × 3 array from render()."
)


class Shot(NamedTuple):
    image: Array | None = None
    text: str | None = None


class Camera:
    def __init__(self, recipe: Recipe, view: View = "features", masked: bool = False) -> None:
        modes = render_modes(recipe.creator)
        if not modes:
            # A factory does not tell before it is called.
            probe = recipe.make()
            modes = render_modes(probe)
            probe.close()
        # An environment may draw without having declared it.
        self._mode: str | None = (
            "ansi" if "ansi" in modes and "rgb_array" not in modes else "rgb_array"
        )
        self.why_no_image = _NO_MODE if self._mode == "ansi" else None
        declared = self._mode if self._mode in modes else None
        self.arena = Arena(recipe, view, masked, render_mode=declared)
        bare = self.arena.env.unwrapped
        self._undeclared = declared is None
        self._needs_opengl = hasattr(bare, "mujoco_renderer")
        if self._needs_opengl and not headless.has_opengl():
            self._mode, self.why_no_image = None, headless.NO_OPENGL
        frames_per_second = float(bare.metadata.get("render_fps") or 30)
        self.steps_per_second = frames_per_second / recipe.frames_per_step

    def shoot(self) -> Shot:
        if self._mode is None:
            return Shot()
        try:
            drawn = self._render()
            if isinstance(drawn, str) or hasattr(drawn, "getvalue"):
                self.why_no_image = _NO_MODE
                return Shot(text=(drawn if isinstance(drawn, str) else drawn.getvalue())[:20_000])
            if drawn is not None:
                return Shot(image=_as_rgb(np.asarray(drawn)))
            self.why_no_image = _NO_MODE
        except NotImplementedError:
            self.why_no_image = _NO_MODE
        except Exception as error:
            self.why_no_image = f"render() failed. {in_a_sentence(error)}"
            if self._needs_opengl:
                self.why_no_image += f" {headless.NO_OPENGL}"
        self._mode = None
        return Shot()

    def close(self) -> None:
        self.arena.close()

    def _render(self) -> Any:
        env = self.arena.env
        if self._undeclared:
            env.unwrapped.render_mode = "rgb_array"
        drawn = env.render()
        # Some draw only into a pygame window, which here is off screen.
        pygame = sys.modules.get("pygame")
        if drawn is None and pygame and (window := pygame.display.get_surface()):
            return pygame.surfarray.array3d(window).swapaxes(0, 1)
        return drawn


def to_jpeg(image: Array) -> bytes:
    jpeg: bytes = simplejpeg.encode_jpeg(image, quality=85, colorsubsampling="420", fastdct=True)
    return jpeg


def _as_rgb(image: Array) -> Array:
    if image.ndim not in (2, 3) or not image.size:
        raise ValueError(f"It returned the shape {image.shape}, not height × width × 3.")
    if image.dtype != np.uint8:
        image = np.clip(image * (255.0 if image.max() <= 1 else 1.0), 0, 255).astype(np.uint8)
    image = np.atleast_3d(image)
    image = image[..., :3] if image.shape[2] >= 3 else image[..., :1].repeat(3, 2)
    # A grid drawn with a pixel for each cell would be blurred by JPEG and by the browser.
    if (zoom := 400 // max(image.shape[:2])) > 1:
        image = image.repeat(zoom, 0).repeat(zoom, 1)
    return np.ascontiguousarray(image)
