"""`silversmith consensus`."""

from typing import Any

import click

from silversmith.cli.cohort_options import cohort_options, out_option, run_and_tell
from silversmith.cli.options import option
from silversmith.cohorts.settings import SEPARATELY, parse_prior
from silversmith.consensus.settings import MAX_ITERATIONS, METHOD, PRIOR, REGION, TIES


@click.command("consensus")
@click.argument("masks", nargs=-1, required=True, metavar="PATTERN|MANIFEST|FOLDERS|FILES")
@out_option
@option(METHOD)
@option(REGION)
@click.option(
    "--prior",
    metavar="P|LABEL=P,…",
    callback=lambda _context, _parameter, text: parse_prior(text or ""),
    help=PRIOR.help,
)
@option(TIES)
@option(MAX_ITERATIONS)
@click.option("--separately", is_flag=True, help=SEPARATELY.help)
@cohort_options
def command(
    masks: tuple[str, ...], masking: dict[str, Any], reading: dict[str, Any], **options: Any
) -> None:
    """Fuse raters' masks by STAPLE, and score each rater.

    \b
    silversmith consensus 'scans/{case}/{rater}.nii.gz' --out results
    silversmith consensus manifest.csv --out results
    silversmith consensus ann/ bo/ cy/ --out results
    silversmith consensus ann.png bo.png cy.png --foreground dark --out results

    A pattern holds {rater}, and may hold {case}, {structure} and *; ending it in .* takes every
    image format. A manifest has the columns case, rater and path, and perhaps image.

    A case with a problem is reported and the rest go on; the exit status is then 1.
    """  # noqa: D301
    from silversmith.cohorts.run import fuse_cohort

    if run_and_tell(fuse_cohort, masks=masks, **masking, **reading, **options).refused:
        raise SystemExit(1)
