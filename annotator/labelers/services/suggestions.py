"""The labeler's suggestions, while somebody waits."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from django.core import signing
from django.db.models import Q

import expansion
from annotator.annotations.models import Origin
from annotator.annotations.services.content import Content, Provenance, stored_content
from annotator.annotations.services.corpus import plain_sentence
from annotator.annotations.services.decisions import held_spans
from annotator.annotations.services.editor import stored_annotation
from annotator.jobs.models import UNFINISHED, State
from annotator.jobs.services.queue import start_job
from annotator.labelers.models import Version, latest_version, model_path
from annotator.lexicon.services.loader import Ids
from annotator.projects.models import Project
from annotator.projects.services.access import a_manager_of
from annotator.texts.models import Sentence, texts_under_test
from expansion import sentences as plain
from expansion.errors import InputError
from expansion.sentences import overlap, shifted

Stored = tuple[plain.Spans, int, list[Any]]  # as `stored_content` takes it


class Suggestion(NamedTuple):
    sentence: Sentence
    content: Content
    unit: str
    confidence: float | None
    receipt: str  # suggestions are not stored, so a save says with this what was suggested


def suggestion_for(project: Project, sentence: Sentence, node: int) -> Suggestion | None:
    latest = latest_labeler(project)
    if latest is None or sentence.text in texts_under_test(project):
        return None
    targets = latest[0].index.units_at(sentence.graph, node)
    if not targets or overlap(_held(sentence), targets[0].spans):
        return None
    marked = (plain.Instance(targets[0].spans, lu=targets[0].unit),)
    asked = replace(plain_sentence(sentence), frames=marked)
    return next(iter(_suggestions(project, {sentence: asked})), None)


def suggestions_in(
    project: Project, sentences: Sequence[Sentence], settled: Mapping[int, list[plain.Spans]]
) -> list[Suggestion]:
    """Suggest for every word of the lexicon but those `settled`, by their sentence's id."""
    if latest_version(project) is None:
        return []
    under_test = texts_under_test(project)
    asked = {
        row: replace(plain_sentence(row), non_targets=(*settled.get(row.pk, ()), *zip(_held(row))))
        for row in sentences
        if not row.complete and row.text not in under_test
    }
    return _suggestions(project, asked)


def guesses_for(
    project: Project, asked: Sequence[tuple[Sentence, plain.Sentence]]
) -> list[list[tuple[Stored, plain.Instance, int]]]:
    """Return each sentence's guesses: as they are stored, as they came, and their version."""
    if not (latest := latest_labeler(project)):
        return [[] for _ in asked]
    labeler, version = latest
    labelled = labeler.label([each for _, each in asked])
    ids = Ids(project, only={guess.frame or "" for each in labelled for guess in each.frames})
    return [
        [
            (stored_annotation(row, i, ids), i, version.number)
            for i in each.frames
            if i.frame in ids.frames
        ]
        for (row, _), each in zip(asked, labelled, strict=True)
    ]


def _suggestions(project: Project, asked: Mapping[Sentence, plain.Sentence]) -> list[Suggestion]:
    return [
        Suggestion(
            row,
            stored_content(*stored),
            guess.lu or "",
            guess.confidence,
            signing.dumps([stored, guess.confidence, number], salt=_salt(row)),
        )
        for row, guesses in zip(asked, guesses_for(project, list(asked.items())), strict=True)
        for stored, guess, number in guesses
    ]


def _held(sentence: Sentence) -> plain.Spans:
    return shifted(held_spans(sentence), -sentence.start)


def suggested(sentence: Sentence, receipt: str) -> tuple[Content | None, Provenance]:
    try:
        stored, confidence, number = signing.loads(receipt, salt=_salt(sentence))
    except signing.BadSignature:
        return None, Provenance(Origin.LABELER)
    provenance = Provenance(Origin.LABELER, score=confidence, labeler_version=number)
    return stored_content(*stored), provenance


def _salt(sentence: Sentence) -> str:
    return f"suggestion {sentence.pk}"


def latest_labeler(project: Project) -> "tuple[expansion.DefaultLabeler, Version] | None":
    """Load the project's labeler. If its file is damaged, return None and have it retrained."""
    if version := latest_version(project):
        try:
            return _labeler(model_path(project), version.pk), version
        except InputError:
            # Not again after a failure that is still shown: a training queues jobs that come here.
            tried = Q(state__in=UNFINISHED) | Q(state=State.FAILED, dismissed=False)
            if not project.jobs.filter(tried, kind="train").exists():
                title = "Retraining the labeler, whose file is damaged"
                start_job(a_manager_of(project), "train", title)
    return None


@lru_cache(maxsize=3)
def _labeler(path: Path, version_id: int) -> "expansion.DefaultLabeler":
    labeler = expansion.load_labeler(path)
    assert isinstance(labeler, expansion.DefaultLabeler)  # the app trains no other kind
    return labeler
