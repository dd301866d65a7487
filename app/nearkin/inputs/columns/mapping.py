"""Deciding which column of a table becomes which field."""

from collections import Counter
from collections.abc import Mapping, Set
from dataclasses import dataclass

from nearkin.documents.document import normalize_key
from nearkin.inputs.columns import synonyms
from nearkin.inputs.columns.duplicate_links import link_column
from nearkin.inputs.columns.names import FIELDS, LONGER_NAME, mentions, name_key, name_keys, recognise, unwrapped
from nearkin.inputs.columns.profiles import Profile
from nearkin.inputs.errors import InputError, MissingColumnError, listed, quoted
from nearkin.inputs.options import InputOptions
from nearkin.inputs.tables import METADATA_COLUMN, Table

# A column that is the field only where its companion shows that the file comes from Jira, GitHub, Zammad or GLPI.
_BY_COMPANION = {
    "id": (("key", "fields.summary"), ("number", "html_url"), ("number", "article_count")),
    "title": (("name", "entities_id"), ("name", "itilcategories_id")),
}
_RESOLUTION = tuple(name_keys("resolution, решение, sprendimas"))
_TRANSLATED_SUMMARY = name_keys(synonyms.SUMMARY)
_PROSE_BESIDE_TITLE = 60
_PROSE_ALONE = 12
"""The mean length, in characters, from which a column of words may be the text."""
_SHORTEST_ANSWER = 16
"""Below this mean length, a column that may hold answers is taken to hold a status."""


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
    duplicate: str | None
    """The column that links a duplicate to its original."""


def map_columns(
    table: Table, profiles: Mapping[str, Profile], options: InputOptions, remembered: Set[str], *, guess: bool
) -> ColumnMapping:
    """Chooses the columns and records the choice. Raises InputError where the names do not settle it.

    With `guess`, a table in which no name is known for the title or the text may still have its text found.
    """
    objects = METADATA_COLUMN in profiles and profiles[METADATA_COLUMN].objects
    dropped = {key for name in options.drop_field for key in table.names if _covers(name, key)}
    free = [key for key in table.names if key not in dropped and not (objects and key == METADATA_COLUMN)]
    fields, open_fields = _named_by_options(table, options, remembered)
    duplicate = fields.pop("duplicate", None) or (link_column(free) if "duplicate" in open_fields else None)
    if objects and "text" in free and all(key in FIELDS for key in free):
        # An export is in the documents' own shape, whatever the columns that they first came from.
        fields |= {
            field: field
            for field in free
            if field not in fields and f"{field}_field" in remembered and field not in fields.values()
        }

    def unused() -> dict[str, Profile]:
        return {key: profiles[key] for key in free if key not in fields.values() and key != duplicate}

    for field in open_fields:
        if field not in fields and (key := _by_usual_name(field, unused(), table)):
            fields[field] = key
    if (guess or "title" in fields or "text" in fields) and not table.labels:
        for field in ("answer", "text", "title", "date"):
            if field in open_fields and field not in fields and (key := _by_longer_name(field, unused(), table)):
                fields[field] = key
        if "text" in open_fields and "text" not in fields and (key := _by_contents(unused(), fields, table)):
            fields["text"] = key
    if "text" not in fields and "title" not in fields and not table.deleted:
        raise MissingColumnError(
            f"{table.reading.source} has no column known to hold text. Name it with --text-field. {_columns(table)}"
        )

    # A field takes only one value of a list, so such a column is metadata too.
    others = [key for key in free if key not in fields.values() or (profiles[key].lists and key != fields.get("text"))]
    short = Counter(map(unwrapped, table.names))
    metadata = {key: unwrapped(key) if short[unwrapped(key)] == 1 else key for key in others}
    mapping = ColumnMapping(fields, metadata, objects and METADATA_COLUMN not in dropped, frozenset(dropped), duplicate)
    _record(mapping, table, "date" in open_fields)
    return mapping


def _record(mapping: ColumnMapping, table: Table, wants_date: bool) -> None:
    reading, fields, names = table.reading, mapping.fields, table.names
    reading.fields = {
        field: table.labels.get(fields[field]) or names[fields[field]] for field in FIELDS if field in fields
    }
    if mapping.duplicate:
        reading.fields["duplicate"] = names[mapping.duplicate]
    reading.metadata = [
        names[key] for key in names if key in mapping.metadata or (mapping.objects and key == METADATA_COLUMN)
    ]
    reading.dropped = [names[key] for key in names if key in mapping.dropped and key not in fields.values()]
    if "id" not in fields:
        reading.notes.append("There is no id column: ids are derived from the title, text and date.")
    undated = [
        names[key]
        for key in mapping.metadata
        if (found := recognise(key)) and found[0] == "date" and found[1] < LONGER_NAME
    ]
    if wants_date and "date" not in fields and undated:
        reading.notes.append(f"The documents have no date: the values in {listed(undated)} are not dates.")


def is_dropped(key: str, options: InputOptions) -> bool:
    """Whether `--drop-field` names this key of a metadata object."""
    return any(_covers(name, key) or _covers(name, f"{METADATA_COLUMN}.{key}") for name in options.drop_field)


def _covers(name: str, key: str) -> bool:
    """Whether a name given by the user means this column, or an object that the column is part of."""
    given = normalize_key(name)
    pairs = [(given, key), (given, unwrapped(key)), (given.removeprefix("ticket.").removeprefix("issue."), key)]
    return any(
        (name_key(column) or column) == (name_key(wanted) or wanted) or column.startswith(f"{wanted}.")
        for wanted, column in pairs
    )


