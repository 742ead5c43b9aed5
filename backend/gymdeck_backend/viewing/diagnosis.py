"""Reading a run's curves for the common ways in which learning goes wrong."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gymdeck.messages.insight import Diagnosis
from gymdeck.messages.runs import EVALUATION, LENGTH, RETURN, Snapshot
from gymdeck.messages.spec import RunSpec, Settings
from gymdeck_backend.viewing.charts import Values

VALUE, ENTROPY, SATURATION = "train/value", "train/entropy", "train/saturation"
TEMPERATURE = "train/temperature"
KEYS = (RETURN, LENGTH, VALUE, ENTROPY, SATURATION, TEMPERATURE)
_LEAST_EPISODES = 20


@dataclass(frozen=True)
class Case:
    spec: RunSpec
    series: Mapping[str, Values]
    snapshots: list[Snapshot]
    steps: int
    progress: float
    solved: bool

    def number(self, name: str) -> float | None:
        """A parameter, or the start of its schedule."""
        value = self.spec.params.get(name)
        value = value.get("start") if isinstance(value, dict) else value
        return float(value) if isinstance(value, int | float) else None

    def recent(self, key: str) -> Values:
        values = self.series[key]
        return values[-max(len(values) // 4, 5) :]

    def wraps(self, name: str) -> bool:
        return any(wrapper.get("name") == name for wrapper in self.spec.wrappers)

    def slower(self, factor: float, at_most: float = 1) -> Settings:
        rate = self.number("learning_rate")
        return {"learning_rate": float(f"{min(rate / factor, at_most):.2g}")} if rate else {}

    def fork(self, snapshot: Snapshot | None, **changes: Settings) -> Settings | None:
        return {"snapshot": snapshot.id, **changes} if snapshot and any(changes.values()) else None

    @property
    def first(self) -> Snapshot | None:
        return self.snapshots[0] if self.snapshots else None

    @property
    def stuck(self) -> bool:
        """Level below its goal. With no goal, only never having improved says that it is short."""
        returns, goal = self.series[RETURN], self.spec.goal
        if self.solved or len(returns) < _LEAST_EPISODES:
            return False
        _, middle, last = np.array_split(returns, 3)
        if goal and last.mean() >= goal.value:
            return False
        before = middle if goal else returns[:10]
        error = np.sqrt(last.var() / len(last) + before.var() / len(before))
        return bool(last.mean() <= before.mean() + 2 * error)


def diagnose(case: Case) -> list[Diagnosis]:
    checks = (_diverging, _collapsed, _saturated, _unrewarded, _fallen)
    return [found for check in checks if (found := check(case))]


def _diverging(case: Case) -> Diagnosis | None:
    values, returns, gamma = case.recent(VALUE), case.series[RETURN], case.number("gamma")
    if len(values) < 5 or not len(returns) or gamma is None or case.solved:
        return None
    if case.wraps("reward_shaping") or case.spec.params.get("normalize_rewards"):
        return None  # the values are then in other units than the returns
    # A time limit ends no value, so the best pace of earning may be kept up for ever.
    pace = np.abs(returns / np.maximum(case.series[LENGTH], 1)).max()
    if len(case.series[TEMPERATURE]) and len(case.series[ENTROPY]):
        pace += case.series[TEMPERATURE].max() * np.abs(case.series[ENTROPY]).max()
    bound = max(np.abs(returns).max(), pace / (1 - gamma) if gamma < 1 else 0, 1)
    size = float(np.median(np.abs(values)))
    if size <= 5 * bound:
        return None
    params, advice = case.slower(3, at_most=1e-3), ["a lower learning rate"]
    if case.number("target_every") == 0:
        params |= {"target_every": 250, "target_unit": "step", "double": True}
        advice.append("a target network")
    if gamma > 0.995:
        params["gamma"] = 0.99
        advice.append("a discount of 0.99")
    return Diagnosis(
        kind="diverging",
        title="The value estimates are running away",
        evidence=f"They have reached {_figure(size)} in size, while the rewards seen so far could "
        f"add up to about {_figure(bound)}. Each estimate is feeding on the error of the last.",
        key=VALUE,
        advice=f"Start again with {' and '.join(advice)}.",
        fork=case.fork(case.first, params=params),
    )


def _collapsed(case: Case) -> Diagnosis | None:
    entropy, weight = case.recent(ENTROPY), case.number("entropy_weight")
    # The entropy of continuous actions may be negative, and then means no collapse.
    if weight is None or len(entropy) < 5 or entropy.min() < 0 or not case.stuck:
        return None
    if not (level := float(np.median(entropy))) < 0.02:
        return None
    params = case.slower(3, at_most=1e-3) | {"entropy_weight": max(2 * weight, 0.01)}
    return Diagnosis(
        kind="entropy",
        title="The policy stopped exploring too early",
        evidence=f"Its entropy is down to {level:.3f}, so it always does the same, and the return "
        f"is stuck near {_figure(case.recent(RETURN).mean())}. It cannot find what it never tries.",
        key=ENTROPY,
        advice="Start again with a lower learning rate and a larger bonus for staying random.",
        fork=case.fork(case.first, params=params),
    )


def _saturated(case: Case) -> Diagnosis | None:
    shares = case.recent(SATURATION)
    if len(shares) < 5 or not shares.mean() > 0.9 or not case.stuck:
        return None
    params, advice = case.slower(3, at_most=1e-3), "Start again with a lower learning rate"
    if (penalty := case.number("saturation_penalty")) is not None:
        params["saturation_penalty"] = max(10 * penalty, 0.01)
        advice += " and a penalty on extreme outputs"
    return Diagnosis(
        kind="saturated",
        title="The actions are stuck at their limits",
        evidence=f"{shares.mean():.0%} of the actor's recent outputs lie at a bound, where it has "
        f"almost no gradient, and the return is stuck near {_figure(case.recent(RETURN).mean())}.",
        key=SATURATION,
        advice=f"{advice}.",
        fork=case.fork(case.first, params=params),
    )


def _unrewarded(case: Case) -> Diagnosis | None:
    returns, lengths = case.series[RETURN], case.series[LENGTH]
    if not case.stuck or case.progress < 0.25 or np.ptp(returns) or returns[0] > 0:
        return None
    if case.wraps("reward_shaping"):
        return None
    fork: Settings = {"snapshot": "latest", "steps": 4 * case.steps}
    if not np.ptp(lengths) and not case.wraps("action_repeat"):
        advice = "Hold each action for 8 frames, so that random play gets further, and train on."
        fork["wrappers"] = [*case.spec.wrappers, {"name": "action_repeat", "frames": 8}]
    else:
        advice = "Explore more, for three times as long."
    bolder: Settings = {
        "epsilon": {"start": 1, "end": 0.1, "over": 4 * case.steps},
        "entropy_weight": max(case.number("entropy_weight") or 0, 0.05),
        "noise": 2 * (case.number("noise") or 0.1),
    }
    fork["params"] = {name: bolder[name] for name in bolder if name in case.spec.params}
    return Diagnosis(
        kind="unrewarded",
        title="The agent has never been rewarded",
        evidence=f"All {len(returns):,} episodes returned exactly {_figure(returns[0])}. With "
        "nothing better or worse to tell apart, there is nothing to learn from.",
        key=RETURN,
        advice=advice,
        fork=fork if case.snapshots else None,
    )


def _fallen(case: Case) -> Diagnosis | None:
    scored = [each for each in case.snapshots if each.mean is not None]
    means = np.array([each.mean for each in scored], float)
    # While it trains, a dip has time to pass.
    last = 3 if case.progress >= 1 else 5
    if len(means) <= last or not len(case.series[RETURN]):
        return None
    best, top, since = scored[int(means.argmax())], means.max(), means[-last:]
    gain = top - min(means.min(), case.series[RETURN][:10].mean())
    jitter = np.median(np.abs(np.diff(means)))
    if top - since.max() <= max(gain / 2, 4 * jitter, abs(top) / 4):
        return None
    return Diagnosis(
        kind="fallen",
        title="The policy has fallen from its best",
        evidence=f"It scored {_figure(top)} at step {best.step:,}, and at most "
        f"{_figure(since.max())} in its last {last} evaluations. The best snapshot is kept.",
        key=EVALUATION,
        advice="Go on from the best snapshot with a lower learning rate.",
        fork=case.fork(best, params=case.slower(3)),
    )


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{value:.3g}"
