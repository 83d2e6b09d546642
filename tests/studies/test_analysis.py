import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.multitest import multipletests

import silversmith as ss
from silversmith.metrics import agreement
from silversmith.studies.analysis.findings import TABLES
from silversmith.studies.analysis.measurements import INCLUSIVE, RATES
from silversmith.studies.analysis.sections import SECTIONS
from silversmith.studies.design import Design
from silversmith.studies.reads import CaseData, Outcome, Read, StudyData
from silversmith.studies.timing import Times


@pytest.fixture(scope="module")
def study():
    return ss.simulate_study(readers=5, cases=3, rng=0)


def cropped(masks):
    anywhere = np.any(list(masks.values()), axis=0)
    box = tuple(slice(at.min(), at.max() + 1) for at in np.nonzero(anywhere))
    return {key: mask[box] for key, mask in masks.items()}


def masks_of(study, case):
    return {(r.reader, r.method): r.mask().values for r in study.reads if r.case == case}


def itk_staple(masks):
    images = [sitk.GetImageFromArray(mask.astype(np.uint8)) for mask in masks]
    return sitk.GetArrayFromImage(sitk.STAPLE(images))


def dice(one, other):
    return 2 * (one & other).sum() / (one.sum() + other.sum())


def rates(mask, chances):
    hits, rejections = (chances * mask).sum(), ((1 - chances) * ~mask).sum()
    p, q = hits / chances.sum(), rejections / (1 - chances).sum()
    return [dice(mask, chances > 0.5), p, q, (hits + rejections) / mask.size]


def scores_of(results, case):
    rows = results.scores.query("case == @case and repeat == 0")
    return rows.pivot(index=["reader", "method"], columns="metric", values="value")


def mean_of(results, method, metric):
    return results.summary.set_index(["method", "metric"]).loc[method, metric]


def changed(study, chosen, **changes):
    return replace(study, reads=[replace(r, **changes) if chosen(r) else r for r in study.reads])


@pytest.mark.parametrize(
    ("reference", "voting"), [("manual", {"hand"}), ("pooled", {"hand", "assisted"})]
)
def test_a_readers_own_masks_leave_the_reference_of_both_methods(study, reference, voting):
    found = scores_of(ss.analyze_study(study, reference=reference), "blob 2")
    masks = cropped(masks_of(study, "blob 2"))
    voters = {key: mask for key, mask in masks.items() if key[1] in voting}
    for key, mask in masks.items():
        others = itk_staple(each for (reader, _), each in voters.items() if reader != key[0])
        expected = rates(mask, others) + rates(mask, itk_staple(voters.values()))
        assert found.loc[key, [*RATES, *INCLUSIVE]].tolist() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("region", ["image", "box", "disputed"])
@pytest.mark.parametrize("reference", ["manual", "independent"])
def test_the_jackknife_equals_a_study_without_that_reader(study, reference, region):
    whole = ss.analyze_study(study, reference=reference, region=region)
    for reader in ("simulated 1", "simulated 3"):
        others = replace(study, reads=[r for r in study.reads if r.reader != reader])
        without = ss.analyze_study(others, reference=reference, region=region)
        for key, sample in whole.samples.items():
            replicate = sample.replicates[:, whole.panel.columns[reader]]
            expected = pytest.approx(without.samples[key].values, abs=1e-5)
            assert replicate[~np.isnan(replicate)] == expected, key


def test_known_truth_scores_the_readers_and_staple_itself(study):
    results = ss.analyze_study(study)
    assert results.reference == "independent"
    of_staple = []
    for case, data in study.cases.items():
        masks = cropped(masks_of(study, case) | {"truth": data.references["blob"]().values})
        truth, found = masks.pop("truth"), scores_of(results, case)
        for key, mask in masks.items():
            assert found.loc[key, list(RATES)].tolist() == pytest.approx(rates(mask, truth * 1.0))
            assert found.loc[key, "relative_volume"] == pytest.approx(mask.sum() / truth.sum())
        hand = [mask for (_, method), mask in masks.items() if method == "hand"]
        fused = itk_staple(hand)
        errors = np.mean(
            [np.subtract(rates(m, fused), rates(m, truth * 1.0)) for m in hand], axis=0
        )
        of_staple.append([dice(fused > 0.5, truth), errors[1], errors[2]])
    names = "staple_dice", "staple_sensitivity_error", "staple_specificity_error"
    means = [mean_of(results, "hand", name)["mean"] for name in names]
    assert means == pytest.approx(np.mean(of_staple, axis=0), abs=1e-4)


