"""Take a corpus out of a project. The sentences that people have worked on stay."""

from annotator.annotations.models import Instance, Status
from annotator.corpora.models import Corpus
from annotator.corpora.services.uploads import request_tending
from annotator.jobs.services.queue import retrain_soon, start_job
from annotator.lib.wording import counted
from annotator.projects.models import Rank
from annotator.projects.services.access import Actor, under_project_lock
from annotator.texts.services.sources import purge_file
from annotator.transfer.services.retraction import hide_documents, worked_on


@under_project_lock
def remove_corpus(actor: Actor, corpus: Corpus) -> str:
    actor.require(Rank.MANAGER)
    source = corpus.source
    drawn = set(source.documents.filter(ready=True).values_list("pk", flat=True))
    labelled = Instance.objects.filter(document__source=source).exclude(status=Status.WITHDRAWN)
    kept = worked_on(corpus.event, drawn, []) | {*labelled.values_list("document", flat=True)}
    kept &= drawn
    hide_documents(actor.project, drawn - kept)
    summary = f"Removed the corpus {corpus.name}."
    if kept:
        summary += f" Kept {counted(len(kept), 'sentence')} that people have worked on."
    actor.record("corpus", summary, is_upheaval=True)
    corpus.delete()
    source.digest = purge_file(source.path)
    source.save(update_fields=["digest"])
    request_tending(actor)  # which deletes the shards
    start_job(actor, "tidy", "Deleting what was drawn")
    retrain_soon(actor)
    return summary
