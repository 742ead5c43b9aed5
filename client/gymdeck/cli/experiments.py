"""The commands for experiments, sweeps and lessons."""

import sys
from typing import TYPE_CHECKING, Any

import click

from gymdeck.cli.exits import EPILOG
from gymdeck.cli.options import (
    Assignment,
    Assignments,
    Value,
    detach_option,
    json_option,
    judge_option,
    option,
    with_client,
    yes_option,
)
from gymdeck.cli.terminal import confirm_deletion, print_json, print_table, say
from gymdeck.errors import GymdeckError
from gymdeck.values import given, read_value

if TYPE_CHECKING:
    from gymdeck.cli.verdicts import Batch
    from gymdeck.client import Client

id_argument = click.argument("id_", metavar="ID")
steps_option = option("--steps", type=Value(), help="Each run's budget in steps.")
episodes_option = option("--episodes", type=Value(), help="Each run's budget in episodes.")
name_option = option("--name", help="What it is called.")


def _accompany(client: "Client", batch: "Batch", detach: bool, as_json: bool) -> None:
    from gymdeck.cli.verdicts import accompany

    sys.exit(accompany(client, batch, detach=detach, as_json=as_json))


def _family(kind: str, description: str) -> click.Group:
    """The verbs that experiments and sweeps share. The client's methods are named alike."""
    group = click.Group(kind, help=description)

    @group.command("list")
    @json_option
    @with_client
    def list_all(client: "Client", as_json: bool) -> None:
        """List them, the newest first."""
        heads = getattr(client, f"{kind}s")(limit=1000)
        rows = [(each.id, each.name, each.status, f"{each.progress:.0%}") for each in heads]
        print_json(heads) if as_json else print_table(["Id", "Name", "Status", "Done"], rows)

    @group.command()
    @id_argument
    @json_option
    @with_client
    def show(client: "Client", id_: str, as_json: bool) -> None:
        """Print its results so far."""
        from gymdeck.cli import verdicts

        verdicts.show(client, getattr(client, kind)(id_), as_json)

    @group.command()
    @id_argument
    @with_client
    def stop(client: "Client", id_: str) -> None:
        """Stop all its runs, with checkpoints."""
        batch = getattr(client, f"stop_{kind}")(id_)
        say(f"{batch.id} is {batch.status}.")

    @group.command(epilog=EPILOG)
    @id_argument
    @option("--accept-changed-sources", is_flag=True, help="Although imported code was edited.")
    @detach_option
    @json_option
    @with_client
    def resume(client: "Client", id_: str, detach: bool, as_json: bool, **accept: bool) -> None:
        """Go on, and follow it to its end."""
        _accompany(client, getattr(client, f"resume_{kind}")(id_, **accept), detach, as_json)

    @group.command()
    @id_argument
    @yes_option
    @with_client
    def delete(client: "Client", id_: str, yes: bool) -> None:
        """Delete it with all its runs."""
        batch = getattr(client, kind)(id_)
        if not yes:
            confirm_deletion(f"{batch.name} and all its runs")
        getattr(client, f"delete_{kind}")(batch)

    return group


experiment = _family("experiment", "Run variants on several seeds, and get a verdict.")
sweep = _family("sweep", "Search for better parameters.")


@experiment.command("run", epilog=EPILOG)
@click.argument("env")
@click.argument("algorithms", metavar="ALGORITHM...", nargs=-1, required=True)
@option(
    "--vary",
    metavar="KEY=VALUES",
    type=Assignment(),
    help="A variant for each of a parameter's values, such as double=[true,false].",
)
@option("--seeds", type=Value(), help="For each variant. By default 5.")
@steps_option
@episodes_option
@judge_option
@name_option
@detach_option
@json_option
@with_client
def run_experiment(
    client: "Client",
    env: str,
    algorithms: tuple[str, ...],
    vary: tuple[str, Any] | None,
    steps: int | None,
    episodes: int | None,
    detach: bool,
    as_json: bool,
    **fields: Any,
) -> None:
    """Compare algorithms on ENV. For variants that differ in more, see `gymdeck run -f`."""
    choices = [{vary[0]: value} for value in _values(vary[1])] if vary else [{}]
    variants = [{"algorithm": each, "params": params} for each in algorithms for params in choices]
    shared = given(env=env, steps=steps, episodes=episodes)
    launched = client.launch_experiment(variants, shared=shared, **given(**fields))
    _accompany(client, launched, detach, as_json)


