import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage

import silversmith as ss
from silversmith import threads
from silversmith.segmentation import merging
from silversmith.segmentation.tree import WatershedTree

terraces = arrays(np.uint8, array_shapes(max_dims=4, max_side=5), elements=st.integers(0, 3))


def tree_of(values, **geometry):
    values = np.asarray(values)
    return ss.watershed(ss.as_image(values, "tzyx"[-values.ndim :], **geometry), floor=0)


def noise(*shape):
    return np.random.default_rng(len(shape)).random(shape, np.float32)


def same_partition(one, two):
    pairs = np.unique(np.stack([np.ravel(one), np.ravel(two)]), axis=1)
    return pairs.shape[1] == len(np.unique(one)) == len(np.unique(two))


def neighbors(shape):
    """Yield every ordered pair of face neighbours."""
    for here in np.ndindex(shape):
        for axis in range(len(shape)):
            if here[axis]:
                there = (*here[:axis], here[axis] - 1, *here[axis + 1 :])
                yield from [(here, there), (there, here)]


def merge_shallowest(values, basins):
    """Yield each merge's depth and the regions after it, as the paper describes them."""
    regions = basins.copy()
    pairs = list(neighbors(values.shape))
    while len(np.unique(regions)) > 1:
        minima = {region: values[regions == region].min() for region in np.unique(regions)}
        depth, ending, survivor = min(
            (max(values[a], values[b]) - minima[regions[a]], regions[a], regions[b])
            for a, b in pairs
            if regions[a] != regions[b]
        )
        regions[regions == ending] = survivor
        yield depth, regions.copy()


def test_a_plateau_drains_whole_to_its_lowest_neighbour():
    assert same_partition(tree_of([1, 2, 2, 2, 2, 2, 0]).basins, [0, 1, 1, 1, 1, 1, 1])


@pytest.mark.parametrize("shape", [(1,), (4, 5), (2, 3, 4, 5)])
def test_a_constant_image_is_one_basin(shape):
    tree = tree_of(np.full(shape, 3))
    assert (tree.basins == 1).all()
    assert [list(part) for part in tree.depth_scale()] == [[0], [1]]


@given(terraces)
def test_each_plateau_joins_the_basin_below_its_steepest_edge(values):
    basins = tree_of(values).labels
    minima = 0
    for level in np.unique(values):
        flats, count = ndimage.label(values == level)
        for flat in range(1, count + 1):
            assert len(np.unique(basins[flats == flat])) == 1
            around = ndimage.binary_dilation(flats == flat)
            foot = around & (values == values[around].min())
            assert basins[flats == flat][0] in basins[foot]
            minima += values[around].min() == level
    assert basins.max() == minima


@given(terraces, st.integers(2, 7))
def test_plateaus_drain_alike_on_any_number_of_threads(values, count):
    alone = tree_of(values).labels
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("silversmith.segmentation.basins._GRAIN", 1)
        patch.setattr(threads, "_count", count)
        np.testing.assert_array_equal(tree_of(values).labels, alone)


def test_descent_weighs_each_drop_by_the_spacing():
    values = [[5, 3], [1, 9]]
    assert same_partition(tree_of(values).basins, [[0, 1], [0, 0]])
    assert same_partition(tree_of(values, spacing={"y": 4, "x": 1}).basins, [[1, 1], [0, 0]])


@pytest.mark.parametrize("shape", [(40,), (12, 13), (5, 6, 5), (3, 3, 4, 4)])
def test_the_tree_is_the_papers_sequence_of_merges(shape, monkeypatch):
    monkeypatch.setattr(merging, "_CHUNK", 30)
    values = noise(*shape)
    tree = tree_of(values)
    merges = list(merge_shallowest(values, tree.labels))
    assert np.array_equal([depth for depth, _ in merges], np.sort(tree.saliency[2:]))
    for depth, expected in merges:
        regions = tree.cut(depth).values
        assert all(ndimage.label(regions == each)[1] == 1 for each in np.unique(regions))
        if len(shape) == 1:  # elsewhere one voxel can be the saddle to two regions
            assert same_partition(regions, expected)


@pytest.mark.parametrize("depth", [0.5, 20.5, 60.5])
def test_region_counts_equal_simpleitks(depth):
    values = np.round(noise(10, 30, 30) * 255) - 100
    peer = sitk.MorphologicalWatershed(sitk.GetImageFromArray(values), depth, False)
    tree = tree_of(values)
    assert tree.count(depth) == tree.cut(depth).max() == sitk.GetArrayFromImage(peer).max()


