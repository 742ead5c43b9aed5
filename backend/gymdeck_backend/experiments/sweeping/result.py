"""Naming a sweep's winner from its final."""

from collections.abc import Sequence
from statistics import fmean

from gymdeck.messages.comparison import Group, Summary
from gymdeck.messages.sweeps import Winner
from gymdeck_backend.experiments.comparing.verdict import JUDGES, is_speed, merit, number
from gymdeck_backend.experiments.sweeping.driver import START, trial_label
from gymdeck_backend.experiments.tables import TrialRow


def conclude(final: Summary, trials: Sequence[TrialRow]) -> tuple[Winner | None, str]:
    """The winner is the best on fresh seeds. The sentence says how sure that is."""
    judge, groups = final.judge, final.groups

    def standing(group: Group) -> tuple[float, ...]:
        mean = fmean(merit(run.value, judge) for run in group.runs)
        return merit(group.estimate.iqm, judge), mean, merit(group.solve_steps, "solve_steps")

    best = max(groups, key=standing, default=None)
    if not best or best.estimate.iqm is None:
        fate = "missed the goal" if is_speed(judge) else "failed"
        return None, f"No winner: on fresh seeds, over a quarter of each leader's runs {fate}."
    trial = next((each for each in trials if trial_label(each.number) == _variant(best)), None)
    start = next((each for each in groups if _variant(each) == START), None)
    beaten = [
        groups[pair.worse]
        for pair in final.pairs
        if pair.significant and groups[pair.better] is best
    ]
    winner = Winner(
        label=best.label,
        trial=trial.number if trial else None,
        params=trial.params if trial else {},
        run=best.runs[0].id,
        beats_start=start in beaten,
    )
    result = f"{best.n} fresh seeds, with {JUDGES[judge]} {number(best.estimate.iqm)}"
    if not trial:
        return winner, f"No trial beat the starting point, which did best on {result}."
    sentence = f"{best.label} did best on {result}"
    if start:
        theirs = "no result" if start.estimate.iqm is None else number(start.estimate.iqm)
        sure = "is more than chance explains" if winner.beats_start else "may be noise"
        sentence += f" against {theirs} for the starting point: a gap that {sure}"
    if any(each not in (best, start, *beaten) for each in groups):
        sentence += ". Other leaders may be as good"
    return winner, f"{sentence}."


def _variant(group: Group) -> str:
    """A label says more where a variant's runs differ, as after an edit of their code."""
    return group.label.partition(",")[0]
