"""Text, Markdown and HTML files, each of which is one document."""

import re
from collections.abc import Sequence
from typing import Any

from nearkin.inputs.columns.names import fields_named
from nearkin.inputs.decoding import detect, note_doubt, open_text, sample
from nearkin.inputs.limits import MAX_ROW_SIZE, MB
from nearkin.inputs.markup import read_html
from nearkin.inputs.options import InputOptions
from nearkin.inputs.products import telegram
from nearkin.inputs.reading import Reading
from nearkin.inputs.sources import File
from nearkin.inputs.tables import Records, Table, record_blocks

_MARKDOWN = (".md", ".markdown")
_HTML = (".html", ".htm", ".xhtml")
_LABELS = {"id": "path", "title": "heading or file name", "text": "contents"}
_FRONT_MATTER = re.compile(r"---\n(.{0,20000}?)\n---\n", re.DOTALL)
_HEADING = re.compile(r"\s*+(?:# ++(.+)|(.+)\n=+ *)(?:\n|$)")


def pages_table(source: str, files: Sequence[File], options: InputOptions) -> Table:
    """A row for each file. Its path is the id, and its subfolder the metadata key `folder`."""
    table = Table(Reading(source, "text files", skip_bad_rows=options.skip_bad_rows), typed=True, labels=_LABELS)
    table.blocks = record_blocks(table, _records(files, table, options))
    return table


def _records(files: Sequence[File], table: Table, options: InputOptions) -> Records:
    reading, encodings = table.reading, set()
    for index, file in enumerate(files):
        table.done, place = index / len(files), str(file.member)
        if file.cut_at or file.path.stat().st_size > MAX_ROW_SIZE:
            reading.reject(place, "it is truncated" if file.cut_at else f"it is past {MAX_ROW_SIZE // MB} MB")
            continue
        data = sample(file.path)
        encoding = options.encoding or detect(data)
        if encoding is None:
            reading.reject(place, "it is not text")
            continue
        with open_text(file.path, encoding) as stream:
            text = stream.read()
        if "\udcff" in text:
            reading.reject(place, f"it is not {encoding}; name its encoding with --encoding")
            continue
        if not options.encoding and encoding not in encodings:
            note_doubt(reading, data, encoding)
        encodings.add(encoding)
        try:
            is_chat = file.suffix in _HTML and telegram.is_html_export(text)
            records = telegram.from_html(text, file.member.parent) if is_chat else [_record(file, text, options)]
        except ValueError as error:
            reading.reject(place, str(error))
        else:
            if is_chat:
                table.labels = {"id": "message number", "text": "message"}
            yield from ((place, record, len(text) // len(records)) for record in records)
    reading.encoding = ", ".join(sorted(encodings)) or None


def _record(file: File, text: str, options: InputOptions) -> dict[str, Any]:
    title = ""
    front: dict[str, Any] = {}
    if file.suffix in _HTML:
        title, text = read_html(text)
    elif file.suffix in _MARKDOWN:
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
    import yaml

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
