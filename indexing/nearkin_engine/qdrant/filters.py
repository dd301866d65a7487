"""Filter fields as a point's payload, and conditions as Qdrant's filters.

A strict server allows 100 payload indexes and refuses a filter on any other field, while a collection may have
thousands of metadata keys. So the number of payload fields is bounded:

- `values` has a keyword for each value, and one for each column that has any. Keywords are compared exactly.
- Each of the commonest numeric columns has a float field of its own, for ranges.
- `numbers` holds the other columns' values as nested objects, for ranges too.
"""

import math
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self
from uuid import NAMESPACE_OID, uuid5

from pydantic import BaseModel

from nearkin_engine.qdrant.connection import models
from nearkin_engine.records import CLUSTER_FIELD, LANGUAGE_FIELD, Condition, Record
from nearkin_engine.segments.fields import column_of, intervals_of
from nearkin_engine.segments.segment import Conditions

_VALUES, _NUMBERS, _COLUMN, _KEY = "values", "numbers", "column", "key"
_MOST_OWN_FIELDS = 48


class PayloadSchema(BaseModel):
    """`columns` have float fields of their own, and `word_columns` need none.

    A build of format 1 has no shared fields: every column that it holds has a float field.
    """

    columns: set[int]
    word_columns: set[int] = set()
    has_shared_fields: bool = False

    @classmethod
    def for_sample(cls, sample: Sequence[Record], **more: Any) -> Self:
        # Numeric columns, then word columns. Each starts with the field that the engine fills itself.
        counts = Counter({column_of(CLUSTER_FIELD, False): len(sample)}), Counter([column_of(LANGUAGE_FIELD, True)])
        for record in sample:
            for field, values in record.fields.items():
                for is_word in {isinstance(value, str) for value in values}:
                    counts[is_word][column_of(field, is_word)] += 1
        own = {column for column, _ in counts[False].most_common(_MOST_OWN_FIELDS)}
        return cls(columns=own, word_columns=set(counts[True]), has_shared_fields=True, **more)

    def indexes(self) -> dict[str, Any]:
        """The payload indexes that filters need, by field."""

        def keywords(**more: Any) -> models.KeywordIndexParams:
            return models.KeywordIndexParams(type=models.KeywordIndexType.KEYWORD, memory=models.Memory.COLD, **more)

        def floats(**more: Any) -> models.FloatIndexParams:
            return models.FloatIndexParams(type=models.FloatIndexType.FLOAT, memory=models.Memory.COLD, **more)

        return {
            _VALUES: keywords(),
            # Links in the graph among points with like values of unrelated columns would serve no filter.
            f"{_NUMBERS}[].{_COLUMN}": keywords(enable_hnsw=False),
            f"{_NUMBERS}[].{_KEY}": floats(enable_hnsw=False),
            **{_name(column): floats() for column in sorted(self.columns)},
        }

    def payload(self, columns: Sequence[int], keys: Sequence[float]) -> dict[str, Any]:
        """For one row's (column, key) pairs."""
        payload: dict[str, Any] = {_VALUES: [*map(_name, set(columns)), *map(_keyword, columns, keys, strict=True)]}
        for column, key in zip(columns, keys, strict=True):
            # Qdrant may read a JSON float of over 15 digits one bit off, and reads an integer exactly.
            number = int(key) if key.is_integer() and abs(key) < 2**63 else key
            if column in self.columns:
                payload.setdefault(_name(column), []).append(number)
            elif column not in self.word_columns:
                payload.setdefault(_NUMBERS, []).append({_COLUMN: _name(column), _KEY: number})
        return payload

    def filter(self, conditions: Conditions) -> models.Filter:
        must: list[Any] = []
        must_not: list[Any] = []
        for condition in conditions:
            tests = list(self._tests(condition))
            # To Qdrant an empty `should` allows everything.
            (must_not if condition.negated else must).append(models.Filter(should=tests) if tests else among(()))
        return models.Filter(must=must, must_not=must_not)

    def _tests(self, condition: Condition) -> Iterator[Any]:
        """Qdrant's conditions, any one of which satisfies this one."""
        keywords = []
        for column, intervals in intervals_of(condition):
            for low, high in intervals:
                if self.has_shared_fields and (low == high or condition.any_value):
                    keywords.append(_name(column) if condition.any_value else _keyword(column, low))
                    continue
                bounds = _range(low, high)
                if column in self.columns:
                    yield models.FieldCondition(key=_name(column), range=bounds)
                elif self.has_shared_fields:
                    named = models.FieldCondition(key=_COLUMN, match=models.MatchValue(value=_name(column)))
                    both = models.Filter(must=[named, models.FieldCondition(key=_KEY, range=bounds)])
                    yield models.NestedCondition(nested=models.Nested(key=_NUMBERS, filter=both))
        if keywords:
            yield models.FieldCondition(key=_VALUES, match=models.MatchAny(any=keywords))


def point_id(id: str) -> str:
    return str(uuid5(NAMESPACE_OID, id))


def among(ids: Iterable[str]) -> models.HasIdCondition:
    return models.HasIdCondition(has_id=list(map(point_id, ids)))


def _range(low: float, high: float) -> models.Range:
    """A closed interval. "Over 100" arrives as "from 100.00000000000001", and is sent with the fewer digits."""
    bounds: dict[str, float] = {}
    for bound, outwards, closed, open_ in ((low, -math.inf, "gte", "gt"), (high, math.inf, "lte", "lt")):
        if bound != outwards:
            beyond = math.nextafter(bound, outwards)
            bounds |= {open_: beyond} if len(repr(beyond)) < len(repr(bound)) else {closed: bound}
    return models.Range(**bounds or {"gte": -sys.float_info.max})


def _name(column: int) -> str:
    return f"f{column:x}"


def _keyword(column: int, key: float) -> str:
    # Adding zero makes an int a float, and -0.0 the same as 0.0.
    return f"{_name(column)}={key + 0.0!r}"
