"""Evolution strategies (Salimans et al., 2017)."""

from collections.abc import Callable

import numpy as np
from pydantic import Field

from gymdeck import limits
from gymdeck.messages.base import Refused
from gymdeck_worker.arrays import Array
from gymdeck_worker.learning.networks import Activation
from gymdeck_worker.learning.neural import NetworkAgent, NetworkParams, Widths
from gymdeck_worker.learning.policies import NetworkPolicy
from gymdeck_worker.learning.schedules import Scheduled
from gymdeck_worker.learning.task import Metrics, Moves, Task, Transitions
from gymdeck_worker.learning.updates import Engine, Learner

SHORT, LONG = 3, 10
"""Generations in the two moving averages that tell whether the search is stuck."""


class ESParams(NetworkParams):
    hidden: Widths = [16]
    """The width of each hidden layer."""
    activation: Activation = "tanh"
    """The function between layers."""
    population: int = Field(32, ge=2, le=limits.COPIES)
    """Candidates in each generation. Each plays one episode."""
    noise: Scheduled = 0.15
    """The spread of the noise that makes a candidate from the master network."""
    learning_rate: Scheduled = 0.03
    """The master moves by this times the estimated gradient of the standardised returns."""
    mirrored: bool = True
    """Try each noise with both signs, which cancels much of the luck."""
    ranks: bool = True
    """Weigh candidates by their rank, so that no outlier decides a generation."""
    target_return: float | None = None
    """Steps shrink, down to a tenth, as the mean return nears this."""
    restart_when_stuck: bool = False
    """Start from a new network when the last 3 generations did worse than the last 10."""


class EvolutionStrategies(NetworkAgent[ESParams]):
    """Tries noisy copies of a network for an episode each, and moves toward the better ones.
    No gradients and no values."""

    id = "es"
    title = "Evolution strategies"
    Params = ESParams
    default_steps = 2_000_000
    saved = ["_noises", "_returns", "_done", "_history", "_first_return", "learner"]
    metrics = {
        "generation_return": "The mean return of a generation's candidates.",
        "step_length": "How far the master network moved.",
    }

    def __init__(self, task: Task, params: ESParams, rng: np.random.Generator) -> None:
        super().__init__(task, params, rng)
        if params.mirrored and params.population % 2:
            raise Refused.because("params.population", "Mirrored noise needs an even number.")
        self.copies = params.population
        head = self.perceptron(task.actions.size, output_gain=0.1)
        self.model = self.network(self.encoder, head)
        task.reserve("params.population", "The population", 16 * self.copies * self.model.size)
        self.learner = Learner(Engine(), {"master": self.model.initial(rng)})
        self.master = self.learner["master"].numpy()
        weights = self.model.split(self.learner["master"])
        self._policy = NetworkPolicy(task.actions, self.encoder, head, weights, self.moments)
        self._history: list[float] = []
        self._first_return: float | None = None
        self._candidates: Callable[[Array], Array] | None = None
        self._breed()

    @classmethod
    def misfit(cls, task: Task) -> str | None:
        if task.observations.image:
            return "A network for images has too many weights to search at random."
        return None

    def policy(self) -> NetworkPolicy:
        return self._policy

    def explore(self, observations: Array, masks: Array | None) -> Moves:
        if self._candidates is None:
            self._candidates = self.model.bind(self.master + self._noises)[1]
        if self.moments:
            self.moments.observe(observations[~self._done])
        outputs = self._candidates(self.normalized(observations)[:, None])[:, 0]
        if self.task.actions.kind != "continuous":
            outputs = self.task.actions.best(outputs, masks)
        return Moves(outputs, idle=self._done)

    def learn(self, step: Transitions) -> Metrics:
        self._returns[step.copies] += step.rewards
        self._done[step.copies] = step.terminated | step.truncated
        if not self._done.all():
            return {}

        mean = float(self._returns.mean())
        fitness = average_ranks(self._returns) if self.params.ranks else self._returns
        weights = (fitness - fitness.mean()) / (fitness.std() + 1e-8)
        gradient = weights @ self._noises / (self.copies * self._noises.var() + 1e-12)
        move = self.clock.value(self.params.learning_rate) * self._caution(mean) * gradient
        self.master += move
        metrics: dict[str, float | str] = {
            "generation_return": mean,
            "step_length": float(np.linalg.norm(move)),
        }
        self._history = [*self._history, mean][-LONG:]
        if self.params.restart_when_stuck and self._stuck():
            self.master[:], self._history = self.model.initial(self.rng), []
            metrics["restart"] = "Stuck: restarted from a new network"
        self._breed()
        return metrics

    def _breed(self) -> None:
        noises = self.rng.standard_normal((self.copies, self.model.size), np.float32)
        if self.params.mirrored:
            noises[1::2] = -noises[::2]
        self._noises = noises * self.clock.value(self.params.noise)
        self._returns, self._done = np.zeros(self.copies), np.zeros(self.copies, bool)
        self._candidates = None

    def _caution(self, mean: float) -> float:
        """The share that is left of the way from the first generation's return to the target."""
        if self._first_return is None:
            self._first_return = mean
        target = self.params.target_return
        if target is None or target <= self._first_return:
            return 1
        return min(1, max(0.1, (target - mean) / (target - self._first_return)))

    def _stuck(self) -> bool:
        recent, target = np.mean(self._history[-SHORT:]), self.params.target_return
        arrived = target is not None and recent >= target
        return len(self._history) == LONG and not arrived and bool(recent < np.mean(self._history))


def average_ranks(values: Array) -> Array:
    """Equal values get equal ranks, so that a generation without differences moves nothing."""
    ranks: Array = np.sign(values[:, None] - values).sum(1)
    return ranks
