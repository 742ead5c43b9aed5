"""Following an experiment or a sweep in the terminal, and printing what it found."""

import json
import signal
from functools import partial

from gymdeck.cli.exits import Exit
from gymdeck.cli.progress import LINE_SECONDS, progress_bar
from gymdeck.cli.terminal import number, one_line, print_json, print_table, say
from gymdeck.client import Client
from gymdeck.experiments import poll
from gymdeck.messages.comparison import Estimate, Summary
from gymdeck.messages.experiments import Experiment
from gymdeck.messages.sweeps import Sweep

Batch = Experiment | Sweep


def accompany(client: Client, batch: Batch, *, detach: bool, as_json: bool) -> Exit:
    """Follows it to its end, unless detached. Ctrl-C stops it."""
    kind = "sweep" if isinstance(batch, Sweep) else "experiment"
    say(f"{one_line(batch.name)}  {client.url}/{kind}s/{batch.id}", aside=detach or as_json)
    if detach:
        print_json(batch) if as_json else say(batch.id)
        return Exit.FINISHED
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        batch = _show_progress(client, batch)
    except KeyboardInterrupt:
        say("Stopping with checkpoints.", aside=True)
        batch = (client.stop_sweep if kind == "sweep" else client.stop_experiment)(batch.id)
    show(client, batch, as_json)
    if batch.status == "stopped":
        say(f"Go on with: gymdeck {kind} resume {batch.id}", aside=True)
    return Exit[batch.status.upper()]


def show(client: Client, batch: Batch, as_json: bool) -> None:
    if as_json:
        return print_json(batch)
    if isinstance(batch, Experiment):
        return print_summary(batch.summary)
    rows = [
        (str(each.number), each.state, number(each.value), *map(json.dumps, each.params.values()))
        for each in batch.trials
    ]
    print_table(["Trial", "State", batch.judge, *map(one_line, batch.ranges)], rows, [batch.judge])
    if batch.final:
        say("")
        _print_groups(client.experiment(batch.final).summary)
    say(f"\n{one_line(batch.sentence)}", "green" if batch.winner else "yellow")
    if batch.winner and batch.winner.trial:
        say(f"Keep it with: gymdeck save-preset NAME {batch.winner.run}")
    return None


def print_summary(summary: Summary) -> None:
    _print_groups(summary)
    say(f"\n{one_line(summary.sentence)}", "green" if summary.outcome == "winner" else "yellow")
    for note in summary.notes:
        say(one_line(note))


def _print_groups(summary: Summary) -> None:
    rows = [
        (
            group.label,
            f"{group.n}" + (f" ({group.failed} failed)" if group.failed else ""),
            *_estimate(group.estimate),
            "-" if group.solved is None else f"{group.solved} of {group.n}",
            number(group.solve_steps),
            number(group.solve_seconds),
        )
        for group in summary.groups
    ]
    rows += [
        (each.label, str(len(each.scores)), *_estimate(each.estimate), "", "", "")
        for each in summary.baselines
        if each.estimate and summary.judge.endswith("score")
    ]
    headings = ["Variant", "Seeds", f"IQM of {summary.judge}", "95% interval", "Solved"]
    headings += ["Steps to solve", "Seconds"]
    print_table(headings, rows, numeric=headings[1:])
    for each in summary.baselines:
        if each.error:
            say(one_line(f"The baseline {each.label} failed. {each.error}"), "yellow")


def _estimate(estimate: Estimate) -> tuple[str, str]:
    interval = f"{number(estimate.low)} to {number(estimate.high)}"
    return number(estimate.iqm), "-" if estimate.low is None else interval


def _show_progress(client: Client, batch: Batch) -> Batch:
    states = (
        poll(partial(client.sweep, batch))
        if isinstance(batch, Sweep)
        else poll(partial(client.experiment, batch))
    )
    with progress_bar(first_line_seconds=LINE_SECONDS) as show:
        for batch in states:
            words = batch.sentence if isinstance(batch, Sweep) else batch.summary.sentence
            show(batch.progress, one_line(words))
    return batch
