"""What `gymdeck serve` and `gymdeck worker` start."""

import http.client
import os
import socket
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from filelock import Timeout

from gymdeck import discovery
from gymdeck.errors import GymdeckError
from gymdeck.supervisor import Child, supervise

_REACHED_AT = {"0.0.0.0": "127.0.0.1", "localhost": "127.0.0.1", "::": "::1"}


def default_slots() -> int:
    """One core is left for the server and the browser, unless that would leave a single slot."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max((cores or 1) - 1, min(cores or 1, 2))


def serve(
    host: str,
    port: int,
    data: Path,
    token: str | None,
    slots: int | None,
    imports: Sequence[str],
    *,
    with_worker: bool,
    open_browser: bool,
) -> int:
    address = _REACHED_AT.get(host, host)
    url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
    taken = GymdeckError(f"Port {port} is taken. Choose another with --port.", 409)
    # Asked first, or the worker would offer the token to whatever listens there.
    if _is_listening(address, port):
        raise taken
    data = data.expanduser().resolve()
    token = discovery.checked_token((token or "").strip() or discovery.stored_token(data))
    link = f"{url}/#token={quote(token, safe='')}"
    variables = {
        "GYMDECK_HOST": "127.0.0.1" if host == "localhost" else host,
        "GYMDECK_PORT": str(port),
        "GYMDECK_DATA": str(data),
        "GYMDECK_TOKEN": token,
    }
    children = [Child("backend", [], variables)]
    if with_worker:
        children.append(_worker(url, token, slots, imports, None))
    greeted = False

    def greet_when_ready() -> None:
        nonlocal greeted
        if greeted or not _is_healthy(address, port):
            return
        greeted = True
        announce()
        print(f"Gymdeck is running. This link signs you in:\n\n    {link}\n", flush=True)
        print(f"Runs are kept in {data}. Press Ctrl-C to stop.", flush=True)
        if open_browser:
            threading.Thread(target=_open_in_browser, args=[link], daemon=True).start()

    try:
        with discovery.claim(discovery.LocalServer(url, token, str(data))) as announce:
            return supervise(children, greet_when_ready)
    except Timeout:
        raise taken from None


def work(
    url: str | None, token: str | None, slots: int | None, imports: Sequence[str], ray: str | None
) -> int:
    url, token = discovery.locate(url, token)
    if not token:
        raise GymdeckError(f"Give the token of {url} with --token or GYMDECK_TOKEN.", 401)
    print(f"Starting a worker for {url}. Press Ctrl-C to stop.", flush=True)
    return supervise([_worker(url, token, slots, imports, ray)])


def _worker(
    url: str, token: str, slots: int | None, imports: Sequence[str], ray: str | None
) -> Child:
    arguments = ["--server", url, *([f"--ray={ray}"] if ray else [])]
    if slots or not ray:
        arguments += ["--slots", str(slots or default_slots())]
    for source in imports:
        arguments += ["--import", source]
    return Child("worker", arguments, {"GYMDECK_TOKEN": token})


def _open_in_browser(link: str) -> None:
    try:
        browser = webbrowser.get()
    except webbrowser.Error:
        return
    # Without a desktop Python picks a text browser, which would take the terminal over.
    if Path(browser.name).name not in ("www-browser", "links", "elinks", "lynx", "w3m"):
        browser.open(link)


def _is_listening(address: str, port: int) -> bool:
    try:
        socket.create_connection((address, port), timeout=0.1).close()
    except OSError:
        return False
    return True


def _is_healthy(address: str, port: int) -> bool:
    connection = http.client.HTTPConnection(address, port, timeout=0.5)
    try:
        connection.request("GET", "/api/health")
        return connection.getresponse().status == http.HTTPStatus.OK
    except (OSError, http.client.HTTPException):
        return False
    finally:
        connection.close()
