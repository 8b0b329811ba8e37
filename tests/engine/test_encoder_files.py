"""What is said of an encoder that lacks something, and the checksums of our own."""

import hashlib
import json
from dataclasses import replace

import huggingface_hub
import pytest
from huggingface_hub.errors import RemoteEntryNotFoundError, RepositoryNotFoundError

from expansion.encoding import download
from expansion.encoding.download import CONFIG, GRAPH, TOKENIZER, WEIGHTS, fetch_encoder
from expansion.encoding.pretrained import PretrainedEncoder
from expansion.errors import InputError, MissingResource
from expansion.languages import settings_of
from tests.engine.test_encoding import tiny  # noqa: F401
from tests.writing import sale


@pytest.fixture
def folder(tiny):  # noqa: F811
    return tiny[0]


@pytest.fixture
def asked(folder, monkeypatch):
    """Stands in for the client, and serves the folder as maker/tiny. It notes each request."""
    requests = []

    def fetch(name, file, **options):
        requests.append((file, options))
        if name != "maker/tiny" or not (folder / file).exists():
            kind = RemoteEntryNotFoundError if name == "maker/tiny" else RepositoryNotFoundError
            raise kind.__new__(kind)  # without the response of an HTTP library
        return folder / file

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fetch)
    return requests


def configure(folder, **changes):
    config = json.loads((folder / CONFIG).read_text()) | changes
    (folder / CONFIG).write_text(json.dumps({k: v for k, v in config.items() if v is not None}))


def test_what_an_old_configuration_leaves_out_has_berts_usual_value(folder):
    whole = (fetch_encoder(str(folder), 1) / GRAPH).read_bytes()
    left_out = ("layer_norm_eps", "hidden_act", "pad_token_id", "max_position_embeddings")
    configure(folder, **dict.fromkeys(left_out))
    assert (fetch_encoder(str(folder), 2) / GRAPH).read_bytes() == whole
    assert PretrainedEncoder(str(folder), 2).encode([sale("Mia", "bike")])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"hidden_size": None}, "config.json lacks hidden_size"),
        ({"model_type": None}, "config.json lacks model_type"),
        ({"hidden_size": "32"}, "hidden_size is '32', and must be a number"),
        ({"hidden_act": "relu"}, "hidden_act is 'relu', and must be gelu"),
        ({"position_embedding_type": "relative_key"}, "must be absolute"),
        ({"num_hidden_layers": 2}, r"model.safetensors lacks layer\.1\.attention"),
    ],
)
def test_a_configuration_that_will_not_do_names_the_setting(folder, changes, cause):
    configure(folder, **changes)
    with pytest.raises(InputError, match=cause):
        fetch_encoder(str(folder), 2)


@pytest.mark.parametrize("file", [CONFIG, TOKENIZER, WEIGHTS])
def test_a_damaged_or_missing_file_is_named_in_a_folder_and_on_the_hub(folder, asked, file):
    (folder / file).write_text("[damaged")
    with pytest.raises(InputError, match=f"its {file} cannot be read"):
        fetch_encoder(str(folder), 1)
    (folder / file).unlink()
    for name in (str(folder), "maker/tiny"):
        with pytest.raises(MissingResource, match=f"has no {file}.*save_pretrained"):
            fetch_encoder(name, 1)
    assert asked[-1][0] == file  # the weights, which are large, come last


def test_a_name_that_nobody_has_is_no_failure_of_the_network(asked):
    with pytest.raises(MissingResource, match="neither a folder nor a public model"):
        fetch_encoder("maker/tyni", 1)


def test_our_own_encoders_are_fetched_at_one_revision_and_checked(folder, asked, monkeypatch):
    ours = download.RELEASES[settings_of("en").encoder]
    assert download.RELEASES.keys() == {settings_of(code).encoder for code in ("en", "de")}
    right = {file: hashlib.sha256((folder / file).read_bytes()).hexdigest() for file in ours.sha256}
    monkeypatch.setitem(download.RELEASES, "maker/tiny", replace(ours, sha256=right))
    whole = (folder / WEIGHTS).read_bytes()
    (folder / WEIGHTS).write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
    with pytest.raises(MissingResource, match=f"{WEIGHTS} has the wrong checksum"):
        fetch_encoder("maker/tiny", 1)
    assert asked[-1][1]["force_download"]  # the client's own copy may be what is damaged
    (folder / WEIGHTS).write_bytes(whole)
    assert (fetch_encoder("maker/tiny", 1) / GRAPH).exists()
    assert {options["revision"] for _, options in asked} == {ours.revision}
