import zipfile

from playwright.sync_api import expect

from silversmith.workspace.libraries import Libraries
from silversmith.workspace.scans import Scans
from silversmith.workspace.silver_batches import SilverBatches
from support import stalled
from support.balls import noisy_ball
from support.panes import Pane


def test_preview_evidence_and_batch(tab, project):
    page = tab.open("synthesize")
    expect(page.get_by_text("No texture library yet")).to_be_visible()
    expect(page.get_by_role("slider")).to_have_count(0)

    scans, library = Scans(project), Libraries(project).create("Balls")
    for seed in range(2):
        image, mask = noisy_ball((96, 96), seed=seed)
        mask_id = scans.add("Mask", mask, image_id=scans.add("Ball", image).id).id
        Libraries(project).add_outline(library.id, mask_id, patch_count=2)
    page = tab.open("synthesize")
    expect(page.get_by_text("Profile model · 8-neighbourhood")).to_be_visible()
    silver = Pane(page, 1)
    assert silver.color((48, 48))[0] > silver.color((4, 4))[0] + 50

    tab.choose("Model", "Two tissues (Lehmann et al.)")
    expect(page.get_by_text("4,096 combinations")).to_be_visible()
    page.get_by_role("switch", name="Contour zone").click()
    page.get_by_role("slider", name="Edge width").press("End")
    expect(page.get_by_text("Use a w below 4")).to_be_visible()
    page.get_by_role("switch", name="Contour zone").click()
    expect(page.get_by_text("4,096 combinations")).to_be_visible()

    tab.click("Realism")
    expect(page.locator(".bk-Figure")).to_have_count(3)
    page.get_by_role("slider", name="Edge width").press("Home")
    expect(page.get_by_text("side the synthetic truth")).to_be_visible()
    tab.click("Validity")
    tab.click("Run the check")
    expect(page.get_by_text("segmenter settings on unseen images at ρ =")).to_be_visible()

    tab.click("Preview")
    tab.choose("Shape", "Star")
    tab.choose("Size", "4D: 10 × 24 × 128 × 128")
    tab.choose("Neighbourhood", "80: and time")
    expect(page.get_by_text("80-neighbourhood")).to_be_visible()
    tab.reload()
    expect(page.get_by_text("Two-tissue model · 80-neighbourhood")).to_be_visible()
    assert set(Pane(page, 1).index) == {"t", "z"}

    page.get_by_role("textbox", name="Images").fill("2")
    tab.click("Generate batch")
    tab.answer("Stars")
    archive = zipfile.ZipFile(tab.download("Download").path())
    assert sum(name.endswith(".json") for name in archive.namelist()) == 2
    batch = SilverBatches(project).load(SilverBatches(project).all()[0].id)
    assert (batch.options.w, batch.options.neighborhood) == (0, 80)
    assert batch.shapes[0].mask.shape == (10, 24, 128, 128)


def test_a_batch_has_the_settings_of_the_controls_while_the_preview_lags(tab, project):
    image, mask = noisy_ball((96, 96), seed=0)
    scans, libraries = Scans(project), Libraries(project)
    mask_id = scans.add("Mask", mask, image_id=scans.add("Ball", image).id).id
    libraries.add_outline(libraries.create("Balls").id, mask_id)
    page = tab.mount(stalled.synthesize_page)
    expect(page.get_by_text("Profile model")).to_be_visible()
    tab.click("Stall previews")
    page.get_by_role("textbox", name="Seed").fill("7")
    tab.click("Generate batch")
    tab.answer("Sevens")
    expect(page.get_by_role("cell", name="Sevens")).to_be_visible()
    batches = SilverBatches(project)
    assert batches.load(batches.all()[0].id).seed == 7
