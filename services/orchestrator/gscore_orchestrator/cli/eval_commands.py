"""`gscore eval`: question sets, submissions, runs and the leaderboard of a server."""

import json
from contextlib import ExitStack
from operator import methodcaller
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from gscore.errors import GscoreError, InvalidInputError
from gscore.records import as_dict
from gscore.v1 import evaluation_pb2 as pb
from gscore_orchestrator.atomic import replacing
from gscore_orchestrator.cli.eval_standings import history, leaderboard
from gscore_orchestrator.cli.eval_support import (
    Server,
    SetName,
    call,
    follow,
    local_time,
    require_done,
    wait_for,
)
from gscore_orchestrator.cli.options import Columns, Out, SkipUnusableReferences, Type
from gscore_orchestrator.cli.terminal import say
from gscore_orchestrator.extras import require_extra
from gscore_orchestrator.settings import Language

app = typer.Typer(
    no_args_is_help=True, help="Submit answers to a server, start runs there, and get the results."
)

Id = Annotated[str, Argument(help="The submission's or run's id.", metavar="ID")]
File = Annotated[Path, Argument(help="In any format that `gscore score` reads.")]
Publish = Annotated[bool, Option("--publish", help="Put the result on the leaderboard.")]
Wait = Annotated[bool, Option("--wait", help="Follow the work and print its scores.")]
RetryKey = Annotated[
    str, Option(help="Repeating a command with the same key starts nothing new.", metavar="KEY")
]
ProblemLanguage = Annotated[
    Language | None, Option("--lang", help="The language of a file's problems.", show_default="the locale's")
]

_SETS = "Question sets"


@app.command(rich_help_panel=_SETS)
def register(
    name: SetName,
    file: File,
    is_open: Annotated[bool, Option("--open", help="Let every caller see the references.")] = False,
    skip_unusable_references: SkipUnusableReferences = False,
    columns: Columns = None,
    question_type: Type = None,
    lang: ProblemLanguage = None,
    server: Server = None,
) -> None:
    """Register questions with their references (admins)."""
    stored = call(
        server,
        lambda client: client.register(
            name,
            file,
            hidden=not is_open,
            skip_unusable_references=skip_unusable_references,
            columns=columns or (),
            type=question_type or "",
            lang=Language.chosen(lang),
        ),
    )
    say(f"{name} is {_visibility(stored)}: {stored.questions:,} questions, {stored.references:,} references")


@app.command(rich_help_panel=_SETS)
def sets(server: Server = None) -> None:
    """List the question sets."""
    rows = [
        [
            each.name,
            _visibility(each),
            f"{each.questions:,}",
            f"{each.references:,}",
            f"{each.subjects:,}",
            _quota_left(each),
        ]
        for each in call(server, lambda client: client.question_sets())
    ]
    _print_table(["Set", "Access", "Questions", "References", "Subjects", "Submissions left"], rows, labels=2)


@app.command(rich_help_panel=_SETS)
def questions(
    name: SetName,
    out: Annotated[Path, Option(help="The .xlsx or .csv file to write.", dir_okay=False, metavar="FILE")],
    references: Annotated[bool, Option("--references", help="Get the registered file instead.")] = False,
    server: Server = None,
) -> None:
    """Download a set's questions, without references."""
    if out.exists():  # By now it may hold someone's answers.
        raise InvalidInputError(f"{out} exists; remove it or choose another --out")
    out.parent.mkdir(parents=True, exist_ok=True)
    kind = "xlsx" if out.suffix.lower() == ".xlsx" and not references else ""
    with replacing(out) as draft:
        call(
            server,
            lambda client: client.download_questions(name, draft, references=references, file_type=kind),
        )
    say(f"The questions are in {out}")


@app.command(rich_help_panel=_SETS)
def delete(
    name: Annotated[str, Argument(help="The question set to delete.", metavar="[SET]")] = "",
    evaluation_id: Annotated[str, Option("--id", help="One evaluation instead.", metavar="ID")] = "",
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
    server: Server = None,
) -> None:
    """Delete a question set with all its results (admins), or one evaluation."""
    if bool(name) == bool(evaluation_id):
        raise InvalidInputError("name either a question set or, with --id, one evaluation")
    if evaluation_id:
        if yes or typer.confirm(f"Delete {evaluation_id} with its answers and scores?", abort=True):
            call(server, lambda client: client.delete_evaluation(evaluation_id))
    elif yes or typer.confirm(f"Delete {name} with all its submissions and runs?", abort=True):
        call(server, lambda client: client.delete_question_set(name))


@app.command()
def submit(
    name: SetName,
    file: File,
    model: Annotated[str, Option(help="The model's name.", show_default="from the file")] = "",
    columns: Columns = None,
    question_type: Type = None,
    lang: ProblemLanguage = None,
    publish: Publish = False,
    retry_key: RetryKey = "",
    wait: Wait = False,
    server: Server = None,
) -> None:
    """Submit a file of answers, and print the submission's id."""
    if wait:
        require_extra("orchestrator")
    accepted = call(
        server,
        lambda client: client.submit(
            name,
            file,
            model=model,
            columns=columns or (),
            type=question_type or "",
            lang=Language.chosen(lang),
            publish=publish,
            retry_key=retry_key,
        ),
    )
    _announce(server, accepted, wait)


