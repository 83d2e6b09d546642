"""The editor's tools, worked with a real pointer and judged by the voxels that are downloaded."""

import re
from urllib.request import urlopen

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy import ndimage

import silversmith as ss
from silversmith.grid import Grid
from silversmith.workspace.scans import Scans
from support.editing import APART, BRIGHT, DIM, SHAPE, EditorPage, blocks, filled, saved
from support.waiting import eventually


def core(box):
    """A block's voxels less its skin, which the watershed may give to either side."""
    return ndimage.binary_erosion(filled(box), np.ones((3, 3, 3)))


def holds(mask, *boxes):
    wanted = filled(*boxes)
    surroundings = ndimage.binary_dilation(wanted, np.ones((3, 3, 3)))
    return all(mask[core(box)].all() for box in boxes) and not (mask & ~surroundings).any()


def at(normal, index, rows, columns):
    """The box of some rows and columns in one slice."""
    box = [rows, columns]
    box.insert("zyx".index(normal), index)
    return tuple(box)


def turn_and_zoom(surface):
    expect(surface).to_have_attribute("data-triangles", re.compile("^[1-9]"))
    mouse = surface.page.mouse

    def picture():
        url = surface.locator("canvas").evaluate("(canvas) => canvas.toDataURL()")
        red, _, blue = np.asarray(Image.open(urlopen(url)).convert("RGB"), int).transpose(2, 0, 1)
        return red > blue + 30

    home = picture()
    assert 0.02 < home.mean() < 0.5
    surface.hover()
    mouse.wheel(0, -100)
    eventually(lambda: picture().sum() > 1.2 * home.sum())
    zoomed = picture()
    surface.drag_to(surface, source_position={"x": 50, "y": 50})
    eventually(lambda: (picture() != zoomed).mean() > 0.01)
    surface.dblclick()
    eventually(lambda: np.array_equal(picture(), home))


def test_clicking_through_the_hierarchy(tab, project, tmp_path):
    image = blocks(oblique=True)
    scan = Scans(project).add("Blocks", image)
    Scans(project).add("Truth", image.copy(data=filled(BRIGHT)), image_id=scan.id)
    editor = EditorPage(tab)
    page, regions, main = editor.page, editor.pane(0), editor.pane(1)
    depth, readout = page.get_by_label("Depth", exact=True), page.locator(".options output")
    depth.fill("0")
    expect(readout).to_contain_text("4 regions")
    colours = [regions.color(voxel) for voxel in [(16, 20), (16, 37)]]
    assert colours[0] != colours[1]

    main.click((16, 20))
    first = editor.exported(tmp_path, image)
    assert holds(first, BRIGHT)
    turn_and_zoom(page.locator(".surface"))
    tab.choose("Compare with", "Truth")
    result = ss.compare(image.copy(data=first), image.copy(data=filled(BRIGHT)))
    expect(editor.figure("Dice")).to_have_text(f"{result.dice:.3f}")
    expect(editor.figure("HD95")).to_have_text(f"{result.hd95:.3g} mm")
    expect(editor.figure("Volume")).to_have_text(f"{result.volume / 1000:.3g} mL")

    regions.drag((16, 37), (16, 55))
    editor.settle()
    assert holds(~saved(project, scan), APART)
    editor.key("Control+z")
    editor.key("q")
    page.get_by_label("How far a region is taken").select_option("This slice only")
    regions.drag((20, 35), (20, 60), (45, 60), (45, 35))
    editor.settle()
    added = saved(project, scan) & ~first
    assert added[10].sum() == added.sum() == pytest.approx(filled(APART)[10].sum(), rel=0.3)
    assert added[10, 37, 48]
    page.get_by_label("How far a region is taken").select_option("All slices")
    editor.key("Control+z", "q")
    regions.click((16, 37), (37, 48))
    regions.click((16, 20), key="Control")
    assert holds(editor.exported(tmp_path, image), DIM, APART)
    editor.key("d")
    editor.until("desk.scene.panes[1].frame.tiles.has('missed:Structure 1')")
    (red, _, blue), (excess_red, _, excess_blue) = main.color((16, 20)), main.color((16, 37))
    assert blue > red
    assert excess_red > excess_blue

    before = saved(project, scan)
    main.wheel((16, 37), 1, key="Shift")
    expect(readout).to_contain_text("2 regions")
    np.testing.assert_array_equal(saved(project, scan), before)
    editor.key("z", "z", "z", "z", "y")
    main.click((16, 37))
    assert holds(editor.exported(tmp_path, image), BRIGHT, DIM)
    main.hover((16, 37))
    editor.key("[")
    expect(readout).to_contain_text("3 regions")

    editor.key("c")
    main.drag((28, 34), (45, 60))
    page.get_by_label("First z").fill("2")
    tab.click("Find regions here")
    editor.until("desk.scene.panes[0].frame.tiles.get('regions').top === 28")
    editor.key("w")
    depth.fill("0")
    expect(readout).to_contain_text("2 regions")
    main.click((5, 5), (37, 48))
    assert holds(editor.exported(tmp_path, image), BRIGHT, DIM, APART)


