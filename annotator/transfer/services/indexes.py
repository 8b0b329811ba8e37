"""Rebuild what is derived from a project's text and annotations, after an upgrade or a restore."""

from annotator.annotations.services.corpus import sentences_in_order
from annotator.annotations.services.index import reindex
from annotator.annotations.services.valence import pattern_of
from annotator.db.batches import batches
from annotator.db.locks import project_lock
from annotator.db.word_index import WORD_INDEXES
from annotator.lexicon.models import LexicalUnit, unit_naming
from annotator.projects.models import Project
from annotator.projects.services.access import Actor
from annotator.proposals.models import Proposal
from annotator.texts.services.index import index_sentences
from expansion.progress import Progress


def rebuild_indexes(progress: Progress) -> None:
    """Index the projects that are not indexed. It can be interrupted and run again."""
    projects = Project.objects.filter(is_indexed=False)
    for project in projects:
        _rebuild(project, progress)
    for index in WORD_INDEXES if projects else ():
        index.drop_deleted_terms()  # which every search would have to skip


def index_project(actor: Actor, progress: Progress) -> None:
    """Run the job that indexes a project after its archive has been restored."""
    if not actor.project.is_indexed:
        _rebuild(actor.project, progress)


def _rebuild(project: Project, progress: Progress) -> None:
    with project_lock(project.pk):
        units = LexicalUnit.with_removed.filter(frame__project=project)
        for pk, name in units.values_list("pk", "name"):
            LexicalUnit.with_removed.filter(pk=pk).update(**unit_naming(name))
    ids = list(project.sentence_set.order_by("pk").values_list("pk", flat=True))
    for batch in batches(ids, progress, "Indexing sentences"):
        with project_lock(project.pk):
            index_sentences(project, sentences_in_order(batch))
    reindex(project, project.instance_set.all(), progress)
    with project_lock(project.pk):
        live = Proposal.objects.filter(run__project=project, run__live=True)
        for proposal in live.select_related("sentence").iterator():
            proposal.pattern = pattern_of(proposal.sentence, proposal.content)
            proposal.save(update_fields=["pattern"])
        Project.objects.filter(pk=project.pk).update(is_indexed=True)
