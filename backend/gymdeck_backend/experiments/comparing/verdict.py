"""From groups of runs to a summary with one sentence."""

import math
from collections.abc import Sequence
from itertools import combinations
from statistics import median

from gymdeck.messages.comparison import Estimate, Group, Judge, Member, Outcome, Pair, Summary
from gymdeck.messages.runs import Run
from gymdeck_backend.experiments.comparing import statistics
from gymdeck_backend.experiments.comparing.caveats import caveats, counted, listed
from gymdeck_backend.experiments.comparing.groups import Cohort, differences
from gymdeck_backend.experiments.comparing.statistics import ERROR_RATE, WORST, Sample

JUDGES: dict[Judge, str] = {
    "final_score": "final score",
    "score": "best score",
    "solve_steps": "steps to solve",
    "solve_seconds": "seconds to solve",
}


def is_speed(judge: Judge) -> bool:
    return judge.startswith("solve")


def value_of(run: Run, judge: Judge) -> float | None:
    if run.status != "finished":
        return None
    if is_speed(judge):
        if not run.solved:
            return None
        return run.solved.step if judge == "solve_steps" else run.solved.seconds
    value = run.score if judge == "score" else run.final_score
    return value if value is not None and math.isfinite(value) else None


def merit(value: float | None, judge: Judge) -> float:
    """Higher is better."""
    return WORST if value is None else -value if is_speed(judge) else value


def number(value: float | None) -> str:
    if value is None:
        return "–"
    if abs(value) >= 1000:
        return f"{value:,.0f}"
    return f"{value:,.1f}".removesuffix(".0") if abs(value) >= 10 else f"{value:.3g}"


def summarise(cohorts: Sequence[Cohort], judge: Judge) -> Summary:
    samples = [
        tuple(merit(value_of(run, judge), judge) for run in each.counted) for each in cohorts
    ]
    groups = [_group(*each, judge) for each in zip(cohorts, samples, strict=True)]
    obstacle = _obstacle(cohorts, judge)
    pairs = [] if obstacle else rank(samples)
    winner = winner_of(pairs, len(groups))
    outcome, sentence = obstacle or _conclude(groups, samples, pairs, winner, judge)
    return Summary(
        sentence=sentence,
        outcome=outcome,
        winner=winner,
        judge=judge,
        error_rate=ERROR_RATE,
        groups=groups,
        pairs=pairs,
        differences=differences(cohorts),
        notes=caveats(cohorts, groups, is_speed(judge)),
    )


def rank(samples: Sequence[Sample]) -> list[Pair]:
    indices = list(combinations(range(len(samples)), 2))
    corrected = statistics.holm([statistics.p_value(samples[a], samples[b]) for a, b in indices])
    pairs = []
    for (one, other), p_value in zip(indices, corrected, strict=True):
        chance = statistics.improvement(samples[one], samples[other])
        pairs.append(
            Pair(
                better=one if chance >= 0.5 else other,
                worse=other if chance >= 0.5 else one,
                probability=max(chance, 1 - chance),
                p_value=p_value,
                significant=p_value <= ERROR_RATE,
            )
        )
    return pairs


def winner_of(pairs: Sequence[Pair], groups: int) -> int | None:
    wins = [pair.better for pair in pairs if pair.significant]
    return next((each for each in wins if wins.count(each) == groups - 1), None)


def _group(cohort: Cohort, sample: Sample, judge: Judge) -> Group:
    runs = cohort.counted
    ids = {run.id for run in runs}
    estimate = statistics.estimate(sample)
    if is_speed(judge):
        iqm, low, high = (
            None if each is None else max(0, -each)
            for each in (estimate.iqm, estimate.high, estimate.low)
        )
        estimate = Estimate(iqm=iqm, low=low, high=high)
    solved = sum(value_of(run, "solve_steps") is not None for run in runs)
    return Group(
        label=cohort.label,
        spec=cohort.spec,
        sources=cohort.sources,
        runs=[
            Member(
                id=run.id,
                seed=run.spec.seed,
                status=run.status,
                progress=run.progress,
                value=value_of(run, judge),
                counted=run.id in ids,
            )
            for run in cohort.runs
        ],
        n=len(runs),
        failed=sum(
            run.status == "failed" or (not is_speed(judge) and value_of(run, judge) is None)
            for run in runs
        ),
        estimate=estimate,
        solved=solved if cohort.spec.goal else None,
        solve_steps=_median_time(runs, "solve_steps"),
        solve_seconds=_median_time(runs, "solve_seconds"),
    )


