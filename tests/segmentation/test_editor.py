import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import silversmith as ss
from silversmith.segmentation.editing.patch import Patch

SHAPE = (6, 12, 14)
SPACING = {"z": 2.0, "y": 1.0, "x": 0.75}
IMAGE = ss.as_image(np.random.default_rng(0).random(SHAPE), "zyx", spacing=SPACING)
TREE = ss.watershed(IMAGE)


def at(*index):
    return dict(zip("tzyx"[-len(index) :], index, strict=True))


class PlainEditor:
    """Keeps a whole copy of every state."""

    def __init__(self):
        self.states, self.now = [{"Structure 1": np.zeros(SHAPE, bool)}], 0

    def apply(self, edit):
        state = dict(self.states[self.now])
        tool, name = edit["tool"], edit.get("structure")
        if tool in ("undo", "redo"):
            self.now = int(np.clip(self.now + (tool == "redo") * 2 - 1, 0, len(self.states) - 1))
            return
        if tool == "add_structure":
            state[name] = np.zeros(SHAPE, bool)
        elif tool == "remove_structure":
            del state[name]
        else:
            before, state[name] = state[name], self.edited(state[name], edit)
            if (before == state[name]).all():
                return
        self.now += 1
        self.states[self.now :] = [state]

    def edited(self, mask, edit):
        if edit["tool"] == "clear":
            return np.zeros(SHAPE, bool)
        if edit["tool"] == "fill_holes":
            return np.array([ndimage.binary_fill_holes(plane) for plane in mask])
        if edit["tool"] == "keep_largest":
            labels, count = ndimage.label(mask)
            return labels == np.bincount(labels[mask]).argmax() if count else mask
        index = tuple(edit["points"][0].values())
        if edit["tool"] == "region":
            regions = TREE.cut(edit["depth"]).values
            chosen = regions == regions[index]
        else:
            offsets = (np.indices(SHAPE).T - index) * list(SPACING.values())
            chosen = edit["radius"] >= np.linalg.norm(offsets, axis=-1).T
        return mask & ~chosen if edit["erase"] else mask | chosen


POINTS = st.tuples(*(st.integers(0, size - 1) for size in SHAPE)).map(lambda index: [at(*index)])
NAMES = st.sampled_from(["Structure 1", "Structure 1", "Liver"])


def edits(tool, **details):
    return st.fixed_dictionaries({"tool": st.just(tool), "structure": NAMES, **details})


EDITS = st.one_of(
    edits("region", points=POINTS, depth=st.floats(0, 0.6), erase=st.booleans()),
    edits("brush", points=POINTS, radius=st.sampled_from([0.2, 2, 3.5]), erase=st.booleans()),
    edits("fill_holes", plane=st.just("yx")),
    *map(edits, ["keep_largest", "clear", "add_structure", "remove_structure"]),
    *map(edits, ["undo", "undo", "redo"]),
)


@given(st.lists(EDITS, min_size=20, max_size=50))
def test_any_edits_equal_their_replay_and_a_plain_editor(sequence):
    editor, plain = ss.Editor(TREE), PlainEditor()
    for edit in sequence:
        exists = edit["structure"] in editor.structures
        if edit["tool"] not in ("undo", "redo") and exists == (edit["tool"] == "add_structure"):
            with pytest.raises(ss.InputError):
                editor.apply(edit)
            continue
        editor.apply(edit)
        plain.apply(edit)
    replay = ss.Editor(editor.grid, log=json.loads(json.dumps(editor.log)))
    for each in (editor, replay):
        assert (each.can_undo, each.can_redo) == (plain.now > 0, plain.now < len(plain.states) - 1)
        assert list(each.masks) == list(plain.states[plain.now])
        for name, expected in plain.states[plain.now].items():
            assert (each.masks[name].values == expected).all()
            assert each.size(name) == pytest.approx(1.5 * expected.sum())


def test_a_mask_is_a_snapshot_on_the_images_grid():
    editor = ss.Editor(TREE)
    before = editor.mask
    editor.add(at(*np.array([2, 3, 4])), np.float32(0.2))
    assert editor.mask[2, 3, 4]
    assert not before.any()
    assert editor.mask.coords.to_dataset().identical(IMAGE.coords.to_dataset())
    json.dumps(editor.log)


def test_a_drag_through_regions_is_one_undo_step():
    editor = ss.Editor(TREE)
    editor.apply({"tool": "region", "points": [at(0, 0, 0), at(5, 11, 13)], "depth": 0})
    basins = TREE.basins.values
    assert (editor.mask.values == np.isin(basins, [basins[0, 0, 0], basins[5, 11, 13]])).all()
    editor.undo()
    assert not editor.mask.any()


