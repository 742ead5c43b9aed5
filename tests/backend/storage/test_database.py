import asyncio

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import func, select

from gymdeck_backend.storage import runs, series
from gymdeck_backend.storage.database import Database
from gymdeck_backend.storage.tables import ChunkRow, Table
from tests.backend.scripted import resolve

PLAN = resolve({"env": "CartPole-v1", "algorithm": "ppo", "preset": "defaults"})
SIZES = st.sampled_from([0, 1, 2, 700, series.CHUNK - 1, series.CHUNK, 2 * series.CHUNK + 1])


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    database = Database(tmp_path_factory.mktemp("data") / "with space & 100%.sqlite")
    yield lambda work: asyncio.run(database.write(work, durable=False))
    database.close()


def test_the_migration_makes_the_tables_that_the_code_expects(write):
    def differences(session):
        return compare_metadata(MigrationContext.configure(session.connection()), Table.metadata)

    assert write(differences) == []


def test_a_transaction_that_raises_leaves_nothing(write):
    made = []

    def half(session):
        made.append(runs.create(session, PLAN, "half", []).id)
        raise KeyError

    with pytest.raises(KeyError):
        write(half)
    with pytest.raises(runs.NotFound):
        write(lambda session: runs.find(session, made[0]))


@settings(max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.booleans(), SIZES), max_size=8), SIZES, SIZES)
def test_a_series_reads_back_what_was_appended_and_not_cut(write, steps, start, count):
    def check(session):
        run = runs.create(session, PLAN, "series", []).id
        expected = np.empty((0, 4))
        random = np.random.default_rng(0)
        for appends, size in steps:
            if appends:
                rows = random.random((size, 4))
                series.append(session, run, {"key": rows})
                expected = np.concatenate([expected, rows])
            else:
                expected = expected[:size]
                series.truncate(session, run, {"key": len(expected)})
        assert np.array_equal(series.read(session, run, "key"), expected)
        part = series.read(session, run, "key", start, start + count)
        assert np.array_equal(part, expected[start : start + count])
        stored = series.Stored(session, run, "key")
        for cut in (slice(start, start + count), slice(count, start), slice(None)):
            assert np.array_equal(stored[cut], expected[cut])
        assert np.array_equal(series.values(session, run, "key"), expected[:, series.VALUE])

    write(check)


def test_small_batches_are_merged(write):
    def chunks(session):
        run = runs.create(session, PLAN, "merged", []).id
        for _ in range(2 * series.CHUNK // 64 + 1):
            series.append(session, run, {"key": np.ones((64, 4))})
        return session.scalar(select(func.count()).where(ChunkRow.run == run))

    assert write(chunks) == 3
