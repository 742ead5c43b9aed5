"""What all messages have in common, and how a wrong one is explained."""

import difflib
import re
from collections.abc import Iterable, Mapping
from typing import Any, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator
from pydantic_core import PydanticCustomError

_SCIENTIFIC = re.compile(r"\s*[+-]?\d+(\.\d*)?[eE]\+?\d{1,2}\s*")


class Message(BaseModel):
    """Data that a program wrote."""

    model_config = ConfigDict(
        use_attribute_docstrings=True,
        json_schema_serialization_defaults_required=True,
        serialize_by_alias=True,
        validate_by_name=True,
    )


class Input(Message):
    """Data that a person wrote: read generously, but an unknown name is an error."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_names(cls, data: Any) -> Any:
        for name in data if isinstance(data, dict) else ():
            if name not in cls.model_fields:
                context = {"field": name, "text": unknown("setting", str(name), cls.model_fields)}
                raise PydanticCustomError("unknown_field", "{text}", context)
        return data

    # Not a field validator for "*": Pydantic allows none on the `type` of a union's member.
    @model_validator(mode="before")
    @classmethod
    def _read_as_typed(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        kinds = {name: field.annotation for name, field in cls.model_fields.items()}
        return {name: _as_meant(kinds.get(name), value) for name, value in data.items()}


def _as_meant(kind: Any, value: Any) -> Any:
    """Reads `1e5` as a count, and a choice in any case. `true` is no number."""
    if isinstance(value, list):
        return [_as_meant(kind, each) if isinstance(each, bool) else each for each in value]
    if isinstance(value, bool):
        kinds = _kinds_within(kind)
        # As text it is refused in Pydantic's own words, where as it is it would count as 1.
        return str(value) if bool not in kinds and (int in kinds or float in kinds) else value
    if isinstance(value, str):
        options = get_args(kind)
        if int in (kind, *options) and _SCIENTIFIC.fullmatch(value):
            return float(value)
        if value not in options and value.strip().lower() in options:
            return value.strip().lower()
    return value


def _kinds_within(kind: Any) -> list[Any]:
    return [kind, *(inner for each in get_args(kind) for inner in _kinds_within(each))]


AS_COUNT = BeforeValidator(lambda value: _as_meant(int, value))
"""Reads a whole number outside an `Input`, such as in a query, as it is read inside one."""


class Problem(Message):
    field: str
    """Where the fault is, such as `steps`, `params.gamma` or `wrappers.0.frames`."""
    message: str
    """What is wrong, and what to do about it."""


class ErrorBody(Message):
    """The body of every 4xx and 5xx answer."""

    detail: str
    problems: list[Problem] = []


class Refused(Exception):
    """A request that cannot work. The API answers it with 422."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(" ".join(f"{each.field}: {each.message}" for each in problems))
        self.problems = list(problems)

    @classmethod
    def because(cls, field: str, message: str) -> "Refused":
        return cls(Problem(field=field, message=message))

    @classmethod
    def from_errors(cls, errors: Iterable[Mapping[str, Any]], *prefix: str | int) -> "Refused":
        """Restate Pydantic's `errors()`, with `prefix` before each location."""
        problems = []
        for error in errors:
            place = [*prefix, *error["loc"]]
            if error["type"] == "unknown_field":
                place.append(error["ctx"]["field"])
            message = error["msg"].removeprefix("Value error, ").replace("Input should", "Should")
            if not message.endswith((".", "?")):
                message += "."
            problems.append(Problem(field=".".join(map(str, place)), message=message))
        return cls(*problems)


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """The sentence for a name that does not exist, with the nearest one that does."""
    by_lower = {each.lower(): each for each in known}
    name = name[:100]
    if nearest := difflib.get_close_matches(name.lower(), by_lower, n=1, cutoff=0.55):
        return f"There is no {kind} {name!r}. Did you mean {by_lower[nearest[0]]!r}?"
    listed = ", ".join(list(by_lower.values())[:25]) + (", …" if len(by_lower) > 25 else "")
    return f"There is no {kind} {name!r}." + (f" Choose from: {listed}." if listed else "")


def look_up(field: str, kind: str, name: str, known: Iterable[str]) -> str:
    """The known name that `name` spells, in any case. Raises `Refused` if there is none."""
    names = list(known)
    if name in names:
        return name
    for each in names:
        if each.lower() == name.strip().lower():
            return each
    raise Refused.because(field, unknown(kind, name, names))