def test_a_tree_of_a_region_of_interest_edits_the_whole_image():
    turn = [[0.8, -0.6, 0], [0.6, 0.8, 0], [0, 0, 1]]
    values = np.random.default_rng(1).random((3, *SHAPE))
    image = ss.as_image(values, "tzyx", spacing=SPACING, direction=turn, origin=(5, -7, 3))
    editor = ss.Editor(
        image, tree=ss.build_tree(image, box={"t": (1, 3), "x": (4, 9), "z": (2, 3)})
    )
    point = at(1, 2, 3, 5)
    assert editor.finer(point, 0) == 0 < editor.coarser(point, 0)
    editor.add(point, 1e9)
    assert editor.mask[1:3, 2, :, 4:9].all()
    assert editor.mask.sum() == 2 * 12 * 5
    editor.subtract(point, 1e9, at={"t": 2, "x": 5})
    editor.subtract(point, 1e9, at={"t": 0})
    assert not editor.mask[2, 2, :, 5].any()
    assert editor.mask.sum() == 2 * 12 * 5 - 12
    with pytest.raises(ss.InputError, match="outside the region of interest"):
        editor.add(at(1, 2, 3, 3), 0)
    with pytest.raises(ss.InputError, match="does not lie on the image"):
        editor.tree = TREE


def test_preparing_changes_nothing_and_commits_after_other_edits():
    editor = ss.Editor(TREE)
    entry = editor.prepare({"tool": "region", "points": [at(1, 1, 1)], "depth": 0.3})
    assert not editor.log
    assert not editor.mask.any()
    editor.brush([at(1, 1, 1)], 0.1)
    editor.commit(entry)
    assert (editor.mask.values == Patch.decode(entry["voxels"]).expanded(SHAPE)).all()
    editor.undo()
    assert editor.mask.sum() == 1


def test_structures_overlap_and_keep_their_voxels_through_renaming_and_removal():
    editor = ss.Editor(IMAGE, structures=["Liver", "Tumour"])
    editor.brush([at(3, 6, 7)], 4, structure="Liver")
    editor.brush([at(3, 6, 7)], 1, structure="Tumour")
    sizes = [editor.size(name) for name in editor.structures]
    assert editor.mask.sum() * 1.5 == pytest.approx(sizes[0])
    assert len({structure.color for structure in editor.structures.values()}) == 2
    editor.rename_structure("Liver", " Leber ", color="#AA0000")
    editor.remove_structure("Tumour")
    editor.undo()
    assert [editor.size(name) for name in ("Leber", "Tumour")] == sizes
    assert editor.structures["Leber"].color == "#aa0000"
    assert editor.locate("Tumour") == at(3, 6, 7)
    with pytest.raises(ss.InputError, match="Name one of 'Leber', 'Tumour'"):
        editor.clear()


def test_an_existing_mask_is_matched_to_the_grid():
    mask = IMAGE > 0.5
    editor = ss.Editor(IMAGE)
    editor.add_mask(mask[:, ::-1])
    assert (editor.mask.values == mask.values).all()


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"tool": "select"}, "tool is 'select'"),
        ([], "tool is None"),
        ({"tool": "region", "points": [at(0, 0, 0)]}, "takes points, depth"),
        ({"tool": "region", "points": [], "depth": 0}, "points are"),
        ({"tool": "region", "points": [at(9, 0, 0)], "depth": 0}, "lies outside"),
        ({"tool": "region", "points": [at(0, 0)], "depth": 0}, "each of z, y, x"),
        ({"tool": "region", "points": [at(0, 0, 0)], "depth": float("nan")}, "depth is nan"),
        ({"tool": "brush", "points": [at(0, 0, 0)], "radius": "3"}, "radius"),
        ({"tool": "brush", "points": [at(0, 0, 0)], "radius": 1, "plane": "tx"}, "plane"),
        ({"tool": "brush", "points": [at(0, 0, 0)], "radius": 1, "erase": "no"}, "erase"),
        ({"tool": "polygon", "points": [at(0, 0, 0), at(1, 0, 5), at(0, 5, 5)]}, "differ along z"),
        ({"tool": "polygon", "points": [at(0, 0, 0)]}, "3 or more"),
        ({"tool": "interpolate"}, "no empty slice"),
        ({"tool": "clear", "at": {"z": 6}}, "outside"),
        ({"tool": "clear", "structure": "Liver"}, "Name one of"),
        ({"tool": "level_set", "points": [at(0, 0, 0)]}, "no image"),
        ({"tool": "add_structure", "structure": "structure 1"}, "already"),
        ({"tool": "add_structure", "structure": " "}, "name is"),
        ({"tool": "rename_structure", "color": "red"}, "colour"),
    ],
)
def test_a_bad_edit_is_refused_and_not_logged(edit, cause):
    editor = ss.Editor(TREE)
    with pytest.raises(ss.InputError, match=cause):
        editor.apply(edit)
    assert not editor.log


def test_a_foreign_log_is_refused():
    editor = ss.Editor(TREE)
    editor.add(at(5, 11, 13), 0)
    with pytest.raises(ss.InputError, match="draws outside"):
        ss.Editor(IMAGE[:3], log=editor.log)
    with pytest.raises(ss.InputError, match="format 2"):
        ss.Editor(IMAGE, log=[{**editor.log[0], "format": 2}])
