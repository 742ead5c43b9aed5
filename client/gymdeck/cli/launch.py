"""The commands that follow a run to its end: `run`, `resume`, `fork` and `watch`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from gymdeck.cli.exits import EPILOG
from gymdeck.cli.options import (
    Assignment,
    Assignments,
    Listed,
    Value,
    detach_option,
    env_kwarg_option,
    json_option,
    option,
    run_argument,
    with_client,
)
from gymdeck.cli.terminal import print_json, say
from gymdeck.values import given

if TYPE_CHECKING:
    from gymdeck.client import Client
    from gymdeck.messages.runs import Run

param_option = option(
    "--param",
    "params",
    type=Assignment(),
    multiple=True,
    help="A parameter of the algorithm, such as gamma=0.98. Repeatable.",
)
set_option = option(
    "--set",
    "settings",
    type=Assignment(),
    multiple=True,
    metavar="FIELD=JSON",
    help="Any other field of the request, such as evaluation.episodes=20. Repeatable.",
)


@click.command(epilog=EPILOG)
@click.argument("env", required=False)
@click.argument("algorithm", required=False)
@option(
    "--file",
    "-f",
    type=click.Path(dir_okay=False),
    help="A run, an experiment or a sweep as YAML or JSON. Other options are laid over it.",
)
@option("--preset", help="See `gymdeck presets`. By default the pair's tuned one.")
@option("--seed", type=Value(), help="By default a random one.")
@option("--steps", type=Value(), help="The budget in steps, such as 1e5.")
@option("--episodes", type=Value(), help="The budget in episodes.")
@option("--name", help="What the run is called.")
@option("--tag", "tags", type=Listed(), multiple=True, help="Repeatable.")
@param_option
@env_kwarg_option
@set_option
@option("--pace", "max_steps_per_second", type=Value(), help="At most so many steps a second.")
@detach_option
@json_option
@with_client
def run(
    client: "Client",
    file: str | None,
    params: Assignments,
    env_kwargs: Assignments,
    settings: Assignments,
    detach: bool,
    as_json: bool,
    **fields: Any,
) -> None:
    """Train ALGORITHM on ENV, or run a --preset or a --file.

    Values are read as JSON or Python literals, or else as text. Ctrl-C stops the run with a
    checkpoint.
    """
    chosen = {name: value for name, value in fields.items() if value not in (None, ())}

    def apply_options(request: dict[str, Any]) -> None:
        if chosen.keys() & {"steps", "episodes"}:
            request |= {"steps": None, "episodes": None}
        request |= chosen
        _assign_all(request, settings, params, env_kwargs)

    if file:
        from gymdeck.cli.verdicts import accompany
        from gymdeck.messages.runs import Run

        launched = client.launch_file(file, apply_options)
        if not isinstance(launched, Run):
            sys.exit(accompany(client, launched, detach=detach, as_json=as_json))
        return _accompany(client, launched, detach, as_json)
    request: dict[str, Any] = {}
    apply_options(request)
    if not request.get("preset") and not (request.get("env") and request.get("algorithm")):
        raise click.UsageError(
            "Give ENV and ALGORITHM, such as `CartPole-v1 ppo`, or --preset or --file."
        )
    return _accompany(client, client.launch(**request), detach, as_json)


@click.command(epilog=EPILOG)
@run_argument
@option("--steps", type=Value(), help="A new total budget in steps.")
@option("--episodes", type=Value(), help="A new total budget in episodes.")
@option("--accept-changed-sources", is_flag=True, help="Although imported code was edited.")
@detach_option
@json_option
@with_client
def resume(client: "Client", run_id: str, detach: bool, as_json: bool, **changes: Any) -> None:
    """Go on from a run's checkpoint."""
    _accompany(client, client.resume(run_id, **changes), detach, as_json)


@click.command(epilog=EPILOG)
@run_argument
@option(
    "--snapshot",
    type=Value(),
    metavar="WHICH",
    help="Begin with the weights of best, latest or an id.",
)
@option("--seed", type=Value(), help="By default the parent's.")
@option("--steps", type=Value(), help="The total budget in steps, with the parent's counted in.")
@option("--episodes", type=Value(), help="The total budget in episodes.")
@option("--name", help="What the fork is called.")
@param_option
@env_kwarg_option
@set_option
@detach_option
@json_option
@with_client
def fork(
    client: "Client",
    run_id: str,
    params: Assignments,
    env_kwargs: Assignments,
    settings: Assignments,
    detach: bool,
    as_json: bool,
    **fields: Any,
) -> None:
    """Branch a new run off a checkpoint or a snapshot."""
    request = given(**fields)
    _assign_all(request, settings, params, env_kwargs)
    _accompany(client, client.fork(run_id, **request), detach, as_json)


@click.command(epilog=EPILOG)
@run_argument
@json_option
@with_client
def watch(client: "Client", run_id: str, as_json: bool) -> None:
    """Follow a run to its end. Ctrl-C leaves it running."""
    from gymdeck.cli.progress import follow

    sys.exit(follow(client, client.run(run_id), as_json=as_json, owned=False))


def _accompany(client: "Client", run: "Run", detach: bool, as_json: bool) -> None:
    if not detach:
        from gymdeck.cli.progress import follow

        sys.exit(follow(client, run, as_json=as_json, owned=True))
    say(client.link(run), aside=True)
    if as_json:
        print_json(run)
    else:
        say(run.id)


def _assign_all(
    request: dict[str, Any], settings: Assignments, params: Assignments, env_kwargs: Assignments
) -> None:
    for field, value in settings:
        _assign(request, field.split("."), value)
    for field, assignments in [("params", params), ("env_kwargs", env_kwargs)]:
        for key, value in assignments:
            _assign(request, [field, key], value)


def _assign(target: dict[str, Any], path: list[str], value: Any) -> None:
    for name in path[:-1]:
        target = target.setdefault(name, {})
        if not isinstance(target, dict):
            raise click.UsageError(f"Cannot set {'.'.join(path)!r}: {name!r} has another value.")
    target[path[-1]] = value


COMMANDS = [run, resume, fork, watch]
