"""What `gscore compare` prints."""

from rich.text import Text

from gscore_orchestrator.cli.tables import print_line, print_table, table
from gscore_orchestrator.outputs import figures
from gscore_orchestrator.stats.changes import Change
from gscore_orchestrator.stats.comparison import ComparisonSummary, ModelComparison
from gscore_orchestrator.stats.gate import Verdict

_MOST_SUBJECTS = 15
_MOST_QUESTIONS = 5
_VERDICTS = {
    Verdict.WORSE: ("significantly worse", "bold red"),
    Verdict.SLIGHTLY_WORSE: ("worse, but by less than --min-drop", "bold yellow"),
    Verdict.BETTER: ("significantly better", "bold green"),
    Verdict.NO_CLEAR_CHANGE: ("no clear change", "bold"),
}


def print_comparison(comparison: ComparisonSummary) -> None:
    """The verdicts come last, where a reader of a log looks first."""
    for model in comparison.models:
        _print_changes(model)
    print_line("\np is two-sided and corrected for the number of comparisons; * marks p ≤ 0.05.\n", "dim")
    for model in comparison.models:
        words, style = _VERDICTS[model.verdict]
        interval = " to ".join(map(figures.change, model.deciding.interval or ()))
        facts = [
            f"change {figures.change(model.deciding.overall.change)}",
            *([f"95% interval {interval}"] if interval else []),
            f"one-sided p of a drop {figures.p_value(model.p_worse)}",
        ]
        if model.worse_categories:
            facts.append(f"fell in {', '.join(model.worse_categories)}")
        print_line(f"{model.pair.title}: {words} by {model.decided_by} ({', '.join(facts)})", style)


def _print_changes(model: ModelComparison) -> None:
    headers = [f"{model.pair.title}, by {model.decided_by}", "Base", "New", "Change", "p"]
    changes = [_row(f"Overall {name}", each.overall) for name, each in model.scores.items()]
    deciding = model.deciding
    if not deciding.moved_most:
        print_table(table(headers, changes))
        print_line("No question's score changed.", "dim")
        return
    telling = sorted(deciding.subjects.items(), key=lambda item: (item[1].p, -abs(item[1].change)))
    shown = dict(telling[: max(_MOST_SUBJECTS, sum(change.significant for _, change in telling))])
    for kind, group in (("Category", deciding.categories), ("Subject ", shown)):
        ordered = sorted(group.items(), key=lambda item: item[1].change)
        changes += [_row(f"{kind} {name}", change) for name, change in ordered]
    print_table(table(headers, changes))
    if len(shown) < len(telling):
        print_line(f"The report has all {len(telling):,} subjects.", "dim")
    rows = (
        [
            f"{moved.subject} · {moved.type} · {moved.id}",
            *map(figures.points, (moved.base, moved.new)),
            figures.change(moved.change),
        ]
        for moved in deciding.moved_most[:_MOST_QUESTIONS]
    )
    print_table(table(["Questions that moved most", "Base", "New", "Change"], rows))


def _row(name: str, change: Change) -> list[str | Text]:
    style = ("green" if change.change > 0 else "red") if change.significant else ""
    return [
        name,
        *map(figures.points, (change.base, change.new)),
        Text(figures.change(change.change), style),
        f"{'* ' if change.significant else ''}{figures.p_value(change.p)}",
    ]
