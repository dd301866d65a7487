"""Reading and validating whole files before anything is stored.

Each table is passed over twice. The first pass spools its cells and profiles its columns, so that what a column is
and how its values are written is decided on all of it. The second turns rows into documents, and spools those,
except for their texts, which are most of the bytes and are in the spool already.
"""

import errno
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from nearkin.documents.document import Stored
from nearkin.inputs.columns.conversion import Converter, Row
from nearkin.inputs.columns.mapping import ColumnMapping, is_dropped, map_columns
from nearkin.inputs.errors import InputError, MissingColumnError, listed, printable, quoted
from nearkin.inputs.formats.detection import tables
from nearkin.inputs.options import InputOptions
from nearkin.inputs.paging import Page, missing_pages
from nearkin.inputs.reading import Reading
from nearkin.inputs.sources import Unpacker
from nearkin.inputs.spool import Extent, Spool
from nearkin.inputs.spooled_table import SpooledTable
from nearkin.inputs.tables import Block, Table
from nearkin.store.id_index import DiskError, Entry, IdIndex


class Incoming(NamedTuple):
    """A document from a file. `columns` are the fields that it changes; None if it replaces the stored one wholly."""

    document: Stored
    columns: frozenset[str] | None
    shared_id: bool = False
    """Whether other rows have the same derived id and another answer."""
    derived_id: bool = False
    """Whether the row had no id."""


class Unterminated(NamedTuple):
    """A cell that runs to the end of its file with no closing quote or line end, and so may be cut short."""

    id: str
    field: str
    """`id`, `title`, `text`, `answer`, `date` or `metadata.KEY`."""
    value: str
    where: str


class Staged:
    """The valid documents of an import, on disk."""

    def __init__(self, spool: Spool, ids: IdIndex) -> None:
        self._spool, self._ids = spool, ids
        self._batches: list[Extent] = []
        self.readings: list[Reading] = []
        self.count = 0
        """The number of documents."""
        self.modified: float | None = None
        """The oldest modification time of the files; None for standard input."""
        self.partial: str | None = None
        """Why the files are only some of the pages of an export, if they say so."""
        self.unterminated: list[Unterminated] = []

    @property
    def complete(self) -> bool:
        """False if a row was skipped whose id is unknown, so that the files may hold more ids than `has` knows."""
        return all(reading.complete for reading in self.readings)

    def batches(self) -> Iterator[list[Incoming]]:
        """The documents in the files' order: about 1,000 or a million characters at a time.

        Each id comes once, except that documents with a `shared_id` come together, where the last of them stands.
        """
        first = 1
        waiting: dict[str, list[Incoming]] = defaultdict(list)
        for columns, rows, text_column in map(self._spool.get, self._batches):
            texts = self._spool.get(text_column) if text_column else []
            last = first + len(rows) - 1
            superseded, shared = self._ids.superseded(first, last), self._ids.shared(first, last)
            batch = []
            for number, (id_, title, text, answer, date, metadata, derived) in enumerate(rows, first):
                if number in superseded or (title is None and text is None):
                    continue
                document = Stored(id_, title, texts[text] if type(text) is int else text, answer, date, metadata)
                if id_ not in shared:
                    batch.append(Incoming(document, columns, False, derived))
                    continue
                waiting[id_].append(Incoming(document, columns, True, derived))
                if len(waiting[id_]) == shared[id_]:
                    batch += waiting.pop(id_)
            first = last + 1
            if batch:
                yield batch

    def deletions(self) -> Iterator[list[str]]:
        """Batches of the ids that the files mark as deleted. They are in no batch of documents."""
        return self._ids.deletions()

    def add(self, columns: frozenset[str] | None, rows: list[Row], texts: list[Any], spooled: Extent | None) -> None:
        """Takes a batch. `texts` is a column that is already `spooled`: a row whose text is in it keeps its index."""
        indexes = {id(text): index for index, text in enumerate(texts)}
        slim = [(*row[:2], indexes.get(id(row[2]), row[2]), *row[3:]) for row in rows]
        self._batches.append(self._spool.put((columns, slim, spooled)))

    def has(self, ids: Sequence[str]) -> set[str]:
        """Those of the ids that the files have, even in a row that was skipped."""
        return self._ids.has(ids)


