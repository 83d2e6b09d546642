"""Nothing that the editor shows as saved is lost or overwritten; other kinds of image work too."""

import numpy as np
from playwright.sync_api import expect

import silversmith as ss
from silversmith.workspace.projects import local_project
from silversmith.workspace.scans import Scans
from silversmith.workspace.segmentations import Segmentations
from support.editing import APART, BRIGHT, EditorPage, blocks, filled, saved
from support.server import Server
from support.waiting import eventually


def square(pane, top, left):
    """Draw 4 x 4 pixels with the freehand tool."""
    corners = [(-0.5, -0.5), (-0.5, 3.5), (3.5, 3.5), (3.5, -0.5)]
    pane.drag(*((top + down, left + across) for down, across in corners))


def squares(*corners):
    return filled(*(np.s_[10, top : top + 4, left : left + 4] for top, left in corners))


def test_two_tabs_and_a_reload(tab, open_tab, server, profile, project):
    scan = Scans(project).add("Blocks", blocks())
    first, second = EditorPage(tab), EditorPage(open_tab(server, project, profile))
    # A tab in the background draws one frame a second, and each action waits for two.
    for editor in (second, first):
        editor.page.bring_to_front()
        editor.key("f")
        editor.pane(1).hover((1, 1))
    first.until("desk.state.revision === 0")
    second.root.evaluate("({ desk }) => desk.reload()")
    second.page.route("**/state", lambda route: None)  # It has not yet heard of the other's edit.
    square(first.pane(1), 2, 2)
    first.settle()
    second.page.bring_to_front()
    second.key("Shift+H")
    expect(second.page.locator(".message")).to_contain_text("changed in another tab")
    second.page.unroute_all(behavior="ignoreErrors")
    second.tab.reload()
    second.until("desk.state.revision === 1")
    square(second.pane(1), 2, 12)
    second.settle()
    second.page.close()
    first.page.mouse.move(5, 5)
    first.pane(1).hover((1, 1))
    first.until("desk.state.revision === 2")
    np.testing.assert_array_equal(saved(project, scan), squares((2, 2), (2, 12)))

    first.pane(1).go_to(z=3)
    tab.reload()
    first.pane(1).expect_index(z=3)
    first.until("desk.state.revision === 2")
    first.key("z")
    first.settle()
    np.testing.assert_array_equal(saved(project, scan), squares((2, 2)))

    first.menu("More", "New segmentation")
    tab.answer("Second opinion")
    first.until("desk.state.revision === 0")
    tab.choose("Segmentation", "Segmentation 1")
    first.until("desk.state.revision === 3")
    first.menu("More", "Rename")
    tab.answer("First opinion")
    expect(tab.page.get_by_role("combobox", name="Segmentation")).to_contain_text("First opinion")
    first.menu("More", "Delete")
    tab.answer()
    first.until("desk.state.revision === 0")
    assert [each.name for each in Segmentations(project).all(scan.id)] == ["Second opinion"]


def test_an_answer_that_an_edit_overtook_does_not_stop_later_news(tab, project):
    image = blocks()
    scan = Scans(project).add("Blocks", image)
    Scans(project).add("Truth", image.copy(data=squares((2, 2))), image_id=scan.id)
    editor, late = EditorPage(tab), []
    editor.key("f")
    tab.page.route("**/state", lambda route: late.append((route, route.fetch())), times=1)
    editor.pane(1).hover((1, 1))
    eventually(lambda: tab.page.evaluate("true") and late)
    square(editor.pane(1), 2, 2)
    editor.until("desk.state.revision === 1")
    [(route, response)] = late
    route.fulfill(response=response)
    tab.choose("Compare with", "Truth")
    expect(editor.figure("Dice")).to_have_text("1.000")


