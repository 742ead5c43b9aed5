"""The commands that tell what can be run."""

import json
import sys
from typing import TYPE_CHECKING, Any

import click

from gymdeck.cli.exits import Exit
from gymdeck.cli.options import env_kwarg_option, json_option, with_client
from gymdeck.cli.terminal import complain, print_json, print_table, say

if TYPE_CHECKING:
    from gymdeck.client import Client

_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


@click.command()
@json_option
@with_client
def envs(client: "Client", as_json: bool) -> None:
    """List the environments."""
    found = client.envs()
    if as_json:
        print_json(found)
    else:
        rows = [(env.id, env.family, env.unavailable or env.description) for env in found]
        print_table(["Environment", "Family", "Description"], rows)
    for source in client.sources():
        if source.error:
            complain(f"{source.id} could not be imported: {source.error}")


@click.command()
@click.argument("algorithm", required=False)
@json_option
@with_client
def algorithms(client: "Client", algorithm: str | None, as_json: bool) -> None:
    """List the algorithms, or the parameters of one."""
    from gymdeck.messages.base import Refused, look_up

    found = {each.id: each for each in client.algorithms()}
    try:
        chosen = found[look_up("", "algorithm", algorithm, found)] if algorithm else None
    except Refused as refusal:
        complain(refusal.problems[0].message)
        sys.exit(Exit.REFUSED)
    if as_json:
        print_json(chosen or list(found.values()))
    elif chosen:
        parameters: Any = chosen.params_schema.get("properties", {})
        rows = [
            (name, json.dumps(schema.get("default")), schema.get("description", ""))
            for name, schema in parameters.items()
        ]
        print_table(["Parameter", "Default", "Description"], rows)
    else:
        rows = [(each.id, each.title, each.description) for each in found.values()]
        print_table(["Algorithm", "Title", "Description"], rows)


@click.command()
@json_option
@with_client
def presets(client: "Client", as_json: bool) -> None:
    """List the presets."""
    found = client.presets()
    if as_json:
        print_json(found)
    else:
        rows = [(each.id, each.env, each.algorithm, each.description) for each in found]
        print_table(["Preset", "Environment", "Algorithm", "Description"], rows)


@click.command()
@click.argument("env")
@env_kwarg_option
@json_option
@with_client
def check(
    client: "Client", env: str, env_kwargs: tuple[tuple[str, Any], ...], as_json: bool
) -> None:
    """Try an environment out. Exits with 1 if it finds an error."""
    from rich.console import Console

    with Console(stderr=True).status("Trying it out"):
        result = client.check(env, env_kwargs=dict(env_kwargs))
    if as_json:
        print_json(result)
    else:
        say(result.env)
        for finding in result.findings:
            say(f"  {finding.level:<8} {finding.topic}: {finding.text}", _COLOURS[finding.level])
        if result.fit:
            say(f"Observations: {result.fit.observations}\nActions: {result.fit.actions}")
            for name, reason in result.fit.algorithms.items():
                say(f"  {name}: {reason or 'fits.'}")
        if result.traceback:
            say(result.traceback.rstrip())
    if any(finding.level == "error" for finding in result.findings):
        sys.exit(Exit.FAILED)


COMMANDS = [envs, algorithms, presets, check]
