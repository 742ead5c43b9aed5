"""Matrix products, each by the kernel that is quickest for its shape.

The choice rests on shapes and threads alone, so a run always rounds the same way.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

# Torch's kernel leaves half of an AMD core unused, and NumPy's does not. Crossing over costs
# microseconds, which a product repays from so many multiplications on.
_LARGE = 2_000_000
_LARGE_COMPILED = 1_000_000
_NARROW = 4

_library = torch.library.Library("gymdeck", "DEF")  # type: ignore[no-untyped-call]
_library.define("product(Tensor left, Tensor right) -> Tensor")  # type: ignore[no-untyped-call]
torch.library.impl(
    "gymdeck::product",
    "cpu",
    lambda left, right: torch.from_numpy(left.numpy() @ right.numpy()),
    lib=_library,
)
torch.library.register_fake(
    "gymdeck::product", lambda left, right: left.new_empty(len(left), right.shape[1]), lib=_library
)
product: Callable[[Tensor, Tensor], Tensor] = torch.ops.gymdeck.product.default


def linear(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """`x @ weight + bias`. Weights with a first axis are those of several networks."""
    if weight.ndim == 3:
        return torch.baddbmm(bias, x.expand(len(weight), -1, -1), weight)
    if is_large(x, weight.numel()):
        return _LargeProduct.apply(x, weight) + bias  # type: ignore[no-any-return, no-untyped-call]
    return torch.addmm(bias, x, weight)


def is_large(x: Tensor, weights: int, least: int = _LARGE) -> bool:
    """Whether a layer with so many weights is left to NumPy, which has only one thread."""
    return x.shape[0] * weights >= least and x.is_cpu and torch.get_num_threads() == 1


class _LargeProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor) -> Tensor:
        context.save_for_backward(x, weight)
        return product(x, weight)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, Tensor | None]:
        (gradient,), (x, weight) = gradients, context.saved_tensors
        for_x, for_weight = context.needs_input_grad
        return (
            product(gradient, weight.T) if for_x else None,
            product(x.T, gradient) if for_weight else None,
        )


def _compiled_product(left: Tensor, right: Tensor) -> Any:
    """A narrow product is spelled out, so that the compiler fuses it with its neighbours."""
    (rows, inner), columns = left.shape, right.shape[1]
    if inner <= _NARROW:
        return sum(left[:, i, None] * right[i] for i in range(inner))
    if columns <= _NARROW and left.stride(1) == 1:
        return torch.stack([(left * each).sum(1) for each in right.T.contiguous()], 1)
    if columns <= _NARROW:
        return torch.stack([(left.T * each[:, None]).sum(0) for each in right.T]).T
    if rows <= _NARROW:
        return torch.stack([(each[:, None] * right).sum(0) for each in left])
    if is_large(left, right.numel(), _LARGE_COMPILED):
        return product(left.detach(), right.detach())
    return NotImplemented


def _compiled_linear(bias: Tensor, x: Tensor, weight: Tensor) -> Any:
    result = _compiled_product(x, weight)
    return (x @ weight if result is NotImplemented else result) + bias


WHEN_COMPILED: dict[Any, Callable[..., Any]] = {
    torch.ops.aten.mm.default: _compiled_product,
    torch.ops.aten.addmm.default: _compiled_linear,
}