def test_a_dropped_connection_and_a_killed_server(open_tab, tmp_path):
    with Server(tmp_path / "workspace") as server:
        project = local_project(server.workspace)
        scan = Scans(project).add("Blocks", blocks())
        tab = open_tab(server, project)
        tab.page.context.request.get(server.link, max_redirects=0)
        editor = EditorPage(tab)
        page, status = editor.page, editor.root.locator(".saved")
        editor.key("f")

        # The edit arrives, and its answer does not.
        page.route("**/edit", lambda route: (route.fetch(), route.abort()), times=1)
        square(editor.pane(1), 2, 2)
        editor.until("desk.state.revision === 1")
        editor.settle()

        page.route("**/edit", lambda route: route.abort())
        square(editor.pane(1), 2, 12)
        square(editor.pane(1), 2, 22)
        expect(status).to_have_text("Not saved: reconnecting…")
        server.kill()
        page.unroute_all(behavior="ignoreErrors")
        np.testing.assert_array_equal(saved(project, scan), squares((2, 2)))
        with page.expect_event("load", timeout=0):
            server.start()
        editor.until("desk.state.revision === 3")
        np.testing.assert_array_equal(saved(project, scan), squares((2, 2), (2, 12), (2, 22)))


def test_colour_time_and_a_volume_that_takes_a_job(tab, project, tmp_path):
    scans = Scans(project)
    colours = np.zeros((48, 64, 3), np.uint8)
    colours[:], colours[BRIGHT[1:]] = (120, 60, 60), (60, 120, 60)
    picture = scans.add("Picture", ss.as_image(colours, "yxc"))
    phases = np.stack([blocks().values] * 3)
    series = scans.add("Series", ss.as_image(phases, "tzyx", spacing={"z": 2, "y": 1, "x": 1}))
    scans.add(
        "Drawn",
        ss.as_mask(np.stack([filled(), filled(APART), filled()]), "tzyx"),
        image_id=series.id,
    )
    large = scans.add("Large", ss.as_image(np.tile(blocks().values, (2, 6, 5)), "zyx"))

    editor = EditorPage(tab, scan=picture.id)
    expect(tab.page.get_by_role("combobox", name="Preset")).to_contain_text("Colour images")
    tab.page.get_by_label("Depth", exact=True).fill("0")
    editor.pane().click((16, 20))
    [file] = editor.download("Pictures", tmp_path)
    mask = ss.read_mask(file).values
    assert mask[9:23, 11:29].all()
    assert mask.sum() == mask[7:25, 9:31].sum()
    expect(editor.figure("Area")).to_have_text(f"{mask.sum()} px")
    version = editor.root.evaluate("({ desk }) => desk.state.tree.version")
    tab.choose("Preset", "Grey images")
    editor.until(f"desk.state.tree.version !== {version}")
    np.testing.assert_array_equal(saved(project, picture), mask)

    tab.choose("Scan", "Series")
    editor.pane(1).expect_index(t=0, z=10)
    editor.until("desk.structure")
    editor.key("ArrowRight", "f")
    editor.pane(1).expect_index(t=1, z=10)
    square(editor.pane(1), 2, 2)
    expect(editor.figure("Volume")).to_have_text("0.032 mL")
    np.testing.assert_array_equal(saved(project, series), [filled(), squares((2, 2)), filled()])
    [file] = editor.download("3D Slicer", tmp_path)
    assert file.name == "Series_t0001.seg.nrrd"
    np.testing.assert_array_equal(ss.read_mask(file), squares((2, 2)))
    tab.choose("Compare with", "Drawn")
    editor.menu("More", "Copy the reference")
    tab.answer("Copy")
    tab.page.get_by_label("Name of Copy").click()
    expect(editor.figure("Dice")).to_have_text("1.000")
    editor.key("ArrowRight")
    expect(editor.figure("Reference")).to_have_text("Only at time 2")

    tab.choose("Scan", "Large")
    editor.pane(1).expect_index(z=20)
    editor.until("desk.state.tree")
    editor.key("w")
    tab.page.get_by_label("Depth", exact=True).fill("0")
    editor.pane(1).go_to(z=10)
    editor.pane(1).click((37, 48))
    editor.settle()
    assert saved(project, large)[APART].mean() > 0.5
    tab.choose("Preset", "Colour images")
    expect(tab.page.get_by_role("button", name="Find regions", exact=True)).to_be_visible()

    tab.page.get_by_label("Depth", exact=True).fill("1")
    editor.pane(1).hover((5, 5))
    tab.click("Run on a batch")
    expect(tab.page.get_by_role("button", name="Use the editor's depth")).to_be_visible()
    tab.click("Edit a scan")
    editor.pane(1).expect_index(z=10)
    editor.until("desk.state.revision === 1")
