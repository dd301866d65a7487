"""What the tests do and check on the page again and again."""

from playwright.sync_api import expect

from tests.harness.site import ids

QUERY = "Find documents like this"
PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}


def expect_hits(page, server, collection="desk", **request):
    """The page comes to show the API's hits, in order."""
    found = server.http.post(f"/v1/collections/{collection}/similar", json=request).json()
    assert found["hits"]
    expect(page.locator(".card .id")).to_have_text(ids(found))
    return found


def open_filter(page, field, test):
    page.get_by_role("button", name="Add a filter").click()
    page.get_by_label("Field").select_option(label=field)
    page.get_by_label("Test").select_option(label=test)


def add_filter(page, field, test, value=None):
    open_filter(page, field, test)
    if value:
        page.get_by_label("Value").fill(value)
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("button", name="Apply")).to_be_hidden()


def give_key(page, key):
    page.get_by_label("Key", exact=True).fill(key)
    page.get_by_role("button", name="Continue").click()
