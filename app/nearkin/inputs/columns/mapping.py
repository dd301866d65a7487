"""Deciding which column of a table becomes which field."""

from collections import Counter
from collections.abc import Mapping, Set
from dataclasses import dataclass

from nearkin.documents.document import normalize_key
from nearkin.inputs.columns.names import FIELDS, name_key, recognise, unwrapped
from nearkin.inputs.columns.profiles import Profile
from nearkin.inputs.errors import InputError, MissingColumnError, listed, quoted
from nearkin.inputs.options import InputOptions
from nearkin.inputs.tables import Table

METADATA_COLUMN = "metadata"
"""The column of a document's own metadata object, which is stored as it is."""

# A column that is the id people know, where its companion shows that the file comes from Jira, GitHub or Zammad.
_KNOWN_IDS = (("key", "fields.summary"), ("number", "html_url"), ("number", "article_count"))
_VERDICTS = frozenset(map(name_key, ("resolution", "решение", "sprendimas")))
_PROSE_LENGTH = 60


@dataclass(frozen=True)
class ColumnMapping:
    """All names are folded."""

    fields: dict[str, str]
    """The column of each field that has one."""
    metadata: dict[str, str]
    """The metadata key of each other column that is stored."""
    objects: bool
    """Whether `METADATA_COLUMN` holds metadata objects."""
    dropped: frozenset[str]


def map_columns(
    table: Table, profiles: Mapping[str, Profile], options: InputOptions, remembered: Set[str]
) -> ColumnMapping:
    """Chooses the columns and records the choice. Raises InputError where the names do not settle it."""
    objects = METADATA_COLUMN in profiles and profiles[METADATA_COLUMN].objects
    dropped = {key for name in options.drop_field for key in table.names if _covers(name, key)}
    free = [key for key in table.names if key not in dropped and not (objects and key == METADATA_COLUMN)]
    fields: dict[str, str] = {}
    open_fields = []
    for field in FIELDS:
        name = getattr(options, f"{field}_field")
        if name and (key := _find(name, table)):
            fields[field] = key
        elif name and f"{field}_field" not in remembered:
            raise MissingColumnError(
                f"{table.reading.source} has no column {quoted(name)} for --{field}-field. {_columns(table)}"
            )
        elif name != "" or (table.labels and f"{field}_field" in remembered):
            open_fields.append(field)
    if objects and "text" in free and all(key in FIELDS for key in free):
        # An export is in the documents' own shape, whatever the columns that they first came from.
        fields |= {
            field: field
            for field in free
            if field not in fields and f"{field}_field" in remembered and field not in fields.values()
        }
    for field in open_fields:
        candidates = [key for key in free if key not in fields.values()]
        if field not in fields and (key := _recognise(field, candidates, table, profiles)):
            fields[field] = key
    others = [key for key in free if key not in fields.values() or _leaves_values(key, fields, profiles)]
    _require_words(table, fields, {key: profiles[key] for key in others}, text_open="text" in open_fields)

    short = Counter(map(unwrapped, table.names))
    metadata = {key: unwrapped(key) if short[unwrapped(key)] == 1 else key for key in others}
    reading = table.reading
    reading.fields = {
        field: table.labels.get(fields[field]) or table.names[fields[field]] for field in FIELDS if field in fields
    }
    reading.metadata = [
        table.names[key] for key in table.names if key in metadata or (objects and key == METADATA_COLUMN)
    ]
    reading.dropped = [table.names[key] for key in table.names if key in dropped and key not in fields.values()]
    if "id" not in fields:
        reading.notes.append("There is no id column: ids are derived from the title, text and date.")
    undated = [table.names[key] for key in others if (recognise(key) or "-")[0] == "date"]
    if "date" in open_fields and "date" not in fields and undated:
        reading.notes.append(f"The documents have no date: the values in {listed(undated)} are not dates.")
    return ColumnMapping(fields, metadata, objects and METADATA_COLUMN not in dropped, frozenset(dropped))


def is_dropped(key: str, options: InputOptions) -> bool:
    """Whether `--drop-field` names this key of a metadata object."""
    return any(_covers(name, key) or _covers(name, f"{METADATA_COLUMN}.{key}") for name in options.drop_field)


def _covers(name: str, key: str) -> bool:
    """Whether a name given by the user means this column, or an object that the column is part of."""
    wanted = normalize_key(name)
    return any(
        (name_key(spelled) or spelled) == (name_key(wanted) or wanted) or spelled.startswith(f"{wanted}.")
        for spelled in (key, unwrapped(key))
    )


def _find(name: str, table: Table) -> str | None:
    if normalize_key(name) in table.names:
        return normalize_key(name)
    return next((key for key in table.names if name_key(name) in (name_key(key), name_key(unwrapped(key)))), None)


def _recognise(field: str, candidates: list[str], table: Table, profiles: Mapping[str, Profile]) -> str | None:
    if field == "id":
        for key, companion in _KNOWN_IDS:
            if key in candidates and companion in table.names:
                return key
    if field in candidates and "text" in table.names and profiles[field].filled:
        return field
    ranks = {
        key: (not profiles[key].filled, found[1], key != unwrapped(key))
        for key in candidates
        if (found := recognise(key)) and found[0] == field and _plausible(field, key, table, profiles[key])
    }
    if not ranks:
        return None
    best = [key for key, rank in ranks.items() if rank == min(ranks.values())]
    if len(best) > 1 and profiles[best[0]].filled:
        raise InputError(
            f"{table.reading.source}: each of {listed(table.names[key] for key in best)} could be the {field}. "
            f"Name one with --{field}-field. {_columns(table)}"
        )
    return best[0]


def _plausible(field: str, key: str, table: Table, profile: Profile) -> bool:
    """Whether the values bear out the name."""
    if key == field or not profile.filled:
        return True
    if field == "date":
        return profile.dates.could_date_documents
    if field == "id":
        return not profile.lists
    if name_key(unwrapped(key)) in _VERDICTS:
        # In Jira, and wherever it is a word or two, the resolution is a status such as "Done".
        jira = "fields.summary" in table.names or any(recognise(other) == ("id", 0) for other in table.names)
        return not jira and profile.length >= 16
    return not profile.numbers.is_numeric and profile.length > 0


def _leaves_values(key: str, fields: dict[str, str], profiles: Mapping[str, Profile]) -> bool:
    """Whether a field takes only one of the column's values, so that the column is metadata too."""
    return profiles[key].lists and key != fields.get("text")


def _require_words(table: Table, fields: dict[str, str], others: Mapping[str, Profile], *, text_open: bool) -> None:
    source = table.reading.source
    if "text" not in fields and "title" not in fields:
        raise MissingColumnError(
            f"{source} has no column known to hold text. Name it with --text-field. {_columns(table)}"
        )
    prose = [table.names[key] for key, profile in others.items() if profile.is_prose(_PROSE_LENGTH)]
    if "text" not in fields and text_open and prose:
        raise InputError(
            f"{source} has a title but no column known to hold the text, which may be in {listed(prose)}. "
            f"Name it with --text-field, or pass --text-field '' to match on titles alone. {_columns(table)}"
        )


def _columns(table: Table) -> str:
    return f"Its columns are {listed(table.names.values())}."
