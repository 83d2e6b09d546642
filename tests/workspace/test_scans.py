import io

import numpy as np
import pytest
import xarray as xr
from PIL import Image

from silversmith.errors import InputError
from silversmith.image import as_image, as_labels
from silversmith.workspace.errors import NotFoundError
from silversmith.workspace.projects import Projects, local_project
from silversmith.workspace.scans import Scans
from silversmith.workspace.workspace import Workspace


@pytest.fixture
def image():
    values = np.random.default_rng(0).normal(size=(4, 10, 20))
    return as_image(values, "zyx", spacing={"z": 2, "y": 1, "x": 0.25})


def test_a_scan_survives_a_restart(project, image):
    scan = Scans(project).add("Liver", image, details={"rater": "A"})
    with Workspace(project.workspace.root) as reopened:
        scans = Scans(local_project(reopened))
        assert scans.all() == [scan]
        assert scans.get(scan.id).details == {"rater": "A"}
        xr.testing.assert_identical(scans.load(scan.id), image.rename("Liver"))


def test_a_mask_is_put_on_the_grid_of_its_image(project, image):
    scans = Scans(project)
    mask = scans.add("Flipped", (image > 0)[:, ::-1], image_id=scans.add("Liver", image).id)
    assert mask.kind == "mask"
    np.testing.assert_array_equal(scans.load(mask.id), image > 0)


def test_a_mask_from_elsewhere_is_refused_by_name(project, image):
    scans = Scans(project)
    shifted = (image > 0).assign_coords(z=image.z + 3)
    with pytest.raises(InputError, match="Shifted lies 3 mm from Liver"):
        scans.add("Shifted", shifted, image_id=scans.add("Liver", image).id)


def test_lists_are_filtered(project, image):
    scans = Scans(project)
    liver = scans.add("Liver", image)
    lobes = scans.add("Lobes", (image > 0) * 3, kind="labels", image_id=liver.id)
    silver = scans.add("Silver", image, hidden=True)
    assert scans.all() == [liver, lobes]
    assert scans.all(kind="labels") == scans.all(image_id=liver.id) == [lobes]
    assert scans.all(hidden=True) == [silver]


def test_deleting_leaves_no_trace_on_the_disk(project, image):
    scans = Scans(project)
    scan = scans.add("Identifying name", image)
    scans.add("Identifying mask", image > 0, image_id=scan.id)
    scans.delete(scan.id)
    assert not [path for path in project.arrays.folder.rglob("*") if path.is_file()]
    for path in project.workspace.root.glob("*.sqlite*"):
        assert b"Identifying" not in path.read_bytes()


def test_deleting_spares_a_copy_in_another_project(project, image):
    other = Scans(Projects(project.workspace, project.user).create("Other"))
    copy = other.add("Copy", image)
    Scans(project).delete(Scans(project).add("Liver", image).id)
    np.testing.assert_array_equal(other.load(copy.id), image)


def test_no_method_reaches_another_projects_scan(project, image):
    scan = Scans(project).add("Liver", image)
    other = Scans(Projects(project.workspace, project.user).create("Other"))
    assert other.all() == other.all(image_id=scan.id) == []
    for action in (
        other.get,
        other.load,
        other.thumbnail,
        other.delete,
        lambda scan_id: other.rename(scan_id, "Mine"),
        lambda scan_id: other.add("Mask", image > 0, image_id=scan_id),
    ):
        with pytest.raises(NotFoundError, match="This scan was not found"):
            action(scan.id)


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("'; DROP TABLE scans; --", "'; DROP TABLE scans; --"),
        (" a\r\nb\udcff", "a  b"),
        ("007", "007"),
    ],
)
def test_names_stay_text_on_one_line(project, image, given, stored):
    assert Scans(project).add(given, image).name == stored


@pytest.mark.parametrize("name", ["", " \n", "x" * 256])
def test_unusable_names_are_refused(project, image, name):
    with pytest.raises(InputError, match="name"):
        Scans(project).add(name, image)


def test_the_thumbnail_has_the_true_aspect(project, image):
    scans = Scans(project)
    width, height = Image.open(io.BytesIO(scans.thumbnail(scans.add("Liver", image).id))).size
    assert height == pytest.approx(2 * width, abs=2)


def test_the_thumbnail_of_labels_shows_a_slice_that_has_some(project):
    values = np.zeros((2, 5, 8, 8), np.uint8)
    values[1, 0, 2:6, 2:6] = 1
    scans = Scans(project)
    scan = scans.add("Heart", as_labels(values, "tzyx"), kind="labels")
    assert np.ptp(Image.open(io.BytesIO(scans.thumbnail(scan.id))).convert("L")) > 50


@pytest.mark.parametrize(
    ("dims", "shape"), [("yxc", (5, 6, 3)), ("yxc", (5, 6, 2)), ("zx", (3, 4)), ("yx", (1, 3000))]
)
def test_flat_images_of_any_form_have_a_thumbnail(project, dims, shape):
    scans = Scans(project)
    assert scans.thumbnail(scans.add("Flat", as_image(np.ones(shape), dims)).id)[1:4] == b"PNG"
