"""A run's own time, and the values that change with it."""

import math
from typing import Annotated, Any, Literal

from pydantic import (
    Field,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from gymdeck.messages.base import Input
from gymdeck.messages.spec import Unit
from gymdeck_worker.learning.state import Stateful


class Schedule(Input):
    """A value that moves from `start` to `end` as training goes on."""

    start: float = Field(ge=0)
    end: float = Field(0, ge=0)
    over: float | None = Field(None, gt=0)
    """The time scale, in `unit`s. If left out, it is `share` of the budget."""
    share: float = Field(1, gt=0)
    unit: Unit = "step"
    shape: Literal["linear", "exponential", "halving", "logarithmic"] = "linear"
    """`linear` arrives after `over`. `exponential` closes 63% of the gap in every `over`, and
    `halving` half of it at once. `logarithmic` stays until `over`, then falls by `start` with
    each tenfold of time."""

    @model_validator(mode="after")
    def _settle(self, info: ValidationInfo) -> "Schedule":
        """Turns a share of the budget into a time, so that extending a run rewinds nothing."""
        if self.over is None and info.context:
            if not info.context.get(self.unit):
                self.unit = "episode" if self.unit == "step" else "step"
            self.over = self.share * info.context[self.unit]
        return self

    def at(self, time: int) -> float:
        passed = time / (self.over or math.inf)
        match self.shape:
            case "linear":
                left = max(0.0, 1 - passed)
            case "exponential":
                left = math.exp(-passed)
            case "halving":
                left = 0.5 ** math.floor(passed)
            case "logarithmic":
                decades = math.log10((time + 1) / (self.over or 1))
                return max(self.end, self.start * min(1.0, 1 - decades))
        return self.end + (self.start - self.end) * left


def _number_or_schedule(most: float) -> WrapValidator:
    """Reports a fault once, on the parameter itself, rather than once for each alternative."""

    def validate(value: Any, handler: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
        if isinstance(value, dict | Schedule):
            value = Schedule.model_validate(value, context=info.context)
            numbers = [value.start, value.end]
        else:
            try:
                numbers = [value := handler(value)]
            except ValidationError:
                raise ValueError("Should be a number, such as 0.001, or a schedule") from None
        if not all(0 <= number <= most for number in numbers):
            raise ValueError(f"Should be between 0 and {most:g}")
        return value

    return WrapValidator(validate)


Scheduled = Annotated[float | Schedule, _number_or_schedule(100)]
ScheduledShare = Annotated[float | Schedule, _number_or_schedule(1)]


class Clock(Stateful):
    """Steps and episodes so far, over all copies of the environment."""

    saved = ["step", "episode"]

    def __init__(self) -> None:
        self.step = self.episode = self._step_before = self._episode_before = 0

    def advance(self, steps: int, episodes: int) -> None:
        self._step_before, self._episode_before = self.step, self.episode
        self.step += steps
        self.episode += episodes

    def crossed(self, every: int, unit: Unit = "step") -> int:
        """How many multiples of `every` the last advance passed. Copies step together, so the
        count may never land on one."""
        if unit == "step":
            return self.step // every - self._step_before // every
        return self.episode // every - self._episode_before // every

    def value(self, setting: float | Schedule) -> float:
        if isinstance(setting, Schedule):
            return setting.at(self.step if setting.unit == "step" else self.episode)
        return setting
