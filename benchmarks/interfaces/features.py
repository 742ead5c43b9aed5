"""How each feature is asked for. In text, `{i.run}` stands for that field of the `Inputs`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from benchmarks.interfaces.inputs import Inputs

Act = Callable[[Inputs], object]
DOWNLOAD, UPLOAD = "download", "upload "


@dataclass(frozen=True)
class Feature:
    name: str
    rest: str = ""
    """A method and a path."""
    client: Act | None = None
    cli: str = ""
    browser: Sequence[str] = ()
    """A page, what to click there, and what then appears. The clock starts at the last click."""
    body: Act | None = None
    prepare: Act | None = None


def button(name: str) -> str:
    """Not by role: finding that takes Playwright long enough to count."""
    return f'button:enabled:has(:text-is("{name}")), button:enabled[aria-label="{name}"]'


def menu(page: str, opener: str, item: str) -> list[str]:
    return [page, button(opener), f'[role=menuitem]:has-text("{item}")', DOWNLOAD]


def spec_file(name: str) -> list[str]:
    launch = 'button:has-text("Launch this")'
    return ["/launch", f"{UPLOAD}{{i.folder}}/{name}.json", launch, button("Stop")]


def export(what: str, item: str) -> Feature:
    return Feature(
        f"export {what}",
        f"GET /compare/{what}?runs={{i.run}}",
        lambda i: i.client.save_results(i.run, what, i.file),  # type: ignore[arg-type]
        f"report {{i.run}} --format {what} -o {{i.file}}",
        menu(RUN, "More actions", item),
    )


RUN, TARGET, EXPERIMENT = "/runs/{i.run}", "/runs/{i.target}", "/experiments/{i.target}"
CURVE, CONFIRM = ".scatterlayer .js-line", "[role=dialog] button[type=submit]"
STATUS = "[role=group][aria-label=Status]"
QUEUED = "[aria-label=Queue] li"

# fmt: off
FEATURES = [
    Feature("catalog", "GET /envs", lambda i: i.client.envs(), "envs",
            ["/launch", "text={i.size.env}"]),
    Feature("check", "POST /check", lambda i: i.client.check(i.size.env), "check {i.size.env}",
            ["/launch?env={i.size.env}", button("Check environment"), "[aria-label=Findings]"],
            body=lambda i: {"env": i.size.env}),
    Feature("launch", "POST /runs", lambda i: i.client.launch(**i.slow),
            "run -f {i.folder}/slow.json --detach",
            ["/launch?from={i.run}", button("Launch"), STATUS],
            body=lambda i: i.slow, prepare=Inputs.settle),
    Feature("list runs", "GET /runs?limit={i.size.listed}",
            lambda i: i.client.runs(limit=i.size.listed), "list --limit {i.size.listed}",
            ["/", "tbody tr"], prepare=Inputs.settle),
    Feature("read a run", f"GET {RUN}", lambda i: i.client.run(i.run), "show {i.run}",
            [RUN, STATUS]),
    Feature("rename", f"PATCH {RUN}", lambda i: i.client.update(i.run, name="Renamed"),
            "rename {i.run} Renamed",
            [RUN, button("Rename and tag"), CONFIRM, "body:not(:has([role=dialog]))"],
            body=lambda i: {"name": "Renamed"}),
    Feature("chart", f"GET {RUN}/series", lambda i: i.client.series(i.run), browser=[RUN, CURVE]),
    Feature("diagnose", f"GET {RUN}/diagnoses", lambda i: i.client.diagnoses(i.run),
            "diagnose {i.run}"),
    Feature("episodes as CSV", f"GET {RUN}/episodes.csv", lambda i: i.client.episodes_csv(i.run),
            "episodes {i.run} -o {i.file}", menu(RUN, "More actions", "episodes")),
    Feature("episodes as objects", client=lambda i: i.client.episodes(i.run)),
    export("series.csv", "All recorded"),
    export("tensorboard.zip", "TensorBoard"),
    export("report.html", "Report"),
    Feature("spec file", f"GET {RUN}/spec.yaml", lambda i: i.client.spec(i.run), "spec {i.run}",
            menu(RUN, "More actions", "Spec")),
    Feature("evaluate", f"POST {RUN}/evaluate",
            lambda i: i.client.evaluate(i.run, episodes=i.size.played),
            "evaluate {i.run} --episodes {i.size.played}",
            [f"{RUN}?tab=evaluations", button("Evaluate"), "text=Mean return of snapshot"],
            body=lambda i: {"episodes": i.size.played}),
    Feature("video", f"GET {RUN}/video.mp4", lambda i: i.client.video(i.run, i.file),
            "video {i.run} -o {i.file}", menu(RUN, "Download", "MP4")),
    Feature("inspect", f"GET {RUN}/episode", lambda i: i.client.inspect(i.run),
            browser=[RUN, button("Inspect"), '[aria-label="What it does"]']),
    Feature("map", f"GET {RUN}/snapshots/best/map", lambda i: i.client.policy_map(i.run),
            browser=[RUN, button("Map"), '[aria-label$=" map"]']),
    Feature("download a policy", f"GET {RUN}/snapshots/best",
            lambda i: i.client.download_snapshot(i.run, i.file), "download {i.run} -o {i.file}",
            menu(RUN, "Download", "safetensors")),
    Feature("download ONNX", f"GET {RUN}/policy.onnx",
            lambda i: i.client.download_onnx(i.run, i.file), "download {i.run} --onnx -o {i.file}",
            [*menu(RUN, "Download", "ONNX")[:-1], button("ONNX"), DOWNLOAD]),
    Feature("stop", f"POST {TARGET}/stop", lambda i: i.client.stop(i.target), "stop {i.target}",
            [TARGET, button("Stop"), f"{STATUS} >> text=Stopped"], prepare=Inputs.training),
    Feature("resume", f"POST {TARGET}/resume", lambda i: i.client.resume(i.target),
            "resume {i.target} --detach", [TARGET, button("Resume"), f"{STATUS} >> text=Running"],
            prepare=Inputs.stopped),
    Feature("fork", f"POST {RUN}/fork", lambda i: i.client.fork(i.run, steps=10**6),
            "fork {i.run} --steps 1e6 --detach",
            [RUN, button("Fork"), CONFIRM, "h1 >> text=(fork)"],
            body=lambda i: {"steps": 10**6}, prepare=Inputs.settle),
    Feature("export an archive", f"GET {RUN}/archive.zip",
            lambda i: i.client.export_run(i.run, i.file), "export {i.run} -o {i.file}",
            menu(RUN, "More actions", "whole run"), prepare=Inputs.settle),
    Feature("import an archive", "POST /runs/import", lambda i: i.client.import_run(i.archive),
            "import {i.archive}", ["/", UPLOAD + "{i.archive}", STATUS],
            body=lambda i: i.archive.read_bytes(), prepare=Inputs.settle),
    Feature("delete", f"DELETE {TARGET}", lambda i: i.client.delete(i.target),
            "delete -y {i.target}",
            [*menu(TARGET, "More actions", "Delete")[:-1], CONFIRM, "tbody"],
            prepare=Inputs.copy),
    Feature("delete a page of runs", "", lambda i: list(map(i.client.delete, i.target.split())),
            "delete -y {i.target}",
            ["/?tag=doomed", "thead input", button("Delete"), CONFIRM, "text=No run matches"],
            prepare=Inputs.page_of_runs),
    Feature("compare", "GET /compare?runs={i.joined}", lambda i: i.client.compare(i.group),
            "compare {i.spaced}", ["/compare?runs={i.joined}", '[aria-label="Verdict"]']),
    Feature("compare curves", "GET /compare/curves?runs={i.joined}",
            lambda i: i.client.curves(i.group), browser=["/compare?runs={i.joined}", CURVE]),
    Feature("export runs.csv", "GET /compare/runs.csv?runs={i.joined}",
            lambda i: i.client.save_results(i.group, "runs.csv", i.file),
            "report {i.spaced} --format runs.csv -o {i.file}",
            menu("/compare?runs={i.joined}", "Export", "Results and")),
    Feature("launch an experiment", "POST /experiments",
            lambda i: i.client.launch_experiment(**i.design),
            "run -f {i.folder}/design.json --detach", spec_file("design"),
            body=lambda i: i.design, prepare=Inputs.settle),
    Feature("read an experiment", f"GET {EXPERIMENT}", lambda i: i.client.experiment(i.target),
            "experiment show {i.target}", [EXPERIMENT, '[aria-label="Verdict"]'],
            prepare=Inputs.any_experiment),
    Feature("list experiments", "GET /experiments", lambda i: i.client.experiments(),
            "experiment list", ["/experiments", "a[href^='/experiments/']"],
            prepare=Inputs.any_experiment),
    Feature("workers", "GET /workers", lambda i: i.client.workers(), "workers",
            ["/workers", "[aria-label^='Worker ']"], prepare=Inputs.queue),
    Feature("queue", "GET /queue", lambda i: i.client.queue(), "queue",
            ["/workers", QUEUED], prepare=Inputs.queue),
    Feature("move in the queue", "PATCH /queue/{i.target}", lambda i: i.client.move(i.target, 1),
            "move {i.target} 1",
            ["/workers", f"{QUEUED}:last-child button", "text=is now number 1"],
            body=lambda i: {"position": 1}, prepare=Inputs.queue),
    Feature("stop an experiment", f"POST {EXPERIMENT}/stop",
            lambda i: i.client.stop_experiment(i.target), "experiment stop {i.target}",
            [EXPERIMENT, button("Stop"), button("Resume")], prepare=Inputs.resumed_experiment),
    Feature("resume an experiment", f"POST {EXPERIMENT}/resume",
            lambda i: i.client.resume_experiment(i.target), "experiment resume {i.target} --detach",
            [EXPERIMENT, button("Resume"), button("Stop")], prepare=Inputs.stopped_experiment),
    Feature("add seeds", f"POST {EXPERIMENT}/seeds", lambda i: i.client.add_seeds(i.target, 5),
            "experiment add-seeds {i.target} 5 --detach",
            [EXPERIMENT, button("Add seeds"), CONFIRM, "body:not(:has([role=dialog]))"],
            body=lambda i: {"seeds": 5}, prepare=Inputs.resumed_experiment),
    Feature("delete an experiment", f"DELETE {EXPERIMENT}",
            lambda i: i.client.delete_experiment(i.target), "experiment delete -y {i.target}",
            [EXPERIMENT, button("Delete"), CONFIRM, 'h1 >> text="Experiments"'],
            prepare=Inputs.any_experiment),
    Feature("launch a sweep", "POST /sweeps", lambda i: i.client.launch_sweep(**i.search),
            "run -f {i.folder}/search.json --detach", spec_file("search"),
            body=lambda i: i.search, prepare=Inputs.settle),
    Feature("read a sweep", "GET /sweeps/{i.target}", lambda i: i.client.sweep(i.target),
            "sweep show {i.target}", ["/sweeps/{i.target}", "text=trials have ended"],
            prepare=Inputs.sweep),
    Feature("lessons", "GET /lessons", lambda i: i.client.lessons(), "lesson",
            ["/experiments", "[aria-label=Lessons]"], prepare=Inputs.settle),
    Feature("share", "GET /watch-link", lambda i: i.client.watch_link(), "share",
            ["/", button("Share a watch-only link"), "text=#token="]),
]
# fmt: on
