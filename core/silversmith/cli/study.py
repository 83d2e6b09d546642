"""`silversmith study`."""

from pathlib import Path
from typing import Any

import click

from silversmith.cli.options import option, progress_bar
from silversmith.cli.reading import reading_options, structure_options
from silversmith.errors import InputError
from silversmith.metrics.settings import DRAWN
from silversmith.studies.analysis.settings import MARGIN, REFERENCE, REGION


@click.group("study")
def command() -> None:
    """Analyse a reader study that was run in other tools."""


@command.command()
@click.argument("trials", type=click.Path(dir_okay=False, path_type=Path), metavar="TRIALS.csv")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder for scores.csv, summary.csv, the other tables and report.html.",
)
@click.option(
    "--manual",
    metavar="METHOD",
    help="The method of hand contouring, with which the others are compared. By default one "
    "that is called manual or hand.",
)
@option(REFERENCE)
@option(MARGIN)
@option(REGION)
@option(DRAWN)
@click.option("--simulated", is_flag=True, help="Say in the results that readers are simulated.")
@click.option("--report/--no-report", default=True, help="Write report.html.")
@structure_options
@reading_options
def analyze(
    trials: Path,
    out: Path | None,
    manual: str | None,
    simulated: bool,
    report: bool,
    masking: dict[str, Any],
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Measure accuracy, precision and efficiency, and compare the methods.

    \b
    silversmith study analyze trials.csv --out results
    silversmith study analyze trials.csv --foreground dark --manual ImageJ --out results

    The table has a row for each trial, and the columns reader, case, structure, method and mask,
    with paths from its own folder. It may have seconds, order, repeat, outcome, practice, label,
    image and reference. Any other column holds answers.
    """  # noqa: D301
    from silversmith.studies.analysis.findings import TABLES
    from silversmith.studies.analysis.results import analyze_study
    from silversmith.studies.analysis.trials_table import read_trials
    from silversmith.studies.analysis.wording import notices

    if out and trials.resolve() in [(out / f"{name}.csv").resolve() for name in TABLES]:
        raise InputError(f"The results would replace {trials}. Rename it, or use another --out.")
    study = read_trials(trials, manual=manual, simulated=simulated, **masking, **reading)
    with progress_bar(unit="case") as progress:
        results = analyze_study(study, resample="resample" in reading, progress=progress, **options)
    if out:
        results.write(out, report=report)
    click.echo(results)
    for notice in notices(results):
        click.echo(f"Note: {notice}", err=True)
    if out:
        click.echo(f"The results are in {out}.")
