"""`gscore run`."""

import asyncio
import signal
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from gscore_orchestrator.cli import options
from gscore_orchestrator.cli.terminal import say
from gscore_orchestrator.extras import require_extra
from gscore_orchestrator.settings import ScoringSettings
from gscore_orchestrator.store.settings import StoreSettings


def _models(help_text: str, **more: Any) -> Any:
    return Option(help=help_text, rich_help_panel="Models", **more)


def run(
    questions: Annotated[Path, Argument(help="CSV, TSV, XLSX or JSON Lines.")],
    out: options.Out,
    model: Annotated[
        list[str] | None,
        _models("A model to ask; repeat for several. With --config, picks from it.", metavar="NAME"),
    ] = None,
    base_url: Annotated[
        str | None, _models("An OpenAI-compatible API, such as http://localhost:8000/v1.", metavar="URL")
    ] = None,
    provider: Annotated[str | None, _models("A preset, such as deepseek or ollama.", metavar="NAME")] = None,
    api_key_env: Annotated[
        str | None, _models("The environment variable that holds the API's key.", metavar="VARIABLE")
    ] = None,
    config: Annotated[Path | None, _models("A models.toml, for several providers.", metavar="FILE")] = None,
    concurrency: Annotated[int | None, _models("Calls at once to each model.", show_default="8")] = None,
    requests_per_minute: Annotated[float | None, _models("For each model.", show_default="no limit")] = None,
    max_tokens: Annotated[int | None, _models("The longest answer.", show_default="no limit")] = None,
    temperature: Annotated[float | None, _models("For sampling.", show_default="greedy")] = None,
    timeout: Annotated[float | None, _models("Seconds for one call.", show_default="1800")] = None,
    subject: Annotated[
        list[str] | None, Option(help="Ask only this subject; repeat for several.", metavar="NAME")
    ] = None,
    limit: Annotated[int | None, Option(help="Ask only the first N questions.", min=1, metavar="N")] = None,
    fresh: Annotated[
        bool, Option("--fresh", help="Ask every question again, as for new weights. Old answers stay stored.")
    ] = False,
    moved: Annotated[
        bool, Option("--moved", help="Keep the stored answers although the model's address has changed.")
    ] = False,
    store_url: Annotated[
        str | None,
        Option(
            help="Keep the answers in PostgreSQL. One with a password goes in GSCORE_STORE_URL.",
            metavar="URL",
        ),
    ] = None,
    skip_unusable_references: options.SkipUnusableReferences = False,
    lang: options.Lang = None,
    server: options.Server = None,
    embedding_model: options.EmbeddingModel = None,
    window_aggregation: options.WindowAggregation = None,
    math_match: options.MathMatch = None,
    cache_dir: options.CacheDir = None,
) -> None:
    """Ask models the questions, then score their answers. The same command again resumes."""
    require_extra("orchestrator")
    from gscore_orchestrator.cli.run_job import RunJob
    from gscore_orchestrator.cli.run_selection import select_models

    endpoint = {"base_url": base_url, "provider": provider, "api_key_env": api_key_env}
    overrides = {
        "concurrency": concurrency,
        "requests_per_minute": requests_per_minute,
        "max_tokens": max_tokens,
        "temperature": temperature,
        "timeout": timeout,
    }
    job = RunJob(
        question_file=questions,
        subjects=subject or [],
        limit=limit,
        models=select_models(config, model or [], endpoint, overrides),
        fresh=fresh,
        moved=moved,
        out=out,
        lang=lang,
        skip_unusable_references=skip_unusable_references,
        store=StoreSettings.load(store_url=store_url or None),
        scoring=ScoringSettings.load(
            server=server,
            embedding_model=embedding_model,
            window_aggregation=window_aggregation,
            math_match=math_match,
            cache_dir=cache_dir,
        ),
    )
    try:
        asyncio.run(job.perform())
    except (KeyboardInterrupt, asyncio.CancelledError) as stop:
        say(
            f"Interrupted. The answers so far are stored; run {job.command_to_go_on} to go on.",
            style="yellow",
        )
        number = signal.SIGINT if isinstance(stop, KeyboardInterrupt) else signal.SIGTERM
        raise typer.Exit(128 + number) from None
