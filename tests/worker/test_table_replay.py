"""Q-learning's replay learns the same values as its own steps, from fewer of them."""

import numpy as np
import pytest

from gymdeck_worker.learning.grid import Grid
from tests.worker.offline import Offline, spec_of
from tests.worker.test_contract import interrupted, same_policy, small_spec

RANDOM_PLAY = {"learning_rate": 1, "gamma": 0.9, "epsilon": 1}


def test_replay_carries_the_exact_values_further_than_plain_steps():
    def values(replay):
        request = {"env_kwargs": {"is_slippery": False}, "params": RANDOM_PLAY | {"replay": replay}}
        return Offline(spec_of("FrozenLake-v1", "q-learning", steps=400, **request)).agent().values

    replayed = values(32)
    # The flag is six moves away.
    assert replayed[0].max() == pytest.approx(0.9**5)
    assert np.count_nonzero(replayed) > np.count_nonzero(values(0))


def test_replay_takes_no_value_from_a_masked_action():
    params = RANDOM_PLAY | {"replay": 8, "initial_value": 1000, "gamma": 0.5}
    spec = spec_of("Taxi-v4", "q-learning", steps=3000, action_mask=True, params=params)
    values = Offline(spec).agent().values
    # Every state keeps a masked action at 1000, which would hold all the others near 500.
    assert values.min() < 0


def test_a_run_with_replay_resumes_exactly():
    spec = small_spec("q-learning", params={"replay": 4})
    alone, resumed = Offline(spec).run(), interrupted(spec, (130, 140))
    assert resumed.episodes == alone.episodes
    assert same_policy(resumed, alone)


def test_many_rows_fall_into_the_cells_that_each_would_alone():
    grid = Grid([3, 1, 7], [(-1, 1), (0, 1), (-0.5, 6.5)])
    rows = np.random.default_rng(0).normal(0, 4, (500, 3)).astype(np.float32)
    assert grid.locate_all(rows).tolist() == [grid.locate(row)[0] for row in rows]
