import re

import pytest

from gymdeck import GymdeckError, limits
from gymdeck.messages import comparison, experiments, sweeps
from tests.harness import ROOT


def test_every_limit_is_documented_with_its_value():
    manual = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(\w+)` \| ([\d,]+) \|", manual, re.MULTILINE)
    assert {name: int(value.replace(",", "")) for name, value in rows} == {
        name: value
        for module in (limits, comparison, experiments, sweeps)
        for name, value in vars(module).items()
        if name.isupper() and isinstance(value, int)
    }


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"steps": limits.STEPS + 1}, str(limits.STEPS)),
        ({"params": {"hidden": [60_000, 60_000]}}, f"limit of {limits.NETWORK_WEIGHTS:,}"),
        ({"params": {"copies": limits.COPIES + 1}}, str(limits.COPIES)),
        ({"params": {"memory_size": 10**9}, "env_kwargs": {"pixels": True}}, "would take 1,7"),
    ],
)
def test_a_run_past_a_limit_is_refused_with_the_limit(server, fields, named):
    with pytest.raises(GymdeckError, match=named):
        server.client.launch("Signal-v0", "dqn", **fields)
