"""Made-up documents on subjects that share no word, at chosen times. Builds of them need a language to be named."""

import random
from datetime import UTC, datetime, timedelta

START = datetime(2026, 1, 5, tzinfo=UTC)
"""A Monday."""
_SYLLABLES = [consonant + vowel for consonant in "bdfgkmnprtvz" for vowel in "aiou"]


def words_of(subject, count=8):
    rng = random.Random(f"words {subject}")
    return ["".join(rng.choices(_SYLLABLES, k=3)) + "x" for _ in range(count)]


def text_on(subject, rng):
    """Six of the subject's eight words, and two that any document may have."""
    return " ".join(rng.sample(words_of(subject), 6) + rng.sample(words_of("common", 200), 2))


def moment(day):
    return f"{START + timedelta(days=day):%Y-%m-%dT%H:%M:%SZ}"


def documents_on(subject, days, first=0, **fields):
    """One document for each of the `days` after START, where None is no date. Its id is `subject-n`."""
    rng = random.Random(f"{subject} {first}")
    return [
        {"id": f"{subject}-{n}", "text": text_on(subject, rng), "date": None if day is None else moment(day), **fields}
        for n, day in enumerate(days, first)
    ]


def ordinary_days(days=28, subjects=20, each=15, first_day=0):
    """`each` documents on every subject, at random times."""
    rng = random.Random(0)
    spread = ([first_day + rng.uniform(0, days) for _ in range(each)] for _ in range(subjects))
    return [document for n, times in enumerate(spread) for document in documents_on(f"usual{n}", times)]
