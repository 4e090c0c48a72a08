"""`gscore score`."""

import asyncio
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gscore_orchestrator.cli import options
from gscore_orchestrator.extras import require_extra
from gscore_orchestrator.settings import Language, ScoringSettings


def score(
    answers: Annotated[list[Path], Argument(help="CSV, TSV, XLSX or JSON Lines; one file or several.")],
    out: options.Out,
    questions: Annotated[
        Path | None,
        Option(help="The questions and references, unless the answer file holds them.", metavar="FILE"),
    ] = None,
    skip_unusable_references: options.SkipUnusableReferences = False,
    lang: options.Lang = None,
    server: options.Server = None,
    embedding_model: options.EmbeddingModel = None,
    window_aggregation: options.WindowAggregation = None,
    math_match: options.MathMatch = None,
    cache_dir: options.CacheDir = None,
) -> None:
    """Score existing answers."""
    require_extra("orchestrator")
    settings = ScoringSettings.load(
        server=server,
        embedding_model=embedding_model,
        window_aggregation=window_aggregation,
        math_match=math_match,
        cache_dir=cache_dir,
    )
    asyncio.run(_score(answers, questions, out, settings, lang, skip_unusable_references))


async def _score(
    answer_files: list[Path],
    question_file: Path | None,
    out: Path,
    settings: ScoringSettings,
    lang: Language | None,
    skip_unusable: bool,
) -> None:
    from rich.progress import MofNCompleteColumn, Progress

    from gscore_orchestrator.cli.inputs import checked_input
    from gscore_orchestrator.cli.publish import prepare_output, publish
    from gscore_orchestrator.cli.scorers import load_scorer, open_scorer
    from gscore_orchestrator.cli.terminal import messages
    from gscore_orchestrator.files.tables import InputFile
    from gscore_orchestrator.scores.marking import evaluate

    async with (
        open_scorer(settings) as scorer,
        checked_input(
            scorer,
            InputFile.at(question_file) if question_file else None,
            list(map(InputFile.at, answer_files)),
            skip_unusable=skip_unusable,
        ) as (questions, answers),
    ):
        prepare_output(out, inputs=[*answer_files, *filter(None, [question_file])])
        with messages.status("Loading the scorers"):
            await load_scorer(scorer, settings, questions)
        with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=messages) as progress:
            bar = progress.add_task("Scoring", total=len(answers))
            result = await evaluate(scorer, questions, answers, lambda model: progress.advance(bar))
        publish(result, out, lang)
