"""Jobs, and what each says on its own socket, `/ws/jobs/{id}`.

Every message there is binary: see `pack`. The backend closes the socket of a job that it does
not want, or no longer wants, with the code `DISMISSED`, and the job then exits.
"""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from gymdeck.messages.base import Message, Problem
from gymdeck.messages.catalog import EnvRequest
from gymdeck.messages.insight import Advance, MapQuery, Scene, Step, Stress
from gymdeck.messages.runs import LogLine, Moment, Snapshot
from gymdeck.messages.spec import RunSpec, Settings
from gymdeck.messages.viewers import Control, Frame

DISMISSED = 4410
CHECKPOINT_FILE = r"[a-z0-9-]{1,80}\.safetensors"
WEIGHTS_FILE = "weights.safetensors"
"""The only file of a checkpoint that is just a snapshot, for a fork to begin with."""


def pack(message: Message, payload: bytes = b"") -> bytes:
    """One line of JSON, then the payload."""
    return message.model_dump_json().encode() + b"\n" + payload


def unpack(data: bytes) -> tuple[bytes, bytes]:
    header, _, payload = data.partition(b"\n")
    return header, payload


class Describe(Message):
    """Answers with the `Catalog` of one source, or of what is built in."""

    kind: Literal["describe"] = "describe"
    source: str | None


class Resolve(Message):
    """Answers with a `Plan`."""

    kind: Literal["resolve"] = "resolve"
    request: Settings
    """The given fields of a `RunRequest`, laid over its preset, with the catalog's own ids in
    `env`, `algorithm` and `preset`."""
    gpu: bool | None = None
    """Whether the run can have one. On Ray, another machine than this job's trains it."""


class ResolveFork(Message):
    """Answers with a `Plan`, if that can take up the parent's checkpoint, or its weights."""

    kind: Literal["fork"] = "fork"
    request: Settings
    parent: RunSpec
    weights_only: bool
    gpu: bool | None = None


class Examine(Message):
    """Answers with a `Fit`, with an `EnvCheck`, or with a JPEG as the payload."""

    kind: Literal["fit", "check", "picture"]
    request: EnvRequest


class Evaluate(Message):
    """Waits for a `Policy`, and answers with an `Evaluation`."""

    kind: Literal["evaluate"] = "evaluate"
    spec: RunSpec
    snapshot: int
    episodes: int
    seed: int
    stress: Stress = Stress()


class Baseline(Message):
    """Answers with `BaselineScores`."""

    kind: Literal["baseline"] = "baseline"
    spec: RunSpec
    rule: str
    seeds: list[int]


class BaselineScores(Message):
    scores: list[float]
    """For each seed, the rule's mean return on the episodes that score a run with that seed."""


class Film(Message):
    """Waits for a `Policy`, and answers with one episode's MP4 as the payload."""

    kind: Literal["film"] = "film"
    spec: RunSpec
    seed: int


class Play(Message):
    """Waits for a `Policy`, then sends `Frame`s, each with its JPEG as the payload, until it is
    dismissed. It obeys `Control`, and a further `Policy` takes over at once."""

    kind: Literal["play"] = "play"
    spec: RunSpec
    seed: int | None
    """The episode to repeat. With none, the seeds count up from 0."""


class Inspect(Message):
    """Waits for a `Policy`, sends a `Scene` and the first `Step`, and then obeys `Advance`."""

    kind: Literal["inspect"] = "inspect"
    spec: RunSpec
    snapshot: int
    seed: int
    stress: Stress
    pictures: bool


class DrawMap(Message):
    """Waits for a `Policy`, and answers with a `PolicyMap`."""

    kind: Literal["map"] = "map"
    spec: RunSpec
    snapshot: int
    query: MapQuery


class Export(Message):
    """Waits for a `Policy`, and answers with an ONNX model as the payload."""

    kind: Literal["export"] = "export"
    spec: RunSpec


class Branch(Message):
    """How a fork departs from its parent, whose files it has until it saves its own."""

    now: Moment
    snapshots: int
    """The id of its first own snapshot."""
    new_env: bool
    """The open episodes cannot go on."""
    new_task: bool
    """What was best, or solved, no longer counts."""
    new_seed: bool


class Train(Message):
    """One attempt at a run. It sends `Record`s and obeys `Directive`s."""

    kind: Literal["train"] = "train"
    run: str
    attempt: int
    spec: RunSpec
    checkpoint: list[str]
    """The files to go on from, each at `GET /api/runs/{run}/checkpoint/{name}`."""
    branch: Branch | None = None


PolicyTask = Evaluate | Film | Play | Inspect | DrawMap | Export
Task = Describe | Resolve | ResolveFork | Examine | Baseline | PolicyTask | Train


class Job(Message):
    id: str
    task: Task = Field(discriminator="kind")
    imports: list[str] = []
    """The sources that it needs. No other user code is loaded."""


class Answer(Message):
    type: Literal["answer"] = "answer"
    value: JsonValue = None


class Refusal(Message):
    type: Literal["refusal"] = "refusal"
    problems: list[Problem]


class Failure(Message):
    """A job other than training has raised."""

    type: Literal["failure"] = "failure"
    message: str
    traceback: str | None = None


class Policy(Message):
    """The payload is a snapshot. A trainer sends these, unstored, while it is watched."""

    type: Literal["policy"] = "policy"
    step: int


class Record(Message):
    """Numbered from 1 in each attempt, applied in order and once, and resent until acknowledged."""

    number: int = 0


class Started(Record):
    type: Literal["started"] = "started"
    versions: dict[str, str]
    sources: dict[str, str]


class Batch(Record):
    """News, about ten times a second. The payload holds the new rows of each series in the order
    of `rows`, each row four little-endian float64: step, episode, seconds, value."""

    type: Literal["batch"] = "batch"
    now: Moment
    activity: str
    """Such as `Training`, `Evaluating` or `Compiling`."""
    steps_per_second: float | None
    recent_return: float | None
    solved: Moment | None
    rows: dict[str, int]
    log: list[LogLine]


class SnapshotTaken(Record):
    """The payload is the snapshot's file."""

    type: Literal["snapshot"] = "snapshot"
    snapshot: Snapshot
    best: bool


class FilePart(Record):
    """The payload is part of a checkpoint's file. A name is never reused for other content."""

    type: Literal["part"] = "part"
    name: str = Field(pattern=f"^{CHECKPOINT_FILE}$")
    offset: int


class Checkpointed(Record):
    """These files, some from earlier checkpoints, and all records so far are the new checkpoint."""

    type: Literal["checkpoint"] = "checkpoint"
    now: Moment
    files: list[str]


class Ended(Record):
    """The last record. `interrupted` means that the worker is leaving: queue the run again."""

    type: Literal["ended"] = "ended"
    outcome: Literal["finished", "stopped", "interrupted", "failed"]
    score: float | None = None
    final_score: float | None = None
    error: str | None = None
    traceback: str | None = None


AnyRecord = Started | Batch | SnapshotTaken | FilePart | Checkpointed | Ended
FromJob = Annotated[
    Answer | Refusal | Failure | Frame | Scene | Step | Policy | AnyRecord,
    Field(discriminator="type"),
]


class Directive(Message):
    """All that the backend wants of a trainer: sent first on every connection, and on change."""

    type: Literal["directive"] = "directive"
    acknowledged: int
    """The last record that is committed."""
    max_steps_per_second: float | None
    watched: bool
    stop: bool
    saves: int = 0
    """Each change of this asks for a checkpoint."""


ToJob = Annotated[Policy | Control | Advance | Directive, Field(discriminator="type")]
