"""The added channels of a model. A new one is a class that follows `Channel`, and an entry in ADDED_CHANNELS."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol, Self

from nearkin_engine.encoders.encoder import Encoder
from nearkin_engine.model.answers import Answers
from nearkin_engine.numeric.arrays import Array
from nearkin_engine.records import Record
from nearkin_engine.text.analyser import Analysis, Text
from nearkin_engine.vectors.added import SparseRows, with_rows
from nearkin_engine.vectors.vectors import Vectors


class Channel(Protocol):
    """Its part of a score is the product of its rows for the query and for the document. See `vectors.added`."""

    name: ClassVar[str]
    """Its key in `explain.channels`."""

    @classmethod
    def learn(cls, records: Sequence[Record], texts: Sequence[Text], vectors: Vectors, encoder: Encoder) -> Self:
        """From a sample in random order, with its main texts and their vectors."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        """A build that is older than the channel has none of its arrays."""

    def arrays(self) -> dict[str, Array]: ...

    @property
    def in_use(self) -> bool:
        """Whether the build's documents have rows in it."""

    def of_documents(self, records: Sequence[Record], vectors: Vectors, encoder: Encoder) -> SparseRows | None:
        """None if no record has anything in the channel."""

    def of_query(self, analysis: Analysis, vector: Vectors) -> SparseRows: ...


ADDED_CHANNELS: list[type[Channel]] = [Answers]
"""A channel's position is its slot, which builds store. So a new one goes last."""
ANSWER_SLOT = ADDED_CHANNELS.index(Answers)


@dataclass(frozen=True)
class Channels:
    members: tuple[Channel, ...]

    @classmethod
    def learn(cls, records: Sequence[Record], texts: Sequence[Text], vectors: Vectors, encoder: Encoder) -> Self:
        return cls(tuple(kind.learn(records, texts, vectors, encoder) for kind in ADDED_CHANNELS))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        return cls(tuple(kind.from_arrays(arrays) for kind in ADDED_CHANNELS))

    def arrays(self) -> dict[str, Array]:
        return {name: array for channel in self.members for name, array in channel.arrays().items()}

    @property
    def in_use(self) -> bool:
        return any(channel.in_use for channel in self.members)

    def added_to_documents(self, records: Sequence[Record], vectors: Vectors, encoder: Encoder) -> Vectors:
        own = vectors
        for slot, channel in enumerate(self.members):
            if rows := channel.of_documents(records, own, encoder):
                vectors = with_rows(vectors, slot, rows)
        return vectors

    def added_to_query(self, analysis: Analysis, vector: Vectors, every: bool) -> Vectors:
        """With `every`, also the channels that only documents newer than the build may use."""
        own = vector
        for slot, channel in enumerate(self.members):
            if every or channel.in_use:
                vector = with_rows(vector, slot, channel.of_query(analysis, own))
        return vector
