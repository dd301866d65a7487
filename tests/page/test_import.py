import os
import re
import subprocess

from playwright.sync_api import expect

from tests.harness.tickets import tickets
from tests.page.steps import QUERY


def export():
    rows = [f"{t['id']},{t['title']},{t['text']} {t['title']},Fixed by {t['text']},u@example.test" for t in tickets(24)]
    return "\n".join(["Key,Subject,Alpha,Beta,Email", *rows])


def drop(page, filename, content):
    carry = "([name, content]) => { const d = new DataTransfer(); d.items.add(new File([content], name)); return d }"
    page.locator("main").dispatch_event("drop", {"dataTransfer": page.evaluate_handle(carry, [filename, content])})


def test_an_empty_server_leads_from_a_dropped_file_to_an_answer(visit, server, name):
    page = visit(key=server.site.key("admin", name))
    expect(page.get_by_role("heading", name="No collections yet")).to_be_visible()
    drop(page, f"{name.upper()}.csv", export())
    expect(page.get_by_label("Name of the new collection")).to_have_value(name)
    expect(page.get_by_role("alert")).to_contain_text("“Text”")
    for field, column in {"Text": "Alpha", "Answer": "Beta", "Id": "Key"}.items():
        page.get_by_role("combobox", name=field, exact=True).select_option(label=column)
    page.get_by_role("checkbox", name="Email").uncheck()
    expect(page.get_by_text("5 columns, 1 left out")).to_be_visible()
    expect(page.locator(".preview .answer").first).to_contain_text("Fixed by")
    assert server.http.get(f"/v1/collections/{name}").status_code == 404

    page.get_by_role("button", name="Import 24 documents").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_text("The build is ready.")).to_be_visible()
    page.keyboard.press("Enter")
    page.get_by_label(QUERY).fill("ref5x")
    expect(page.locator(".card .answer").first).to_contain_text("ref5x")
    assert server.site.stored(name)["T-5"]["metadata"] == {}
    assert server.site.collection(name).build_id


def test_a_write_key_imports_into_an_existing_collection_and_a_read_key_is_refused(visit, server, name):
    server.site.add([{"id": "old", "text": "kettle"}], name)
    chosen = {"name": "more.csv", "mimeType": "text/csv", "buffer": b"id,text\n<i>1</i>,oven\n"}
    page = visit(f"#/{name}/import", key=server.site.key("write", name))
    page.get_by_label("File").set_input_files(chosen)
    expect(page.locator(".preview .id")).to_have_text("<i>1</i>")
    page.get_by_role("button", name="Import 1 document").click()
    page.get_by_role("link", name=f"Search {name}").click()
    expect(page.get_by_role("heading", name="Search 2 documents")).to_be_visible()

    page = visit(f"#/{name}/import", key=server.site.key("read", name))
    page.get_by_label("File").set_input_files(chosen)
    expect(page.get_by_role("alert")).to_contain_text("write")


def test_the_commands_on_an_empty_servers_page_work_as_they_are_printed(visit, server, tmp_path):
    key = server.site.key("admin", "default")
    page = visit(key=key)
    page.get_by_text("Or use a terminal").click()
    expect(page.get_by_text("First set NEARKIN_KEY")).to_be_visible()
    (tmp_path / "tickets.csv").write_text("id,text\n1,The VPN drops\n2,The printer jams\n")
    send, search = page.locator("pre").all_inner_texts()

    def run(command):
        environment = {"PATH": os.environ["PATH"], "NEARKIN_KEY": key}
        return subprocess.run(
            ["sh", "-c", command], cwd=tmp_path, env=environment, capture_output=True, text=True
        ).stdout

    try:
        assert server.wait_for_job(re.search(r'"id":"(\w+)"', run(send))[1])["status"] == "succeeded"
        assert run(search).startswith('{"hits":[{"id":"1"')
    finally:
        server.http.delete("/v1/collections/default")


def test_a_column_that_the_collection_leaves_out_can_be_restored_without_the_others(visit, server, name):
    content = b"id,text,email,phone\n1,kettle,u@example.test,555\n"
    first = server.http.post(f"/v1/collections/{name}/imports?drop_field=email&drop_field=phone", content=content)
    server.wait_for_job(first.json()["id"])
    page = visit(f"#/{name}/import")
    page.get_by_label("File").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": content})
    page.get_by_text("4 columns, 2 left out").click()
    page.get_by_role("checkbox", name="phone").check()
    page.get_by_role("button", name="Import 1 document").click()
    expect(page.get_by_text("Imported 1 document")).to_be_visible()
    assert server.site.stored(name)["1"]["metadata"].keys() == {"phone"}
