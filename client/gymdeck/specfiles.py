"""Spec files: a run, an experiment or a sweep as YAML, of which JSON is a part."""

import io
import json
import re
from collections.abc import Iterable
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError
from ruamel.yaml.representer import SafeRepresenter

from gymdeck import limits
from gymdeck.messages.base import Input, Problem, Refused
from gymdeck.messages.experiments import SPEC_FILE_BYTES, ExperimentRequest, Kind
from gymdeck.messages.spec import RunRequest
from gymdeck.messages.sweeps import SweepRequest
from gymdeck.values import read_value

_MODELS: dict[Kind, type[Input]] = {
    "run": RunRequest,
    "experiment": ExperimentRequest,
    "sweep": SweepRequest,
}
# As text, `is_slippery: no` would be true.
_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NOTHING = {"", "~", "null"}
_LABEL = re.compile(r"(variants\.\d+\.|shared\.|start\.)?(name|description|preset|tags\.\d+)")
_COMMENTS = "A comment begins with #, in JSON too."
_FENCE = re.compile(rb"^```\w*(?=\s*$)", re.MULTILINE)
_QUOTE_OR_GAP = re.compile(rb'"(?:[^"\\\n]|\\.)*+"?|(^|[:,-])(?: |\xc2\xa0)+', re.MULTILINE)
_NOT_FINITE = re.compile(r"[+-]?(\.inf|\.nan|(?-i:Infinity|NaN))", re.IGNORECASE)
_PLAIN_TAG = re.compile(r"tag:yaml\.org,2002:(\w+|python/tuple)")


