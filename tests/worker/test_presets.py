import json
from collections import Counter

import pytest
from pydantic import ValidationError

from gymdeck_worker import presets

FIGURES = {"score": -1.5, "seconds": 2.5, "steps": 300, "seeds": 5, "solved": None}


@pytest.fixture
def registered(monkeypatch):
    monkeypatch.setattr(presets, "PRESETS", {})
    monkeypatch.setattr(presets, "FILES", [])
    presets.register_built_in()
    return presets.PRESETS


def test_figures_are_attached_to_the_preset_they_name(registered, monkeypatch, tmp_path):
    first, *others = registered
    monkeypatch.setattr(presets, "MEASURED", tmp_path / "measured.json")
    presets.MEASURED.write_text(json.dumps({first: FIGURES, "since-removed": FIGURES}))
    presets.register_built_in()
    assert registered[first].measured.model_dump() == FIGURES
    assert not any(registered[each].measured for each in others)


def test_an_environment_has_at_most_one_recommendation_and_it_is_a_default(registered):
    tuned = {
        (each.env, each.algorithm): each for each in registered.values() if each.kind == "tuned"
    }
    recommended = [each for each in registered.values() if each.recommended]
    assert [env for env, n in Counter(each.env for each in recommended).items() if n > 1] == []
    assert [each.id for each in recommended if each not in tuned.values()] == []


def test_a_misspelt_figure_is_named(registered, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text("[mine]\nenv = 'Mine-v0'\nalgorithm = 'ppo'\nmeasured = { scor = 1 }")
    with pytest.raises(ValidationError, match="Did you mean 'score'"):
        presets.register_presets(path)
