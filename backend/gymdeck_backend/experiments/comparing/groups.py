"""Sorting runs into groups that differ only by seed, and naming each by what sets it apart."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gymdeck.messages.comparison import Difference
from gymdeck.messages.runs import Run
from gymdeck.messages.spec import NESTED, RunSpec

_NO_PART_IN_RESULTS = {"seed", "max_steps_per_second"}
_LABELLING_FIELDS = 3


@dataclass
class Cohort:
    label: str
    runs: list[Run] = field(default_factory=list)
    sources: dict[str, str] = field(default_factory=dict)

    @property
    def spec(self) -> RunSpec:
        return self.runs[0].spec

    @property
    def settings(self) -> dict[str, Any]:
        code = {f"sources.{path}": digest[:8] for path, digest in self.sources.items()}
        return _settings(self.runs[0]) | code

    @property
    def counted(self) -> list[Run]:
        """A seed that was run twice is one piece of evidence, so its first result stands."""
        by_seed: dict[int, Run] = {}
        for status in ("finished", "failed"):
            for run in self.runs:
                if run.status == status:
                    by_seed.setdefault(run.spec.seed, run)
        return list(by_seed.values())


def flatten(spec: RunSpec) -> dict[str, Any]:
    flat = spec.model_dump(mode="json", exclude=_NO_PART_IN_RESULTS)
    for name in NESTED:
        flat |= {f"{name}.{key}": value for key, value in flat.pop(name).items()}
    return flat


def in_words(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def gather(
    runs: Sequence[Run], variants: Mapping[str, str], titles: Mapping[str, str]
) -> list[Cohort]:
    """`variants` holds an experiment's label by run id, and `titles` each algorithm's by id."""
    alike: dict[tuple[str, str], list[Run]] = {}
    for run in runs:
        alike.setdefault((variants.get(run.id, ""), _key(_settings(run))), []).append(run)
    cohorts: list[Cohort] = []
    for (label, _), members in alike.items():
        # A run that has not started yet will use the newest code.
        started = [run for run in members if run.versions]
        newest = max(started, key=lambda run: run.created_at).sources if started else {}
        by_code: dict[str, Cohort] = {}
        for run in members:
            sources = run.sources if run.versions else newest
            by_code.setdefault(_key(sources), Cohort(label, [], sources)).runs.append(run)
        cohorts += by_code.values()
    given = [each.label or titles.get(each.spec.algorithm, each.spec.algorithm) for each in cohorts]
    names = labels(given, [each.settings for each in cohorts])
    for cohort, label in zip(cohorts, names, strict=True):
        cohort.label = label
    return cohorts


def labels(given: Sequence[str], settings: Sequence[Mapping[str, Any]]) -> list[str]:
    """Distinct labels: those that are alike are followed by what tells them apart."""
    result = list(given)
    for name in set(given):
        places = [index for index, each in enumerate(given) if each == name]
        rivals = [settings[index] for index in places]
        fields = _differing(rivals)
        told_by_preset = len({each["preset"] for each in rivals}) == len(rivals)
        if len(fields) > _LABELLING_FIELDS and told_by_preset:
            fields = ["preset"]
        elif len(fields) > 1:
            fields = [each for each in fields if each != "preset"][:_LABELLING_FIELDS]
        for index in places if fields else ():
            details = (_detail(each, settings[index].get(each)) for each in fields)
            result[index] = f"{name}, {', '.join(details)}"
    repeats, seen = Counter(result), Counter[str]()
    for index, label in enumerate(result):
        seen[label] += 1
        if repeats[label] > 1:
            result[index] = f"{label} ({seen[label]})"
    return result


def differences(cohorts: Sequence[Cohort]) -> list[Difference]:
    settings = [each.settings for each in cohorts]
    return [
        Difference(field=name, values=[each.get(name) for each in settings])
        for name in _differing(settings)
    ]


def _settings(run: Run) -> dict[str, Any]:
    """A fork's results depend on where it came from, too."""
    origin = {"forked_from": f"{run.parent.id} at {run.parent.at.step}"} if run.parent else {}
    return flatten(run.spec) | origin


def _differing(settings: Iterable[Mapping[str, Any]]) -> list[str]:
    rows = list(settings)
    names = dict.fromkeys(name for each in rows for name in each)
    return [name for name in names if len({_key(each.get(name)) for each in rows}) > 1]


def _detail(name: str, value: object) -> str:
    text = in_words(value)
    text = text if len(text) <= 32 else f"{text[:31]}…"
    if name in ("env", "preset"):
        return text
    return f"{name.removeprefix('params.').removeprefix('sources.')}={text}"


def _key(value: object) -> str:
    """As JSON, since Python finds `1` and `true` equal. `1` and `1.0` are the same setting."""
    plain = json.loads(json.dumps(value), parse_float=_whole_if_possible)
    return json.dumps(plain, sort_keys=True)


def _whole_if_possible(text: str) -> float:
    return int(number) if (number := float(text)).is_integer() else number
