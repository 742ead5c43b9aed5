"""Networks as functions of one flat vector of weights.

A flat vector lets an optimiser step or a target copy be one operation. A perceptron also runs on
NumPy views of that vector, which choose an action several times sooner than torch does.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate, pairwise
from typing import Any, Literal, Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from gymdeck_worker.arrays import Array
from gymdeck_worker.learning import products

Activation = Literal["relu", "tanh", "selu"]
Normalization = Literal["none", "layer", "batch"]
Shape = tuple[int, ...]

_ZERO = np.zeros((), np.float32)
_TORCH: dict[Activation, Callable[[Tensor], Tensor]] = {
    "relu": torch.relu,
    "tanh": torch.tanh,
    "selu": torch.selu,
}
_NUMPY: dict[Activation, Callable[[Array], Array]] = {
    "relu": lambda x: np.maximum(x, _ZERO),
    "tanh": np.tanh,
    "selu": lambda x: 1.0507010 * (np.maximum(x, 0) + 1.6732632 * np.expm1(np.minimum(x, 0))),
}


class Part(Protocol):
    @property
    def shapes(self) -> list[Shape]: ...
    def initial(self, rng: np.random.Generator) -> list[Array]: ...
    def __call__(self, weights: list[Any], /, *inputs: Any) -> Any: ...


@dataclass(frozen=True)
class Encoder:
    """Convolutions for an image. A vector passes unchanged."""

    shape: Shape
    channels: tuple[int, ...] = ()

    @cached_property
    def _layers(self) -> list[tuple[Shape, int, int]]:
        """Of each convolution: its kernel's shape, its stride, and how many numbers it gives."""
        if len(self.shape) == 1:
            return []
        layers: list[tuple[Shape, int, int]] = []
        depth, height, width = self.shape
        for index, channels in enumerate(self.channels):
            size, stride = ((8, 4), (4, 2), (3, 1))[min(index + (min(self.shape[1:]) < 48), 2)]
            size = min(size, height, width)
            height, width = (height - size) // stride + 1, (width - size) // stride + 1
            layers.append(((channels, depth, size, size), stride, channels * height * width))
            depth = channels
        return layers

    @property
    def outputs(self) -> int:
        return self._layers[-1][2] if self._layers else math.prod(self.shape)

    @property
    def shapes(self) -> list[Shape]:
        return [shape for kernel, _, _ in self._layers for shape in (kernel, kernel[:1])]

    def initial(self, rng: np.random.Generator) -> list[Array]:
        return [
            rng.normal(0, math.sqrt(2 / math.prod(shape[1:])), shape) * (len(shape) > 1)
            for shape in self.shapes
        ]

    def __call__(self, weights: list[Any], /, *inputs: Any) -> Any:
        (x,) = inputs
        if len(self.shape) == 1:
            return x
        x = x.float() * (1 / 255)
        for index, (_, stride, _) in enumerate(self._layers):
            x = functional.conv2d(x, weights[2 * index], weights[2 * index + 1], stride).relu()
        return x.flatten(1)


