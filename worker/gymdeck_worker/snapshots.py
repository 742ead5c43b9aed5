"""A snapshot: a policy with all that it needs to act, in one small file."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from gymdeck_worker.arrays import from_file, to_file
from gymdeck_worker.environments.recipe import Recipe
from gymdeck_worker.environments.wrappers import Env
from gymdeck_worker.learning.policies import Policy
from gymdeck_worker.spaces import structure
from gymdeck_worker.spaces.actions import Actions
from gymdeck_worker.spaces.observations import Observations

_KNOWLEDGE = "agent."


@dataclass(frozen=True)
class TrainedPolicy:
    policy: Policy
    observations: Observations
    actions: Actions
    masked: bool
    recipe: Recipe
    step: int
    """How many steps it had trained for."""

    def make_env(self, render_mode: str | None = None) -> Env:
        """The environment that it was evaluated in, with the wrappers that it expects."""
        return self.recipe.make(render_mode)

    def act(self, observation: Any, info: dict[str, Any] | None = None) -> Any:
        """The action to take. A policy that was trained with `action_mask` needs `info`."""
        masks = None
        if self.masked:
            if info is None:
                raise ValueError("This policy uses an action mask: call act(observation, info).")
            masks = self.actions.read_mask(info)[None]
        chosen = self.policy.act(self.observations.encode(observation)[None], masks)
        return self.actions.decode(chosen[0])

    def to_onnx(self) -> bytes:
        """A model from the environment's observations to its actions. Needs the `onnx` extra."""
        from gymdeck_worker.insight.export import to_onnx

        return to_onnx(self)

    def to_bytes(self, knowledge: Mapping[str, Any] = {}) -> bytes:
        return to_file(
            {
                "kind": self.policy.kind,
                "step": self.step,
                "recipe": asdict(self.recipe),
                "observation_space": structure.to_json(self.observations.space),
                "view": self.observations.view,
                "action_space": structure.to_json(self.actions.space),
                "masked": self.masked,
                **{f"policy.{name}": value for name, value in self.policy.contents().items()},
                **{_KNOWLEDGE + name: value for name, value in knowledge.items()},
            }
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "TrainedPolicy":
        contents = from_file(data)
        if contents.get("kind") not in Policy.kinds:
            raise ValueError(
                f"No policy of the kind {contents.get('kind')!r} is known. "
                "Import the file that defines it first."
            )
        actions = Actions(structure.from_json(contents["action_space"]))
        return cls(
            Policy.kinds[contents["kind"]].from_contents(_under("policy.", contents), actions),
            Observations(structure.from_json(contents["observation_space"]), contents["view"]),
            actions,
            contents["masked"],
            Recipe(**contents["recipe"]),
            contents["step"],
        )


def knowledge_in(snapshot: bytes) -> dict[str, Any]:
    """What its agent knew beside the policy, such as a critic."""
    return _under(_KNOWLEDGE, from_file(snapshot))


def _under(prefix: str, contents: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name.removeprefix(prefix): value
        for name, value in contents.items()
        if name.startswith(prefix)
    }
