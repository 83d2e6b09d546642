import pytest
from playwright.sync_api import expect

from support import viewers
from support.panes import Pane
from support.waiting import eventually

TOOL = "() => [...Bokeh.documents[0].all_models].find((model) => model.tool)?.tool"


def test_moving_through_an_image(tab):
    page = tab.mount(viewers.build)
    pane, linked = Pane(page), Pane(page, 1)
    readout = pane.element.locator(".readout")
    pane.expect_index(t=0, z=6)
    pane.hover((12, 33))
    expect(readout).to_have_text(f"x 33 y 12 z 6 · value 61233 · {viewers.MARKUP}")
    red, green, _ = pane.color((12, 33))
    assert red > green + 50
    assert len(set(pane.color((30, 33)))) == 1

    pane.wheel((12, 33), 3)
    page.keyboard.press("ArrowRight")
    expect(readout).to_have_text("x 33 y 12 z 9 · value 1091233")
    linked.expect_index(t=1, z=9)
    linked.hover((3, 4))
    expect(linked.element.locator(".readout")).to_contain_text("value -1090304")
    tab.click("First slice")
    pane.expect_index(t=1, z=0)
    page.get_by_label("Axial slice").first.fill("5")
    pane.expect_index(t=1, z=5)

    before = pane.points((12, 33), (13, 34))
    pane.wheel((12, 33), 2, key="Control")
    page.wait_for_function("(pane) => pane.camera.zoom > 1.4", arg=pane.element.element_handle())
    after = pane.points((12, 33), (13, 34))
    assert after[0] == pytest.approx(before[0], abs=1)
    pane.drag((12, 33), (20, 33))
    assert pane.points((12, 33))[0][1] > after[0][1] + 20
    page.keyboard.press("0")
    assert pane.points((12, 33), (13, 34)) == before
    tab.click("Zoom")
    eventually(lambda: pane.element.evaluate("(pane) => pane.camera.zoom") > 1)
    assert pane.element.evaluate("({ camera }) => [camera.row, camera.column]") == [14.5, 39.5]
    page.get_by_label("Fit the image").first.click()

    page.get_by_label("Window", exact=True).first.select_option("CT lung")
    assert linked.element.evaluate("(pane) => pane.scene.window") == [-1350, 150]
    pane.drag((20, 10), (20, 40), button="right")
    assert pane.element.evaluate("({ scene }) => scene.window[1] - scene.window[0]") > 1600

    page.get_by_label("Plane").select_option("Three planes")
    coronal = Pane(page, 1)
    expect(coronal.element.locator(".caption")).to_contain_text("Coronal")
    expect(coronal.element.locator(".letter")).to_have_text(["R", "L", "S", "I"])
    (left, low), (right, high) = coronal.points((0, 0), (1, 1))
    assert (low - high) / (right - left) == pytest.approx(3 / 0.5)
    coronal.click((2, 50))
    Pane(page).expect_index(t=1, z=2)
    Pane(page, 2).expect_index(t=1, x=50)


def test_drawing_and_replacing_the_image(tab):
    page = tab.mount(viewers.build)
    pane = Pane(page)
    tab.click("Squares")
    expect(page.locator(".drawing")).to_be_visible()
    pane.drag((4, 8), (10, 14), (19, 22))
    square = "'t': 0, 'z': 6, 'y': slice(4, 20, None), 'x': slice(8, 24, None)"
    expect(page.get_by_text(square)).to_be_visible()
    tab.click("Polygons")
    eventually(lambda: pane.element.evaluate(TOOL) == "polygon")
    pane.click((5, 5), (5, 40), (30, 20), (5, 5))
    expect(page.get_by_text("[[5.0, 5.0], [5.0, 40.0], [30.0, 20.0]]")).to_be_visible()

    tab.click("Colour")
    pane.expect_index()
    assert [pane.color((10, 5)), pane.color((10, 25))] == [(200, 30, 10), (5, 60, 220)]
    expect(page.get_by_text("No image is chosen.").last).to_be_visible()


def test_the_notebook_viewer_needs_no_routes(tab):
    asked = []
    tab.page.on("request", lambda request: asked.append(request.url))
    pane = Pane(tab.mount(viewers.as_in_a_notebook))
    pane.wheel((12, 33), 1)
    expect(pane.element.locator(".readout")).to_have_text("x 33 y 12 z 7 · value 71233 · Block")
    assert not [url for url in asked if "/feed/" in url or "/viewer/" in url]


def test_a_network_that_drops_while_the_page_opens(open_tab, server, project):
    tab = open_tab(server, project)
    page = tab.page
    page.context.request.get(server.link, max_redirects=0)
    page.route("**/pane.js", lambda route: route.abort(), times=1)
    page.goto(f"{server.url}bench?project={project.id}&build=support.viewers:build")
    expect(page.get_by_role("alert").filter(has_text="did not arrive")).to_be_visible()

    page.route("**/slice", lambda route: route.abort())
    page.get_by_role("link", name="Reload the page").click()
    expect(page.get_by_text("The server cannot be reached.").first).to_be_visible()
    tab.faults[:] = [fault for fault in tab.faults if "imported module" not in fault]
    pixels = page.get_by_label("Show square pixels").first
    pixels.click()
    expect(pixels).to_have_attribute("aria-pressed", "true")
    page.unroute_all()
    Pane(page).expect_index(t=0, z=6)
    expect(page.get_by_text("The server cannot be reached.")).to_have_count(0)
