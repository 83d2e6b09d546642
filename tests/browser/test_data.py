"""The Data page, from dropped files to downloads."""

import re
import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect

import silversmith as ss
from silversmith.workspace.importing import add_drawing
from silversmith.workspace.scans import Scans
from support.dicom import write_series
from support.panes import Pane
from support.waiting import eventually

_AFTER_THE_LIST = re.compile(r"/uploads/.+/[1-9]\d*$")


def drop(page, *paths):
    """Drag files or folders onto the middle of the page, as from a file manager."""
    expect(page.get_by_role("button", name="Choose files")).to_be_visible()
    devtools = page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 680, "y": 400, "data": data})


def uploads(project):
    """The folders of the uploads that the server holds, also for pages of other tests."""
    return set(project.workspace.scratch.glob("upload-*"))


def listed(page):
    return page.get_by_role("list", name="Scans")


@pytest.fixture
def noise():
    return np.random.default_rng(0).integers(0, 250, (4, 32, 32)).astype(np.uint8)


def test_dicom_folder_with_its_mask_is_added_shown_exported_and_deleted(
    tab, project, tmp_path, noise
):
    write_series(tmp_path / "case/ct", noise, heights=[0, 2, 4, 6])
    ct = ss.read_image(tmp_path / "case/ct")
    labels = ct.copy(data=np.zeros(ct.shape, np.uint8))
    labels[3, 4:12, 4:12], labels[3, 20:24, 20:24] = 1, 2
    ss.write(
        labels.assign_attrs(names={1: "<b>liver</b>", 2: "cyst"}), tmp_path / "case/organs.seg.nrrd"
    )
    (tmp_path / "case/report.txt").write_text("No findings.")
    page, scans, earlier = tab.open("data"), Scans(project), uploads(project)
    expect(page.get_by_text("Add a scan to begin")).to_be_visible()

    for number in range(120):  # a browser lists a folder a hundred files at a time
        (tmp_path / f"case/ct/.{number}").touch()
    drop(page, tmp_path / "case")
    expect(listed(page)).to_contain_text("4 × 32 × 32, 1 label map")
    expect(page.get_by_text("2 × 0.5 × 0.5 mm")).to_be_visible()
    expect(page.get_by_text("left out: case/report.txt")).to_be_visible()
    expect(listed(page).locator("img").first).to_have_js_property("naturalWidth", 160)
    assert uploads(project) <= earlier

    listed(page).get_by_title("organs").click()
    Pane(page).expect_index(z=3)
    page.get_by_role("row", name="<b>liver</b>").get_by_role("button", name="To mask").click()
    expect(page.get_by_role("heading", name="<b>liver</b>")).to_be_visible()
    expect(page.get_by_text("32 mm³")).to_be_visible()
    assert tab.unnamed_controls() == []
    tab.click("Rename")
    tab.answer("Liver: left/right")
    expect(listed(page)).to_contain_text("Liver: left/right")
    expect(tab.reload().get_by_role("heading", name="Liver: left/right")).to_be_visible()

    listed(page).get_by_title("case/ct").click()
    expect(page.get_by_role("heading", name="case/ct")).to_be_visible()
    tab.choose("Format", "NRRD (.nrrd)")
    with zipfile.ZipFile(tab.download("With masks").path()) as archive:
        archive.extractall(tmp_path / "out")
    assert np.array_equal(ss.read_image(tmp_path / "out/case_ct.nrrd"), noise)
    assert ss.read_mask(tmp_path / "out/Liver_ left_right.nrrd", like=ct).sum() == 64

    tab.click("Delete")
    expect(page.locator("#question")).to_contain_text("its 2 masks")
    tab.answer()
    expect(page.get_by_text("Add a scan to begin")).to_be_visible()
    assert scans.all() == []


