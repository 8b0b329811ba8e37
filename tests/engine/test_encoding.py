import json
import math

import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer, models, pre_tokenizers

from expansion.encoding.cache import EncodingCache
from expansion.encoding.download import GRAPH, fetch_encoder
from expansion.encoding.embedding import Embedding
from expansion.encoding.pretrained import PretrainedEncoder
from expansion.encoding.static import NamedVectors, WordVectors, learn_vectors
from expansion.encoding.words import WINDOW
from expansion.errors import InputError
from expansion.languages import LanguageSettings, settings_of
from tests.writing import parse, sale, sales

WIDTH, HEADS = 32, 2
PIECES = {"[UNK]": 0, "Mia": 1, "sold": 2, "the": 3, "bike": 4, "##s": 5}
LINEAR = ("attention.self.query", "attention.self.key", "attention.self.value")
LINEAR += ("attention.output.dense", "intermediate.dense", "output.dense")
NORMS = ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output")


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """The folder and the weights of a random BERT with one layer."""
    monkeypatch.setenv("FRAMELOOM_CACHE", str(tmp_path / "cache"))
    random, shapes = np.random.default_rng(0), {}
    for name, rows in (("word", len(PIECES)), ("position", 512), ("token_type", 1)):
        shapes[f"embeddings.{name}_embeddings.weight"] = rows, WIDTH
    for name in LINEAR:
        shapes |= {f"encoder.layer.0.{name}.weight": (WIDTH, WIDTH)}
        shapes |= {f"encoder.layer.0.{name}.bias": WIDTH}
    shapes |= {f"{name}.LayerNorm.{part}": WIDTH for name in NORMS for part in ("weight", "bias")}
    weights = {
        name: random.normal(name.endswith("Norm.weight"), 0.2, shape).astype(np.float32)
        for name, shape in shapes.items()
    }
    folder = tmp_path / "tiny"
    folder.mkdir()
    save_file(weights, folder / "model.safetensors")
    config = {"model_type": "bert", "hidden_act": "gelu", "hidden_size": WIDTH, "pad_token_id": 0}
    config |= {"num_attention_heads": HEADS, "num_hidden_layers": 1, "layer_norm_eps": 1e-12}
    (folder / "config.json").write_text(json.dumps(config | {"max_position_embeddings": 512}))
    tokenizer = Tokenizer(models.WordPiece(PIECES))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder, weights


def by_the_book(weights, pieces):
    def plain(x):
        return (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)

    def norm(x, name):
        return plain(x) * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    def linear(x, name):
        name = f"encoder.layer.0.{name}"
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    words, places, kinds = (table for name, table in weights.items() if "_embeddings" in name)
    x = norm(words[pieces] + places[: len(pieces)] + kinds, NORMS[0])
    q, k, v = (linear(x, n).reshape(len(x), HEADS, -1).swapaxes(0, 1) for n in LINEAR[:3])
    attention = softmax(q @ k.swapaxes(1, 2) / math.sqrt(WIDTH / HEADS), axis=2)
    x = norm(x + linear((attention @ v).swapaxes(0, 1).reshape(x.shape), LINEAR[3]), NORMS[1])
    wide = linear(x, LINEAR[4])
    return plain(x + linear(wide * (1 + erf(wide / math.sqrt(2))) / 2, LINEAR[5])), attention


def test_the_converted_encoder_computes_what_its_weights_say(tiny):
    folder, weights = tiny
    [(vectors, attention)] = PretrainedEncoder(str(folder), 4).encode([sale("Mia", "bikes")])
    states, paid = by_the_book(weights, [1, 2, 3, 4, 5])
    expected = np.vstack([states[:3], states[3:].mean(axis=0)])
    assert np.abs(vectors / 64 - expected.clip(-2, 2)).max() < 0.1
    assert (attention[1, 3] / 255) ** 2 == pytest.approx(paid[:, 1, 3:].sum(axis=1), abs=0.03)


