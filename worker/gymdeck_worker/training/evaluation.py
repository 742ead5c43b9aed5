"""Playing whole episodes with a policy, in environments that training never touches."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from gymdeck.messages.spec import RunSpec
from gymdeck_worker.environments.arena import Arena, Outcome, Result
from gymdeck_worker.environments.builtin import BUILT_IN
from gymdeck_worker.environments.foreign import global_generators_kept
from gymdeck_worker.environments.groups import LocalGroup
from gymdeck_worker.environments.recipe import Recipe
from gymdeck_worker.learning.policies import Policy
from gymdeck_worker.spaces.observations import Observations


class Trial(NamedTuple):
    """Episodes in the order of their seeds."""

    results: list[Result]
    capped: int

    @property
    def returns(self) -> list[float]:
        return [result.total for result in self.results]

    @property
    def mean(self) -> float:
        return float(np.mean(self.returns))


class Evaluator:
    def __init__(
        self, spec: RunSpec, observations: Observations, keep_alive: Callable[[], None]
    ) -> None:
        self._cap, self._keep_alive = spec.evaluation.max_steps, keep_alive
        self._masked = spec.action_mask
        self._make = partial(
            Arena, Recipe.for_evaluation(spec), observations.view, spec.action_mask
        )
        # Side by side, episodes share each call of the policy. But imported environments may
        # share a global random generator, and would then affect each other.
        self._width = 10 if spec.env in BUILT_IN and not observations.image else 1
        self._group: LocalGroup | None = None

    def play(self, policy: Policy, seeds: Sequence[int]) -> Trial:
        with global_generators_kept():
            self._group = self._group or LocalGroup(self._make, self._width)
            return self._play(self._group, policy, seeds)

    def close(self) -> None:
        if self._group:
            self._group.close()

    def _play(self, group: LocalGroup, policy: Policy, seeds: Sequence[int]) -> Trial:
        waiting = deque(enumerate(seeds))
        results: dict[int, Result] = {}
        capped = 0
        episode: dict[int, int] = {}
        steps: dict[int, int] = {}
        latest: dict[int, Outcome] = {}

        def begin(copy: int) -> None:
            if waiting:
                episode[copy], seed = waiting.popleft()
                latest[copy], steps[copy] = group.reset(copy, seed), 0
            else:
                latest.pop(copy, None)

        for copy in range(self._width):
            begin(copy)
        while latest:
            self._keep_alive()
            copies = list(latest)
            observations = np.array([each.observation for each in latest.values()])
            masks = np.array([each.mask for each in latest.values()]) if self._masked else None
            outcomes = group.step(copies, policy.act(observations, masks))
            for copy, outcome in zip(copies, outcomes, strict=True):
                latest[copy] = outcome
                steps[copy] += 1
                if outcome.result or steps[copy] == self._cap:
                    capped += outcome.result is None
                    results[episode[copy]] = outcome.result or group.result(copy)
                    begin(copy)
        return Trial([results[index] for index in range(len(seeds))], capped)
