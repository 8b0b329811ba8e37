"""A project's human work as the labeler's lessons and as its test."""

import re
from dataclasses import dataclass, field, replace

from django.db.models import Max

from annotator.annotations.models import (
    Completion,
    CoreferenceChain,
    Reason,
    Revision,
    Status,
    corpus_revisions,
)
from annotator.annotations.services.corpus import (
    approved_instances,
    plain_sentence,
    sentences_by_id,
    targets_by_sentence,
)
from annotator.annotations.services.defects import defect_of, has_sound_parse
from annotator.labelers.models import Regimen, Version
from annotator.labelers.services.options import possible_source_projects
from annotator.labelers.services.rejections import refusals
from annotator.projects.models import Project
from annotator.texts.models import Sentence, sentences_of, texts_under_test, unparsed
from expansion import sentences as plain
from expansion import settings_of
from expansion.progress import Progress


@dataclass
class Work:
    training: list[plain.Sentence] = field(default_factory=list)
    test: list[plain.Sentence] = field(default_factory=list)
    test_texts: set[str] = field(default_factory=set)  # annotated or not
    # Each instance's provenance names its revision; this gives that revision's sentence.
    sentences: dict[int, Sentence] = field(default_factory=dict)


def work_of(project: Project, progress: Progress) -> Work:
    instances = approved_instances(project)
    non_targets = targets_by_sentence(corpus_revisions(project, Status.NO_TARGET))
    for refusal in refusals(project):
        # With all of its frames ruled out, the word has a sense that the lexicon lacks.
        if refusal.reason == Reason.FRAME and not refusal.has_other_frame:
            non_targets.setdefault(refusal.sentence.pk, []).append(refusal.marked.target)
    # A word whose proposal was rejected or put off may still be a target.
    undecided = corpus_revisions(project, Status.REJECTED, Status.SKIPPED, Status.UNFINISHED)
    open_ids = set(undecided.values_list("instance__sentence", flat=True))
    complete = sentences_of(project).filter(complete=True).values_list("pk", flat=True)
    work, ids = Work(test_texts=texts_under_test(project)), {*instances, *non_targets, *complete}
    for done, row in enumerate(sentences_by_id(ids)):
        progress("Reading annotations", done, len(ids))
        if not has_sound_parse(row):
            continue
        stored = instances.get(row.pk, [])
        found = [(pk, instance) for pk, instance in stored if not defect_of(row, instance)]
        sentence = replace(
            plain_sentence(row),
            frames=tuple(replace(i, provenance={"revision": pk}) for pk, i in found),
            complete=row.complete and row.pk not in open_ids and len(found) == len(stored),
            non_targets=tuple(non_targets.get(row.pk, ())),
        )
        work.sentences |= {pk: row for pk, _ in found}
        if row.is_test:
            work.test += [sentence] if found else []
        elif row.parse and row.text not in work.test_texts:
            work.training.append(sentence)
    return work


def source_projects_of(regimen: Regimen) -> list[Project]:
    """Asked anew each time, since members come and go."""
    chosen = regimen.lenders.values_list("pk", flat=True) if regimen.pk else []
    return list(possible_source_projects(regimen.project).filter(pk__in=chosen))


def state_of(regimen: Regimen) -> str:
    """It changes whenever a new training could give another labeler."""
    project = regimen.project
    projects = [project, *source_projects_of(regimen)]
    logs = (
        *(Revision.objects.filter(instance__project=each) for each in projects),
        *(Completion.objects.filter(document__project=each) for each in projects),
        *(CoreferenceChain.objects.filter(document__project=each) for each in projects),
        project.events.filter(kind__in=("lexicon", "training", "import", "correction")),
    )
    latest = [log.aggregate(latest=Max("pk"))["latest"] for log in logs]
    return repr(
        (
            [each.pk for each in projects],
            latest,
            unparsed(project).exists(),
            settings_of(project.language),
        )
    )


def teachers_of(version: Version | None) -> list[int]:
    """The ids of the projects that it has learned from, with which its state begins."""
    listed = version.state.partition("]")[0] if version else ""
    return [int(number) for number in re.findall(r"\d+", listed)]
