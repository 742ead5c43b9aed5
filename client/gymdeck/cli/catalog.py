"""The commands that tell what can be run."""

import json
import sys
from collections.abc import Iterable
from itertools import groupby
from typing import TYPE_CHECKING, Any

import click

from gymdeck.cli.exits import Exit
from gymdeck.cli.options import Assignments, env_kwarg_option, json_option, with_client
from gymdeck.cli.terminal import complain, duration, number, print_json, print_table, say

if TYPE_CHECKING:
    from gymdeck.client import Client
    from gymdeck.messages.catalog import PresetInfo

_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}
_FIGURES = ["Score", "Time", "Solved"]
_ABOUT = ["Algorithm", "Kind", *_FIGURES]
_MEASURED = (
    "Score and time are medians over seeds. Solved counts those that met the goal.\n"
    "Built-in presets were measured on one core of an AMD EPYC processor."
)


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
    found = {each.id: each for each in client.algorithms()}
    chosen = found[_known("algorithm", algorithm, found)] if algorithm else None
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
@click.argument("env", required=False)
@json_option
@with_client
def presets(client: "Client", env: str | None, as_json: bool) -> None:
    """List the presets with their score and time. ENV keeps to one environment."""
    found = client.presets()
    if env:
        chosen = _known("environment", env, [each.id for each in client.envs()])
        found = [each for each in found if each.env.lower() == chosen.lower()]
    if as_json:
        print_json(found)
        return
    if not found:
        say("It has no presets, so every algorithm is untuned on it.", aside=True)
        return
    found.sort(key=lambda each: (each.env.lower(), not each.recommended, each.kind != "tuned"))
    if sys.stdout.isatty():
        # All the columns would not fit a terminal.
        for name, group in groupby(found, lambda each: each.env):
            print_table([name, *_ABOUT], ([each.id, *_about(each)] for each in group), _FIGURES)
            say("")
        if env:
            print_table(["Preset", "Description"], ((each.id, each.description) for each in found))
            say("")
        else:
            say("`gymdeck presets ENV` describes those of one environment.", aside=True)
    else:
        rows = ([each.id, each.env, *_about(each), each.description] for each in found)
        print_table(["Preset", "Environment", *_ABOUT, "Description"], rows, _FIGURES)
    if any(each.recommended for each in found):
        say("* Recommended for its environment.", aside=True)
    if any(each.measured for each in found):
        say(_MEASURED, aside=True)


def _about(preset: "PresetInfo") -> list[str]:
    figures = ["-"] * len(_FIGURES)
    if measured := preset.measured:
        solved = "-" if measured.solved is None else f"{measured.solved}/{measured.seeds}"
        figures = [number(measured.score), duration(measured.seconds), solved]
    kind = "tuned *" if preset.recommended and preset.kind == "tuned" else preset.kind
    return [preset.algorithm, kind, *figures]


def _known(kind: str, name: str, known: Iterable[str]) -> str:
    from gymdeck.messages.base import Refused, look_up

    try:
        return look_up("", kind, name, known)
    except Refused as refusal:
        complain(refusal.problems[0].message)
        sys.exit(Exit.REFUSED)


@click.command()
@click.argument("env")
@env_kwarg_option
@json_option
@with_client
def check(client: "Client", env: str, env_kwargs: Assignments, as_json: bool) -> None:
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
