"""XML: feeds, the exports of Jira, Bugzilla and WordPress, and any other list of records.

The parser fetches no DTD or outside entity, and a file that declares entities of its own is refused.
"""

import codecs
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from html.entities import html5
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from nearkin.inputs import decoding
from nearkin.inputs.columns.names import fields_named, has_text
from nearkin.inputs.errors import FORMAT_NAMES, InputError, quoted
from nearkin.inputs.formats.nested import flatten
from nearkin.inputs.formats.xml_records import local_name, record_of
from nearkin.inputs.limits import MAX_DEPTH, MAX_PATH_LENGTH, MAX_ROW_SIZE, MAX_ROW_VALUES, MB
from nearkin.inputs.options import InputOptions
from nearkin.inputs.paging import read_page
from nearkin.inputs.products import bugzilla, feeds, jira, wordpress
from nearkin.inputs.reading import Reading
from nearkin.inputs.sources import File
from nearkin.inputs.tables import Record, Records, Table, record_blocks

_CHUNK = 2**18
_MOST_PATHS = 2_000
_FEED_RECORDS = {"rss": "rss/channel/item", "feed": "feed/entry", "bugzilla": "bugzilla/bug"}
_RECORD_NAME = re.compile(r"item|entry|record|row|doc|document|ticket|issue|incident|case|request|bug|article|post")
_DECLARATION = re.compile(r"<\?xml\s[^>]*>")
_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml\s[^>]*encoding\s*=\s*["']([\w.-]+)""")
# XML forbids these characters, yet trackers and blogs copy them from their users' text into exports.
_CONTROLS = re.compile(
    r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(?:0*(?:[0-8]|1[124-9]|2\d|3[01])|x0*(?:[0-8bcefBCEF]|1\w));"
)


def read(file: File, options: InputOptions) -> Iterator[Table]:
    """The file's records as a table."""
    reading = Reading(file.name, "XML", None, "item", skip_bad_rows=options.skip_bad_rows)
    reading.encoding = options.encoding or _declared_encoding(file) or decoding.text_encoding(file, reading)
    table = Table(reading)
    path = _record_path(file, table, options)
    if path.partition("/")[0] not in _FEED_RECORDS:
        reading.notes.append(f"The records are the elements {quoted(path)}.")
    table.blocks = record_blocks(table, _records(file, table, path))
    yield table


def _declared_encoding(file: File) -> str | None:
    """A file that an editor has saved again may still declare UTF-8, so only another encoding is believed."""
    with suppress(LookupError, ValueError):
        if found := _DECLARED_ENCODING.match(file.head()):
            name = codecs.lookup(found[1].decode()).name
            return name if not name.startswith("utf") and b"<".decode(name) == "<" else None
    return None


class _Parser:
    """Streams a file to its methods `start`, `end` and `text`, within the limits."""

    def __init__(self, file: File, table: Table) -> None:
        self.file, self.table = file, table
        self.paths = [""]
        self._pending = 0
        self._expat = expat.ParserCreate()
        self._expat.buffer_text = self._expat.specified_attributes = True
        # With this an undeclared entity, such as HTML's &nbsp;, is reported to the handler and is no error.
        self._expat.UseForeignDTD(True)
        self._expat.SkippedEntityHandler = lambda name, _: self.text(html5.get(f"{name};", f"&{name};"))
        self._expat.EntityDeclHandler = self._refuse_entity
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end
        self._expat.CharacterDataHandler = self.text

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        """Takes an opening tag. `paths[-1]` is its path."""

    def end(self, tag: str) -> None:
        """Takes a closing tag."""

    def text(self, text: str) -> None:
        """Takes a piece of text."""

    def chunks(self) -> Iterator[None]:
        """Parses the file, and yields after each chunk. Raises ValueError where it is not well-formed."""
        size = max(self.file.path.stat().st_size, 1)
        with decoding.open_text(self.file.path, self.table.reading.encoding or "utf-8") as stream:
            chunk = _DECLARATION.sub("", stream.read(_CHUNK), count=1)
            try:
                while chunk:
                    chunk += stream.readline(_CHUNK)
                    self._pending += len(chunk)
                    if self._pending > MAX_ROW_SIZE:
                        raise self.past_limit(f"{MAX_ROW_SIZE // MB} MB")
                    self._expat.Parse(_CONTROLS.sub(" ", chunk))
                    self.table.done = stream.buffer.tell() / size
                    yield
                    chunk = stream.read(_CHUNK)
                self._expat.Parse("", True)
            except expat.ExpatError as error:
                if not chunk:
                    raise ValueError("the XML ends early, so the file may be truncated") from None
                raise ValueError(f"it is not valid XML ({error})") from None
            except UnicodeError:
                raise ValueError(
                    f"it is not {self.table.reading.encoding}; name its encoding with --encoding"
                ) from None
        yield

    def past_limit(self, limit: str) -> InputError:
        """The error for a record that is too large."""
        return InputError(f"{self.file.name}, line {self._expat.CurrentLineNumber}: one record is past {limit}.")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._pending = 0
        self.paths.append(f"{self.paths[-1]}/{local_name(tag)}".lstrip("/"))
        if len(self.paths) > MAX_DEPTH or len(self.paths[-1]) > MAX_PATH_LENGTH:
            raise InputError(f"{self.file.name} is nested more than {MAX_DEPTH} levels deep, or has very long names.")
        self.start(tag, attributes)

    def _end(self, tag: str) -> None:
        self.end(tag)
        self.paths.pop()

    def _refuse_entity(self, name: str, *_: object) -> None:
        raise InputError(
            f"{self.file.name} declares the XML entity {quoted(name)}, and nearkin expands none. "
            "Save it with its entities written out."
        )


