"""The commands that show the workers and the queue, and change its order."""

from typing import TYPE_CHECKING

import click

from gymdeck.cli.options import Value, json_option, option, run_argument, with_client
from gymdeck.cli.terminal import print_json, print_table, say

if TYPE_CHECKING:
    from gymdeck.client import Client


@click.command()
@json_option
@with_client
def workers(client: "Client", as_json: bool) -> None:
    """List the connected workers, with their slots and load."""
    found = client.workers()
    if as_json:
        return print_json(found)
    if not found:
        return say(f"No worker is connected. Start one: gymdeck worker --server {client.url}")
    rows = [
        (
            f"{each.name} (Ray)" if each.cluster else each.name,
            each.fault or each.state,
            f"{len(each.runs)} of {each.slots}",
            f"{each.load.busy_cores:.1f} of {each.load.cores:g}" if each.load else "-",
            str(each.gpus),
            " ".join(run.id for run in each.runs),
        )
        for each in found
    ]
    headings = ["Worker", "State", "Slots", "Cores", "GPUs", "Runs"]
    return print_table(headings, rows, numeric=["Slots", "Cores", "GPUs"])


@click.command()
@option("--limit", type=Value(), default=50, show_default=True, help="How many runs to list.")
@json_option
@with_client
def queue(client: "Client", limit: int, as_json: bool) -> None:
    """List the queued runs, the next one first."""
    page = client.queue(limit=limit)
    if as_json:
        return print_json(page)
    if not page.total:
        return say("No run is queued.", aside=True)
    rows = [
        (run.id, str(position), run.name, run.activity or "")
        for position, run in enumerate(page.runs, 1)
    ]
    print_table(["Run", "Position", "Name", "State"], rows, numeric=["Position"])
    if len(page.runs) < page.total:
        say(f"{len(page.runs)} of {page.total:,} runs. See --limit.", aside=True)
    return None


@click.command()
@run_argument
@click.argument("position", type=Value())
@with_client
def move(client: "Client", run_id: str, position: int) -> None:
    """Move a queued run. POSITION 1 is the front, and any past the end is the end."""
    client.move(run_id, position)


COMMANDS = [workers, queue, move]
