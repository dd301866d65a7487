"""Reading and validating whole files before anything is stored.

Each table is passed over twice. The first pass spools its cells and profiles its columns, so that what a column is
and how its values are spelled is decided on all of it. The second turns rows into documents, and spools those,
except for their texts, which are most of the bytes and are in the spool already.
"""

import errno
import sqlite3
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from nearkin.documents.document import Stored
from nearkin.inputs.columns import is_dropped, lay_out
from nearkin.inputs.conversion import Converter, Row
from nearkin.inputs.errors import InputError, MissingColumnError, listed, printable, quoted
from nearkin.inputs.forms import tables
from nearkin.inputs.ledger import Ledger
from nearkin.inputs.options import InputOptions
from nearkin.inputs.profiles import Profile
from nearkin.inputs.reading import Reading
from nearkin.inputs.sources import Unpacker
from nearkin.inputs.spool import Extent, Spool
from nearkin.inputs.tables import Block, Table


class Incoming(NamedTuple):
    """A document from a file. `columns` are the fields that it changes; None if it replaces the stored one wholly."""

    document: Stored
    columns: frozenset[str] | None

    def over(self, old: Stored) -> Stored:
        """The document that results when this one is imported over `old`."""
        new, columns = self
        if columns is None:
            return new
        kept = {key: value for key, value in old.metadata.items() if f"metadata.{key}" not in columns}
        fields = {name: getattr(old, name) for name in ("title", "text", "answer", "date") if name not in columns}
        return new._replace(**fields, metadata=dict(sorted((kept | new.metadata).items())))


class Staged:
    """The valid documents of an import, on disk."""

    def __init__(self, spool: Spool, ledger: Ledger) -> None:
        self._spool, self._ledger = spool, ledger
        self._batches: list[Extent] = []
        self.readings: list[Reading] = []
        self.modified: float | None = None
        """The oldest modification time of the files; None for standard input."""

    @property
    def count(self) -> int:
        """The number of documents."""
        return sum(reading.rows - reading.skipped for reading in self.readings)

    @property
    def complete(self) -> bool:
        """False if a row was skipped whose id is unknown, so that the files may hold more ids than `has` knows."""
        return all(reading.complete for reading in self.readings)

    def batches(self) -> Iterator[list[Incoming]]:
        """The documents in the files' order, each id once: at most 1,000 or about a million characters at a time."""
        first = 1
        for columns, rows, text_column in map(self._spool.get, self._batches):
            texts = self._spool.get(text_column) if text_column else []
            superseded = self._ledger.superseded(first, first + len(rows) - 1)
            batch = [
                Incoming(
                    Stored(id_, title, texts[text] if type(text) is int else text, answer, date, metadata), columns
                )
                for number, (id_, title, text, answer, date, metadata) in enumerate(rows, first)
                if number not in superseded
            ]
            first += len(rows)
            if batch:
                yield batch

    def add(self, columns: frozenset[str] | None, rows: list[Row], texts: list[Any], spooled: Extent | None) -> None:
        """Takes a batch. `texts` is a column that is already `spooled`: a row whose text is in it keeps its index."""
        indexes = {id(text): index for index, text in enumerate(texts)}
        slim = [(*row[:2], indexes.get(id(row[2]), row[2]), *row[3:]) for row in rows]
        self._batches.append(self._spool.put((columns, slim, spooled)))

    def has(self, ids: Sequence[str]) -> set[str]:
        """Those of the ids that the files have, even in a row that was skipped."""
        return self._ledger.has(ids)


@contextmanager
def stage(
    sources: Sequence[str],
    options: InputOptions,
    scratch: Path,
    progress: Callable[[float], None] = lambda done: None,
    remembered: Set[str] = frozenset(),
) -> Iterator[Staged]:
    """Reads the files and folders ("-" is standard input) into a folder under `scratch`, which is removed on exit.

    `remembered` names the options that come from the collection, not from this call: a column that one of those names
    may be missing. Raises InputError with the file, the row and the cause.
    """
    scratch.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix="import-", dir=scratch) as folder,
        closing(Spool(Path(folder, "spool"))) as spool,
        closing(Ledger(Path(folder, "ids"))) as ledger,
    ):
        yield _Stager(Path(folder), spool, ledger, options, remembered).read(sources, progress)


