"""A study from its design to its exports, with two readers at work through a restart."""

import time
import zipfile

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from scipy import ndimage

from silversmith.image import as_image, as_mask
from silversmith.studies.analysis.trials_table import read_trials
from silversmith.workspace.projects import local_project
from silversmith.workspace.scans import Scans
from silversmith.workspace.studies.store import Studies
from support.readers import ReaderPage
from support.server import Server
from support.studies import Participant, open_study

MARKUP = "<img src=x onerror=alert(1)>"
# Years out, and racing ahead.
WRONG_CLOCK = "let wrong = 1e12; Date.now = () => (wrong += 3_600_000);"
HAS_REGIONS = "(pane) => pane.frame.tiles.get('regions')?.values"


def box(top, left, bottom, right):
    mask = np.zeros((48, 64), bool)
    mask[top : bottom + 1, left : right + 1] = True
    return mask


def fill(page, **fields):
    for label, text in fields.items():
        page.get_by_label(label.replace("_", " ")).first.fill(text)


def design_and_open(tab):
    page = tab.open("studies")
    tab.click("New study")
    tab.answer("Blocks")
    expect(page.get_by_text("There is no structure")).to_be_visible()
    tab.click("Add structure")
    expect(page.get_by_role("textbox", name="Structure")).to_be_focused()
    fill(page, Structure="Block", Instructions=MARKUP)
    page.get_by_role("textbox", name="Structure").press("Enter")
    expect(page.get_by_role("cell", name=MARKUP)).to_be_visible()
    expect(page.get_by_role("button", name="Add structure")).to_be_focused()
    tab.click("Add scans")
    tab.click("Add all")
    tab.click("Match references")
    fill(page, name_contains="truth")
    tab.click("Match")
    expect(page.get_by_role("cell", name="Block: Its truth")).to_be_visible()

    expect(page.get_by_text("2 trials in 2 sessions: about 10 min")).to_be_visible()
    fill(page, Planned_readers="2")
    page.keyboard.press("Tab")
    expect(page.get_by_text("Plan for at least 6 readers")).to_be_visible()
    tab.choose("Layout", "Parallel groups")
    expect(page.get_by_text("1 trial in 1 session")).to_be_visible()
    page.get_by_role("button", name="Change").first.click()
    fill(page, margin="0.02")
    tab.click("Save")
    expect(page.get_by_text("margin: 0.02")).to_be_visible()
    tab.click("Open the study")
    tab.answer()
    expect(page.get_by_text("Open to its readers")).to_be_visible()


def invite(tab, name, pseudonym):
    fill(tab.page, Name=name)
    tab.page.keyboard.press("Enter")
    expect(tab.page.get_by_text(f"Send this link to {pseudonym}")).to_be_visible()
    expect(tab.page.get_by_role("cell", name=name)).to_be_visible()
    expect(tab.page.get_by_role("textbox", name="Name")).to_be_empty()
    return tab.page.locator("p.copyable").text_content()


