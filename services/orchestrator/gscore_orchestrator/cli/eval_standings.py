"""`gscore eval leaderboard` and `gscore eval history`."""

from typing import Annotated

from typer import Argument, Option

from gscore.v1 import evaluation_pb2 as pb
from gscore_orchestrator.cli.eval_support import Server, SetName, call, local_time
from gscore_orchestrator.cli.terminal import say
from gscore_orchestrator.extras import require_extra

Signature = Annotated[str, Option(help="Show the results under this one.", show_default="the newest")]


def leaderboard(
    name: SetName,
    signature: Signature = "",
    score: Annotated[str, Option(help="Rank by this score.", metavar="NAME")] = "gscore",
    server: Server = None,
) -> None:
    """Print a question set's leaderboard."""
    require_extra("orchestrator")
    from gscore_orchestrator.cli.tables import print_line, print_standings
    from gscore_orchestrator.server.leaderboard.summaries import label, leaderboard_standings

    board = call(server, lambda client: client.leaderboard(name, signature, score=score))
    print_standings(leaderboard_standings(board))
    for each in board.standings:
        if each.failed_since:
            since = f"{each.failed_since} failed or incomplete since {local_time(each.created_at)}"
            print_line(f"{label(each.submitter, each.scores.model)}: {since}", "yellow")
    if any(each.submitter for each in board.standings):
        print_line("NAME › MODEL: uploaded by NAME, who alone says which model wrote the answers", "dim")
    for signed in board.signatures:
        print_line(f"{'Signature' if signed == board.signature else 'Ranked apart'}: {signed}", "dim")
    if not board.standings:
        say("Nothing has been published yet.")


def history(
    name: SetName,
    model: Annotated[str, Argument(help="The model's name.")],
    submitter: Annotated[
        str, Option(help="Who uploaded its answers.", metavar="NAME", show_default="the server's own runs")
    ] = "",
    signature: Signature = "",
    server: Server = None,
) -> None:
    """Print a model's latest 30 results, each with its change and the gate's verdict."""
    require_extra("orchestrator")
    from gscore_orchestrator.cli.tables import print_table, table
    from gscore_orchestrator.outputs import figures, overview
    from gscore_orchestrator.server.leaderboard.summaries import score_names, to_summary

    found = call(server, lambda client: client.history(name, model, submitter, signature, limit=30))
    if not found.standings:
        return say("This model has no results. For uploaded answers, add --submitter and the token's name.")
    names = score_names(each.scores for each in found.standings)

    def cells(each: pb.Standing) -> list[str]:
        summary, change = to_summary(each.scores, names), each.change
        scores = (
            figures.points(own.mean)
            + (f" ({figures.change(change.changes[score])})" if score in change.changes else "")
            for score, own in summary.scores.items()
        )
        moved = ", ".join(f"{group.name} {figures.change(group.change)}" for group in change.moved_subjects)
        verdict = f"{change.verdict.replace('_', ' ')} ({change.decided_by})" if change.verdict else ""
        return [
            local_time(each.created_at),
            each.evaluation_id,
            *scores,
            verdict,
            moved,
            overview.counts(summary),
        ]

    headers = ["Time", "Id", *map(str.capitalize, names), "Verdict", "Subjects that moved", "Answers"]
    return print_table(table(headers, map(cells, found.standings), len(headers)))
