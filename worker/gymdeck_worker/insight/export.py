"""A neural policy as an ONNX model, from the environment's observation to its action."""

import io
import warnings
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np
import torch
from gymnasium.spaces import Box
from torch import Tensor

from gymdeck.messages.base import Refused
from gymdeck_worker.learning.networks import Encoder, Network, Perceptron
from gymdeck_worker.learning.policies import NetworkPolicy
from gymdeck_worker.spaces.observations import Observations
from gymdeck_worker.spaces.structure import choices, leaves

if TYPE_CHECKING:
    from gymdeck_worker.snapshots import TrainedPolicy


class _Whole(torch.nn.Module):
    """A `Box` goes in as it is, and any other observation as its numbers in one row."""

    def __init__(self, trained: "TrainedPolicy") -> None:
        super().__init__()
        self._seen, self._actions = trained.observations, trained.actions
        self._held = held = trained.policy.contents()
        network = Network(Encoder(**held["encoder"]), Perceptron(**held["head"]))
        self._encoder, self._head = network.bind(torch.tensor(held["weights"]))
        space = self._seen.space
        self._box = (
            next(leaf for _, leaf in leaves(space) if isinstance(leaf, Box))
            if self._seen.image
            else space
        )
        if isinstance(self._box, Box):
            kind = (
                torch.uint8 if self._seen.image and self._box.dtype == np.uint8 else torch.float32
            )
            self.example = torch.zeros(2, *self._box.shape, dtype=kind)
        else:
            self.example = torch.zeros(2, *Observations(space, "coordinates").shape)

    def forward(self, observation: Tensor, mask: Tensor | None = None) -> Tensor:
        inputs = self._pixels(observation) if self._seen.image else self._features(observation)
        outputs, actions = self._head(self._encoder(inputs)), self._actions
        if actions.kind == "continuous":
            outputs = outputs[:, : actions.size]
            outputs = outputs.tanh() if self._held["squash"] else outputs
            middle, radius, low, high = (torch.tensor(each).float() for each in actions.scaling)
            return torch.minimum(torch.maximum(middle + radius * outputs, low), high)
        if mask is not None:
            outputs = outputs.masked_fill(~mask, -torch.inf)
        chosen = torch.stack([group.argmax(1) for group in outputs.split(actions.counts, 1)], 1)
        chosen = chosen + torch.tensor(actions.numbers(np.zeros(len(actions.counts), np.int64)))
        return chosen[:, 0] if actions.kind == "discrete" else chosen

    def _pixels(self, image: Tensor) -> Tensor:
        assert isinstance(self._box, Box)
        shape, image = self._box.shape, image.float()
        if self._box.dtype != np.uint8:
            image = (image * (255 / float(self._box.high.flat[0]))).round().clamp(0, 255)
        if len(shape) >= 3 and shape[-1] < min(shape[-3:-1]):
            last = len(shape)
            image = image.permute(*range(last - 2), last, last - 2, last - 1)
        return image.reshape(-1, *self._seen.shape)

    def _features(self, observation: Tensor) -> Tensor:
        levels = self._seen.levels()
        rows = observation.reshape(-1, len(levels))
        if any(levels):
            picks = (choices(leaf) for _, leaf in leaves(self._seen.space))
            starts = iter([start for pick in picks if pick for start in pick[0]])
            columns = [
                column if count is None else (column == next(starts) + torch.arange(count)).float()
                for column, count in zip(torch.split(rows, 1, 1), levels, strict=True)
            ]
            rows = torch.cat(columns, 1)
        if "moments.mean" not in self._held:
            return rows
        mean = torch.tensor(self._held["moments.mean"])
        spread = torch.tensor(np.sqrt(self._held["moments.variance"] + 1e-8))
        return ((rows.double() - mean) / spread).float().clamp(-10, 10)


def to_onnx(trained: "TrainedPolicy") -> bytes:
    if type(trained.policy) is not NetworkPolicy:
        raise Refused.because("snapshot", "Only Gymdeck's own neural policies export to ONNX.")
    if not find_spec("onnx"):
        raise Refused.because("snapshot", 'Install Gymdeck\'s "onnx" extra to export to ONNX.')
    model, file = _Whole(trained), io.BytesIO()
    inputs = {"observation": model.example}
    if trained.masked:
        inputs["action_mask"] = torch.ones(2, trained.actions.size, dtype=torch.bool)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            model,
            tuple(inputs.values()),
            file,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=["action"],
            dynamic_axes={name: {0: "batch"} for name in [*inputs, "action"]},
            dynamo=False,
        )
    return file.getvalue()