def test_the_floor_joins_faint_basins():
    edges = ss.as_image([0, 0.5, 0, 1000, 3], "x")
    assert ss.watershed(edges, floor=0).count(0) == 3
    assert ss.watershed(edges).count(0) == 2


@given(terraces, st.integers(0, 3))
def test_regions_planes_and_cuts_agree(values, depth):
    tree = tree_of(values)
    regions = tree.cut(depth).values
    ids = np.zeros(values.shape, int)
    for each in np.unique(regions):
        point = dict(zip(tree.grid.dims, np.argwhere(regions == each)[-1], strict=True))
        region = tree.region(point, depth)
        box, inside = tree.voxels(region)
        assert box == ndimage.find_objects(regions)[each - 1]
        assert (inside == (regions[box] == each)).all()
        ids[box][inside] = region.start
    plane = tree.plane({tree.grid.dims[0]: len(values) - 1})
    found = list(range(len(plane.ids)))
    for row, parent in enumerate(plane.parent):
        found[row] = found[parent] if plane.saliency[row] <= depth else row
    assert (plane.ids[found][plane.index] == ids[-1]).all()


@pytest.mark.parametrize("side", [1, 9, 200])
def test_the_depth_scale_runs_from_the_basins_to_one_region(side):
    tree = tree_of(noise(side, side))
    depths, counts = tree.depth_scale(50)
    assert min(45, tree.count(0)) <= len(depths) <= 50
    assert list(counts) == [tree.count(depth) for depth in depths]
    assert (counts[0], counts[-1]) == (tree.labels.max(), 1)


def test_the_depth_scale_spends_little_of_its_length_on_specks_in_one_region(shared):
    tree = ss.build_tree(ss.read_image(shared / "images/brain_tumour/brain1_image.nrrd"))
    largest = [np.bincount(tree.cut(d).values.ravel()).max() for d in tree.depth_scale(20)[0]]
    assert np.mean(np.array(largest) < 0.9 * tree.labels.size) > 0.6


def test_steps_reach_a_noticeably_larger_or_smaller_region_and_stop_at_the_ends():
    tree, point = tree_of(noise(40, 40)), {"y": 20, "x": 20}

    def size(depth):
        return tree.voxels(tree.region(point, depth))[1].sum()

    depth = 0.0
    while size(depth) < 1600:
        larger = tree.coarser(point, depth)
        assert size(larger) >= min(1.1 * size(depth), 1600)
        if size(larger) < 1600:
            assert size(depth) <= size(np.nextafter(np.float32(larger), 0)) < 1.1 * size(depth)
            assert size(tree.finer(point, larger)) < size(larger) / 1.1
        depth = larger
    assert size(tree.coarser(point, depth)) == 1600
    assert tree.finer(point, 0) == 0


def test_a_tree_works_from_memory_maps(tmp_path):
    tree = tree_of(noise(6, 20, 20))
    for name, array in tree.arrays().items():
        np.save(tmp_path / name, array)
    mapped = {path.stem: np.load(path, mmap_mode="r") for path in tmp_path.iterdir()}
    stored = WatershedTree(tree.grid, **mapped)
    assert stored.cut(0.1).equals(tree.cut(0.1))
    assert stored.voxels(stored.region_of(5, 0.1))[0] == tree.voxels(tree.region_of(5, 0.1))[0]
    assert np.array_equal(stored.plane({"x": 2}).ids, tree.plane({"x": 2}).ids)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: tree_of([1, np.nan]), "NaN"),
        (lambda: tree_of(np.zeros(70_000)), "region of interest"),
        (lambda: tree_of([1, 2]).cut(-1), "depth is -1"),
        (lambda: tree_of([1, 2]).region({"x": 2}, 0), "outside"),
        (lambda: tree_of([[1, 2], [3, 4]]).region({"x": 0}, 0), "each of y, x"),
        (lambda: ss.watershed(ss.as_image(noise(2, 2, 3), "yxc")), "edge_map"),
        (lambda: ss.build_tree(ss.as_image(noise(4, 4), "yx"), box={"x": (2, 9)}), "along x"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, cause):
    with pytest.raises(ss.InputError, match=cause):
        call()
