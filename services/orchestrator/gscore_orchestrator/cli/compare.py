"""`gscore compare`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from gscore.errors import InvalidInputError
from gscore_orchestrator.cli import options
from gscore_orchestrator.cli.terminal import ExitCode, say
from gscore_orchestrator.extras import require_extra

_MODELS = "Models (by default, those of the same name, or the only one on each side)"


def compare(
    base: Annotated[Path, Argument(help="The result folder to compare against.")],
    new: Annotated[Path, Argument(help="The new result folder.")],
    fail_if_worse: Annotated[
        bool, Option("--fail-if-worse", help="Exit with 4 on a significant drop, overall or in a category.")
    ] = False,
    min_drop: Annotated[
        float, Option(help="The least drop that counts as worse, in points of 100.", metavar="POINTS")
    ] = 0,
    out: Annotated[
        Path, Option(help="Folder for report.html and comparison.json.", file_okay=False, metavar="DIR")
    ] = Path("comparison"),
    lang: options.Lang = None,
    model: Annotated[
        list[str] | None,
        Option(help="Compare only this model; may be repeated.", metavar="NAME", rich_help_panel=_MODELS),
    ] = None,
    base_model: Annotated[
        str | None, Option(help="The model to take from BASE.", metavar="NAME", rich_help_panel=_MODELS)
    ] = None,
    new_model: Annotated[
        str | None, Option(help="The model to take from NEW.", metavar="NAME", rich_help_panel=_MODELS)
    ] = None,
) -> None:
    """Test whether new results are better or worse than earlier ones."""
    if not 0 <= min_drop <= 100:
        raise InvalidInputError("--min-drop must lie between 0 and 100")
    if model and (base_model or new_model):
        raise InvalidInputError("give either --model, or --base-model and --new-model")
    require_extra("orchestrator")
    from gscore_orchestrator.cli.comparison_tables import print_comparison
    from gscore_orchestrator.cli.publish import locale_language, prepare_output
    from gscore_orchestrator.outputs import lines
    from gscore_orchestrator.outputs.folder import write_comparison
    from gscore_orchestrator.outputs.pairing import check_for_gate, pair_models
    from gscore_orchestrator.outputs.stored import read_result

    sides = read_result(base), read_result(new)
    pairs = pair_models(*sides, model or (), base_model, new_model)
    if fail_if_worse:
        check_for_gate(*sides, pairs, chosen=bool(model or base_model or new_model))
    if (out / lines.SUMMARY).exists():
        raise InvalidInputError(f"{out} holds a result with a report of its own; choose another --out")
    prepare_output(out, inputs=[], names=(lines.REPORT, lines.COMPARISON))
    comparison = write_comparison(*sides, pairs, min_drop / 100, out, lang or locale_language())

    print_comparison(comparison)
    for stored, paired in zip(sides, zip(*pairs, strict=True), strict=True):
        if not (model or base_model or new_model) and (
            left := [each for each in stored.rows if each not in paired]
        ):
            say(f"Only in {stored.folder}, and so not compared: {', '.join(left)}", style="yellow")
        if not stored.has_texts:
            say(f"{stored.folder} has no {lines.TEXTS}, so the report lacks its answers.", style="yellow")
    say(f"The report is {out / lines.REPORT}")
    if fail_if_worse and comparison.is_worse:
        raise Exit(ExitCode.WORSE)
