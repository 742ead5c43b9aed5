"""Compiles a function of tensors with AOTInductor, and keeps the result on disk."""

import hashlib
import os
import platform
import shutil
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import platformdirs
import torch
from filelock import FileLock
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

from gymdeck_worker.learning import products

_OPTIONS = {
    "compile_threads": 1,
    "cpp.use_decompose_tanh": True,
    "cpp.enable_floating_point_contract_flag": "fast",
    # Its patterns would undo `products.WHEN_COMPILED`, and move Adam's scalars into the loop.
    "pattern_matcher": False,
}


def available() -> bool:
    default = {"win32": "cl", "darwin": "clang++"}.get(sys.platform, "g++")
    return shutil.which(os.environ.get("CXX", default)) is not None


def cache_folder() -> Path:
    return Path(os.environ.get("GYMDECK_CACHE") or platformdirs.user_cache_dir("gymdeck"))


def compiled(
    function: Callable[..., Tensor], example: list[Tensor]
) -> Callable[[list[Tensor]], list[Tensor]]:
    """`function`, for inputs shaped like `example`. Tracing it may change `example`."""
    package = cache_folder() / "updates" / f"{_key(function, example)}.pt2"
    package.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(package.with_suffix(".lock")):
        if not package.exists():
            with TemporaryDirectory(dir=package.parent) as folder:
                _build(function, example, built := Path(folder, package.name))
                built.replace(package)
    loader = torch._C._aoti.AOTIModelPackageLoader(str(package), "model", True, 1, -1)
    return loader.run


def _build(function: Callable[..., Tensor], example: list[Tensor], package: Path) -> None:
    from torch.fx.experimental.proxy_tensor import make_fx

    graph = make_fx(function, products.WHEN_COMPILED)(*example)
    # Torch warns of its own deprecations, which would land in the run's log.
    with torch.no_grad(), warnings.catch_warnings(action="ignore", category=FutureWarning):
        torch._inductor.aoti_compile_and_package(
            torch.export.export(graph, tuple(example)),
            package_path=str(package),
            inductor_configs=dict(_OPTIONS),
        )


def _key(function: Callable[..., Tensor], example: list[Tensor]) -> str:
    """The operations that it runs stand for its source, and for each parameter that shapes them."""
    with _Transcript(example) as transcript:
        transcript.note("result", function(*example))
    facts = (
        transcript.lines,
        [Path(source).read_bytes() for source in (__file__, products.__file__)],
        torch.get_num_threads(),
        torch.__version__,
        platform.platform(),
        sorted(torch.cpu.get_capabilities().items()),
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]


class _Transcript(TorchDispatchMode):
    """Notes each operation and where its tensors came from, in a tenth of a full trace's time."""

    def __init__(self, inputs: list[Tensor]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.lines: list[object] = []
        # Each tensor is held, so that no other can take its address.
        self._origins: dict[int, tuple[int, Tensor]] = {}
        self.note("inputs", inputs)

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self.note(str(func), (args, kwargs), given=True)
        self.note("gives", result := func(*args, **(kwargs or {})))
        return result

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        # Skipping it would import it, which takes a second.
        return False

    def note(self, title: str, values: Any, given: bool = False) -> None:
        def describe(tensor: Tensor) -> object:
            address = tensor.untyped_storage().data_ptr()
            constant = tensor.tolist() if given and address not in self._origins else None
            origin, _ = self._origins.setdefault(address, (len(self._origins), tensor))
            layout = tensor.dtype, tensor.shape, tensor.stride(), tensor.storage_offset()
            return origin, layout, constant

        self.lines.append((title, tree_map_only(Tensor, describe, values)))