def test_precision_between_and_within_readers(study):
    again = [
        replace(read, repeat=1, order=100, mask=other.mask)
        for read, other in combinations(study.reads, 2)
        if (read.case, read.method, read.reader) == (other.case, "hand", "simulated 1")
        and (other.method, other.reader) == ("assisted", "simulated 2")
    ]
    plain = ss.analyze_study(study, reference="manual")
    results = ss.analyze_study(replace(study, reads=[*study.reads, *again]), reference="manual")
    by_case = [masks_of(study, case) for case in study.cases]
    between = [
        dice(masks[one], masks[other])
        for masks in by_case
        for one, other in combinations(masks, 2)
        if one[1] == other[1] == "hand"
    ]
    within = [dice(m["simulated 1", "hand"], m["simulated 2", "assisted"]) for m in by_case]
    found = mean_of(results, "hand", "precision")
    assert (found["mean"], found["sd"]) == pytest.approx(
        (np.mean(between), np.std(between, ddof=1))
    )
    assert mean_of(results, "hand", "precision_within")["mean"] == pytest.approx(np.mean(within))
    for metric in ("dice", "seconds"):
        assert mean_of(results, "hand", metric).tolist() == mean_of(plain, "hand", metric).tolist()


def test_ratios_corrections_and_non_inferiority(study):
    results = ss.analyze_study(study)
    table = results.comparisons.set_index("metric")
    logs = {
        m: [np.log(r.times.active) for r in study.reads if r.method == m] for m in study.methods
    }
    ratio = np.exp(np.mean(logs["assisted"]) - np.mean(logs["hand"]))
    assert table.loc["seconds", "estimate"] == pytest.approx(ratio)
    assert table.loc["seconds", "low"] < ratio < table.loc["seconds", "high"] < 1
    primary = table[table.family == "primary"].sort_values("p")
    assert primary.index.size == 3
    for _, family in table.groupby("family"):
        expected = multipletests(family.p, method="holm-sidak")[1]
        assert family.p_corrected.tolist() == pytest.approx(expected.tolist())
    margins = results.non_inferiority
    expected = multipletests(margins.p, method="bonferroni")[1]
    assert margins.p_corrected.tolist() == pytest.approx(expected.tolist())

    swapped = replace(study, manual="assisted")
    lowest = ss.analyze_study(swapped).non_inferiority.low.min()
    assert ss.analyze_study(swapped, margin=-3 * lowest).non_inferiority.non_inferior.all()
    assert not ss.analyze_study(swapped, margin=-0.99 * lowest).non_inferiority.non_inferior.all()


def test_learning_is_the_slope_with_an_effect_for_each_reader_and_case():
    study = ss.simulate_study(readers=4, cases=5, rng=1)
    study = replace(study, reads=study.reads[:-2])
    rows = [(r.reader, r.case, r.order % 5 + 1, r.times.active) for r in study.reads[20:]]
    times = pd.DataFrame(rows, columns=["reader", "case", "place", "seconds"])
    slope = smf.ols("np.log(seconds) ~ np.log(place) + reader + case", times).fit().params.iloc[-1]
    assert ss.analyze_study(study).learning.factor[1] == pytest.approx(2**slope)

    in_one_order = [replace(read, order=int(read.case[-1])) for read in study.reads]
    assert ss.analyze_study(replace(study, reads=in_one_order)).learning.factor.isna().all()
    assert ss.analyze_study(changed(study, bool, order=0)).learning.empty


def test_order_effects_are_those_of_the_two_period_crossover():
    study = ss.simulate_study(readers=7, cases=1, rng=2)
    reads = [replace(r, times=Times(r.times.active * 0.6**r.order)) for r in study.reads]
    rows = [(r.reader, r.method == "assisted", r.order, np.log(r.times.active)) for r in reads]
    times = pd.DataFrame(rows, columns=["reader", "assisted", "period", "time"])
    fitted = np.exp(smf.ols("time ~ reader + assisted + period", times).fit().params)
    gains = times.pivot(index="reader", columns="assisted", values="time").diff(axis=1)[True]
    later = times[times.assisted].set_index("reader").period == 1
    welch = stats.ttest_ind(gains[later], gains[~later], equal_var=False)

    results = ss.analyze_study(replace(study, reads=reads))
    found = results.order_effects.set_index("metric").loc["seconds"]
    assert (found.n_first, found.n_second) == (3, 4)
    assert [found.effect, found.balanced, found.p] == pytest.approx(
        [fitted["period"], fitted["assisted[T.True]"], welch.pvalue]
    )
    assert not results.notes.note.str.contains("matched trials").any()


