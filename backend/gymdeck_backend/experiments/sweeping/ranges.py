"""Which ranges are worth searching, from an algorithm's schema and its current parameters."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from gymdeck.messages.spec import Settings
from gymdeck.messages.sweeps import Range, Suggestion

# The two names that mean the same in every algorithm.
_STEP_SIZE, _DISCOUNT = "learning_rate", "gamma"
_FACTOR = 4

Schema = Mapping[str, Any]


def suggest(schema: Schema, params: Settings) -> list[Suggestion]:
    found = []
    for name, value in params.items():
        rules = rules_of(schema, name)
        if isinstance(value, dict) and name == _STEP_SIZE and "start" in value:
            name, value = f"{name}.start", value["start"]
        if span := _around(name, value, rules):
            usual = name.partition(".")[0] in (_STEP_SIZE, _DISCOUNT)
            found.append(Suggestion(name=name, current=value, range=span, recommended=usual))
    if not any(each.recommended for each in found):
        for each in found[:2]:
            each.recommended = True
    return sorted(found, key=lambda each: not each.recommended)


def rules_of(schema: Schema, name: str) -> Schema:
    """The parameter's schema, and of alternatives the first: the number of a scheduled value."""
    own = schema.get("properties", {}).get(name, {})
    return {**own, **own.get("anyOf", [{}])[0]}


def grid_values(span: Range, whole: bool) -> list[Any]:
    if span.values is not None:
        return span.values
    assert span.low is not None and span.high is not None
    spaced = (np.geomspace if span.log else np.linspace)(span.low, span.high, span.points).tolist()
    return list(dict.fromkeys(round(each) if whole else tidy(each, span) for each in spaced))


def tidy(value: float, span: Range) -> float:
    """With few enough digits to be read and typed, unless that is too coarse for the range."""
    assert span.low is not None and span.high is not None
    short = float(f"{value:.4g}")
    fine = span.low <= short <= span.high and abs(short - value) < (span.high - span.low) / 200
    return short if fine else value


def with_values(params: Settings, values: Mapping[str, Any]) -> Settings:
    changed: dict[str, Any] = copy.deepcopy(params)
    for path, value in values.items():
        name, _, part = path.partition(".")
        if part and isinstance(changed.get(name), dict):
            changed[name][part] = value
        else:
            changed[path] = value
    return changed


def _around(name: str, value: Any, rules: Schema) -> Range | None:
    if isinstance(value, bool):
        return Range(values=[False, True])
    if len(choices := rules.get("enum", [])) > 1:
        return Range(values=choices)
    if name == "hidden" and isinstance(value, list) and value and min(value) > 1:
        return Range(values=[[each // 2 for each in value], value, [each * 2 for each in value]])
    if not isinstance(value, int | float) or not 0 < value < 1e12:
        return None
    most = rules.get("maximum", rules.get("exclusiveMaximum", np.inf))
    if rules.get("type") == "integer":
        low = max(value // _FACTOR, rules.get("minimum", 1), 1)
        high = min(value * _FACTOR, most)
        return Range(low=low, high=high, log=True) if low < high else None
    is_step_size = name.startswith(_STEP_SIZE)
    if (most == 1 or name == _DISCOUNT) and value >= 0.5 and not is_step_size:
        # What matters in a discount is its distance from 1.
        gap = max(1 - value, 0.004)
        return Range(
            low=round(max(1 - gap * _FACTOR, value / 2), 6), high=round(1 - gap / _FACTOR, 6)
        )
    factor = 10 if is_step_size else _FACTOR
    most = min(most, max(1, value)) if is_step_size else most
    low, high = float(f"{value / factor:.3g}"), float(f"{min(value * factor, most):.3g}")
    return Range(low=low, high=high, log=True)
