"""Telling which format a file is in, by its contents first and its name second.

A new format is a module with a `read(file, options)` that yields tables, and a line in `FORMATS`. The module is
imported only when its format turns up, because some of the libraries are slow to load.
"""

import re
from collections.abc import Callable, Iterator
from pkgutil import resolve_name
from typing import NamedTuple

from nearkin.inputs.options import InputOptions
from nearkin.inputs.reading import Reading
from nearkin.inputs.sources import File
from nearkin.inputs.tables import Table

type Reader = Callable[[File, InputOptions], Iterator[Table] | None]


class Format(NamedTuple):
    """A format of which one file holds tables. `signature` matches the start of such a file."""

    module: str
    suffixes: tuple[str, ...]
    signature: bytes
    binary: bool = False


# The first that fits is taken.
FORMATS = (
    Format("workbooks", (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), rb"PK\x03\x04|\xd0\xcf\x11\xe0", binary=True),
    Format("parquet", (".parquet", ".pq"), rb"PAR1\x15", binary=True),
    Format("json_files", (".json", ".jsonl", ".ndjson"), rb'\s*(?:\{\s*["}]|\[\s*(?:\[\s*)?[{\]])'),
    Format("xml_files", (".xml", ".rss", ".atom", ".rdf"), rb"\s*<(?:[?!]|[\w:.-]+(?:\s|/?>\s*<))"),
    Format("delimited", (".csv", ".tsv", ".tab", ".psv"), rb""),
)

_PAGE_SUFFIXES = (".txt", ".text", ".rst", ".md", ".markdown", ".html", ".htm", ".xhtml")
_KNOWN_SUFFIXES = {*_PAGE_SUFFIXES, *(suffix for each in FORMATS for suffix in each.suffixes)}
_HEADERS = rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*){2}"
_MBOX = re.compile(rb"\s*From \S.{0,300}\n" + _HEADERS)
_MESSAGE = re.compile(_HEADERS + rb"[\w-]+:")
_ABOUT_THE_FOLDER = re.compile(r"readme|licen[cs]e", re.IGNORECASE)


def tables(name: str, files: Iterator[File], options: InputOptions) -> Iterator[tuple[Table, File | None]]:
    """The tables of one source, each with its file; all its mail is one table, and all its pages another."""
    mail: list[File] = []
    pages: list[File] = []
    others = Reading(name, "other files")
    any_table = False
    for file in files:
        if _is_mail(file):
            mail.append(file)
        elif file.inside and file.suffix not in _KNOWN_SUFFIXES:
            others.skip(str(file.member), "it is in no format that nearkin reads")
        elif (found := _tables(file, options)) is None:
            pages.append(file)
        else:
            any_table = True
            yield from ((table, file) for table in found)
    if mail:
        from nearkin.inputs.formats.mail import mail_table

        yield mail_table(name, mail, options), None
    if (any_table or mail) and all(_ABOUT_THE_FOLDER.fullmatch(file.member.stem) for file in pages):
        for file in pages:
            others.skip(str(file.member), "it describes the other files")
    elif pages:
        from nearkin.inputs.formats.pages import pages_table

        yield pages_table(name, pages, options), None
    if others.skipped:
        yield Table(others), None


def _is_mail(file: File) -> bool:
    head = re.sub(rb"\r\n?", b"\n", file.ascii_head(16_384))
    if file.is_compound:
        from nearkin.inputs.formats.outlook import is_message

        return file.suffix == ".msg" or is_message(file)
    if file.suffix in (".eml", ".mbox", ".mbx"):
        return bool(head.strip())
    if file.suffix in _KNOWN_SUFFIXES and file.suffix not in (".txt", ".text"):
        return False
    if _MBOX.match(head):
        return True
    return file.suffix not in _PAGE_SUFFIXES and bool(_MESSAGE.match(head) and re.search(rb"(?im)^from:", head))


def _tables(file: File, options: InputOptions) -> Iterator[Table] | None:
    """The file's tables, or None if it is one document."""
    found = _format(file)
    if found is None:
        return None
    read: Reader = resolve_name(f"{__package__}.{found.module}:read")
    return read(file, options)


def _format(file: File) -> Format | None:
    head = file.head(4096)
    if binary := next((each for each in FORMATS if each.binary and re.match(each.signature, head)), None):
        return binary
    if file.suffix in _PAGE_SUFFIXES and file.suffix != ".txt":
        return None
    start = file.ascii_head(4096)
    if not start.strip() or (file.suffix == ".txt" and (file.inside or re.match(rb"\s*<(?!\?xml)", start))):
        return FORMATS[-1]
    texts = [each for each in FORMATS if not each.binary]
    by_contents = (each for each in texts[:-1] if re.match(each.signature, start))
    by_name = (each for each in texts if file.suffix in each.suffixes)
    return next(by_contents, None) or next(by_name, FORMATS[-1])
