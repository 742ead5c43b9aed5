"""How to repeat one of torch's operations on the same memory.

The commonest go to NumPy, which takes a quarter of the time to call, and whose small products and
tanh are several times as quick. Each of those takes the results and then the arguments as arrays,
and gives the calls that fill the results.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tag, Tensor, from_numpy

from gymdeck_worker.arrays import Array
from gymdeck_worker.learning import products

Actions = list[Callable[[], object]]
_aten = torch.ops.aten
_IRREGULAR = {Tag.data_dependent_output, Tag.dynamic_output_shape, Tag.inplace_view}


class Call(NamedTuple):
    operation: Any
    args: Sequence[Any]
    kwargs: dict[str, Any]
    results: list[Tensor]
    """Only new tensors: no view, and nothing that it has changed in place."""

    @property
    def tensors(self) -> list[Tensor]:
        return [*tensors_in(*self.args, *self.kwargs.values()), *self.results]

    def replacing(self, change: Callable[[Tensor], Any]) -> "Call":
        def changed(value: Any) -> Any:
            if isinstance(value, list | tuple):
                return [changed(each) for each in value]
            return change(value) if isinstance(value, Tensor) else value

        kwargs = {name: changed(value) for name, value in self.kwargs.items()}
        return Call(self.operation, changed(self.args), kwargs, changed(self.results))


def tensors_in(*values: Any) -> list[Tensor]:
    """An operation's arguments nest one deep, and torch's own walk takes ten times as long."""
    lists = (each if isinstance(each, list | tuple) else [each] for each in values)
    return [each for some in lists for each in some if isinstance(each, Tensor)]


def can_repeat(call: Call) -> bool:
    """A convolution's several gradients rule it out, and repeating one would gain nothing."""
    known = len(call.results) <= 1 or call.operation in _ON_ARRAYS
    return known and _IRREGULAR.isdisjoint(call.operation.tags)


def repeat(call: Call) -> Actions:
    operation, args, kwargs, results = call
    if not results:
        return [partial(operation._op, *args, **kwargs)]
    plain = all(each.dtype == torch.float32 for each in call.tensors)
    if operation in _ON_ARRAYS and plain and all(each.is_contiguous() for each in results):
        # An option that the kernel does not take, such as `alpha`, leaves the call to torch.
        with suppress(TypeError):
            arrays = call.replacing(Tensor.numpy)
            return _ON_ARRAYS[operation](*arrays.results, *arrays.args, **arrays.kwargs)
    (result,) = results
    # A loss would use a given result as scratch space, and resize it.
    if result.ndim and (writer := _writer(operation)):
        name = writer._schema.arguments[-1].name
        return [partial(writer._op, *args, **kwargs, **{name: result})]
    run = partial(operation._op, *args, **kwargs)
    return [lambda: result.copy_(run())]


@cache
def _writer(operation: Any) -> Any:
    """The form of an operation that writes into a given tensor, if it has one."""

    def inputs(form: Any) -> list[str]:
        return [f"{each.type} {each.name}" for each in form._schema.arguments if not each.is_out]

    forms = (getattr(operation.overloadpacket, name) for name in operation.overloadpacket)
    writers = (form for form in forms if form._schema.is_mutable)
    return next((form for form in writers if inputs(form) == inputs(operation)), None)


def _each(function: np.ufunc) -> Callable[..., Actions]:
    def kernel(out: Array, *operands: Array | float) -> Actions:
        return [partial(function, *(np.asarray(each, np.float32) for each in operands), out)]

    return kernel


def _fill(value: float) -> Callable[..., Actions]:
    return lambda out, *_, **__: [partial(out.fill, value)]


def _product(out: Array, left: Array, right: Array) -> Actions:
    if out.ndim == 2:
        return [partial(left.dot, right, out)]
    return [action for each in zip(out, left, right, strict=True) for action in _product(*each)]


def _linear(out: Array, bias: Array, left: Array, right: Array) -> Actions:
    return [*_product(out, left, right), partial(from_numpy(out).add_, from_numpy(bias))]


def _sum(out: Array, x: Array, axes: list[int] | None = None, keep: bool = False) -> Actions:
    if x.ndim < 2 or axes not in ([x.ndim - 2], [x.ndim - 1], [-1]):
        return [partial(np.add.reduce, x, tuple(axes) if axes else None, None, out, keep)]
    # NumPy sums slowly along short rows and across rows, but multiplies them by ones quickly.
    rows = x if axes == [x.ndim - 2] else x.swapaxes(-1, -2)
    ones = np.ones((*rows.shape[:-2], 1, rows.shape[-2]), np.float32)
    return _product(out.reshape(*rows.shape[:-2], 1, rows.shape[-1]), ones, rows)


def _mean(out: Array, x: Array, axes: list[int] | None = None, keep: bool = False) -> Actions:
    return [*_sum(out, x, axes, keep), *_each(np.divide)(out, out, x.size / out.size)]


def _join(out: Array, parts: list[Array], axis: int = 0) -> Actions:
    return [partial(np.concatenate, parts, axis, out)]


_ON_ARRAYS: dict[Any, Callable[..., Actions]] = {
    _aten.zeros.default: _fill(0),
    _aten.new_zeros.default: _fill(0),
    _aten.ones_like.default: _fill(1),
    _aten.scalar_tensor.default: lambda out, value, **_: _fill(value)(out),
    _aten.neg.default: _each(np.negative),
    _aten.exp.default: _each(np.exp),
    _aten.sqrt.default: _each(np.sqrt),
    _aten.tanh.default: _each(np.tanh),
    _aten.add.Tensor: _each(np.add),
    _aten.sub.Tensor: _each(np.subtract),
    _aten.rsub.Scalar: lambda out, x, y: _each(np.subtract)(out, y, x),
    _aten.mul.Tensor: _each(np.multiply),
    _aten.mul.Scalar: _each(np.multiply),
    _aten.div.Tensor: _each(np.divide),
    _aten.div.Scalar: _each(np.divide),
    _aten.pow.Scalar: _each(np.power),
    _aten.relu.default: lambda out, x: [
        partial(torch.clamp_min, from_numpy(x), 0, out=from_numpy(out))
    ],
    _aten.sum.default: _sum,
    _aten.sum.dim_IntList: _sum,
    _aten.mean.default: _mean,
    _aten.mean.dim: _mean,
    _aten.cat.default: _join,
    _aten.stack.default: lambda out, parts, axis=0: _join(
        out, [np.expand_dims(each, axis) for each in parts], axis
    ),
    _aten.mm.default: _product,
    _aten.bmm.default: _product,
    _aten.addmm.default: _linear,
    _aten.baddbmm.default: _linear,
    products.product: _product,
    products.gradients: lambda for_x, for_weight, x, weight, gradient: [
        *_product(for_x, gradient, weight.T),
        *_product(for_weight, x.T, gradient),
    ],
}
