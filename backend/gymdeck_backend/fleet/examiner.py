"""Questions about an environment, which only a worker can answer."""

import asyncio
import hashlib
import json
from contextlib import suppress
from typing import Literal

from gymdeck.messages.base import Refused
from gymdeck.messages.catalog import EnvCheck, EnvRequest, Finding, Fit
from gymdeck.messages.jobs import Answer, Examine
from gymdeck_backend.errors import JobFailed, StorageFailed
from gymdeck_backend.fleet.jobs import Jobs, value_of
from gymdeck_backend.fleet.workers import Fleet, find_env, usable_env
from gymdeck_backend.storage.files import Files

SECONDS = {"fit": 60, "check": 120, "picture": 30}


class Examiner:
    def __init__(self, fleet: Fleet, jobs: Jobs, files: Files) -> None:
        self._fleet = fleet
        self._jobs = jobs
        self._files = files
        self._painters = asyncio.Semaphore(2)
        self._no_picture: set[tuple[str, str]] = set()
        """By worker process, so that a renderer installed later gets its chance."""

    async def fit(self, request: EnvRequest) -> Fit:
        try:
            return value_of((await self._ask("fit", await self._named(request)))[0], Fit)
        except JobFailed as error:
            raise Refused.because("env", str(error)) from error

    async def check(self, request: EnvRequest) -> EnvCheck:
        request = await self._named(request)
        try:
            return value_of((await self._ask("check", request))[0], EnvCheck)
        except JobFailed as error:
            finding = Finding(topic="Running", level="error", text=str(error))
            return EnvCheck(env=request.env, findings=[finding], traceback=error.traceback)

    async def picture(self, name: str) -> bytes | None:
        catalog = await self._fleet.settled_catalog()
        env = find_env(catalog, name)
        hashes = [source.files for source in catalog.sources if source.id == env.source]
        key = hashlib.sha256(json.dumps([env.id, hashes], sort_keys=True).encode()).hexdigest()
        path = self._files.picture(key[:32])
        workers = {(worker.id, key) for worker in self._fleet.able(env.id)}
        if not path.exists() and workers - self._no_picture:
            async with self._painters:
                # Another request may have settled it while this one waited.
                if not path.exists() and workers - self._no_picture:
                    picture = b""
                    with suppress(JobFailed, Refused, StorageFailed):
                        _, picture = await self._ask("picture", EnvRequest(env=env.id))
                        if picture:
                            await asyncio.to_thread(self._files.write, path, picture)
                    if not picture:
                        self._no_picture |= workers
                    return picture
        return await asyncio.to_thread(path.read_bytes) if path.exists() else None

    async def _named(self, request: EnvRequest) -> EnvRequest:
        env = usable_env(await self._fleet.runnable_catalog(), request.env)
        return request.model_copy(update={"env": env.id})

    async def _ask(
        self, kind: Literal["fit", "check", "picture"], request: EnvRequest
    ) -> tuple[Answer, bytes]:
        worker = await self._fleet.worker_for(request.env)
        algorithms = [] if kind == "picture" else [each.id for each in worker.catalog.algorithms]
        imports = worker.imports(request.env, algorithms, request.wrappers)
        task = Examine(kind=kind, request=request)
        return await self._jobs.ask(worker, task, imports, seconds=SECONDS[kind])
