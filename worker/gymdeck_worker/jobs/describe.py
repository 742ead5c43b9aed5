"""Builds the catalog of what is built in, or of what one source adds."""

import inspect
import textwrap
import time
import traceback
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path

import gymnasium

from gymdeck.messages.catalog import (
    AlgorithmInfo,
    Catalog,
    EnvInfo,
    RuleInfo,
    SourceInfo,
    WrapperInfo,
)
from gymdeck_worker import presets, rules, sources
from gymdeck_worker.algorithms import ALGORITHMS
from gymdeck_worker.environments.builtin import FAMILIES, goal_of
from gymdeck_worker.environments.recipe import Recipe
from gymdeck_worker.environments.wrappers import WRAPPERS
from gymdeck_worker.faults import EnvironmentFault, in_a_sentence, traceback_of
from gymdeck_worker.spaces.structure import in_words

_MAKING_SECONDS = 4
"""A package may register hundreds of environments. The later ones are listed without spaces."""


def built_in() -> Catalog:
    presets.register_built_in()
    envs = []
    for family in FAMILIES:
        missing = family.missing()
        for id_, sentence in family.envs.items():
            env = _listed(id_, sentence, family.title, None)
            envs.append(env.model_copy(update={"unavailable": missing}) if missing else _made(env))
    wrappers = [
        WrapperInfo(
            id=id_,
            title=wrapper.title,
            description=_first_paragraph(wrapper),
            training_only=wrapper.training_only,
            params_schema=wrapper.model_json_schema(),
        )
        for id_, wrapper in WRAPPERS.items()
    ]
    return Catalog(
        envs=envs,
        algorithms=[_algorithm(id_, None) for id_ in ALGORITHMS],
        wrappers=wrappers,
        presets=list(presets.PRESETS.values()),
        rules=[RuleInfo(id=rules.RANDOM, description="Acts at random.")],
    )


def imported(source: str) -> tuple[Catalog, list[Path]]:
    """Also gives the files whose change would change the catalog."""
    envs_before, algorithms_before = dict(gymnasium.registry), dict(ALGORITHMS)
    presets.PRESETS.clear()
    try:
        sources.load_all([source])
        catalog = Catalog(
            envs=_imported_envs(source, envs_before),
            algorithms=[
                _algorithm(id_, source)
                for id_, algorithm in ALGORITHMS.items()
                if algorithms_before.get(id_) is not algorithm
            ],
            presets=[
                each.model_copy(update={"source": source}) for each in presets.PRESETS.values()
            ],
            rules=[
                RuleInfo(
                    id=id_, description=_first_paragraph(rule.act), env=rule.env, source=source
                )
                for id_, rule in rules.RULES.items()
            ],
        )
        if catalog == Catalog():
            raise EnvironmentFault(
                "It adds nothing to the catalog. Call gymnasium.register() in it, or "
                f"name a class or function: --import {source}:MyEnv"
            )
        catalog.sources = [SourceInfo(id=source, files=sources.hashes())]
        return catalog, [*sources.local_files(), *presets.FILES]
    except BaseException as error:
        broken = SourceInfo(id=source, error=in_a_sentence(error), traceback=traceback_of(error))
        # A module that failed is no longer loaded, but the traceback names it. The folders tell
        # when a missing file appears.
        names = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
        names.append(str(getattr(error, "filename", None) or ""))
        involved = [Path(name) for name in names if name.endswith(".py")]
        files = [*sources.local_files(), *involved, *presets.FILES, *sources.folders()]
        return Catalog(sources=[broken]), files


def _imported_envs(source: str, before: Mapping[str, object]) -> list[EnvInfo]:
    envs, deadline = [], time.monotonic() + _MAKING_SECONDS
    for id_, spec in list(gymnasium.registry.items()):
        if before.get(id_) is spec or not spec.entry_point:
            continue
        sentence = ""
        with suppress(Exception):
            sentence = _first_paragraph(Recipe(id_, {}, []).creator)
        env = _listed(
            id_, sentence or f"Imported from {Path(source).name}.", Path(source).name, source
        )
        envs.append(_made(env) if time.monotonic() < deadline else env)
    return envs


def _listed(id_: str, sentence: str, family: str, source: str | None) -> EnvInfo:
    return EnvInfo(
        id=id_,
        description=sentence,
        family=family,
        source=source,
        goal=goal_of(id_),
        time_limit=gymnasium.spec(id_).max_episode_steps,
    )


def _made(info: EnvInfo) -> EnvInfo:
    try:
        with closing(Recipe(info.id, {}, []).make()) as env:
            info.observations = in_words(env.observation_space)
            info.actions = in_words(env.action_space)
    except (ImportError, gymnasium.error.DependencyNotInstalled, EnvironmentFault) as error:
        info.unavailable = in_a_sentence(error)
    except (Exception, SystemExit) as error:
        # It may only lack its env_kwargs, so a launch is still allowed to try.
        info.description = f"It cannot be made without arguments. {in_a_sentence(error)}"[:400]
    return info


def _algorithm(id_: str, source: str | None) -> AlgorithmInfo:
    algorithm = ALGORITHMS[id_]
    return AlgorithmInfo(
        id=id_,
        title=algorithm.title,
        description=_first_paragraph(algorithm),
        source=source,
        params_schema=algorithm.Params.model_json_schema(),
        metrics={f"train/{key}": text for key, text in algorithm.metrics.items()},
    )


def _first_paragraph(documented: object) -> str:
    lines = inspect.cleandoc(documented.__doc__ or "").splitlines()
    prose = "\n".join(line for line in lines if not line.startswith("#")).strip()
    return textwrap.shorten(prose.partition("\n\n")[0], 240, placeholder="…")
