"""The commands that list runs and change them."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gymdeck.cli.options import (
    Value,
    json_option,
    option,
    output_option,
    run_argument,
    runs_argument,
    with_client,
    yes_option,
)
from gymdeck.cli.terminal import confirm_deletion, number, one_line, print_json, print_table, say
from gymdeck.values import read_value

if TYPE_CHECKING:
    from gymdeck.client import Client


@click.command("list")
@option("--search", help="Text to look for.")
@option("--status", help="queued, running, stopped, finished or failed.")
@option("--env", help="Only runs on this environment.")
@option("--algorithm", help="Only runs of this algorithm.")
@option("--tag", help="Only runs with this tag.")
@option("--sort", metavar="FIELD", help="Such as name, or -score for the best first.")
@option("--offset", type=Value(), help="How many runs to skip.")
@option("--limit", type=Value(), default=50, show_default=True, help="How many runs to list.")
@json_option
@with_client
def list_runs(client: "Client", as_json: bool, **query: Any) -> None:
    """List runs, the newest first."""
    page = client.runs(**query)
    if as_json:
        return print_json(page)
    if not page.total:
        return say("No runs found. Launch one with: gymdeck run CartPole-v1 ppo", aside=True)
    rows = [
        (
            run.id,
            run.name,
            f"{run.spec.env} {run.spec.algorithm}",
            run.status,
            f"{run.steps:,}",
            number(run.score),
            ", ".join(run.tags),
        )
        for run in page.runs
    ]
    headings = ["Run", "Name", "Task", "Status", "Steps", "Score", "Tags"]
    print_table(headings, rows, numeric=["Steps", "Score"])
    if len(page.runs) < page.total:
        say(f"{len(page.runs)} of {page.total:,} runs. See --limit and --offset.", aside=True)
    return None


@click.command()
@run_argument
@json_option
@with_client
def show(client: "Client", run_id: str, as_json: bool) -> None:
    """Show a run's state and spec."""
    from gymdeck.cli.progress import outcome

    run = client.run(run_id)
    if as_json:
        print_json(run)
        return
    say(f"{one_line(run.name)}  {client.link(run)}\n{outcome(run)}")
    if run.activity:
        say(run.activity)
    if run.traceback:
        say(run.traceback.rstrip())
    say("")
    fields = {"tags": run.tags, **run.spec.model_dump(mode="json")}
    fields |= {f"params.{key}": value for key, value in fields.pop("params").items()}
    rows = [(name, json.dumps(value, ensure_ascii=False)) for name, value in fields.items()]
    print_table(["Field", "Value"], rows)


@click.command()
@runs_argument
@with_client
def stop(client: "Client", run_ids: tuple[str, ...]) -> None:
    """Stop runs, each with a checkpoint."""
    runs = [client.run(run_id) for run_id in run_ids]
    # Queued ones first, or they would start in the slots that the others leave.
    for run in map(client.stop, sorted(runs, key=lambda run: run.status != "queued")):
        say(f"{run.id} is {run.status} at step {run.steps:,}.")


@click.command()
@run_argument
@click.argument("name")
@with_client
def rename(client: "Client", run_id: str, name: str) -> None:
    """Give a run another name."""
    say(one_line(client.update(run_id, name=name).name))


@click.command()
@run_argument
@click.argument("tags", metavar="[TAG]...", nargs=-1)
@option("--remove", is_flag=True, help="Take the tags off.")
@with_client
def tag(client: "Client", run_id: str, tags: tuple[str, ...], remove: bool) -> None:
    """Add tags to a run, and print all that it has."""
    run = client.run(run_id)
    named = [each.strip() for each in tags]
    kept = [each for each in dict.fromkeys([*run.tags, *named]) if not (remove and each in named)]
    for each in client.update(run, tags=kept).tags:
        say(one_line(each))


@click.command()
@run_argument
@click.argument("steps_per_second")
@with_client
def pace(client: "Client", run_id: str, steps_per_second: str) -> None:
    """Slow a run down to watch it. `off` lifts the pace."""
    lifted = steps_per_second.strip().lower() == "off"
    run = client.update(
        run_id, max_steps_per_second=None if lifted else read_value(steps_per_second)
    )
    limit = run.spec.max_steps_per_second
    say("Full speed." if limit is None else f"At most {limit:,.10g} steps a second.")


@click.command()
@runs_argument
@yes_option
@with_client
def delete(client: "Client", run_ids: tuple[str, ...], yes: bool) -> None:
    """Delete runs, with their policies and checkpoints."""
    runs = {run.id: run for run in map(client.run, run_ids)}
    if not yes:
        confirm_deletion(", ".join(run.name for run in runs.values()))
    for run_id in runs:
        client.delete(run_id)
        say(f"Deleted {run_id}.")


@click.command()
@run_argument
@output_option("RUN.zip")
@with_client
def export(client: "Client", run_id: str, output: Path | None) -> None:
    """Save a whole run as one archive."""
    run = client.run(run_id)
    say(str(client.export_run(run, output or f"{run.id}.zip")))


@click.command("import")
@click.argument("archive", type=click.Path(dir_okay=False))
@with_client
def import_run(client: "Client", archive: str) -> None:
    """Add an exported run, and print its id."""
    run = client.import_run(archive)
    say(client.link(run), aside=True)
    say(run.id)


@click.command()
@click.argument("run_id", metavar="[RUN]", required=False)
@with_client
def share(client: "Client", run_id: str | None) -> None:
    """Print a link for watching, which can change nothing."""
    say(client.watch_link(run_id and client.run(run_id)))


COMMANDS = [list_runs, show, stop, rename, tag, pace, delete, export, import_run, share]
