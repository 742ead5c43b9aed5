"""The commands that take results out of a run."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gymdeck.cli.options import (
    Assignments,
    Value,
    env_kwarg_option,
    json_option,
    option,
    output_option,
    run_argument,
    with_client,
)
from gymdeck.cli.terminal import number, print_json, say

if TYPE_CHECKING:
    from gymdeck.client import Client

snapshot_option = option(
    "--snapshot",
    type=Value(),
    default="best",
    show_default=True,
    metavar="WHICH",
    help="best, latest or a snapshot's id.",
)


@click.command()
@run_argument
@option("--episodes", type=Value(), default=10, show_default=True, help="How many to play.")
@option("--seed", type=Value(), default=0, show_default=True, help="Of the first episode.")
@snapshot_option
@env_kwarg_option
@option("--observation-noise", type=Value(), default=0, help="1 is each number's own spread.")
@option("--action-noise", type=Value(), default=0, help="A chance, or a share of the bounds.")
@json_option
@with_client
def evaluate(
    client: "Client",
    run_id: str,
    env_kwargs: Assignments,
    as_json: bool,
    **request: Any,
) -> None:
    """Measure a run's policy on fresh episodes. The options can put it under stress."""
    from rich.console import Console

    with Console(stderr=True).status("Playing episodes"):
        result = client.evaluate(run_id, env_kwargs=dict(env_kwargs), **request)
    if as_json:
        print_json(result)
        return
    say(
        f"Mean return {number(result.mean)} (standard deviation {number(result.std)}) "
        f"over {len(result.returns):,} episodes of snapshot {result.snapshot}."
    )
    if result.capped:
        say(f"{result.capped:,} of them had not ended, and were cut short.", "yellow")


@click.command()
@run_argument
@output_option("standard output")
@with_client
def episodes(client: "Client", run_id: str, output: Path | None) -> None:
    """Export every training episode as CSV."""
    table = client.episodes_csv(run_id).encode()
    if output:
        output.expanduser().write_bytes(table)
    else:
        click.echo(table, nl=False)


@click.command()
@run_argument
@snapshot_option
@option("--seed", type=Value(), default=0, show_default=True, help="Of the episode.")
@output_option("RUN-SNAPSHOT-SEED.mp4")
@with_client
def video(client: "Client", run_id: str, snapshot: Any, seed: int, output: Path | None) -> None:
    """Save an episode of a run's policy as MP4."""
    from rich.console import Console

    run = client.run(run_id)
    path = output or f"{run.id}-{snapshot}-{seed}.mp4"
    with Console(stderr=True).status("Filming an episode"):
        saved = client.video(run, path, snapshot=snapshot, seed=seed)
    say(str(saved))


@click.command()
@run_argument
@snapshot_option
@option("--onnx", is_flag=True, help="As an ONNX model.")
@output_option("RUN-SNAPSHOT.safetensors, or .onnx")
@with_client
def download(client: "Client", run_id: str, snapshot: Any, onnx: bool, output: Path | None) -> None:
    """Save a run's policy, for `gymdeck_worker.load_policy`."""
    run = client.run(run_id)
    save, ending = (
        (client.download_onnx, "onnx") if onnx else (client.download_snapshot, "safetensors")
    )
    say(str(save(run, output or f"{run.id}-{snapshot}.{ending}", snapshot=snapshot)))


@click.command()
@run_argument
@json_option
@with_client
def diagnose(client: "Client", run_id: str, as_json: bool) -> None:
    """Say what a run's curves show to have gone wrong."""
    found = client.diagnoses(run_id)
    if as_json:
        print_json(found)
        return
    for each in found:
        say(each.title, "yellow")
        say(f"{each.evidence} {each.advice}")
    if not found:
        say("The curves show none of the common faults.")


@click.command()
@run_argument
@json_option
@with_client
def log(client: "Client", run_id: str, as_json: bool) -> None:
    """Print a run's notes, and what its environment printed."""
    lines = client.log(run_id)
    if as_json:
        print_json(lines)
        return
    for line in lines:
        say(f"{line.step:>11,}  {line.text.rstrip()}")
    if not lines:
        say("Its log is empty.", aside=True)


COMMANDS = [evaluate, episodes, video, download, diagnose, log]
