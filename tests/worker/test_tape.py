"""A tape repeats a function on new numbers, or is not used."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from gymdeck_worker.learning import updates
from gymdeck_worker.learning.tape import Tape
from gymdeck_worker.learning.updates import Engine, Learner, pure


def gradient_of(loss):
    def function(a, b):
        a = a.detach().requires_grad_()
        return torch.autograd.grad(loss(a, b), a)[0]

    return function


FUNCTIONS = {
    "arithmetic": lambda a, b: (1 - a) * b / (2 + (-b).exp()) - 0.9 ** a.tanh() + a.abs().sqrt(),
    "an option that NumPy lacks": lambda a, b: a.add(b, alpha=3).addmm(a @ b.T, b, beta=2),
    "whole numbers": lambda a, b: (a > b).sum(1) / 2 + a.argmax(1) * 3,
    "sums along each axis": lambda a, b: a.sum(0) + b.sum(1, True) + a.sum(-1)[:, None] + b.sum(),
    "sums of a stack": lambda a, b: (c := torch.stack([a, b], 1)).sum(1) + c.sum((0, -1))[0],
    "means": lambda a, b: a.mean(-2) + b.T.mean(0)[:, None] + a[0].mean(0) + b.mean(),
    "strided views": lambda a, b: (a.T * b.T).reshape(4, 3)[:, 1:] @ a[:2, ::2].relu(),
    "several networks": lambda a, b: a.expand(2, 3, 4) @ torch.stack([a.T, b.T]) @ a,
    "a change in place": lambda a, b: torch.zeros(3, 4).add_(a).masked_fill_(b > 0, 5) * b,
    "a result that is used late": lambda a, b: [c := a + b, a * b * 2 * 3 * 4 + c[:1]][1],
    "a result that is made early": lambda a, b: [(a + b)[1:], a * b * 2 * 3][0],
    "empty parts": lambda a, b: torch.cat([a[:0] * 2, b, b[:0] + 1]) + (a[:, :0] * 2).sum(),
    "a loss": gradient_of(lambda a, b: functional.huber_loss(a.relu() @ b.T, b[:, :3])),
    "a softmax": gradient_of(lambda a, b: a.log_softmax(1).gather(1, b.argmax(1, True)).mean()),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_tape_repeats(name):
    function, rng = FUNCTIONS[name], np.random.default_rng(0)
    inputs = torch.ones(2, 3, 4)
    a, b = inputs
    with Tape() as tape:
        result = function(a, b)
    assert tape.playable
    play = tape.player(result)
    for _ in range(3):
        inputs.copy_(torch.from_numpy(rng.normal(size=inputs.shape)))
        torch.testing.assert_close(play(), function(a, b))


def total_after(update):
    learner = Learner(Engine(), {"total": np.zeros((), np.float32)})
    learner.run(update, {"x": np.array([[1, -1], [2, 3], [-4, -5]], np.float32)}, {})
    return learner["total"].item()


def adding(amount):
    return lambda state, batch, _: ({"total": (new := state["total"] + amount(batch))}, {"n": new})


def test_only_a_pure_update_is_taped_and_recording_it_is_no_step(monkeypatch):
    calls = []

    def amount(batch):
        calls.append(1)
        return batch["x"].sum()

    monkeypatch.setattr(torch, "get_num_threads", lambda: 1)
    assert (total_after(pure(adding(amount))), len(calls)) == (-4, 1)
    assert (total_after(adding(amount)), len(calls)) == (-4, 1 + 3)
    monkeypatch.setattr(updates, "_TAPE_BYTES", 1)
    assert (total_after(pure(adding(amount))), len(calls)) == (-4, 1 + 3 + 4)


@pytest.mark.parametrize(
    "amount", [lambda b: max(b["x"].sum().item(), 1), lambda b: b["x"][b["x"] > 0].sum() + 1 / 3]
)
def test_an_update_that_branches_on_its_numbers_stays_eager(amount):
    assert total_after(pure(adding(amount))) == pytest.approx(7)
