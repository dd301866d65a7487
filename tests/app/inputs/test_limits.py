"""Small files that would take gigabytes or minutes, each read under a cap on memory and on CPU time."""

import gzip
import io
import json
import struct
import subprocess
import sys
import tarfile
import zipfile
from compression import zstd

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

MB = 2**20
SCRIPT = """
import resource, sys
from pathlib import Path
from nearkin.inputs.staging import InputError, InputOptions, stage

resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
try:
    with stage([sys.argv[1]], InputOptions(), Path(sys.argv[2])) as staged:
        print(f"read {staged.count}")
except InputError as error:
    print(error)
"""


def packed(start, piece, times, end=""):
    return zstd.compress((start + piece * times + end).encode())


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def workbook(far_cell):
    book = openpyxl.Workbook()
    book.active.append(["id", "text"])
    book.active.append([1, "a"])
    book.active[far_cell] = "stray"
    book.save(out := io.BytesIO())
    return out.getvalue()


def open_document():
    cell = '<table:table-cell table:number-columns-repeated="1000" office:value-type="string"><text:p>a</text:p>'
    row = f'<table:table-row table:number-rows-repeated="90000">{cell}</table:table-cell></table:table-row>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<office:spreadsheet><table:table table:name="S">{row}</table:table></office:spreadsheet>',
        }
    )


def repeats(text, times):
    return pyarrow.DictionaryArray.from_arrays(pyarrow.repeat(pyarrow.scalar(0, pyarrow.int8()), times), [text])


def parquet(column, **options):
    out = io.BytesIO()
    table = pyarrow.table({"text": column})
    pyarrow.parquet.write_table(table, out, compression="zstd", dictionary_pagesize_limit=64 * MB, **options)
    return out.getvalue()


def nested_mail(depth):
    parts = "".join(f'Content-Type: multipart/mixed; boundary="b{n}"\n\n--b{n}\n' for n in range(depth))
    return f"From: a@example.org\n{parts}\nhello"


def empty_folders(count):
    header = tarfile.TarInfo("folder")
    header.type = tarfile.DIRTYPE
    return zstd.compress(header.tobuf() * count)


CASES = {
    "deep.json": (lambda: '{"a":' + "[" * 30_000 + "]" * 30_000 + "}", "nested more than"),
    "deep-objects.json": (lambda: "[" + '{"a":' * 30_000, "nested more than"),
    "long-key.json": (lambda: '{"a":[{"' + "k" * 200_000 + '":{' + '"a":1,' * 20_000 + '"b":1}}]}', "the keys above"),
    "long-key.jsonl": (lambda: json.dumps({"text": "a", "k" * 200_000: dict.fromkeys(range(20_000))}), "keys above"),
    "uneven.json": (lambda: json.dumps([{"text": "a", "b": [{n: 1} for n in range(20_000)]}]), "1,000,000 values"),
    "empty-objects.jsonl.zst": (lambda: packed('{"text":"a","b":[', "{},", 20_000_000, "{}]}"), "lines"),
    "numbers.jsonl.zst": (lambda: packed('{"text":"a","b":[', "0,", 8_000_000, "0]}"), "millions of values"),
    "frame.json.zst": (lambda: packed('{"text":[', '"a",', 4_000_000, '"a"]}'), "rows"),
    "wide.csv.zst": (lambda: packed("id,text\n1,a", ",", 8 * MB), "millions of cells"),
    "quotes.csv": (lambda: "id,text\n" + 'a","\n' * 50_000, "quote"),
    "blank-lines.csv.gz": (lambda: gzip.compress(b"id,text\n" + b"\n" * 20 * MB), "lines"),
    "long.zst": (lambda: zstd.compress(bytes(MB)) * 1_000, "bytes"),
    "folders.tar.zst": (lambda: empty_folders(50_000), "rows"),
    "far-corner.xlsx": (lambda: workbook("XFD1048576"), "A cell far from the table"),
    "far-cell.xlsx": (lambda: workbook("CV500000"), "A cell far from the table"),
    "repeats.ods": (open_document, "expands past the limit"),
    "rows.parquet": (lambda: parquet(repeats("a", 20_000_000)), "rows"),
    "texts.parquet": (lambda: parquet(repeats("a " * 4 * MB, 300), store_schema=False), "characters"),
    "list.parquet": (
        lambda: parquet(pyarrow.ListArray.from_arrays([0, 5_000], repeats("a" * MB, 5_000)), store_schema=False),
        "limit for a row",
    ),
    "deep.eml": (lambda: nested_mail(5_000), "nested more than"),
    "comments.eml": (lambda: "From: " + "(" * 50_000 + ")" * 50_000 + "\n\nhello", "nested too deep"),
    "line.eml.zst": (lambda: packed("From: a\nSubject: b\n\n", "a", 120 * MB), "unpacks to more than 32 MB"),
    "subject.eml": (lambda: "Subject: " + "=?utf-8?q?a?=\n " * 100_000 + "\n\nhello", "headers are past"),
    "deep.xml": (lambda: "<a>" * 100_000, "nested more than"),
    "elements.xml.zst": (lambda: packed("<rss><channel><item>", "<a/>", 20_000_000), "lines"),
    "attributes.xml": (lambda: "<feed><entry " + " ".join(f'a{n}=""' for n in range(1_000_001)) + ">", "elements"),
    "deep.html": (lambda: "<div>" * 200_000, "leaves thousands of them open"),
    "copies.html": (lambda: "<p>" + "".join(f"<b id={n}>" for n in range(3_000)) + "<p>a" * 9_000, "leaves thousands"),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_a_small_file_that_would_take_gigabytes_is_refused(save, tmp_path, name):
    make, cause = CASES[name]
    command = [sys.executable, "-c", SCRIPT, save(make(), name), tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    assert cause in done.stdout.replace(str(tmp_path), "").replace(name, "")


@pytest.mark.parametrize(("start", "offset"), [(b"", 44), ("__substg1.0_1000001F".encode("utf-16-le"), 120)])
def test_an_outlook_message_cannot_claim_more_than_its_file_holds(refusal, exports, start, offset):
    content = bytearray((exports / "outlook" / "question.msg").read_bytes())
    struct.pack_into("<I", content, content.index(start) + offset, 2**31)
    assert "its parts are larger than the file" in refusal(bytes(content), "a.msg")


def test_an_old_page_that_closes_no_tag_is_within_the_limits(read):
    content = "".join(f'<p><a name="{n}"><font size=2>word' for n in range(2_000))
    assert read(content, "a.html").documents[0].text.split() == ["word"] * 2_000


def test_a_stray_cell_within_the_limit_costs_only_its_row(read):
    found = read(workbook("C20000"), "a.xlsx")
    assert (found.column("text"), found.readings[0].skipped) == (["a"], 1)
