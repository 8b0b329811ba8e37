"""An encoder's config.json, with the values that it may leave out."""

import json
from pathlib import Path
from typing import Any

from expansion.encoding.transformer import FAMILIES
from expansion.errors import InputError

_SIZES = ("hidden_size", "num_attention_heads", "num_hidden_layers", "max_position_embeddings")
_ONLY = {"hidden_act": "gelu", "position_embedding_type": "absolute"}
# Those of Hugging Face's Transformers, which older models rely on.
_USUAL = _ONLY | {"layer_norm_eps": 1e-12, "max_position_embeddings": 512}


def read_config(path: Path) -> dict[str, Any]:
    """An error's message goes on from the name of the encoder."""
    try:
        config: dict[str, Any] = _USUAL | json.loads(path.read_bytes())
    except (TypeError, ValueError):
        raise InputError(f"its {path.name} cannot be read as a JSON object") from None
    if "model_type" not in config:
        raise InputError(f"its {path.name} lacks model_type, one of {', '.join(FAMILIES)}")
    if (kind := str(config["model_type"])) not in FAMILIES:
        raise InputError(f"it is a {kind}, and must be of the kind {', '.join(FAMILIES)}")
    if config.get("pad_token_id") is None:
        config["pad_token_id"] = 0 if kind == "bert" else 1
    for key in (*_SIZES, "pad_token_id", "layer_norm_eps"):
        if key not in config:
            raise InputError(f"its {path.name} lacks {key}")
        if type(config[key]) is not (float if key == "layer_norm_eps" else int):
            raise InputError(f"its {key} is {config[key]!r}, and must be a number")
    for key, only in _ONLY.items():
        if config[key] != only:
            raise InputError(f"its {key} is {config[key]!r}, and must be {only}")
    return config
