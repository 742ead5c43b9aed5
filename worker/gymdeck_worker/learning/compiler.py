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

import platformdirs
import torch
from filelock import FileLock
from torch import Tensor

from gymdeck_worker.learning import products
from gymdeck_worker.learning.tape import Tape, address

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
    facts = (
        _transcript(function, example),
        [Path(source).read_bytes() for source in (__file__, products.__file__)],
        torch.get_num_threads(),
        torch.__version__,
        platform.platform(),
        sorted(torch.cpu.get_capabilities().items()),
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]


def _transcript(function: Callable[..., Tensor], example: list[Tensor]) -> list[object]:
    """The operations that it runs, and how they are wired, stand for its source and for each
    parameter that shapes it. Noting them takes a tenth of a full trace's time."""
    with Tape() as tape:
        result = function(*example)
    varying = {*map(address, example), *(address(x) for call in tape.calls for x in call.results)}
    origins: dict[int, int] = {}

    def describe(tensor: Tensor) -> object:
        origin = origins.setdefault(address(tensor), len(origins))
        constant = None if address(tensor) in varying else tensor.tolist()
        return (
            origin,
            tensor.dtype,
            tensor.shape,
            tensor.stride(),
            tensor.storage_offset(),
            constant,
        )

    inputs = [describe(each) for each in example]
    return [inputs, *(call.replacing(describe) for call in tape.calls), describe(result)]
