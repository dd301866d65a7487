"""The rules that keep one write from undoing another. `docs/writes.md` gives them to users.

1. A POST that repeats the document's last POST within a day changes nothing.
2. A write with no answer keeps the stored one. Only an explicit null in a POST or PATCH clears it.
3. An export never changes a document that was written or deleted over HTTP after the export was made.
4. Unless the user states that time, it is only a guess, and justifies nothing: a document that was deleted by its id
   stays deleted, one that no export has had stays, and a field written over HTTP stays until exports change it.
5. An export keeps the metadata keys that only HTTP has written.

Nothing here reads a clock or a database. The functions update the `History` that they are given.
"""

from collections.abc import Callable, Set
from typing import NamedTuple

from nearkin.documents.document import Stored
from nearkin.documents.history import EMPTY, OWN_FIELDS, Fields, History, assemble, differs, digest, digest_of, flatten

RETRY_SECONDS = 24 * 3600

WasImported = Callable[[str], bool]
"""Whether the collection's imports have had a field, so that a document's lack of it is itself an imported value."""


class Post(NamedTuple):
    """A document sent over HTTP. With `columns` it is a webhook's ticket, and changes only those fields."""

    document: Stored
    clears_answer: bool = False
    columns: Set[str] | None = None

    def digest(self) -> str:
        return digest((self.document[1:], self.clears_answer, sorted(self.columns or ())))


class Tombstone(NamedTuple):
    """A deletion. `written_at` is None unless it came over HTTP, and `by_id` False if an import made it."""

    written_at: float | None
    by_id: bool
    answer_digest: str | None = None


class Merge(NamedTuple):
    """An export's row over a stored document. `kept` says that a field written over HTTP stayed in spite of it."""

    document: Stored
    kept: bool


def is_retry(history: History, post_digest: str, now: float) -> bool:
    return history.post == post_digest and now - history.posted_at < RETRY_SECONDS


def note_retry(stored: Stored, history: History, post: Post, now: float) -> None:
    """A retry that finds the document as it sent it still outranks an older export, as any write does."""
    if stored == post.document:
        history.written_at = max(now, history.written_at or now)


def apply_post(old: Stored | None, history: History, post: Post, now: float, was_imported: WasImported) -> Stored:
    """The document after a POST that is no retry."""
    before, given = flatten(old), flatten(post.document)
    names = {*(before if post.columns is None else post.columns), *given}
    if "answer" not in given and not post.clears_answer:
        names.discard("answer")
    if post.columns is not None:
        # The help desk knows nothing of a PATCH, and goes on sending the value from before it.
        names -= {name for name, value in history.patched.items() if value == digest_of(given, name)}
    after = _overlaid(before, given, names)
    for name in names & history.patched.keys():
        del history.patched[name]
    _note_written(history, before, after, now, was_imported)
    history.post, history.posted_at = post.digest(), now
    return assemble(post.document.id, after)


def note_patch(old: Stored, history: History, new: Stored, now: float, was_imported: WasImported) -> None:
    before = flatten(old)
    for name in _note_written(history, before, flatten(new), now, was_imported):
        history.patched.setdefault(name, digest_of(before, name))


def _note_written(history: History, before: Fields, after: Fields, now: float, was_imported: WasImported) -> list[str]:
    """Record a write over HTTP, and return the fields that it changed."""
    changed = [name for name in before | after if differs(before, after, name)]
    for name in changed:
        if name not in history.written:
            # Until now the field has held what was last imported.
            known = name in before or (history.source is not None and was_imported(name))
            history.written[name] = [digest_of(before, name)] if known else []
    history.written_at = max(now, history.written_at or now)
    return changed


def _overlaid(before: Fields, given: Fields, names: Set[str]) -> Fields:
    """`before` with these fields taken from `given`, and never without both a title and a text."""
    after = {name: value for name, value in before.items() if name not in names}
    after |= {name: value for name, value in given.items() if name in names}
    if "title" not in after and "text" not in after:
        after |= {name: given[name] for name in ("title", "text") if name in given}
    return after


class Export(NamedTuple):
    """The files of one import. `made_at` is `stated` by the user, or else guessed. Times are epoch seconds."""

    made_at: float
    stated: bool
    uploaded_at: float | None = None
    """When the files came over HTTP, if they did."""

    def precedes(self, written_at: float | None) -> bool:
        """Whether a write over HTTP came after the export was made."""
        return written_at is not None and written_at > self.made_at

    def may_restore(self, tombstone: Tombstone) -> bool:
        return not self.precedes(tombstone.written_at) and (self.stated or not tombstone.by_id)

    def may_remove(self, history: History) -> bool:
        """Whether `--sync` may delete a document that the export lacks."""
        was_exported = history.source == "file" or (history.source == "upload" and self.uploaded_at is not None)
        return not self.precedes(history.written_at) and (self.stated or was_exported)

    def merge(self, old: Stored, history: History, row: Stored, columns: Set[str] | None) -> Merge:
        """The document after importing a row that has these fields or, with None, that states the whole document."""
        before, given = flatten(old), flatten(row)
        names = {*OWN_FIELDS, *before, *given, *history.written} if columns is None else {*columns, *given}
        is_older, kept = self.precedes(history.written_at), False
        for name in names & history.written.keys():
            value, imported = digest_of(given, name), history.written[name]
            # A table's empty cell says that there is no value, but a record that lacks a key may not know of it.
            only_http = value == EMPTY and columns is None and name not in OWN_FIELDS and not any(imported)
            no_answer = value == EMPTY and name == "answer"
            agrees = not differs(before, given, name)
            wins = self.stated or (bool(imported) and value not in imported)
            if not is_older and (agrees or (wins and not only_http and not no_answer)):
                history.release(name)
                continue
            history.note_imported(name, value)
            names.remove(name)
            kept |= not (agrees or only_http or (no_answer and self.stated))
        if "answer" not in given:
            names.discard("answer")
        after = _overlaid(before, given, names)
        if is_older:
            return Merge(old, kept or any(differs(before, after, name) for name in names))
        self.note_row(history, row, columns)
        return Merge(assemble(row.id, after), kept)

    def repeats(self, history: History, row: Stored, columns: Set[str] | None) -> bool:
        """Whether an uploaded row is a retry. A stated time is meant to have an effect, so it never is."""
        if self.uploaded_at is None or self.stated:
            return False
        return is_retry(history, Post(row, False, columns).digest(), self.uploaded_at)

    def note_row(self, history: History, row: Stored, columns: Set[str] | None) -> None:
        """Record that the row was imported. An upload also counts as a POST."""
        if self.uploaded_at is None:
            history.source = "file"
            return
        history.source = history.source or "upload"
        history.written_at = max(self.uploaded_at, history.written_at or 0)
        history.post, history.posted_at = Post(row, False, columns).digest(), self.uploaded_at
