"""Compiles a function of tensors with AOTInductor, and keeps the result on disk."""

import hashlib
import os
import platform
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs
import torch
from filelock import FileLock
from torch import Tensor


def available() -> bool:
    default = {"win32": "cl", "darwin": "clang++"}.get(sys.platform, "g++")
    return shutil.which(os.environ.get("CXX", default)) is not None


def cache_folder() -> Path:
    return Path(os.environ.get("GYMDECK_CACHE") or platformdirs.user_cache_dir("gymdeck"))


def compiled(
    function: Callable[..., Tensor], example: list[Tensor]
) -> Callable[[list[Tensor]], list[Tensor]]:
    """`function`, for inputs shaped like `example`. Tracing it may change `example`."""
    from torch.fx.experimental.proxy_tensor import make_fx

    graph = make_fx(function)(*example)
    package = cache_folder() / "updates" / f"{_key(graph, example)}.pt2"
    package.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(package.with_suffix(".lock")):
        if not package.exists():
            with TemporaryDirectory(dir=package.parent) as folder:
                built = Path(folder, package.name)
                with torch.no_grad():
                    torch._inductor.aoti_compile_and_package(
                        torch.export.export(graph, tuple(example)),
                        package_path=str(built),
                        inductor_configs={"compile_threads": 1},
                    )
                built.replace(package)
    loader = torch._C._aoti.AOTIModelPackageLoader(str(package), "model", True, 1, -1)
    return loader.run


def _key(graph: torch.fx.GraphModule, example: list[Tensor]) -> str:
    """The traced operations stand for the source, and for every parameter that shapes them."""
    facts = (
        graph.code,
        [constant.tolist() for constant in graph.buffers()],
        [(tuple(tensor.shape), tensor.dtype) for tensor in example],
        torch.get_num_threads(),
        torch.__version__,
        platform.platform(),
        sorted(torch.cpu.get_capabilities().items()),
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]
