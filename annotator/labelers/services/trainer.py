"""Bring a project's labeler up to date, and record how good it is."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from django.db.models import Max

import expansion
from annotator.annotations.services.corpus import plain_sentence
from annotator.annotations.services.defects import has_sound_parse
from annotator.annotations.services.editor import stored_annotation
from annotator.labelers.models import (
    Version,
    latest_version,
    model_path,
    training_options_of,
)
from annotator.labelers.services.examples import (
    ProjectExamples,
    link_examples,
    load_examples,
    source_projects_of,
    state_of,
)
from annotator.lexicon.services.loader import Ids, load_lexicon
from annotator.projects.models import Project
from annotator.texts.models import sentences_of
from expansion.errors import InputError
from expansion.progress import Progress
from expansion.sentences import Sentence

MIN_TEST_INSTANCES = 30
_MAX_DISPUTES = 100
_TEXT_FOR_VECTORS = 20_000  # sentences
_SCORES = ("instances", "precision", "recall", "f1", "frame_accuracy")


class Trained(NamedTuple):
    labeler: expansion.DefaultLabeler
    version: Version


def current_labeler(
    project: Project, progress: Progress, proposals: Callable[[], Sequence[Sentence]]
) -> Trained | None:
    """Return the labeler, retrained if anything has changed, or None if there are no examples."""
    config = training_options_of(project)
    state, version, path = state_of(config), latest_version(project), model_path(project)
    if version and version.state == state:
        with suppress(InputError):  # a damaged file is made again
            if isinstance(labeler := expansion.load_labeler(path), expansion.DefaultLabeler):
                return Trained(labeler, version)
    examples, lexicon = load_examples(project, progress), load_lexicon(project)
    sources = {f"project {p.pk}": load_examples(p, progress) for p in source_projects_of(config)}
    others = {name: theirs.training for name, theirs in sources.items()}
    if config.uses_framenet:
        others["FrameNet"] = expansion.framenet_sample(lexicon, progress)
    for name, some in others.items():
        others[name] = [sentence for sentence in some if sentence.text not in examples.test_texts]
    borrowed = sum(len(sentence.frames) for some in others.values() for sentence in some)
    if not lexicon.frames or not (borrowed or any(s.frames for s in examples.training)):
        path.unlink(missing_ok=True)
        return None

    trainer = expansion.DefaultTrainer(project.language, lexicon, others, progress)
    text = _text_for_vectors(project)
    training, trial = trainer.cross_validate(examples.training, text), None
    labeler = expansion.DefaultLabeler(training.model)
    is_testable = sum(len(sentence.frames) for sentence in examples.test) >= MIN_TEST_INSTANCES
    if config.tries_proposals and is_testable and (unreviewed := proposals()):
        unreviewed = [s for s in unreviewed if s.text not in examples.test_texts]
        rival = trainer.train([*examples.training, *unreviewed], corpus=text, with_proposals=True)
        outcome = expansion.compare_labelers(labeler, rival, examples.test)
        trial = {**outcome._asdict(), "used": outcome.shows_gain}
        labeler = rival if outcome.shows_gain else labeler

    links = others | {name: link_examples(theirs) for name, theirs in sources.items()}
    labeler = replace(trainer, others=links).with_linker(labeler, link_examples(examples))

    progress("Scoring the labeler", 0, 0)
    facts = {
        "state": state,
        "instances": len(training.validated),
        "borrowed": borrowed,
        "held_out": expansion.held_out_report(training),
        "test": expansion.score_report(labeler, examples.test) if examples.test else None,
        "trial": trial,
        "disputes": _disputes(project, training, examples),
    }
    path.parent.mkdir(mode=0o700, exist_ok=True)
    expansion.save_labeler(labeler, path)
    return Trained(labeler, _new_version(project, facts))


def _text_for_vectors(project: Project) -> list[Sentence]:
    settings = expansion.settings_of(project.language)
    if settings.encoder or settings.vectors:
        return []
    rows = sentences_of(project).filter(is_parsed=True).order_by("pk")[:_TEXT_FOR_VECTORS]
    return [plain_sentence(row) for row in rows.iterator() if has_sound_parse(row)]


def _disputes(
    project: Project, training: expansion.TrainingResult, examples: ProjectExamples
) -> list[list[Any]]:
    found = expansion.disputed_annotations(training)[:_MAX_DISPUTES]
    ids = Ids(project) if found else None
    return [
        [revision_id, *stored_annotation(examples.sentences[revision_id], preferred, ids), strength]
        for annotated, preferred, strength in found
        if ids and preferred.frame in ids.frames
        for revision_id in [annotated.provenance["revision"]]
    ]


def _new_version(project: Project, facts: dict[str, Any]) -> Version:
    number = project.versions.aggregate(last=Max("number"))["last"] or 0
    version = Version.objects.create(project=project, number=number + 1, **facts)
    for old in project.versions.filter(number=number):
        old.disputes = []
        old.held_out, old.test = (
            r and {k: r[k] for k in _SCORES} for r in (old.held_out, old.test)
        )
        old.save()
    return version
