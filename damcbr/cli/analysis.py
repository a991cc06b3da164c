"""The analyst's commands, and what-if."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from damcbr.cbr.registry import DEFAULT_INDEX, INDEX_NAMES
from damcbr.cli.arguments import (
    AsJson,
    Index,
    Model,
    Opening,
    Outflow,
    Settings,
    Source,
    assignments,
    daily,
    daily_lists,
    matching,
    opened,
    progress_bar,
    reads_files,
    show,
    tell,
    warn,
)
from damcbr.dam.precedents.models import DEFAULT_MODEL, MODEL_NAMES
from damcbr.errors import InputError
from damcbr.evaluation import BASELINE, PAPERS, PEERS, PROTOCOLS, Sweep

if TYPE_CHECKING:
    from damcbr.telemetry.options import ReadOptions

Precedents = Annotated[int | None, typer.Option("--k", help="Precedents; else the model's own.")]


@reads_files
def backtest(
    source: Source,
    output: Annotated[Path, typer.Option(metavar="F", help="The CSV to write.")],
    model: Model = DEFAULT_MODEL,
    index: Index = DEFAULT_INDEX,
    k: Precedents = None,
    levels: Annotated[bool, typer.Option("--levels", help="Test the level projection instead.")] = False,
    settings: Settings = None,
    *,
    reading: "ReadOptions",
) -> None:
    """Write the advice for every day, each from earlier days only."""
    from damcbr.app.output.exports import save_table
    from damcbr.app.studies.scenarios import skill_text

    if levels and k is not None:
        raise InputError("--k is for the advice. Leave it out, or leave out --levels.")
    dam = opened(source, reading, settings)
    tell(dam.notices, dam.units)
    if levels:
        table = dam.backtest_levels()
        warn([skill_text(dam, table)])
    else:
        table = dam.backtest(model=model, index=index, k=k)
    save_table(table.copy().reset_index(), output, source)  # uncopied, a hundred columns make pandas warn


@reads_files
def compare(
    sources: Annotated[
        list[Path], typer.Argument(metavar="SOURCE...", help="Telemetry files or projects; or a table.")
    ],
    target: Annotated[str | None, typer.Option(metavar="COL", help="Predict this column of any table.")] = None,
    regression: Annotated[bool, typer.Option("--regression", help="The target is a number.")] = False,
    paper: Annotated[str | None, typer.Option(help=f"{', '.join(PAPERS)}: set up that paper's own experiment.")] = None,
    hourly: Annotated[bool, typer.Option("--hourly", help="On hourly cases, by the inflow that they foresee.")] = False,
    protocol: Annotated[
        list[str] | None, typer.Option(help=f"{', '.join(PROTOCOLS)}. By default walk-forward; kfold for a table.")
    ] = None,
    model: Annotated[list[str] | None, typer.Option(help=f"{', '.join(MODEL_NAMES)}. Repeatable.")] = None,
    index: Annotated[list[str] | None, typer.Option(help=f"{', '.join(INDEX_NAMES)}. All by default.")] = None,
    peer: Annotated[list[str] | None, typer.Option(help=f"{', '.join(PEERS)}. They need scikit-learn.")] = None,
    sweep: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME[=1,2,3]", help=f"Vary {', '.join(Sweep)}, or all, as --plots does. Repeatable."),
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(metavar="METHOD", help="Print paired differences from it: paper/dhs, exact, forest, baseline, …"),
    ] = None,
    mean: Annotated[bool, typer.Option("--mean", help="Print only the mean over the dams.")] = False,
    k: Precedents = None,
    folds: Annotated[int, typer.Option(help="For kfold.")] = 10,
    train_share: Annotated[float, typer.Option(help="For holdout.")] = 0.7,
    seed: Annotated[int, typer.Option(help="For the splits and the bootstrap.")] = 0,
    as_json: AsJson = False,
    plots: Annotated[Path | None, typer.Option(metavar="DIR", help="Write every figure and table here.")] = None,
    plot_format: Annotated[str, typer.Option(help="png, svg or pdf")] = "png",
    no_caption: Annotated[bool, typer.Option("--no-caption", help="Leave the caption off the figures.")] = False,
    settings: Settings = None,
    *,
    reading: "ReadOptions",
) -> None:
    """Compare models and indexes on dams or on any table, beside a plain baseline."""
    from damcbr.app.studies.comparisons import compare_sources
    from damcbr.evaluation.study import Study, sweeps_of
    from damcbr.present.studies.comparison_tables import BY_SIZE, DIFFERENCES, SWEPT, tables_of

    if target is not None and settings:
        raise InputError("--set is for dams. Leave it out, or leave out --target.")
    if plots:
        from damcbr.app.output.charts import checked_format  # loads matplotlib

        checked_format(plot_format)
    chosen = tuple(model or ()), tuple(index or ()), tuple(protocol or ())
    sweeps = sweeps_of(sweep or ("all" if plots and not paper else ()))
    study = Study(*chosen, k, folds, train_share, seed, tuple(peer or ()), sweeps, against or BASELINE, paper, hourly)
    paths, changes = matching(sources), assignments(settings)
    with progress_bar("Comparing") as progress:
        result = compare_sources(paths, study, progress, target, regression, reading, changes)
    show(result.in_the_mean() if mean else result, as_json)
    warn(result.notes)
    wanted = [DIFFERENCES] if against else []
    if sweep or paper:
        wanted += [SWEPT, BY_SIZE]
    for title, table in tables_of(result.overall).items() if wanted and not as_json else ():
        if title in wanted:
            typer.echo(f"\n{title}: {result.overall.name}\n{table.as_text()}")
    if plots:
        with progress_bar("Drawing") as progress:
            result.save(plots, plot_format, progress, caption=not no_caption)


@reads_files
def whatif(
    source: Source,
    day: Annotated[
        str | None, typer.Option("--date", metavar='"YYYY-MM-DD [HH:MM]"', help="The last reading by default.")
    ] = None,
    rain: Annotated[str | None, daily("80,120", "Rain in mm on each of up to 14 days after the date.")] = None,
    inflow: Annotated[str | None, daily("900,1500", "Or the inflow in m³/s.")] = None,
    forecast: Annotated[str | None, daily("70,20,0", "Or rain that is only forecast; else the kept forecast.")] = None,
    gates: Annotated[
        str | None, daily("2,4", "Gates on each day, from now. By default they follow the advice.")
    ] = None,
    opening: Opening = None,
    outflow: Outflow = None,
    keep_under: Annotated[
        float | None, typer.Option(metavar="METRES", help="Or find the least release that keeps the band under this.")
    ] = None,
    gate_fails_after: Annotated[float | None, typer.Option(metavar="HOURS", help="One gate then sticks shut.")] = None,
    policy: Annotated[str | None, typer.Option(metavar="procedure", help="Or follow the dam's rules alone.")] = None,
    as_json: AsJson = False,
    settings: Settings = None,
    *,
    reading: "ReadOptions",
) -> None:
    """Project the level for a storm or a forecast, under a plan. Changes nothing."""
    dam = opened(source, reading, settings)
    lists = daily_lists(rain=rain, inflow=inflow, forecast=forecast, opening=opening, outflow=outflow)
    result = dam.whatif(
        day, gates=gates, keep_under=keep_under, gate_fails_after=gate_fails_after, policy=policy, **lists
    )
    show(result, as_json, dam.notices)
