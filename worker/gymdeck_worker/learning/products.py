"""Matrix products, each by the kernel that is quickest for its shape.

The choice rests on shapes and threads alone, so a run always rounds the same way.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from gymdeck_worker.arrays import Array

# Torch's kernel leaves half of an AMD core unused, and NumPy's does not. Crossing over costs
# microseconds, which a product repays from so many multiplications on.
_LARGE = 1_000_000
_NARROW = 4
# Torch aligns its memory to cache lines, which repays a slower call from so many numbers on.
_ALIGNED = 20_000


def linear(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """`x @ weight + bias`. Weights with a first axis are those of several networks."""
    if weight.ndim == 3:
        return torch.baddbmm(bias, x.expand(len(weight), -1, -1), weight)
    if is_large(x, weight.numel()):
        return _LargeProduct.apply(x, weight) + bias  # type: ignore[no-any-return, no-untyped-call]
    return torch.addmm(bias, x, weight)


def is_large(x: Tensor, weights: int) -> bool:
    """Whether a layer with so many weights is left to NumPy, which has only one thread."""
    # ONNX is exported by tracing, and knows only torch's own operations.
    if torch.jit.is_tracing():  # type: ignore[attr-defined, no-untyped-call]
        return False
    return x.shape[0] * weights >= _LARGE and x.is_cpu and torch.get_num_threads() == 1


def _by_numpy(left: Array, right: Array) -> Tensor:
    if len(left) * right.shape[1] < _ALIGNED:
        return torch.from_numpy(left.dot(right))
    result = torch.empty(len(left), right.shape[1])
    left.dot(right, result.numpy())
    return result


def _both_gradients(x: Tensor, weight: Tensor, gradient: Tensor) -> tuple[Tensor, Tensor]:
    outer = gradient.numpy()
    return _by_numpy(outer, weight.numpy().T), _by_numpy(x.numpy().T, outer)


def _operator(schema: str, run: Callable[..., Any], shapes: Callable[..., Any]) -> Any:
    """Makes `run` an operation of torch's, which a compiled update can call too."""
    name = schema.partition("(")[0]
    torch.library.define(f"gymdeck::{name}", schema.removeprefix(name))
    torch.library.impl(f"gymdeck::{name}", "cpu", run)
    torch.library.register_fake(f"gymdeck::{name}", shapes)
    return getattr(torch.ops.gymdeck, name).default


product = _operator(
    "product(Tensor left, Tensor right) -> Tensor",
    lambda left, right: _by_numpy(left.numpy(), right.numpy()),
    torch.mm,
)
gradients = _operator(
    "gradients(Tensor x, Tensor weight, Tensor gradient) -> (Tensor, Tensor)",
    _both_gradients,
    lambda x, weight, gradient: (gradient @ weight.T, x.T @ gradient),
)


class _LargeProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor) -> Any:
        context.save_for_backward(x, weight)
        return product(x, weight)

    @staticmethod
    def backward(context: Any, *outer: Tensor) -> Any:
        (gradient,), (x, weight) = outer, context.saved_tensors
        for_x, for_weight = context.needs_input_grad
        if for_x and for_weight:
            return gradients(x, weight, gradient)
        return (product(gradient, weight.T), None) if for_x else (None, product(x.T, gradient))


def _compiled_product(left: Tensor, right: Tensor) -> Any:
    """A narrow product is spelled out, so that the compiler fuses it with its neighbours."""
    (rows, inner), columns = left.shape, right.shape[1]
    if inner <= _NARROW:
        return sum(left[:, i, None] * right[i] for i in range(inner))
    if columns <= _NARROW and left.stride(1) == 1:
        return torch.stack([(left * each).sum(1) for each in right.T.contiguous()]).T
    if columns <= _NARROW:
        return torch.stack([(left.T * each[:, None]).sum(0) for each in right.T]).T
    if rows <= _NARROW:
        return torch.stack([(each[:, None] * right).sum(0) for each in left])
    return NotImplemented


def _compiled_linear(bias: Tensor, x: Tensor, weight: Tensor) -> Any:
    result = _compiled_product(x, weight)
    return (x @ weight if result is NotImplemented else result) + bias


WHEN_COMPILED: dict[Any, Callable[..., Any]] = {
    torch.ops.aten.mm.default: _compiled_product,
    torch.ops.aten.addmm.default: _compiled_linear,
}
