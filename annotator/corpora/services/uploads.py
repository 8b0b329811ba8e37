"""Add a corpus, ask for the job that indexes and parses it, and delete removed corpora's shards."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from itertools import count

from annotator.corpora.models import Corpus, folder_of
from annotator.db.locks import project_lock
from annotator.jobs.models import Job
from annotator.jobs.services.queue import start_job
from annotator.projects.models import Project, Rank
from annotator.projects.services.access import Actor
from annotator.texts.services.sources import set_credit, store_source
from expansion.errors import InputError
from expansion.formats import Layout


def add_corpus(
    actor: Actor,
    name: str,
    chunks: Iterable[bytes],
    *,
    text_column: str = "",
    layout: Layout = "auto",
    credit: str = "",
) -> Corpus:
    """Add a file as a corpus, only once. If it could not be read before, it is tried again."""
    source, project = store_source(actor, name, chunks, is_corpus=True), actor.project
    with project_lock(actor.project.pk):
        set_credit(source, credit)
        if not (corpus := project.corpora.filter(source=source).first()):
            # Drawn sentences are named after it, and some may have outlasted a namesake.
            names = (name if n == 1 else f"{name} ({n})" for n in count(1))
            free = next(each for each in names if not _is_taken(actor, each))
            event = actor.record("corpus", f"Added the corpus {free}.")
            corpus = Corpus(project=project, source=source, event=event, name=free)
        if corpus.sentences is None:
            corpus.text_column, corpus.layout, corpus.problem = text_column, layout, ""
            corpus.save()
        elif (corpus.text_column, corpus.layout) != (text_column, layout):
            raise InputError(
                f"{name}: it is a corpus already. Remove it, to read it in another way."
            )
        request_preparation(actor)
    return corpus


def request_preparation(actor: Actor) -> Job:
    """Start the job that indexes and parses corpora. One that is running hands over to it."""
    actor.require(Rank.ANNOTATOR)
    return start_job(actor, "corpus", "Preparing the corpus")


def delete_removed(project: Project) -> None:
    """Delete the folders of removed corpora. Call it only while no job is writing shards."""
    with suppress(FileNotFoundError):
        folders = set(folder_of(project.pk).iterdir())
        for path in folders - {corpus.folder for corpus in project.corpora.all()}:
            shutil.rmtree(path)


def drawn_name(corpus: str, number: int | str = "") -> str:
    return f"{corpus}, sentence {number}"


def _is_taken(actor: Actor, name: str) -> bool:
    documents = actor.project.documents.filter(name__startswith=drawn_name(name))
    return actor.project.corpora.filter(name=name).exists() or documents.exists()
