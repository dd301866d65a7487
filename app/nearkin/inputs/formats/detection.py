"""Telling which form a file is in, by its contents first and its name second.

Each reader is imported when its form turns up, because some of their libraries are slow to load.
"""

import re
from collections.abc import Iterator

from nearkin.inputs import decoding
from nearkin.inputs.errors import InputError
from nearkin.inputs.formats import mail, pages
from nearkin.inputs.formats.delimited import delimited_table, sniff
from nearkin.inputs.formats.json_files import LINE_SUFFIXES, json_table
from nearkin.inputs.options import InputOptions
from nearkin.inputs.reading import Reading
from nearkin.inputs.sources import File
from nearkin.inputs.tables import Table

_FORMATS = "CSV, TSV, Excel, JSON, JSON Lines, Parquet, mbox, .eml, .txt, .md or .html"
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
_JSON_SUFFIXES = (".json", *LINE_SUFFIXES)
_TABLE_SUFFIXES = (*_WORKBOOK_SUFFIXES, *_DELIMITED_SUFFIXES, *_JSON_SUFFIXES, ".parquet", ".pq", ".txt")
_MAIL_HEADERS = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*){3}")
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*[{\]])')
_ABOUT_THE_FOLDER = re.compile(r"readme|licen[cs]e", re.IGNORECASE)


def tables(source: str, files: Iterator[File], options: InputOptions) -> Iterator[tuple[Table, File | None]]:
    """The tables of one source, each with its file; all its mail is one table, and all its pages another."""
    name = "standard input" if source == "-" else source
    letters: list[File] = []
    texts: list[File] = []
    left = Reading(name, "other files")
    any_table = False
    for file in files:
        if _is_mail(file):
            letters.append(file)
        elif file.inside and file.suffix not in (*_TABLE_SUFFIXES, *pages.SUFFIXES):
            left.skip(str(file.member), "it is in no form that nearkin reads")
        elif (found := _tables(file, options)) is None:
            texts.append(file)
        else:
            any_table = True
            yield from ((table, file) for table in found)
    if letters:
        yield mail.mail_table(name, letters, options), None
    if (any_table or letters) and all(_ABOUT_THE_FOLDER.fullmatch(file.member.stem) for file in texts):
        for file in texts:
            left.skip(str(file.member), "it describes the other files")
    elif texts:
        yield pages.pages_table(name, texts, options), None
    if left.skipped:
        yield Table(left), None


def _is_mail(file: File) -> bool:
    head = file.head(16_384)
    if file.suffix in (".eml", ".mbox", ".mbx"):
        return bool(head.strip())
    if file.suffix in (*_TABLE_SUFFIXES, *pages.SUFFIXES):
        return False
    bare = _MAIL_HEADERS.match(head) and re.search(rb"(?im)^from:", head)
    return bool(bare or mail.SEPARATOR.match(head))


def _tables(file: File, options: InputOptions) -> Iterator[Table] | None:
    """The file's tables, or None if it is one document."""
    head = file.head()
    if head.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        from nearkin.inputs.formats.workbooks import workbook_tables

        return workbook_tables(file, options)
    if head.startswith(b"PAR1\x15"):
        from nearkin.inputs.formats.parquet import parquet_table

        return iter([parquet_table(file, options)])
    if file.suffix in pages.SUFFIXES and file.suffix != ".txt":
        return None

    is_json = file.suffix in _JSON_SUFFIXES or _JSON_START.match(head.decode("utf-8-sig", "replace"))
    if is_json:
        # JSON is always Unicode, and taking a damaged file for some code page would garble all of it.
        encoding = options.encoding or decoding.detect(file.head(4096), decoding.UNICODE) or "utf-8"
    elif not (encoding := options.encoding or ""):
        sample = decoding.sample(file.path)
        if encoding := decoding.detect(sample) or "":
            decoding.check_unmixed(file.name, sample, encoding)
    if not encoding:
        if file.inside and file.suffix == ".txt":
            return None
        raise InputError(
            f"{file.name} is not text, nor another form that nearkin reads. Export it as {_FORMATS}; "
            "if it is one of those, name its encoding with --encoding."
        )
    try:
        with decoding.open_text(file.path, encoding) as text:
            start = text.read(2**18)
    except UnicodeError as error:
        raise InputError(f"{file.name} is not {encoding} ({error}). Name its encoding with --encoding.") from None
    if not start.strip():
        return None if file.suffix == ".txt" else iter([Table(Reading(file.name, "empty file"))])
    if (file.suffix in _JSON_SUFFIXES or _JSON_START.match(start)) and not (file.inside and file.suffix == ".txt"):
        return iter([json_table(file, encoding, options)])
    if file.suffix != ".txt" and re.match(r"\s*<(?:\?xml|!doctype|html|table|rss)", start, re.IGNORECASE):
        raise InputError(f"{file.name} is XML or HTML, not a table that nearkin reads. Export it as {_FORMATS}.")
    dialect = sniff(start, options)
    if file.suffix == ".txt":
        tabbed = dialect.delimiter == "\t" and not file.inside
        if dialect.regular < 0.5 or not (len(dialect.fields) > 1 or (tabbed and dialect.width > 1)):
            return None
    return iter([delimited_table(file, encoding, dialect, options)])
