"""Bring sentences from a project's corpora into its database, where people can work on them."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice
from typing import TypeVar

from django.db.models import QuerySet

from annotator.annotations.models import DECIDED, Instance
from annotator.corpora.models import Corpus
from annotator.corpora.services.builder import note_damage
from annotator.corpora.services.uploads import drawn_name, request_preparation
from annotator.db import fulltext
from annotator.db.batches import many, short_transaction
from annotator.jobs.models import UNFINISHED
from annotator.lexicon.models import LexicalUnit
from annotator.lexicon.services.loader import unit_index
from annotator.projects.models import Project
from annotator.projects.services.access import a_manager_of
from annotator.texts.models import Document, DocumentText, Sentence, UnitCount, sentences_of
from annotator.texts.services.index import index_sentences, sentences_with_any
from expansion import (
    DefaultProposer,
    Neighbour,
    Neighbours,
    first_occurrences,
    first_sentences,
    occurrence_key,
)
from expansion.corpus import CorpusFolder, DamagedShard, is_corpus
from expansion.progress import Progress
from expansion.syntax import unit_key

Result = TypeVar("Result")

MOST_PER_SEED = 30  # proposals for which sentences are drawn
_EXAMPLES_A_UNIT, _ALL_EXAMPLES = 20, 5000
_WITHOUT_A_LEXICON = 100
_STORED_AT_ONCE = 50  # indexing them keeps saves waiting


def draw_neighbours(
    project: Project,
    proposer: DefaultProposer,
    units: Collection[str],
    per_seed: int | None,
    progress: Progress,
) -> Neighbours | None:
    """Draw the seeds' nearest undecided uses of the units, if there is a corpus to search."""
    if not (corpora := _readable(project)):
        return None
    words = proposer.labeler.index.first_words_of({unit_key(unit) for unit in units})
    present = sentences_of(project).filter(pk__in=many(sentences_with_any(project, words)))
    texts, settled = _settled(present, {corpus.source_id for corpus in corpora})
    most = min(per_seed or MOST_PER_SEED, MOST_PER_SEED)

    def search(shards: list[CorpusFolder]) -> Neighbours:
        found = proposer.search(
            shards, per_seed=most, units=units, settled=settled, progress=progress
        )
        _store_as_documents(project, corpora, found.read(), len(found.hits), texts, progress)
        return found

    return _searched(corpora, search)


def draw_examples(project: Project, progress: Progress) -> None:
    """Draw sentences for units that have hardly any, whenever lexicon or corpora have grown."""
    corpora = _readable(project)
    stamp = Project.objects.values_list("lexicon_stamp", flat=True).get(pk=project.pk)
    if all(each.examples_for == stamp for each in corpora):
        return
    project.corpora.update(examples_for=stamp)  # now, since one may grow meanwhile
    units = LexicalUnit.objects.filter(frame__project=project)
    keys = sorted({unit_key(name) for name in units.values_list("name", flat=True)})
    enough = max(1, min(_EXAMPLES_A_UNIT, _ALL_EXAMPLES // max(len(keys), 1)))
    counts = dict(UnitCount.objects.filter(project=project).values_list("key", "sentences"))
    lacking = {key: enough - counts.get(fulltext.folded(str(key)), 0) for key in keys}
    index = unit_index(project, units)
    found = _searched(corpora, lambda shards: first_occurrences(shards, lacking, index, progress))
    if not found and not sentences_of(project).exists():
        found = _searched(corpora, lambda shards: first_sentences(shards, _WITHOUT_A_LEXICON))
    words = index.first_words_of({key for key, count in lacking.items() if count > 0})
    present = Sentence.objects.filter(pk__in=many(sentences_with_any(project, words)))
    _store_as_documents(
        project, corpora, found, len(found), set(present.values_list("text", flat=True)), progress
    )


def _readable(project: Project) -> list[Corpus]:
    return list(project.corpora.filter(problem="", sentences__isnull=False).order_by("pk"))


def _searched(corpora: list[Corpus], search: Callable[[list[CorpusFolder]], Result]) -> Result:
    """Search the sound shards, while a job makes the rest. A corpus with none leaves the list."""
    while True:
        try:
            opened = {c: CorpusFolder(c.folder) for c in corpora if is_corpus(c.folder)}
            if not all(c in opened and opened[c].holds(c.parsed) for c in corpora):
                project = corpora[0].project
                if not project.jobs.filter(kind="corpus", state__in=UNFINISHED).exists():
                    request_preparation(a_manager_of(project))
            corpora[:] = opened
            return search(list(opened.values()))
        except DamagedShard as error:
            damaged = next(each for each in corpora if each.folder == error.folder)
            note_damage(manager := a_manager_of(damaged.project), damaged.name, 1)
            request_preparation(manager)
        except FileNotFoundError as error:
            if not any(each.key.hex in str(error) for each in corpora):
                raise  # else the corpus has been removed meanwhile


def _settled(present: QuerySet[Sentence], sources: set[int]) -> tuple[set[str], set[int]]:
    """Return the texts of the sentences, and what of them the search must pass over."""
    places, keys = {}, set()
    columns = "pk", "text", "start", "complete", "document__source"
    for pk, text, start, is_complete, source_id in present.values_list(*columns):
        places[pk] = text, start
        # One that was drawn before keeps its place on a list, or the next would take it.
        if is_complete or source_id not in sources:
            keys.add(occurrence_key(text))
    decided = Instance.objects.filter(sentence__in=many(places), status__in=DECIDED)
    for pk, start in decided.values_list("sentence", "start"):
        keys.add(occurrence_key(places[pk][0], start - places[pk][1]))
    return {text for text, _ in places.values()}, keys


def _store_as_documents(
    project: Project,
    corpora: Sequence[Corpus],
    found: Iterable[Neighbour],
    at_most: int,
    texts: set[str],
    progress: Progress,
) -> None:
    """Store each sentence as a document of its own, since its context does not come with it."""
    remaining, done = iter(found), 0
    while batch := list(islice(remaining, _STORED_AT_ONCE)):
        progress("Drawing sentences", done, at_most)
        rows, done = {}, done + len(batch)
        for each in batch:
            if each.sentence.text not in texts:
                texts.add(each.sentence.text)
                name = drawn_name(corpora[each.corpus].name, each.number + 1)
                rows[name] = _unsaved_sentence(corpora[each.corpus], name, each)
        if not rows:
            continue
        with short_transaction(project.pk):
            # Asked here, since another job may be drawing, or a manager removing the corpus.
            taken = set(project.documents.filter(name__in=rows).values_list("name", flat=True))
            sources = set(project.corpora.values_list("source", flat=True))
            sentences = [
                row
                for name, row in rows.items()
                if name not in taken and row.document.source_id in sources
            ]
            Document.objects.bulk_create(row.document for row in sentences)
            Sentence.objects.bulk_create(sentences)
            DocumentText.objects.bulk_create(
                DocumentText(document=row.document, text=row.text) for row in sentences
            )
            index_sentences(project, sentences)


def _unsaved_sentence(corpus: Corpus, name: str, found: Neighbour) -> Sentence:
    sentence, ours = found.sentence, {"project_id": corpus.project_id}
    row = Sentence(
        **ours,
        document=Document(
            **ours, source_id=corpus.source_id, name=name, sentence_count=1, ready=True
        ),
        start=0,
        key=sentence.id,
        parse_supplied=found.is_supplied,
        text=sentence.text,
        metadata={"corpus_document": sentence.document},
    )
    row.set_parse(sentence.tokens)
    return row
