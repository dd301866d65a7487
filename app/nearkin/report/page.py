"""The report: one HTML file with no script, which loads nothing."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any
from xml.etree.ElementTree import Element

from nearkin.operations import clusters
from nearkin.operations import map as maps
from nearkin.report import charts, findings, summary
from nearkin.report.elements import document, tag
from nearkin.search.live import LiveCollection
from nearkin_engine.evaluation.results import ClusterTable, Evaluation, Tuning

_SCORES = (
    "Higher is better, and 1 is perfect. nDCG says how near the top the right results come, and precision what share "
    "of the results are right. MCC and F1 say how well the clusters agree with the labels. TF-IDF is plain keyword "
    "search; LSA and Doc2Vec are older methods of matching by meaning. The range after a score shows how far it could "
    "move by chance."
)
_TUNING = (
    "Each setting was varied in turn and scored on one set of queries, the validation split. The best combination was "
    "then checked against the current settings on fresh queries, the test split."
)


def render(name: str, live: LiveCollection, evaluation: Evaluation | str, tuning: Tuning | str) -> str:
    """A sentence in place of an experiment says why there is none."""
    drawn = maps.overview(live)
    built = [clusters.detail(live, cluster["id"]) for cluster in clusters.listing(live)]
    steps = summary.advice(name, live.build_id is not None, evaluation, tuning)
    build = f"build {live.build_id}" if live.build_id else "no build"
    return document(
        f"{name}: nearkin report",
        tag("h1", name),
        tag("p", f"Made by nearkin on {datetime.now(UTC):%Y-%m-%d}, from {build}."),
        tag(
            "section",
            tag("h2", "Summary"),
            tag("h3", "What the collection is about"),
            tag("p", summary.contents(drawn["documents"], built)),
            tag("h3", "How good search is"),
            tag("p", summary.quality(evaluation)),
            tag("h3", "What to do next"),
            tag(
                "ol", *(tag("li", f"{text} ", *([tag("code", command)] if command else [])) for text, command in steps)
            ),
            class_="summary",
        ),
        tag("h2", "Map and clusters"),
        *(_map(drawn, built) if drawn["points"] else [tag("p", "There are none until `nearkin index` is run.")]),
        tag("h2", "Scores"),
        *([tag("p", evaluation)] if isinstance(evaluation, str) else _scores(evaluation)),
        tag("h2", "Tuning"),
        *([tag("p", tuning)] if isinstance(tuning, str) else _tuning(tuning)),
    )


def _map(drawn: dict[str, Any], built: list[dict[str, Any]]) -> Iterator[Element]:
    yield tag(
        "p",
        f"Each of the {len(drawn['points']):,} points is a document, coloured by its cluster, which is its group by "
        "subject. Hover for a title. Near points are alike, but the gaps between groups mean little.",
    )
    yield tag("figure", charts.scatter(drawn["points"], built))
    rows = []
    for rank, cluster in enumerate(built):
        swatch = tag("span", class_="swatch", style=f"background: {charts.colour(rank)}")
        typical = [(each["title"] or each["snippet"])[:140] for each in cluster["documents"][:2]]
        about = tag("td", ", ".join(cluster["keywords"]), *(tag("div", text, class_="typical") for text in typical))
        rows.append([_cell(cluster["id"]), tag("td", swatch, cluster["label"]), _cell(cluster["size"]), about])
    yield _grid("The clusters", ["id", "label", "size", "keywords and typical documents"], rows)


def _scores(found: Evaluation) -> Iterator[Element]:
    yield tag("p", _SCORES)
    yield tag("p", " ".join(findings.basis(found)))
    names = findings.METHOD_NAMES
    plots = {f"Search: {findings.metric_name('ndcg', found.k)}": {names[row.method]: row.ndcg for row in found.ranking}}
    for row in found.clustering:
        plots.setdefault(f"Clusters of {row.documents:,} documents: pairwise MCC", {})[names[row.method]] = row.mcc
    yield tag("div", *(_figure(title, charts.bars(title, scores)) for title, scores in plots.items()), class_="charts")
    yield _table(findings.ranking(found))
    if found.clustering:
        yield _table(findings.clustering(found))
    if found.table:
        yield _heat_table(found.table)


def _tuning(found: Tuning) -> Iterator[Element]:
    yield tag("p", _TUNING)
    yield tag("p", " ".join(findings.basis(found)))
    yield tag("p", findings.verdict(found))
    scores = [score for curve in found.curves for score in curve.scores]
    figures = []
    for curve in found.curves:
        title = f"Validation {findings.metric_name(found.metric, found.k)} by {curve.setting.replace('_', ' ')}"
        figures.append(_figure(title, charts.line(title, curve, min(scores), max(scores))))
    yield tag("div", *figures, class_="charts small")
    yield _table(findings.test(found))
    yield tag("details", tag("summary", "Every trial"), _table(findings.trials(found)))


def _heat_table(found: ClusterTable) -> Element:
    table = findings.by_category(found)
    rows = [list(map(_cell, row)) for row in table.rows]
    for cells, cluster in zip(rows, found.clusters, strict=True):
        for cell, count in zip(cells[2:], cluster.counts, strict=True):
            cell.set("style", f"background: rgb(70 130 230 / {0.65 * count / max(1, cluster.size):.0%})")
            cell.text = cell.text if count else ""
    return _grid(table.caption, table.headers, rows, "wide dense" if len(found.categories) > 8 else "wide")


def _cell(value: str | int) -> Element:
    return tag("td", f"{value:,}", class_="number") if isinstance(value, int) else tag("td", value)


def _table(table: findings.Table) -> Element:
    return _grid(table.caption, table.headers, [list(map(_cell, row)) for row in table.rows])


def _grid(caption: str, headers: Sequence[str], rows: Sequence[Sequence[Element]], kind: str = "wide") -> Element:
    aligned = [cell.get("class", "") for cell in rows[0]] if rows else []
    head = tag("tr", *(tag("th", header, class_=align) for header, align in zip(headers, aligned, strict=False)))
    return _figure(caption, tag("div", tag("table", head, *(tag("tr", *row) for row in rows)), class_=kind))


def _figure(caption: str, content: Element) -> Element:
    return tag("figure", tag("figcaption", caption), content)
