import json

import numpy as np
from PIL import Image
from playwright.sync_api import expect

import silversmith as ss
from silversmith.workspace.libraries import Libraries
from silversmith.workspace.scans import Scans
from support.balls import noisy_ball
from support.panes import Pane


def library_in(project, number=0):
    return Libraries(project).load(Libraries(project).all()[number].id)


def test_every_way_of_adding_tissue(tab, project, tmp_path):
    image, _ = noisy_ball((5, 128, 128))
    scan = Scans(project).add("<b>Ball</b>", image)
    page = tab.open("patches")
    pane, cards = Pane(page), page.locator("article")

    pane.drag((56, 56), (64, 64), (71, 71))
    expect(cards.first).to_contain_text("Interior, 16 × 16")
    expect(cards.first).to_contain_text("<b>Ball</b> at z 2, y 56, x 56")
    assert np.array_equal(library_in(project).interior[0].pixels[..., 0], image[2, 56:72, 56:72])
    tab.click("Exterior")
    expect(page.get_by_text("Drag a square outside")).to_be_visible()
    pane.drag((4, 4), (8, 8), (11, 11))
    expect(cards.first).to_contain_text("Exterior, 8 × 8")

    tab.choose("Method", "Upload ready-made patches")
    expect(page.get_by_text("Drop patches here")).to_be_visible()
    for side in (9, 8):
        Image.fromarray(np.full((side, side), 60, np.uint8)).save(tmp_path / f"{side}.png")
        page.locator("input[name=files]").first.set_input_files(tmp_path / f"{side}.png")
        tab.expect_notice("9.png is 9 x 9 pixels, but the other exterior patches are 8 x 8")
    expect(cards.first).to_contain_text("Mean 60")
    cards.first.get_by_role("button", name="Remove").click()
    expect(cards).to_have_count(2)

    tab.choose("Method", "Draw an outline")
    expect(page.get_by_role("button", name="Save outline")).to_be_visible()
    pane.click((29.5, 29.5), (29.5, 97.5), (97.5, 97.5), (97.5, 29.5))
    page.keyboard.press("Enter")
    expect(page.get_by_text("New outline")).to_be_visible()
    hole = {"type": "Polygon", "coordinates": [[(34, 34), (40, 34), (40, 40), (34, 40)]]}
    (tmp_path / "hole.geojson").write_text(json.dumps(hole))
    page.locator("input[name=files]").first.set_input_files(tmp_path / "hole.geojson")
    expect(page.get_by_text("2 rings")).to_be_visible()
    tab.click("Save outline")
    tab.answer("Frame")
    expect(page.get_by_text("Outlined samples: 1")).to_be_visible()
    mask = Scans(project).load(Scans(project).all(image_id=scan.id)[0].id)
    assert mask[2].sum() == mask.sum() == 68 * 68 - 36

    tab.choose("Method", "Collect contour strips")
    strips = len(library_in(project).strips)
    tab.click("Collect strips")
    expect(page.get_by_text(f"Strips: {strips + 4}")).to_be_visible()

    exported = tmp_path / "Copy.sslib"
    tab.download("Export").save_as(exported)
    assert ss.load_library(exported).fingerprint == library_in(project).fingerprint
    page.locator("input[name=files]").last.set_input_files(exported)
    expect(page.get_by_role("combobox", name="Library")).to_have_text("Copy")
    tab.reload()
    expect(cards).to_have_count(len(library_in(project, 1).items))
    assert library_in(project, 1).fingerprint == library_in(project).fingerprint


def test_outlined_scans_of_one_kind_are_added_together(tab, project):
    scans = Scans(project)
    for name, shape, masks in [
        ("First", (96, 96), ["Cell"]),
        ("Its only mask", (64, 64), ["Outline"]),
        ("Same name", (96, 96), ["Nucleus", "Cell"]),
        ("Ambiguous", (96, 96), ["Left", "Right"]),
        ("A volume", (24, 48, 48), ["Cell"]),
    ]:
        image, mask = noisy_ball(shape)
        image_id = scans.add(name, image).id
        for mask_name in masks:
            scans.add(mask_name, mask, image_id=image_id)
    page = tab.open("patches")
    tab.click("Pick patches")
    expect(page.get_by_text("Outlined samples: 1")).to_be_visible()
    tab.click("Add 2 more outlined scans")
    tab.answer()
    expect(page.get_by_text("Outlined samples: 3")).to_be_visible()
    expect(page.get_by_role("button", name="more outlined")).to_have_count(0)
    sources = [sample.source for sample in library_in(project).samples]
    assert sources == ["First", "Its only mask", "Same name"]
