import re

import pytest
from playwright.sync_api import expect

from tests.harness.site import ids
from tests.page.steps import PHONE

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
    for key in ("+", "ArrowLeft", "n", "n", "p"):
        page.locator("canvas").press(key)
    page.locator("canvas").dispatch_event("keydown", {"key": "т", "code": "KeyN"})
    expect_zoom(page, 1.6)
    expect(page.locator(".tip strong")).to_have_text(found["hits"][1]["title"])
    page.keyboard.press("Enter")
    expect(page.locator("article .id")).to_have_text(ids(found)[1])


def test_fingers_pinch_and_a_second_tap_opens(visit, point):
    page = visit("#/desk/map", **PHONE)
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


def test_a_tap_on_the_bubble_opens_its_own_document(visit, point):
    page = visit("#/desk/map", **PHONE)
    page.touchscreen.tap(*pixel_of(page, point))
    expect(page.locator(".tip strong")).to_have_text(point["title"])
    box = page.locator(".tip").bounding_box()
    page.touchscreen.tap(box["x"] + 12, box["y"] + box["height"] / 2)
    expect(page.locator("article .id")).to_have_text(point["id"])


def test_on_a_phone_the_hits_come_into_view_and_titles_touch_their_dots(visit, server):
    page = visit("#/desk/map?at=0_0_50", **PHONE)
    points = {point["id"]: point for point in server.http.get(f"{DESK}/map").json()["points"]}
    page.evaluate("""() => {
        const pen = CanvasRenderingContext2D.prototype;
        const { fillText, clearRect } = pen;
        pen.clearRect = function (...box) { window.written = []; clearRect.apply(this, box) };
        pen.fillText = function (text, x, y) {
            written.push([text, x, y, this.measureText(text).width]);
            fillText.call(this, text, x, y);
        };
    }""")
    text = server.site.stored()["T-2"]["text"]
    page.get_by_label("Mark documents like this").fill(text)
    expect(page.locator(".found a")).to_have_count(10)
    expect(page).not_to_have_url(re.compile("at=0_0_50"))
    pins = [each for each in page.evaluate("written") if each[0].isdigit()]
    assert sorted(int(pin[0]) for pin in pins) == list(range(1, 11))

    centre = points["T-2"]
    page.goto(f"{server.url}/#/desk/map?at={centre['x']}_{centre['y']}_4")
    expect(page.get_by_label("Mark documents like this")).to_be_empty()
    titles = {point["title"] for point in points.values()}
    page.wait_for_function("(titles) => written.some(([text]) => titles.includes(text))", arg=list(titles))
    box = page.locator("canvas").bounding_box()
    scale = (min(box["width"], box["height"]) - 2 * MARGIN) * 4

    def gap(point, x, y, width):
        across = box["width"] / 2 + (point["x"] - centre["x"]) * scale - x
        return max(abs(across) - width / 2, abs(box["height"] / 2 + (point["y"] - centre["y"]) * scale - y))

    for title, *place in (each for each in page.evaluate("written") if each[0] in titles):
        assert min(gap(point, *place) for point in points.values() if point["title"] == title) < 16


def test_a_hit_that_the_map_lacks_is_placed_on_it(visit, server, desk, name):
    page = visit(f"#/{name}/map")
    expect(page.locator("canvas")).to_be_visible()
    server.site.add([{"id": "new", "title": "printer toner paper jam kettle"}], name)
    page.get_by_label("Mark documents like this").fill("printer toner paper jam kettle")
    page.locator(".found a").first.hover()
    expect(page.locator(".tip strong")).to_have_text("printer toner paper jam kettle")
