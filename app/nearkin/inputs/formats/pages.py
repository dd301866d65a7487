"""Text, Markdown and HTML files, each of which is one document."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import yaml

from nearkin.inputs.columns.names import fields_named
from nearkin.inputs.decoding import detect, open_text, sample
from nearkin.inputs.markup import read_html
from nearkin.inputs.options import InputOptions
from nearkin.inputs.reading import Reading
from nearkin.inputs.sources import File
from nearkin.inputs.tables import MAX_ROW_SIZE, Table, record_blocks

MARKDOWN = (".md", ".markdown")
HTML = (".html", ".htm", ".xhtml")
SUFFIXES = (".txt", ".text", ".rst", *MARKDOWN, *HTML)

_LABELS = {"id": "path", "title": "heading or file name", "text": "contents"}
_FRONT_MATTER = re.compile(r"---\n(.{0,20000}?)\n---\n", re.DOTALL)
_HEADING = re.compile(r"\s*+(?:# ++(.+)|(.+)\n=+ *)(?:\n|$)")


def pages_table(source: str, files: Sequence[File], options: InputOptions) -> Table:
    """A row for each file. Its path is the id, and its subfolder the metadata key `folder`."""
    table = Table(Reading(source, "text files", skip_bad_rows=options.skip_bad_rows), typed=True, labels=_LABELS)
    table.blocks = record_blocks(table, _records(files, table, options))
    return table


def _records(files: Sequence[File], table: Table, options: InputOptions) -> Iterator[tuple[str, dict[str, Any], int]]:
    reading, encodings = table.reading, set()
    for index, file in enumerate(files):
        table.done, place = index / len(files), str(file.member)
        if file.cut_at or file.path.stat().st_size > MAX_ROW_SIZE:
            reading.reject(place, "it is truncated" if file.cut_at else f"it is past {MAX_ROW_SIZE // 2**20} MB")
            continue
        encoding = options.encoding or detect(sample(file.path))
        if encoding is None:
            reading.reject(place, "it is not text")
            continue
        with open_text(file.path, encoding) as stream:
            text = stream.read()
        if "\udcff" in text:
            reading.reject(place, f"it is not {encoding}; name its encoding with --encoding")
            continue
        encodings.add(encoding)
        yield place, _record(file, text, options), len(text)
    reading.encoding = ", ".join(sorted(encodings)) or None


def _record(file: File, text: str, options: InputOptions) -> dict[str, Any]:
    title = ""
    front: dict[str, Any] = {}
    if file.suffix in HTML:
        title, text = read_html(text)
    elif file.suffix in MARKDOWN:
        front, text = _front_matter(text)
        title = front.pop("title", "")
        if not title and (heading := _HEADING.match(text)):
            title, text = (heading[1] or heading[2]).strip(), text[heading.end() :]
    text = text.strip()
    if not title and text and re.search(r"[^\W\d_]{2}", file.member.stem):
        title = file.member.stem.replace("_", " ")
    # Other names for the id, title or text would be ambiguous beside the file's own.
    own = {key: fields_named([key], options) & {"id", "text"} or key == "folder" for key in front}
    record = {f"page {key}" if own[key] else key: value for key, value in front.items()}
    folder = "/".join(file.member.parts[:-1])
    return {"id": str(file.member), "title": title, "text": text, "folder": folder} | record


def _front_matter(text: str) -> tuple[dict[str, Any], str]:
    """A Markdown file's leading YAML, and the rest. Unless it is only words and lists, it stays in the text."""
    found = _FRONT_MATTER.match(text)
    try:
        front = yaml.load(found[1], yaml.BaseLoader) if found else None
    except yaml.YAMLError, RecursionError:
        front = None
    if not found or not isinstance(front, dict):
        return {}, text
    items = (item for value in front.values() for item in (value if isinstance(value, list) else [value]))
    if not all(isinstance(item, str) for item in items):
        return {}, text
    return {key.lower(): value for key, value in front.items()}, text[found.end() :]
