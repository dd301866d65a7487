"""Runs the real MiniLM, which is downloaded from the Hugging Face hub on first use."""

import json
import shutil

import numpy as np
import pytest

from nearkin_engine.builds.build import Build
from nearkin_engine.encoders.pinning import pin
from nearkin_engine.encoders.pretrained import SentenceEncoder, recipe_in
from nearkin_engine.errors import InvalidOptionError
from nearkin_engine.records import Record
from nearkin_engine.results import Query
from nearkin_engine.search.searcher import Searcher
from tests.indexing.corpora import numbered

RECORDS = numbered(["my automobile will not start", "the invoice was charged twice", "please reset my password"])


@pytest.fixture(scope="module")
def built(build_with):
    return build_with(RECORDS, encoder="auto", language="en")


def source_like(built, folder, **files):
    shutil.copytree(built.folder / "pretrained", folder)
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling" / "config.json").write_text(json.dumps(files["pooling"]))
    (folder / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": 16}))
    return str(folder)


def test_synonyms_match_with_no_network(built, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    best = Searcher(Build.open(built.folder)).search(Query(text="car engine trouble", explain=True)).hits[0]
    assert (best.id, best.reasons.words) == ("1", {}) and best.reasons.channels["pretrained"] > 0.1


def test_the_end_of_a_long_text_counts(built):
    filler = "We met on Monday and talked for a long while. " * 3000
    ending, plain, query = built.model.encoder.sentences(
        [("", filler + "The volcano erupted with lava. " * 8), ("", filler), ("", "volcanic eruption")]
    )
    assert ending @ query / np.linalg.norm(ending) > plain @ query / np.linalg.norm(plain) + 0.05


def test_retraining_encodes_only_changed_documents(built, build_with, monkeypatch):
    seen, real = [], SentenceEncoder.__call__
    monkeypatch.setattr(SentenceEncoder, "__call__", lambda self, texts: seen.extend(texts) or real(self, texts))
    stages = {}
    monkeypatch.setattr(
        "nearkin_engine.building.builder.calibrate_confidence",
        lambda *_: stages.update(seen=list(seen)) or built.model.confidence,
    )
    build_with([*RECORDS, Record("4", 4, "", "the printer jams")], previous=built, encoder="auto", language="en")
    assert stages["seen"] == [("", "the printer jams")]


@pytest.mark.parametrize(
    "pooling", [{"pooling_mode": "cls"}, {"pooling_mode_cls_token": True, "pooling_mode_max_tokens": False}]
)
def test_the_models_own_pooling_and_length_are_followed(built, tmp_path, pooling):
    pin(source_like(built, tmp_path / "source", pooling=pooling), ["en"], tmp_path / "pinned")
    assert (recipe_in(tmp_path / "pinned").pooling, recipe_in(tmp_path / "pinned").window) == ("cls", 16)
    text = [("", "the printer jams")]
    assert (SentenceEncoder(tmp_path / "pinned")(text) @ built.model.encoder.sentences(text).T).item() < 0.9


def test_a_folder_without_a_network_says_how_to_get_one(tmp_path):
    with pytest.raises(InvalidOptionError, match="Export it to ONNX"):
        pin(str(tmp_path), ["en"], tmp_path / "pinned")


def test_a_stored_document_is_not_encoded_again(built, monkeypatch):
    searcher, first = Searcher(built), RECORDS[0]
    by_text = searcher.search(Query(text=first.text, exclude_ids=(first.id,))).hits
    monkeypatch.delattr(SentenceEncoder, "_run")
    assert searcher.search(Query(text=first.text, stored_id=first.id)).hits == by_text != []
