"""All that the manual's prose points to exists."""

import re
from importlib.util import find_spec
from itertools import pairwise
from urllib.parse import urlsplit

import click
import pytest

from gymdeck.cli import main
from tests.docs.manual import PAGES, commands, inline, tokens
from tests.harness import ROOT

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def links(page):
    """The file and the anchor of each link or image that stays within the repository."""
    for token in inline(page):
        target = urlsplit(token.attrs.get("href") or token.attrs.get("src") or "")
        if (target.path or target.fragment) and not target.scheme:
            yield (page.parent / (target.path or page.name)).resolve(), target.fragment


def anchors(page):
    pairs = pairwise(tokens(page))
    headings = (token.content for before, token in pairs if before.type == "heading_open")
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def code_spans(page):
    return [token.content for token in inline(page) if token.type == "code_inline"]


@each_page
def test_links_and_anchors_resolve(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchors(file).count(anchor) == 1, f"{file.name}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert set(ROOT.glob("docs/*.md")) <= {file for file, _ in links(ROOT / "README.md")}


@each_page
def test_commands_in_prose_have_real_verbs_and_options(page):
    for span in code_spans(page):
        if span.startswith("gymdeck "):
            command, words = main, span.split()[1:]
            while isinstance(command, click.Group) and words and re.match("[a-z]", words[0]):
                command = command.commands.get(words.pop(0))
                assert command, span
            known = {"--help", *(flag for each in command.params for flag in each.opts)}
            assert {word for word in words if word.startswith("-")} <= known, span


@each_page
def test_the_benchmarks_that_are_named_exist(page):
    for text in [*code_spans(page), *commands(page)]:
        if named := re.match(r"python -m (benchmarks\S+)", text):
            assert find_spec(named[1]), text