@app.command()
def run(
    name: SetName,
    model: Annotated[
        list[str] | None,
        Option(help="A model in the server's configuration; repeatable.", show_default="all"),
    ] = None,
    publish: Publish = False,
    retry_key: RetryKey = "",
    wait: Wait = False,
    server: Server = None,
) -> None:
    """Have the server ask and score its models, and print the run's id (admins)."""
    if wait:
        require_extra("orchestrator")
    accepted = call(
        server, lambda client: client.start_run(name, model or (), publish=publish, retry_key=retry_key)
    )
    _announce(server, accepted, wait)


@app.command()
def rescore(
    name: Annotated[str, Argument(help="Every finished evaluation of this set.", metavar="[SET]")] = "",
    evaluation_id: Annotated[str, Option("--id", help="This evaluation alone.", metavar="ID")] = "",
    wait: Annotated[bool, Option("--wait", help="Return when all are done.")] = False,
    server: Server = None,
) -> None:
    """Score stored answers again as the server scores now, and print the new ids (admins)."""
    started = call(server, lambda client: client.rescore(question_set=name, evaluation_id=evaluation_id))
    for each in started:
        print(each.id, flush=True)
    if not started:
        say("Nothing to rescore: every result has the server's present signature.")
    elif wait:
        for finished in [wait_for(server, each) for each in started]:
            require_done(finished)
        say(f"Rescored: {len(started):,}. The earlier scores stay under their own signature.")


@app.command()
def watch(evaluation_id: Id, server: Server = None) -> None:
    """Follow a submission or run to its end, and print its scores."""
    require_extra("orchestrator")
    follow(server, call(server, lambda client: client.get(evaluation_id)))


@app.command()
def show(evaluation_id: Id, server: Server = None) -> None:
    """Print a submission or run as JSON."""
    print(_as_json(call(server, lambda client: client.get(evaluation_id))))


@app.command("list")
def list_evaluations(
    name: Annotated[str, Argument(help="Only those of this question set.", metavar="[SET]")] = "",
    offset: Annotated[int, Option(help="Skip this many of the newest.", min=0, max=10**9)] = 0,
    server: Server = None,
) -> None:
    """List your latest 100 submissions and runs; for an admin, everyone's."""
    rows = [
        [
            each.id,
            local_time(each.created_at),
            each.kind,
            each.outcome or each.state,
            each.question_set,
            each.owner,
            ", ".join(each.models),
        ]
        for each in call(server, lambda client: client.evaluations(name, offset))
    ]
    _print_table(["Id", "Time", "Kind", "State", "Set", "Owner", "Models"], rows, labels=7)


@app.command()
def cancel(evaluation_id: Id, server: Server = None) -> None:
    """Stop a submission or run."""
    evaluation = call(server, lambda client: client.cancel(evaluation_id))
    say(f"{evaluation.kind} {evaluation.id}: {evaluation.state}")


@app.command()
def publish(
    evaluation_id: Id,
    withdraw: Annotated[bool, Option("--withdraw", help="Take it off instead.")] = False,
    server: Server = None,
) -> None:
    """Put a result on the leaderboard."""
    evaluation = call(server, lambda client: client.publish(evaluation_id, not withdraw))
    say(f"{evaluation.kind} {evaluation.id}: {'published' if evaluation.published else 'not published'}")


@app.command()
def fetch(
    evaluation_id: Id,
    out: Out,
    server: Server = None,
) -> None:
    """Download the result files that your token may see."""
    evaluation = call(server, lambda client: client.get(evaluation_id))
    require_done(evaluation)
    out.mkdir(parents=True, exist_ok=True)
    # No file is replaced until all have arrived.
    with ExitStack() as stack:
        stack.enter_context(replacing(out / "evaluation.json")).write_text(
            f"{_as_json(evaluation)}\n", encoding="utf-8"
        )
        for name in evaluation.files:
            if name != Path(name).name:
                raise GscoreError(f"the server named a file outside {out}")
            draft = stack.enter_context(replacing(out / name))
            call(server, methodcaller("download_result", evaluation_id, name, draft))
    say(
        f"Results are in {out}"
        if evaluation.files
        else f"This token gets scores by subject alone: see {out / 'evaluation.json'}"
    )


app.command()(leaderboard)
app.command()(history)


def _announce(server: str | None, accepted: pb.Evaluation, wait: bool) -> None:
    print(accepted.id, flush=True)
    if wait:
        follow(server, accepted)


def _visibility(stored: pb.QuestionSet) -> str:
    return "hidden" if stored.hidden else "open"


def _quota_left(stored: pb.QuestionSet) -> str:
    return f"{stored.quota.left} of {stored.quota.limit}" if stored.HasField("quota") else "any"


def _as_json(evaluation: pb.Evaluation) -> str:
    return json.dumps(as_dict(evaluation), ensure_ascii=False, indent=2)


def _print_table(headers: list[str], rows: list[list[str]], labels: int) -> None:
    require_extra("orchestrator")
    from gscore_orchestrator.cli.tables import print_table, table

    print_table(table(headers, rows, labels))
