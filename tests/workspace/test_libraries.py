import io
import json
import zipfile

import numpy as np
import pytest

import silversmith as ss
from silversmith.synthesis.options import Options
from silversmith.validity.result import Validity
from silversmith.workspace.errors import NotFoundError
from silversmith.workspace.jobs.worker import run_pending
from silversmith.workspace.libraries import Libraries, outline_ids
from silversmith.workspace.outlines import add_polygons, load_shape
from silversmith.workspace.projects import Projects
from silversmith.workspace.scans import Scans
from silversmith.workspace.silver_batches import SilverBatches
from silversmith.workspace.validity_checks import latest_check, start_check
from support.balls import noisy_ball

FRAME = ss.Polygon(
    [
        [(9.5, 9.5), (9.5, 39.5), (39.5, 39.5), (39.5, 9.5)],
        [(19.5, 19.5), (19.5, 24.5), (24.5, 24.5), (24.5, 19.5)],
    ]
)


def outlined(project, shape=(64, 64), seed=0):
    image, mask = noisy_ball(shape, seed=seed)
    scan = Scans(project).add("Scan", image)
    return scan, Scans(project).add("Mask", mask, image_id=scan.id)


def filled_library(project):
    scan, mask = outlined(project)
    library = Libraries(project).create("Tissue")
    Libraries(project).add_outline(library.id, mask.id, patch_count=2)
    return library, scan, mask


def test_picking_twice_adds_patches_but_no_second_sample(project):
    library, _, mask = filled_library(project)
    libraries = Libraries(project)
    libraries.add_outline(library.id, mask.id, patch_count=3)
    content = libraries.load(library.id)
    assert (len(content.interior), len(content.samples)) == (5, 1)
    assert outline_ids(libraries.entries(library.id)) == [mask.id]


def test_a_patch_of_another_size_leaves_the_library_as_it_was(project):
    library, scan, _ = filled_library(project)
    libraries, image = Libraries(project), Scans(project).load(scan.id)
    before, stored = libraries.load(library.id).fingerprint, project.arrays.listed()
    with pytest.raises(ss.InputError, match="use one size"):
        libraries.add(library.id, [ss.cut_patch(image, "interior", corner={}, size=64)])
    assert (libraries.load(library.id).fingerprint, project.arrays.listed()) == (before, stored)


def test_a_batch_gives_the_same_images_after_its_library_is_gone(project):
    library, _, mask = filled_library(project)
    batch = ss.Batch(
        Libraries(project).load(library.id),
        [load_shape(project, mask.id)],
        options=Options(model="fourier", w=1.5),
        placement=ss.Placement(shift=2),
        seed=7,
    )
    saved = SilverBatches(project).add("Batch", batch, count=3)
    Libraries(project).delete(library.id)
    assert SilverBatches(project).load(saved.id).draw(2).image.equals(batch.draw(2).image)


def test_an_archive_holds_each_image_with_its_recipe(project):
    library, _, mask = filled_library(project)
    content, batches = Libraries(project).load(library.id), SilverBatches(project)
    batch = ss.Batch(content, [load_shape(project, mask.id)])
    saved = batches.add("Batch", batch, count=2)
    batches.write_archive(saved.id)
    run_pending(project.workspace)
    archive = zipfile.ZipFile(io.BytesIO(project.arrays.read_bytes(batches.get(saved.id).archive)))
    recipes = sorted(name for name in archive.namelist() if name.endswith(".json"))
    again = ss.regenerate(json.loads(archive.read(recipes[-1])), content)
    assert again.image.equals(batch.draw(1).image)


def test_deleting_a_scan_removes_every_copy_of_its_pixels(project):
    library, scan, mask = filled_library(project)
    batch = ss.Batch(Libraries(project).load(library.id), [load_shape(project, mask.id)])
    SilverBatches(project).add("Batch", batch, count=2, sources=[scan.id])
    Scans(project).delete(scan.id)
    assert SilverBatches(project).all() == []
    assert project.arrays.listed() == set()


def test_another_project_reaches_neither_library_nor_batch(project):
    library, _, mask = filled_library(project)
    batch = ss.Batch(Libraries(project).load(library.id), [load_shape(project, mask.id)])
    saved = SilverBatches(project).add("Batch", batch, count=2)
    other = Projects(project.workspace, project.user).create("Other")
    own = Libraries(other).create("Own")
    for attempt in (
        lambda: Libraries(other).entries(library.id),
        lambda: Libraries(other).add(library.id, []),
        lambda: Libraries(other).add_outline(own.id, mask.id),
        lambda: SilverBatches(other).load(saved.id),
        lambda: SilverBatches(other).delete(saved.id),
    ):
        with pytest.raises(NotFoundError):
            attempt()


def test_a_drawn_outline_keeps_its_polygon_and_its_hole(project):
    scan, _ = outlined(project)
    shape = load_shape(project, add_polygons(project, scan.id, "Frame", {(0, 0): FRAME}).id)
    assert shape.mask.sum() == shape.contour.area == 30 * 30 - 5 * 5


def test_slices_without_a_polygon_count_as_not_drawn(project):
    scan, _ = outlined(project, (6, 64, 64))
    mask = load_shape(project, add_polygons(project, scan.id, "Frame", {(0, 4): FRAME}).id).mask
    assert np.flatnonzero(mask.labelled).tolist() == [4]
    assert mask[4].sum() == mask.sum() == 875


def test_the_validity_check_runs_on_the_outlines_of_a_library(project):
    library, _, _ = filled_library(project)
    with pytest.raises(ss.InputError, match="needs outlined scans"):
        start_check(project, Libraries(project).create("Empty").id, options=Options())
    Libraries(project).add_outline(library.id, outlined(project, seed=1)[1].id)
    start_check(project, library.id, options=Options())
    run_pending(project.workspace)
    validity = Validity.from_dict(latest_check(project, library.id).result)
    assert (validity.cases, validity.independent) == (2, True)
    assert validity.rho > 0.5