def test_one_order_for_all_is_pointed_out_and_an_unknown_one_is_not_guessed(study):
    reads = [replace(r, order=r.order % 3 + 3 * (r.method == "assisted")) for r in study.reads]
    results = ss.analyze_study(replace(study, reads=reads))
    assert results.order_effects.empty
    assert results.notes.note.str.contains("assisted came after hand in 15 of 15").any()
    unknown = ss.analyze_study(changed(study, bool, order=0))
    assert unknown.order_effects.empty
    assert not unknown.notes.note.str.contains("matched trials").any()


def test_a_departure_from_the_plan_is_reported(study):
    planned = replace(study, plan=Design(plan={"margin": 0.02}).plan, idle_threshold=30)
    assert "fixed before any reading" in ss.analyze_study(planned, margin=0.02).methods_text
    results = ss.analyze_study(planned, margin=0.1)
    assert "margin 0.1, in place of 0.02" in results.methods_text
    assert results.notes.note.str.contains("not the planned ones").any()


def test_sizes_agree_as_in_shrout_and_fleiss():
    ratings = [(9, 2, 5, 8), (6, 1, 3, 2), (8, 4, 6, 8), (7, 1, 2, 6), (10, 5, 6, 9), (6, 2, 4, 7)]

    def read(case, reader, method, length):
        mask = ss.as_mask([np.arange(20) < length], "yx", spacing={"y": 2.0, "x": 1.0})
        keys = {"reader": str(reader), "case": str(case), "structure": "bar", "method": method}
        return Read(**keys, mask=lambda: mask)

    reads = [
        read(case, reader, method, factor * length)
        for (case, reader), length in np.ndenumerate(ratings)
        for method, factor in (("hand", 1), ("double", 2))
    ]
    reads.append(read(0, "left early", "hand", 3))
    results = ss.analyze_study(
        StudyData(name="", methods=["hand", "double"], manual="hand", reads=reads)
    )
    icc = results.volume_agreement.iloc[1]
    assert (icc.unit, icc.readers, icc.cases) == ("mm^2", 4, 6)
    expected = agreement.icc(ratings, large_sample=True)
    assert [icc.icc, icc.low, icc.high] == pytest.approx(
        [0.2898, expected.low, expected.high], abs=1e-4
    )
    assert results.comparisons.set_index("metric").estimate["volume"] == pytest.approx(2)
    limits, differences = results.bland_altman.iloc[0], 2 * np.ravel(ratings)
    assert limits.bias == pytest.approx(differences.mean())
    assert limits.lower_limit < differences.min() < differences.max() < limits.upper_limit


def test_trials_without_a_mask_are_counted_and_practice_is_left_out(study):
    lost, given_up, absent, *rest = study.reads
    reads = [
        replace(given_up, mask=None, outcome=Outcome.CANNOT, times=Times(1e6)),
        replace(absent, mask=None, outcome=Outcome.ABSENT),
        replace(lost, case="practice", practice=True, order=-1, times=Times(1e6)),
        *rest,
    ]
    results = ss.analyze_study(replace(study, reads=reads, missing=[lost]))
    counts = results.trial_counts.iloc[0]
    assert counts[["assigned", "drawn", "absent", "cannot_do", "missing", "practice"]].tolist() == [
        15,
        12,
        1,
        1,
        1,
        1,
    ]
    own = results.scores.query("reader == @lost.reader and method == 'hand'").set_index(
        ["case", "metric"]
    )
    assert own.status[lost.case, "failure"] == "missing"
    assert own.status[given_up.case, "failure"] == "failed: cannot do"
    assert own.loc[(absent.case, "dice"), ["value", "status"]].tolist() == [0, "missed"]
    assert own.value[given_up.case, "dice_worst_case"] == 0
    assert mean_of(results, "hand", "seconds")["mean"] < 1000
    assert "practice" not in set(results.scores.case)
    assert results.comparisons.set_index("metric").n["dice"] == 13
    assert "missing (1), or readers could not do them (1)" in results.methods_text


