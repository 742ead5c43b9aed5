"""Options that commands share, and how typed values are read."""

import functools
import gc
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from gymdeck.values import read_value

Command = TypeVar("Command", bound=Callable[..., Any])
Assignments = tuple[tuple[str, Any], ...]


def option(flag: str, *names: str, **settings: Any) -> Callable[[Command], Command]:
    """An option with its variable: `--env-kwarg` has `GYMDECK_ENV_KWARG`."""
    variable = "GYMDECK_" + flag.removeprefix("--").replace("-", "_").upper()
    return click.option(flag, *names, envvar=variable, show_envvar=True, **settings)


class Value(click.ParamType[Any]):
    """Left for the server to judge, whose refusal names the field and its limits."""

    name = "n"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return read_value(value) if isinstance(value, str) else value


class Assignment(click.ParamType[tuple[str, Any]]):
    name = "key=value"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[str, Any]:
        key, equals, text = value.partition("=")
        if not (equals and key.strip()):
            self.fail(f"{value!r} should have the form KEY=VALUE.", param, ctx)
        return key.strip(), read_value(text)


class Listed(click.types.StringParamType):
    """In a variable, commas separate the values, which may hold spaces and colons."""

    def split_envvar_value(self, rv: str) -> Sequence[str]:
        return [each.strip() for each in rv.split(",") if each.strip()]


server_option = option("--server", metavar="URL", help="By default, your local `gymdeck serve`.")
token_option = option("--token", help="The server's token. A local server's is found by itself.")
json_option = option("--json", "as_json", is_flag=True, help="Print JSON.")
detach_option = option("--detach", is_flag=True, help="Print its id and return at once.")
judge_option = option(
    "--judge",
    type=click.Choice(["final_score", "score", "solve_steps", "solve_seconds"]),
    help="What runs are ranked by. By default final_score.",
)
yes_option = option("--yes", "-y", is_flag=True, help="Do not ask first.")
run_argument = click.argument("run_id", metavar="RUN")
runs_argument = click.argument("run_ids", metavar="RUN...", nargs=-1, required=True)
env_kwarg_option = option(
    "--env-kwarg",
    "env_kwargs",
    type=Assignment(),
    multiple=True,
    help="An argument for the environment's constructor. Repeatable.",
)


def output_option(default: str) -> Callable[[Command], Command]:
    path = click.Path(dir_okay=False, path_type=Path)
    return option("--output", "-o", type=path, help=f"By default {default}.")


def _load_client_quickly() -> None:
    """Loading is most of a command's time, and nearly half of that is of no use to a command."""
    gc.disable()
    # httpx would load its own command line, with Rich and Pygments.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    from gymdeck.messages.base import Input, Message

    # Only the API's description needs the fields' docstrings, which are parsed out of the source,
    # and a command uses few of the messages.
    for base in (Message, Input):
        base.model_config.update({"use_attribute_docstrings": False, "defer_build": True})
    import gymdeck.client  # noqa: F401

    gc.freeze()
    gc.enable()


def with_client(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `--server` and `--token`, and passes a client as the first argument."""

    @server_option
    @token_option
    @functools.wraps(command)
    def connected(server: str | None, token: str | None, **arguments: Any) -> None:
        if "gymdeck.client" not in sys.modules:
            _load_client_quickly()
        from gymdeck.client import Client

        with Client(server, token) as client:
            command(client, **arguments)

    return connected
