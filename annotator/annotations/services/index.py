"""Derive what lists, counts and searches need from each instance's current revision."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from django.db import connection
from django.db.models import QuerySet

from annotator.annotations.models import Instance, Revision, Status
from annotator.annotations.services.content import Content, content_of
from annotator.annotations.services.valence import pattern_of
from annotator.db import fulltext
from annotator.db.batches import batches
from annotator.db.dialects import among, packed
from annotator.db.locks import project_lock
from annotator.db.rows import update_all
from annotator.db.word_index import FILLERS, Query
from annotator.lexicon.services.frame_data import outlines, role_names
from annotator.projects.models import Project
from annotator.texts.services.segments import SearchText, terms_of, terms_within
from expansion.progress import Progress, silent
from expansion.sentences import shifted
from expansion.syntax import covered_nodes

MIRRORED = ["status", "origin", "author", "frame", "unit", "pattern", "retry"]
_ROWS = 256  # the ids in the index that belong to one instance: for its flags and for each role


def mirror(instance: Instance, revision: Revision, content: Content) -> None:
    instance.status, instance.origin = revision.status, revision.origin
    instance.author_id = revision.author_id
    instance.frame_id, instance.unit_id = content.frame_id, content.unit_id
    is_approved = revision.status == Status.APPROVED
    instance.pattern = pattern_of(instance.sentence, content) if is_approved else ""
    has_reason = revision.status == Status.REJECTED and content.reasons and content.reasons[-1][0]
    instance.retry = len(content.reasons) if has_reason else 0


def index_fillers(
    project: Project,
    saved: Sequence[tuple[Instance, Content]],
    *,
    are_new: bool = False,
    names: Mapping[int, str] | None = None,
) -> None:
    """Index annotations' roles. `names` has the roles' names, where the lexicon lacks them yet."""
    if not are_new:
        forget_fillers([instance.pk for instance, _ in saved])
    _index_open_roles(project, saved, are_new=are_new)
    if names is None:
        frames = outlines(project, (content.frame_id for _, content in saved)).values()
        names = {pk: name for frame in frames for pk, name in role_names(frame).items()}
    FILLERS.add(
        [
            (instance.pk * _ROWS + number, *columns)
            for instance, content in saved
            for number, columns in enumerate(islice(_columns(instance, content, names), _ROWS))
        ]
    )


def _index_open_roles(
    project: Project, saved: Sequence[tuple[Instance, Content]], *, are_new: bool
) -> None:
    """Update the unlinked DNIs. One that stays open keeps its place in the queue."""
    still_open = [
        (i, [f.role_id for f in content.fills if f.is_open and i.status == Status.APPROVED])
        for i, content in saved
    ]
    rows = [(project.pk, i.document_id, i.pk, pk) for i, ids in still_open for pk in ids]
    with connection.cursor() as cursor:
        if not are_new:
            cursor.executemany(
                "DELETE FROM annotations_openrole "
                f"WHERE instance_id = %s AND NOT role_id {among()}",
                [(instance.pk, packed(ids)) for instance, ids in still_open],
            )
        if rows:
            cursor.executemany(
                "INSERT INTO annotations_openrole "
                "(project_id, document_id, instance_id, role_id, worth) "
                "VALUES (%s, %s, %s, %s, 0) ON CONFLICT DO NOTHING",
                rows,
            )


def forget_fillers(instance_ids: Sequence[int]) -> None:
    with connection.cursor() as cursor:
        cursor.executemany(
            "DELETE FROM filler_index WHERE rowid >= %s AND rowid < %s",
            [(pk * _ROWS, (pk + 1) * _ROWS) for pk in instance_ids],
        )


def _columns(
    instance: Instance, content: Content, names: Mapping[int, str]
) -> Iterator[tuple[str, str, str, str]]:
    sentence = instance.sentence
    if content.flags:
        yield fulltext.terms(content.flags), "", "", ""
    for fill in content.fills:
        spans = shifted(fill.spans, -sentence.start)
        nodes = covered_nodes(sentence.graph, spans) if spans and sentence.parse else []
        lemmas = [*(sentence.graph.lemma(node) for node in nodes), fill.null_type]
        yield (
            fulltext.terms(fill.flags),
            fulltext.terms([fulltext.name_key(names.get(fill.role_id, ""))]),
            " ".join(terms_within(sentence.text, spans, (sentence.parse[n] for n in nodes))),
            " ".join(terms_of(" ".join(lemmas))),
        )


def with_current(instances: QuerySet[Instance]) -> QuerySet[Instance]:
    return instances.select_related("current", "sentence").prefetch_related("current__fillings")


def reindex(project: Project, chosen: QuerySet[Instance], progress: Progress = silent) -> None:
    ids = list(chosen.order_by("pk").values_list("pk", flat=True))
    for batch in batches(ids, progress, "Indexing annotations"):
        with project_lock(project.pk):
            saved = []
            for instance in with_current(Instance.objects.filter(pk__in=batch)):
                if instance.current:
                    saved.append((instance, content_of(instance.current)))
                    mirror(instance, instance.current, saved[-1][1])
            update_all([instance for instance, _ in saved], MIRRORED)
            index_fillers(project, saved)


def having(role: str = "", filler: str = "", flag: str = "") -> list[int]:
    """Return the ids of matching instances in any project. The filler must be that role's."""
    parts = [fulltext.phrase("role", [fulltext.name_key(role)])] if role else []
    parts += [_by_filler(filler)] if filler else []
    parts += [fulltext.phrase("flags", [flag])] if flag else []
    return FILLERS.find(fulltext.all_of(parts), _ROWS)


def _by_filler(filler: str) -> Query:
    # Pages show a filler's parts with " … " between them.
    ways = map(SearchText, dict.fromkeys([filler, filler.replace(" … ", " ")]))
    return fulltext.any_of(q for way in ways for q in (way.query("forms"), way.as_phrase("lemmas")))
