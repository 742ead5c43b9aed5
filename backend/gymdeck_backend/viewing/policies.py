"""A run's stored policies, and the short jobs that try one out."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from gymdeck.messages.insight import MapQuery, PolicyMap, Stress
from gymdeck.messages.jobs import Answer, DrawMap, Evaluate, Export, Film, Policy, PolicyTask
from gymdeck.messages.runs import Evaluation, EvaluationRequest, Snapshot
from gymdeck.messages.spec import RunSpec
from gymdeck_backend.errors import NotFound
from gymdeck_backend.fleet.jobs import Jobs, value_of
from gymdeck_backend.fleet.workers import Fleet
from gymdeck_backend.storage import snapshots
from gymdeck_backend.storage.store import Store
from gymdeck_backend.storage.tables import RunRow


@dataclass(frozen=True)
class StoredPolicy:
    run: str
    run_name: str
    spec: RunSpec
    snapshot: Snapshot
    data: bytes

    @property
    def message(self) -> tuple[Policy, bytes]:
        return Policy(step=self.snapshot.step), self.data


class Policies:
    def __init__(self, store: Store, fleet: Fleet, jobs: Jobs) -> None:
        self._store = store
        self._fleet = fleet
        self._jobs = jobs

    async def load(self, run: str, which: str) -> StoredPolicy:
        def read(session: Session, row: RunRow) -> StoredPolicy:
            found = snapshots.find(session, row, which)
            try:
                data = self._store.files.snapshot(run, found.id).read_bytes()
            except FileNotFoundError:
                raise NotFound(f"The file of snapshot {found.id} is gone.") from None
            return StoredPolicy(run, row.name, row.spec, found, data)

        return await self._store.read(run, read)

    async def evaluate(self, policy: StoredPolicy, request: EvaluationRequest) -> Evaluation:
        task = Evaluate(
            spec=policy.spec,
            snapshot=policy.snapshot.id,
            episodes=request.episodes,
            seed=request.seed,
            stress=Stress(**request.model_dump(include=set(Stress.model_fields))),
        )
        answer, _ = await self._ask(policy, task)
        return value_of(answer, Evaluation)

    async def film(self, policy: StoredPolicy, seed: int) -> bytes:
        _, video = await self._ask(policy, Film(spec=policy.spec, seed=seed))
        return video

    async def map(self, policy: StoredPolicy, query: MapQuery) -> PolicyMap:
        task = DrawMap(spec=policy.spec, snapshot=policy.snapshot.id, query=query)
        answer, _ = await self._ask(policy, task)
        return value_of(answer, PolicyMap)

    async def onnx(self, policy: StoredPolicy) -> bytes:
        _, model = await self._ask(policy, Export(spec=policy.spec))
        return model

    async def _ask(self, policy: StoredPolicy, task: PolicyTask) -> tuple[Answer, bytes]:
        worker, imports = await self._fleet.player_for(policy.spec)
        return await self._jobs.ask(worker, task, imports, run=policy.run, policy=policy.message)
