"""The first pass over a table, which spools its cells and profiles its columns."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from nearkin.inputs.columns.profiles import Profile
from nearkin.inputs.products.zendesk import deleted_rows
from nearkin.inputs.sources import File
from nearkin.inputs.spool import Extent, Spool
from nearkin.inputs.tables import Block, Table

_NULLS = ("null", "NULL", "\\N")
"""What ServiceNow and database dumps write in an empty cell."""
_EXAMPLES = 3
_EXAMPLE_LENGTH = 120


class SpooledTable:
    """A table whose blocks can be read again, once all of its columns are known."""

    def __init__(self, table: Table, spool: Spool) -> None:
        self.table, self._spool = table, spool
        self.profiles: dict[str, Profile] = defaultdict(Profile)
        self.rows = 0
        self._blocks: list[Extent] = []
        self._examples: dict[str, list[str]] = defaultdict(list)

    def fill(self, file: File | None, advance: Callable[[float], None]) -> None:
        """Reads the table, within the budget of its file if it has just one."""
        table, spool = self.table, self._spool
        try:
            for block in table.blocks:
                if file:
                    file.budget.spend("rows", len(block.locations))
                    file.budget.spend("characters", block.size)
                table.deleted.update(deleted_rows(table, block))
                has_null_words = not table.typed or not table.names.keys().isdisjoint(("sys_id", "short_description"))
                extents = {}
                for key, cells in block.columns.items():
                    if has_null_words and any(word in cells for word in _NULLS):
                        cells = ["" if cell in _NULLS else cell for cell in cells]
                    self.profiles[key].add(cells)
                    self._keep_examples(key, cells)
                    extents[key] = spool.put(cells)
                self._blocks.append(spool.put((block.locations, extents)))
                self.rows += len(block.locations)
                advance(table.done / 2)
        finally:
            table.reading.columns = [
                {"name": name.encode(errors="replace").decode(), "examples": self._examples[key]}
                for key, name in table.names.items()
            ]

    def blocks(self) -> Iterator[tuple[float, Block, dict[str, Extent]]]:
        """Each block, with the share of the table that lies before it, and where its columns are spooled."""
        for index, (locations, extents) in enumerate(map(self._spool.get, self._blocks)):
            block = Block(locations, {key: self._spool.get(extent) for key, extent in extents.items()})
            yield index / len(self._blocks), block, extents

    def _keep_examples(self, key: str, cells: list[Any]) -> None:
        examples = self._examples[key]
        for cell in islice((cell for cell in cells if cell or cell == 0), _EXAMPLES - len(examples)):
            text = (
                ", ".join(str(item) for item in cell[:_EXAMPLE_LENGTH] if item) if isinstance(cell, list) else str(cell)
            )
            examples.append(text[:_EXAMPLE_LENGTH].encode(errors="replace").decode())
