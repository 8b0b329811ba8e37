"""Fetch an encoder on first need, and keep the part of it that we run."""

import hashlib
import json
import shutil
import tempfile
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from expansion.errors import InputError, MissingResource
from expansion.languages import settings_file
from expansion.progress import Progress, silent
from expansion.resources import cache_folder, sha256_of

GRAPH, TOKENIZER, CONFIG = "encoder.onnx", "tokenizer.json", "config.json"
WEIGHTS = "model.safetensors"
_CONVERSION = 1  # counts the changes to transformer.py that alter its output


@dataclass(frozen=True)
class Release:
    revision: str  # a commit on Hugging Face
    sha256: dict[str, str]  # by file


# The encoders that are our defaults.
RELEASES = {
    "distilbert/distilroberta-base": Release(
        "fb53ab8802853c8e4fbdbcd0529f21fc6f459b2b",
        {
            CONFIG: "c89c71e1352d0d95f0cc3da0b4d1d22b64c2be0bbdaa36cd9be451d6c781b4fa",
            TOKENIZER: "847bbeab6174d66a88898f729d52fa8d355fafe1bea101cf960dd404581df70e",
            WEIGHTS: "2b11ca9cf3d2cbb44cc1a93ad96aedc2894231ae6e33e2d2268c3d7b1ff97663",
        },
    ),
    "FacebookAI/xlm-roberta-base": Release(
        "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
        {
            CONFIG: "d66ed8cd4f2a93b358c245e50736fa389ed4f35c0bae7aad0b32abb20c62b579",
            TOKENIZER: "a898ea75433890f6610f4e470b8ebeb0c21dce5c8dd61f892eb09eb5919d2e2c",
            WEIGHTS: "6fd4797bc397c3b8b55d6bb5740366b57e6a3ce91c04c77f22aafc0c128e6feb",
        },
    ),
}


def encoder_folder(name: str, layers: int) -> Path:
    weights = Path(name, WEIGHTS)
    changed = weights.stat().st_mtime_ns if weights.is_file() else 0
    digest = hashlib.sha256(f"{name} {layers} {changed} {_CONVERSION}".encode()).hexdigest()
    return cache_folder() / "encoders" / digest[:16]


def fetch_encoder(name: str, layers: int, progress: Progress = silent) -> Path:
    """Return the converted encoder's folder, which appears in the cache whole or not at all."""
    folder = encoder_folder(name, layers)
    if folder.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.parent / "lock"):
        for interrupted in folder.parent.glob("tmp*"):
            shutil.rmtree(interrupted, ignore_errors=True)
        if folder.exists():
            return folder
        progress(f"Fetching the encoder {name}", 0, 0)
        with tempfile.TemporaryDirectory(prefix="tmp", dir=folder.parent) as work:
            converted = Path(work, "converted")
            converted.mkdir()
            _convert(name, layers, converted)
            converted.rename(folder)
    return folder


def _convert(name: str, layers: int, folder: Path) -> None:
    """Convert an encoder. The small files come first, so that no weights are fetched in vain."""
    from expansion.encoding.transformer import read_config

    try:
        config = read_config(_file(name, CONFIG))
        _check_tokenizer(tokenizer := _file(name, TOKENIZER))
        graph = _graph(_file(name, WEIGHTS), config, min(layers, config["num_hidden_layers"]))
    except MissingResource:
        raise
    except InputError as error:
        raise InputError(f"The encoder {name} cannot be used: {error}.") from None
    (folder / GRAPH).write_bytes(graph)
    (folder / CONFIG).write_text(json.dumps(config))
    shutil.copyfile(tokenizer, folder / TOKENIZER)


def _check_tokenizer(path: Path) -> None:
    from tokenizers import Tokenizer

    try:
        Tokenizer.from_file(str(path))
    except Exception as error:  # the library has no class of its own
        raise InputError(f"its {TOKENIZER} cannot be read ({error})") from None


def _graph(path: Path, config: dict[str, Any], layers: int) -> bytes:
    from safetensors import SafetensorError, safe_open

    from expansion.encoding.transformer import onnx_model

    try:
        with safe_open(path, "np") as tensors:
            stored = {
                key.replace(".gamma", ".weight").replace(".beta", ".bias"): key
                for key in tensors.keys()  # noqa: SIM118 (it is no dictionary)
            }

            def weights(ending: str) -> NDArray[np.float32]:
                if not (key := next((key for key in stored if key.endswith(ending)), None)):
                    raise InputError(f"its {WEIGHTS} lacks {ending}")
                return np.asarray(tensors.get_tensor(stored[key]), np.float32)

            return onnx_model(config, weights, layers)
    except (TypeError, ValueError, SafetensorError) as error:
        raise InputError(f"its {WEIGHTS} cannot be read ({error})") from None


def _file(name: str, file: str) -> Path:
    if Path(name).is_dir():
        if not Path(name, file).is_file():
            raise _lacking(name, file)
        return Path(name, file)
    if not (release := RELEASES.get(name)):
        return _from_hub(name, file)
    for again in (False, True):  # the client's own copy may be what is damaged
        path = _from_hub(name, file, revision=release.revision, force_download=again)
        if sha256_of(path) == release.sha256[file]:
            return path
    raise _not_fetched(name, f"{file} has the wrong checksum")


def _from_hub(name: str, file: str, **options: Any) -> Path:
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(name, file, **options))
    except errors.RemoteEntryNotFoundError:
        raise _lacking(name, file) from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise MissingResource(
            f"The encoder {name} is neither a folder nor a public model on Hugging Face. "
            f"Check its name in {settings_file()}."
        ) from None
    except Exception as error:  # the client lets those of its HTTP library through
        # A mirror's 404 lacks the hub's error code, and the client reports it as no connection.
        if isinstance(cause := error.__cause__, errors.HfHubHTTPError) and (
            cause.response.status_code == HTTPStatus.NOT_FOUND
        ):
            raise _lacking(name, file) from None
        raise _not_fetched(name, type(error).__name__) from None


def _lacking(name: str, file: str) -> MissingResource:
    kind = "AutoTokenizer" if file == TOKENIZER else "AutoModel"
    return MissingResource(
        f"The encoder {name} has no {file}. Name another in {settings_file()}, or a folder with "
        f"{CONFIG}, {TOKENIZER} and {WEIGHTS}. The library Transformers writes {file} with "
        f"{kind}.from_pretrained(NAME).save_pretrained(FOLDER)."
    )


def _not_fetched(name: str, cause: str) -> MissingResource:
    return MissingResource(
        f"The encoder {name} could not be fetched from Hugging Face ({cause}). "
        f"Try again; or put its {CONFIG}, {TOKENIZER} and {WEIGHTS} into a folder, and name "
        f"that as the language's encoder in {settings_file()}; or set encoder = false there."
    )
