import re
import zipfile

import numpy as np
from playwright.sync_api import expect

from silversmith.workspace.administration import Administration
from silversmith.workspace.scans import Scans
from support.cohorts import RATERS, block, make_cohort, save_picture, volume
from support.panes import Pane

MARKUP = "<img src=x onerror=fail()>"


def run(tab):
    """Press Run once the lists above it have been drawn, and it has stopped moving."""
    expect(tab.page.get_by_role("combobox", name="Open")).to_be_visible()
    if tab.page.get_by_role("heading", name="Fusion", level=3).count():
        for name in ("Method", "Region"):
            expect(tab.page.get_by_role("combobox", name=name)).to_be_visible()
    tab.click("Run")


def test_masks_of_one_scan_are_fused_and_shown_at_their_worst_slice(tab, project):
    scans = Scans(project)
    image = scans.add("Scan", volume(block() * 100.0))
    drawn = {"ann": block(0), "bo": block(1), MARKUP: block(1), "liver": block(shift=12)}
    drawn[MARKUP][4, 6:14, 12:20] = 1
    for rater, values in drawn.items():
        scans.add(rater, volume(values > 0), image_id=image.id)
    page = tab.open("consensus")
    page.get_by_role("cell", name="liver").click()
    expect(page.get_by_role("cell", name="–")).to_be_visible()
    tab.click("Fuse these masks")
    expect(page.get_by_text("1 of 1 case scored.")).to_be_visible()
    pane = Pane(page)
    pane.expect_index(z=4)
    expect(page.get_by_role("row", name=MARKUP)).to_be_visible()
    assert tab.unnamed_controls() == []

    tab.choose("Method", "Majority vote")
    run(tab)
    expect(page.get_by_text("Consensus: Majority vote.")).to_be_visible()
    tab.reload()
    expect(page.get_by_role("row", name="ann")).to_contain_text(f"{16 / 17:.3f}")
    tab.click("Save mask")
    tab.expect_notice("Consensus is now on the Data page.")
    np.testing.assert_array_equal(scans.load(scans.all()[-1].id), block(1) > 0)


def test_an_uploaded_cohort_asks_once_and_gives_charts_and_files(tab, tmp_path):
    for number, case in enumerate(["007", "b", "c"], 1):
        for place, rater in enumerate(RATERS):
            save_picture(
                tmp_path / f"study/{case}/{rater}.png", ~block(number * place, value=255)[3]
            )
    (tmp_path / "study/007/bo.png").unlink()
    page = tab.open("consensus")
    tab.click("Upload")
    page.locator("input[name=folder]").set_input_files(tmp_path / "study")
    expect(page.get_by_text("Raters (3): ann, bo, cy")).to_be_visible()
    run(tab)
    tab.click("The object is dark")
    expect(page.get_by_text("3 of 3 cases scored")).to_be_visible()
    cases = page.get_by_role("table").filter(has_text="Disagreement").locator("tbody tr")
    expect(cases).to_have_text([re.compile(f"^{case}0\\.") for case in ("c", "b", "007")])
    tab.click("Pre-flight")
    expect(page.get_by_role("cell", name="! missing")).to_have_count(1)
    tab.click("Summary")
    expect(page.get_by_text("Volume ICC(2,1) of all raters")).to_be_visible()
    expect(page.locator(".bk-Figure")).to_have_count(3)
    with zipfile.ZipFile(tab.download("All results (ZIP)").path()) as archive:
        assert {"report.html", "consensus/007/staple.png"} <= set(archive.namelist())
        assert b"007,bo,,failure,,,missing" in archive.read("scores.csv")

    for case in ("b", "c"):
        save_picture(tmp_path / f"net/{case}_pred.png", block(value=255)[3])
    tab.click("Score predictions")
    page.locator("input[name=folder]").set_input_files(tmp_path / "net")
    expect(page.get_by_text("Methods and references (2): net, reference")).to_be_visible()
    run(tab)
    expect(page.get_by_text("2 of 3 cases scored")).to_be_visible()
    expect(page.get_by_role("row", name="net 0.")).to_contain_text(f"{16 / 19:.3f}")

    tab.choose("Open", "study")
    expect(page.get_by_text("3 of 3 cases scored")).to_be_visible()
    tab.click("Delete")
    expect(page.locator("#question")).to_contain_text("and also net against study")
    tab.answer()
    expect(page.get_by_text("No scan of this project has masks enough")).to_be_visible()


def test_a_server_folder_is_checked_with_mapped_labels(tab, project, tmp_path):
    make_cohort(tmp_path / "study")
    Administration(project.workspace, project.user).allow_folder(tmp_path)
    page = tab.open("consensus")
    tab.click("Server folder")
    page.get_by_role("cell", name=str(tmp_path)).click()
    page.get_by_role("cell", name="study").click()
    expect(page.get_by_role("cell", name="007")).to_be_visible()
    tab.click("Use this folder")
    expect(page.get_by_text("Cases (3): 2, 007, 10")).to_be_visible()
    tab.click("Options")
    page.get_by_label("Map labels").fill("bo: 1=2")
    page.get_by_label("Map labels").press("Enter")
    tab.click("Only check the files")
    expect(page.get_by_role("cell", name="✗ labels")).to_have_count(3)
    tab.click("All labels are one object")
    expect(page.get_by_text("3 of 3 cases ready.")).to_be_visible()

    tab.click("Score predictions")
    tab.choose("Score against", "References that I add with the predictions")
    tab.click("Server folder")
    page.get_by_role("cell", name=str(tmp_path)).click()
    expect(page.get_by_role("cell", name="study")).to_be_visible()
    tab.click("Use this folder")
    expect(page.get_by_text("Methods and references (3): ann, bo, cy")).to_be_visible()
    tab.choose("References", "ann")
    run(tab)
    expect(page.get_by_text("Scores are against ann.")).to_be_visible()
    expect(page.get_by_role("row", name="cy 0.")).to_contain_text(f"{16 / 22:.3f}")
