"""Adam as a pure function. The weights `name` keep their moments under `name.mean` and so on."""

import numpy as np
import torch
from torch import Tensor

from gymdeck_worker.arrays import Array, Arrays

Tensors = dict[str, Tensor]


def trainable(name: str, weights: Array) -> Arrays:
    """The state that `descend` needs."""
    return {
        name: weights,
        f"{name}.mean": np.zeros_like(weights),
        f"{name}.square": np.zeros_like(weights),
        f"{name}.steps": np.zeros((), np.float32),
    }


def tracked(weights: Tensor) -> Tensor:
    """The same weights, ready to have a loss differentiated by them."""
    return weights.detach().requires_grad_()


def descend(
    state: Tensors,
    name: str,
    weights: Tensor,
    loss: Tensor,
    learning_rate: Tensor,
    max_norm: Tensor | None = None,
    epsilon: Tensor | float = 1e-8,
) -> Tensors:
    """One step on `loss`, which was computed from `weights`, the tracked `state[name]`."""
    (gradient,) = torch.autograd.grad(loss, weights)
    steps = state[f"{name}.steps"] + 1
    # The bias corrections go into the scalars, which saves two passes over the weights.
    root = (1 - 0.999**steps).sqrt()
    scalars = [learning_rate * root / (1 - 0.9**steps), epsilon * root]
    if max_norm is not None:
        scalars.append((max_norm / (torch.linalg.vector_norm(gradient) + 1e-6)).clamp(max=1))
    # Unless they are stacked, a compiled update works them out again for every weight.
    step_size, floor, *shortening = torch.stack(scalars).unbind()
    if shortening:
        gradient = gradient * shortening[0]
    mean = state[f"{name}.mean"].lerp(gradient, 0.1)
    square = state[f"{name}.square"].lerp(gradient * gradient, 0.001)
    new = state[name].addcdiv(mean * step_size, square.sqrt() + floor, value=-1)
    return {name: new, f"{name}.mean": mean, f"{name}.square": square, f"{name}.steps": steps}
