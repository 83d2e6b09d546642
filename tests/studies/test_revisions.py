from dataclasses import replace

import pytest

from silversmith.errors import InputError
from silversmith.studies.design import Design, Reference, Structure
from silversmith.studies.revisions import describe_ambiguous, put, with_images, with_references
from support.studies import design_of

MASKS = {
    0: {Reference(10): "Liver_GT.nii", Reference(11): "liver, rater 1"},
    1: {Reference(12, 3): "liver_gt (labels)"},
}


def references(design):
    return [case.references for case in design.cases]


def test_references_are_matched_by_name_and_follow_their_structure():
    design = with_references(design_of(cases=3), "structure 0", " liver_gt", MASKS)
    renamed = put(design, "structures", "structure 0", Structure("Liver"))
    assert references(renamed) == [{"Liver": Reference(10)}, {"Liver": Reference(12, 3)}, {}]
    assert references(put(renamed, "structures", "Liver", None)) == [{}, {}, {}]


@pytest.mark.parametrize(("words", "message"), [("liver", "several"), ("spleen", "No case")])
def test_a_reference_is_never_guessed(words, message):
    with pytest.raises(InputError, match=message):
        with_references(design_of(cases=1), "structure 0", words, MASKS)


def test_an_ambiguous_case_is_named_and_the_others_are_matched():
    design = design_of(cases=3)
    masks = MASKS | {2: {Reference(13): "liver tumour", Reference(14): "Liver"}}
    assert references(with_references(design, "structure 0", "liver", masks)) == [
        {},
        {"structure 0": Reference(12, 3)},
        {"structure 0": Reference(14)},
    ]
    caveat = describe_ambiguous(design, "structure 0", "liver", masks)
    assert f"for {design.cases[0].name}, where several masks match, such as Liver_GT.nii" in caveat
    assert describe_ambiguous(design, "structure 0", "gt", masks) == ""


def test_a_part_keeps_its_place_and_a_missing_one_is_not_revived():
    design = design_of()
    changed = put(design, "arms", "Hand", replace(design.arms[0], name="Pen"))
    assert [arm.name for arm in changed.arms] == ["Pen", "Tree"]
    with pytest.raises(InputError, match="no longer"):
        put(changed, "arms", "Hand", design.arms[0])


def test_a_case_for_one_structure_follows_it_and_takes_no_other_reference():
    design = with_images(design_of(cases=1, structures=2), [("B", 1)], structure="structure 1")
    assert references(with_references(design, "structure 0", "gt", MASKS))[1] == {}
    renamed = put(design, "structures", "structure 1", Structure("Liver"))
    assert [case.structures for case in renamed.cases] == [None, ("Liver",)]
    assert put(renamed, "structures", "Liver", None).cases[1].structures == ()


def test_images_of_one_name_become_distinct_cases():
    design = with_images(Design(), [("ct", 1), ("CT", 2), ("ct", 1), ("ct", 3)])
    assert [case.name for case in design.cases] == ["ct", "CT (2)", "ct (3)"]