@pytest.mark.parametrize("oblique", [False, True])
def test_manual_tools_in_each_plane(tab, project, tmp_path, oblique):
    image = blocks(oblique=oblique)
    scan = Scans(project).add("Blocks", image)
    editor = EditorPage(tab)
    editor.layout("One large view")
    steps = np.array([2.5, 1.0, 0.75])
    places = np.moveaxis(np.indices(SHAPE), 0, -1) * steps

    def near(start, stop, radius):
        start, way = start * steps, (np.array(stop) - start) * steps
        along = ((places - start) @ way / (way @ way or 1)).clip(0, 1)
        return np.linalg.norm(places - start - along[..., None] * way, axis=-1) <= radius

    for normal in "zyx":
        editor.page.get_by_label("Plane").select_option(normal)
        pane = editor.pane()
        pane.go_to(**{normal: 5})
        whole_slice = filled(at(normal, 5, slice(None), slice(None)))

        editor.key("b")
        editor.page.get_by_label("Diameter in mm").fill("5.2")
        editor.page.get_by_label("Brush shape").select_option("disc")
        pane.drag((4, 6), (4, 16), (4, 30))
        editor.key("e")
        pane.click((4, 16))
        ends = [at(normal, 5, 4, column) for column in (6, 16, 30)]
        expected = whole_slice & near(ends[0], ends[2], 2.6) & ~near(ends[1], ends[1], 2.6)
        editor.key("p")
        pane.click((8.5, 4.5), (8.5, 20.5), (15.5, 20.5), (15.5, 4.5))
        editor.key("Enter", "f")
        pane.drag((10.5, 8.5), (10.5, 12.5), (13.5, 12.5), (13.5, 8.5), key="Alt")
        square, hole = at(normal, 5, slice(9, 16), slice(5, 21)), at(normal, 5, *np.s_[11:14, 9:13])
        expected |= filled(square) & ~filled(hole)
        np.testing.assert_array_equal(editor.exported(tmp_path, image), expected)

        editor.key("Shift+H", "k")
        editor.settle()
        np.testing.assert_array_equal(saved(project, scan), filled(square))
        pane.go_to(**{normal: 9})
        editor.key("p")
        pane.click((8.5, 4.5), (8.5, 20.5), (15.5, 20.5), (15.5, 4.5), (8.5, 4.5))
        tab.click("Interpolate")
        editor.settle()
        prism = at(normal, slice(5, 10), slice(9, 16), slice(5, 21))
        np.testing.assert_array_equal(saved(project, scan), filled(prism))

        editor.key("e")
        editor.page.get_by_label("Diameter in mm").fill("1")
        pane.go_to(**{normal: 7})
        pane.click((12, 12))
        editor.settle()
        assert saved(project, scan).sum() == filled(prism).sum() - 1
        tab.click("Fill holes")
        editor.settle()
        np.testing.assert_array_equal(saved(project, scan), filled(prism))

        tab.click("Clear")
        editor.page.get_by_label("Diameter in mm").fill("5.2")
        editor.key("b")
        editor.page.get_by_label("Brush shape").select_option("ball")
        pane.click((10, 30))
        editor.settle()
        centre = at(normal, 7, 10, 30)
        np.testing.assert_array_equal(saved(project, scan), near(centre, centre, 2.6))
        editor.key("z")

    editor.layout("Three planes and 3D")
    editor.key("f")
    drawn_in, crossed = editor.pane(1), editor.pane(0)
    for z in (5, 9):
        drawn_in.go_to(z=z)
        drawn_in.drag((8.5, 4.5), (8.5, 20.5), (15.5, 20.5), (15.5, 4.5))
    crossed.hover((5, 5))
    tab.click("Interpolate")
    editor.settle()
    np.testing.assert_array_equal(saved(project, scan), filled(np.s_[5:10, 9:16, 5:21]))