@pytest.mark.parametrize("independent", [True, False])
def test_a_reference_of_one_slice_is_not_taken_for_a_flat_object(independent):
    def block(slices, side):
        values = np.zeros((9, 12, 12), bool)
        values[slices, 2 : 2 + side, 2:8] = True
        return lambda: ss.as_mask(values, "zyx")

    keys = {"case": "head", "structure": "tumour"}
    reads = [
        Read(**keys, reader=f"a{n}", method="tree", mask=block(slice(2, n), 6)) for n in (6, 8)
    ]
    cases = {"head": CaseData(references={"tumour": block(4, 6)})} if independent else {}
    if not independent:
        reads += [Read(**keys, reader=f"b{n}", method="hand", mask=block(4, 6)) for n in range(4)]
    study = StudyData(name="", methods=["hand", "tree"], manual="hand", reads=reads, cases=cases)
    results = ss.analyze_study(study)
    assert mean_of(results, "tree", "dice")["mean"] == 1
    assert mean_of(results, "tree", "precision")["mean"] == (0.8 if independent else 1)
    assert results.notes.note.str.contains("1 of 9 slices").any()
    assert mean_of(ss.analyze_study(study, drawn="all"), "tree", "dice")["mean"] < 0.4
    assert "z = 4" in results.report().html()


def test_the_order_of_the_reads_changes_nothing(study):
    results = ss.analyze_study(study, reference="manual")
    backwards = ss.analyze_study(replace(study, reads=study.reads[::-1]), reference="manual")
    for name in ("scores", "comparisons", "volume_agreement", "learning"):
        pd.testing.assert_frame_equal(getattr(results, name), getattr(backwards, name))


@pytest.mark.parametrize("reference", ["manual", "independent"])
@pytest.mark.parametrize("kept", [slice(0, 1), slice(15, 16), slice(0, 30, 15), slice(0, 30, 4)])
def test_a_study_that_has_just_begun_has_every_table_and_section(study, kept, reference):
    reads = study.reads[kept]
    missing = [read for read in study.reads if read not in reads]
    results = ss.analyze_study(replace(study, reads=reads, missing=missing), reference=reference)
    for name in TABLES:
        assert len(getattr(results, name).columns)
    for section in SECTIONS.values():
        assert list(section(results))
    assert results.trial_counts.missing.sum() == len(missing)


def test_a_structure_that_all_found_absent_has_no_score_of_nothing(study):
    blank = ss.as_mask(np.zeros((96, 96)), "yx")
    study = changed(study, lambda read: read.case == "blob 1", mask=lambda: blank)
    results = ss.analyze_study(study, reference="manual")
    rows = results.scores.query("case == 'blob 1' and metric == 'dice'")
    assert set(rows.status) == {"both empty"}
    assert 0.9 < mean_of(results, "hand", "dice")["mean"] < 1


def test_parallel_groups_and_their_report():
    study = ss.simulate_study(readers=8, cases=2, layout="parallel", rng=0)
    results = ss.analyze_study(replace(study, name="<script>x</script>"), reference="manual")
    assert results.comparisons.query("metric != 'ease of use'").n.eq(2).all()
    assert results.comparisons.p.notna().all()
    html = results.report().html()
    assert "<script" not in html
    assert not re.search(r"""(src|href)=["'](?!data:|#)""", html)
    for words in (
        "The readers are simulated",
        "in parallel groups",
        "Learning curves",
        "Bland-Altman",
        "assisted − hand",
    ):
        assert words in html
    assert html.count("<svg") >= 9


def test_a_reference_that_the_study_lacks_is_refused(study):
    with pytest.raises(ss.InputError, match="No case has an independent reference"):
        ss.analyze_study(replace(study, cases={}), reference="independent")
    with pytest.raises(ss.InputError, match="hand contouring"):
        ss.analyze_study(replace(study, manual=None), reference="manual")
    partly = replace(study, cases={"blob 1": study.cases["blob 1"]})
    assert ss.analyze_study(partly).reference == "manual"
