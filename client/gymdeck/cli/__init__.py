"""The `gymdeck` command. Commands import what they need when called, so that it starts fast."""

import io
import sys
from typing import Any

import click

from gymdeck import __version__
from gymdeck.cli import catalog, comparison, experiments, fleet, launch, manage, results, servers
from gymdeck.cli.exits import EPILOG, Exit
from gymdeck.cli.terminal import complain
from gymdeck.errors import GymdeckError


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # A name may hold characters that the terminal's encoding lacks.
            sys.stdout.reconfigure(errors="replace")
        try:
            return super().invoke(ctx)
        except GymdeckError as error:
            complain(str(error))
            ctx.exit(Exit.NO_SERVER if error.status is None else Exit.REFUSED)
        except KeyboardInterrupt:
            ctx.exit(Exit.INTERRUPTED)
        except UnicodeEncodeError as error:
            complain(f"{error.object!a} holds bytes that are not text in this terminal's encoding.")
            ctx.exit(Exit.USAGE)
        except BrokenPipeError:
            raise  # Click ends quietly, as `gymdeck episodes RUN | head` should.
        except OSError as error:
            complain(f"{error.filename}: {error.strerror}." if error.filename else str(error))
            ctx.exit(Exit.FAILED)


@click.group(
    cls=Commands,
    commands=[
        *servers.COMMANDS,
        *launch.COMMANDS,
        *manage.COMMANDS,
        *results.COMMANDS,
        *experiments.COMMANDS,
        *comparison.COMMANDS,
        *catalog.COMMANDS,
        *fleet.COMMANDS,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=EPILOG,
)
@click.version_option(__version__, message="gymdeck %(version)s")
def main() -> None:
    """Launch reinforcement-learning runs, watch them learn, and play the trained agents.

    Begin with `gymdeck serve`. Then use the browser, or `gymdeck run CartPole-v1 ppo`.
    """