@experiment.command("add-seeds", epilog=EPILOG)
@id_argument
@click.argument("seeds", type=Value())
@detach_option
@json_option
@with_client
def add_seeds(client: "Client", id_: str, seeds: int, detach: bool, as_json: bool) -> None:
    """Give every variant so many more seeds."""
    _accompany(client, client.add_seeds(id_, seeds), detach, as_json)


@sweep.command("run", epilog=EPILOG)
@click.argument("env")
@click.argument("algorithm")
@option(
    "--range",
    "ranges",
    metavar="KEY=RANGE",
    type=Assignment(),
    multiple=True,
    help="Such as gamma=0.9:0.999, learning_rate=1e-4:1e-2:log or epochs=[4,10]. Repeatable.",
)
@option("--sampler", type=click.Choice(["tpe", "random", "grid"]), help="By default tpe.")
@option("--trials", type=Value(), help="By default 30, or the whole grid.")
@option("--no-prune", is_flag=True, help="Let every trial run to its end.")
@option("--seeds", type=Value(), help="Fresh seeds for each leader. By default 5.")
@option("--preset", help="The starting point. By default the pair's tuned one.")
@steps_option
@episodes_option
@judge_option
@name_option
@detach_option
@json_option
@with_client
def run_sweep(
    client: "Client",
    ranges: Assignments,
    no_prune: bool,
    detach: bool,
    as_json: bool,
    **fields: Any,
) -> None:
    """Search ALGORITHM's parameters on ENV: by default its step size and discount."""
    start = {name: fields.pop(name) for name in ("env", "algorithm", "preset", "steps", "episodes")}
    spans = {name: _range(value) for name, value in ranges}
    launched = client.launch_sweep(
        given(**start), ranges=spans, prune=not no_prune, **given(**fields)
    )
    _accompany(client, launched, detach, as_json)


@click.command(epilog=EPILOG)
@click.argument("name", required=False)
@detach_option
@json_option
@with_client
def lesson(client: "Client", name: str | None, detach: bool, as_json: bool) -> None:
    """List the lessons, or run one."""
    from gymdeck.messages.base import unknown

    lessons = {each.id: each for each in client.lessons()}
    if not name:
        rows = [
            (each.id, each.error or str((each.request or {}).get("name") or ""))
            for each in lessons.values()
        ]
        print_json([*lessons.values()]) if as_json else print_table(["Lesson", "Title"], rows)
        return
    if name not in lessons:
        raise GymdeckError(unknown("lesson", name, lessons), 404)
    request: dict[str, Any] | None = lessons[name].request
    if not request:
        raise GymdeckError(lessons[name].error or "", 422)
    launched = client.launch_experiment(**request)
    say(launched.description, aside=True)
    _accompany(client, launched, detach, as_json)


def _values(value: Any) -> list[Any]:
    """A shell or a person may have left out the quotes of `[huber,squared]`, or its brackets."""
    if isinstance(value, str):
        return [read_value(each) for each in value.strip("[]").split(",")]
    return value if isinstance(value, list) else [value]


def _range(value: Any) -> Any:
    if not isinstance(value, str) or ":" not in value:
        return value if isinstance(value, dict) else _values(value)
    low, _, high = value.removesuffix(":log").partition(":")
    return {"low": read_value(low), "high": read_value(high), "log": value.endswith(":log")}


COMMANDS = [experiment, sweep, lesson]
