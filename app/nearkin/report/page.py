"""The report: one HTML file with no script, which loads nothing."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from importlib.resources import files
from typing import Any
from xml.etree.ElementTree import Element, tostring

from nearkin.operations import clusters
from nearkin.operations import map as maps
from nearkin.report import charts, findings
from nearkin.report.elements import tag
from nearkin.search.live import LiveCollection
from nearkin_engine.evaluation.results import ClusterTable, Evaluation, Tuning

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def render(name: str, live: LiveCollection, evaluation: Evaluation | str, tuning: Tuning | str) -> str:
    """A sentence in place of an experiment says why there is none."""
    drawn = maps.overview(live)
    standing = [clusters.detail(live, cluster["id"]) for cluster in clusters.listing(live)]
    build = f"build {live.build_id}" if live.build_id else "no build"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{name}: nearkin report"),
        tag("style", files(__package__).joinpath("report.css").read_text(encoding="utf-8")),
    )
    body = tag(
        "body",
        tag("h1", name),
        tag("p", f"{drawn['documents']:,} documents, {build}. Made by nearkin on {datetime.now(UTC):%Y-%m-%d}."),
        tag("h2", "Map and clusters"),
        *(_map(drawn, standing) if drawn["points"] else [tag("p", "There are none until `nearkin index` is run.")]),
        tag("h2", "Scores"),
        *([tag("p", evaluation)] if isinstance(evaluation, str) else _scores(evaluation)),
        tag("h2", "Tuning"),
        *([tag("p", tuning)] if isinstance(tuning, str) else _tuning(tuning)),
    )
    return f"<!doctype html>\n{tostring(tag('html', head, body, lang='en'), 'unicode', method='html')}\n"


def _map(drawn: dict[str, Any], standing: list[dict[str, Any]]) -> Iterator[Element]:
    yield tag(
        "p",
        f"A t-SNE map of {len(drawn['points']):,} documents, coloured by cluster; hover for a title. "
        "Near points are alike, but the gaps between groups mean little.",
    )
    yield tag("figure", charts.scatter(drawn["points"], standing))
    rows = []
    for rank, cluster in enumerate(standing):
        swatch = tag("span", class_="swatch", style=f"background: {charts.colour(rank)}")
        typical = [(each["title"] or each["snippet"])[:140] for each in cluster["documents"][:2]]
        about = tag("td", ", ".join(cluster["keywords"]), *(tag("div", text, class_="typical") for text in typical))
        rows.append([_cell(cluster["id"]), tag("td", swatch, cluster["label"]), _cell(cluster["size"]), about])
    yield _grid("The standing clusters", ["id", "label", "size", "keywords and typical documents"], rows)


def _scores(found: Evaluation) -> Iterator[Element]:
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
    yield tag("p", " ".join(findings.basis(found)))
    yield tag("p", findings.verdict(found))
    scores = [score for curve in found.curves for score in curve.scores]
    figures = []
    for curve in found.curves:
        title = f"{findings.metric_name(found.metric, found.k)} by {curve.setting.replace('_', ' ')}"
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
