"""The report's charts, as inline SVG."""

from collections.abc import Mapping, Sequence
from statistics import median_low
from typing import Any
from xml.etree.ElementTree import Element

from nearkin.report.elements import tag
from nearkin_engine.evaluation.results import Curve, Estimate

_MAP = 900.0
_NAMED_CLUSTERS = 25
_LETTER, _LINE = 8.8, 19.0


def colour(rank: int | None) -> str:
    """Hues a golden angle apart, so that the largest clusters differ most. Grey is for no cluster."""
    return "#999" if rank is None else f"hsl({(215 + rank * 137.5) % 360:.0f} 62% {(46, 58, 38)[rank % 3]}%)"


def _svg(width: float, height: float, description: str, *content: Element) -> Element:
    return tag("svg", *content, viewBox=f"0 0 {width:.0f} {height:.0f}", role="img", aria_label=description)


def scatter(points: Sequence[Mapping[str, Any]], clusters: Sequence[Mapping[str, Any]]) -> Element:
    """Each point shows its title on hover. The largest clusters are named, where the names do not collide."""
    ranks = {cluster["id"]: rank for rank, cluster in enumerate(clusters)}
    top = min(point["y"] for point in points) - 0.04
    height = (max(point["y"] for point in points) + 0.04 - top) * _MAP
    radius = 3.2 if len(points) > 600 else 5.5
    marks = [
        tag(
            "circle",
            tag("title", point["title"]),
            cx=point["x"] * _MAP,
            cy=(point["y"] - top) * _MAP,
            r=radius,
            fill=colour(ranks.get(point["cluster"])),
        )
        for point in points
    ]
    taken: list[tuple[float, float, float]] = []
    for cluster in clusters[:_NAMED_CLUSTERS]:
        if members := [point for point in points if point["cluster"] == cluster["id"]]:
            name = cluster["label"][:40]
            half = len(name) * _LETTER / 2
            x = min(max(median_low(point["x"] for point in members) * _MAP, half), _MAP - half)
            y = (median_low(point["y"] for point in members) - top) * _MAP
            if all(abs(x - at) > half + reach or abs(y - level) > _LINE for at, level, reach in taken):
                taken.append((x, y, half))
                marks.append(tag("text", name, x=x, y=y, class_="name"))
    return _svg(_MAP, height, "A t-SNE map of the documents, coloured by cluster", *marks)


def bars(description: str, scores: Mapping[str, Estimate]) -> Element:
    """From 0 to 1, with each interval as a whisker."""
    left, span, step = 105.0, 270.0, 28.0
    marks = []
    for row, (name, score) in enumerate(scores.items()):
        y = step * (row + 0.5)
        low, mean, high = (
            left + span * max(0.0, score.mean if value is None else value)
            for value in (score.low, score.mean, score.high)
        )
        marks += [
            tag("text", name, x=left - 8, y=y + 4, text_anchor="end"),
            tag("rect", x=left, y=y - 9, width=span, height=18, class_="track"),
            tag("rect", x=left, y=y - 9, width=mean - left, height=18, class_="own" if name == "nearkin" else "bar"),
            tag("path", d=f"M{low:.1f} {y - 4}v8m0 -4H{high:.1f}m0 -4v8", class_="whisker"),
            tag("text", f"{score.mean:.3f}", x=left + span + 8, y=y + 4),
        ]
    return _svg(425, step * len(scores), description, *marks)


def line(description: str, curve: Curve, low: float, high: float) -> Element:
    """The values stand at equal steps. `low` and `high` bound the scores, so that several curves share a scale."""
    left, width, top, height = 48.0, 240.0, 12.0, 120.0
    low, high = (low - 0.005, high + 0.005) if high - low < 0.01 else (low, high)
    marks = []
    for share in (0, 0.5, 1):
        y = top + height * (1 - share)
        marks.append(tag("path", d=f"M{left} {y}h{width}", class_="grid"))
        marks.append(tag("text", f"{low + share * (high - low):.3f}", x=left - 6, y=y + 4, text_anchor="end"))
    spots = [
        (left + width * (at + 0.5) / len(curve.scores), top + height * (high - score) / (high - low))
        for at, score in enumerate(curve.scores)
    ]
    marks.append(tag("polyline", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in spots), class_="curve"))
    for (x, y), value, score in zip(spots, curve.values, curve.scores, strict=False):
        best = score == max(curve.scores)
        marks.append(tag("circle", tag("title", f"{score:.4f}"), cx=x, cy=y, r=4.5, class_="own" if best else "bar"))
        marks.append(tag("text", str(value), x=x, y=top + height + 22, text_anchor="middle"))
    return _svg(left + width + 8, top + height + 30, description, *marks)
