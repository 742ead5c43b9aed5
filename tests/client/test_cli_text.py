import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from gymdeck.cli import main
from gymdeck.cli.options import read_value
from gymdeck.cli.terminal import print_table, say
from tests.harness import GYMDECK, ROOT, isolated_environment

OPTIONS = [
    (name, option)
    for name, command in main.commands.items()
    for option in command.params
    if isinstance(option, click.Option)
]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1e5", 100_000),
        ("2.5E+3", 2500),
        ("100_000", 100_000),
        (" 1e-3 ", 0.001),
        ("1.0", 1.0),
        ("-200", -200),
        ("true", True),
        ("False", False),
        ("null", None),
        ("None", None),
        ("[64, 64]", [64, 64]),
        ("64,64", [64, 64]),
        ("{'value': 1, 'on': True}", {"value": 1, "on": True}),
        ('"8"', "8"),
        ("8x8", "8x8"),
        ("tanh", "tanh"),
        ("", ""),
        ("NaN", "NaN"),
        ("1e999", "1e999"),
        ("{1, 2}", "{1, 2}"),
        ("print(1)", "print(1)"),
        (r"C:\maps\new.txt", r"C:\maps\new.txt"),
    ],
)
def test_values_are_read_as_meant(text, value):
    assert read_value(text) == value
    assert type(read_value(text)) is type(value)


def test_text_cannot_drive_the_terminal(capsys):
    text = "[bold]a[/red] :smile: \x1b]0;title\x07 \x9b2J\r"
    say(text)
    print_table(["Name"], [[text + "\nsecond line"]])
    shown = r"[bold]a[/red] :smile: \x1b]0;title\x07 \x9b2J"
    first, _, row = capsys.readouterr().out.splitlines()
    assert first == shown + r"\r"
    assert row == shown + " second line"


def test_help_loads_no_heavy_library():
    script = "import sys, gymdeck.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    heavy = {
        "httpx",
        "pydantic",
        "rich",
        "websockets",
        "torch",
        "gymdeck_backend",
        "gymdeck_worker",
    }
    assert "click" in loaded
    assert not heavy.intersection(loaded)


def test_every_option_has_a_variable_and_is_documented():
    manual = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    for command, option in OPTIONS:
        flag = option.opts[0]
        assert option.envvar == "GYMDECK" + flag[1:].replace("-", "_").upper()
        assert f"`{command}" in manual and flag in manual


def test_imports_in_a_variable_are_split_at_commas_only():
    variables = {"GYMDECK_IMPORT": r"C:\My Envs\maze.py:Maze, ale_py"}
    with CliRunner().isolation(env=variables):
        context = main.commands["serve"].make_context("serve", [])
    assert context.params["imports"] == (r"C:\My Envs\maze.py:Maze", "ale_py")


def test_with_no_server_it_says_to_start_one(tmp_path):
    result = subprocess.run(
        [*GYMDECK, "run", "CartPole-v1", "ppo"],
        env=isolated_environment(tmp_path),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 4
    assert "gymdeck serve" in result.stderr and result.stderr.count("\n") == 1


def test_a_table_lines_up_and_is_folded_only_where_a_terminal_is_too_narrow(capsys, monkeypatch):
    table = ["Id", "Name", "Steps"], [["a", "学习 one two three", "5"], ["b", "x", "1,000,000"]]
    monkeypatch.setenv("COLUMNS", "26")
    print_table(*table, numeric=["Steps"])
    assert capsys.readouterr().out.splitlines() == [
        "Id  Name                    Steps",
        "a   学习 one two three          5",
        "b   x                   1,000,000",
    ]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    print_table(*table, numeric=["Steps"])
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 4 and "three" in lines[2]
