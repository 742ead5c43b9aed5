"""What a reader must know before trusting a comparison."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from gymdeck.messages.comparison import Group
from gymdeck.messages.spec import RunSpec
from gymdeck_backend.experiments.comparing.groups import Cohort

_UNEQUAL: dict[str, Callable[[RunSpec], object]] = {
    "The budgets differ, so this is no even race.": lambda spec: (spec.steps, spec.episodes),
    "The goals differ, so `solved` does not mean the same for all.": lambda spec: spec.goal,
    "The variants are scored with different settings of the environment.": lambda spec: (
        spec.env_kwargs | spec.eval_env_kwargs,
        spec.evaluation.max_steps,
    ),
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last


def caveats(cohorts: Sequence[Cohort], groups: Sequence[Group], by_speed: bool) -> list[str]:
    notes = []
    if failed := sum(group.failed for group in groups):
        notes.append(
            f"{counted(failed, 'run')} failed or left no score. Such a run is counted as worse "
            "than any other, and as unsolved; a variant with over a quarter of them has no mean."
        )
    if by_speed and any((group.solved or 0) < group.n for group in groups):
        notes.append(
            "An unsolved run counts as the slowest, so a variant with over a quarter of them "
            "has no mean."
        )
    elif any(group.solved is not None and 0 < group.solved < group.n for group in groups):
        notes.append(
            "Steps and time to solve are medians in which an unsolved run counts as the slowest, "
            "so they are given only where more than half of the runs are solved."
        )
    if any(
        each.n > 1 and each.estimate.iqm is not None and each.estimate.low is None
        for each in groups
    ):
        notes.append(
            "Where all seeds tie there is no spread to make an interval from. "
            "That does not show that further seeds would tie too."
        )
    ended = sum(run.status in ("finished", "failed") for each in cohorts for run in each.runs)
    if repeats := ended - sum(group.n for group in groups):
        notes.append(
            f"{counted(repeats, 'run')} only repeated another's seed. Each seed counts once."
        )
    if edited := _edited(cohorts):
        notes.append(
            f"{listed(edited)} changed between these runs. Runs of different code are kept in "
            "groups of their own."
        )
    specs = [each.spec for each in cohorts]
    if len({spec.env for spec in specs}) == 1:
        for note, of in _UNEQUAL.items():
            if any(of(spec) != of(specs[0]) for spec in specs):
                notes.append(note)
        notes += _unequal_evaluations(specs, by_speed)
    cut_short = (run.spec.stop_when_solved and run.solved for each in cohorts for run in each.runs)
    if not by_speed and any(cut_short):
        notes.append("Some runs stopped when they were solved, and so trained less than others.")
    return notes


def _unequal_evaluations(specs: Sequence[RunSpec], by_speed: bool) -> Iterator[str]:
    plans = [spec.evaluation for spec in specs if spec.goal and spec.goal.source == "evaluation"]
    if len({plan.margin for plan in plans}) > 1:
        yield "The goal must be cleared by different margins, so `solved` is harder for some."
    if by_speed and len({(plan.every, plan.unit) for plan in plans}) > 1:
        yield (
            "A run counts as solved only at an evaluation, and some variants are evaluated more "
            "often than others. Give all the same `evaluation.every` for a close race."
        )


def _edited(cohorts: Sequence[Cohort]) -> list[str]:
    versions: dict[str, set[str]] = {}
    for cohort in cohorts:
        for path, digest in cohort.sources.items():
            versions.setdefault(path, set()).add(digest)
    return sorted(path for path, digests in versions.items() if len(digests) > 1)
