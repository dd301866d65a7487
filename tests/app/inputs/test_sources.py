import bz2
import gzip
import io
import lzma
import os
import shutil
import threading
import zipfile
from compression import zstd

import pytest

from nearkin.inputs.limits import EXPANSION

FREE_EXPANSION = EXPANSION["bytes"][0]
TABLE = ("id,text\n" + "".join(f"{n},ticket {n * 7919}\n" for n in range(2_000))).encode()
PAGES = {
    "vpn_drops.txt": "Не работает подключение из дома\r\n".encode("cp1251"),
    "billing/refund.md": "# Refunds\n\nThey take *three* days.\n",
    "billing/eu/vat.md": "---\ntitle: VAT\ndate: 2026-03-01\ntags: [tax, eu]\n---\nSend the number.\n",
    "it/wifi.HTML": "<title>Wi-Fi</title><style>p{}</style><p>Join <b>g</b>uest &amp; wait</p><p>Done<script>x",
    "it/logo.png": b"\x89PNG\0",
    ".git/notes.txt": "hidden",
}


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        zstd.compress,
        lambda data: zipped({"a.csv": data, "__MACOSX/._a.csv": "x"}),
    ],
)
def test_compression_is_found_by_contents_and_truncation_is_refused(read, refusal, pack):
    assert read(pack(TABLE), "export").documents == read(TABLE).documents
    assert "truncated" in refusal(pack(TABLE)[:-200], "export")


def test_the_whole_rows_of_a_truncated_stream_can_be_kept(read):
    found = read(gzip.compress(TABLE)[:-200], skip_bad_rows=True)
    assert 1_000 < len(found.documents) < 2_000
    assert found.documents == read(TABLE).documents[: len(found.documents)]
    assert not found.readings[0].complete


def test_an_archive_that_expands_past_the_limit_is_refused(refusal):
    assert "expands past the limit" in refusal(gzip.compress(b"a" * 2**20) * (FREE_EXPANSION // 2**20 + 1))
    assert "expands past the limit" in refusal(zipped({"a.csv": bytes(FREE_EXPANSION + 1)}))
    assert "nested" in refusal(zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.csv": TABLE})})})}))


def test_each_page_of_a_folder_is_a_document(read, save, tmp_path):
    for name, content in PAGES.items():
        save(content, f"kb/{name}")
    found = read(tmp_path / "kb")
    assert sorted(found.documents) == [
        ("billing/eu/vat.md", "VAT", "Send the number.", None, "2026-03-01",
         {"folder": "billing/eu", "tags": ["tax", "eu"]}),
        ("billing/refund.md", "Refunds", "They take *three* days.", None, None, {"folder": "billing"}),
        ("it/wifi.HTML", "Wi-Fi", "Join guest & wait\nDone", None, None, {"folder": "it"}),
        ("vpn_drops.txt", "vpn drops", "Не работает подключение из дома", None, None, {}),
    ]  # fmt: skip
    assert "skipped it/logo.png" in found.report
    for form in ("zip", "gztar"):
        archive = shutil.make_archive(str(tmp_path / "packed"), form, tmp_path, "kb")
        assert sorted(read(tmp_path / archive).documents) == sorted(found.documents)


def test_other_tables_in_an_export_are_named_and_left(read):
    found = read(zipped({"tickets.csv": TABLE, "users.csv": "id,login\n1,x\n", "README.txt": "About this export"}))
    assert len(found.documents) == 2_000
    assert "users.csv has no column known to hold text" in found.report


def test_a_column_of_prose_is_guessed_at_only_where_no_table_has_a_known_one(read):
    notes = "id,remarks\nx,works from home on Fridays\n"
    assert len(read(zipped({"tickets.csv": TABLE, "users.csv": notes})).documents) == 2_000
    assert read(zipped({"logins.csv": "id,login\n1,x\n", "users.csv": notes})).column("id") == ["x"]


def test_a_compressed_page_is_known_by_its_inner_name(read):
    assert read(zstd.compress(b"# Refunds\n\nThree days."), "a.md.zst").documents[0][:2] == ("a.md", "Refunds")


def test_a_pipe_is_read_like_a_file(read, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[gzip.compress(TABLE)]).start()
    assert len(read(pipe).documents) == 2_000


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "holds no documents"),
        (b"id,text\n", "holds no documents"),
        (b"%PDF-1.4\n\0\1\2", "is not text"),
        (b"<?xml version='1.0'?><rss/>", "holds no documents"),
        (b"<!DOCTYPE html><html><table><tr><td>a", "is HTML"),
        (zipped({"[Content_Types].xml": "<a/>", "word/document.xml": "<a/>"}), "is not a workbook"),
        (zipped({}), "holds no documents"),
    ],
)
def test_a_file_with_no_documents_says_why(refusal, content, cause):
    assert cause in refusal(content)


def test_a_missing_file_is_named(refusal, tmp_path):
    assert "absent.csv: no such file" in refusal(tmp_path / "absent.csv")
