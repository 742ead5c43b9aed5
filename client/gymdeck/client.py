"""The typed client: one method for each call of the API."""

import gc
import os
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from types import EllipsisType
from typing import Any, Literal, Self
from urllib.parse import quote

from gymdeck import streams
from gymdeck.calls import path_of
from gymdeck.connection import Connection
from gymdeck.experiments import ExperimentCalls
from gymdeck.messages.catalog import (
    AlgorithmInfo,
    EnvCheck,
    EnvInfo,
    Fit,
    PresetInfo,
    SourceInfo,
    WrapperInfo,
)
from gymdeck.messages.fleet import WorkerInfo
from gymdeck.messages.insight import Diagnosis, PolicyMap, Recording
from gymdeck.messages.runs import (
    RETURN,
    Axis,
    Episode,
    Evaluation,
    Health,
    LogLine,
    Run,
    RunPage,
    Series,
    Snapshot,
    Status,
    WatchLink,
)
from gymdeck.messages.spec import Plan
from gymdeck.messages.viewers import Frame, RunEvent, StatusEvent
from gymdeck.values import given

RunOrId = Run | str
Which = Literal["best", "latest"] | int


class Client(ExperimentCalls):
    """Talks to a Gymdeck server. Every method raises `GymdeckError` if the server refuses.

    `url` and `token` default to `GYMDECK_SERVER` and `GYMDECK_TOKEN`, and then to those of the
    `gymdeck serve` that you have running on this machine.
    """

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        self._connection = Connection(url, token)
        self.url = self._connection.url

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def health(self) -> Health:
        return self._get(Health, "/health")

    def workers(self) -> list[WorkerInfo]:
        return self._get(list[WorkerInfo], "/workers")

    def queue(self, *, offset: int | None = None, limit: int | None = None) -> RunPage:
        """The queued runs, the next one first. Each one's `activity` says what it waits for."""
        return self._get(RunPage, "/queue", offset=offset, limit=limit)

    def move(self, run: RunOrId, position: int) -> None:
        """Give a queued run another place. 1 is the front, and any past the end is the end."""
        path = f"/api/queue{_path(run).removeprefix('/runs')}"
        self._connection.request("PATCH", path, {"position": position})

    def envs(self) -> list[EnvInfo]:
        return self._get(list[EnvInfo], "/envs")

    def algorithms(self) -> list[AlgorithmInfo]:
        return self._get(list[AlgorithmInfo], "/algorithms")

    def presets(self) -> list[PresetInfo]:
        return self._get(list[PresetInfo], "/presets")

    def wrappers(self) -> list[WrapperInfo]:
        return self._get(list[WrapperInfo], "/wrappers")

    def sources(self) -> list[SourceInfo]:
        return self._get(list[SourceInfo], "/sources")

    def fit(self, env: str, **fields: Any) -> Fit:
        """Which algorithms can learn an environment. Takes `env_kwargs` and `wrappers`."""
        return self._post(Fit, "/fit", {"env": env, **fields})

    def check(self, env: str, **fields: Any) -> EnvCheck:
        """Try an environment out. Takes `env_kwargs` and `wrappers`."""
        return self._post(EnvCheck, "/check", {"env": env, **fields})

    def plan(self, env: str | None = None, algorithm: str | None = None, **fields: Any) -> Plan:
        """The complete spec that `launch` would run."""
        return self._post(Plan, "/plan", given(env=env, algorithm=algorithm) | fields)

    def launch(self, env: str | None = None, algorithm: str | None = None, **fields: Any) -> Run:
        """Queue a run, and return at once. `fields` are those of `RunRequest`."""
        return self._post(Run, "/runs", given(env=env, algorithm=algorithm) | fields)

    def run(self, run: RunOrId) -> Run:
        return self._get(Run, _path(run))

    def link(self, run: RunOrId) -> str:
        """The run's page in the dashboard."""
        return self.url + _path(run)

    def runs(
        self,
        *,
        search: str | None = None,
        status: Status | None = None,
        env: str | None = None,
        algorithm: str | None = None,
        tag: str | None = None,
        sort: str | None = None,
        offset: int | None = None,
        limit: int | None = None,
    ) -> RunPage:
        """One page of runs, the newest first unless `sort` names a field (`-score`: descending)."""
        filters = given(search=search, status=status, env=env, algorithm=algorithm, tag=tag)
        return self._get(RunPage, "/runs", sort=sort, offset=offset, limit=limit, **filters)

    def events(self, run: RunOrId, after: str | None = None) -> Generator[RunEvent, None, None]:
        """A run's events until it has ended, none missed or repeated across a server restart.

        `after` is an earlier event's `cursor`, or `latest` to skip the episodes so far.
        """
        return streams.until_ended(streams.run_events(self._connection, _path(run), after, None))

    def wait(self, run: RunOrId, timeout: float | None = None) -> Run:
        """The run once it is finished, stopped or failed. Raises `TimeoutError` if that is late."""
        with closing(streams.run_events(self._connection, _path(run), "latest", timeout)) as events:
            statuses = (event.run for event in events if isinstance(event, StatusEvent))
            return next(filter(streams.has_ended, statuses))

    def stop(self, run: RunOrId) -> Run:
        """Returns once the run has saved a checkpoint and stopped."""
        return self._post(Run, f"{_path(run)}/stop", None)

    def resume(
        self,
        run: RunOrId,
        *,
        steps: int | None = None,
        episodes: int | None = None,
        accept_changed_sources: bool = False,
    ) -> Run:
        """Go on from the checkpoint, to a new total budget if one is given."""
        body = given(steps=steps, episodes=episodes, accept_changed_sources=accept_changed_sources)
        return self._post(Run, f"{_path(run)}/resume", body)

    def fork(self, run: RunOrId, *, snapshot: Which | None = None, **fields: Any) -> Run:
        """Branch off the checkpoint, or off a snapshot's weights. `fields` are what changes."""
        return self._post(Run, f"{_path(run)}/fork", given(snapshot=snapshot) | fields)

    def export_run(self, run: RunOrId, path: str | os.PathLike[str]) -> Path:
        """Save the whole run as a zip file."""
        return self._save(path, f"{_path(run)}/archive.zip")

    def import_run(self, path: str | os.PathLike[str]) -> Run:
        with (
            Path(path).expanduser().open("rb") as archive,
            self._connection.stream("POST", "/api/runs/import", content=archive) as response,
        ):
            return self._read(Run, response.read())

    def watch_link(self, run: RunOrId | None = None) -> str:
        """A link for seeing all runs and changing nothing. It opens on `run`, if given."""
        page = self.link(run) if run else f"{self.url}/"
        return f"{page}#token={self._get(WatchLink, '/watch-link').token}"

    def update(
        self,
        run: RunOrId,
        *,
        name: str | None = None,
        tags: Sequence[str] | None = None,
        max_steps_per_second: float | EllipsisType | None = ...,
    ) -> Run:
        """Change what is given. `max_steps_per_second=None` lifts the pace."""
        body = given(name=name, tags=tags)
        if max_steps_per_second is not ...:
            body["max_steps_per_second"] = max_steps_per_second
        return self._read(Run, self._connection.request("PATCH", f"/api{_path(run)}", body))

    def delete(self, run: RunOrId) -> None:
        self._connection.request("DELETE", f"/api{_path(run)}")

    def episodes_csv(self, run: RunOrId) -> str:
        return self._connection.request("GET", f"/api{_path(run)}/episodes.csv").decode()

    def episodes(self, run: RunOrId) -> list[Episode]:
        """Every training episode."""
        lines = (line.split(",") for line in self.episodes_csv(run).splitlines()[1:])
        rows = (
            {"episode": number, "step": step, "return": total, "length": length, "seconds": seconds}
            for number, step, total, length, seconds in lines
        )
        # The collector would walk the growing list again and again, for most of the time.
        collecting = gc.isenabled()
        gc.disable()
        try:
            episodes, fields = [], set(Episode.model_fields)
            for episode in map(Episode.__pydantic_validator__.validate_python, rows):
                # All have every field, and a set of its own would be most of each one's memory.
                object.__setattr__(episode, "__pydantic_fields_set__", fields)
                episodes.append(episode)
            return episodes
        finally:
            if collecting:
                gc.enable()

    def keys(self, run: RunOrId) -> list[str]:
        """The names of the series that the run has recorded."""
        return self._get(list[str], f"{_path(run)}/keys")

    def series(
        self,
        run: RunOrId,
        key: str = RETURN,
        *,
        x: Axis = "step",
        points: int | None = None,
        start: float | None = None,
        end: float | None = None,
        window: int | None = None,
    ) -> Series:
        """A chart's data between `start` and `end`, thinned to `points` with its extremes kept."""
        view = given(x=x, points=points, start=start, end=end, window=window)
        return self._get(Series, f"{_path(run)}/series", key=key, **view)

    def log(self, run: RunOrId) -> list[LogLine]:
        return self._get(list[LogLine], f"{_path(run)}/log")

    def snapshots(self, run: RunOrId) -> list[Snapshot]:
        return self._get(list[Snapshot], f"{_path(run)}/snapshots")

    def download_snapshot(
        self, run: RunOrId, path: str | os.PathLike[str], *, snapshot: Which = "best"
    ) -> Path:
        """Save a policy, which `gymdeck_worker.load_policy` opens with no server."""
        return self._save(path, f"{_path(run)}/snapshots/{quote(str(snapshot), safe='')}")

    def evaluate(
        self,
        run: RunOrId,
        *,
        episodes: int = 10,
        seed: int = 0,
        snapshot: Which = "best",
        **stress: Any,
    ) -> Evaluation:
        """Play episodes without exploration. Episode i is reset with `seed + i`. `stress` may hold
        `env_kwargs`, `observation_noise` and `action_noise`."""
        body = {"episodes": episodes, "seed": seed, "snapshot": snapshot, **stress}
        return self._post(Evaluation, f"{_path(run)}/evaluate", body)

    def inspect(self, run: RunOrId, *, snapshot: Which = "best", seed: int = 0) -> Recording:
        """One episode, with what the policy saw, chose and expected at each step."""
        return self._get(Recording, f"{_path(run)}/episode", snapshot=snapshot, seed=seed)

    def policy_map(
        self,
        run: RunOrId,
        *,
        snapshot: Which = "best",
        x: int | None = None,
        y: int | None = None,
        layer: int | None = None,
    ) -> PolicyMap:
        """Actions and values over a grid world, or over the observation's numbers `x` and `y`."""
        path = f"{_path(run)}/snapshots/{quote(str(snapshot), safe='')}/map"
        return self._get(PolicyMap, path, x=x, y=y, layer=layer)

    def diagnoses(self, run: RunOrId) -> list[Diagnosis]:
        return self._get(list[Diagnosis], f"{_path(run)}/diagnoses")

    def download_onnx(
        self, run: RunOrId, path: str | os.PathLike[str], *, snapshot: Which = "best"
    ) -> Path:
        """Save a neural policy as an ONNX model. The worker needs the `onnx` extra."""
        return self._save(path, f"{_path(run)}/policy.onnx", snapshot=snapshot)

    def video(
        self, run: RunOrId, path: str | os.PathLike[str], *, snapshot: Which = "best", seed: int = 0
    ) -> Path:
        """Save one episode as an MP4 file."""
        return self._save(path, f"{_path(run)}/video.mp4", snapshot=snapshot, seed=seed)

    def frames(
        self,
        run: RunOrId,
        *,
        snapshot: Which | Literal["live"] = "best",
        seed: int | None = None,
        speed: float = 1,
    ) -> Generator[tuple[Frame, bytes | None], None, None]:
        """Played steps with their JPEGs, episode after episode, until you stop reading."""
        return streams.frames(self._connection, _path(run), snapshot, seed, speed)


def _path(run: RunOrId) -> str:
    return path_of(run, "run")
