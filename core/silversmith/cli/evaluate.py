"""`silversmith evaluate`: run a plan's segmenters on its images."""

from pathlib import Path

import click

from silversmith.batches.settings import WORKERS
from silversmith.cli.options import option, progress_bar
from silversmith.experiments.settings import FORMAT

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command("evaluate")
@click.argument(
    "path", metavar="PLAN", type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option(
    "--out", type=_FOLDER, help="The folder for the report and tables. A run resumes in it."
)
@option(WORKERS)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this dask.distributed scheduler.")
@click.option("--retry", is_flag=True, help="Run errors, crashes and time-outs again.")
@click.option("--check", is_flag=True, help="Only check the plan, and say what it would run.")
@click.option(
    "--export",
    type=_FOLDER,
    help="Only write the images, without their truth, for a segmenter on another machine.",
)
@option(FORMAT, help="The format of exported images.")
def command(
    path: Path,
    out: Path | None,
    workers: int,
    scheduler: str | None,
    retry: bool,
    check: bool,
    export: Path | None,
    format: str,
) -> None:
    """Score and tune segmenters on silver standards or real images.

    \b
    A plan is a TOML file, such as:
      [[scans]]
      image = "cells/{case}/image.png"
      mask = "cells/{case}/mask.png"
    \b
      [[segmenters]]
      method = "watershed"    # or balloon, level_set, threshold, a plug-in
      settings.depth = [0.02, 0.05, 0.1, 0.2]
    \b
      [[segmenters]]
      function = "mine.py:segment"    # segment(image, sigma) returns a mask
      settings.sigma = [1, 2, 4]
    \b
      [[segmenters]]
      command = ["python", "tool.py", "{image}", "{result}", "{level}"]
      settings.level = [60, 100, 140]
    """  # noqa: D301
    if (out is not None) + (export is not None) != 1 and not check:
        raise click.UsageError("Give either --out, a folder for the results, or --export.")

    from silversmith.experiments.folder import evaluate, export_images
    from silversmith.experiments.plan_file import read_plan
    from silversmith.experiments.results import REPORT
    from silversmith.experiments.wording import extent

    plan = read_plan(path)
    if export and not check:
        with progress_bar("Exporting", unit="image") as progress:
            export_images(plan, export, format=format, progress=progress)
        click.echo(f"Wrote the images and starts.csv to {export}.")
        click.echo(
            'Keep their names in those of the masks, and add a segmenter with results = "DIR".'
        )
        return
    plan.check_ready()
    click.echo(extent(plan))
    if check or out is None:
        return
    with progress_bar("Evaluating", unit="trial") as progress:
        told = False

        def report(done: int, total: int) -> None:
            nonlocal told
            if done and not told:
                click.echo(f"Keeping {done:,} finished trials in {out}.")
            told = True
            progress(done, total)

        try:
            results = evaluate(
                plan, out=out, workers=workers, scheduler=scheduler, retry=retry, progress=report
            )
        except KeyboardInterrupt:
            raise click.ClickException("Stopped. The same command resumes the run.") from None
    click.echo(f"\n{results}\n\nReport: {out / REPORT}")
    if results.table["dice"].isna().all():
        raise click.ClickException(
            "No trial gave a mask. Mend the cause above, and run again with --retry."
        )
