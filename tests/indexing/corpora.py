"""Seeded made-up corpora whose right answers are known."""

import json
import random
from importlib.resources import files

from nearkin_engine.records import Record

_SYLLABLES = [consonant + vowel for consonant in "bdfgkmnprtvz" for vowel in "aiou"]


def topical(count, topics=6, words=30, seed=0, start=1):
    """Documents that mix common words with those of their topic, which is also their `topic` field."""
    names = random.Random("words")
    common, *own = ([("".join(names.choices(_SYLLABLES, k=3)) + "x") for _ in range(80)] for _ in range(topics + 1))
    rng = random.Random(seed)
    records = []
    for change in range(start, start + count):
        topic = change % topics
        text = " ".join(rng.choice(own[topic] if rng.random() < 0.6 else common) for _ in range(words))
        fields = {"topic": [f"t{topic}"], "number": [float(change)], "tags": rng.sample(["a", "b", "c"], change % 3)}
        records.append(Record(f"d{change:05}", change, "", text, fields))
    return records


def numbered(texts, start=1):
    """Records from texts or (title, text) pairs, with their change numbers as ids."""
    pairs = [("", text) if isinstance(text, str) else text for text in texts]
    return [Record(str(change), change, *pair) for change, pair in enumerate(pairs, start)]


def sample_tickets():
    """The demo's model-written tickets, in three languages."""
    lines = files("nearkin.samples").joinpath("tickets.jsonl").read_text(encoding="utf-8").splitlines()
    return [
        Record(ticket["id"], change, ticket["title"], ticket["text"], {"language": [ticket["metadata"]["language"]]})
        for change, ticket in enumerate(map(json.loads, lines), 1)
    ]
