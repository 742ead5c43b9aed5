"""Printing. Names, tags and errors come from users, so they are never markup or escapes."""

import json
import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import zip_longest
from typing import Any

import click

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    """Control characters spelt out, so that they cannot drive the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return " ".join(inert(text).split())


def say(text: str, colour: str | None = None, *, aside: bool = False) -> None:
    """An aside goes to standard error, which keeps standard output for the result."""
    click.secho(inert(text), fg=colour, err=aside)


def complain(text: str) -> None:
    say(text, "red", aside=True)


def confirm_deletion(what: str) -> None:
    question = f"Delete {one_line(what)} for good? (--yes skips this question)"
    click.confirm(question, abort=True, err=True)


def number(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,.2f}".removesuffix(".00") if abs(value) >= 1 else f"{value:.3g}"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 60 else str(timedelta(seconds=round(seconds)))


def print_json(value: object) -> None:
    from pydantic import TypeAdapter

    click.echo(json.dumps(TypeAdapter(Any).dump_python(value, mode="json"), indent=2))


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], numeric: Sequence[str] = ()
) -> None:
    from rich.cells import cell_len

    lines = [headings, *([one_line(cell) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip_longest(*lines, fillvalue="")]
    # In a pipe each row stays on one line, for grep.
    if sys.stdout.isatty() and sum(widths) + 2 * len(widths) > shutil.get_terminal_size().columns:
        _print_folded(headings, lines[1:], numeric)
        return
    # Rich would take a millisecond for each row.
    for index, line in enumerate(lines):
        cells = []
        for heading, width, cell in zip(headings, widths, line, strict=False):
            room = " " * (width - cell_len(cell))
            cells.append(room + cell if heading in numeric else cell + room)
        click.secho("  ".join(cells).rstrip(), bold=not index or None)


def _print_folded(
    headings: Sequence[str], rows: Iterable[Sequence[str]], numeric: Sequence[str]
) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    for index, heading in enumerate(headings):
        justify_right = heading in numeric
        table.add_column(
            heading,
            justify="right" if justify_right else "left",
            no_wrap=justify_right or index == 0,  # The first is an id, to be copied whole.
            overflow="fold",
        )
    for row in rows:
        table.add_row(*map(Text, row))
    Console().print(table)
