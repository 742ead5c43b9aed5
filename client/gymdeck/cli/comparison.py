"""The commands that compare runs, and take their results and settings elsewhere."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gymdeck.cli.options import (
    json_option,
    judge_option,
    option,
    output_option,
    run_argument,
    runs_argument,
    with_client,
)
from gymdeck.cli.terminal import print_json, say

if TYPE_CHECKING:
    from gymdeck.client import Client

_EXPORTS = ["report.html", "runs.csv", "series.csv", "curves.csv", "tensorboard.zip"]


@click.command()
@runs_argument
@judge_option
@json_option
@with_client
def compare(client: "Client", run_ids: tuple[str, ...], judge: Any, as_json: bool) -> None:
    """Compare runs, and give the verdict. They are grouped by everything but the seed."""
    from gymdeck.cli.verdicts import print_summary

    (print_json if as_json else print_summary)(client.compare(run_ids, judge=judge))


@click.command()
@runs_argument
@option(
    "--format",
    "what",
    type=click.Choice(_EXPORTS),
    default=_EXPORTS[0],
    show_default=True,
    help="What to save.",
)
@output_option("the format's name")
@with_client
def report(client: "Client", run_ids: tuple[str, ...], what: Any, output: Path | None) -> None:
    """Save results as HTML, CSV or for TensorBoard. Takes runs or an experiment."""
    from rich.console import Console

    with Console(stderr=True).status("Collecting the results"):
        saved = client.save_results(run_ids, what, output)
    say(str(saved))


@click.command()
@run_argument
@output_option("standard output")
@json_option
@with_client
def spec(client: "Client", run_id: str, output: Path | None, as_json: bool) -> None:
    """Print the file that repeats a run or an experiment. `gymdeck run -f` takes it."""
    as_json = as_json or bool(output and output.suffix.lower() == ".json")
    text = client.spec(run_id, "json" if as_json else "yaml")
    if output:
        output.expanduser().write_text(text, encoding="utf-8")
    else:
        say(text.rstrip())


@click.command("save-preset")
@click.argument("name")
@run_argument
@with_client
def save_preset(client: "Client", name: str, run_id: str) -> None:
    """Keep a run's settings under a name. `gymdeck run --preset` takes it."""
    say(client.save_preset(name, run_id).id)


@click.command("delete-preset")
@click.argument("name")
@with_client
def delete_preset(client: "Client", name: str) -> None:
    """Delete a saved preset."""
    client.delete_preset(name)


COMMANDS = [compare, report, spec, save_preset, delete_preset]
