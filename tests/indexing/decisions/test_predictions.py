import random
from dataclasses import replace

import numpy as np
import pytest

from nearkin_engine.decisions import examples
from nearkin_engine.decisions.calibration import threshold_for
from nearkin_engine.decisions.decider import Decider
from nearkin_engine.decisions.labels import labels_of, reading_order
from nearkin_engine.results import PredictionReport, Query
from nearkin_engine.search.searcher import Searcher
from tests.indexing.corpora import topical

KEYS = ("topic", "noisy", "chance", "tags", "asks", "absent")


def labelled(count, seed=0, start=1):
    """`noisy` is the topic for 70%, `chance` is random, and only the last character tells `asks`."""
    rng, records = random.Random(seed), []
    for record in topical(count, seed=seed, start=start):
        topic, asks = record.change % 6, rng.random() < 0.5
        fields = {
            "topic": [f"t{topic}"],
            "noisy": [f"t{topic if rng.random() < 0.64 else rng.randrange(6)}"],
            "chance": [rng.choice("abcd")],
            "tags": [f"half{topic % 2}", f"third{topic % 3}"],
            "asks": [str(asks)],
        }
        named = {f"metadata.{key}": values for key, values in fields.items() if record.change % 11}
        records.append(replace(record, text=record.text + ".?"[asks], fields=named))
    return records


RECORDS = labelled(660)
UNSEEN = [record for record in labelled(220, seed=1, start=1000) if record.fields]


def predictor(build, records):
    decider, by_id = Decider(Searcher(build)), {record.id: record for record in records}

    def predict(key, **query):
        def read(hits, field):
            return [labels_of(by_id[hit.id].fields[field]) for hit in hits]

        asked = Query(k=0, **query)
        return decider.predict(asked, decider.search(asked), [f"metadata.{key}"], read)[0]

    return predict


def outcomes(predict, key, records=UNSEEN, by_id=False):
    """The accuracy of the likeliest value, and its mean probability."""
    found = [predict(key, text=each.text, stored_id=each.id if by_id else None) for each in records]
    right = [next(iter(one)) in each.fields[f"metadata.{key}"] for one, each in zip(found, records, strict=True)]
    return np.mean(right), np.mean([max(one.values()) for one in found])


@pytest.fixture(scope="module")
def trained(build_with):
    return build_with(RECORDS, predict=KEYS, language="en", clusters=6)


@pytest.fixture(scope="module")
def predict(trained):
    return predictor(trained, RECORDS)


@pytest.mark.parametrize(("key", "expected"), [("topic", 1.0), ("noisy", 0.7), ("chance", 0.25), ("asks", 1.0)])
def test_probabilities_and_the_report_say_how_often_a_prediction_is_right(trained, predict, key, expected):
    accuracy, probability = outcomes(predict, key)
    report = trained.manifest.predictions[key]
    assert [accuracy, probability, report.accuracy] == pytest.approx([expected] * 3, abs=0.09)
    assert report.documents == 600
    assert report.automatic_share > 0.95 if expected == 1 else report.automatic_share < 0.1


def test_a_key_that_no_document_has_is_reported(trained, predict):
    assert trained.manifest.predictions["absent"] == PredictionReport(0)
    assert predict("absent", text=UNSEEN[0].text) == {}


def test_each_tag_has_its_own_probability(trained, predict):
    assert trained.manifest.predictions["tags"].multiple
    for record in UNSEEN[:30]:
        likely = {tag for tag, probability in predict("tags", text=record.text).items() if probability > 0.6}
        assert likely == set(record.fields["metadata.tags"])


def test_a_stored_documents_own_value_has_no_part_in_its_prediction(build_with, trained, predict):
    own = next(record for record in RECORDS if record.fields)
    changed = replace(own, change=9000, fields={key: ["other"] for key in own.fields})
    records = [*(record for record in RECORDS if record is not own), changed]
    again = predictor(build_with(records, trained, predict=("chance",), language="en", clusters=6), records)
    assert again("chance", text=own.text, stored_id=own.id) == predict("chance", text=own.text, stored_id=own.id)


def test_a_change_of_keys_keeps_the_model_and_a_rebuild_follows_new_labels(build_with, trained):
    renamed = [
        replace(record, change=record.change + 9000, fields={"metadata.new": [f"n{record.change % 6}"]})
        for record in RECORDS[:30]
    ]
    records = [*RECORDS[30:], *renamed]
    rebuilt = build_with(records, trained, predict=("new",), language="en", clusters=6)
    assert not rebuilt.manifest.retrained and list(rebuilt.manifest.predictions) == ["new"]
    predict = predictor(rebuilt, records)
    # Five examples of each value.
    assert np.mean([next(iter(predict("new", text=each.text))) == f"n{each.change % 6}" for each in UNSEEN]) > 0.95


def test_hundreds_of_values_are_learned_from_a_sample_that_has_the_rare_ones(build_with, monkeypatch):
    def named(records):
        return [replace(record, fields={"metadata.topic": record.fields["topic"]}) for record in records]

    common = [replace(each, id=f"c{each.id}") for each in topical(3000, topics=1, words=6, start=5000)]
    records = named([*topical(1200, topics=200, words=40), *common])
    monkeypatch.setattr(examples, "_MOST_DOCUMENTS", 3900)
    built = build_with(records, predict=("topic",), language="en", clusters=2, epochs=1)
    report = built.manifest.predictions["topic"]
    assert (report.documents, report.values) == (4200, 200)
    first = set(reading_order(built.segment, "metadata.topic", 0)[0][:1210].tolist())
    assert first >= {record.change for record in records if record.fields["metadata.topic"] != ["t0"]}
    unseen = named(topical(200, topics=200, words=40, seed=1))
    assert outcomes(predictor(built, records), "topic", unseen)[0] > 0.95


def test_a_text_like_nothing_in_the_collection_gets_low_probabilities(predict):
    foreign = f"Simmer the lentils with cumin and garlic for an hour, then add {RECORDS[0].text.split()[0]} and salt?"
    assert max(predict("asks", text=foreign).values(), default=0) < 0.5
    assert predict("asks", text="ъыъ щщщ") == {}


def test_a_number_with_a_spelling_is_one_label():
    assert labels_of([1.1, "1.10", 2.0, "2.0", 7.0, "vpn", "vpn"]) == ["1.10", "2.0", 7.0, "vpn"]


def test_the_threshold_is_the_lowest_that_reaches_the_precision():
    probabilities, right = np.repeat([0.9, 0.7, 0.6], [60, 20, 20]), np.arange(100) < 80
    assert threshold_for(probabilities, right) == 0.61
    assert threshold_for(probabilities[:10], right[:10]) is None
