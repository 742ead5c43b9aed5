"""Settings that libraries read when they are imported, so that no job opens a window."""

import os
import sys
from ctypes.util import find_library

NO_OPENGL = "MuJoCo needs OpenGL to draw. On Debian or Ubuntu: apt install libosmesa6"


def configure() -> None:
    settings = {
        # Some environments take SDL's dummy driver as a sign to draw nothing.
        "SDL_VIDEODRIVER": "offscreen,dummy",
        "SDL_AUDIODRIVER": "dummy",
        # Otherwise pygame swallows SIGTERM.
        "SDL_NO_SIGNAL_HANDLERS": "1",
        "PYGAME_HIDE_SUPPORT_PROMPT": "1",
        "MPLBACKEND": "Agg",
    }
    os.environ.update(settings)
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if sys.platform == "linux" and not has_display and "MUJOCO_GL" not in os.environ:
        found = (name.lower() for name in ("OSMesa", "EGL") if find_library(name))
        os.environ["MUJOCO_GL"] = next(found, "disable")


def has_opengl() -> bool:
    return os.environ.get("MUJOCO_GL") != "disable"
