"""Delete hidden documents: what a failed import left, and what was undone or purged."""

from annotator.annotations.models import Instance, Origin, Revision
from annotator.annotations.services.index import forget_fillers
from annotator.db.batches import batches, short_transaction
from annotator.lexicon.services.merge import drop_unfinished_merge
from annotator.projects.models import Project
from annotator.projects.services.access import Actor
from annotator.texts.models import Document, Sentence, unready_documents
from annotator.texts.services.index import forget_sentences
from annotator.texts.services.sources import forget_source
from expansion.progress import Progress, silent

_DELETED_AT_ONCE = 50  # sentences with their annotations, while saves wait


def erase_hidden(project: Project, progress: Progress = silent) -> None:
    """Delete hidden documents. Call it only in a job that no import can run beside."""
    hidden = list(unready_documents(project).values_list("pk", flat=True))
    ids = [
        pk
        for some in batches(hidden)
        for pk in Sentence.objects.filter(document__in=some).values_list("pk", flat=True)
    ]
    for batch in batches(ids, progress, "Deleting sentences", size=_DELETED_AT_ONCE):
        with short_transaction(project.pk):
            instances = Instance.objects.filter(sentence__in=batch)
            # What was accepted from these seeds stays, and no longer says which they were.
            seeds = Revision.objects.filter(instance__in=instances)
            Revision.objects.filter(seed__in=seeds).update(seed=None)
            forget_fillers(list(instances.values_list("pk", flat=True)))
            forget_sentences(project, batch)
            Sentence.objects.filter(pk__in=batch).only("pk").delete()
    for some in batches(hidden):
        Document.objects.filter(pk__in=some).delete()


def erase_unfinished(project: Project) -> None:
    """Delete all that a failed or killed import, or adding of a lexicon, had stored."""
    project.runs.filter(origin=Origin.IMPORT, live=False, retired=None).delete()
    erase_hidden(project)
    drop_unfinished_merge(project)


def tidy(actor: Actor, progress: Progress) -> None:
    """Delete the documents and files of undone imports. This job follows an undo."""
    erase_hidden(actor.project, progress)
    sources = actor.project.sources.filter(imports__outcome="undone", documents=None)
    for source in sources.exclude(imports__outcome="").exclude(imports__outcome="done").distinct():
        forget_source(source)