def _digest(row: Row) -> int:
    return hash((row[:5], orjson.dumps(row[5])))


def _storable(place: int | str) -> int | str:
    return printable(place) if isinstance(place, str) else place


class _Stager:
    def __init__(self, folder: Path, spool: Spool, ledger: Ledger, options: InputOptions, remembered: Set[str]) -> None:
        self._folder, self._ledger, self._options, self._remembered = folder, ledger, options, remembered
        self._spool = spool
        self._staged = Staged(spool, ledger)
        self._dropped: set[str] = set()
        self._reached = 0.0

    def read(self, sources: Sequence[str], progress: Callable[[float], None]) -> Staged:
        unpacker = Unpacker(self._folder)
        for index, source in enumerate(sources):

            def advance(done: float, index: int = index) -> None:
                self._reached = max(self._reached, (index + min(done, 1)) / len(sources))
                progress(self._reached)

            with self._system_errors(source):
                self._read_source(source, unpacker, advance)
        with self._system_errors(sources[-1]):
            self._report_repeats()
        self._check_drops()
        self._staged.modified = unpacker.modified
        progress(1.0)
        return self._staged

    @contextmanager
    def _system_errors(self, source: str) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.OperationalError) as error:
            if isinstance(error, OSError) and error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise InputError(f"Cannot read {error.filename or source}: {error.strerror or error}.") from None
            raise InputError(
                f"Cannot write a working copy of {source} ({error}). Free some space under {self._folder.parent}."
            ) from None

    def _read_source(self, source: str, unpacker: Unpacker, advance: Callable[[float], None]) -> None:
        readings, before = self._staged.readings, len(self._staged.readings)
        wordless: MissingColumnError | None = None
        for table, file in tables(source, unpacker.files(source), self._options):
            readings.append(table.reading)
            if file and file.cut_at:
                table.reading.reject(f"line {file.cut_at}", "the compressed file ends early, so it is truncated")
            try:
                self._read_table(table, advance)
            except MissingColumnError as error:
                # An export's archive has tables of users and groups beside that of the tickets.
                if not (file and file.inside):
                    raise
                wordless = wordless or error
                table.reading.notes.append(f"Not read: {error}")
        own = readings[before:]
        if not any(reading.rows > reading.skipped for reading in own):
            reasons = [f"{row['where']}: {row['reason']}" for reading in own for row in reading.skipped_rows[:3]]
            why = f"Skipped {'; '.join(reasons[:3])}." if reasons else "It is empty, or has only a header."
            raise wordless or InputError(f"{own[0].source if own else source} holds no documents. {why}")

    def _read_table(self, table: Table, advance: Callable[[float], None]) -> None:
        spool = self._spool
        blocks: list[Extent] = []
        profiles: dict[str, Profile] = defaultdict(Profile)
        for block in table.blocks:
            for key, column in block.columns.items():
                profiles[key].add(column)
            blocks.append(spool.put((block.places, {key: spool.put(column) for key, column in block.columns.items()})))
            advance(table.done / 2)
        if not blocks:
            return
        layout = lay_out(table, profiles, self._options, self._remembered)
        converter = Converter(table, layout, profiles, self._options)
        number, columns, text = len(self._staged.readings) - 1, converter.columns, layout.fields.get("text", "")
        for index, (places, extents) in enumerate(map(spool.get, blocks)):
            block = Block(places, {key: spool.get(extent) for key, extent in extents.items()})
            spared: list[str] = []
            rows = list(converter.rows(block, spared))
            self._staged.add(columns, [row for _, row in rows], block.columns.get(text, []), extents.get(text))
            self._ledger.add(((row[0], _digest(row), number, _storable(at)) for at, row in rows), spared)
            advance(0.5 + index / len(blocks) / 2)
        table.reading.dropped += sorted(converter.dropped_keys)
        self._dropped |= layout.dropped | converter.dropped_keys

    def _report_repeats(self) -> None:
        readings = self._staged.readings
        lost: Counter[int] = Counter()
        for repeat in self._ledger.settle():
            reading, later = readings[repeat.table], readings[repeat.later_table]
            place = later.place(repeat.later_place)
            reading.supersede(
                repeat.place,
                repeat.id,
                place if later is reading else f"{later.source}, {place}",
                differs=repeat.differs,
            )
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
