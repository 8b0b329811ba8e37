"""Make a corpus's shards from its upload, and make damaged ones again."""

import shutil
from typing import cast

from annotator.corpora.models import Corpus
from annotator.db.locks import project_lock
from annotator.jobs.services.full_disk import is_full_disk
from annotator.lib.wording import counted
from annotator.projects.models import Event
from annotator.projects.services.access import Actor, capped
from annotator.texts.services.sources import add_credits
from expansion.corpus import CorpusFolder, DamagedShard, ReadSummary, SourceMismatch, index_file
from expansion.errors import InputError
from expansion.formats import Layout, Options
from expansion.progress import Progress


def indexed(actor: Actor, corpus: Corpus, progress: Progress) -> CorpusFolder | None:
    """Return the corpus's sound shards, or None if the upload cannot be read."""
    row = Corpus.objects.filter(pk=corpus.pk)
    try:
        try:
            shards, read = _index(actor, corpus, progress)
        except (SourceMismatch, DamagedShard) as error:
            if isinstance(error, SourceMismatch):  # such as after an upgrade that splits otherwise
                shutil.rmtree(corpus.folder)
            shards, read = _index(actor, corpus, progress)
    except InputError as error:
        if is_full_disk(error) or corpus.sentences is not None:
            raise  # nothing is wrong with the file, and its parses have taken long
        row.update(problem=str(error))
        shutil.rmtree(corpus.folder, ignore_errors=True)
        return None
    total, parsed = shards.header.sentences or 0, shards.count_parsed()
    with project_lock(actor.project.pk):
        if read or parsed < corpus.expanded_at:  # what was lost is news when it is back
            row.update(expanded_at=0, finished_words=[])
        if row.update(sentences=total, parsed=parsed) and read:
            Event.objects.filter(pk=corpus.event_id).update(details=capped(read.remarks()))
            add_credits(corpus.source, read.findings.credits)
    return shards


def note_damage(actor: Actor, corpus: str, shards: int) -> None:
    summary = f"Found {counted(shards, 'damaged shard')} of the corpus {corpus}."
    actor.record("corpus", f"{summary} What is lost is made again; no annotation lies there.")


def _index(
    actor: Actor, corpus: Corpus, progress: Progress
) -> tuple[CorpusFolder, ReadSummary | None]:
    language = actor.project.language
    corpus.folder.parent.parent.mkdir(mode=0o700, exist_ok=True)
    shards = CorpusFolder.begin(corpus.folder, language)
    with shards.writing():
        progress("Checking", 0, 0)
        if damaged := shards.delete_damaged():
            note_damage(actor, corpus.name, len(damaged))
        if shards.is_read and corpus.sentences is not None:
            return shards, None
        options = Options(language, corpus.text_column, cast(Layout, corpus.layout))
        return shards, index_file(shards, corpus.source.path, corpus.source.name, options, progress)
