import json
from html.parser import HTMLParser

import pytest

from tests.harness.tickets import tickets

MARKUP = '</title></style><script>alert("x")</script><img src=x>'


@pytest.fixture(scope="module")
def built(open_site):
    """Every title and label holds markup."""
    with open_site() as site:
        site.add(
            each | {"title": f"{MARKUP} {each['title']}", "metadata": {"Queue Name": each["metadata"]["queue"] + "<b>"}}
            for each in tickets()
        )
        site.build(clusters=4)
        yield site


def test_until_includes_its_whole_day(built):
    found = built.json("topics", "--since", "2026-01-03", "--until", "2026-01-10", "--clusters", 2)
    assert (found["documents"], found["compared_with"]) == (8, 2)
    assert "4 topics in 60 documents" in built.run("topics", "--clusters", 4).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("topics", "--since", "last week"), "--since takes an ISO 8601"),
        (("topics", "--since", "2026-02-01", "--until", "2026-01-01"), "after --until"),
        (("evaluate", "--label-field", "team"), "The metadata keys are: queue_name"),
        (("evaluate", "--methods", "tfidf,bert"), "--methods"),
        (("tune", "--vector-size", "16,0"), "--vector-size"),
        (("tune", "--metric", "mcc"), "--label-field"),
        (("report", "--out", "/no/such/folder/report.html"), "cannot be written"),
    ],
)
def test_a_wrong_call_names_its_cause(built, arguments, cause):
    assert cause in built.run(*arguments, status=2).stderr


def test_evaluate_says_when_it_has_no_labels_and_changes_nothing(built):
    before = built.collection(), built.build_folders()
    assert "pairs made from the corpus" in built.run("evaluate", "--vector-size", 8).stdout
    assert (built.collection(), built.build_folders()) == before


def test_apply_keeps_the_winner_for_the_next_build_alone(site):
    stems = ["connect", "print", "refund", "lock", "install", "crash"]
    endings = ("", "s", "ed", "ing", "ings")
    site.add({"text": stem + ending, "metadata": {"stem": stem}} for stem in stems for ending in endings)
    build = site.build(language="en", normalizer="none", dense_weight=0, subword_weight=0)
    printed = site.run("tune", "--label-field", "stem", "--normalizer", "none,stem", "--apply").stdout
    assert "The winner is normalizer stem" in printed and site.collection().build_id == build
    assert site.similar(text="connection")["hits"] == []
    kept = json.loads(site.collection().build_options)
    assert (kept["normalizer"], kept["language"]) == ("stem", "en")


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= dict(attributes).keys()

    def handle_data(self, text):
        self.texts.append(text)


def test_the_report_holds_everything_loads_nothing_and_keeps_text_as_text(built, tmp_path):
    saved, out = tmp_path / "evaluation.json", tmp_path / "report.html"
    saved.write_text(json.dumps(built.json("evaluate", "--label-field", "Queue Name", "--methods", "nearkin,lsa")))
    built.run("report", "--out", out, "--evaluation", saved)
    page = Page(out.read_text(encoding="utf-8"))
    assert not {"script", "img", "b", "link"} & set(page.tags) and not {"src", "href"} & page.attributes
    assert page.tags.count("circle") == 60 + 11 and page.tags.count("polyline") == 3
    assert {"billing<b>", "LSA", f"{MARKUP} {tickets()[0]['title']}"} <= set(page.texts) and "TF-IDF" not in page.texts

    assert "tune --json" in built.run("report", "--out", out, "--tuning", saved, status=2).stderr
    assert "not replaced" in built.run("report", "--out", saved, status=2).stderr


def test_a_collection_too_small_to_score_still_gets_its_map(sqlite_site, tmp_path):
    sqlite_site.add(tickets(4))
    sqlite_site.build()
    sqlite_site.run("report", "--out", tmp_path / "report.html")
    page = Page((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert page.tags.count("circle") == 4 and any("too few documents" in text for text in page.texts)
