import json
import subprocess
import sys

import orjson
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from nearkin.documents.document import normalize_key
from nearkin.importing.request import ImportRequest, prepare
from nearkin.operations import imports
from tests.harness.site import unique_name

TRICKY = st.sampled_from(
    ["01/02/2026", "2026-03-01 09:30", "1,5", "007", "12.0", "true", "n/a", " a\r\n", "1/Sep/25 9:40;a;b"]
)
TEXT = st.text() | TRICKY
WORDS = TEXT.map(lambda text: f"{text}." if not text.replace("\0", "").strip() else text)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)
KEYS = (
    (st.text(min_size=1) | st.sampled_from(["id", "text", "date", "metadata", "items"])).map(normalize_key).filter(bool)
)
DOCUMENTS = st.fixed_dictionaries(
    {"title": WORDS},
    optional={
        "id": WORDS | st.integers(),
        "text": TEXT,
        "answer": TEXT,
        "date": st.sampled_from(["1914-09-16", "2026-03-01T09:30:00.5+03:00", "2026-10-25 03:30"]),
        "metadata": st.dictionaries(KEYS, VALUES, max_size=4),
    },
)


def exported(site, name):
    return b"".join(orjson.dumps(document) + b"\n" for document in site.stored(name).values())


def imported(site, path, name, **flags):
    imports.run(site.database, name, [str(path)], ImportRequest(**flags))
    return exported(site, name)


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(DOCUMENTS, min_size=1, max_size=4, unique_by=lambda d: str(d.get("id", d["title"])).replace("\0", "")))
@example(
    [{"id": 1, "text": "книга " * 100_000, "metadata": {"items": [{"text": 1e20}], "n": 1.0}}, {"id": 2, "title": "a"}]
)
def test_an_export_indexed_anew_exports_the_same_bytes(site, save, batch):
    site.add(batch, name := unique_name())
    first = exported(site, name)
    assert imported(site, save(first, "export"), unique_name(), timezone="Asia/Tokyo") == first


def test_an_export_reads_back_whatever_columns_the_collection_remembers(sqlite_site, save):
    first = imported(sqlite_site, save("Ref,Gripe,Fix,When\n7,a,b,2026-03-01\n"), "desk", text_field="Gripe")
    flags = {"id_field": "", "text_field": "Gripe", "answer_field": "Fix", "date_field": ""}
    edited = first.replace(b'"date":null', b'"date":"2026-01-01"')
    prepare(sqlite_site.database, "desk", ImportRequest(**flags))
    assert imported(sqlite_site, save(edited, "export"), "desk") == edited


def test_a_compressed_table_is_read_from_standard_input(sqlite_site, exports):
    with (exports / "lenta.csv.bz2").open("rb") as stdin:
        command = [sys.executable, "-m", "nearkin.cli", "index", "-", "--no-build", "--json"]
        done = subprocess.run(command, stdin=stdin, env=sqlite_site.environment(), capture_output=True, check=True)
    report = json.loads(done.stdout)
    assert (report["added"], report["files"][0]["fields"]["id"]) == (3, "url")
