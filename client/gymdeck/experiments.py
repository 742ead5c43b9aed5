"""The client's methods for experiments, sweeps, comparisons and spec files."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar, get_args

from gymdeck.calls import Calls, id_of, path_of
from gymdeck.errors import GymdeckError
from gymdeck.messages.base import Refused, unknown
from gymdeck.messages.catalog import PresetInfo, RuleInfo
from gymdeck.messages.comparison import Curves, Judge, Summary
from gymdeck.messages.experiments import (
    EXPERIMENT_PREFIX,
    SPEC_FILE_BYTES,
    Experiment,
    ExperimentHead,
    Lesson,
)
from gymdeck.messages.runs import RETURN, Run
from gymdeck.messages.spec import RunRequest
from gymdeck.messages.sweeps import Suggestion, Sweep, SweepHead
from gymdeck.streams import ABSENCE_SECONDS, AWAY
from gymdeck.values import given

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Request = Mapping[str, Any] | RunRequest
ExperimentOrId = ExperimentHead | str
SweepOrId = SweepHead | str
Selection = ExperimentHead | Run | str | Sequence[Run | str]
"""An experiment, a run or several runs, each also by id or link."""
Export = Literal["report.html", "runs.csv", "series.csv", "curves.csv", "tensorboard.zip"]
Head = TypeVar("Head", ExperimentHead, SweepHead, Experiment, Sweep)

POLL_SECONDS = 0.5


class ExperimentCalls(Calls):
    def launch_experiment(
        self, variants: Sequence[Request], seeds: int | None = None, **fields: Any
    ) -> Experiment:
        """Queue every variant on every seed. `fields` are those of `ExperimentRequest`."""
        body = given(variants=list(variants), seeds=seeds) | fields
        return self._post(Experiment, "/experiments", body)

    def experiment(self, experiment: ExperimentOrId) -> Experiment:
        return self._get(Experiment, path_of(experiment, "experiment"))

    def experiments(
        self, *, offset: int | None = None, limit: int | None = None
    ) -> list[ExperimentHead]:
        return self._get(list[ExperimentHead], "/experiments", offset=offset, limit=limit)

    def wait_experiment(
        self, experiment: ExperimentOrId, timeout: float | None = None
    ) -> Experiment:
        """The experiment once no run is left to train. Raises `TimeoutError` if that is late."""
        return _last(poll(lambda: self.experiment(experiment), timeout))

    def stop_experiment(self, experiment: ExperimentOrId) -> Experiment:
        return self._post(Experiment, f"{path_of(experiment, 'experiment')}/stop", None)

    def resume_experiment(
        self, experiment: ExperimentOrId, *, accept_changed_sources: bool = False
    ) -> Experiment:
        body = {"accept_changed_sources": accept_changed_sources}
        return self._post(Experiment, f"{path_of(experiment, 'experiment')}/resume", body)

    def add_seeds(self, experiment: ExperimentOrId, seeds: int) -> Experiment:
        path = f"{path_of(experiment, 'experiment')}/seeds"
        return self._post(Experiment, path, {"seeds": seeds})

    def delete_experiment(self, experiment: ExperimentOrId) -> None:
        self._connection.request("DELETE", f"/api{path_of(experiment, 'experiment')}")

    def lessons(self) -> list[Lesson]:
        return self._get(list[Lesson], "/lessons")

    def rules(self) -> list[RuleInfo]:
        return self._get(list[RuleInfo], "/rules")

    def suggest_ranges(self, start: Request) -> list[Suggestion]:
        return self._post(list[Suggestion], "/ranges", start)

    def launch_sweep(self, start: Request, **fields: Any) -> Sweep:
        """Search around a run request. `fields` are those of `SweepRequest`."""
        return self._post(Sweep, "/sweeps", {"start": start} | fields)

    def sweep(self, sweep: SweepOrId) -> Sweep:
        return self._get(Sweep, path_of(sweep, "sweep"))

    def sweeps(self, *, offset: int | None = None, limit: int | None = None) -> list[SweepHead]:
        return self._get(list[SweepHead], "/sweeps", offset=offset, limit=limit)

    def wait_sweep(self, sweep: SweepOrId, timeout: float | None = None) -> Sweep:
        """The sweep once its final has ended, or it is stopped. Raises `TimeoutError`."""
        return _last(poll(lambda: self.sweep(sweep), timeout))

    def stop_sweep(self, sweep: SweepOrId) -> Sweep:
        return self._post(Sweep, f"{path_of(sweep, 'sweep')}/stop", None)

    def resume_sweep(self, sweep: SweepOrId, *, accept_changed_sources: bool = False) -> Sweep:
        body = {"accept_changed_sources": accept_changed_sources}
        return self._post(Sweep, f"{path_of(sweep, 'sweep')}/resume", body)

    def delete_sweep(self, sweep: SweepOrId) -> None:
        self._connection.request("DELETE", f"/api{path_of(sweep, 'sweep')}")

    def save_preset(self, name: str, run: Run | str, description: str | None = None) -> PresetInfo:
        """Keep a run's settings, such as those of a sweep's `winner.run`, under a name."""
        body = given(id=name, run=id_of(run, "run"), description=description)
        return self._post(PresetInfo, "/presets", body)

    def delete_preset(self, name: str) -> None:
        self._connection.request("DELETE", f"/api{path_of(name, 'preset')}")

    def compare(self, selection: Selection, *, judge: Judge | None = None) -> Summary:
        """Group runs by everything but the seed, and give the verdict."""
        return self._get(Summary, "/compare", judge=judge, **_query(selection))

    def curves(self, selection: Selection, key: str = RETURN, **view: Any) -> Curves:
        """Each group's band. Takes `x`, `center`, `window`, `points`, `start`, `end`, `seeds`."""
        return self._get(Curves, "/compare/curves", key=key, **view, **_query(selection))

    def figure(self, selection: Selection, key: str = RETURN, **view: Any) -> "Figure":
        """`curves` as a Plotly figure. Needs the extra `plotly`."""
        from gymdeck.figures import figure_of

        return figure_of(self.curves(selection, key, **view))

    def save_results(
        self, selection: Selection, what: Export, path: str | os.PathLike[str] | None = None
    ) -> Path:
        """Save a report, a table or TensorBoard's event files, by default under that name."""
        if what not in get_args(Export):
            raise GymdeckError(unknown("export", what, get_args(Export)), 404)
        return self._save(path or what, f"/compare/{what}", **_query(selection))

    def spec(self, of: Run | ExperimentOrId, format: Literal["yaml", "json"] = "yaml") -> str:
        """The text of a spec file that repeats a run or an experiment."""
        path = path_of(of, "experiment" if _is_experiment(of) else "run")
        return self._connection.request("GET", f"/api{path}/spec.{format}").decode()

    def launch_file(
        self, path: str | os.PathLike[str], change: Callable[[dict[str, Any]], None] | None = None
    ) -> Run | Experiment | Sweep:
        """Launch what a YAML or JSON file holds. `change` may edit its run settings first."""
        from gymdeck.specfiles import SpecFile

        with Path(path).expanduser().open("rb") as opened:
            content = opened.read(SPEC_FILE_BYTES + 1)
        try:
            file = SpecFile(os.fspath(path), content)
        except Refused as refusal:
            raise GymdeckError(str(refusal), 422, refusal.problems) from None
        if change:
            change(file.settings)
        try:
            if file.kind == "run":
                return self._post(Run, "/runs", file.request)
            if file.kind == "sweep":
                return self._post(Sweep, "/sweeps", file.request)
            return self._post(Experiment, "/experiments", file.request)
        except GymdeckError as error:
            raise GymdeckError(error.detail, error.status, file.place(error.problems)) from None


def poll(read: Callable[[], Head], timeout: float | None = None) -> Iterator[Head]:
    """Its states until it has ended. A server that restarts is given a minute."""
    began = answered = time.monotonic()
    state = read()
    while state.status in ("queued", "running"):
        yield state
        if timeout is not None and time.monotonic() - began > timeout:
            raise TimeoutError(f"{state.name} has not ended within {timeout} s.")
        time.sleep(POLL_SECONDS)
        try:
            state, answered = read(), time.monotonic()
        except GymdeckError as error:
            if error.status not in AWAY or time.monotonic() - answered > ABSENCE_SECONDS:
                raise
    yield state


def _last(states: Iterator[Head]) -> Head:
    """Keeps none of the others, of which a night's wait has tens of thousands."""
    return deque(states, maxlen=1).pop()


def _is_experiment(thing: object) -> bool:
    return id_of(thing, "experiment").startswith(EXPERIMENT_PREFIX)


def _query(selection: Selection) -> dict[str, str]:
    things = [selection] if isinstance(selection, ExperimentHead | Run | str) else selection
    if len(things) == 1 and _is_experiment(things[0]):
        return {"experiment": id_of(things[0], "experiment")}
    return {"runs": ",".join(id_of(each, "run") for each in things)}