def _named_by_options(table: Table, options: InputOptions, remembered: Set[str]) -> tuple[dict[str, str], list[str]]:
    """The columns that the options name, and the fields that are left to be recognised."""
    fields, open_fields = {}, []
    for field in (*FIELDS, "duplicate"):
        name = getattr(options, f"{field}_field")
        if name and (key := _find(name, table)):
            fields[field] = key
        elif name and f"{field}_field" not in remembered:
            raise MissingColumnError(
                f"{table.reading.source} has no column {quoted(name)} for --{field}-field. {_columns(table)}"
            )
        elif name != "" or (table.labels and f"{field}_field" in remembered):
            open_fields.append(field)
    return fields, open_fields


def _find(name: str, table: Table) -> str | None:
    for wanted in (folded := normalize_key(name), unwrapped(folded)):
        if wanted in table.names:
            return wanted
        for key in table.names:
            if name_key(wanted) in (name_key(key), name_key(unwrapped(key))):
                return key
    return None


def _by_usual_name(field: str, candidates: Mapping[str, Profile], table: Table) -> str | None:
    for column, companion in _BY_COMPANION.get(field, ()):
        if column in candidates and companion in table.names:
            return column
    if field == "id" and (key := _translated_issue_key(candidates, table)):
        return key
    if field in candidates and "text" in table.names and candidates[field].filled:
        return field
    ranks = {
        key: (not profile.filled, found[1], key != unwrapped(key))
        for key, profile in candidates.items()
        if (found := recognise(key)) and found[0] == field and _plausible(field, key, table, profile)
    }
    if not ranks:
        return None
    best = [key for key, rank in ranks.items() if rank == min(ranks.values())]
    if len(best) > 1 and candidates[best[0]].filled:
        if field in ("answer", "date") and ranks[best[0]][1] >= LONGER_NAME:
            table.reading.notes.append(
                f"Each of {listed(table.names[key] for key in best)} could be the {field}, so none is taken. "
                f"Name one with --{field}-field."
            )
            return None
        raise InputError(
            f"{table.reading.source}: each of {listed(table.names[key] for key in best)} could be the {field}. "
            f"Name one with --{field}-field. {_columns(table)}"
        )
    return best[0]


def _translated_issue_key(candidates: Mapping[str, Profile], table: Table) -> str | None:
    """Jira's translations rename this column from one version to the next, but its values look the same."""
    if _TRANSLATED_SUMMARY.isdisjoint(map(name_key, table.names)) or ("id", 0) in map(recognise, candidates):
        return None
    return next((key for key, profile in candidates.items() if profile.issue_keys and profile.is_varied), None)


def _plausible(field: str, key: str, table: Table, profile: Profile) -> bool:
    """Whether the values bear out the name."""
    if key == field or not profile.filled:
        return True
    if field == "date":
        return profile.dates.could_date_documents
    if field == "id":
        return not profile.lists
    if field == "answer" and name_key(key).endswith(_RESOLUTION):
        # In Jira, and wherever it is a word or two, the resolution is a status such as "Done".
        jira = "fields.summary" in table.names or any(recognise(other) == ("id", 0) for other in table.names)
        return not jira and profile.length >= _SHORTEST_ANSWER
    return not profile.numbers.is_numeric and profile.length > 0


def _by_longer_name(field: str, candidates: Mapping[str, Profile], table: Table) -> str | None:
    """The only column that has a usual name among its words, and values that suit the field."""
    least_length = _SHORTEST_ANSWER if field == "answer" else _PROSE_ALONE // 2
    found = [
        key
        for key, profile in candidates.items()
        if mentions(key, field)
        and not recognise(key)
        and (profile.dates.is_dates(date_name=True) if field == "date" else profile.is_prose(least_length))
    ]
    return found[0] if len(found) == 1 else None


def _by_contents(candidates: Mapping[str, Profile], fields: dict[str, str], table: Table) -> str | None:
    """The only column of prose. Raises InputError if there are several beside a title."""
    source, titled = table.reading.source, "title" in fields
    prose = [key for key, profile in candidates.items() if profile.is_prose(_PROSE_BESIDE_TITLE)]
    if not titled and not prose:
        prose = [key for key, profile in candidates.items() if profile.is_prose(_PROSE_ALONE) and profile.words > 2]
    if len(prose) > 1 and titled:
        raise InputError(
            f"{source} has a title but no column known to hold the text, which may be in "
            f"{listed(table.names[key] for key in prose)}. Name it with --text-field, or pass --text-field '' to "
            f"match on titles alone. {_columns(table)}"
        )
    if len(prose) != 1 or (not fields and _may_be_no_table(table, prose[0], candidates[prose[0]])):
        return None
    table.reading.notes.append(
        f"No column has a usual name for the text, so it is taken from {quoted(table.names[prose[0]])}, the only "
        "column of prose. Pass --text-field to choose another."
    )
    return prose[0]


def _may_be_no_table(table: Table, key: str, profile: Profile) -> bool:
    """Whether this may be an API's error message, or lines of text whose first would be lost as a header."""
    if table.typed:
        return profile.count < 2
    name = table.names[key]
    return len(name.split()) >= max(3, profile.words * 0.6) and not name.endswith(("?", ":"))


def _columns(table: Table) -> str:
    return f"Its columns are {listed(table.names.values())}."
