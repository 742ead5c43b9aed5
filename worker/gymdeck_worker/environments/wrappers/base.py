"""What every wrapper is, and reading and applying a list of them."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, SupportsFloat

import gymnasium
from pydantic import ValidationError

from gymdeck.messages.base import Input, Refused, look_up
from gymdeck.messages.spec import Settings
from gymdeck_worker.spaces.structure import in_words

Env = gymnasium.Env[Any, Any]
Step = tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]

WRAPPERS: dict[str, type["Wrapper"]] = {}


class Wrapper(Input):
    id: ClassVar[str]
    title: ClassVar[str]
    training_only: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        WRAPPERS[cls.id] = cls

    @abstractmethod
    def apply(self, env: Env) -> Env:
        """Raises ValueError, with the reason, if it does not fit the environment."""

    def as_data(self) -> Settings:
        return {"name": self.id, **self.model_dump(mode="json")}


def read_wrappers(data: Sequence[Settings]) -> list[Wrapper]:
    read = []
    for index, each in enumerate(data):
        settings = dict(each)
        name = look_up(f"wrappers.{index}.name", "wrapper", str(settings.pop("name", "")), WRAPPERS)
        try:
            read.append(WRAPPERS[name].model_validate(settings))
        except ValidationError as error:
            raise Refused.from_errors(error.errors(), "wrappers", index) from None
    return read


def apply_wrappers(env: Env, chosen: Sequence[Wrapper], training_only: bool) -> Env:
    for index, wrapper in enumerate(chosen):
        if wrapper.training_only == training_only:
            try:
                env = wrapper.apply(env)
            except ValueError as error:
                raise Refused.because(f"wrappers.{index}.name", str(error)) from None
    return env


def needs(condition: bool, what: str, space: gymnasium.Space[Any]) -> None:
    if not condition:
        raise ValueError(f"This wrapper needs {what}, and gets {in_words(space)}.")
