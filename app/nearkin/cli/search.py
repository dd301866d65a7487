"""`nearkin similar` and `nearkin verify`."""

import sys
import time
from dataclasses import asdict
from typing import Annotated, Any, Literal

import orjson
import typer

from nearkin.cli import calls, terminal
from nearkin.cli.calls import AsJson, CollectionName
from nearkin.cli.terminal import note, say
from nearkin.errors import ConflictError, UsageError
from nearkin.schemas.similar import SimilarRequest
from nearkin.store.corpus import StoredCorpus

commands = calls.group()

FilterFlags = Annotated[
    list[str] | None,
    typer.Option(
        "--filter", metavar="KEY=VALUE|JSON", help="A condition, or a whole filter as in the API. Repeatable."
    ),
]
Mode = Annotated[
    Literal["related", "duplicate"], typer.Option(help="Rank for the same subject, or for the very same problem.")
]


def parse_filter(flags: list[str] | None) -> dict[str, Any]:
    """A key that is given several values allows any of them."""
    whole: dict[str, Any] = {}
    for flag in flags or ():
        key, equals, value = flag.partition("=")
        if flag.lstrip().startswith("{"):
            try:
                given = orjson.loads(flag)
            except ValueError as error:
                raise UsageError(f"--filter is not valid JSON: {error}.") from None
        elif not equals:
            raise UsageError("""--filter takes KEY=VALUE, or JSON such as '{"date": {"gte": "2026-01-01"}}'.""")
        elif isinstance(whole.get(key), list):
            given = {key: [*whole.pop(key), value]}
        else:
            given = {key: [value]}
        if repeated := given.keys() & whole.keys():
            raise UsageError(f"--filter has two conditions on {min(repeated)!r}. Put them in one JSON object.")
        whole |= given
    return whole


@commands.command()
@calls.with_settings
def similar(
    text: Annotated[str | None, typer.Argument(metavar="TEXT", help="The text to match; - is stdin.")] = None,
    title: Annotated[str | None, typer.Option(help="Its title or subject.")] = None,
    id_: Annotated[str | None, typer.Option("--id", help="A stored document to match instead.")] = None,
    collection: CollectionName = None,
    k: Annotated[int, typer.Option("--k", "-k", metavar="N", help="Most hits; 0 shows the cluster alone.")] = 10,
    filters: FilterFlags = None,
    exclude_id: Annotated[list[str] | None, typer.Option(metavar="ID", help="Leave out. Repeatable.")] = None,
    min_score: Annotated[float | None, typer.Option(metavar="X", help="Leave out hits that score less.")] = None,
    min_confidence: Annotated[float | None, typer.Option(metavar="X", help="No hits below this confidence.")] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Rank every document, as verify does.")] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Say why each hit matched.")] = False,
    collapse: Annotated[bool, typer.Option("--collapse", help="Fold near-identical hits into one.")] = False,
    collapse_answers: Annotated[
        bool, typer.Option("--collapse-answers", help="Also fold hits that have the same answer.")
    ] = False,
    predict: Annotated[list[str] | None, typer.Option(metavar="KEY", help="Predict this key. Repeatable.")] = None,
    mode: Mode = "related",
    date: Annotated[str | None, typer.Option(metavar="TIME", help="When the text was written. Default: now.")] = None,
    half_life: Annotated[float | None, typer.Option(metavar="DAYS", help="Prefer hits near --date.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find the documents most like a text or a stored document, and its cluster."""
    if text == "-":
        text = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    given: dict[str, Any] = {"text": text, "title": title, "id": id_, "k": k, "filter": parse_filter(filters)}
    given |= {"exclude_ids": exclude_id or (), "min_score": min_score, "min_confidence": min_confidence}
    given |= {"exact": exact, "explain": explain, "collapse": "answer" if collapse_answers else collapse}
    given |= {"predict": predict or [], "mode": mode, "date": date, "half_life": half_life}
    request = calls.validated(SimilarRequest, given)
    with calls.existing_database() as database:
        chosen = calls.choose(database, collection)

        from nearkin.operations.similar import answer
        from nearkin.search.live import LiveCollections

        live = LiveCollections(database).current(chosen)
        response = orjson.loads(orjson.dumps(answer(live, request, time.perf_counter())))
    if as_json:
        terminal.emit_json(response)
    else:
        _show(response, k)


def _show(response: dict[str, Any], k: int) -> None:
    for hit in response["hits"]:
        copies = f"  (+{hit['duplicates']} like it)" if hit.get("duplicates") else ""
        lines = [hit["snippet"]] if hit["snippet"] != hit["title"] else []
        if "duplicate_probability" in hit:
            lines.append(f"Duplicate probability: {hit['duplicate_probability']:.2f}")
        if hit["answer"]:
            lines.append(f"Answer: {hit['answer'][:300]}")
        for name in ("channels", "words") if "explain" in hit else ():
            lines.append(
                f"{name.title()}: " + ", ".join(f"{key} {part:.2f}" for key, part in hit["explain"][name].items())
            )
        say(
            f"{hit['score']:.3f}  {hit['id']}  {(hit['title'] or '')[:200]}{copies}",
            *(f"       {line}" for line in lines),
        )
    if k:
        say("" if response["hits"] else "Nothing similar.")
    if cluster := response["cluster"]:
        say(f"Cluster {cluster['id']}: {cluster['label']}")
    for key, values in response.get("predictions", {}).items():
        likeliest = ", ".join(f"{each['value']} {each['probability']:.2f}" for each in values)
        say(f"Predicted {key}: {likeliest or 'nothing'}")
    say(f"Confidence: {response['confidence']:.2f}")
    if explained := response.get("explain"):
        say(*(f"Corrected: {typed} -> {meant}" for typed, meant in explained["corrections"].items()))
        say(*([f"Unknown words: {', '.join(explained['unknown_words'])}"] if explained["unknown_words"] else []))
    if response["stale"]:
        note(terminal.STALE)


@commands.command()
@calls.with_settings
def verify(
    collection: CollectionName = None,
    min_recall: Annotated[float, typer.Option(metavar="R", min=0, max=1, help="Exit with 1 below this.")] = 0.95,
    queries: Annotated[int, typer.Option(metavar="N", min=1, max=1_000_000, help="Documents to query with.")] = 200,
    k: Annotated[int, typer.Option("--k", "-k", metavar="N", min=1, max=1000, help="Hits to compare.")] = 10,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Seeds the choice of queries.")] = 0,
    mode: Mode = "related",
    as_json: AsJson = False,
) -> None:
    """Compare the served results with exact scikit-learn KNN over all documents, live changes included."""
    with calls.existing_database() as database:
        chosen = calls.choose(database, collection)

        from nearkin.search.live import LiveCollections
        from nearkin_engine.evaluation import verification

        live = LiveCollections(database).current(chosen)
        corpus = StoredCorpus(database, chosen, live.zone)
        scoring = live.decider.duplication if mode == "duplicate" else None
        result = verification.verify(live.searcher, corpus, queries=queries, k=k, seed=seed, scoring=scoring)
    if as_json:
        terminal.emit_json({"collection": chosen.name, "build": live.build_id, "mode": mode, **asdict(result)})
    else:
        say(
            f"Recall@{result.k} is {result.recall:.4f} over {result.queries:,} queries.",
            f"A query takes {result.served_ms:.2f} ms as served, and {result.exact_ms:.2f} ms exactly.",
        )
    if not result.recall >= min_recall:
        raise ConflictError(f"Recall is below {min_recall}. Rebuild with a higher --recall-target, or --ann exact.")