@contextmanager
def stage(
    sources: Sequence[str],
    options: InputOptions,
    scratch: Path,
    progress: Callable[[float], None] = lambda done: None,
    remembered: Set[str] = frozenset(),
    names: Mapping[str, str] | None = None,
) -> Iterator[Staged]:
    """Reads the files and folders ("-" is standard input) into a folder under `scratch`, which is removed on exit.

    `remembered` names the options that come from the collection, not from this call: a column that one of those names
    may be missing. `names` gives the user's name for a source that is only a copy, such as a request's body.
    Raises InputError with the file, the row and the cause.
    """
    scratch.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix="import-", dir=scratch) as folder,
        closing(Spool(Path(folder, "spool"))) as spool,
        closing(IdIndex(Path(folder, "ids"))) as ids,
    ):
        staged = Staged(spool, ids)
        try:
            _Stager(Path(folder), staged, spool, ids, options, remembered).read(sources, names or {}, progress)
        except InputError as error:
            error.readings = staged.readings
            raise
        yield staged


def _entry(row: Row, table: int, place: int | str) -> Entry:
    id_, title, text, answer, date, metadata, derived = row
    return Entry(
        id_,
        hash(answer) if derived and answer else None,
        hash((title, text, answer, date, orjson.dumps(metadata))),
        table,
        printable(place) if isinstance(place, str) else place,
        title is None and text is None,
    )


def _unterminated(table: Table, mapping: ColumnMapping, block: Block, row: Row) -> Iterator[Unterminated]:
    """What the last cell of the block's last row is stored as."""
    key, document = table.last_column, Stored(*row[:6])
    cell = block.columns.get(key, [""])[-1]
    cell = "".join(cell[-1:]) if isinstance(cell, list) else cell
    where = f"{table.reading.source}, {table.reading.place(block.locations[-1])}"
    for field in ("id", "title", "text", "answer", "date"):
        if mapping.fields.get(field) == key:
            yield Unterminated(document.id, field, cell if field == "date" else getattr(document, field) or "", where)
    if key in mapping.metadata:
        yield Unterminated(document.id, f"metadata.{mapping.metadata[key]}", cell, where)