@dataclass(frozen=True)
class Perceptron:
    inputs: int
    hidden: tuple[int, ...]
    outputs: int
    activation: Activation = "relu"
    normalization: Normalization = "none"
    members: int | None = None
    """So many independent networks, which adds a first axis to the output."""
    dueling: bool = False
    """Half of the last hidden layer gives a state value, and the other half advantages."""
    output_gain: float | None = None
    """Start with orthogonal weights, the last of them scaled by this, and no biases."""

    @cached_property
    def _sizes(self) -> list[tuple[int, int]]:
        *hidden, (last, outputs) = pairwise((self.inputs, *self.hidden, self.outputs))
        half = last // 2
        return hidden + ([(half, 1), (last - half, outputs)] if self.dueling else [(last, outputs)])

    @cached_property
    def _largest(self) -> int:
        return max(map(math.prod, self._sizes))

    @property
    def shapes(self) -> list[Shape]:
        """Weights and biases; then each normalisation's gain and shift; then running moments."""
        sizes = [size for rows, columns in self._sizes for size in ((rows, columns), (1, columns))]
        sizes += [
            (1, width) for _ in range(self._extras) for width in self.hidden for _ in range(2)
        ]
        return [(self.members, *size) if self.members else size for size in sizes]

    @property
    def _extras(self) -> int:
        return {"none": 0, "layer": 1, "batch": 2}[self.normalization]

    def initial(self, rng: np.random.Generator) -> list[Array]:
        shapes, weights = self.shapes, []
        for index, (rows, _) in enumerate(self._sizes):
            matrix, bias = shapes[2 * index : 2 * index + 2]
            if self.output_gain is None:
                bound = 1 / math.sqrt(max(rows, 1))
                weights += [rng.uniform(-bound, bound, matrix), rng.uniform(-bound, bound, bias)]
            else:
                gain = math.sqrt(2) if index < len(self.hidden) else self.output_gain
                left, _, right = np.linalg.svd(rng.normal(size=matrix), full_matrices=False)
                weights += [gain * left @ right, np.zeros(bias)]
        # Gains and variances start at 1, shifts and means at 0.
        return weights + [
            np.full(shape, 1.0 - i % 2) for i, shape in enumerate(shapes[len(weights) :])
        ]

    def __call__(
        self, weights: list[Any], /, *inputs: Any, moments: list[Tensor] | None = None
    ) -> Any:
        """With `moments`, batch normalisation uses the batch's own, and appends them there."""
        x = inputs[0] if len(inputs) == 1 else torch.cat(inputs, -1)
        on_numpy = isinstance(x, np.ndarray)
        if not on_numpy and weights[0].ndim == 3 and products.is_large(x, self._largest):
            # One after another, each member's activations stay in the processor's cache.
            members = zip(*weights, strict=True)
            return torch.stack([self(list(member), x, moments=moments) for member in members])
        linear: Any = _numpy_linear if on_numpy else products.linear
        activate: Any = (_NUMPY if on_numpy else _TORCH)[self.activation]
        depth = len(self.hidden)
        for layer in range(depth):
            x = linear(x, weights[2 * layer], weights[2 * layer + 1])
            if self.normalization != "none":
                x = self._normalize(x, weights[2 * (len(self._sizes) + layer) :], moments)
            x = activate(x)
        if not self.dueling:
            return linear(x, weights[2 * depth], weights[2 * depth + 1])
        half = x.shape[-1] // 2
        value = linear(x[..., :half], *weights[2 * depth : 2 * depth + 2])
        advantages = linear(x[..., half:], *weights[2 * depth + 2 : 2 * depth + 4])
        return value + advantages - advantages.mean(-1, keepdims=True)

    def _normalize(self, x: Any, weights: list[Any], moments: list[Tensor] | None) -> Any:
        if self.normalization == "batch" and moments is None:
            variance, mean = weights[2 * len(self.hidden) :][:2]
        else:
            axis = -1 if self.normalization == "layer" else -2
            mean = x.mean(axis, keepdims=True)
            variance = ((x - mean) ** 2).mean(axis, keepdims=True)
            if self.normalization == "batch" and moments is not None:
                moments += [variance.detach().flatten(), mean.detach().flatten()]
        return (x - mean) * (variance + 1e-5) ** -0.5 * weights[0] + weights[1]


@dataclass(frozen=True)
class Vector:
    """Free numbers, such as the spread of a policy."""

    size: int
    start: float

    @property
    def shapes(self) -> list[Shape]:
        return [(self.size,)]

    def initial(self, rng: np.random.Generator) -> list[Array]:
        return [np.full(self.size, self.start)]

    def __call__(self, weights: list[Any], /, *inputs: Any) -> Any:
        return weights[0]


class Network:
    """Parts whose weights lie one after another in a flat vector."""

    def __init__(self, *parts: Part) -> None:
        self.parts = parts
        self._shapes = [shape for part in parts for shape in part.shapes]
        self._sizes = [math.prod(shape) for shape in self._shapes]
        self._spans = list(pairwise(accumulate((len(part.shapes) for part in parts), initial=0)))
        self.size = sum(self._sizes)

    def initial(self, rng: np.random.Generator) -> Array:
        pieces = [piece.ravel() for part in self.parts for piece in part.initial(rng)]
        return np.concatenate(pieces, dtype=np.float32)

    def split(self, flat: Any) -> list[list[Any]]:
        """Each part's weights, as views. An array with rows is a population of networks."""
        if isinstance(flat, np.ndarray):
            pieces = np.split(flat, list(accumulate(self._sizes[:-1])), axis=-1)
        else:
            pieces = flat.split_with_sizes(self._sizes)
        lead = flat.shape[:-1]
        views = [
            each.reshape(*lead, *shape) for each, shape in zip(pieces, self._shapes, strict=True)
        ]
        return [views[start:stop] for start, stop in self._spans]

    def bind(self, flat: Any) -> list[Callable[..., Any]]:
        """Each part as a function of its inputs."""
        return [partial(part, own) for part, own in zip(self.parts, self.split(flat), strict=True)]


def with_moments(flat: Tensor, moments: list[Tensor]) -> Tensor:
    """Moves the running moments, which end a perceptron's weights, toward a batch's."""
    if not moments:
        return flat
    new = torch.cat(moments)
    return torch.cat([flat[: -len(new)], flat[-len(new) :].lerp(new, 0.1)])


def _numpy_linear(x: Array, weight: Array, bias: Array) -> Array:
    # For plain matrices, `dot` takes half the time to call.
    result: Array = x.dot(weight) if x.ndim == weight.ndim == 2 else x @ weight
    result += bias
    return result
