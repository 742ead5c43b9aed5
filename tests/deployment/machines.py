"""Stand-ins for other machines: processes of their own, some in Linux namespaces."""

import shutil
import subprocess
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.harness import GYMDECK, isolated_environment

UNSHARE = ["unshare", "--map-root-user"]


def require_namespace(*command):
    if not shutil.which("unshare"):
        pytest.skip("It needs Linux namespaces, and there is no `unshare`.")
    trial = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if trial.returncode:
        pytest.skip(f"No namespace can be made here: {trial.stderr.strip()}")


def blind_to(folder):
    """The start of a command for which the folder is empty."""
    return [*UNSHARE, "--mount", "sh", "-c", 'mount -t tmpfs -o ro none "$0" && exec "$@"', folder]


def pull_the_plug(process):
    """Kills it and all that it has started, with no chance for any of them to react."""
    if process.poll() is None:
        root = psutil.Process(process.pid)
        family = [root, *root.children(recursive=True)]
        for act in (psutil.Process.suspend, psutil.Process.kill):
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    act(member)
    process.wait()


@contextmanager
def running(*command, **options):
    process = subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, **options)
    try:
        yield process
    finally:
        pull_the_plug(process)


def remote_worker(home, url, token, *arguments, within=()):
    """It is told nothing but the address and the token."""
    home.mkdir(exist_ok=True)
    variables = isolated_environment(home) | {"GYMDECK_TOKEN": token}
    return running(
        *within, *GYMDECK, "worker", "--server", url, *arguments, env=variables, cwd=home
    )
