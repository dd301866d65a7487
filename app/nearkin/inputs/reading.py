"""The account of how one file, sheet or folder was read."""

from dataclasses import asdict, dataclass, field
from typing import Any

from nearkin.inputs.errors import InputError, listed, printable, quoted

MAX_LISTED = 1_000
"""Skipped rows and repeated ids past this many are counted, not listed."""

_PRINTED = 20


@dataclass
class Reading:
    """`rows` counts the rows that were looked at, and `skipped` those of them that gave no document."""

    source: str
    form: str
    encoding: str | None = None
    unit: str = "row"
    fields: dict[str, str] = field(default_factory=dict)
    metadata: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    columns: list[dict[str, Any]] = field(default_factory=list)
    """Every column's `name`, with a few of its first values as `examples`."""
    notes: list[str] = field(default_factory=list)
    rows: int = 0
    skipped: int = 0
    skipped_rows: list[dict[str, str]] = field(default_factory=list)
    deleted: int = 0
    """Rows that say that their ticket was deleted."""
    repeated: int = 0
    repeated_ids: list[dict[str, str]] = field(default_factory=list)
    complete: bool = True
    skip_bad_rows: bool = False

    def place(self, where: int | str) -> str:
        """A row's number or a file's name, as a message gives it."""
        return f"{self.unit} {where}" if isinstance(where, int) else where

    def skip(self, where: int | str, reason: str) -> None:
        """Records a row that gives no document."""
        self.rows += 1
        self.skipped += 1
        if len(self.skipped_rows) < MAX_LISTED:
            self.skipped_rows.append({"where": printable(self.place(where)), "reason": printable(reason)})

    def reject(self, where: int | str, cause: str, *, id_known: bool = False) -> None:
        """Stops the import at a bad row, or under `--skip-bad-rows` records it."""
        if not self.skip_bad_rows:
            raise InputError(
                f"{self.source}, {self.place(where)}: {cause}. Nothing was stored. "
                "Mend the file, or pass --skip-bad-rows to import the rest."
            )
        self.complete &= id_known
        self.skip(where, cause)

    def supersede(self, where: int | str, id_: str, later: str, *, differs: bool) -> None:
        """Records that a row already counted gives way to a later one with its id."""
        self.rows -= 1
        if not differs:
            self.skip(where, f"the same as {later}")
            return
        self.skip(where, f"the id {quoted(id_)} is repeated with different contents in {later}, which is kept")
        self.repeated += 1
        if len(self.repeated_ids) < MAX_LISTED:
            self.repeated_ids.append({"id": id_, "skipped": printable(self.place(where)), "kept": printable(later)})

    def as_json(self) -> dict[str, Any]:
        """The account for `--json`."""
        account = asdict(self)
        del account["unit"], account["skip_bad_rows"]
        for key in ("metadata", "dropped", "notes"):
            account[key] = [printable(text) for text in account[key]]
        return account | {"source": printable(self.source)}

    def lines(self) -> list[str]:
        """The account as plain text, with no control characters."""
        form = f"{self.form}, {self.encoding}" if self.encoding else self.form
        lines = [f"{self.source}: {form}; {self.rows:,} read, {self.skipped:,} skipped"]
        lines += [f"  {name:<9} <- {quoted(column)}" for name, column in self.fields.items()]
        if self.metadata:
            lines.append(f"  metadata  <- {listed(self.metadata)}")
        if self.dropped:
            lines.append(f"  not stored: {listed(self.dropped)}")
        lines += [f"  {note}" for note in self.notes]
        if self.deleted:
            lines.append(f"  Tickets that Zendesk marks as deleted: {self.deleted:,}. They are removed, not stored.")
        if self.repeated:
            ids = listed(dict.fromkeys(repeat["id"] for repeat in self.repeated_ids), 10)
            lines.append(f"  Ids repeated with different contents, of which the last is kept: {ids}")
        shown = self.skipped_rows if self.skip_bad_rows else self.skipped_rows[:_PRINTED]
        lines += [f"  skipped {row['where']}: {row['reason']}" for row in shown]
        if self.skipped > len(shown):
            lines.append(f"  and {self.skipped - len(shown):,} more skipped; --json lists up to {MAX_LISTED:,}")
        return [printable(line) for line in lines]
