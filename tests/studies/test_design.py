import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from silversmith.errors import InputError
from silversmith.studies.design import Arm, Case, Design, Reference, Structure
from silversmith.studies.outlook import Workload, cautions, problems, significance, workload
from silversmith.studies.questions import STANDARD_QUESTIONS, Question, check_answers
from silversmith.studies.schedule import schedule
from support.studies import design_of


def test_a_design_survives_json():
    case = Case("Ünï <b>", 7, references={"structure 0": Reference(8, 2)}, known_truth=True)
    cases = (case, Case("Other", 9, structures=("structure 0",)))
    design = replace(design_of(repeats=1, layout="parallel", plan={"margin": 0.1}), cases=cases)
    assert Design.from_dict(json.loads(json.dumps(design.to_dict()))) == design


def test_a_newer_format_is_refused():
    with pytest.raises(InputError, match="Upgrade"):
        Design.from_dict(design_of().to_dict() | {"format": 2})


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Design(structures=(Structure("Eye"), Structure(" eye"))), "already has"),
        (lambda: Design(structures=(Structure(" "),)), "no name"),
        (lambda: Design(washout=-1), "washout"),
        (lambda: Design(tree={"conductance": 0}), "conductance"),
        (lambda: Design(plan={"margins": 0}), "no setting margins"),
        (lambda: Design(consent="x" * 20_001), "characters"),
        (lambda: Arm("Magic", ("wand",)), "allows wand"),
        (lambda: Arm("Nothing", ()), "no tools"),
        (lambda: Question("q", "Why?", labels=("Low",)), "two labels"),
        (lambda: Question("q", "Which?", kind="choice", labels=("a", "a")), "different"),
    ],
)
def test_bad_designs_are_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_problems_say_what_keeps_a_study_from_opening():
    assert problems(design_of()) == []
    assert len(problems(Design())) == 2
    assert "practice" in problems(design_of(cases=0, practice=2))[0]
    assert "read twice" in problems(design_of(cases=2, repeats=3))[0]
    assert "12000 trials" in problems(design_of(cases=1000, structures=6))[0]
    assert "no case has one" in problems(design_of(plan={"reference": "independent"}))[0]
    bare, unread = problems(replace(design_of(), cases=(Case("Head", 1, structures=()),)))
    assert "segmented in Head" in bare
    assert "shows structure 0" in unread


def test_cases_may_have_structures_of_their_own():
    cases = (
        Case("Head", 1, structures=("structure 0", "structure 1")),
        Case("Tumour", 2, structures=("structure 2",)),
    )
    design = replace(design_of(structures=3, repeats=1), cases=cases)
    trials = schedule(design, 0)
    assert problems(design) == []
    assert workload(design).trials == len(trials)
    assert {(trial.case, trial.structure) for trial in trials} == {
        (case.name, structure) for case in cases for structure in case.structures
    }


def test_only_an_arm_of_hand_tools_alone_is_manual():
    design = design_of(arms=4)
    assert design.manual == "Hand"
    assert replace(design, arms=design.arms[1:]).manual is None


def test_no_answer_is_assumed():
    questions = [*STANDARD_QUESTIONS[1:3], Question("note", "Anything else?", kind="text")]
    given = {"difficulty": "0", "confidence": 10, "unasked": 1}
    assert check_answers(questions, given) == {"difficulty": 0, "confidence": 10, "note": ""}
    for wrong in (None, "", "11", "5.5", True):
        with pytest.raises(InputError, match="not been answered"):
            check_answers(questions, given | {"difficulty": wrong})


@pytest.mark.parametrize("layout", ["crossover", "parallel"])
def test_the_workload_is_that_of_the_schedule(layout):
    design = design_of(cases=5, structures=3, arms=3, practice=1, repeats=2, layout=layout)
    trials = max(
        (schedule(design, seat) for seat in range(3)),
        key=lambda trials: design.arm(trials[0].method).minutes,
    )
    sessions = len({trial.session for trial in trials})
    minutes = sum(design.arm(trial.method).minutes for trial in trials)
    assert workload(design) == Workload(len(trials), sessions, minutes, 14 * (sessions - 1))


@pytest.mark.parametrize("readers", range(2, 10))
def test_the_smallest_p_is_that_of_an_exact_test_on_unanimous_readers(readers):
    scores = np.arange(1.0, readers + 1)
    paired = significance(design_of(readers=readers))
    grouped = significance(design_of(readers=readers, layout="parallel"))
    apart = stats.mannwhitneyu(scores[: readers // 2], scores[readers // 2 :], method="exact")
    assert paired.smallest_p == pytest.approx(stats.wilcoxon(scores, method="exact").pvalue)
    assert grouped.smallest_p == pytest.approx(apart.pvalue)
    assert (paired.possible, paired.fewest_readers) == (readers >= 6, 6)
    assert (grouped.possible, grouped.fewest_readers) == (readers >= 8, 8)


def test_more_methods_need_more_readers_and_one_method_has_no_test():
    assert significance(design_of(arms=3)).fewest_readers == 7
    assert significance(design_of(arms=1)) is None
    assert significance(design_of(readers=1)).detectable_effect is None
    assert significance(design_of(readers=2, arms=4)).detectable_effect > 10


@pytest.mark.parametrize("layout", ["crossover", "parallel"])
def test_the_detectable_effect_is_found_four_times_in_five(layout):
    effect = significance(design_of(readers=7, layout=layout)).detectable_effect
    noise = np.random.default_rng(0).normal(size=(7, 20_000))
    if layout == "crossover":
        p = stats.ttest_1samp(noise + effect, 0).pvalue
    else:
        p = stats.ttest_ind(noise[:3] + effect, noise[3:]).pvalue
    assert (p < 0.05).mean() == pytest.approx(0.8, abs=0.01)


def test_cautions():
    assert cautions(design_of()) == []
    assert "multiple of 2" in cautions(design_of(readers=7))[0]
    assert "washout" in cautions(design_of(washout=0))[0]
    assert cautions(design_of(washout=0, layout="parallel")) == []
    design = design_of(arms=3, readers=6)
    assert "Accuracy" in cautions(replace(design, arms=design.arms[1:]))[0]
    referenced = Case("Known", 9, references={"structure 0": Reference(10)})
    assert "none is used" in cautions(replace(design, cases=(*design.cases, referenced)))[0]