def test_structures_level_set_and_files(tab, project, tmp_path):
    image = blocks(oblique=True)
    scan = Scans(project).add("Blocks", image)
    editor = EditorPage(tab)
    page, pane = editor.page, editor.pane(1)
    with editor.edits_held():
        editor.key("b", "F2")
        page.keyboard.type("Liver <b>")
        pane.click((40, 5))
    editor.settle()
    assert saved(project, scan, "Liver <b>")[10, 40, 5]
    editor.key("z")
    page.get_by_label("Colour of Liver <b>").fill("#ff0000")
    with editor.edits_held():
        editor.key("n")
        pane.click((40, 5))
    editor.settle()
    assert saved(project, scan, "Structure 2")[10, 40, 5]
    editor.key("z", "1", "l")
    editor.settle()
    pane.click((16, 20))
    accept = page.get_by_role("button", name="Accept")
    expect(accept).to_be_enabled()
    assert not saved(project, scan, "Liver <b>").any()
    page.get_by_label("Lowest intensity").fill("700")
    page.get_by_label("Highest intensity").fill("1100")
    page.keyboard.press("Tab")
    editor.until("desk.preview?.lower === 700 && desk.preview.upper === 1100")
    accept.click()
    editor.key("2", "w")
    page.get_by_label("Depth", exact=True).fill("0")
    pane.click((37, 48))

    [slicer_file] = editor.download("3D Slicer", tmp_path)
    segments = ss.read_segments(slicer_file)
    assert list(segments) == ["Liver <b>", "Structure 2"]
    grown = ss.Editor(image)
    grown.level_set([{"z": 10, "y": 16, "x": 20}], lower=700, upper=1100)
    assert grown.mask[DIM].mean() > 0.5
    np.testing.assert_array_equal(segments["Liver <b>"], grown.mask)
    assert holds(segments["Structure 2"].values, APART)
    assert b"Segment0_Color:=1 0 0" in slicer_file.read_bytes()
    pictures = {path.name: path for path in editor.download("Pictures", tmp_path)}
    picture = ss.read_mask(pictures["Structure 2_z0010.png"])
    np.testing.assert_array_equal(picture, segments["Structure 2"][10])
    stl = sorted(editor.download("Surfaces", tmp_path))[1].read_bytes()
    corners = np.frombuffer(stl, "3f4, (3,3)f4, u2", offset=84)["f1"].astype(float)
    volume = np.linalg.det(corners).sum() / 6
    grid, voxels = Grid.of(image), np.argwhere(segments["Structure 2"].values)
    assert volume == pytest.approx(len(voxels) * grid.voxel_size, rel=0.05)
    centre = grid.origin + voxels.mean(axis=0) @ grid.basis
    assert corners.mean(axis=(0, 1)) == pytest.approx(centre, abs=1)

    tab.click("Save as masks")
    tab.expect_notice("Saved for Patches and Consensus")
    masks = Scans(project).all(kind="mask", image_id=scan.id)
    for mask, segment in zip(masks, segments.values(), strict=True):
        np.testing.assert_array_equal(Scans(project).load(mask.id), segment)
    tab.choose("Compare with", masks[1].name)
    expect(editor.figure("Dice")).to_have_text("1.000")
    tab.click("Remove Structure 2")
    expect(page.locator(".structure")).to_have_count(1)
    editor.key("z")
    expect(page.locator(".structure")).to_have_count(2)
    assert tab.unnamed_controls() == []
    editor.key("?")
    expect(page.get_by_role("dialog", name="Shortcuts")).to_contain_text("Undo")
