"""Runs a gradient update: eagerly, from a tape, compiled ahead of time, or as a CUDA graph."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

from gymdeck_worker.arrays import Arrays
from gymdeck_worker.learning import compiler
from gymdeck_worker.learning.adam import Tensors
from gymdeck_worker.learning.state import Stateful
from gymdeck_worker.learning.tape import Tape

Update = Callable[[Tensors, Tensors, Tensors], tuple[Tensors, Tensors]]
"""From the state, a batch and settings, to the entries of the state that change, and metrics."""
U = TypeVar("U", bound=Callable[..., tuple[Tensors, Tensors]])
_Run = Callable[[list[Tensor]], Tensor]

# Past so many bytes of intermediate results, one thread or several do as well eagerly.
_TAPE_BYTES, _TAPE_BYTES_WITH_THREADS = 100_000_000, 4_000_000


def pure(update: U) -> U:
    """Promises that an update depends on its arguments alone, which always have the same shapes:
    no `.item()`, no random numbers, no attribute that changes. It can then run from a tape."""
    update.pure = True  # type: ignore[attr-defined]
    return update


def batches_at_once(batch_bytes: int) -> int:
    """Preparing many batches together is cheaper, as far as they fit the cache."""
    return max(1, 4_000_000 // batch_bytes)


@dataclass(frozen=True)
class Engine:
    device: str = "cpu"
    compiled: bool = False
    waiting: Callable[[str], AbstractContextManager[Any]] = nullcontext
    """Surrounds a long wait, so that the user is told of it."""
    note: Callable[[str], None] = print


class Learner(Stateful):
    """Owns the tensors that updates change. They change in place, so views of them stay true."""

    def __init__(self, engine: Engine, state: Arrays) -> None:
        self.engine = engine
        self.tensors = {
            name: torch.tensor(array, device=engine.device) for name, array in state.items()
        }
        self._steps: dict[Update, _Step] = {}

    def __getitem__(self, name: str) -> Tensor:
        return self.tensors[name]

    def run(
        self, update: Update | Sequence[Update], batches: Arrays, settings: Mapping[str, float]
    ) -> dict[str, float]:
        """Applies `update`, or each of several in turn, once for each entry along the first axis
        of `batches`, and returns the last one's metrics."""
        count = len(next(iter(batches.values())))
        updates = update if isinstance(update, Sequence) else [update] * count
        for each in set(updates) - self._steps.keys():
            self._steps[each] = _Step(each, self, list(batches), list(settings))
        steps = [self._steps[each] for each in updates]
        with torch.inference_mode(all(step.recorded for step in steps)), _plain_arithmetic():
            values, *columns = (
                torch.from_numpy(np.ascontiguousarray(each)).to(self.engine.device).unbind()
                for each in (np.array(list(settings.values()), np.float32), *batches.values())
            )
            for step, *batch in zip(steps, *columns, strict=True):
                metrics = step.run([*batch, *values])
        return dict(zip(step.metrics, metrics.tolist(), strict=True))

    def state(self, prefix: str = "") -> dict[str, Any]:
        return {prefix + name: tensor.cpu().numpy() for name, tensor in self.tensors.items()}

    def restore(self, state: Mapping[str, Any], prefix: str = "") -> None:
        for name, tensor in self.tensors.items():
            tensor.copy_(torch.tensor(state[prefix + name]))


class _Step:
    """One update as a function of a flat list of tensors, which writes its result to the state."""

    def __init__(
        self, update: Update, learner: Learner, batch: list[str], settings: list[str]
    ) -> None:
        self._update, self._engine = update, learner.engine
        self._names = (list(learner.tensors), batch, settings)
        self._state = list(learner.tensors.values())
        self.metrics: list[str] = []
        self.recorded = False
        """It can run in inference mode, where a processor's operations cost less to call."""
        self.run: _Run = self._first

    def _apply(self, *tensors: Tensor) -> Tensor:
        rest = iter(tensors)
        state, batch, settings = (dict(zip(names, rest, strict=False)) for names in self._names)
        changed, metrics = self._update(state, batch, settings)
        self.metrics = list(metrics)
        with torch.no_grad():
            report = torch.stack(list(metrics.values()))
            for name, tensor in changed.items():
                state[name].copy_(tensor)
        return report

    def _first(self, inputs: list[Tensor]) -> Tensor:
        engine, run = self._engine, None
        if engine.compiled:
            run = self._capture(inputs) if engine.device == "cuda" else self._compile(inputs)
        if not run and engine.device == "cpu" and hasattr(self._update, "pure"):
            run = self._tape(inputs)
        self.recorded = run is not None and engine.device == "cpu"
        self.run = run or (lambda inputs: self._apply(*self._state, *inputs))
        return self.run(inputs)

    def _compile(self, inputs: list[Tensor]) -> _Run | None:
        try:
            with self._engine.waiting("Compiling the update"):
                compiled = compiler.compiled(self._apply, _copies([*self._state, *inputs]))
        except Exception as error:
            cause = str(error).strip().partition("\n")[0]
            self._engine.note(f"Training without compiling, as the compiler failed: {cause}")
            return None
        return lambda inputs: compiled([*self._state, *inputs])[0]

    def _tape(self, inputs: list[Tensor]) -> _Run | None:
        fixed, before = _copies(inputs), _copies(self._state)
        alone = torch.get_num_threads() == 1
        with Tape(_TAPE_BYTES if alone else _TAPE_BYTES_WITH_THREADS) as tape:
            report = self._apply(*self._state, *fixed)
        # Recording rounds differently from playing, and a resumed run records at another step.
        torch._foreach_copy_(self._state, before)
        return _through(fixed, tape.player(report)) if tape.playable else None

    def _capture(self, inputs: list[Tensor]) -> _Run:
        fixed = _copies(inputs)
        # Libraries set themselves up on first use, which must not happen inside the capture.
        stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            self._apply(*_copies(self._state), *fixed)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=stream):
            report = self._apply(*self._state, *fixed)

        def play() -> Tensor:
            graph.replay()
            return report

        return _through(fixed, play)


def _through(fixed: list[Tensor], play: Callable[[], Tensor]) -> _Run:
    """A recording reads the tensors that it was made with."""

    def run(inputs: list[Tensor]) -> Tensor:
        torch._foreach_copy_(fixed, inputs)
        return play()

    return run


@contextmanager
def _plain_arithmetic() -> Iterator[None]:
    """The moments of a dead unit decay into subnormal numbers, on which processors crawl. And
    NumPy would warn of an overflow that torch passes over."""
    torch.set_flush_denormal(True)
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        torch.set_flush_denormal(False)


def _copies(tensors: Sequence[Tensor]) -> list[Tensor]:
    return [tensor.clone() for tensor in tensors]