class _Outline(_Parser):
    """Counts the elements at each path, and gathers the names of their children and attributes."""

    def __init__(self, file: File, table: Table) -> None:
        super().__init__(file, table)
        self.counts: Counter[str] = Counter()
        self.keys: dict[str, set[str]] = defaultdict(set)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        parent, path = self.paths[-2:]
        if path in self.counts or len(self.counts) < _MOST_PATHS:
            self.counts[path] += 1
            if self.counts[path] <= _MOST_PATHS:
                self.keys[path].update(name for name in attributes if not name.startswith("xmlns"))
                self.keys[parent].update((local_name(tag), attributes.get("name", "")))


def _record_path(file: File, table: Table, options: InputOptions) -> str:
    """The path of the elements that are the records, such as `export/tickets/ticket`."""
    outline = _Outline(file, table)
    # A fault is left for the pass that reads the records, which can say where it is.
    with suppress(ValueError):
        for _ in outline.chunks():
            if next(iter(outline.counts), "") in _FEED_RECORDS or outline.counts.total() > MAX_ROW_VALUES:
                break
    root = next(iter(outline.counts), "")
    if root.lower() in ("html", "table") or "Workbook/Worksheet" in outline.counts:
        raise InputError(
            f"{file.name} is HTML or an XML spreadsheet, not a list of records. Export it as {FORMAT_NAMES}."
        )
    if root in _FEED_RECORDS:
        return _FEED_RECORDS[root]

    def rank(path: str) -> tuple[bool, bool, bool, int]:
        keys = outline.keys[path]
        named = _RECORD_NAME.fullmatch(path.rpartition("/")[2].lower()) is not None
        with_text = has_text(fields_named(keys, options))
        return not with_text, not (with_text and named), outline.counts[path] < 2, path.count("/")

    return min((path for path in outline.counts if outline.keys[path]), key=rank, default=root)


class _Collector(_Parser):
    """Builds each element at one path, and holds it in `ready` with its size in characters."""

    def __init__(self, file: File, table: Table, path: str) -> None:
        super().__init__(file, table)
        self.ready: list[tuple[Element, int]] = []
        self._path = path
        self._builder: TreeBuilder | None = None
        self._size = self._elements = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self.paths[-1] == self._path:
            self._builder, self._size, self._elements = TreeBuilder(), 0, 0
        if self._builder:
            self._elements += 1 + len(attributes)
            if self._elements > MAX_ROW_VALUES:
                raise self.past_limit(f"{MAX_ROW_VALUES:,} elements")
            self._grow(len(tag) + sum(map(len, attributes.values())))
            self._builder.start(tag, attributes)
        elif len(self.paths) <= 4 and (total := attributes.get("total", "")).isdecimal() and len(total) < 19:
            # Jira writes <issue start="0" end="1000" total="5000"/>.
            self.table.pages += filter(None, [read_page(self.file.name, {"total": int(total)})])

    def end(self, tag: str) -> None:
        if self._builder:
            element = self._builder.end(tag)
            if self.paths[-1] == self._path:
                self.ready.append((element, self._size))
                self._builder = None

    def text(self, text: str) -> None:
        if self._builder:
            self._grow(len(text))
            self._builder.data(text)

    def _grow(self, size: int) -> None:
        self._size += size
        if self._size > MAX_ROW_SIZE:
            raise self.past_limit(f"{MAX_ROW_SIZE // MB} MB")


def _records(file: File, table: Table, path: str) -> Records:
    reading = table.reading
    for number, (element, size) in enumerate(_elements(_Collector(file, table, path)), 1):
        try:
            if reason := wordpress.why_no_document(element):
                reading.skip(number, reason)
                continue
            record = flatten(_converter(path, element)(element))
        except ValueError as error:
            reading.reject(number, str(error))
        else:
            yield number, record, size


def _elements(collector: _Collector) -> Iterator[tuple[Element, int]]:
    count = 0
    try:
        for _ in collector.chunks():
            count += len(collector.ready)
            yield from collector.ready
            collector.ready.clear()
    except ValueError as error:
        yield from collector.ready
        collector.table.reading.reject(count + len(collector.ready) + 1, f"{error}; nothing after it can be read")


def _converter(path: str, element: Element) -> Callable[[Element], Record]:
    if path == "bugzilla/bug":
        return bugzilla.from_xml
    if path not in ("rss/channel/item", "feed/entry", "RDF/item"):
        return record_of
    if element.find("key") is not None:
        return jira.from_xml
    return wordpress.from_xml if wordpress.is_post(element) else feeds.from_xml