def test_two_readers_work_through_a_restart(open_tab, tmp_path):
    with Server(tmp_path / "workspace") as server:
        project, block = local_project(server.workspace), box(10, 12, 29, 41)
        image = Scans(project).add("Patient", as_image(block * np.int16(900), "yx"))
        Scans(project).add("Its truth", as_mask(block, "yx"), image_id=image.id)
        staff = open_tab(server, project)
        staff.page.context.request.get(server.link, max_redirects=0)
        design_and_open(staff)

        readers = {}
        for name, pseudonym in [("First", "R01"), ("Second", "R02")]:
            tab = open_tab(server)
            tab.page.add_init_script(WRONG_CLOCK)
            reader = ReaderPage(tab, invite(staff, name, pseudonym))
            reader.consent()
            reader.expect(MARKUP)
            readers["Watershed" in reader.page.locator("main").inner_text()] = reader
        hand, tree = readers[False], readers[True]
        asked = time.monotonic()
        hand.start()
        tree.start()
        shown = time.monotonic()
        expect(staff.page.locator("button.cell.reading")).to_have_count(2)
        staff.page.goto("about:blank")

        hand.outline(10, 12, 19, 41)
        tree.page.wait_for_function(HAS_REGIONS, arg=tree.pane.element.element_handle())
        tree.pane.click((20, 25))
        hand.expect_saved(1)
        tree.expect_saved(1)
        tree.key("z")
        tree.expect_saved(2)

        server.kill()
        hand.outline(20, 12, 29, 30)
        expect(hand.page.locator(".saved")).to_contain_text("Not saved")
        finishing = time.monotonic()
        hand.submit()
        finished = time.monotonic()
        server.start()
        outage = time.monotonic() - finished
        hand.answer(3, 8)
        hand.answer(6)
        hand.expect("Thank you")

        tree.tab.reload()
        tree.key("y")
        tree.expect_saved(3)
        tree.submit()
        tree.answer(0, 10)
        ended = time.monotonic()

        staff.open("studies", tab="readers")
        expect(staff.page.locator("button.cell.done")).to_have_count(2)
        staff.open("studies", tab="results", section="Methods")
        expect(staff.page.get_by_text("against a margin of 0.02")).to_be_visible()
        with zipfile.ZipFile(staff.download("Masks").path()) as archive:
            archive.extractall(tmp_path / "export")
        with zipfile.ZipFile(staff.download("Tables").path()) as archive:
            scores = pd.read_csv(archive.open("scores.csv"))
        staff.open("studies", tab="log")
        with zipfile.ZipFile(staff.download("Raw record").path()) as record:
            events = pd.read_csv(record.open("events.csv"))

    exported = read_trials(tmp_path / "export" / "trials.csv").reads
    by_hand, by_tree = sorted(exported, key=lambda read: read.method)
    hand_scores, tree_scores = (
        scores[scores.method == read.method].set_index("metric").value
        for read in (by_hand, by_tree)
    )
    np.testing.assert_array_equal(by_hand.mask(), box(10, 12, 19, 41) | box(20, 12, 29, 30))
    clicked = by_tree.mask().values
    assert clicked[ndimage.binary_erosion(block, iterations=2)].all()
    assert not clicked[~ndimage.binary_dilation(block, iterations=2)].any()
    assert hand_scores[["clicks", "strokes", "undos"]].tolist() == [8, 2, 0]
    assert tree_scores[["clicks", "strokes", "undos"]].tolist() == [1, 0, 1]
    assert by_hand.answers == {"difficulty": 3, "confidence": 8}

    # The clock stopped at the click on Submit, and not when the server came back.
    slack = outage / 2
    assert finishing - shown - slack < hand_scores.wall_seconds < finished - asked + slack
    assert finished + outage - shown < tree_scores.wall_seconds < ended - asked
    assert hand_scores.paused_seconds == hand_scores.hidden_seconds == 0
    assert by_hand.times.active == pytest.approx(hand_scores.seconds)
    moments = events[events.reader == by_hand.reader].groupby("kind").time.min()
    assert moments["submit"] - moments["visible"] == pytest.approx(
        hand_scores.wall_seconds, abs=1e-3
    )


def test_staff_reopen_revoke_and_copy(tab, project):
    study = open_study(project, name=MARKUP, structures=2)
    reader = Participant(project, study, name=MARKUP)
    reader.read()
    page = tab.open("studies")
    page.get_by_title("R01, trial 1: done").click()
    expect(page.get_by_text("in SECRET patient")).to_be_visible()
    tab.click("Reopen")
    tab.answer("Submitted too early")
    expect(page.get_by_title("R01, trial 1: ahead")).to_be_visible()
    expect(page.get_by_role("cell", name="0 of 8")).to_be_visible()
    tab.click("Revoke")
    tab.answer()
    expect(page.get_by_role("cell", name="Revoked")).to_be_visible()
    tab.click("Log")
    expect(page.get_by_role("row", name="reopened trial 1 of R01")).to_contain_text("too early")
    tab.click("Design")
    expect(page.get_by_label("Seed").first).to_be_disabled()
    expect(page.get_by_role("button", name="Add structure")).to_have_count(0)

    tab.click("Copy")
    tab.answer("Second")
    tab.click("Add question")
    page.get_by_role("textbox", name="Question").fill("Was the image noisy?")
    tab.choose("Answer", "Choice")
    fill(page, Short_name="noise", Options="Yes")
    assert tab.unnamed_controls() == []
    tab.click("Save")
    tab.expect_notice("two or more")
    fill(page, Options="Yes\nNo\n")
    tab.click("Save")
    expect(page.get_by_role("cell", name="Yes, No")).to_be_visible()
    page.get_by_role("row", name="patient 1").get_by_role("button", name="Edit").click()
    tab.choose("structure 0", "Not segmented in this case")
    tab.click("Save")
    expect(page.get_by_text("6 trials in 2 sessions")).to_be_visible()
    first, second = Studies(project).all()
    assert (second.design.cases[1].structures, second.design.cases[1].references) == (
        ("structure 1",),
        {},
    )
    assert (first.design, second.design.questions[-1].labels) == (study.design, ("Yes", "No"))
