"""Records the operations of a function of tensors once, and then repeats them in fixed memory.

It is to a processor what a CUDA graph is to a GPU: autograd, views, allocations and the Python
between them fall away, and no compiler is needed.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, UntypedStorage
from torch.utils._python_dispatch import TorchDispatchMode

from gymdeck_worker.learning.kernels import Call, can_repeat, repeat, tensors_in


class Tape(TorchDispatchMode):
    """Notes the calls that are made within it, but for views, which follow their base. It keeps
    their tensors alive, so an address names one piece of memory."""

    def __init__(self, most_bytes: float = math.inf) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.calls: list[Call] = []
        self._room = most_bytes

    @property
    def playable(self) -> bool:
        return self._room >= 0 and all(map(can_repeat, self.calls))

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        result = func(*args, **kwargs)
        if self._room >= 0 and not (func.is_view or func is torch.ops.aten._unsafe_view.default):
            results = [] if func._schema.is_mutable else tensors_in(result)
            self.calls.append(Call(func, args, kwargs, results))
            self._room -= sum(each.nbytes for each in results)
        return result

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        # Skipping it would import it, which takes a second.
        return False

    def player(self, result: Tensor) -> Callable[[], Tensor]:
        """Repeats the calls on what their inputs then hold, and gives `result` anew."""
        homes = self._share_memory(result)

        def moved(tensor: Tensor) -> Tensor:
            home = homes.get(address(tensor), tensor.untyped_storage())
            layout = tensor.storage_offset(), tensor.shape, tensor.stride()
            return torch.empty(0, dtype=tensor.dtype).set_(home, *layout)

        actions = [action for call in self.calls for action in repeat(call.replacing(moved))]
        answer = moved(result)

        def play() -> Tensor:
            for action in actions:
                action()
            return answer

        return play

    def _share_memory(self, kept: Tensor) -> dict[int, UntypedStorage]:
        """A result goes where another has had its last use, which is still in the cache."""
        last_use = {address(each): call for call in self.calls for each in call.tensors}
        del last_use[address(kept)]
        homes: dict[int, UntypedStorage] = {}
        free: defaultdict[int, list[UntypedStorage]] = defaultdict(list)
        for call in self.calls:
            for result in call.results:
                own = result.untyped_storage()
                homes[address(result)] = (free[own.nbytes()] or [own]).pop()
            for place in dict.fromkeys(map(address, call.tensors)):
                if place in homes and last_use.get(place) is call:
                    free[homes[place].nbytes()].append(homes[place])
        return homes


def address(tensor: Tensor) -> int:
    """Of the memory that it views. Unlike a pointer to the data, it tells empty ones apart."""
    return int(tensor.untyped_storage()._cdata)
