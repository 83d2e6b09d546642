import zipfile

import pandas as pd
from playwright.sync_api import expect

from silversmith.studies.reads import Outcome
from support.plots import points_in
from support.studies import Participant, open_study

MARKUP = "<img src=x onerror=alert(1)>"


def test_results_follow_the_readers_and_can_be_saved(tab, project):
    study = open_study(project, name=MARKUP, washout=0)
    first, second = Participant(project, study), Participant(project, study)
    page = tab.open("studies", tab="results")
    expect(page.get_by_text("No trial has been submitted yet")).to_be_visible()

    for seconds in (20, 30, 40, 50):
        first.read(seconds=seconds)
        second.read(Outcome.CANNOT if seconds == 50 else Outcome.DRAWN, seconds=seconds - 3)
    expect(page.get_by_text("could not do 1 trial")).to_be_visible()
    expect(page.get_by_role("row", name="Precision between readers")).to_contain_text("1.0")
    expect(page.get_by_text("against independent reference masks")).to_be_visible()

    tab.click("Settings")
    tab.choose("Reference", "STAPLE of the manual method")
    expect(page.get_by_text("against the STAPLE of the Hand masks")).to_be_visible()
    expect(page.get_by_text("reference manual, in place of auto")).to_be_visible()
    assert tab.unnamed_controls() == []
    assert points_in(page, "Dice by reader", 2) == 2
    tab.click("Maps")
    expect(page.get_by_role("img", name="Tree − Hand").first).to_be_visible()
    tab.click("Methods")
    expect(page.get_by_text("The reference was estimated again")).to_be_visible()

    report = tab.download("Report").path().read_text("utf-8")
    assert "STAPLE of the Hand masks" in report
    assert MARKUP not in report
    with zipfile.ZipFile(tab.download("Tables").path()) as archive:
        counts = pd.read_csv(archive.open("trial_counts.csv"))
    assert (counts.drawn.sum(), counts.cannot_do.sum()) == (7, 1)
    tab.reload()
    expect(page.get_by_text("The analysis used Silversmith")).to_be_visible()
