"""From a folder of uploaded files to scans with their masks."""

import shutil
import tracemalloc

import numpy as np
import pytest
from pydicom.uid import RTStructureSetStorage

import silversmith as ss
from silversmith.contour.polygon import Polygon
from silversmith.errors import CancelledError
from silversmith.workspace.importing import Import, move_drawing
from silversmith.workspace.libraries import Libraries
from silversmith.workspace.outlines import add_polygons, load_shape
from silversmith.workspace.scans import Scans
from silversmith.workspace.studies.cases import reference_choices
from silversmith.workspace.uploads import Upload
from support.dicom import IDENTIFIERS, dataset, save, write_series

NOISE = np.random.default_rng(0).integers(0, 200, (4, 64, 64)).astype(np.uint8)
SQUARE = np.pad(np.ones((4, 32, 32), bool), [(0, 0), (16, 16), (16, 16)])
PLACED = {"spacing": {"z": 2, "y": 0.5, "x": 0.5}, "origin": [10, 20, 30]}
HEIGHTS = [0, 2, 4, 6]


@pytest.fixture
def upload(project):
    return Upload(project.workspace.scratch)


def put(upload, name, values, **geometry):
    return ss.write(ss.as_image(values, "zyx"[-values.ndim :], **geometry), upload.folder / name)


def run(project, upload, *answers, kind=None):
    job = Import(project, upload, kind)
    job.advance()
    for answer in answers:
        question = job.questions[0]
        assert all(job.preview(sources) for sources in question.choices.values())
        job.answer(question, answer, alike_too=True)
        job.advance()
    return job


def tree(project):
    """The names of the listed scans, each with those of its masks."""
    scans = Scans(project).all()
    roots = [scan for scan in scans if scan.image_id is None]
    return {root.name: [s.name for s in scans if s.image_id == root.id] for root in roots}


def test_masks_are_paired_by_name_and_never_by_order(project, upload):
    for case in ("001", "002", "010"):
        put(upload, f"imagesTr/lung_{case}_0000.png", NOISE[0])
    for case in ("002", "010", "011"):
        put(upload, f"labelsTr/lung_{case}.png", SQUARE[0])
    job = run(project, upload, "separate pictures")
    assert tree(project) == {
        "imagesTr/lung_001_0000": [],
        "imagesTr/lung_002_0000": ["lung_002"],
        "imagesTr/lung_010_0000": ["lung_010"],
    }
    assert [each.text for each in job.questions] == [
        "labelsTr/lung_011.png is a mask. Which scan was it drawn on?"
    ]


def test_a_later_mask_finds_its_scan_by_position_but_not_by_shape(project, upload):
    Scans(project).add("CT", ss.as_image(NOISE, "zyx", **PLACED))
    Scans(project).add("Cells", ss.as_image(NOISE[0], "yx"))
    put(upload, "tumour.nii.gz", SQUARE, **PLACED)
    put(upload, "drawn.png", SQUARE[0])
    [question] = run(project, upload).questions
    assert tree(project) == {"CT": ["tumour"], "Cells": []}
    assert list(question.choices) == ["on Cells", "on its own"]


def test_a_shifted_mask_is_resampled_only_on_request(project, upload):
    put(upload, "ct.nii", NOISE, **PLACED)
    put(upload, "ct_mask.nii", SQUARE, **PLACED | {"origin": [11.5, 20, 30]})
    job = run(project, upload)
    assert job.questions[0].text == "ct_mask.nii lies 1.5 mm from ct along x."
    job.answer(job.questions[0], "resampled onto ct")
    job.advance()
    mask = Scans(project).load(Scans(project).all(kind="mask")[0].id)
    assert np.array_equal(mask, np.roll(SQUARE, 3, axis=2))
    assert "Resampled" in mask.attrs["notes"][0]


