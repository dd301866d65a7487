"""Vectors against sentence-transformers' own, which tests/fixtures/make_encoders.py recorded."""

import json
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import snapshot_download

from nearkin_engine.encoders.pinning import pin, pin_again
from nearkin_engine.encoders.pretrained import SentenceEncoder, recipe_in
from nearkin_engine.errors import InvalidOptionError
from nearkin_engine.numeric.arrays import unit_rows

LAYOUTS = [
    *("external-weights", "position-ids", "roberta-position-ids", "static", "dense", "activations", "residuals"),
    *("whole-model", "prompts", "unpooled-prompts", "lower-case"),
]
MODULE = "sentence_transformers.models."


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoders")
    with tarfile.open(Path(__file__).parents[2] / "fixtures" / "encoders.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


def pinned(source, tmp_path):
    pin(str(source), ["en"], tmp_path / "pinned")
    return SentenceEncoder(tmp_path / "pinned")


def lowest_cosine(encoder, source):
    expected = json.loads((source / "expected.json").read_text())
    texts = [("", text) for text in expected["texts"]]
    ours = np.vstack([encoder(texts), *map(encoder.query, texts)])
    return (ours * unit_rows(np.array(expected["documents"] + expected["queries"]))).sum(axis=1).min()


def edit(path, change):
    content = json.loads(path.read_text())
    path.write_text(json.dumps(change(content) if callable(change) else content | change))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_vectors_equal_sentence_transformers_own_once_the_source_is_gone(models, tmp_path, layout):
    pin(str(source := shutil.copytree(models / layout, tmp_path / "source")), ["en"], tmp_path / "pinned")
    shutil.rmtree(source)
    assert lowest_cosine(SentenceEncoder(tmp_path / "pinned"), models / layout) > 0.9999


def test_e5_gets_the_prompts_that_its_model_card_states(models, tmp_path):
    source = shutil.copytree(
        snapshot_download("intfloat/e5-small-v2", ignore_patterns=["*.bin", "*.h5", "*onnx*", "openvino*"]),
        tmp_path / "model",
    )
    shutil.copy(models / "e5-small-v2" / "model.onnx", source)
    assert lowest_cosine(pinned(source, tmp_path), models / "e5-small-v2") > 0.9999


@pytest.mark.parametrize(
    ("file", "change", "named"),
    [
        ("modules.json", lambda old: [*old, {"type": f"{MODULE}LSTM", "path": "9"}], "has a LSTM module"),
        ("modules.json", lambda old: [{"type": f"{MODULE}Router", "path": ""}], "has a Router module"),
        ("modules.json", lambda old: [old[0] | {"type": "custom.Transformer"}, *old[1:]], "custom.Transformer"),
        ("modules.json", lambda old: [old[0], {"type": f"{MODULE}SpladePooling", "path": "1"}], "SpladePooling"),
        ("modules.json", lambda old: [{"name": "0"}], "cannot be read"),
        ("1_Pooling/config.json", {"pooling_mode": "attention"}, "pools by attention"),
        ("2_Dense/config.json", {"activation_function": "torch.nn.Softplus"}, "activation torch.nn.Softplus"),
        ("2_Dense/config.json", {"module_input_name": "token_embeddings"}, "works on token_embeddings"),
        ("2_Dense/model.safetensors", None, "elsewhere than in model.safetensors"),
        ("config_sentence_transformers.json", {"model_type": "SparseEncoder"}, "is a SparseEncoder"),
        ("sentence_bert_config.json", {"transformer_task": "fill-mask"}, "fill-mask"),
        ("tokenizer.json", None, "lacks tokenizer.json"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(models, tmp_path, file, change, named):
    source = shutil.copytree(models / "dense", tmp_path / "source")
    edit(source / file, change) if change else (source / file).unlink()
    with pytest.raises(InvalidOptionError, match=named):
        pinned(source, tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        (b"token_type_ids", b"pixel_values_1", "wants the input pixel_values_1"),
        (b"model.onnx_data", b"../outside_data", r"keeps weights at \.\./outside_data"),
        (b"model.onnx_data", b"other.onnx_data", "lacks other.onnx_data"),
    ],
)
def test_a_network_that_wants_what_it_cannot_get_is_refused(models, tmp_path, old, new, named):
    network = shutil.copytree(models / "external-weights", tmp_path / "source") / "onnx" / "model.onnx"
    network.write_bytes(network.read_bytes().replace(old, new))
    with pytest.raises(InvalidOptionError, match=named):
        pinned(tmp_path / "source", tmp_path)


def test_a_long_query_takes_under_half_the_tokens_of_a_document_and_reaches_its_end(models, tmp_path, monkeypatch):
    encoder, runs = pinned(models / "prompts", tmp_path), []
    run = encoder._run
    monkeypatch.setattr(encoder, "_run", lambda ids, prompt: runs.append(ids) or run(ids, prompt))
    text = "", "word " * 5000 + "z"
    encoder([text]), encoder.query(text)
    *document, query = runs
    assert 2 * len(query) < sum(map(len, document)) and query[-1] == document[-1][-1] != query[-2]


@pytest.mark.parametrize("layout", ["static", "unpooled-prompts"])
@pytest.mark.parametrize("text", ["", " ", "\ud800", "\u0301" * 100_000, "a" * 100_000], ids=range(5))
def test_any_text_gets_a_finite_vector(models, tmp_path, layout, text):
    encoder = pinned(models / layout, tmp_path)
    assert np.isfinite(np.vstack([encoder([("", text)]), encoder.query(("", text))])).all()


@pytest.mark.parametrize(("layout", "pooling", "kept"), [("position-ids", "lasttoken", True), ("dense", "mean", False)])
def test_a_model_pinned_in_format_1_is_read_again_if_its_source_is_there(models, tmp_path, layout, pooling, kept):
    old = tmp_path / "old"
    pin(str(models / layout), ["en"], old)
    (old / "recipe.json").write_text(json.dumps({"pooling": pooling, "window": 96}))
    assert pin_again(str(models / layout), ["en"], old, tmp_path / "new") == kept
    assert lowest_cosine(SentenceEncoder(tmp_path / "new"), models / layout) > 0.9999
    assert pin_again(str(tmp_path / "gone"), ["en"], old, tmp_path / "same")
    assert recipe_in(tmp_path / "same") == recipe_in(old)
