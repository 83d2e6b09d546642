import re

from playwright.sync_api import expect

from silversmith.workspace.jobs.limits import memory_budget
from silversmith.workspace.users import Role
from support.lab import PASSWORD


def row_of(page, name):
    return page.get_by_role("row").filter(has_text=name)


def test_a_colleague_is_invited_joins_a_project_and_is_revoked(lab, open_tab, tmp_path):
    person = lab.enrol(Role.ADMINISTRATOR)
    project = person.projects.create("Shared work")
    admin, guest = open_tab(lab, project, person=person), open_tab(lab)

    admin.open("admin").get_by_label("Name", exact=True).fill("colleague")
    assert admin.unnamed_controls() == []
    admin.click("Invite")
    expect(row_of(admin.page, "colleague")).to_contain_text("invited")
    guest.page.goto(admin.page.get_by_text("/invitation/").text_content())
    guest.page.get_by_label("New password").fill(PASSWORD)
    guest.page.get_by_label("Repeat it").fill(PASSWORD)
    guest.click("Set password and sign in")
    expect(guest.ready().get_by_role("link", name="Admin")).to_have_count(0)
    expect(guest.page.locator("#project")).to_contain_text("colleague's project")

    admin.open("project")
    admin.choose("Person", "colleague")
    admin.click("Add member")
    expect(row_of(admin.page, "colleague")).to_be_visible()
    expect(guest.open("project", project=project.id).locator("#project")).to_contain_text("Shared")
    expect(row_of(guest.page, "colleague")).to_be_visible()

    row_of(admin.open("admin"), "colleague").get_by_role("button", name="Revoke").click()
    admin.answer()
    guest.page.get_by_label("Name").fill("colleague")
    guest.page.get_by_label("Password").fill(PASSWORD)
    guest.click("Sign in")
    expect(guest.page.get_by_role("alert")).to_have_text("The name or the password is wrong.")

    admin.page.get_by_text("Folders").click()
    expect(admin.page.get_by_label("Folder on the server")).to_be_focused()
    admin.page.get_by_label("Folder on the server").fill(str(tmp_path))
    admin.click("Allow")
    expect(row_of(admin.page, str(tmp_path))).to_be_visible()
    admin.page.get_by_text("Jobs", exact=True).click()
    admin.page.get_by_label("Memory for jobs").fill("6")
    admin.click("Set")
    expect(admin.page.get_by_text("may use 6 GB together")).to_be_visible()
    assert memory_budget(lab.workspace) == 6e9
    admin.page.get_by_text("Audit log").click()
    log = admin.download("Download all").path().read_text()
    assert f"{person.user.name},revoke,colleague" in log

    admin.click("Account")
    admin.click("Sign out")
    expect(admin.page).to_have_url(re.compile("/login$"))


def test_a_project_is_made_renamed_and_deleted(tab):
    page = tab.open("project")
    page.locator("#project").click()
    page.get_by_label("New project").fill("Kidneys")
    with page.expect_navigation():
        tab.click("Create")
    tab.ready().locator("#project").click()
    page.get_by_role("link", name="Members and settings").click()
    expect(row_of(tab.ready(), "local")).not_to_contain_text("Remove")
    tab.click("Rename")
    with page.expect_navigation():
        tab.answer("Renal study")
    expect(tab.ready().locator("#project")).to_contain_text("Renal study")
    tab.click("Delete")
    with page.expect_navigation():
        tab.answer()
    expect(tab.ready().locator("#projects")).not_to_contain_text("Renal study")