def test_series_are_chosen_masks_wait_for_them_and_no_identifier_stays(project, upload, tmp_path):
    write_series(tmp_path / "study", NOISE, heights=HEIGHTS)
    write_series(
        tmp_path / "study", NOISE[:2], heights=[50, 55], prefix="S", SeriesInstanceUID="1.9"
    )
    shutil.make_archive(upload.folder / "study", "zip", tmp_path, "study")
    put(upload, "liver.nrrd", SQUARE, **PLACED)
    job = run(project, upload, f"CT series 1 {IDENTIFIERS['SeriesDescription']}, 4 files")
    assert tree(project) == {"study/CT series 1": ["liver"]}
    assert not job.questions
    files = [path for path in project.workspace.root.rglob("*") if path.is_file()]
    kept = b"".join(path.read_bytes() for path in files)
    assert not [value for value in IDENTIFIERS.values() if value.encode() in kept]


def test_a_series_may_span_folders_and_each_patient_is_a_scan(project, upload):
    for phase in (0, 1):
        write_series(upload.folder / f"p1/phase{phase}", NOISE, heights=HEIGHTS, TriggerTime=phase)
    write_series(upload.folder / "p2", NOISE, heights=HEIGHTS, SeriesInstanceUID="1.9")
    run(project, upload)
    assert {s.name: s.grid.shape for s in Scans(project).all()} == {
        "p1": (2, 4, 64, 64),
        "p2": (4, 64, 64),
    }


@pytest.mark.parametrize(
    ("answer", "shapes"),
    [
        ("the slices of one volume", [(4, 64, 64)]),
        ("separate pictures", [(64, 64)] * 4),
        (None, []),
    ],
)
def test_numbered_pictures_may_be_a_volume(project, upload, answer, shapes):
    for number, plane in enumerate(NOISE):
        put(upload, f"cryo/{number}.png", plane)
    run(project, upload, answer)
    assert [scan.grid.shape for scan in Scans(project).all()] == shapes
    assert not upload.folder.exists()


def test_nan_is_replaced_on_request_and_noted(project, upload):
    put(upload, "a.nii", np.where(SQUARE, NOISE, np.nan))
    run(project, upload, "replace them by 0")
    image = Scans(project).load(Scans(project).all()[0].id)
    assert np.array_equal(image, NOISE * SQUARE)
    assert "12,288 values" in image.attrs["notes"][0]


def test_a_probability_map_is_an_image_unless_it_is_added_as_a_mask(project, upload):
    put(upload, "a.nii", NOISE / 200)
    job = run(project, upload, kind="mask")
    job.answer_with(job.questions[0], 0.25)
    job.advance()
    assert np.array_equal(Scans(project).load(Scans(project).all()[0].id), NOISE >= 50)


def test_overlapping_segments_become_masks_and_bad_files_stop_no_others(project, upload):
    mask = ss.as_mask(SQUARE, "zyx", **PLACED)
    ss.write_segmentation({"a": mask, "b": mask}, upload.folder / "case/both.seg.nrrd")
    put(upload, "case/ct.mhd", NOISE, **PLACED)
    for name in ("case/empty.nii.gz", "case/notes.txt", "broken.zip"):
        (upload.folder / name).write_bytes(b"PK\3\4" * ("zip" in name))
    contours = dataset(NOISE[0], SOPClassUID=RTStructureSetStorage)
    del contours.PixelData
    save(contours, upload.folder / "case/RS")
    news = run(project, upload).take_news()
    assert tree(project) == {"case/ct": ["both: a", "both: b"]}
    assert [refusal.split()[0] for refusal in news.refusals] == ["broken.zip", "case/empty.nii.gz"]
    assert news.skipped == ["case/notes.txt", "case/RS (DICOM contours, plan or report)"]


def test_cancelling_keeps_what_was_added(project, upload):
    for name in "abc":
        put(upload, f"{name}.nii", NOISE)

    def stop_after_one(done, total):
        if done:
            raise CancelledError

    with pytest.raises(CancelledError):
        Import(project, upload).advance(stop_after_one)
    assert tree(project) == {"a": []}


