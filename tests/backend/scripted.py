"""A backend on a real port, and a worker whose jobs the test itself plays."""

import json
import queue
import secrets
import socket
import threading
from contextlib import ExitStack, suppress

import httpx
import numpy as np
from pydantic import TypeAdapter
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from gymdeck.messages import catalog, jobs, workers
from gymdeck.messages.runs import LENGTH, RETURN, Moment, Snapshot
from gymdeck.messages.spec import Plan, RunRequest, RunSpec
from gymdeck_backend.__main__ import create_server
from gymdeck_backend.settings import Settings
from tests.harness import wait_for

TOKEN = "the-right-token"
AUTHORIZATION = {"Authorization": f"Bearer {TOKEN}"}
PATIENCE = 60
TO_JOB = TypeAdapter(jobs.ToJob)
TO_WORKER = TypeAdapter(workers.ToWorker)


def env(name, **fields):
    return catalog.EnvInfo(id=name, description="", family="Tests", **fields)


def algorithm(name, **fields):
    return catalog.AlgorithmInfo(
        id=name, description="", title=name.upper(), params_schema={}, **fields
    )


def preset(name, kind, **request):
    return catalog.PresetInfo(
        id=name, description="", kind=kind, env="CartPole-v1", algorithm="ppo", request=request
    )


BUILT_IN = catalog.Catalog(
    envs=[
        env("CartPole-v0"),
        env("CartPole-v1"),
        env("Taxi-v4"),
        env("Ant-v5", unavailable="Install the extra `mujoco`."),
    ],
    algorithms=[algorithm("ppo"), algorithm("dqn")],
    presets=[
        preset(
            "tuned",
            "tuned",
            steps=1000,
            params={"gamma": 0.9, "clip": 0.2},
            goal={"value": 475},
            evaluation={"every": 50, "episodes": 3},
            stop_when_solved=True,
        ),
        preset("classic", "classic", episodes=300),
    ],
)


def resolve(request):
    fields = RunRequest.model_validate(request).model_dump()
    device = fields["device"].replace("auto", "cpu")
    fields |= {"device": device, "compile": "never", "seed": fields["seed"] or 0}
    fields["stop_when_solved"] = bool(fields["stop_when_solved"])
    return Plan(spec=RunSpec.model_validate(fields), notes=["A note from the plan."])


class Backend:
    def __init__(self, data, **settings):
        self.data = data
        self._settings = Settings(data=data, token=TOKEN, **settings)
        self._cleanup = ExitStack()
        self.port = 0
        self.start()
        self.http = httpx.Client(
            base_url=f"http://127.0.0.1:{self.port}",
            headers=AUTHORIZATION,
            trust_env=False,
            verify=False,  # there is no TLS here, and loading certificates is slow
            timeout=PATIENCE,
        )

    def start(self):
        listener = socket.create_server(("127.0.0.1", self.port))
        self.port = listener.getsockname()[1]
        self._server = create_server(self._settings)
        self._thread = threading.Thread(target=self._server.run, args=([listener],))
        self._thread.start()
        wait_for(lambda: self._server.started)

    def stop(self):
        self._server.should_exit = True
        self._thread.join()
        self._cleanup.close()

    def socket(self, path, headers=AUTHORIZATION, **options):
        url = f"ws://127.0.0.1:{self.port}{path}"
        options = {"proxy": None, "max_size": None, "close_timeout": 0.1} | options
        return self._cleanup.enter_context(connect(url, additional_headers=headers, **options))

    def launch(self, **request):
        request = {"env": "CartPole-v1", "algorithm": "ppo"} | request
        response = self.http.post("/api/runs", json=request)
        assert response.status_code == 201, response.text
        return response.json()["id"]

    def get(self, path, **query):
        return self.http.get(f"/api{path}", params=query).raise_for_status().json()

    def run_once(self, run, **wanted):
        """The run, once it has these values."""

        def matching():
            found = self.get(f"/runs/{run}")
            return found if wanted.items() <= found.items() else None

        return wait_for(matching, PATIENCE)

    def returns(self, run):
        lines = self.http.get(f"/api/runs/{run}/episodes.csv").text.splitlines()[1:]
        return [float(line.split(",")[2]) for line in lines]


