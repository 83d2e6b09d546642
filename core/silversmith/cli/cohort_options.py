"""What the commands on cohorts share: their options, and how they tell what happened."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from silversmith.batches.settings import WORKERS
from silversmith.cli.options import option, progress_bar
from silversmith.cli.reading import Command, mask_options, reading_options
from silversmith.cohorts.settings import parse_mapping
from silversmith.metrics.settings import DRAWN, TOLERANCE

if TYPE_CHECKING:
    from silversmith.cohorts.results import CohortResults

_EXAMPLES_OF_A_KIND = 3

_OPTIONS = (
    click.option(
        "--images",
        metavar="PATTERN",
        help="The grey images: a pattern with {case}, or their name among the masks.",
    ),
    click.option("--exclude", metavar="NAME", multiple=True, help="A rater or case to leave out."),
    click.option(
        "--label",
        metavar="NAME",
        help="The only structure to take; 'all' for all labels as one object; or 'each' for "
        "labels exactly as they are.",
    ),
    click.option(
        "--map",
        "mapping",
        metavar="[RATER:]OLD=NEW,…",
        multiple=True,
        callback=lambda _context, _parameter, lines: parse_mapping(lines),
        help="Rename or join labels, for one rater or for all. 0 drops a label.",
    ),
    option(DRAWN),
    option(TOLERANCE),
    click.option("--check", "check_only", is_flag=True, help="Only print the pre-flight report."),
    click.option("--report/--no-report", default=True, help="Write report.html."),
    option(WORKERS),
    mask_options,
    reading_options,
)

out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder for the results. An interrupted run goes on where it stopped.",
)


def cohort_options(command: Command) -> Command:
    """Add the options of every cohort, with ``masking`` and ``reading`` as in `cli.reading`."""
    for add in reversed(_OPTIONS):
        command = add(command)
    return command


def run_and_tell(
    run: Callable[..., "CohortResults"], *, quiet: bool = False, **options: Any
) -> "CohortResults":
    """Run a cohort, and print its findings and, unless `quiet`, its means."""
    from silversmith.cohorts.digest import icc_sentences, rater_table

    with progress_bar(unit="case") as progress:
        results = run(progress=progress, **options)
    scored = results.conventions["scored"]
    for structure in results.structures if scored and not quiet else ():
        table = rater_table(results, structure, intervals=False).to_string(index=False, na_rep="–")
        title = [f"Structure {structure}"] * (len(results.structures) > 1)
        click.echo("\n".join([*title, table, *icc_sentences(results, structure), ""]))
    for (level, kind), rows in results.preflight.groupby(["level", "kind"], sort=False):
        shown = rows.head(_EXAMPLES_OF_A_KIND) if scored else rows
        for case, message in zip(shown["case"], shown["message"], strict=True):
            where = f" in {case}" * (bool(case) and len(results.case_names) > 1)
            click.echo(f"{str(level).capitalize()}{where}: {message}", err=scored)
        if len(rows) > len(shown):
            click.echo(
                f"… and {len(rows) - len(shown)} more of this kind ({kind}); --check lists all.",
                err=True,
            )
    out = options["out"]
    written = f" The results are in {out}." if out else " To keep the results, add --out DIR."
    click.echo(results.headline() + written * scored, err=quiet)
    return results
