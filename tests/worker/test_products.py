"""Whichever kernel takes a product, the numbers are those of `@`."""

import onnxruntime
import pytest
import torch

from gymdeck_worker.learning import products
from gymdeck_worker.learning.networks import Network, Perceptron
from tests.worker.offline import trained


@pytest.fixture(autouse=True)
def one_thread():
    torch.set_num_threads(1)
    torch.manual_seed(0)


def test_wide_members_give_the_outputs_and_gradients_of_the_plain_kernel(monkeypatch):
    network = Network(Perceptron(5, (200, 150), 1, normalization="layer", members=2))
    flat, x = torch.randn(network.size) / 10, torch.randn(100, 5)

    def outputs_and_gradients():
        inputs = flat.clone().requires_grad_(), x.clone().requires_grad_()
        outputs = network.bind(inputs[0])[0](inputs[1])
        return outputs, *torch.autograd.grad(outputs.square().mean(), inputs)

    assert products.is_large(x, 200 * 150)
    wide = outputs_and_gradients()
    monkeypatch.setattr(products, "is_large", lambda *_: False)
    torch.testing.assert_close(wide, outputs_and_gradients(), rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(
    "shape", [(9, 3, 7), (9, 7, 2), (2, 7, 9), (1, 1, 1), (9, 9, 9), (128,) * 3]
)
def test_a_compiled_layer_is_the_same_layer(shape, transposed):
    rows, inner, columns = shape
    x = torch.randn(inner, rows).T if transposed else torch.randn(rows, inner)
    weight, bias = torch.randn(inner, columns), torch.randn(1, columns)
    spelled_out = products.WHEN_COMPILED[torch.ops.aten.addmm.default](bias, x, weight)
    torch.testing.assert_close(spelled_out, x @ weight + bias, rtol=1e-4, atol=1e-4)


def test_a_policy_with_a_huge_layer_is_exported_without_numpys_kernel():
    params = {"hidden": [1024, 1024], "rollout_steps": 1000}
    policy = trained("CartPole-v1", "ppo", steps=8, params=params).latest()
    assert onnxruntime.InferenceSession(policy.to_onnx()).get_outputs()
