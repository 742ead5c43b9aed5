"""What a run asks of the worker that trains it."""

from dataclasses import dataclass

from gymdeck.messages.spec import RunSpec


@dataclass(frozen=True)
class Needs:
    env: str
    algorithm: str
    gpu: bool
    threads: int

    @classmethod
    def of(cls, spec: RunSpec) -> "Needs":
        return cls(spec.env, spec.algorithm, spec.device == "cuda", spec.threads)

    @property
    def hardware(self) -> str:
        cores = "1 core" if self.threads == 1 else f"{self.threads} cores"
        return f"{cores} and a GPU" if self.gpu else cores
