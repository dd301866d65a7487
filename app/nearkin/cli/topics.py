"""`nearkin topics`."""

from typing import Annotated, Any
from zoneinfo import ZoneInfo

import typer

from nearkin.cli import calls, terminal
from nearkin.cli.calls import AsJson, CollectionName
from nearkin.cli.search import FilterFlags, parse_filter
from nearkin.cli.terminal import counted, note, say
from nearkin.documents import dates
from nearkin.documents.document import normalize_key
from nearkin.documents.fields import DATE_FIELD
from nearkin.errors import UsageError
from nearkin.operations import topics as period_topics
from nearkin.schemas.topics import TopicsRequest
from nearkin.search.live import LiveCollections

commands = calls.group()
_SHOWN_DOCUMENTS = 3


@commands.command()
@calls.with_settings
@calls.with_flags(TopicsRequest, "given", without={"filter", "max_ids"})
def topics(
    given: dict[str, Any],
    since: Annotated[str | None, typer.Option(metavar="DATE", help="The period's first day, or time.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Its last day, which is included.")] = None,
    filters: FilterFlags = None,
    collection: CollectionName = None,
    as_json: AsJson = False,
) -> None:
    """Cluster a period afresh, and show which standing clusters grew in it."""
    with calls.existing_database() as database:
        chosen = calls.choose(database, collection)
        allowed = _with_period(parse_filter(filters), since, until, chosen.zone)
        request = calls.validated(TopicsRequest, given | {"filter": allowed})
        live = LiveCollections(database).current(chosen)
        response = period_topics.answer(live, request)
        undated = live.searcher.snapshot.count(live.conditions({DATE_FIELD: {"exists": False}}))
    if undated and (since or until):
        note(f"Left out: {counted(undated, 'document')} with no date. `nearkin index --date-field` names the column.")
    if response["stale"]:
        note(terminal.STALE)
    if as_json:
        terminal.emit_json(response)
    else:
        _show(response)


def _with_period(allowed: dict[str, Any], since: str | None, until: str | None, zone: ZoneInfo) -> dict[str, Any]:
    bounds, spans = {}, []
    for flag, operator, value in (("--since", "gte", since), ("--until", "lte", until)):
        if value is not None:
            if (span := dates.span(value, zone)) is None:
                raise UsageError(f"{flag} takes an ISO 8601 date or time, such as 2026-03-01 or 2026-03-01T09:30:00Z.")
            bounds[operator] = value
            spans.append(span)
    if not bounds:
        return allowed
    if spans[0][0] > spans[-1][1]:
        raise UsageError("--since is after --until. Swap them.")
    if DATE_FIELD in map(normalize_key, allowed):
        raise UsageError("Give the period with --since and --until, or with --filter, but not with both.")
    return allowed | {DATE_FIELD: bounds}


def _show(response: dict[str, Any]) -> None:
    if not response["documents"]:
        say("There are no documents in this period.")
        return
    unplaced = f"; {response['unplaced']:,} of them fit none" if response["unplaced"] else ""
    say(f"{counted(len(response['topics']), 'topic')} in {counted(response['documents'], 'document')}{unplaced}.")
    for topic in response["topics"]:
        say("", f"{topic['rank']}. {topic['label']} ({topic['size']:,})", f"   {', '.join(topic['keywords'])}")
        for each in topic["documents"][:_SHOWN_DOCUMENTS]:
            say(f"   - {each['id']}  {(each['title'] or each['snippet'])[:100]}")
    if response["growing"]:
        say("", f"Standing clusters that grew, against {counted(response['compared_with'], 'other document')}:")
        rows = [(str(each["id"]), each["size"], round(each["expected"]), each["label"]) for each in response["growing"]]
        terminal.table(("id", "documents", "expected", "label"), rows)
    elif response["compared_with"]:
        say("", "No standing cluster grew.")
