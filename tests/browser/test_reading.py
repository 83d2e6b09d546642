"""What a reader's browser gets, what it is refused, and what the clock makes of its doings."""

import json

from playwright.sync_api import expect

from silversmith.studies.questions import STANDARD_QUESTIONS, Question
from silversmith.workspace.studies.results import study_data
from silversmith.workspace.studies.roster import Roster
from silversmith.workspace.users import Role
from support.readers import ReaderPage
from support.studies import Participant, disc, open_study
from support.waiting import eventually

SWITCH_TAB = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""
LOSE_EVENTS = """() => {
  const send = fetch;
  window.fetch = (url, options) => (/events$/.test(url) ? Promise.reject() : send(url, options));
}"""


def header(frame):
    return json.loads(frame[4 : 4 + int.from_bytes(frame[:4], "little")])


def latest_event(project, reader_id):
    """What the page of the trial that is being read has last told the server of its image."""
    query = """
        SELECT kind FROM trial_events JOIN trials ON trials.id = trial_id
        WHERE reader_id = ? AND status = 'reading' AND kind IN ('visible', 'hidden')
        ORDER BY number DESC
    """
    with project.read() as db:
        return db.value(query, reader_id)


def test_a_reader_is_blinded_on_the_wire(open_tab, server, project):
    study = open_study(project, cases=1, repeats=1, washout=0)
    people = [Participant(project, study) for _ in range(2)]
    for person in people:
        person.read()
        person.read()
    (reader,) = (person for person in people if person.reading.step().method == "Hand")
    home = f"{server.url}read/{reader.token}"

    # This is a repeat: the reader has drawn this case twice, and so has someone else.
    tab, wire, sockets = open_tab(server), [], []

    def overhear(route):
        response = route.fetch(max_redirects=0)
        wire.append((route.request.url, response.body()))
        route.fulfill(response=response)

    tab.page.route(lambda url: "/assets/" not in url and "/static/" not in url, overhear)
    tab.page.on("websocket", sockets.append)
    reading = ReaderPage(tab, home)
    reading.start()
    expect(tab.page.get_by_role("button", name="Brush")).to_be_visible()
    expect(tab.page.get_by_role("button", name="Regions")).to_have_count(0)
    tab.page.unroute_all(behavior="wait")

    assert not sockets
    assert all(url.startswith(home) for url, _ in wire)
    everything = b"".join(body for _, body in wire)
    for secret in ["SECRET", "Tree", "Dice", "repeat", *project.arrays.listed()]:
        assert secret.encode() not in everything
    tiles = [header(body) for url, body in wire if url.endswith("/slice")]
    assert {name for answer in tiles for name, tile in answer.items() if tile} == {"image"}

    with server.client() as client:

        def ask(action, position=2, **request):
            return client.post(f"{home}/{position}/editor/{action}", json=request)

        state = header(ask("state").content)
        assert (state["revision"], state["tree"], state["reference"]) == (0, None, None)
        layers = ["regions", "reference", "missed:structure 0", "structure:structure 0", "preview"]
        assert not any(header(ask("slice", index={}, layers=layers).content).values())
        assert list(header(ask("measure", structure="structure 0", at={}).content)) == ["Area"]

        aim = {"structure": "structure 0", "points": [{"y": 24, "x": 30}], "depth": 1}
        for tool in ("region", "level_set", "add_structure", "remove_structure", "crop"):
            assert ask("edit", edit=aim | {"tool": tool}, revision=0, token="t").status_code == 403
        assert ask("preview", **aim).status_code == 403
        assert ask("step", point={"y": 24, "x": 30}, depth=1, coarser=True).is_client_error
        assert [ask("state", other).status_code for other in (0, 1, 3, 99)] == [403] * 4
        for path in ("studies", "data", "segment", "reading", f"reading/{reader.id}"):
            assert client.get(path).status_code == 401

        reading.outline(10, 10, 20, 20)
        reading.submit()
        reading.expect("Submitted")
        assert ask("slice", index={}, layers=["structure:structure 0"]).status_code == 403

        reading.answer(1, 1)
        reading.start()
        assert header(ask("state", 3).content)["tree"]
        for tool in ("brush", "polygon"):
            edit = aim | {"tool": tool, "radius": 3}
            assert ask("edit", 3, edit=edit, revision=0, token="t").status_code == 403


