import json

import pytest

from tests.harness.site import ids
from tests.harness.tickets import tickets


def test_index_imports_builds_and_says_where(site):
    done = site.run("index", site.file(tickets()), "--clusters", 4)
    assert f"Data folder: {site.settings.data_dir}\nCollection: default\n" in done.stderr
    assert "60 added" in done.stdout and "60 documents" in done.stdout and "4 clusters" in done.stdout
    assert site.similar("default", text="ref7x")["build"] in done.stdout


def test_with_no_file_it_rebuilds_and_auto_forgets_a_number(sqlite_site):
    sqlite_site.add(tickets())
    sqlite_site.build(clusters=3, seed=5)
    build = sqlite_site.json("index", "--clusters", "auto", "--no-fold-diacritics")["build"]
    assert build["options"] == {"clusters": None, "seed": 5, "fold_diacritics": False}


@pytest.mark.parametrize("count", [1, 3, 70])
def test_a_tiny_corpus_indexes_and_answers(sqlite_site, count):
    sqlite_site.add(tickets(count))
    build = sqlite_site.build()
    found = sqlite_site.similar(text=tickets(count)[-1]["text"])
    assert (found["build"], ids(found)[0]) == (build, f"T-{count - 1}")


def test_a_dry_run_shows_the_first_documents_and_creates_nothing(sqlite_site):
    report = sqlite_site.json("index", sqlite_site.file(tickets(5)), "--dry-run")
    assert (report["added"], report["first_documents"], report["build"]) == (5, tickets(3), None)
    assert not sqlite_site.settings.data_dir.exists()


def test_a_file_that_fails_validation_stores_nothing(sqlite_site):
    path = sqlite_site.file(tickets(2))
    path.write_bytes(path.read_bytes() + b"{broken\n")
    assert "line 3" in sqlite_site.run("index", path, status=1).stderr
    assert sqlite_site.json("collections") == {"collections": []}


def test_field_options_and_dropped_columns_are_remembered(sqlite_site):
    site, table = sqlite_site, sqlite_site.folder / "export.csv"
    table.write_text("ref,what,who,phone,date\n1,printer jams,Ona,555,2026-03-01 12:00\n")
    flags = ["--id-field", "ref", "--text-field", "what", "--drop-field", "who", "--timezone", "Europe/Vilnius"]
    site.run("index", table, "--no-build", *flags)
    table.write_text("ref,what,who,phone,date\n2,vpn drops,Jonas,556,2026-03-01 12:00\n")
    site.run("index", table, "--no-build", "--drop-field", "phone")
    second = site.stored("default")["2"]
    assert (second["text"], second["date"], second["metadata"]) == ("vpn drops", "2026-03-01T10:00:00Z", {})


def test_sync_is_refused_until_forced(sqlite_site):
    site = sqlite_site
    site.run("index", site.file(tickets(20)), "--no-build")
    assert "--force" in site.run("index", site.file(tickets(5)), "--sync", status=1).stderr
    assert site.json("index", site.file(tickets(5)), "--sync", "--force", "--no-build")["deleted"] == 15


def test_export_reads_back_to_the_same_bytes(site):
    site.add(
        [*tickets(5), {"id": "007", "title": "Ж\u2028😀", "date": "2026-03-01", "metadata": {"x": [1.5, {"a": None}]}}]
    )
    exported = site.run("export").stdout
    site.run("index", "-", "-c", "copy", "--no-build", stdin=exported)
    assert site.run("export", "-c", "copy").stdout == exported
    assert json.loads(exported.split("\n")[0]) == site.stored()["007"]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["absent.jsonl"], 1, "absent.jsonl"),
        ([], 1, "There is no data"),
        (["--sync"], 2, "need a FILE"),
        (["x", "--clusters", "0"], 2, "--clusters"),
        (["x", "--ann", "annoy"], 2, "'hnsw'"),
        (["x", "--timezone", "Mars"], 2, "--timezone"),
        (["x", "--as-of", "yesterday"], 2, "--as-of"),
        (["x", "-c", "Bad Name"], 2, "cannot name a collection"),
    ],
)
def test_a_wrong_call_names_its_cause(sqlite_site, arguments, status, cause):
    assert cause in sqlite_site.run("index", *arguments, status=status).stderr
