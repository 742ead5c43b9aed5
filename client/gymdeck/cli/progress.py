"""Following a run in the terminal: the progress bar, and the outcome in words."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from gymdeck.cli.exits import Exit
from gymdeck.cli.terminal import complain, duration, number, one_line, print_json, say
from gymdeck.client import Client
from gymdeck.messages.runs import Run
from gymdeck.messages.viewers import StatusEvent
from gymdeck.streams import has_ended

LINE_SECONDS = 10
"""How often a log file or a pipe, where no bar can be drawn, gets a line."""


def follow(client: Client, run: Run, *, as_json: bool, owned: bool) -> Exit:
    """Ctrl-C stops an owned run, and only leaves any other."""
    # A shell has its background commands ignore the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        say(f"{one_line(run.name)}  {client.link(run)}", aside=as_json)
        run = _show_progress(client, run)
    except KeyboardInterrupt:
        if not owned:
            raise
        say("Stopping with a checkpoint.", aside=True)
        run = client.wait(client.stop(run))
    if as_json:
        print_json(run)
    elif run.status == "failed":
        if run.traceback:
            say(run.traceback.rstrip(), aside=True)
        complain(outcome(run))
    else:
        say(outcome(run), "green" if run.status == "finished" else "yellow")
    return Exit[run.status.upper()]


def outcome(run: Run) -> str:
    spent = f"{run.steps:,} steps, {run.episodes:,} episodes, {duration(run.seconds)}"
    lines = [f"{run.status.capitalize()}: {spent}."]
    if run.solved:
        lines.append(f"Solved at step {run.solved.step:,}, after {duration(run.solved.seconds)}.")
    elif run.spec.goal and run.status == "finished":
        lines.append(f"The goal of {number(run.spec.goal.value)} was not reached.")
    if run.score is not None:
        lines.append(f"Score {number(run.score)}; the last policy's {number(run.final_score)}.")
    if run.error:
        lines.append(run.error)
    if run.status == "stopped":
        lines.append(f"Go on with: gymdeck resume {run.id}")
    return "\n".join(lines)


@contextmanager
def progress_bar(first_line_seconds: float) -> Iterator[Callable[[float, str], None]]:
    """Gives the call that shows the share that is done, and a few words."""
    console = Console(stderr=True)
    columns = BarColumn(20), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task, next_line = bar.add_task("", total=1), time.monotonic() + first_line_seconds

    def show(share: float, words: str) -> None:
        nonlocal next_line
        bar.update(task, completed=share, description=words)
        if bar.disable and time.monotonic() > next_line:
            say(f"{share:4.0%}  {words}", aside=True)
            next_line = time.monotonic() + LINE_SECONDS

    with bar:
        yield show


def _show_progress(client: Client, run: Run) -> Run:
    with progress_bar(first_line_seconds=1) as show:
        for event in client.events(run, after="latest"):
            if isinstance(event, StatusEvent) and not has_ended(run := event.run):
                show(run.progress, _state(run))
    return run


def _state(run: Run) -> str:
    if run.status == "queued" or not run.steps:
        return one_line(run.activity or run.status)
    parts = [f"{run.steps:,} steps", f"return {number(run.recent_return)}"]
    if run.steps_per_second:
        parts.append(f"{run.steps_per_second:,.0f} steps/s")
    if run.stalled or run.activity:
        parts.append("stalled" if run.stalled else one_line(run.activity or ""))
    return "  ".join(parts)