def test_moving_a_mask_keeps_the_original_if_other_work_builds_on_it(project):
    scans = Scans(project)
    first, second = (scans.add(name, ss.as_image(NOISE, "zyx", **PLACED)) for name in "AB")
    mask = move_drawing(project, scans.add("m", ss.as_mask(SQUARE, "zyx", **PLACED)), first.id)
    assert tree(project) == {"A": ["m"], "B": []}
    libraries = Libraries(project)
    libraries.add_outline(libraries.create("Library").id, mask.id)
    move_drawing(project, mask, second.id)
    assert tree(project) == {"A": ["m"], "B": ["m"]}


def test_moving_an_outline_never_loses_its_polygon(project):
    scans = Scans(project)
    first, second = (scans.add(name, ss.as_image(NOISE[0], "yx")) for name in "AB")
    calibrated = scans.add("C", ss.as_image(NOISE[0], "yx", spacing={"y": 0.5, "x": 0.5}))
    polygon = Polygon([[[10.2, 10.4], [40.6, 12.1], [30.3, 50.7]]])
    moved = move_drawing(
        project, add_polygons(project, first.id, "m", {(0, 0): polygon}), second.id
    )
    assert tree(project) == {"A": [], "B": ["m"], "C": []}
    np.testing.assert_array_equal(load_shape(project, moved.id).contour.rings, polygon.rings)
    copy = move_drawing(project, moved, calibrated.id)
    assert tree(project) == {"A": [], "B": ["m"], "C": ["m"]}
    assert load_shape(project, copy.id).contour is None


def test_each_label_of_a_map_without_names_can_be_a_reference(project, upload):
    put(upload, "scan.nii.gz", NOISE, **PLACED)
    put(upload, "organs.nii.gz", SQUARE * np.uint8([1, 1, 7, 7])[:, None, None], **PLACED)
    run(project, upload)
    (offered,) = reference_choices(project).values()
    assert {reference.label: name for reference, name in offered.items()} == {
        1: "Label 1 (organs)",
        7: "Label 7 (organs)",
    }


def test_real_scans_arrive_with_their_masks_and_without_a_question(project, upload, shared):
    for name in ("images/ct", "images/microscopy", "raters/lidc_ct/LIDC-IDRI-0001"):
        shutil.copytree(shared / name, upload.folder / name, copy_function=shutil.copyfile)
    for path in upload.folder.rglob("*"):
        path.chmod(0o700)
    assert not run(project, upload).questions
    readers = [f"reader{number}" for number in (1, 2, 3, 4)]
    assert tree(project) == {
        "abdomen/dicom": ["example_seg_dicom"],
        "chest/CTChest4": ["Segmentation"],
        "microscopy/cell": [],
        "microscopy/dsb2018_nuclei": ["dsb2018_nuclei_labels"],
        "crop/image": readers,
        "LIDC-IDRI-0001/dicom": readers,
    }


@pytest.mark.parametrize("kind", ["big-endian", "with NaN", "mask"])
def test_an_import_holds_one_copy_of_an_image(project, upload, kind):
    values = np.resize(NOISE, (1000, 64, 64)).astype(">i2" if kind == "big-endian" else "f4")
    if kind == "with NaN":
        values[0] = np.nan
    elif kind == "mask":
        values = np.resize(SQUARE, (2000, 64, 64)).astype(np.uint8)
    np.save(upload.folder / "scan.npy", values)
    job = Import(project, upload)
    job.advance()
    tracemalloc.start()
    while job.questions:
        job.answer(job.questions[0], next(iter(job.questions[0].choices)))
        job.advance()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    [scan] = Scans(project).all()
    assert np.array_equal(Scans(project).load(scan.id), np.nan_to_num(values))
    assert values.nbytes < peak < 1.6 * values.nbytes
