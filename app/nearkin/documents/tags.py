"""Several tags in one value, as a spreadsheet's cell has them."""

import re
from collections.abc import Mapping
from typing import Any

from nearkin.documents.document import MAX_METADATA_VALUES

_TAG_KEY = re.compile(
    r"(?:.*[_.])?(?:tags?|labels|keywords|categories|components|теги|тэги|метки|ключевые_слова|žymos|žymės|"
    r"raktažodžiai|etiquetas|étiquettes|balises|mots.clés|stichwörter|schlagwörter|etichette|etykiety|tagi|štítky|"
    r"タグ|标签|태그)"
)
_SEPARATOR = re.compile(r"[,;|\n，、]|><")
_SEPARATOR_OR_SPACE = re.compile(r"[,;|\s]")


def with_tags(key: str, metadata: Mapping[str, Any]) -> Any:
    """A metadata value as filters see it: `"a, b"` under a key for tags is itself, and also `a` and `b`."""
    value = metadata[key]
    if not isinstance(value, str) or not _TAG_KEY.fullmatch(key):
        return value
    # Zendesk, whose exports have a column "Via", separates tags with spaces. Elsewhere a tag may be several words.
    separator = _SEPARATOR_OR_SPACE if "via" in metadata else _SEPARATOR
    parts = separator.split(value, maxsplit=MAX_METADATA_VALUES)
    tags = [part.strip(" []{}<>\"'") for part in parts] if len(parts) > 1 or value.startswith(("[", "{", "<")) else []
    return list(dict.fromkeys([value, *filter(None, tags)])) if tags else value
