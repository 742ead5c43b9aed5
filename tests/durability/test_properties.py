"""What must hold for any replay memory and any saved state."""

import numpy as np
from gymnasium.spaces import Box, Discrete
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from gymdeck.messages.runs import Moment
from gymdeck_worker.arrays import from_file, in_pieces
from gymdeck_worker.learning.replay import ReplayMemory
from gymdeck_worker.learning.task import Task, Transitions
from gymdeck_worker.spaces.actions import Actions
from gymdeck_worker.spaces.observations import Observations
from gymdeck_worker.training import checkpoints
from tests.worker.offline import Offline, spec_of

DTYPES = st.sampled_from(["bool", "uint8", "int32", "int64", "float16", "float32", "float64"])
SHAPES = arrays.array_shapes(min_dims=0, min_side=0, max_side=4)
quick = settings(max_examples=60, deadline=None, derandomize=True)


@quick
@given(st.lists(arrays.arrays(DTYPES, SHAPES), max_size=5), st.text())
def test_a_state_that_is_written_in_pieces_reads_back(values, text):
    contents = {str(index): each.T for index, each in enumerate(values)}
    read = from_file(b"".join(in_pieces(contents | {"text": text}, 16)))
    assert read.pop("text") == text and read.keys() == contents.keys()
    for name, array in contents.items():
        np.testing.assert_array_equal(read[name], array, strict=True)


class Walk:
    """Copies whose frames hold their copy, episode and step, and a memory that sees them."""

    def __init__(self, capacity, copies, stack):
        seen = Observations(Box(0, 255, (3 * stack,), np.float32), "features")
        self.task = Task(seen, Actions(Discrete(2)), survey=None, stack=stack)
        self.memory = ReplayMemory(self.task, capacity, copies)
        self.places = [(copy, 0, 0) for copy in range(copies)]

    def observation(self, copy, episode, step):
        steps = np.arange(step - self.task.stack + 1, step + 1).clip(0)
        return np.float32([[copy, episode, each] for each in steps]).ravel()

    def move(self, copy, ending):
        _, episode, step = self.places[copy]
        self.places[copy] = (copy, episode + 1, 0) if ending else (copy, episode, step + 1)
        before, after = (self.observation(copy, episode, step + each)[None] for each in (0, 1))
        ends = np.array([ending == "terminated"]), np.array([ending == "truncated"])
        taken = np.array([step % 2]), np.ones(1, np.float32)
        self.memory.add(Transitions([copy], [step == 0], before, *taken, after, None, *ends))


ENDINGS = st.sampled_from([None] * 6 + ["terminated", "truncated"])
MOVES = st.lists(st.tuples(ENDINGS, st.integers(0, 9)), min_size=1, max_size=120)
SPEC = spec_of("CartPole-v1", "dqn")


@quick
@given(MOVES, st.integers(1, 3), st.integers(1, 3), st.integers(0, 40), st.integers(1, 4))
def test_a_memory_gives_only_true_transitions_and_survives_checkpoints(
    moves, copies, stack, spare, n_step
):
    shape = 4 * copies * (stack + 1) + spare, copies, stack
    walk, saved, store, terminal = Walk(*shape), Walk(*shape), Offline(SPEC), set()
    saver = checkpoints.Checkpoints(store, 0, saved.memory, saved.memory)
    for index, (ending, dice) in enumerate(moves):
        if ending == "terminated":
            copy, episode, step = walk.places[index % copies]
            terminal.add((copy, episode, step + 1))
        walk.move(index % copies, ending)
        saved.move(index % copies, ending)
        if dice < 2:
            saver.save(Moment())
        if dice == 0:
            saved.memory = Walk(*shape).memory
            saver = checkpoints.Checkpoints(store, index + 1, saved.memory, saved.memory)
            saver.load_state(store.checkpoint)
            saver.load_memory()

    batch, twin = (
        each.memory.sample(np.random.default_rng(0), 50, n_step, 0.5) for each in (walk, saved)
    )
    np.testing.assert_equal(twin, batch)
    for before, action, reward, discount, after in zip(*batch.values(), strict=True):
        (copy, episode, step), steps = before[-3:], after[-1] - before[-1]
        assert 1 <= steps <= n_step and action == step % 2
        assert np.array_equal(before, walk.observation(copy, episode, step))
        assert np.array_equal(after, walk.observation(copy, episode, step + steps))
        assert reward == 2 - 2 * 0.5**steps
        assert discount == (0 if tuple(after[-3:]) in terminal else 0.5**steps)
