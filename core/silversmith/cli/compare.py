"""`silversmith compare`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from silversmith.cli.cohort_options import cohort_options, out_option, run_and_tell

if TYPE_CHECKING:
    from silversmith.metrics.compare import Comparison


@click.command("compare")
@click.argument("prediction")
@click.argument("reference")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@out_option
@cohort_options
def command(
    prediction: str,
    reference: str,
    as_json: bool,
    masking: dict[str, Any],
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Measure overlap and surface distances against a reference.

    \b
    silversmith compare prediction.nii.gz reference.nii.gz --json
    silversmith compare predictions/ references/ --out results
    silversmith compare predictions/ consensus-results/ --out results
    silversmith compare 'runs/{method}/{case}.nii.gz' 'scans/{case}/truth.nii.gz' --out results

    Folders and patterns are paired by name, and each label is scored. The results of
    `silversmith consensus` stand for their consensus. A case with a problem is reported and
    the rest go on; the exit status is then 1.
    """  # noqa: D301
    options |= masking | reading
    single = Path(prediction).is_file() and Path(reference).is_file()
    if single and not (options["out"] or options["check_only"]):
        from silversmith.cohorts.pair import compare_files

        of_cohorts = ("out", "check_only", "exclude", "report", "workers")
        rules = {name: value for name, value in options.items() if name not in of_cohorts}
        _print(compare_files(prediction, reference, **rules), as_json=as_json)
        return

    from silversmith.cohorts.run import compare_cohort

    results = run_and_tell(
        compare_cohort, quiet=as_json, predictions=prediction, references=reference, **options
    )
    if as_json:
        tables = {
            name: json.loads(table.to_json(orient="records"))
            for name, table in results.tables().items()
        }
        click.echo(json.dumps(tables | {"conventions": results.conventions}))
    if results.refused:
        raise SystemExit(1)


def _print(comparisons: dict[str, "Comparison"], *, as_json: bool) -> None:
    from importlib.metadata import version

    from silversmith.metrics.compare import USUAL_METRICS
    from silversmith.metrics.scores import describe

    several = len(comparisons) > 1
    if as_json:
        objects = {name: comparison.to_dict() for name, comparison in comparisons.items()}
        found = {"structures": objects} if several else next(iter(objects.values()))
        click.echo(json.dumps(found | {"version": version("silversmith")}))
        return
    for name, comparison in comparisons.items():
        if several:
            click.echo(f"\nStructure {name}")
        for score in comparison.scores((*USUAL_METRICS, "reference_volume")):
            amount = f"{round(score.value, 4):.10g} {score.unit}".rstrip()
            click.echo(f"{describe(score.metric).label:<26}{amount}")
        click.echo(f"{'Status':<26}{comparison.status}")
    for note in next(iter(comparisons.values())).notes:
        click.echo(note, err=True)
