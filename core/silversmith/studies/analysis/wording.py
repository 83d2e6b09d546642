"""A study's methods paragraph, and what a reader of its results must not miss."""

from collections.abc import Iterator
from importlib.metadata import version
from statistics import fmean

from silversmith.phrases import counted, listed
from silversmith.studies.analysis.measured import MeasuredStudy
from silversmith.studies.analysis.measurements import PRECISIONS, metric_of
from silversmith.studies.analysis.order import orders
from silversmith.studies.analysis.panel import MOST_GROUPS
from silversmith.studies.analysis.settings import PLAN
from silversmith.studies.reads import Outcome

_REMARKS_SHOWN = 6
_LOPSIDED = 3
_REGIONS = {
    "box": "the bounding box of all masks of the structure",
    "image": "the whole image",
    "disputed": "the voxels on which the masks differed",
}


def headline(study: MeasuredStudy) -> str:
    readers = counted(len(study.readers), "simulated reader" if study.data.simulated else "reader")
    layout = ""
    if len(study.data.methods) > 1:
        paired = study.data.layout == "crossover" or study.panel.paired
        layout = ", in a crossover" if paired else ", in parallel groups"
    return (
        f"{readers} segmented {counted(len(study.structures), 'structure')} in "
        f"{counted(len(study.cases), 'case')} with {counted(len(study.data.methods), 'method')} "
        f"({', '.join(study.data.methods)}){layout}."
    )


def reference_in_words(study: MeasuredStudy) -> str:
    if study.reference != "independent":
        whose = (
            f"the {study.baseline} masks" if study.reference == "manual" else "all methods' masks"
        )
        return f"the STAPLE of {whose}, without the reader's own"
    known = all(study.data.cases[each.case].known_truth for each in study.targets if each.reference)
    return "the known truth of synthetic images" if known else "independent reference masks"


def notices(study: MeasuredStudy) -> Iterator[str]:
    """The cautions, and the first findings in the masks."""
    yield from cautions(study)
    for remark, cases in list(study.remarks.items())[:_REMARKS_SHOWN]:
        yield f"{_cases(cases)}: {remark}"
    if len(study.remarks) > _REMARKS_SHOWN:
        yield f"notes.csv has {len(study.remarks) - _REMARKS_SHOWN} more such notes."


def cautions(study: MeasuredStudy) -> Iterator[str]:
    """What limits the study as a whole."""
    if study.data.simulated:
        yield "The readers are simulated. These results say nothing about people."
    yield from study.data.notes
    if departures := _departures(study):
        yield f"These settings are not the planned ones: {'; '.join(departures)}."
    missing, given_up = _unanswered(study)
    if missing:
        yield f"Missing: {missing} of {counted(len(study.assigned), 'trial')}."
    if given_up:
        yield (
            f"Readers could not do {counted(given_up, 'trial')}. Leaving out hard cases flatters "
            "a method, so Dice is also given with these as 0."
        )
    if len(study.readers) == 1:
        yield "With one reader there are no intervals."
    elif len(study.cases) == 1:
        yield "With one case, the intervals cover other readers only, and not other images."
    elif narrow := _from_one_case(study):
        yield f"From one case only, so that the intervals do not cover other images: {narrow}."
    yield from _lopsided(study)
    unscored = [each.case for each in study.targets if not each.reference and not each.voters]
    if unscored:
        yield f"Accuracy is not measured where there is no reference: {_cases(unscored)}."
    elif study.reference == "pooled" and len(study.data.methods) > 1:
        yield (
            "No method is known to be hand contouring, so the reference is the STAPLE of all "
            "methods. Accuracy then means agreement with the other readers."
        )


def methods_paragraphs(study: MeasuredStudy) -> list[str]:
    return [" ".join(part(study)) for part in (_design, _measures, _statistics)]


def _design(study: MeasuredStudy) -> Iterator[str]:
    data = study.data
    yield headline(study)
    if data.seed is not None:
        yield f"Methods and cases were counterbalanced (Williams design, seed {data.seed})."
    if data.washout and any(trial.session for trial in study.assigned):
        yield f"At least {data.washout:g} days lay between a reader's sessions."
    if practice := sum(read.practice for read in data.reads):
        yield f"Practice ({counted(practice, 'trial')}) was left out."
    missing, given_up = _unanswered(study)
    absent = sum(read.outcome == Outcome.ABSENT for read in study.reads)
    yield f"Of {counted(len(study.assigned), 'trial')}, {len(study.reads)} were scored."
    if missing or given_up:
        yield (
            f"The others were missing ({missing}), or readers could not do them ({given_up}). "
            "Nothing was imputed: means use all scored trials, and comparisons the matched ones."
        )
    if absent:
        yield f"The answer that a structure was absent ({absent}) counted as an empty mask."
    if data.withdrawn:
        yield f"{counted(len(data.withdrawn), 'reader')} withdrew."


