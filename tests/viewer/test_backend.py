import json

import numpy as np
import pytest

import silversmith as ss
from silversmith.errors import InputError
from silversmith.image import with_labelled
from silversmith.segmentation.editing.patch import Patch
from silversmith.workspace.errors import AccessError
from silversmith.workspace.scans import Scans
from silversmith.workspace.segmentations import Segmentations
from silversmith.workspace.trees import Trees
from silversmith_dashboard.editor.backend import EditorBackend
from silversmith_dashboard.editor.measures import Reference
from silversmith_dashboard.editor.tools import EVERYTHING, MANUAL
from silversmith_dashboard.pages.segment.exports import export
from support.editing import BRIGHT, DIM, blocks, filled

POINT = {"z": 8, "y": 16, "x": 20}


def opened(project, image, *, box=None, structures=("Tumour",), **options):
    scan = Scans(project).add("Jane Doe", image)
    settings = {"box": box}
    made = Segmentations(project).create(
        scan.id, "Jane's", structures=structures, tree_settings=settings
    )
    Trees(project).build(scan.id, settings)
    return EditorBackend(project, made.id, **options)


def send(backend, **edit):
    revision = backend.actions["state"]({})["revision"]
    return backend.actions["edit"]({"edit": edit, "revision": revision, "token": f"{revision}"})


def test_a_manual_editor_gives_away_no_regions_and_no_names(project):
    backend = opened(project, blocks(), box={"z": [2, 9]}, tools=MANUAL)
    state = backend.actions["state"]({})
    assert (state["tree"], state["reference"], state["crop"]) == (None, None, None)
    assert "Jane" not in json.dumps([state, backend.setup])
    layers = ["regions", "reference", "missed:Tumour", "preview"]
    assert not any(backend.actions["slice"]({"index": {"z": 8}, "layers": layers}).values())
    for tool in [*(EVERYTHING - MANUAL - {"undo", "redo"}), "mask", None, []]:
        with pytest.raises(AccessError):
            send(backend, tool=tool)
    with pytest.raises(AccessError):
        backend.actions["preview"]({"points": [POINT]})
    with pytest.raises(InputError, match="no regions"):
        backend.actions["step"]({"point": POINT, "depth": 0, "coarser": True})
    assert send(backend, tool="brush", points=[POINT], radius=2)["canUndo"]


def test_a_click_on_regions_that_have_been_replaced_is_refused(project):
    backend = opened(project, blocks())
    click = {"tool": "region", "points": [POINT], "depth": 0}
    with pytest.raises(InputError, match="computed anew"):
        send(backend, **click, tree=backend.regions.version + 1)
    assert send(backend, **click, tree=backend.regions.version)["revision"] == 1


@pytest.mark.parametrize("index", [{"z": 5}, {"y": 12}, {"x": 30}])
def test_a_slice_of_a_cropped_tree_cuts_as_the_whole_tree_does(project, index):
    noise = ss.as_image(np.random.default_rng(0).random((12, 30, 40)), "zyx")
    box = {"z": [2, 10], "y": [5, 25], "x": [8, 36]}
    backend = opened(project, noise, box=box)
    tile = backend.actions["slice"]({"index": index, "layers": ["regions"]})["regions"]
    assert [tile["top"], tile["left"]] == [ends[0] for dim, ends in box.items() if dim not in index]
    for depth in backend.regions.summary["depths"][::40]:
        roots = np.arange(len(tile["parent"]))
        for row, parent in enumerate(tile["parent"]):
            roots[row] = roots[parent] if tile["saliency"][row] <= np.float32(depth) else row
        whole = backend.regions.tree.cut(depth).isel({d: i - box[d][0] for d, i in index.items()})
        drawn = roots[tile["values"]]
        pairs = set(zip(drawn.flat, whole.values.flat, strict=True))
        assert len(pairs) == len(np.unique(drawn)) == len(np.unique(whole))


@pytest.mark.parametrize("drawn", [BRIGHT, DIM, np.s_[0:1, 0:9, 60:64], np.s_[5:6, 8:24, 12:30]])
@pytest.mark.parametrize("labelled", [None, [5, 12]])
def test_live_scores_equal_those_of_the_whole_masks(drawn, labelled):
    image = blocks(oblique=True)
    truth = image.copy(data=filled(BRIGHT))
    truth = with_labelled(truth, z=labelled) if labelled else truth
    expected = ss.compare(image.copy(data=filled(drawn)), truth)
    scores = Reference(truth).scores(Patch.of(filled(drawn)), {})
    assert scores["Dice"] == f"{expected.dice:.3f}"
    assert scores["HD95"] == (f"{expected.hd95:.3g} mm" if expected.status == "ok" else "–")


def test_what_the_reference_leaves_undrawn_is_no_error():
    values = np.stack([filled(BRIGHT), filled()])
    reference = Reference(ss.as_mask(values, "tzyx"))
    everything = np.ones(values.shape[2:], bool)
    assert reference.scores(Patch.of(values[::-1]), {"t": 1}) == {"Reference": "Only at time 1"}
    assert not reference.errors("excess", everything, {"t": 1, "z": 5}).any()
    assert reference.errors("excess", everything, {"t": 0, "z": 0}).all()
    partial = Reference(with_labelled(ss.as_mask(values[0], "zyx"), z=[5]))
    assert not partial.errors("excess", everything, {"z": 6}).any()
    assert partial.errors("excess", everything, {"z": 5}).any()


@pytest.mark.parametrize("dims", ["yx", "tyx", "tzyx"])
def test_every_kind_of_image_exports_and_no_file_overwrites_another(project, tmp_path, dims):
    spacing = dict.fromkeys(dims, 2.0)
    image = ss.as_image(np.zeros((2, 3, 8, 9)[-len(dims) :]), dims, spacing=spacing)
    backend = opened(project, image, structures=["a/b", "a:b"])
    for name, x in [("a/b", 2), ("a:b", 6)]:
        point = dict.fromkeys(dims, 1) | {"x": x}
        send(backend, tool="brush", structure=name, points=[point], radius=2.1)
    masks = list(Segmentations(project).masks(backend.segmentation.id).values())

    def files(suffix):
        (folder := tmp_path / suffix).mkdir()
        path = export(project, backend.segmentation.id, suffix, folder)
        return sorted(path.iterdir()) if path.is_dir() else [path]

    np.testing.assert_array_equal([ss.read_mask(p, like=image) for p in files(".nii.gz")], masks)
    # Slicer reads no time axis, so each time point that was drawn on has a file.
    (segments,) = files(".seg.nrrd")
    like, *drawn = (each.isel(t=1, missing_dims="ignore") for each in (image, *masks))
    np.testing.assert_array_equal(list(ss.read_segments(segments, like=like).values()), drawn)
    assert len(files(".png")) == 2 * np.prod(image.shape[:-2])
    assert len(files(".stl")) == 2