def test_unclear_files_are_settled_by_a_click_and_bad_ones_are_named(tab, project, tmp_path, noise):
    ss.write(ss.as_image(noise[0], "yx"), tmp_path / "cells.png")
    on_white = np.full((32, 32), 255, np.uint8)
    on_white[8:16, 8:16] = 0
    raters = [ss.write(ss.as_image(on_white, "yx"), tmp_path / f"{n}.png") for n in ("ann", "bo")]
    whole = ss.write(ss.as_image(noise, "zyx"), tmp_path / "whole.nii").read_bytes()
    (tmp_path / "cut.nii").write_bytes(whole[:-100])
    page, scans = tab.open("data"), Scans(project)

    drop(page, tmp_path / "cells.png", tmp_path / "cut.nii", *raters)
    expect(page.get_by_text("cut.nii is cut short")).to_be_visible()
    expect(page.get_by_text("ann.png is light along its border")).to_be_visible()
    expect(page.get_by_text("Do the same for 1 more")).to_be_visible()
    page.get_by_role("img", name="The object is dark").click()
    expect(listed(page)).to_contain_text("2 masks")
    [image] = scans.all(kind="image")
    assert [scans.load(mask.id).sum() for mask in scans.all(image_id=image.id)] == [64, 64]
    Pane(page)

    drop(page, raters[0])  # on its own, an equal shape does not say which scan it belongs to
    page.get_by_role("img", name="The object is light").click()
    page.get_by_role("button", name="Choose: On its own").click()
    expect(page.get_by_text("960 pixels")).to_be_visible()
    tab.choose("Drawn on", "cells")
    expect(listed(page)).to_contain_text("3 masks")


def test_one_structure_of_every_label_map_becomes_a_mask_at_once(tab, project, noise):
    scans, labels = Scans(project), ss.as_labels(noise[0] // 100, "yx")
    for name in "abc":
        image = scans.add(name, ss.as_image(noise[0], "yx"))
        chosen = add_drawing(scans, "cells", labels, image.id)
    page = tab.open("data", scan=chosen.id)
    page.get_by_role("row", name="Label 2").get_by_role("button", name="To mask").click()
    expect(page.locator("#question")).to_contain_text("Label 2 from 2 other label maps")
    tab.answer()
    expect(listed(page).get_by_text("1 label map, 1 mask")).to_have_count(3)
    assert all(np.array_equal(scans.load(each.id), labels == 2) for each in scans.all(kind="mask"))

    listed(page).get_by_title("b", exact=True).click()
    expect(page.get_by_role("heading", name="b", exact=True)).to_be_visible()
    page.get_by_role("link", name="Fuse its masks").click()
    expect(page.get_by_role("combobox", name="Scan")).to_have_text("b")
    tab.ready()


def test_upload_passes_a_strict_proxy_and_can_be_cancelled(tab, project, tmp_path):
    values = np.random.default_rng(0).integers(0, 250, (10, 512, 512)).astype(np.uint8)
    path = ss.write(ss.as_image(values, "zyx"), tmp_path / "large.nii")
    page, held, earlier = tab.open("data"), [], uploads(project)
    page.route(_AFTER_THE_LIST, lambda route: held.append(route), times=1)
    page.locator("input[name=files]").set_input_files(path)
    eventually(lambda: page.evaluate("1") and held)
    expect(page.get_by_role("status").filter(has_text="large.nii: ")).to_be_visible()
    tab.click("Cancel")
    eventually(lambda: page.evaluate("1") and uploads(project) <= earlier)

    page.route(_AFTER_THE_LIST, lambda route: route.fulfill(status=413), times=1)
    page.locator("input[name=folder]").set_input_files(tmp_path)
    expect(listed(page)).to_contain_text("10 × 512 × 512")
    [scan] = Scans(project).all()
    assert np.array_equal(Scans(project).load(scan.id), values)


def test_only_the_pages_own_user_can_upload_to_it_or_see_its_thumbnails(lab, open_tab, noise):
    owner, colleague, stranger = lab.enrol(), lab.enrol(), lab.enrol()
    project = owner.projects.default()
    owner.projects.add_member(project.id, colleague.user.id)
    scan = Scans(project).add("CT", ss.as_image(noise, "zyx"))
    page, earlier = open_tab(lab, project, person=owner).open("data"), uploads(project)
    with page.expect_request(re.compile("/uploads/")) as sent:
        page.locator("input[name=files]").set_input_files(
            {"name": "a.txt", "mimeType": "", "buffer": b"x"}
        )
    expect(page.get_by_text("a.txt is not an image")).to_be_visible()

    def statuses(person):
        with lab.client(person) as client:
            thumbnail = client.get(f"api/{project.id}/thumbnails/{scan.id}")
            # Last, since the server hangs up on an upload that it refuses.
            upload = client.put(sent.value.url, content=b'[["../a", 1]]\n')
        return upload.status_code, thumbnail.status_code

    people = (None, stranger, colleague, owner)
    assert [statuses(person) for person in people] == [
        (401, 401),
        (403, 403),
        (404, 200),
        (400, 200),
    ]
    assert uploads(project) <= earlier
