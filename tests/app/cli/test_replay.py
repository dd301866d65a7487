import random
from datetime import date, timedelta

from nearkin.operations import experiments
from nearkin.report import replay
from nearkin_engine.options import BuildOptions
from tests.harness.tickets import tickets


def history():
    """Two tickets a day. `pair` is shared by a day's two alone, and so are eight words."""
    made = tickets(120)
    for number, ticket in enumerate(made):
        queue, day = ticket["metadata"]["queue"], number // 2
        ticket["date"] = str(date(2026, 1, 1) + timedelta(day))
        ticket["answer"] = f"Please follow the steps of the {queue} guide, which is on the intranet's first page."
        ticket["metadata"] = {"queue": queue, "pair": day}
        ticket["text"] += "".join(f" only{day}{letter}" for letter in "abcdefgh")
    copies = [
        {**ticket, "id": f"copy-{ticket['id']}", "date": "2026-03-05", "metadata": {"duplicate_of": ticket["id"]}}
        for ticket in made[::12]
    ]
    everything = [*made, *copies, {"text": "no date"}]
    return random.Random(0).sample(everything, len(everything))


def test_a_replay_shows_each_document_only_earlier_ones(sqlite_site):
    sqlite_site.add(history())
    options = BuildOptions(predict=("queue", "pair"), language="en", clusters=4)
    found = experiments.replay(sqlite_site.database, sqlite_site.collection(), options, "pair", 1000, lambda _: None)
    assert (found.documents, found.learned_only, found.builds) == (131, 38, 3)
    assert found.suggestions["pair"].top_three == found.predictions["pair"].top_three == 0
    assert found.suggestions["answer"].top_three == found.suggestions["answer"].possible == 92
    assert (found.predictions["queue"].first, found.predictions["queue"].documents) == (82, 82)
    assert (found.duplicates.possible, found.duplicates.first) == (10, 10)
    said = "\n".join(replay.lines(found))
    assert "The right answer was among the first three for 92 of 92 (100%)" in said
    assert "Route automatically from a probability of 0.5" in said and "Use min_confidence" in said
    assert sqlite_site.collection().build_id is None


def test_a_replay_says_that_it_needs_dates(sqlite_site):
    sqlite_site.add({"text": ticket["text"]} for ticket in tickets(10))
    assert "at least 20 documents with dates" in sqlite_site.run("evaluate", "--replay", status=1).stderr


def test_labels_are_shown_as_text_however_long(sqlite_site):
    documents = [{**each, "metadata": {"steps": each["answer"]}} for each in history() if "answer" in each]
    sqlite_site.add(documents)
    for label in ("answer", "steps"):
        dataset = experiments.draw(sqlite_site.database, sqlite_site.collection(), label, 1000, 0)
        assert set(dataset.categories) == {each["answer"] for each in documents}
