import zipfile

from playwright.sync_api import expect

from silversmith.workspace.scans import Scans
from support import impatient, showcase
from support.job_kinds import numbered_image
from support.plots import click_point

SET_FROM_THE_CONSOLE = """([label, value]) => {
  const models = [...Bokeh.documents[0].all_models];
  models.find((model) => model.label?.startsWith?.(label)).value = value;
}"""
HOLD_SCRIPTS = """() => {
  const load = importShim;
  const held = new Promise((resolve) => (globalThis.releaseScripts = resolve));
  globalThis.importShim = Object.assign((url) => held.then(() => load(url)), load);
}"""


def test_controls_work_from_the_keyboard_and_are_checked_on_the_server(tab):
    page = tab.mount(showcase.build)

    def expect_said(words):
        expect(page.get_by_text(words, exact=True)).to_be_visible()

    assert tab.unnamed_controls() == []
    for label, said in [
        ("Mixing w", "w = 2.01"),
        ("Floor", "floor = 0.0012"),
        ("Steps", "steps = 9"),
    ]:
        page.get_by_role("slider", name=label).press("ArrowRight")
        expect_said(said)
    page.get_by_role("switch", name="Clip").press("Space")
    expect_said("clip = False")
    page.get_by_role("combobox", name="Neighbours").press("Enter")
    tab.option("Eight").press("Enter")
    expect_said("near = 8")
    page.get_by_role("button", name="Reset").press("Enter")
    expect(page.get_by_role("button", name="Reset")).to_have_css("outline-style", "solid")
    expect(page.get_by_text("Floor: 0.00123")).to_be_visible()

    tab.click("Copy")
    page.get_by_label("Guest").press("Control+v")
    page.keyboard.press("Enter")
    expect_said("invited a <link>")
    expect(page.get_by_label("Guest")).to_have_value("")

    page.get_by_label("Seed").fill("41")
    page.get_by_role("button", name="Use the seed").evaluate("(it) => (it.focus(), it.click())")
    tab.expect_notice("used 41")
    page.get_by_label("Seed").fill("")
    page.keyboard.press("Tab")
    tab.expect_notice("Seed is empty. Use a whole number from 0 to")
    expect(page.get_by_label("Seed")).to_have_value("41")
    page.locator("#notices .error button").click()

    page.evaluate(SET_FROM_THE_CONSOLE, ["Mixing", 1e9])
    expect(page.locator("#notices .error")).to_be_visible()
    expect_said("seed = 41")
    page.evaluate(SET_FROM_THE_CONSOLE, ["Neighbours", "Renamed meanwhile"])
    tab.expect_notice("“Neighbours” has just changed. Choose again.")

    heading = page.get_by_role("button", name="Name", exact=True)
    heading.press("Enter")
    expect(page.locator("tbody tr td:first-child")).to_have_text(["case 9", "case 10"])
    expect(heading).to_be_focused()
    page.locator("tbody tr").first.press("Enter")
    expect_said("chose case 9")
    page.get_by_role("button", name="Remove").last.press("Enter")
    expect_said("removed case 10")
    sent = page.evaluate("[...Bokeh.documents[0].all_models].map((model) => model.content)")
    assert "case 9" in str(sent)
    assert "unsent" not in str(sent)


def test_errors_questions_and_downloads_leave_the_page_working(tab):
    page = tab.mount(showcase.build)
    for label in ("Refuse", "Refuse later"):
        tab.click(label)
        tab.expect_notice("liver.nii is cut short.")
        tab.click("Dismiss")
    tab.click("Delete")
    expect(page.get_by_role("dialog", name="Sure?")).to_be_visible()
    page.keyboard.press("Escape")
    tab.click("Rename")
    expect(page.get_by_label("New name").last).to_have_value("old")
    expect(page.get_by_text("deleted")).to_have_count(0)
    page.keyboard.type("new name\n")
    expect(page.get_by_text("new name", exact=True)).to_be_visible()
    with zipfile.ZipFile(tab.download("Download").path()) as archive:
        assert archive.read("scores.csv") == b"dice\n1\n"

    tab.mount(showcase.broken)
    expect(page.get_by_text("heart.nrrd has gone.")).to_be_visible()


def test_a_part_that_changes_while_its_script_loads_is_drawn_once_and_up_to_date(tab):
    with tab.page.expect_websocket() as opened:
        page = tab.mount(impatient.build)
    page.evaluate(HOLD_SCRIPTS)
    with opened.value.expect_event("framereceived", lambda frame: "Dots" in str(frame)):
        tab.click("Show")
    with opened.value.expect_event("framereceived", lambda frame: "Beside it" in str(frame)):
        tab.click("Change")
    page.evaluate("releaseScripts()")
    expect(page.get_by_text("Beside it")).to_be_visible()
    click_point(page, "Dots", 1, shows=page.get_by_text("Point 1"))
    assert tab.faults == []
    expect(page.get_by_text("In the end")).to_be_visible()
    expect(page.get_by_text("At first")).to_have_count(0)


def test_the_choice_of_scan_and_theme_survives_a_reload(tab, project):
    for number, name in enumerate(["Liver", "Liver"]):
        Scans(project).add(name, numbered_image(number))
    page = tab.mount(showcase.build)
    tab.choose("Scan", "Liver (2)")
    page.wait_for_url(f"**scan={Scans(project).all()[1].id}")
    with page.expect_navigation():
        tab.click("Use the light theme")
    expect(tab.ready().get_by_role("combobox", name="Scan")).to_have_text("Liver (2)")
    expect(page.locator("body")).to_have_css("background-color", "rgb(242, 244, 247)")
    expect(page.get_by_role("button", name="Reset")).to_have_css("color", "rgb(255, 255, 255)")
