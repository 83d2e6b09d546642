"""Means by method, structure and reader, and the count of trials behind them."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from silversmith.metrics.scores import MISSING, VALUE_COLUMNS
from silversmith.studies.analysis.measured import MeasuredStudy
from silversmith.studies.analysis.measurements import METRICS, PRECISIONS, metric_of
from silversmith.studies.analysis.samples import Sample
from silversmith.studies.reads import Outcome

STATISTICS = ["mean", "sd", "low", "high"]


def statistics(metric: str, sample: Sample) -> tuple[float, float, float, float]:
    """Return the mean, the standard deviation of single values, and the mean's 95% interval."""
    estimate, bounds = sample.mean(), metric_of(metric)
    deviation = float(sample.values.std(ddof=1)) if len(sample) > 1 else np.nan
    return estimate.value, deviation, *estimate.interval(bounds.lowest, bounds.highest)


def summary(study: MeasuredStudy) -> pd.DataFrame:
    rows = [
        (method, metric, *statistics(metric, sample))
        for metric, method, sample in _samples(study, None)
    ]
    return pd.DataFrame(rows, columns=["method", "metric", *STATISTICS])


def by_structure(study: MeasuredStudy) -> pd.DataFrame:
    rows = [
        (structure, method, metric, len(sample), *statistics(metric, sample))
        for structure in study.structures
        for metric, method, sample in _samples(study, structure)
    ]
    return pd.DataFrame(rows, columns=["structure", "method", "metric", "n", *STATISTICS])


def by_reader(study: MeasuredStudy) -> pd.DataFrame:
    rows = [
        (reader, method, metric, len(values), values.mean())
        for metric, method, sample in _samples(study, None)
        for reader in study.readers
        for own in [(sample.column("reader") == reader) | (sample.column("other_reader") == reader)]
        if len(values := sample.values[own])
    ]
    return pd.DataFrame(rows, columns=["reader", "method", "metric", "n", "mean"])


def scores(study: MeasuredStudy) -> pd.DataFrame:
    table = study.table
    of_trials = (table["reader"] != "") & (table["case"] != "") & ~table["metric"].isin(PRECISIONS)
    keys = ["reader", "case", "structure", "method", "repeat"]
    return table.loc[of_trials, [*keys, *VALUE_COLUMNS]].sort_values(keys, ignore_index=True)


def pairs(study: MeasuredStudy) -> pd.DataFrame:
    columns = ["reader", "other_reader", "case", "structure", "method", "metric", "value", "status"]
    return study.table.loc[study.table["metric"].isin(PRECISIONS), columns].reset_index(drop=True)


def trial_counts(study: MeasuredStudy) -> pd.DataFrame:
    data = study.data
    ends = Counter((read.method, str(read.outcome)) for read in data.reads if not read.practice)
    ends.update((trial.method, MISSING) for trial in data.missing if not trial.practice)
    ends.update((read.method, "practice") for read in data.reads if read.practice)
    ends.update((read.method, "reopened") for read in data.reads if read.reopened)
    ends.update((trial.method, "assigned") for trial in study.assigned)
    ends.update((method, "readers") for method, _ in {(r.method, r.reader) for r in study.reads})
    columns = ["readers", "assigned", *map(str, Outcome), MISSING, "reopened", "practice"]
    return pd.DataFrame(
        {"method": method} | {name.replace(" ", "_"): ends[method, name] for name in columns}
        for method in data.methods
    )


def answers(study: MeasuredStudy) -> pd.DataFrame:
    rows = [
        (read.reader, read.case, read.structure, read.method, read.repeat, *answer)
        for read in study.data.reads
        if not read.practice
        for answer in read.answers.items()
    ]
    rows += [
        (form.reader, "", "", form.method or "", 0, *answer)
        for form in study.data.questionnaires
        for answer in form.answers.items()
    ]
    columns = ["reader", "case", "structure", "method", "repeat", "question", "answer"]
    return pd.DataFrame(rows, columns=columns)


def _samples(study: MeasuredStudy, structure: str | None) -> Iterator[tuple[str, str, Sample]]:
    units = {unit for (_, name), unit in study.size_units.items() if structure in (None, name)}
    for metric in (*METRICS, *study.scales):
        # Sizes in different units have no mean.
        if metric != "volume" or len(units) == 1:
            for method, sample in study.by_method(metric, structure).items():
                yield metric, method, sample
