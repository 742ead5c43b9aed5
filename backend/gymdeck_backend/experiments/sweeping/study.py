"""Optuna's part: choosing, pruning and weighing.

The database is the only record. Each question builds a study from the stored trials, so there is
nothing to lose in a restart. Optuna is slow to import: call these off the event loop.
"""

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from gymdeck.messages.spec import Settings
from gymdeck_backend.experiments.comparing.statistics import WORST
from gymdeck_backend.experiments.comparing.verdict import is_speed, merit
from gymdeck_backend.experiments.sweeping.ranges import grid_values, tidy
from gymdeck_backend.experiments.tables import Search, TrialRow

if TYPE_CHECKING:
    from optuna import Study
    from optuna.distributions import BaseDistribution
    from optuna.samplers import BaseSampler

TRIALS_BEFORE_PRUNING = 5
TRIALS_BEFORE_WEIGHING = 8


def standing(trial: TrialRow, search: Search) -> tuple[float, ...]:
    """Higher is better. Equal results are ordered by speed, and then by the whole curve."""
    curve = sum(trial.evaluations) / len(trial.evaluations) if trial.evaluations else WORST
    return merit(trial.value, search.judge), merit(trial.solve_steps, "solve_steps"), curve


def choose(search: Search, trials: Sequence[TrialRow]) -> Settings:
    """The parameters of the next trial."""
    from optuna import samplers

    seed = (search.start.seed + len(trials)) % 2**32
    sampler: BaseSampler = samplers.RandomSampler(seed)
    if search.sampler == "grid":
        grid = {name: list(range(len(_choices(search, name) or []))) for name in search.ranges}
        sampler = samplers.GridSampler(grid, seed=search.start.seed)
    elif search.sampler == "tpe":
        sampler = samplers.TPESampler(seed=seed)
    drawn = _study(search, trials, sampler).ask(_distributions(search)).params
    params: Settings = {}
    for name, span in search.ranges.items():
        if choices := _choices(search, name):
            params[name] = choices[drawn[name]]
        else:
            params[name] = drawn[name] if name in search.whole else tidy(drawn[name], span)
    return params


def lags(search: Search, trials: Sequence[TrialRow], evaluations: Sequence[float]) -> bool:
    """Whether a running trial with these evaluations is not worth finishing."""
    from optuna import pruners, trial

    complete = [each for each in trials if each.state == "complete"]
    longest = max((len(each.evaluations) for each in complete), default=0)
    # Learning often starts late, so the first third of a run decides nothing.
    pruner = pruners.MedianPruner(TRIALS_BEFORE_PRUNING, n_warmup_steps=max(2, longest // 3))
    running = trial.create_trial(
        state=trial.TrialState.RUNNING, intermediate_values=dict(enumerate(evaluations))
    )
    return pruner.prune(_study(search, complete), running)


def importance(search: Search, trials: Sequence[TrialRow]) -> dict[str, float]:
    ended = [each for each in trials if each.state != "running"]
    varied = len({standing(each, search) for each in ended}) > 1
    if len(ended) < TRIALS_BEFORE_WEIGHING or len(search.ranges) < 2 or not varied:
        return {}
    from optuna.importance import PedAnovaImportanceEvaluator, get_param_importances

    evaluator = PedAnovaImportanceEvaluator(target_quantile=0.25)
    shares = get_param_importances(_study(search, ended), evaluator=evaluator)
    return {name: float(share) for name, share in shares.items()}


def _choices(search: Search, name: str) -> list[Any] | None:
    """Optuna is given their indices, as it cannot hold a list."""
    span = search.ranges[name]
    return grid_values(span, name in search.whole) if search.sampler == "grid" else span.values


def _distributions(search: Search) -> dict[str, "BaseDistribution"]:
    from optuna import distributions as kinds

    found: dict[str, BaseDistribution] = {}
    for name, span in search.ranges.items():
        low, high = span.low or 0, span.high or 0
        if choices := _choices(search, name):
            found[name] = kinds.CategoricalDistribution(list(range(len(choices))))
        elif name in search.whole:
            found[name] = kinds.IntDistribution(int(low), int(high), log=span.log)
        else:
            found[name] = kinds.FloatDistribution(low, high, log=span.log)
    return found


def _study(
    search: Search, trials: Sequence[TrialRow], sampler: "BaseSampler | None" = None
) -> "Study":
    """Its values are ranks, which lets pruned, failed and unsolved trials count as the worst."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.filterwarnings("ignore", category=optuna.exceptions.ExperimentalWarning)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    distributions = _distributions(search)
    ranks = {each: rank for rank, each in enumerate(sorted({standing(t, search) for t in trials}))}
    longest = max((len(each.evaluations) for each in trials), default=0)
    states = optuna.trial.TrialState
    for trial in trials:
        params = {
            name: choices.index(value) if (choices := _choices(search, name)) else value
            for name, value in trial.params.items()
        }
        curve = list(trial.evaluations)
        if is_speed(search.judge):
            # A solved trial stopped, and would have stayed about that good.
            curve += curve[-1:] * (longest - len(curve))
        running = trial.state == "running"
        study.add_trial(
            optuna.trial.create_trial(
                state=states.RUNNING if running else states.COMPLETE,
                value=None if running else ranks[standing(trial, search)],
                params=params,
                distributions=distributions,
                intermediate_values=dict(enumerate(curve)),
            )
        )
    return study
