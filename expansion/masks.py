"""Annotations without the text that they are on, and without the people who made them."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from expansion.sentences import Instance, Sentence

MASK = "x"
_SAFE_LAYERS = ("FE", "GF", "PT")  # on others, such as a gloss, a label may be named after its word
_ORIGINS = ("hand", "import", "projection", "labeler", "crowd")
_FIGURES = ("corrected", "score", "labeler_version")


def mask_sentence(sentence: Sentence) -> Sentence:
    """Hide a sentence's text. Its owner puts it back by document and id, and all offsets fit.

    Spaces are masked and tokens left out, since the lengths of words give a text away.
    """
    return Sentence(
        MASK * len(sentence.text),
        sentence.id,
        sentence.document,
        frames=tuple(map(_masked_instance, sentence.frames)),
        complete=sentence.complete,
        non_targets=sentence.non_targets,
        # A chain may be named after its words.
        coreference=tuple(replace(c, chain=_unreadable(c.chain)) for c in sentence.coreference),
    )


def _unreadable(name: str) -> str:
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:12]


def _masked_instance(instance: Instance) -> Instance:
    labels = (
        mark
        for mark in instance.labels
        if mark.layer in _SAFE_LAYERS or mark.name in ("Supp", "Cop")
    )
    return replace(instance, note="", provenance=_facts(instance.provenance), labels=tuple(labels))


def _facts(provenance: Mapping[str, Any]) -> dict[str, Any]:
    """An imported file may have put anything under any key, so no free text is passed on."""
    return {
        name: value
        for name, value in provenance.items()
        if (name == "origin" and value in _ORIGINS)
        or (name in _FIGURES and isinstance(value, int | float))
    }
