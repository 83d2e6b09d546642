import re
import zipfile

import pandas as pd
from playwright.sync_api import expect

import silversmith as ss
from silversmith.workspace.experiments import Experiments
from silversmith.workspace.libraries import Libraries
from silversmith.workspace.scans import Scans
from silversmith.workspace.silver_batches import SilverBatches
from support.experiments import disc, library, scan
from support.plots import click_point, plot_heights, points_in

HOSTILE = "<img src=x onerror=alert(1)>"


def test_an_experiment_from_the_form_to_its_report(tab, project):
    page = tab.open("experiments")
    expect(page.get_by_text("Nothing to run on yet")).to_be_visible()
    expect(page.get_by_role("combobox")).to_have_count(0)
    scans, masks = Scans(project), []
    for number in range(3):
        image, mask = scan(number, radius=9 + 2 * number)
        masks.append(scans.add(HOSTILE, mask, image_id=scans.add(f"Scan {number}", image).id).id)

    page = tab.reload()
    tab.click("Run experiment")
    expect(page.get_by_text("No masks are chosen")).to_be_visible()
    tab.click("Choose all")
    page.get_by_label("Name").fill(HOSTILE)
    page.get_by_role("spinbutton", name="Images").or_(
        page.get_by_role("textbox", name="Images")
    ).fill("6")
    depth = page.get_by_role("textbox", name="Depth")
    depth.fill("0,5")
    tab.click("Run experiment")
    expect(page.get_by_text("Watershed, Depth: '0,5' may be a list or a decimal")).to_be_visible()
    depth.fill("0.001, 0.3")
    page.get_by_role("switch", name="Robustness curves").check()
    for label in ("Contrast", "Edge width", "Object size"):
        page.get_by_role("textbox", name=label).fill("")
    page.get_by_role("textbox", name="Noise").fill("1; 3")
    assert tab.unnamed_controls() == []
    tab.click("Run experiment")

    expect(page.get_by_text("6 silver standards from 3 sources, 2 settings")).to_be_visible()
    expect(page.get_by_role("cell", name="0 of 6")).to_be_visible()
    expect(page.get_by_text("edge of the grid (depth=0.3)")).to_be_visible()
    tab.click("Robustness")
    points_in(page, "Noise", 12)
    click_point(page, "Noise", 11, shows=page.get_by_text(re.compile(r"Image \d, noise=3: Dice")))
    expect(page.get_by_text("Result", exact=True)).to_be_visible()
    for section, words in {
        "Settings": "Other settings are held",
        "Accuracy": "Systematic deviation",
        "Size": "without failures",
        "Worst cases": "the 6 images with the lowest score",
        "Methods": "leaving out one source scan",
    }.items():
        tab.click(section)
        expect(page.get_by_text(words).first).to_be_visible()

    assert len(pd.read_csv(tab.download("Scores (CSV)").path()).query("metric == 'dice'")) == 24
    assert "&lt;img src=x" in tab.download("Report (HTML)").path().read_text()
    assert "manifest.toml" in zipfile.ZipFile(tab.download("All, to rerun (ZIP)").path()).namelist()

    library_id = Libraries(project).create("Discs").id
    for mask_id in masks[:2]:
        Libraries(project).add_outline(library_id, mask_id)
    tab.click("New experiment")
    tab.click("Run experiment")
    expect(page.get_by_text("40 silver standards from 2 sources")).to_be_visible()
    tab.click("Delete")
    tab.answer()
    expect(page.get_by_text("6 silver standards from 3 sources")).to_be_visible()

    tab.click("Edit a copy")
    expect(depth).to_have_value("0.001, 0.3")
    page.get_by_role("switch", name="Robustness curves").uncheck()
    tab.choose("Run on", "Real images with their masks")
    page.get_by_role("combobox", name="Masks").press("Enter")
    for number in (0, 2):
        (option := tab.option(f"Scan {number}: {HOSTILE}")).press("Enter")
        expect(option).to_be_focused()
    page.keyboard.press("Escape")
    tab.click("Run experiment")
    expect(page.get_by_text("2 real images from 2 sources")).to_be_visible()
    expect(page.get_by_role("button", name="Cancel")).to_be_hidden()
    tab.click("Worst cases")
    page.get_by_role("button", name=re.compile(r"Show: \S")).first.press("Enter")
    expect(page.get_by_role("button", name="Close")).to_be_visible()
    tab.click("Delete")
    tab.answer()
    expect(page.get_by_text("6 silver standards from 3 sources")).to_be_visible()
    assert [each.name for each in Experiments(project).all()] == [HOSTILE]


def test_a_batch_is_plotted_live_outlasts_its_tab_and_can_be_cancelled(tab, project):
    batches, experiments = SilverBatches(project), Experiments(project)
    batch = ss.Batch(library(), [disc()])
    endless, short = (batches.add(f"{n} discs", batch, count=n).id for n in (20_000, 5))

    page = tab.open("segment", batch=endless)
    tab.click("Run")
    first = points_in(page, "Overlap", 1)
    points_in(page, "Distance", min(500, first + 1))  # beyond 1,000 only a sample is drawn
    assert min(plot_heights(page)) > 200

    tab.open("data")
    (running,) = experiments.all()
    page = tab.open("segment", batch=endless)
    points_in(page, "Overlap", min(500, running.done + 1))
    tab.click("Cancel")
    expect(page.get_by_role("button", name="Cancel")).to_be_hidden()

    tab.choose("Batch", "5 discs")
    expect(page.get_by_text("Score the watershed on this batch")).to_be_visible()
    tab.click("Run")
    expect(page.get_by_text("5 of 5 images: mean Dice")).to_be_visible()
    points_in(page, "Overlap", 5)
    click_point(page, "Overlap", 2, shows=page.get_by_text("Image 3: Dice"))
    assert experiments.all()[0].batch_id == short

    page = tab.open("experiments", experiment=running.id)
    stopped = experiments.get(running.id).done
    expect(page.get_by_text(f"Stopped after {stopped:,}.")).to_be_visible()
    tab.click("Resume")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    tab.click("Delete")
    tab.answer()
    expect(page.get_by_text("5 silver standards")).to_be_visible()
    assert experiments.job(running.id).state == "cancelled"
