"""What commands share: common flags, flags made from models, and the choice of a collection."""

import inspect
import os
import types
from collections.abc import Callable, Mapping
from collections.abc import Collection as Names
from functools import wraps
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer
from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from nearkin.cli.terminal import note
from nearkin.errors import NotFoundError, UsageError, listed
from nearkin.schemas.collections import check_collection_name
from nearkin.settings import PREFIX, load_settings
from nearkin.store import collections
from nearkin.store.collections import Collection
from nearkin.store.database import Database

Command = Callable[..., None]

CollectionName = Annotated[
    str | None, typer.Option("--collection", "-c", metavar="NAME", help="The collection; by default, the only one.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_PLACES = {
    "data_dir": ("FOLDER", "The data folder; overrides NEARKIN_DATA_DIR."),
    "database_url": ("URL", "The database; overrides NEARKIN_DATABASE_URL."),
}


def group(**attributes: Any) -> typer.Typer:
    return typer.Typer(add_completion=False, rich_markup_mode=None, **attributes)


def with_settings(command: Command) -> Command:
    """Give a command `--data-dir` and `--database-url`, which `load_settings` then sees. It goes outermost."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        for name in _PLACES:
            if (value := arguments.pop(name)) is not None:
                os.environ[PREFIX + name.upper()] = value
        for name, value in arguments.items():
            if name != "files" and not _is_text(value):
                raise UsageError(f"The {name.replace('_', ' ')} is not valid UTF-8. Check the terminal's encoding.")
        command(**arguments)

    flags = {name: (str, typer.Option(metavar=shape, help=text)) for name, (shape, text) in _PLACES.items()}
    return _extended(run, flags)


def _is_text(value: object) -> bool:
    if isinstance(value, list):
        return all(map(_is_text, value))
    return not isinstance(value, str) or not any("\ud800" <= character <= "\udfff" for character in value)


def with_flags(model: type[BaseModel], argument: str, *, without: Names[str] = ()) -> Callable[[Command], Command]:
    """Give a command a flag for each of the model's fields, and pass it those that were given as one dict."""
    fields = {name: field for name, field in model.model_fields.items() if name not in without}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            given = {name: value for name in fields if (value := arguments.pop(name)) not in (None, [])}
            command(**arguments, **{argument: {name: _parsed(fields[name], value) for name, value in given.items()}})

        return _extended(run, {name: _flag(name, field) for name, field in fields.items()}, dropped=argument)

    return decorate


def _extended(command: Command, flags: Mapping[str, tuple[Any, Any]], dropped: str = "") -> Command:
    kind = inspect.Parameter.KEYWORD_ONLY
    own = [each.replace(kind=kind) for each in inspect.signature(command).parameters.values() if each.name != dropped]
    added = [
        inspect.Parameter(name, kind, default=None, annotation=Annotated[type_ | None, option])
        for name, (type_, option) in flags.items()
    ]
    command.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
    return command


def _base(field: FieldInfo) -> Any:
    optional = get_origin(field.annotation) in (Union, types.UnionType)
    return get_args(field.annotation)[0] if optional else field.annotation


def _flag(name: str, field: FieldInfo) -> tuple[Any, Any]:
    """Values are taken as text, so that the model is the one judge of them."""
    base, flag = _base(field), name.replace("_", "-")
    default = (
        ""
        if field.default in (None, ())
        else f" Default: {str(field.default).lower() if base is bool else field.default}."
    )
    text = f"{field.description}{default}"
    if base is bool:
        return bool, typer.Option(f"--{flag}/--no-{flag}", help=text, show_default=False)
    shape = "|".join(get_args(base)) if get_origin(base) is Literal else {int: "N", float: "X"}.get(base, "TEXT")
    if base in (int, float) and field.default is None:
        shape += "|auto"
    return list[str] if get_origin(base) is tuple else str, typer.Option(f"--{flag}", metavar=shape, help=text)


def _parsed(field: FieldInfo, value: object) -> object:
    """`auto` returns a number that the build can choose to the build."""
    return None if value == "auto" and _base(field) in (int, float) and field.default is None else value


def validated[Model: BaseModel](model: type[Model], values: Mapping[str, Any]) -> Model:
    """The model, or a usage error that names the flag."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        flag = "".join(f"--{str(name).replace('_', '-')}: " for name in first["loc"][:1])
        raise UsageError(f"{flag}{first['msg'].removeprefix('Value error, ')}.") from None


def existing_database() -> Database:
    """The database, for a command that must not create one."""
    return Database.open(load_settings(), create=False)


def chosen_name(database: Database, name: str | None) -> str | None:
    """The name given, or else the sole collection's; None if there is no collection."""
    if name is not None:
        return check_collection_name(name)
    names = [collection.name for collection in collections.every(database)]
    if len(names) > 1:
        raise UsageError(f"There are several collections: {listed(names)}. Name one with --collection.")
    return names[0] if names else None


def choose(database: Database, name: str | None) -> Collection:
    name = chosen_name(database, name)
    if name and (collection := collections.find(database, name)):
        return collection
    names = listed(each.name for each in collections.every(database))
    missing = f"There is no collection {name!r}" if name else "There are no collections"
    remedy = f"The collections are: {names}" if names else "Make one with `nearkin index FILE`"
    raise NotFoundError(f"{missing} in {database.settings.data_dir}. {remedy}.", "collection_not_found")


def announce(database: Database, collection: str | None = None) -> None:
    """Say where a command writes."""
    note(f"Data folder: {database.settings.data_dir}", *([f"Collection: {collection}"] if collection else []))


def hands_over(context: typer.Context) -> bool:
    """Whether a group's subcommand is about to run. If so, it inherits the flags that came before its name."""
    if context.invoked_subcommand is None:
        return False
    context.default_map = {context.invoked_subcommand: {name: value for name, value in context.params.items() if value}}
    return True