class SpecFile:
    """Raises `Refused`, with the file's name and line in the place of each problem's field."""

    def __init__(self, name: str, content: bytes) -> None:
        self._name = name
        self._lines: dict[str, int] = {}
        self._values = 0
        self.request = self._parse(content)
        self.kind: Kind = "run"
        if self.request.keys() & {"variants", "shared"}:
            self.kind = "experiment"
        elif self.request.keys() & {"start", "ranges"}:
            self.kind = "sweep"

    @property
    def settings(self) -> dict[str, Any]:
        """The part of `request` that holds what its runs have in common."""
        name = {"experiment": "shared", "sweep": "start"}.get(self.kind)
        if name and self.request.get(name) is None:
            self.request[name] = {}
        part = self.request[name] if name else self.request
        # Anything else is about to be refused.
        return part if isinstance(part, dict) else {}

    def check(self) -> None:
        """As far as that can be done without a worker."""
        try:
            _MODELS[self.kind].model_validate(self.request)
        except ValidationError as error:
            raise Refused(*self.place(Refused.from_errors(error.errors()).problems)) from None

    def place(self, problems: Iterable[Problem]) -> list[Problem]:
        """Adds to each problem the line of its field, or of the nearest that holds it."""
        placed = []
        for problem in problems:
            known = problem.field
            while known and known not in self._lines:
                known = known.rpartition(".")[0]
            line = f"line {self._lines[known]}" if known else ""
            field = ", ".join(filter(None, [self._name, line, problem.field]))
            placed.append(Problem(field=field, message=problem.message))
        return placed

    def _parse(self, content: bytes) -> dict[str, Any]:
        if len(content) > SPEC_FILE_BYTES:
            raise self._fault(None, f"Is larger than the limit of {SPEC_FILE_BYTES:,} bytes.")
        # Text copied from a web page brings its code fence along, and no-break spaces.
        content = _FENCE.sub(b"", content)
        content = _QUOTE_OR_GAP.sub(_plain_gap, content)
        try:
            documents = YAML(typ="safe", pure=True).compose_all(content)
            roots = [each for each in documents if each.value]
        except MarkedYAMLError as error:
            raise self._syntax_fault(error, content) from None
        except ReaderError as error:
            reason = f"Is not text at position {error.position + 1} ({error.reason})."
            raise self._fault(None, f"{reason} Save it as plain text in UTF-8.") from None
        except RecursionError:
            raise self._fault(None, "Is nested too deeply.") from None
        except (AssertionError, ValueError, OverflowError) as error:
            # The parser reports an unknown version or an impossible escape in these ways.
            raise self._fault(None, f"Is not valid YAML: {error}.") from None
        if len(roots) > 1:
            raise self._fault(roots[1], "A second document begins here. A file holds one spec.")
        if not roots or not isinstance(roots[0], MappingNode):
            raise self._fault(None, "Should hold settings, such as `env: CartPole-v1`.")
        # The round trip joins the surrogate pairs in which JSON escapes an emoji.
        request: dict[str, Any] = json.loads(json.dumps(self._read(roots[0], ())))
        return request

    def _read(self, node: Node, path: tuple[str, ...]) -> Any:
        self._values += 1
        if len(path) > limits.BODY_DEPTH or self._values > SPEC_FILE_BYTES:
            raise self._fault(node, "Is nested too deeply, or repeats an anchor too often.")
        self._lines.setdefault(".".join(path), node.start_mark.line + 1)
        if not _PLAIN_TAG.fullmatch(str(node.tag)):
            raise self._fault(node, f"The tag {node.tag} is not read. Write plain values.")
        if isinstance(node, SequenceNode):
            return [self._read(each, (*path, str(at))) for at, each in enumerate(node.value)]
        if isinstance(node, MappingNode):
            return self._read_mapping(node, path)
        assert isinstance(node, ScalarNode)
        is_label = _LABEL.fullmatch(".".join(path)) and node.value.lower() not in _NOTHING
        if node.style or is_label:
            return node.value
        if _NOT_FINITE.fullmatch(node.value):
            raise self._fault(node, "A number should be finite.")
        return _read_plain(node.value)

    def _read_mapping(self, node: MappingNode, path: tuple[str, ...]) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                raise self._fault(key, "A setting's name should be text.")
            name = key.value
            if name.startswith(("//", "/*")):
                raise self._fault(key, _COMMENTS)
            if name in own:
                raise self._fault(key, f"`{name}` is given twice.")
            self._lines[".".join((*path, name))] = key.start_mark.line + 1
            read = self._read(value, (*path, name))
            if name != "<<":
                own[name] = read
                continue
            for each in read if isinstance(read, list) else [read]:
                if not isinstance(each, dict):
                    raise self._fault(key, "`<<` takes an anchor of settings.")
                merged = each | merged
        return merged | own

    def _syntax_fault(self, error: MarkedYAMLError, content: bytes) -> Refused:
        if comment := re.search(rb"(^|[\s,])/[/*]", content):
            line = content.count(b"\n", 0, comment.end()) + 1
            return Refused.because(f"{self._name}, line {line}", _COMMENTS)
        mark = error.problem_mark or error.context_mark
        message = f"Cannot be read: {error.problem}."
        if "'\\t'" in str(error.problem):
            message = "YAML allows no tab here. Use spaces."
        elif "escape" in str(error.problem):
            message += " In double quotes, write each backslash twice."
        elif error.context_mark and error.context_mark.line != mark.line:
            message += f" That is {error.context}, from line {error.context_mark.line + 1}."
        return Refused.because(
            f"{self._name}, line {mark.line + 1}, column {mark.column + 1}", message
        )

    def _fault(self, node: Node | None, message: str) -> Refused:
        line = f", line {node.start_mark.line + 1}" if node else ""
        return Refused.because(self._name + line, message)


def _plain_gap(found: re.Match[bytes]) -> bytes:
    return found[0] if found[1] is None else found[0].replace("\xa0".encode(), b" ")


def _read_plain(text: str) -> Any:
    if text.lower() in _NOTHING:
        return None
    return _WORDS.get(text.lower(), read_value(text))


class _Writer(SafeRepresenter):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def text(self, text: str) -> ScalarNode:
        plain = _read_plain(text) == text and text.isprintable() and not _NOT_FINITE.match(text)
        return self.represent_scalar("tag:yaml.org,2002:str", text, None if plain else '"')


_Writer.add_representer(str, _Writer.text)


def to_yaml(request: dict[str, Any]) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.Representer, yaml.default_flow_style, yaml.width = _Writer, False, SPEC_FILE_BYTES
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump(request, text)
    return text.getvalue()
