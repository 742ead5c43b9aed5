"""The training loop in this process, with a stand-in for the backend that keeps what it is sent."""

from collections import defaultdict
from contextlib import ExitStack

import numpy as np

import tests.fixtures.faulty_envs
import tests.fixtures.toy_envs  # noqa: F401
from gymdeck.messages import jobs
from gymdeck.messages.runs import LENGTH, RETURN
from gymdeck_worker.jobs.resolve import resolve
from gymdeck_worker.learning.schedules import Clock
from gymdeck_worker.snapshots import TrainedPolicy
from gymdeck_worker.training.loop import Training, train
from gymdeck_worker.training.recorder import Recorder


def spec_of(env, algorithm, **request):
    quick = {"every": 10**9, "episodes": 2, "test_episodes": 5} | request.pop("evaluation", {})
    defaults = {"seed": 0, "compile": "never", "device": "cpu", "goal": None, "evaluation": quick}
    return resolve({"env": env, "algorithm": algorithm, **defaults, **request}).spec


class Offline:
    def __init__(self, spec, watched=False):
        self.spec, self.attempts, self.checkpoint, self.files = spec, 0, [], defaultdict(bytes)
        self.series, self.log, self.snapshots, self.best = defaultdict(list), [], [], None
        self.directive = jobs.Directive(
            acknowledged=0, max_steps_per_second=None, watched=watched, stop=False
        )
        self.offers, self.looks_left = 0, None

    def run(self, looks=None):
        """One attempt. It is told to leave once it has asked so many times whether it should."""
        self.attempts += 1
        self.looks_left = looks
        self.ended = train(self.job(), self)
        return self

    def agent(self):
        """Trains, and gives the agent itself."""
        clock = Clock()
        with ExitStack() as closers:
            training = Training(self.job(), self, Recorder(self, clock), clock, closers)
            self.ended = training.run()
        return training.agent

    def job(self):
        return jobs.Train(
            run="r", attempt=self.attempts, spec=self.spec, checkpoint=self.checkpoint
        )

    @property
    def leaving(self):
        if self.looks_left is None:
            return False
        self.looks_left -= 1
        return self.looks_left < 0

    @property
    def episodes(self):
        pairs = zip(self.series[RETURN], self.series[LENGTH], strict=True)
        return [(row[0], row[1], row[3], length[3]) for row, length in pairs]

    def values(self, key):
        return [row[3] for row in self.series[key]]

    def latest(self):
        return TrainedPolicy.from_bytes(self.snapshots[-1])

    def send(self, record, payload=b""):
        match record:
            case jobs.Batch():
                self.batch = record
                self.log += record.log
                rows = iter(np.frombuffer(payload).reshape(-1, 4).tolist())
                for key, count in record.rows.items():
                    self.series[key] += [next(rows) for _ in range(count)]
            case jobs.SnapshotTaken():
                self.snapshots.append(payload)
                self.best = payload if record.best else self.best
            case jobs.FilePart():
                self.files[record.name] += payload
            case jobs.Checkpointed():
                self.checkpoint = record.files

    def offer(self, policy, snapshot):
        self.offers += 1

    def fetch(self, name):
        return self.files[name]

    def output(self):
        return ""


def trained(env, algorithm, **request):
    run = Offline(spec_of(env, algorithm, **request)).run()
    assert run.ended.outcome == "finished", run.ended.traceback
    return run
