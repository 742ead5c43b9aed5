"""Trying an environment out: what fits it, how it behaves, and what it looks like."""

import time
from contextlib import closing
from itertools import islice
from statistics import fmean

from gymdeck.messages.base import Refused
from gymdeck.messages.catalog import EnvCheck, Finding, Fit
from gymdeck_worker.environments.arena import Arena
from gymdeck_worker.environments.camera import Camera, to_jpeg
from gymdeck_worker.environments.recipe import Recipe
from gymdeck_worker.faults import in_a_sentence, traceback_of
from gymdeck_worker.jobs.resolve import EPISODE_CAP, NO_TIME_LIMIT, misfits, open_arena
from gymdeck_worker.spaces.structure import Numeric, in_words, leaves

_PLAY_SECONDS = 3
_EPISODES = 20


def fit(recipe: Recipe) -> Fit:
    with closing(open_arena(recipe, "env_kwargs")) as arena:
        return _fit(arena, recipe)


def picture(recipe: Recipe) -> bytes:
    with closing(Camera(recipe)) as camera:
        # A few steps in, as many scenes begin empty or zoomed out.
        image, steps = None, 50 if camera.steps_per_second >= 50 else 6
        deadline = time.monotonic() + 1
        for outcome in islice(camera.arena.play_at_random(8), steps):
            if image is not None and (outcome.result or time.monotonic() > deadline):
                break
            image = camera.shoot().image
        if image is None:
            raise Refused.because("env", camera.why_no_image or "It has no picture.")
    return to_jpeg(image)


def check(recipe: Recipe) -> EnvCheck:
    report, topic = EnvCheck(env=recipe.env, findings=[]), "Making it"
    try:
        with closing(open_arena(recipe, "env_kwargs")) as arena:
            topic = "Playing at random"
            report.findings += [_spaces(arena), _seeding(arena, recipe), *_play(arena, report)]
            report.fit = _fit(arena, recipe)
        topic = "Rendering"
        report.findings.append(_rendering(recipe))
    except (Exception, SystemExit) as error:
        report.findings.append(Finding(topic=topic, level="error", text=in_a_sentence(error)))
        report.traceback = traceback_of(error)
    return report


def _fit(arena: Arena, recipe: Recipe) -> Fit:
    return Fit(
        observations=in_words(arena.observations.space),
        actions=in_words(arena.actions.space),
        algorithms=misfits(arena, recipe),
    )


def _finding(topic: str, fine: bool, text: str) -> Finding:
    return Finding(topic=topic, level="ok" if fine else "warning", text=text)


def _spaces(arena: Arena) -> Finding:
    space = arena.observations.space
    text = f"It shows {in_words(space)}, and takes {in_words(arena.actions.space)}."
    ignored = [
        "/".join(map(str, path)) for path, leaf in leaves(space) if not isinstance(leaf, Numeric)
    ]
    if ignored:
        text += f" Algorithms do not see what is not numbers: {', '.join(ignored)}."
    return _finding("Spaces", not ignored, text)


def _seeding(arena: Arena, recipe: Recipe) -> Finding:
    def trace(arena: Arena, seed: int) -> list[tuple[bytes, float]]:
        return [
            (each.observation.tobytes(), each.reward)
            for each in islice(arena.play_at_random(seed), 30)
        ]

    first, _, again = (trace(arena, seed) for seed in (1, 2, 1))
    if first == again:
        return _finding("Seeding", True, "One seed gives the same episode twice.")
    with closing(open_arena(recipe, "env_kwargs")) as fresh:
        remembers = trace(fresh, 1) == first
    cause = (
        "Some state survives reset(): set all of it there."
        if remembers
        else "Draw all randomness from self.np_random."
    )
    return _finding(
        "Seeding", False, f"One seed gave two different episodes, so runs will not repeat. {cause}"
    )


def _play(arena: Arena, report: EnvCheck) -> list[Finding]:
    cap = arena.time_limit or EPISODE_CAP
    began, steps = time.perf_counter(), 0
    returns: list[float] = []
    for seed in range(_EPISODES):
        for outcome in islice(arena.play_at_random(seed), 1, cap + 1):
            steps += 1
            if outcome.result:
                returns.append(outcome.result.total)
            if (seconds := time.perf_counter() - began) > _PLAY_SECONDS * (1 if returns else 3):
                break
        if seconds > _PLAY_SECONDS:
            break
    report.steps_per_second = steps / seconds
    report.random_score = fmean(returns) if returns else None
    limit = (
        f"Episodes last at most {arena.time_limit:,} steps." if arena.time_limit else NO_TIME_LIMIT
    )
    score = (
        f"A random policy scores {fmean(returns):,.4g} on average over {len(returns)} episodes."
        if returns
        else f"No episode ended in {steps:,} random steps."
    )
    return [
        _finding("Time limit", bool(arena.time_limit), limit),
        _finding("Speed", True, f"{report.steps_per_second:,.0f} steps per second at random."),
        _finding("Random policy", bool(returns), score),
    ]


def _rendering(recipe: Recipe) -> Finding:
    with closing(Camera(recipe)) as camera:
        camera.arena.reset(0)
        shot = camera.shoot()
    if shot.image is not None:
        return _finding("Rendering", True, "It draws pictures, so runs have video.")
    instead = "its text" if shot.text else "traces of its numbers"
    return _finding("Rendering", False, f"The player will show {instead}. {camera.why_no_image}")
