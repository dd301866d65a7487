import re

import pytest
from playwright.sync_api import expect

from tests.harness.site import ids

MARGIN = 36
DESK = "/v1/collections/desk"


@pytest.fixture
def point(server):
    """The point that lies furthest from any other."""
    points = server.http.get(f"{DESK}/map").json()["points"]

    def clearance(one):
        return min(abs(complex(one["x"] - each["x"], one["y"] - each["y"])) for each in points if each is not one)

    return max(points, key=clearance)


def pixel_of(page, point):
    """Where the point is in the window while the whole map shows."""
    expect(page.locator("canvas")).to_have_attribute("width", re.compile(r"\d"))
    box = page.locator("canvas").bounding_box()
    scale = min(box["width"], box["height"]) - 2 * MARGIN
    return [box[axis] + box[size] / 2 + (point[axis] - 0.5) * scale for axis, size in (("x", "width"), ("y", "height"))]


def expect_zoom(page, zoom):
    expect(page).to_have_url(re.compile(rf"at=[\d.]+_[\d.]+_{zoom:.2f}"))


def test_the_mouse_shows_titles_zooms_about_itself_drags_and_opens(visit, point):
    page = visit("#/desk/map")
    x, y = pixel_of(page, point)
    painted = """(canvas, [x, y]) => {
        const box = canvas.getBoundingClientRect();
        return canvas.getContext("2d").getImageData(x - box.x, y - box.y, 1, 1).data[3];
    }"""
    assert page.locator("canvas").evaluate(painted, [x, y]) > 200
    page.mouse.move(x, y)
    expect(page.locator(".tip strong")).to_have_text(point["title"])
    page.mouse.wheel(0, -500)
    expect_zoom(page, 2.718)
    middle = pixel_of(page, {"x": 0.5, "y": 0.5})
    page.mouse.down()
    page.mouse.move(*middle)
    page.mouse.up()
    page.mouse.click(*middle)
    expect(page.locator("article .id")).to_have_text(point["id"])
    page.go_back()
    page.mouse.click(*pixel_of(page, {"x": 0.5, "y": 0.5}))
    expect(page.locator("article .id")).to_have_text(point["id"])


def test_the_keyboard_zooms_and_steps_through_the_querys_hits(visit, server):
    text = server.site.stored()["T-2"]["text"]
    found = server.http.post(f"{DESK}/similar", json={"text": text, "collapse": True}).json()
    page = visit(f"#/desk/search?q={text}")
    page.get_by_role("link", name="Show the hits on the map").click()
    expect(page.locator(".found bdi")).to_have_text([hit["title"] for hit in found["hits"]])
    for key in ("+", "ArrowLeft", "n", "n", "n", "p"):
        page.locator("canvas").press(key)
    expect_zoom(page, 1.6)
    expect(page.locator(".tip strong")).to_have_text(found["hits"][1]["title"])
    page.keyboard.press("Enter")
    expect(page.locator("article .id")).to_have_text(ids(found)[1])


def test_fingers_pinch_and_a_second_tap_opens(visit, point):
    page = visit("#/desk/map", viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    x, y = pixel_of(page, {"x": 0.5, "y": 0.5})
    touches = page.context.new_cdp_session(page)
    for kind, reach in (("touchStart", 30), ("touchMove", 90), ("touchEnd", None)):
        fingers = [{"x": x + side * reach, "y": y, "id": side + 1} for side in (-1, 1) if reach]
        touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    expect_zoom(page, 3)
    page.get_by_role("button", name="Show the whole map").tap()
    page.touchscreen.tap(*pixel_of(page, point))
    expect(page.locator(".tip strong")).to_have_text(point["title"])
    page.touchscreen.tap(*pixel_of(page, point))
    expect(page.locator("article .id")).to_have_text(point["id"])


def test_a_hit_that_the_map_lacks_is_placed_on_it(visit, server, desk, name):
    page = visit(f"#/{name}/map")
    expect(page.locator("canvas")).to_be_visible()
    server.site.add([{"id": "new", "title": "printer toner paper jam kettle"}], name)
    page.get_by_label("Mark documents like this").fill("printer toner paper jam kettle")
    page.locator(".found a").first.hover()
    expect(page.locator(".tip strong")).to_have_text("printer toner paper jam kettle")
