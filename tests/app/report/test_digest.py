from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from markdown_it import MarkdownIt

from nearkin import samples
from nearkin.operations.digest import gather
from nearkin.report import digest
from tests.harness.events import documents_on, moment, ordinary_days

MARKUP = "1. <img src=x> ![a](http://example.com/a.png) **b** `c` &amp; \\"


def prefixes(stories):
    return [story["examples"][0]["id"].partition("-")[0] for story in stories]


def test_a_digest_has_each_of_its_parts(sqlite_site):
    site = sqlite_site
    # The burst lies across the turn of a day.
    batch = ordinary_days() + documents_on("outage", [24.97 + n / 250 for n in range(16)])
    batch += documents_on("open", [22, 23, 24, 25, 26, 27] * 2) + documents_on("solved", [22, 23, 24, 25, 26] * 2)
    batch += documents_on("solved", [26], first=10, answer="Restart it.")
    batch += [
        each | {"id": f"old-{n}", "text": "how do I order a new office chair"}
        for n, each in enumerate(documents_on("old", [1, *range(22, 28), 22, 23, 24]))
    ]
    batch[-10]["answer"] = "Use the form."
    site.add(batch)
    site.build(language="en")
    live = site.searchers.current(site.collection())
    found = gather(live, moment(21), moment(28))
    assert prefixes(found["stories"])[:4] == ["outage", "open", "solved", "old"]
    assert prefixes(found["unanswered"])[:2] == ["outage", "open"]
    assert not {"solved", "old"} & set(prefixes(found["unanswered"]))
    assert [each["size"] for each in found["incidents"] if each["ids"][0] == "outage-0"] == [16]
    assert site.similar(id="outage-0", k=0)["cluster"]["id"] in [each["id"] for each in found["growing"]]
    assert found["previous"] == sum(moment(14) <= each["date"] < moment(21) for each in batch)
    text = digest.as_markdown(digest.sections("desk", found, ZoneInfo("Europe/Vilnius")))
    assert "16 documents from 2026-01-30 01:16, where 0.0 would be usual" in text


@pytest.mark.parametrize("render", [digest.as_html, lambda page: MarkdownIt().render(digest.as_markdown(page))])
def test_users_text_stays_text(render):
    page = render([digest.Section("Digest", "Summary", [digest.Item(MARKUP, "2 documents", [f"{MARKUP}\n# x"])])])
    assert page.count(MARKUP.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")) == 2
    assert page.count("<h1>") == 1


def test_the_demo_shows_a_story_and_an_incident(sqlite_site, tmp_path):
    sqlite_site.add(samples.tickets(datetime.now(UTC)))
    sqlite_site.build()
    (incident,) = sqlite_site.json("incidents")["incidents"]
    assert incident["ids"] == [f"T-{number}" for number in range(1159, 1169)]
    stories = sqlite_site.json("stories", "--since", "7d")["stories"]
    assert [story["size"] for story in stories[:2]] == [10, 6]
    sqlite_site.run("digest", "--since", "7d", "--out", out := tmp_path / "week.html")
    assert f"<strong>{stories[1]['label']}</strong>" in out.read_text(encoding="utf-8")
    assert out.stat().st_mode & 0o777 == 0o600
