"""The analyst's and the reviewer's commands."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from damcbr.app.choices import DEFAULT_INDEX, DEFAULT_MODEL, INDEX_NAMES, MODEL_NAMES, PROTOCOLS
from damcbr.cli.arguments import AsJson, Day, Index, Model, Source, opened, reads_files, warn
from damcbr.errors import InputError

if TYPE_CHECKING:
    from damcbr.app.terms import ReadOptions


@reads_files
def backtest(
    source: Source,
    output: Annotated[Path, typer.Option(metavar="F", help="The CSV to write.")],
    model: Model = DEFAULT_MODEL,
    index: Index = DEFAULT_INDEX,
    levels: Annotated[bool, typer.Option("--levels", help="Test the level projection instead.")] = False,
    *,
    reading: "ReadOptions",
) -> None:
    """Write the advice for every day, each from earlier days only."""
    from damcbr.app.exporting import save_table

    dam = opened(source, reading)
    if levels:
        from damcbr.app import reviewing

        table = reviewing.level_backtest(dam)
        warn([reviewing.skill_text(dam, table)])
    else:
        from damcbr.app import advising

        table = advising.backtest(dam, model, index)
    save_table(table, output, source)


@reads_files
def compare(
    source: Source,
    target: Annotated[str | None, typer.Option(metavar="COL", help="Predict this column of any table.")] = None,
    regression: Annotated[bool, typer.Option("--regression", help="The target is a number.")] = False,
    protocol: Annotated[
        list[str] | None, typer.Option(help=f"{', '.join(PROTOCOLS)}. By default walk-forward; kfold for a table.")
    ] = None,
    model: Annotated[list[str] | None, typer.Option(help=f"{', '.join(MODEL_NAMES)}. Repeatable.")] = None,
    index: Annotated[list[str] | None, typer.Option(help=f"{', '.join(INDEX_NAMES)}. All by default.")] = None,
    k: Annotated[int | None, typer.Option("--k", min=1, max=500, help="Precedents; else the model's own.")] = None,
    folds: Annotated[int, typer.Option(min=2, max=100, help="For kfold.")] = 10,
    train_share: Annotated[float, typer.Option(min=0.05, max=0.95, help="For holdout.")] = 0.7,
    seed: Annotated[int, typer.Option(min=0, help="For the splits and the bootstrap.")] = 0,
    as_json: AsJson = False,
    plots: Annotated[Path | None, typer.Option(metavar="DIR", help="Write every figure and table here.")] = None,
    plot_format: Annotated[str, typer.Option(help="png, svg or pdf")] = "png",
    *,
    reading: "ReadOptions",
) -> None:
    """Compare models and indexes on a dam or on any table, beside a plain baseline."""
    from damcbr.app import comparing

    study = comparing.Study(
        tuple(model or ()), tuple(index or ()), tuple(protocol or ()), k, folds, train_share, seed, plots is not None
    )
    if target is None:
        if regression:
            raise InputError("--regression is for tables. Name the column to predict with --target.")
        result = comparing.compare_dam(opened(source, reading), study)
    else:
        result = comparing.compare_table(source, target, regression, study, options=reading)
    typer.echo(json.dumps(comparing.as_json(result), indent=2) if as_json else comparing.as_text(result))
    warn(result.notes)
    if plots:
        from damcbr.app.comparison_views import save_all

        save_all(result, plots, plot_format)


@reads_files
def whatif(
    source: Source,
    rain: Annotated[str, typer.Option(metavar="80,120", help="Rain in mm on each of up to 14 days after the date.")],
    day: Day = None,
    gates: Annotated[
        str | None, typer.Option(metavar="2,4", help="Gates on each day. By default they follow the advice.")
    ] = None,
    keep_under: Annotated[
        float | None, typer.Option(metavar="METRES", help="Find the least opening that keeps the band under this.")
    ] = None,
    as_json: AsJson = False,
    *,
    reading: "ReadOptions",
) -> None:
    """Project the level for a storm and a gate plan. Changes nothing."""
    from damcbr.app import reviewing

    dam = opened(source, reading)
    outcome = reviewing.one_plan(dam, day, rain, gates, keep_under)
    typer.echo(json.dumps(outcome.as_json(), indent=2) if as_json else reviewing.outcome_text(dam, outcome))
    warn(f"Warning: {text}" for text in outcome.warnings)
