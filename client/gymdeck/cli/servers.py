"""`serve` and `worker`."""

import sys
from pathlib import Path

import click

from gymdeck.cli.options import Listed, option, server_option, token_option

slots_option = option(
    "--slots",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="How many runs train at once. By default one fewer than there are cores, but 2 on 2.",
)
import_option = option(
    "--import",
    "imports",
    type=Listed(),
    multiple=True,
    metavar="MODULE_OR_FILE",
    help="Your own environments or algorithms. Repeatable.",
)


@click.command()
@option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines in.")
@option(
    "--port",
    type=click.IntRange(1, 65535),
    metavar="PORT",
    default=8420,
    show_default=True,
    help="Where it listens.",
)
@option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where runs are kept. By default in your user data folder.",
)
@option("--token", help="By default one is generated, and kept in the data folder.")
@slots_option
@option("--no-worker", is_flag=True, help="Train nothing here: workers connect from elsewhere.")
@option("--no-browser", is_flag=True, help="Only print the link.")
@import_option
def serve(
    host: str,
    port: int,
    data: Path | None,
    token: str | None,
    slots: int | None,
    no_worker: bool,
    no_browser: bool,
    imports: tuple[str, ...],
) -> None:
    """Start the dashboard and a worker."""
    from gymdeck import discovery, serving

    if no_worker and imports:
        raise click.UsageError("Workers do the importing: give --import to `gymdeck worker`.")
    code = serving.serve(
        host.strip().strip("[]") or "127.0.0.1",
        port,
        data or discovery.default_data_folder(),
        token,
        slots,
        imports,
        with_worker=not no_worker,
        open_browser=not no_browser,
    )
    sys.exit(code)


@click.command()
@server_option
@token_option
@slots_option
@import_option
@option(
    "--ray",
    metavar="ADDRESS",
    help="Train on the Ray cluster at HOST:PORT, or `auto`. It has a slot for each of its CPUs.",
)
def worker(
    server: str | None,
    token: str | None,
    slots: int | None,
    imports: tuple[str, ...],
    ray: str | None,
) -> None:
    """Train for a server that is already running."""
    from gymdeck import serving

    sys.exit(serving.work(server, token, slots, imports, ray and ray.strip()))


COMMANDS = [serve, worker]
