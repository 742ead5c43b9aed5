"""Policies: how a trained agent acts, with no exploration and nothing left of its training."""

import zlib
from abc import ABC, abstractmethod
from dataclasses import asdict
from functools import partial
from itertools import chain
from typing import Any, ClassVar, Self, cast

import numpy as np
import torch
from torch import Tensor

from gymdeck_worker.arrays import Array
from gymdeck_worker.learning.grid import Grid
from gymdeck_worker.learning.networks import Encoder, Network, Perceptron
from gymdeck_worker.learning.scaling import Moments
from gymdeck_worker.spaces.actions import Actions


class Policy(ABC):
    """A subclass sets `kind`, by which a snapshot finds it again."""

    kind: ClassVar[str]
    kinds: ClassVar[dict[str, type["Policy"]]] = {}

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            Policy.kinds[cls.kind] = cls

    @abstractmethod
    def act(self, observations: Array, masks: Array | None) -> Array:
        """A row of actions for each row of observations, which the other rows do not affect."""

    @abstractmethod
    def contents(self) -> dict[str, Any]:
        """Arrays and JSON data, from which `from_contents` makes the same policy."""

    @classmethod
    @abstractmethod
    def from_contents(cls, contents: dict[str, Any], actions: Actions) -> Self: ...


class NetworkPolicy(Policy):
    """Takes the choice with the highest output, or the outputs themselves as continuous actions.
    It holds views of the weights, and so follows their training."""

    kind = "network"

    def __init__(
        self,
        actions: Actions,
        encoder: Encoder,
        head: Perceptron,
        weights: list[list[Tensor]],
        moments: Moments | None,
        squash: bool = False,
    ) -> None:
        self._actions, self._encoder, self._head = actions, encoder, head
        self._weights, self._moments, self._squash = weights, moments, squash
        self._device = weights[1][0].device
        self.on_numpy = self._device.type == "cpu" and len(encoder.shape) == 1
        self._forward = partial(
            head, [w.numpy() for w in weights[1]] if self.on_numpy else weights[1]
        )

    def outputs(self, inputs: Array) -> Array:
        """The network's outputs for observations that are already normalised."""
        if self.on_numpy:
            return cast(Array, self._forward(inputs))
        features = self._encoder(self._weights[0], torch.from_numpy(inputs).to(self._device))
        return cast(Array, self._forward(features).cpu().numpy())

    def act(self, observations: Array, masks: Array | None) -> Array:
        if self._moments:
            observations = self._moments.standardize(observations)
        # Row by row, as a matrix product rounds differently for different numbers of rows.
        if self.on_numpy:
            outputs = self.outputs(observations[:, None])[:, 0]
        else:
            outputs = np.concatenate([self.outputs(row[None]) for row in observations])
        if self._actions.kind != "continuous":
            return self._actions.best(outputs, masks)
        outputs = outputs[:, : self._actions.size]
        return np.asarray(np.tanh(outputs)) if self._squash else outputs

    def become(self, other: "NetworkPolicy") -> None:
        """Writes the other's weights and moments into those that this one is a view of."""
        for ours, theirs in zip(chain(*self._weights), chain(*other._weights), strict=True):
            ours.copy_(theirs)
        if self._moments and other._moments:
            self._moments.restore(other._moments.state())

    def contents(self) -> dict[str, Any]:
        flat = torch.cat([each.flatten() for part in self._weights for each in part])
        return {
            "encoder": asdict(self._encoder),
            "head": asdict(self._head),
            "squash": self._squash,
            "weights": flat.cpu().numpy(),
            **(self._moments.state("moments.") if self._moments else {}),
        }

    @classmethod
    def from_contents(cls, contents: dict[str, Any], actions: Actions) -> Self:
        encoder, head = Encoder(**contents["encoder"]), Perceptron(**contents["head"])
        moments = None
        if "moments.mean" in contents:
            moments = Moments(encoder.shape)
            moments.restore(contents, "moments.")
        weights = Network(encoder, head).split(torch.tensor(contents["weights"]))
        return cls(actions, encoder, head, weights, moments, contents["squash"])


class TablePolicy(Policy):
    """Takes the action with the highest value in the nearest cell of which something is known."""

    kind = "table"

    def __init__(self, grid: Grid, values: Array, known: Array | None = None) -> None:
        self._grid, self._values = grid, values
        self._known = np.ones(grid.cells, bool) if known is None or not known.any() else known
        self._stand_ins: dict[int, int] = {}

    def act(self, observations: Array, masks: Array | None) -> Array:
        values = self.scores(observations)
        if masks is not None:
            values = np.where(masks, values, -np.inf)
        chosen = []
        for row, observation in zip(values, observations, strict=True):
            # Always taking the first of equals would push one way. A checksum is as good as
            # chance, and yet gives one observation one action.
            equals = np.flatnonzero(row == row.max())
            chosen.append(equals[zlib.crc32(observation.tobytes()) % len(equals)])
        return np.array(chosen)

    def scores(self, observations: Array) -> Array:
        """The values of the cells whose actions it takes."""
        return self._values[[self._nearest_known(self._grid.locate(x)[0]) for x in observations]]

    def contents(self) -> dict[str, Any]:
        return {"grid": asdict(self._grid), "values": self._values, "known": self._known}

    @classmethod
    def from_contents(cls, contents: dict[str, Any], actions: Actions) -> Self:
        return cls(Grid(**contents["grid"]), contents["values"], contents["known"])

    def _nearest_known(self, cell: int) -> int:
        if self._known[cell]:
            return cell
        if cell not in self._stand_ins:
            candidates = np.flatnonzero(self._known)
            places = np.transpose(np.unravel_index(candidates, self._grid.buckets))
            distances = ((places - np.unravel_index(cell, self._grid.buckets)) ** 2).sum(1)
            self._stand_ins[cell] = int(candidates[distances.argmin()])
        return self._stand_ins[cell]
