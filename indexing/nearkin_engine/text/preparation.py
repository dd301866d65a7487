"""A text as it is matched on."""

import unicodedata
from collections.abc import Iterable

from nearkin_engine.options import BuildOptions
from nearkin_engine.records import Record
from nearkin_engine.text.analyser import Text
from nearkin_engine.text.cleaning import clean_text, clean_title


def prepare(text: Text, options: BuildOptions) -> Text:
    """A text as it is matched on."""
    title, body = (clean_title(text[0]), clean_text(text[1])) if options.strip_markup else text
    return unicodedata.normalize("NFC", title), unicodedata.normalize("NFC", body)


def prepared(records: Iterable[Record], options: BuildOptions) -> list[Text]:
    return [prepare((record.title, record.text), options) for record in records]
