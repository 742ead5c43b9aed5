"""A job as one function call. It needs the server's address, and shares no disk with it."""

import threading
from contextlib import suppress
from pathlib import Path

import torch
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import ClientConnection, connect

from gymdeck.messages import jobs
from gymdeck.messages.base import Message, Refused
from gymdeck.messages.viewers import Control
from gymdeck.messages.workers import BuiltIn
from gymdeck_worker import rules, sources
from gymdeck_worker.environments.recipe import Recipe
from gymdeck_worker.faults import in_a_sentence, traceback_of
from gymdeck_worker.insight import episodes, maps
from gymdeck_worker.insight.export import to_onnx
from gymdeck_worker.insight.mind import Mind
from gymdeck_worker.jobs import describe, examine, output, playback, player
from gymdeck_worker.jobs.connection import Server, read
from gymdeck_worker.jobs.fork import resolve_fork
from gymdeck_worker.jobs.resolve import resolve
from gymdeck_worker.jobs.uplink import Uplink
from gymdeck_worker.snapshots import TrainedPolicy
from gymdeck_worker.training.loop import train


def run_job(server: Server, job: jobs.Job, leaving: threading.Event) -> list[Path]:
    """Training checkpoints and returns once `leaving` is set. The result lists the files whose
    change would outdate the job's answer."""
    torch.set_num_threads(1)
    if isinstance(job.task, jobs.Train):
        uplink = Uplink(server, job.id, job.task, leaving)
        uplink.send(train(job.task, uplink, job.imports, uplink.abandon))
        uplink.drain()
        return []

    output.discard()
    files: list[Path] = []
    with suppress(ConnectionClosed), connect(**server.socket(f"/ws/jobs/{job.id}")) as socket:
        try:
            if isinstance(job.task, jobs.Describe) and job.task.source:
                result, files = describe.imported(job.task.source)
                reply = _answer(result)
            else:
                sources.load_all(job.imports)
                reply = _answer(_perform(job, socket))
        except ConnectionClosed:
            raise
        except Refused as refusal:
            reply = jobs.pack(jobs.Refusal(problems=refusal.problems))
        except BaseException as error:
            reply = jobs.pack(
                jobs.Failure(message=in_a_sentence(error), traceback=traceback_of(error))
            )
        socket.send(reply)
    return files


def _answer(result: Message | bytes) -> bytes:
    if isinstance(result, bytes):
        return jobs.pack(jobs.Answer(), result)
    return jobs.pack(jobs.Answer(value=result.model_dump(mode="json")))


def _perform(job: jobs.Job, socket: ClientConnection) -> Message | bytes:
    task = job.task
    assert not isinstance(task, jobs.Train)
    if isinstance(task, jobs.Describe):
        return BuiltIn(**dict(describe.built_in()), gpus=torch.cuda.device_count())
    if isinstance(task, jobs.Resolve):
        return resolve(task.request, task.gpu)
    if isinstance(task, jobs.ResolveFork):
        return resolve_fork(task)
    if isinstance(task, jobs.Baseline):
        scores = [rules.score(task.spec, task.rule, seed) for seed in task.seeds]
        return jobs.BaselineScores(scores=scores)
    if isinstance(task, jobs.Examine):
        recipe = Recipe(task.request.env, task.request.env_kwargs, task.request.wrappers)
        if task.kind == "picture":
            return examine.picture(recipe)
        return examine.fit(recipe) if task.kind == "fit" else examine.check(recipe)

    control, payload = Control(), b""
    while not payload:
        message, payload = read(socket.recv())
        control = message if isinstance(message, Control) else control
    trained = TrainedPolicy.from_bytes(payload)
    if isinstance(task, jobs.Export):
        return to_onnx(trained)
    if job.imports:
        playback.check_still_fits(task.spec, trained)
    if isinstance(task, jobs.Evaluate):
        return playback.evaluate(task, trained)
    if isinstance(task, jobs.DrawMap):
        return maps.draw(task, Mind(task.spec, payload))
    if isinstance(task, jobs.Inspect):
        episodes.serve(task, Mind(task.spec, payload), socket)
    if isinstance(task, jobs.Film):
        return playback.film(task, trained)
    player.play(task, trained, socket, control)
    return b""