def test_a_sentence_is_encoded_alike_alone_in_a_batch_and_from_the_cache(tiny, monkeypatch):
    encoder, sentence = PretrainedEncoder(str(tiny[0]), 1), sale("Mia", "bike")
    monkeypatch.setenv("FRAMELOOM_ENCODINGS_GB", "0")
    [alone] = encoder.encode([sentence])
    monkeypatch.delenv("FRAMELOOM_ENCODINGS_GB")
    together, _ = encoder.encode([sentence, sale("Tom", "car")])
    monkeypatch.setattr("expansion.encoding.pretrained._runner", None)
    [cached] = encoder.encode([sentence])
    for other in (together, cached):
        assert all(map(np.array_equal, alone, other))


def test_a_long_sentence_is_encoded_in_windows_and_a_damaged_cache_does_no_harm(tiny):
    EncodingCache().path.parent.mkdir(parents=True)
    EncodingCache().path.write_text("not a database")
    [(vectors, attention)] = PretrainedEncoder(str(tiny[0]), 1).encode(
        [parse("the/DET/0/dep " * 700)]
    )
    assert attention.shape == (700, WINDOW, HEADS)
    assert np.array_equal(vectors[:WINDOW], vectors[WINDOW : 2 * WINDOW])


def test_a_cache_with_random_damage_gives_nothing_wrong_and_heals(tiny):
    random, store = np.random.default_rng(0), EncodingCache()
    found = PretrainedEncoder(str(tiny[0]), 1).encode(sales(30))
    right = {bytes([number]): encoding for number, encoding in enumerate(found)}
    for _ in range(15):
        store.put(right)
        store.put(right)  # the first may have found the file damaged, and deleted it
        data = np.fromfile(store.path, np.uint8)
        data[random.integers(len(data), size=8)] ^= 0x55
        data.tofile(store.path)
        for key, encoding in store.get(list(right)).items():
            assert all(map(np.array_equal, encoding, right[key]))
    store.path.write_text("not a database")
    assert not store.get(list(right))
    store.put(right)
    assert store.get(list(right)).keys() == right.keys()


def test_a_damaged_encoder_names_the_folder_to_delete(tiny):
    folder = fetch_encoder(str(tiny[0]), 1)
    (folder / GRAPH).write_text("damaged")
    with pytest.raises(InputError, match=f"{folder.name} cannot be loaded.*Delete that folder"):
        PretrainedEncoder(str(tiny[0]), 1).encode([sale("Mia", "bike")])


def test_an_encoder_of_another_kind_is_refused(tiny):
    (tiny[0] / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(InputError, match="must be of the kind bert"):
        PretrainedEncoder(str(tiny[0]), 1).encode([sale("Mia", "bike")])


def test_the_source_of_vectors_follows_the_settings(tiny, languages):
    (languages.parent / "words.vec").write_text("2 2\nbike 1 0\nsell 0 1\n")
    languages.write_text('[aa]\nencoder = "tiny"\n[BB]\nvectors = "words.vec"')
    sources = [Embedding.fit(sales(2), [], code).source for code in ("aa", "bb", "cc")]
    assert list(map(type, sources)) == [PretrainedEncoder, NamedVectors, WordVectors]
    assert sources[1].of(["Bike", "car"]).tolist() == [[1, 0], [0, 0]]


def test_defaults_can_be_switched_off(languages):
    languages.write_text('[en]\nencoder = false\npipeline = "None"')
    assert settings_of("en") == LanguageSettings()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[en", "line 1|end of document"),
        ('encoder = "x"', "below a language"),
        ('[en]\nencodr = "x"', "no setting 'encodr'"),
        ("[en]\nlayers = 0", "from 1 up"),
    ],
)
def test_bad_settings_name_their_cause(languages, text, cause):
    languages.write_text(text)
    with pytest.raises(InputError, match=cause):
        settings_of("en")


def test_learned_vectors_group_words_that_are_used_alike():
    corpus = sales(24, things=("bike", "car", "van")) + sales(16, "ate", things=("soup", "cake"))
    bike, car, soup = learn_vectors(corpus).of(["bike", "car", "soup"])
    assert bike @ car > bike @ soup + 0.2