class _Stager:
    def __init__(
        self, folder: Path, staged: Staged, spool: Spool, ids: IdIndex, options: InputOptions, remembered: Set[str]
    ) -> None:
        self._folder, self._ids, self._options, self._remembered = folder, ids, options, remembered
        self._spool = spool
        self._staged = staged
        self._dropped: set[str] = set()
        self._pages: list[Page] = []
        self._repeats = 0
        self._reached = 0.0

    def read(self, sources: Sequence[str], names: Mapping[str, str], progress: Callable[[float], None]) -> None:
        unpacker = Unpacker(self._folder)
        for index, source in enumerate(sources):

            def advance(done: float, index: int = index) -> None:
                self._reached = max(self._reached, (index + min(done, 1)) / len(sources))
                progress(self._reached)

            with self._system_errors(names.get(source, source)):
                self._read_source(source, names.get(source), unpacker, advance)
        with self._system_errors(sources[-1]):
            self._report_repeats()
        self._check_drops()
        self._staged.count = self._ids.count()
        rows = sum(reading.rows for reading in self._staged.readings) - self._repeats
        self._staged.partial = missing_pages(self._pages, rows)
        self._staged.modified = unpacker.modified
        progress(1.0)

    @contextmanager
    def _system_errors(self, source: str) -> Iterator[None]:
        try:
            yield
        except (OSError, DiskError) as error:
            if isinstance(error, OSError) and error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise InputError(f"Cannot read {error.filename or source}: {error.strerror or error}.") from None
            raise InputError(
                f"Cannot write a working copy of {source} ({error}). Free some space under {self._folder.parent}."
            ) from None

    def _read_source(self, source: str, name: str | None, unpacker: Unpacker, advance: Callable[[float], None]) -> None:
        readings, before = self._staged.readings, len(self._staged.readings)
        pages_before = len(self._pages)
        unread: list[tuple[SpooledTable, int, MissingColumnError]] = []
        for table, file in tables(name or source, unpacker.files(source, name), self._options):
            readings.append(table.reading)
            if file and file.cut_at:
                table.reading.reject(f"line {file.cut_at}", "the compressed file ends early, so it is truncated")
            try:
                spooled = SpooledTable(table, self._spool)
                spooled.fill(file, advance)
                self._convert(spooled, len(readings) - 1, advance, guess=not (file and file.inside))
            except MissingColumnError as error:
                # An export's archive has tables of users and groups beside that of the tickets.
                if not (file and file.inside):
                    raise
                unread.append((spooled, len(readings) - 1, error))
        own = readings[before:]
        guess = not any(reading.rows > reading.skipped for reading in own)
        for spooled, number, missing in unread:
            if guess:
                with suppress(MissingColumnError):
                    self._convert(spooled, number, advance, guess=True)
            if not spooled.table.reading.fields:
                spooled.table.reading.notes.append(f"Not read: {missing}")
        # An API's last page may be empty.
        is_last_page = 0 < pages_before < len(self._pages) and not any(reading.rows for reading in own)
        if not is_last_page and not any(reading.rows > reading.skipped for reading in own):
            reasons = [f"{row['where']}: {row['reason']}" for reading in own for row in reading.skipped_rows[:3]]
            why = f"Skipped {'; '.join(reasons[:3])}." if reasons else "It is empty, or has only a header."
            raise (
                unread[0][2]
                if unread
                else InputError(f"{own[0].source if own else name or source} holds no documents. {why}")
            )

    def _convert(self, spooled: SpooledTable, number: int, advance: Callable[[float], None], *, guess: bool) -> None:
        table = spooled.table
        if spooled.rows:
            mapping = map_columns(table, spooled.profiles, self._options, self._remembered, guess=guess)
            converter = Converter(table, mapping, spooled.profiles, self._options)
            columns, text = converter.columns, mapping.fields.get("text", "")
            for done, block, extents in spooled.blocks():
                skipped_ids: list[str] = []
                rows = list(converter.rows(block, skipped_ids))
                self._staged.add(columns, [row for _, row in rows], block.columns.get(text, []), extents.get(text))
                self._ids.add((_entry(row, number, place) for place, row in rows), skipped_ids)
                if rows and rows[-1][0] == table.unterminated:
                    self._staged.unterminated += _unterminated(table, mapping, block, rows[-1][1])
                advance(0.5 + done / 2)
            table.reading.dropped += sorted(converter.dropped_keys)
            self._dropped |= mapping.dropped | converter.dropped_keys
        self._pages += table.pages

    def _report_repeats(self) -> None:
        readings = self._staged.readings
        lost: Counter[int] = Counter()
        for repeat in self._ids.finish():
            reading, later = readings[repeat.table], readings[repeat.kept_table]
            place = later.place(repeat.kept_place)
            reading.supersede(
                repeat.place,
                repeat.id,
                place if later is reading else f"{later.source}, {place}",
                differs=repeat.differs,
            )
            self._repeats += 1
            lost[repeat.table] += repeat.differs
        for number, count in lost.items():
            reading = readings[number]
            guessed = "id" in reading.fields and self._options.id_field is None
            # A few repeats are edits of one ticket. Many suggest no id, or row numbers that restart in each file.
            if guessed and count > max(2, reading.rows // 5):
                example = reading.repeated_ids[0]
                raise InputError(
                    f"{reading.source}: in {count:,} of {reading.rows:,} rows, {quoted(reading.fields['id'])} is "
                    f"repeated with different contents, as {quoted(example['id'])} is in {example['skipped']} and "
                    f"{example['kept']}. Name the id column with --id-field (naming this one keeps the last row of "
                    "each id), or pass --id-field '' to keep every row."
                )

    def _check_drops(self) -> None:
        """A mistyped `--drop-field` would store just what the user meant to keep out."""
        if "drop_field" in self._remembered:
            return
        for name in self._options.drop_field:
            only = self._options.model_copy(update={"drop_field": (name,)})
            if not any(is_dropped(key, only) for key in self._dropped):
                found = (column for reading in self._staged.readings for column in reading.metadata)
                raise InputError(
                    f"There is no column {quoted(name)} for --drop-field. "
                    f"The metadata columns are {listed(dict.fromkeys(found)) or 'none'}."
                )
