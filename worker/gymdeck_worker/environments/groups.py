"""Several copies of an environment, in this process or spread over subprocesses."""

import multiprocessing
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from multiprocessing.connection import Connection
from typing import Any, Protocol

from gymdeck_worker import sources
from gymdeck_worker.arrays import Array
from gymdeck_worker.environments.arena import Arena, Outcome, Result
from gymdeck_worker.environments.foreign import seed_global_generators
from gymdeck_worker.faults import EnvironmentFault, in_a_sentence, traceback_of
from gymdeck_worker.lifetime import exit_with_parent


class Group(Protocol):
    def reset(self, copy: int, seed: int) -> Outcome: ...
    def step(self, copies: Sequence[int], actions: Array) -> list[Outcome]: ...
    def result(self, copy: int) -> Result: ...
    def close(self) -> None: ...


class LocalGroup:
    def __init__(self, make: Callable[[], Arena], count: int) -> None:
        with ExitStack() as stack:
            self._arenas = [stack.enter_context(closing(make())) for _ in range(count)]
            self._closing = stack.pop_all()

    def reset(self, copy: int, seed: int) -> Outcome:
        return self._arenas[copy].reset(seed)

    def step(self, copies: Sequence[int], actions: Array) -> list[Outcome]:
        # Single choices are quicker to go through as Python's own numbers.
        rows = actions.tolist() if actions.ndim == 1 else actions
        return [self._arenas[copy].step(row) for copy, row in zip(copies, rows, strict=True)]

    def result(self, copy: int) -> Result:
        return self._arenas[copy].result()

    def close(self) -> None:
        self._closing.close()


class SubprocessGroup:
    """Copy i lives in subprocess i % processes, where it is copy i // processes."""

    def __init__(self, make: Callable[[], Arena], count: int, processes: int, seed: int) -> None:
        # Not forked: this process has threads.
        context = multiprocessing.get_context("spawn")
        self._width = min(processes, count)
        self._pipes, self._processes = [], []
        for index in range(self._width):
            ours, theirs = context.Pipe()
            share = len(range(index, count, self._width))
            arguments = (theirs, sources.loaded(), make, share, seed)
            self._processes.append(context.Process(target=_serve, args=arguments, daemon=True))
            self._processes[-1].start()
            theirs.close()
            self._pipes.append(ours)

    def reset(self, copy: int, seed: int) -> Outcome:
        outcome: Outcome = self._call(copy, "reset", seed)
        return outcome

    def step(self, copies: Sequence[int], actions: Array) -> list[Outcome]:
        rows: dict[int, list[int]] = {}
        for row, copy in enumerate(copies):
            rows.setdefault(copy % self._width, []).append(row)
        for process, its in rows.items():
            self._pipes[process].send(
                ("step", [copies[row] // self._width for row in its], actions[its])
            )
        outcomes: dict[int, Outcome] = {}
        for process, its in rows.items():
            outcomes.update(zip(its, self._receive(process), strict=True))
        return [outcomes[row] for row in range(len(copies))]

    def result(self, copy: int) -> Result:
        result: Result = self._call(copy, "result")
        return result

    def close(self) -> None:
        for pipe in self._pipes:
            pipe.close()
        for process in self._processes:
            process.join(2)
            process.kill()

    def _call(self, copy: int, method: str, *arguments: int) -> Any:
        self._pipes[copy % self._width].send((method, copy // self._width, *arguments))
        return self._receive(copy % self._width)

    def _receive(self, process: int) -> Any:
        try:
            answer = self._pipes[process].recv()
        except (EOFError, OSError):
            raise EnvironmentFault("An environment's subprocess has crashed.") from None
        if isinstance(answer, EnvironmentFault):
            raise answer
        return answer


def _serve(
    pipe: Connection, imports: list[str], make: Callable[[], Arena], count: int, seed: int
) -> None:
    exit_with_parent()
    with ExitStack() as stack, suppress(EOFError, ConnectionError):
        try:
            sources.load_all(imports)
            seed_global_generators(seed)
            group = stack.enter_context(closing(LocalGroup(make, count)))
            while True:
                method, *arguments = pipe.recv()
                pipe.send(getattr(group, method)(*arguments))
        except BaseException as error:
            fault = EnvironmentFault(in_a_sentence(error))
            fault.add_note(traceback_of(error))
            pipe.send(fault)
            # Stay until the parent has read it: it may be about to write first.
            while True:
                pipe.recv()
