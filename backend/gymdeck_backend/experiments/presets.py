"""Presets that users have saved from their own runs."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from gymdeck.messages.catalog import PresetInfo
from gymdeck.messages.experiments import PresetRequest
from gymdeck.messages.spec import NO_PRESET
from gymdeck_backend.errors import Conflict, NotFound
from gymdeck_backend.experiments.tables import PresetRow
from gymdeck_backend.fleet.workers import Fleet
from gymdeck_backend.storage.store import Store

# What is settled anew at each launch.
_LEFT_OUT = {
    "env", "algorithm", "preset", "seed", "max_steps_per_second", "stop_when_solved", "device",
    "compile",
}  # fmt: skip


class SavedPresets:
    def __init__(self, store: Store, fleet: Fleet) -> None:
        self._store = store
        self._fleet = fleet

    async def load(self) -> None:
        rows = await self._store.database.read(lambda s: s.scalars(select(PresetRow)).all())
        self._fleet.saved_presets = [_show(row) for row in rows]
        self._fleet.announce()

    async def save(self, request: PresetRequest) -> PresetInfo:
        run = await self._store.row(request.run)
        description = request.description or f"Saved from {run.name}."
        row = PresetRow(id=request.id, description=description, spec=run.spec)
        async with self._store.lock("presets"):
            taken = [
                NO_PRESET,
                *(each.id for each in (await self._fleet.settled_catalog()).presets),
            ]
            if request.id.lower() in map(str.lower, taken):
                raise Conflict(f"There is a preset {request.id!r} already. Choose another name.")
            await self._store.database.write(lambda session: session.add(row))
            await self.load()
        return _show(row)

    async def delete(self, preset: str) -> None:
        def remove(session: Session) -> None:
            if not (row := session.get(PresetRow, preset)):
                raise NotFound(f"There is no saved preset {preset[:100]!r}.")
            session.delete(row)

        await self._store.database.write(remove)
        await self.load()


def _show(row: PresetRow) -> PresetInfo:
    return PresetInfo(
        id=row.id,
        description=row.description,
        kind="saved",
        env=row.spec.env,
        algorithm=row.spec.algorithm,
        request=row.spec.model_dump(mode="json", exclude=_LEFT_OUT),
    )
