"""Reads the manual's pages as GitHub does."""

import re
import shlex
from dataclasses import dataclass
from functools import cache

from markdown_it import MarkdownIt

from tests.harness import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


@dataclass(frozen=True)
class Block:
    language: str
    text: str

    @property
    def file(self):
        """A block that begins with a comment such as `# race.yaml` is that file."""
        named = re.match(r"# (\S+\.\w+)\n", self.text)
        return named and named[1]

    def commands(self):
        """Each command of a shell block, which a backslash or an open quote carries on."""
        command = ""
        for line in self.text.replace("\\\n", "").splitlines(keepends=True):
            command += line
            try:
                words = shlex.split(command, comments=True)
            except ValueError:
                continue
            if words:
                yield command.strip()
            command = ""
        assert not command, f"A quote is left open: {command}"


@cache
def tokens(page):
    return MarkdownIt("js-default").parse(page.read_text(encoding="utf-8"))


def inline(page):
    return [child for token in tokens(page) for child in token.children or []]


def blocks(page):
    kinds = ("fence", "code_block")
    return [Block(each.info, each.content) for each in tokens(page) if each.type in kinds]


def commands(page):
    return [each for block in blocks(page) if block.language == "sh" for each in block.commands()]
