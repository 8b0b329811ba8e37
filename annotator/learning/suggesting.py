"""The labeler's suggestion for one word, while somebody waits."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core import signing

from annotator.annotations.corpus import plain_sentence
from annotator.annotations.decisions import Content, Provenance, stored_content
from annotator.annotations.editing import annotation_data, stored_annotation
from annotator.annotations.models import Origin
from annotator.learning.models import latest_version, model_path
from annotator.lexicon.loading import Ids
from annotator.lexicon.presenting import frames_data
from annotator.texts.models import Sentence, texts_under_test
from expansion.sentences import Instance

if TYPE_CHECKING:
    from expansion.labeling.labeler import Labeler


def suggestion_for(sentence: Sentence, node: int) -> dict[str, Any] | None:
    project = sentence.project
    version = latest_version(project)
    if version is None or sentence.text in texts_under_test(project):
        return None
    labeler = _labeler(model_path(project), version.pk)
    readings = labeler.index.readings(sentence.graph, node)
    if not readings:
        return None
    marked = (Instance(readings[0].spans, lu=readings[0].unit),)
    ((guess,),) = (
        s.frames for s in labeler.label([replace(plain_sentence(sentence), frames=marked)])
    )
    ids = Ids(project, only=guess.frame or "")
    if not ids.frames:
        return None
    stored = stored_annotation(sentence, guess, ids)
    return {
        "annotation": annotation_data(sentence, stored_content(*stored), guess.lu or ""),
        "frame": frames_data([stored[1]])[stored[1]],
        "confidence": guess.confidence,
        # Nothing is stored for a mere look. If it is taken, this comes back and says what it was.
        "receipt": signing.dumps([stored, guess.confidence, version.number], salt=_salt(sentence)),
    }


def suggested(sentence: Sentence, receipt: str) -> tuple[Content | None, Provenance]:
    try:
        stored, confidence, number = signing.loads(receipt, salt=_salt(sentence))
    except signing.BadSignature:
        return None, Provenance(Origin.LABELER)
    provenance = Provenance(Origin.LABELER, score=confidence, labeler_version=number)
    return stored_content(*stored), provenance


def _salt(sentence: Sentence) -> str:
    return f"suggestion {sentence.pk}"


@lru_cache(maxsize=3)
def _labeler(path: Path, version_id: int) -> "Labeler":
    # Not before the first suggestion: the server starts a second sooner without the engine.
    from expansion.labeling.files import load_model
    from expansion.labeling.labeler import Labeler
    from expansion.labeling.model import Model

    model = load_model(path)
    assert isinstance(model, Model)  # the app trains no other kind
    return Labeler(model)
