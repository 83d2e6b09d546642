"""The main job as a newcomer does it, through the pages alone."""

import re

from playwright.sync_api import expect

import silversmith as ss
from silversmith import samples
from support.panes import Pane
from support.plots import points_in
from support.waiting import eventually


def follow(tab, link):
    with tab.page.expect_navigation():
        tab.page.get_by_role("link", name=link, exact=True).click()
    return tab.ready()


def test_from_a_real_scan_to_live_scores(tab, tmp_path):
    scan = ss.write(samples.cell().image, tmp_path / "cell.png")
    page = tab.open("data")
    page.locator("input[name=files]").set_input_files(scan)
    expect(page.get_by_role("list", name="Scans")).to_contain_text("660 × 550")

    follow(tab, "Patches")
    Pane(page).drag((360, 410), (380, 430), (391, 441))
    expect(page.get_by_text("Patches: 1 interior, 0 exterior")).to_be_visible()
    tab.click("Exterior")
    expect(page.get_by_text("Drag a square outside")).to_be_visible()
    Pane(page).drag((100, 100), (140, 140), (163, 163))
    expect(page.get_by_text("Patches: 1 interior, 1 exterior")).to_be_visible()

    follow(tab, "Make silver standards")
    tab.choose("Shape", "Ellipse")
    for size, axes in [("4D: 10 × 24 × 128 × 128", "t"), ("3D: 64 × 128 × 128", "z")]:
        tab.choose("Size", size)
        expect(Pane(page, 1).element).to_have_attribute("data-index", re.compile(f'{{"{axes}"'))
    tab.choose("Size", "2D: 256 × 256")
    silver = Pane(page, 1)
    silver.expect_index()
    just_inside = (127, 200)
    sharp = silver.color(just_inside)[0]
    page.get_by_role("slider", name="Edge width").press("End")
    eventually(lambda: silver.color(just_inside)[0] < sharp - 30)
    page.get_by_role("slider", name="Edge width").press("Home")
    tab.click("Generate batch")
    tab.answer("Ellipses")

    tab.click("Segment")
    page.wait_for_url(re.compile("segment"))
    tab.ready()
    tab.click("Run")
    expect(page.get_by_text(re.compile(r"10 of 10 images: mean Dice (0\.9|1)"))).to_be_visible()
    assert points_in(page, "Overlap", 10) == points_in(page, "Distance", 10) == 10


def test_four_radiologists_masks_are_fused(tab, shared):
    nodule = shared / "raters/lidc_ct/LIDC-IDRI-0001/crop"
    page = tab.open("data")
    page.locator("input[name=files]").set_input_files(sorted(nodule.glob("*.nii.gz")))
    expect(page.get_by_role("list", name="Scans")).to_contain_text("4 masks")

    follow(tab, "Consensus")
    tab.click("Fuse these masks")
    for reader, sensitivity in enumerate(["0.969", "0.832", "0.897", "0.957"], 1):
        expect(page.get_by_role("row", name=f"reader{reader}")).to_contain_text(sensitivity)