class ScriptedWorker:
    """Answers what `answers` has a function for, and hands each other job to the test."""

    def __init__(self, backend, *, slots=1, sources=None, running=(), wait=True, gpus=0, **hello):
        self.backend = backend
        self.sources, self.gpus = sources or {}, gpus
        self.answers = {"describe": self._describe, "resolve": lambda task: resolve(task.request)}
        self.started = []
        self.killed = []
        self._jobs = queue.Queue()
        before = backend.get("/health")["workers"]
        self.socket = backend.socket("/ws/worker")
        hello = workers.Hello(
            id=secrets.token_hex(),
            name="lab",
            slots=slots,
            sources=[*self.sources],
            jobs=[*running],
            **hello,
        )
        self.send(hello)
        threading.Thread(target=self._listen, daemon=True).start()
        if wait:
            wait_for(lambda: backend.get("/health")["workers"] > before)

    def send(self, message):
        self.socket.send(message.model_dump_json())

    def next_job(self):
        return ScriptedJob(self, self._jobs.get(timeout=PATIENCE))

    def train(self, **request):
        self.backend.launch(**request)
        return self.next_job()

    def _describe(self, task):
        if task.source is None:
            return workers.BuiltIn(**dict(BUILT_IN), gpus=self.gpus)
        return self.sources[task.source]

    def _listen(self):
        with suppress(ConnectionClosed, OSError):
            for text in self.socket:
                message = TO_WORKER.validate_json(text)
                if isinstance(message, workers.KillJob):
                    self.killed.append(message.job)
                    continue
                self.started.append(message.job)
                answerer = self.answers.get(message.job.task.kind)
                if answer := answerer and answerer(message.job.task):
                    job = ScriptedJob(self, message.job)
                    job.answer(answer)
                    job.exit()
                else:
                    self._jobs.put(message.job)


class ScriptedJob:
    def __init__(self, worker, job):
        self.worker = worker
        self.id, self.task, self.imports = job.id, job.task, job.imports
        self.run = getattr(job.task, "run", None)
        self.number = 0
        self.episodes = 0
        self.connect()

    @property
    def now(self):
        return Moment(step=10 * self.episodes, episode=self.episodes, seconds=self.episodes / 8)

    def connect(self):
        self.socket = self.worker.backend.socket(f"/ws/jobs/{self.id}", max_queue=None)

    def send(self, message, payload=b""):
        self.socket.send(jobs.pack(message, payload))

    def receive(self):
        header, payload = jobs.unpack(self.socket.recv(PATIENCE))
        return TO_JOB.validate_json(header), payload

    def answer(self, value=None, payload=b""):
        if not isinstance(value, jobs.Refusal | jobs.Failure):
            value = jobs.Answer(value=value and value.model_dump(mode="json"))
        self.send(value, payload)

    def exit(self, cause="exited with code 0"):
        self.socket.close()
        self.worker.send(workers.JobExited(job=self.id, cause=cause))

    def directive_once(self, **wanted):
        while not wanted.items() <= (directive := self.receive()[0]).model_dump().items():
            pass
        return directive

    def record(self, record, payload=b"", wait=True):
        self.number += 1
        self.last = record.model_copy(update={"number": self.number}), payload
        self.send(*self.last)
        if wait:
            self.directive_once(acknowledged=self.number)

    def report(self, returns, metrics=None, *, wait=True, **fields):
        """Episodes of ten steps each, and a row for each of `metrics`."""
        numbers = np.arange(1, len(returns) + 1) + self.episodes
        self.episodes += len(returns)
        moments = np.column_stack([10 * numbers, numbers, numbers / 8])
        rows = {
            RETURN: np.column_stack([moments, returns]),
            LENGTH: np.column_stack([moments, np.full(len(returns), 10)]),
        }
        for key, value in (metrics or {}).items():
            rows[key] = np.array([[self.now.step, self.now.episode, self.now.seconds, value]])
        unset = {"steps_per_second": 5, "recent_return": None, "solved": None, "log": []}
        counts = {key: len(each) for key, each in rows.items()}
        batch = jobs.Batch(now=self.now, activity="Training", rows=counts, **unset | fields)
        self.record(batch, np.concatenate(list(rows.values()), dtype="<f8").tobytes(), wait)

    def snapshot(self, number, data, best=False):
        snapshot = Snapshot(id=number, **self.now.model_dump())
        self.record(jobs.SnapshotTaken(snapshot=snapshot, best=best), data)

    def checkpoint(self, *kept, **files):
        for name, data in files.items():
            for offset in range(0, len(data), 4):
                part = jobs.FilePart(name=f"{name}.safetensors", offset=offset)
                self.record(part, data[offset : offset + 4])
        names = [f"{name}.safetensors" for name in (*kept, *files)]
        self.record(jobs.Checkpointed(now=self.now, files=names))

    def end(self, outcome="finished", **fields):
        self.record(jobs.Ended(outcome=outcome, **fields))
        self.exit()


def close_code(connection):
    """Reads a socket to its end."""
    with suppress(ConnectionClosed):
        while True:
            connection.recv(PATIENCE)
    return connection.close_code


def events_until(viewer, is_last):
    events = [json.loads(viewer.recv(PATIENCE))]
    while not is_last(events[-1]):
        events.append(json.loads(viewer.recv(PATIENCE)))
    return events