def test_pausing_hiding_answering_and_leaving(open_tab, server, project):
    experience, difficulty, *_ = STANDARD_QUESTIONS
    own = Question("Schärfe %41 & <b>", "Wie scharf?", labels=("trüb", "klar"))
    study = open_study(project, arms=1, cases=3, questions=(experience, difficulty, own))
    roster, tab = Roster(project, study.id), open_tab(server)
    invitation = roster.invite("A")
    reader, page = ReaderPage(tab, f"{server.url}read/{invitation.token}"), tab.page
    reader.consent()
    reader.start()
    reader.submit()
    reader.expect("Nothing is drawn")
    page.evaluate(LOSE_EVENTS)
    reader.outline(10, 10, 19, 19)
    reader.expect_saved(1)
    tab.reload()
    tab.click("Pause")
    reader.expect("Paused")
    page.reload()
    expect(page.locator("canvas")).to_have_count(0)
    reader.start("Resume")
    reader.submit()
    reader.answer(5, 5)

    reader.start()
    page.evaluate(SWITCH_TAB, True)
    eventually(lambda: latest_event(project, invitation.reader_id) == "hidden")
    page.wait_for_timeout(200)  # This is the time to be measured.
    page.evaluate(SWITCH_TAB, False)
    reader.submit("Structure absent", "It is absent")
    reader.answer(5, 5)
    paused, hidden = study_data(project, study.id).reads
    assert (paused.mask().sum(), paused.counts.clicks, hidden.outcome) == (100, 4, "absent")
    assert paused.answers == {"difficulty": 5, own.name: 5}
    assert paused.times.paused > 0 == hidden.times.paused
    assert hidden.times.hidden > 0.1

    reader.start()
    with page.expect_navigation():
        roster.revoke(invitation.reader_id)
        page.mouse.move(600, 400)
    reader.expect("no longer works")
    reader = ReaderPage(tab, f"{server.url}read/{roster.renew(invitation.reader_id).token}")
    tab.ready()
    reader.submit("Cannot do", "I cannot do it")
    page.get_by_text("Withdraw from the study").click()
    page.get_by_label("Delete all").check()
    tab.click("Withdraw for good")
    reader.expect("has been deleted")
    assert study_data(project, study.id).reads == []


def test_the_image_waits_until_it_can_be_edited(open_tab, server, project):
    study, tab = open_study(project, arms=1, cases=1), open_tab(server)
    reader = ReaderPage(tab, f"{server.url}read/{Roster(project, study.id).invite('A').token}")
    reader.consent()
    asked = []
    tab.page.route("**/state", lambda route: route.abort(), times=1)
    tab.page.on("response", lambda response: asked.append(response.url.rpartition("/")[2]))
    reader.start()
    assert asked.index("state") < asked.index("slice")
    reader.outline(10, 10, 19, 19)
    reader.expect_saved(1)


def test_a_reader_with_an_account_reads_as_no_one_else(lab):
    staff, invited, other = lab.enrol(), lab.enrol(Role.READER), lab.enrol(Role.READER)
    project = staff.projects.default()
    roster = Roster(project, open_study(project, arms=1).id)
    assert invited.user in roster.accounts()
    home = f"reading/{roster.invite_account(invited.user.id).reader_id}"
    with lab.client(invited) as client:
        assert home in client.get("reading").text
        form = {"action": "consent", "answer:experience": "Never"}
        assert "Tick the box" in client.post(home, data=form).text
        assert (
            "Trial 1 of 2"
            in client.post(home, data=form | {"agreed": "on"}, follow_redirects=True).text
        )
    with lab.client(other) as client:
        assert home not in client.get("reading").text
        assert client.get(home).status_code == 403


def test_a_level_set_arm_keeps_its_preview_between_requests(server, project):
    study = open_study(project, arms=3, layout="parallel")
    people = [Participant(project, study) for _ in range(3)]
    for person in people:
        person.start()
    (reader,) = (person for person in people if person.reading.step().method == "Front")
    trial, aim = f"read/{reader.token}/0", {"structure": "structure 0"}
    with server.client() as client:
        seeds = {"points": [{"y": 24, "x": 30}], "lower": 50, "upper": 150}
        preview = header(client.post(f"{trial}/editor/preview", json=aim | seeds).content)
        edit = aim | {"tool": "level_set", "preview": preview["version"]}
        client.post(f"{trial}/editor/edit", json={"edit": edit, "revision": 0, "token": "t"})
        for wrong in ({"outcome": "perfect", "age": 0}, {"outcome": "drawn", "age": "now"}, []):
            assert client.post(f"{trial}/submit", json=wrong).status_code == 400
        client.post(f"{trial}/submit", json={"outcome": "drawn", "age": 0})
    (read,) = study_data(project, study.id).reads
    assert (read.mask().values != disc()).sum() < 0.1 * disc().sum()