def _measures(study: MeasuredStudy) -> Iterator[str]:
    yield (
        "Accuracy was measured as Dice, sensitivity, specificity and total correct fraction "
        "(Cates et al., Medical Image Analysis 9:566-578, 2005) "
        f"against {reference_in_words(study)}."
    )
    if study.reference != "independent":
        yield (
            "STAPLE (Warfield et al., IEEE Transactions on Medical Imaging 23:903-921, 2004) took "
            "the mean vote as its prior. Dice used its mask, and the rates its probabilities."
        )
    yield f"The rates count {_REGIONS[study.options.region]}."
    yield "Precision was the mean Dice over all pairs of readers with one method."
    if study.by_method("precision_within"):
        yield "Second reads served only to measure each reader's Dice with their own first read."
    if study.data.idle_threshold is not None:
        yield (
            "Working time was the time with the image on screen, including waits for the tool, "
            f"and without pauses or time beyond {study.data.idle_threshold:g} s of no input."
        )
    if trees := [each.tree_seconds for each in study.data.cases.values() if each.tree_seconds]:
        yield f"Watershed trees were computed beforehand, in {fmean(trees):.3g} s a case."
    yield (
        "Agreement on size was measured by the two-way random-effects intraclass correlation for "
        "the absolute agreement of single readers, ICC(2,1), with a modified large-sample "
        "interval, and between methods by Bland-Altman limits of prediction that allow for points "
        "of the same reader or case."
    )


def _statistics(study: MeasuredStudy) -> Iterator[str]:
    random = "readers and cases" if len(study.cases) > 1 else "readers, but not the single case,"
    yield (
        f"Means weigh every case equally. Their 95% intervals treat {random} as random, by a "
        "jackknife over both (Dorfman, Berbaum and Metz, Investigative Radiology 27:723-731, 1992) "
        "with Satterthwaite's degrees of freedom, on the logit scale for bounded measures and the "
        "logarithmic scale for positive ones."
    )
    if max(map(len, study.panel.groups), default=0) > 1:
        yield f"Readers were left out in up to {MOST_GROUPS} groups."
    if study.reference != "independent":
        yield "The reference was estimated again for each reader who was left out."
    if len(study.data.methods) > 1:
        matched = "reader, case and structure" if study.panel.paired else "case and structure"
        yield (
            f"Methods were compared with {study.baseline}, matched by {matched}: times and sizes "
            "as ratios of geometric means, and the rest as differences. Two-sided p values were "
            "corrected by Holm-Šidák, among the primary measures (Dice, precision and time) and "
            "apart from those among the others; intervals were not. Non-inferiority of Dice and "
            f"precision was tested against a margin of {study.options.margin:g}, one-sided at "
            "0.025 with Bonferroni's correction."
        )
    if any(len(each.first) and len(each.second) for each in orders(study, "volume")):
        yield "The effect of order was half the difference between the comparisons in each order."
    if departures := _departures(study):
        yield f"The analysis departed from its plan: {'; '.join(departures)}."
    elif study.data.plan:
        yield "The reference, the margin and the idle threshold were fixed before any reading."
    yield f"The analysis used Silversmith {version('silversmith')}."


def _lopsided(study: MeasuredStudy) -> Iterator[str]:
    for each in orders(study, "volume") if len(study.readers) > 1 else ():
        fewer, more = sorted([len(each.first), len(each.second)])
        if more > _LOPSIDED * fewer:
            remedy = (
                "See the order effects, which weigh both orders equally."
                if fewer
                else "Practice and memory cannot be told from the method."
            )
            yield (
                f"{each.method} came {'before' if len(each.first) == more else 'after'} "
                f"{study.baseline} in {more} of {counted(more + fewer, 'matched trial')}. {remedy}"
            )


def _departures(study: MeasuredStudy) -> list[str]:
    used = vars(study.options) | {"idle_threshold": study.data.idle_threshold}
    plan = study.data.plan
    return [
        f"{each.label.lower()} {used[each.name]}, in place of {plan[each.name]}"
        for each in PLAN
        if plan and used[each.name] != plan[each.name]
    ]


def _unanswered(study: MeasuredStudy) -> tuple[int, int]:
    missing = sum(not trial.practice for trial in study.data.missing)
    return missing, len(study.assigned) - len(study.reads) - missing


def _from_one_case(study: MeasuredStudy) -> str:
    labels = (
        metric_of(metric).label.lower()
        for metric in ("dice", *PRECISIONS, "seconds")
        if any(len(set(each.column("case"))) == 1 for each in study.by_method(metric).values())
    )
    return ", ".join(labels)


def _cases(names: list[str]) -> str:
    return listed(list(dict.fromkeys(names)))
