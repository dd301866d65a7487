"""`nearkin topics`."""

from typing import Any

from nearkin.cli import calls, periods, terminal
from nearkin.cli.calls import AsJson, CollectionName
from nearkin.cli.outputs import print_response
from nearkin.cli.search import FilterFlags, parse_filter
from nearkin.cli.terminal import counted, say
from nearkin.documents.periods import with_period
from nearkin.operations import topics as period_topics
from nearkin.schemas.topics import TopicsRequest
from nearkin.search.live import LiveCollections

commands = calls.group()
_SHOWN_DOCUMENTS = 3


@commands.command()
@calls.with_settings
@calls.with_flags(TopicsRequest, "given", without={"filter"})
def topics(
    given: dict[str, Any],
    since: periods.Since = None,
    until: periods.Until = None,
    filters: FilterFlags = None,
    collection: CollectionName = None,
    as_json: AsJson = False,
) -> None:
    """Cluster a period afresh, and show which of the collection's clusters grew in it."""
    with calls.existing_database() as database:
        chosen = calls.choose(database, collection)
        allowed = with_period(parse_filter(filters), since, until, chosen.zone, periods.FLAGS)
        request = calls.validated(TopicsRequest, given | {"filter": allowed})
        live = LiveCollections(database).current(chosen)
        response = period_topics.answer(live, request)
        if since or until:
            periods.note_undated(live)
    print_response(response, terminal.emit_json if as_json else _show)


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
        say("", f"The collection's clusters that grew, against {counted(response['compared_with'], 'other document')}:")
        rows = [(str(each["id"]), each["size"], round(each["expected"]), each["label"]) for each in response["growing"]]
        terminal.table(("id", "documents", "expected", "label"), rows)
    elif response["compared_with"]:
        say("", "No cluster grew.")
