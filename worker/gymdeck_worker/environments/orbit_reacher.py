"""A two-joint arm that keeps its hand in a circling goal, modelled on Unity ML-Agents' Reacher."""

import math
from functools import cache
from typing import Any

import gymnasium
import mujoco
import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]

PHYSICS_STEPS = 4
TORQUE = 150.0
ANGULAR_DRAG = 0.05
MAX_SPIN = 7.0
ORBIT_RADIUS = 8.0
ORBIT_HEIGHT = -1.0
REACH = 3.5
PAY = 0.01

# Where each quantity lies among the sensors, which are also the start of the observation.
UPPER_SPIN, LOWER_SPIN = slice(7, 10), slice(20, 23)
GOAL, HAND, GOAL_SPEED = slice(26, 29), slice(29, 32), 32

_LINK = """
  <joint axis="1 0 0"/> <joint axis="0 0 1"/>
  <geom type="capsule" size="0.5 2.5" pos="0 {centre} 0" zaxis="0 1 0" mass="1"/>
  <site name="{name}" pos="0 {centre} 0"/>"""
_LINK_SENSORS = "".join(
    f'<frame{quantity} objtype="site" objname="{link}"/>'
    for link in ("upper", "lower")
    for quantity in ("pos", "quat", "angvel", "linvel")
)
_DRAG = "".join(
    f'<general site="{link}" gear="0 0 0 {axis}" biastype="affine"/>'
    for link in ("upper", "lower")
    for axis in ("1 0 0", "0 1 0", "0 0 1")
)
_ARM = f"""
<mujoco>
  <size memory="64K"/>
  <option timestep="0.02" gravity="0 -9.81 0">
    <flag constraint="disable" contact="disable" eulerdamp="disable"/>
  </option>
  <worldbody>
    <site name="origin"/>
    <body> {_LINK.format(name="upper", centre=-4)}
      <body pos="0 -7 0"> {_LINK.format(name="lower", centre=-3)}
        <site name="hand" pos="0 -6 0"/>
      </body>
    </body>
  </worldbody>
  <actuator>{_DRAG}</actuator>
  <sensor>
    {_LINK_SENSORS}
    <framepos objtype="site" objname="origin"/>  <!-- Holds the goal's place. -->
    <framepos objtype="site" objname="hand"/>
    <clock/>  <!-- Holds its speed's place. -->
  </sensor>
</mujoco>
"""


@cache
def _model() -> Any:
    model = mujoco.MjModel.from_xml_string(_ARM)
    # Drag takes a share of a link's own spin each second: a damper on each of its principal axes.
    along, across = min(model.body_inertia[1]), max(model.body_inertia[1])
    model.actuator_biasprm[:, 2] = -ANGULAR_DRAG * np.tile([across, along, across], 2)
    return model