def _median_time(runs: Sequence[Run], judge: Judge) -> float | None:
    middle = median([merit(value_of(run, judge), judge) for run in runs] or [WORST])
    return None if middle == WORST else -middle


def _obstacle(cohorts: Sequence[Cohort], judge: Judge) -> tuple[Outcome, str] | None:
    """Runs that end first are no fair sample, so nothing is ranked until all have ended."""
    statuses = [run.status for each in cohorts for run in each.runs]
    active = sum(each in ("queued", "running") for each in statuses)
    if not statuses:
        return "unfinished", "There are no runs to judge."
    if len({each.spec.env for each in cohorts}) > 1:
        return "incomparable", "These runs are on different environments, so they are not ranked."
    if is_speed(judge) and len({each.spec.goal and each.spec.goal.value for each in cohorts}) > 1:
        return "incomparable", "These runs have different goals, so their speed is not ranked."
    if active:
        ended = len(statuses) - active
        return "unfinished", f"No verdict yet: {ended} of {counted(len(statuses), 'run')} ended."
    if stopped := statuses.count("stopped"):
        return "unfinished", (
            f"No verdict: {stopped} of {counted(len(statuses), 'run')} stopped before the end, "
            "and must be resumed or left out."
        )
    return None


def _conclude(
    groups: Sequence[Group],
    samples: Sequence[Sample],
    pairs: Sequence[Pair],
    winner: int | None,
    judge: Judge,
) -> tuple[Outcome, str]:
    what = JUDGES[judge]
    values = {value for sample in samples for value in sample}
    if values == {WORST}:
        lacking = "met its goal" if is_speed(judge) else "has a score"
        return "tie", f"No run {lacking}, so there is nothing to rank."
    if len(groups) == 1:
        only = groups[0]
        if only.estimate.iqm is None:
            return "single", f"Too many runs of {only.label} lack a result to give its {what}."
        result = f"{what} of {number(only.estimate.iqm)} over {counted(only.n, 'seed')}"
        return "single", f"{only.label}: {result}, with no other variant to compare."
    if len(values) == 1:
        same = number(abs(min(values)) if is_speed(judge) else min(values))
        return "tie", f"Every run has the same {what}, {same}, so that cannot rank the variants."
    if winner is not None:
        closest = min(
            (each for each in pairs if each.better == winner), key=lambda p: p.probability
        )
        rival = groups[closest.worse].label
        claim = f"is better than {rival}" if len(groups) == 2 else "is the best"
        return "winner", (
            f"{groups[winner].label} {claim} by {what}: its runs beat those of {rival} in "
            f"{closest.probability:.0%} of pairings, which is more than chance explains."
        )
    if clear := [each for each in pairs if each.significant]:
        wins = [each.better for each in clear]
        leader = max(wins, key=wins.count)
        beaten = [groups[each.worse].label for each in clear if each.better == leader]
        return "partial", (
            f"No variant beats all others by {what}: {groups[leader].label} is better than "
            f"{listed(beaten)}, but its lead over the rest, if any, may be noise."
        )
    *_, second, most = sorted(group.n for group in groups)
    if not statistics.can_tell(most, second, len(pairs)):
        return "too_few_seeds", (
            f"Too few seeds to name a winner: with {second}, even a clean sweep could be luck, "
            f"and {len(groups)} variants need at least {statistics.seeds_needed(len(pairs))} each."
        )
    widest = max(pairs, key=lambda pair: pair.probability)
    return "noise", (
        f"The difference in {what} may be noise: runs of {groups[widest.better].label} beat "
        f"those of {groups[widest.worse].label} in {widest.probability:.0%} of pairings, which "
        "chance can explain at this number of seeds."
    )