class OrbitReacher(gymnasium.Env[Vector, Vector]):
    """y is up, and the shoulder is the origin. About 40 is the most that 1,000 steps can earn.

    Actions: torques about world x and z on the upper link, then on the lower link.

    Observations: for each link its position, quaternion (w first), angular and linear velocity;
    the goal's position; the hand's position; the goal's speed in degrees per physics step.
    """

    # Shown at twice its real speed, since 12.5 frames a second would stutter.
    metadata = {"render_modes": ["rgb_array"], "render_fps": 25}

    def __init__(self, render_mode: str | None = None) -> None:
        self.render_mode = render_mode
        link = [14] * 3 + [1.01] * 4 + [MAX_SPIN + 0.01] * 3 + [10 * MAX_SPIN + 1] * 3
        bound = np.array([*link, *link, *[14] * 6, 1], np.float32)
        self.observation_space = gymnasium.spaces.Box(-bound, bound)
        self.action_space = gymnasium.spaces.Box(-1, 1, (4,), np.float32)
        self._model = _model()
        self._data = mujoco.MjData(self._model)
        # Single numbers move through a memoryview several times faster than through NumPy.
        self._readings: NDArray[np.float64] = self._data.sensordata
        self._sensors: Any = memoryview(self._data.sensordata)
        self._speeds: Any = memoryview(self._data.qvel)
        self._forces: Any = memoryview(self._data.xfrc_applied[1:].reshape(-1))
        self._angle = self._speed = 0.0
        self._touching = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Vector, dict[str, Any]]:
        super().reset(seed=seed)
        mujoco.mj_resetData(self._model, self._data)
        mujoco.mj_step1(self._model, self._data)
        self._angle = float(self.np_random.uniform(0, math.tau))
        self._speed = float(self.np_random.uniform(-1, 1))
        self._touching = False
        return self._observe(), {}

    def step(self, action: Vector) -> tuple[Vector, float, bool, bool, dict[str, Any]]:
        torques = [
            TORQUE if each > 1 else -TORQUE if each < -1 else TORQUE * each
            for each in np.asarray(action).tolist()
        ]
        if math.isnan(sum(torques)):
            raise ValueError(f"The action holds a NaN: {action}.")
        model, data, sensors, forces = self._model, self._data, self._sensors, self._forces
        forces[3], forces[5], forces[9], forces[11] = torques
        turn = math.radians(self._speed)
        touches = 0
        for _ in range(PHYSICS_STEPS):
            # The halves of a step in this order leave the sensors describing the new state.
            mujoco.mj_step2(model, data)
            mujoco.mj_step1(model, data)
            if max(math.hypot(*sensors[UPPER_SPIN]), math.hypot(*sensors[LOWER_SPIN])) > MAX_SPIN:
                self._cap_spin()
            self._angle += turn
            self._touching = math.dist(sensors[HAND], self._goal()) < REACH
            touches += self._touching
        return self._observe(), PAY * touches, False, False, {}

    def render(self) -> Any:
        if self.render_mode != "rgb_array":
            return None
        from gymdeck_worker.environments.orbit_reacher_picture import draw

        elbow = self._data.xpos[2]
        return draw(elbow, self._readings[HAND], self._angle, self._speed, self._touching)

    def _goal(self) -> tuple[float, float, float]:
        angle = self._angle
        return ORBIT_RADIUS * math.sin(angle), ORBIT_HEIGHT, ORBIT_RADIUS * math.cos(angle)

    def _observe(self) -> Vector:
        sensors = self._sensors
        sensors[GOAL.start], sensors[GOAL.start + 1], sensors[GOAL.start + 2] = self._goal()
        sensors[GOAL_SPEED] = self._speed
        return self._readings.astype(np.float32)

    def _cap_spin(self) -> None:
        """Slow the shoulder, then the elbow, until neither link spins faster than the cap."""
        x, y, z = self._sensors[UPPER_SPIN]
        lower_x, lower_y, lower_z = self._sensors[LOWER_SPIN]
        bend_x, bend_y, bend_z = lower_x - x, lower_y - y, lower_z - z
        shoulder = MAX_SPIN / max(math.hypot(x, y, z), MAX_SPIN)
        x, y, z = shoulder * x, shoulder * y, shoulder * z
        # The largest share of the bend for which |upper spin + share × bend| stays in the cap.
        square = bend_x * bend_x + bend_y * bend_y + bend_z * bend_z
        overlap = x * bend_x + y * bend_y + z * bend_z
        room = max(MAX_SPIN * MAX_SPIN - x * x - y * y - z * z, 0)
        root = math.sqrt(overlap * overlap + square * room) - overlap
        elbow = root / square if root < square else 1.0
        speeds = self._speeds
        speeds[0] *= shoulder
        speeds[1] *= shoulder
        speeds[2] *= elbow
        speeds[3] *= elbow
        mujoco.mj_fwdVelocity(self._model, self._data)
        mujoco.mj_sensorVel(self._model, self._data)
