"""The part of a project that an export holds, as a stream of the engine's sentences."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce

from annotator.annotations.models import Filling, Instance, Revision, Status, instances_of
from annotator.annotations.services.chains import Coreference
from annotator.annotations.services.content import stored_content
from annotator.annotations.services.conversion import Stored, to_instances
from annotator.annotations.services.corpus import plain_instances, targets_by_sentence
from annotator.db.batches import batches, many
from annotator.projects.models import Project
from annotator.proposals.models import Proposal
from annotator.proposals.services.queues import waiting
from annotator.texts.models import Sentence, sentences_of
from annotator.texts.services.places import mention_sentences
from expansion import sentences as plain

_token = partial(tuple.__new__, plain.Token)  # `_make`, without a call in Python for each
STATUSES = ("approved", "unfinished", "proposed")


@dataclass(frozen=True)
class ExportFilter:
    """The filters of an export. The lists hold ids, and an empty one filters nothing out."""

    statuses: Sequence[str] = ("approved",)
    least_confidence: float | None = None  # of proposals
    frames: Sequence[int] = ()
    documents: Sequence[int] = ()
    annotators: Sequence[int] = ()
    instances: Collection[int] | None = None
    with_unlabelled: bool = False

    @property
    def keeps_sentences_whole(self) -> bool:
        """Say whether all approved targets are kept, so that a sentence may be called complete."""
        is_narrow = self.frames or self.annotators or self.instances is not None
        return "approved" in self.statuses and not is_narrow


class Selection:
    def __init__(self, project: Project, filters: ExportFilter) -> None:
        self.project, self.filters = project, filters
        self._statuses = [status for status in filters.statuses if status != "proposed"]
        self._instances = self._narrowed(instances_of(project, *self._statuses))
        self._instance_ids = _by_sentence(self._instances.values_list("sentence", "current"))
        self._proposal_ids = _by_sentence(self._proposals().values_list("sentence", "pk"))
        self._non_targets: dict[int, list[plain.Spans]] = {}
        sentences = sentences_of(project).order_by("document_id", "start")
        if filters.documents:
            sentences = sentences.filter(document__in=many(filters.documents))
        wanted = {*self._instance_ids, *self._proposal_ids}
        documents = project.documents.filter(coreferencechain__isnull=False).distinct()
        self._coreference = Coreference(documents.values_list("pk", flat=True))
        if filters.keeps_sentences_whole:
            chained = self._coreference.mentions.items()
            homes = mention_sentences(
                (pk, spans) for pk, mentions in chained for spans, _ in mentions
            )
            wanted.update(home.pk for home in homes.values())
            refused = self._narrowed(instances_of(project, Status.NO_TARGET)).values("current")
            self._non_targets = targets_by_sentence(Revision.objects.filter(pk__in=refused))
            wanted.update(
                self._non_targets, sentences.filter(complete=True).values_list("pk", flat=True)
            )
        revision_ids = (pk for some in self._instance_ids.values() for pk in some)
        self.links = _links(revision_ids, self._proposals())
        wanted.update(other for _, other in self.links)
        in_order = sentences.values_list("pk", flat=True)
        self.ids = [pk for pk in in_order if filters.with_unlabelled or pk in wanted]

    def annotated_ids(self) -> Iterable[int]:
        return self._instance_ids.keys()

    def targets(self) -> Iterator[tuple[int, str | None, int, int]]:
        """Yield the sentence, the frame and the target's bounds of everything chosen."""
        for rows in (self._instances, self._proposals()):
            columns = "sentence", "frame__name", "start", "end"
            yield from rows.order_by("pk").values_list(*columns).iterator()

    def proposal_seeds(self) -> Iterator[tuple[int, int | tuple[str, str]]]:
        """Pair each chosen proposal's sentence with its seed's, as an id or document and key."""
        columns = "sentence", "seed__instance__sentence", "imported_provenance"
        for pk, seed, facts in self._proposals().order_by("pk").values_list(*columns):
            if seed:
                yield pk, seed
            elif facts and facts.get("seed") is not None:
                yield pk, (str(facts.get("seed_document") or ""), str(facts["seed"]))

    def sentences(self, ids: Sequence[int], *, with_parses: bool) -> Iterator[plain.Sentence]:
        """Yield the sentences. Tokens that the parser would give again come only on request."""
        is_whole = self.filters.keeps_sentences_whole
        columns = "pk", "text", "key", "document__name", "complete", "tree", "metadata"
        for batch in batches(ids):
            rows = Sentence.objects.filter(pk__in=many(batch))
            found = {row[0]: row[1:] for row in rows.values_list(*columns, "document", "start")}
            parses, frames = _parses(rows, with_parses), self._frames(batch)
            for pk in batch:
                text, key, document, complete, tree, metadata, document_id, start = found[pk]
                yield plain.Sentence(
                    text,
                    key,
                    document,
                    parses.get(pk, ()),
                    # Stable, so that several frames on one target stay in their order.
                    tuple(sorted(frames[pk], key=lambda instance: instance.target)),
                    complete and is_whole,
                    tuple(self._non_targets.get(pk, ())),
                    tree,
                    metadata,
                    self._coreference.within(document_id, start, start + len(text)),
                )

    def _frames(self, ids: Sequence[int]) -> dict[int, list[plain.Instance]]:
        frames: dict[int, list[plain.Instance]] = defaultdict(list)
        revisions = [pk for each in ids for pk in self._instance_ids.get(each, ())]
        for pk, found in plain_instances(Revision.objects.filter(pk__in=many(revisions))).items():
            frames[pk] += (instance for _, instance in found)
        if proposals := [pk for each in ids for pk in self._proposal_ids.get(each, ())]:
            for pk, instance in _plain_proposals(Proposal.objects.filter(pk__in=many(proposals))):
                frames[pk].append(instance)
        return frames

    def _narrowed(self, instances: QuerySet[Instance]) -> QuerySet[Instance]:
        filters = self.filters
        for column, ids in (
            ("frame", filters.frames),
            ("document", filters.documents),
            ("author", filters.annotators),
        ):
            instances = instances.filter(**{f"{column}__in": many(ids)}) if ids else instances
        if filters.instances is not None:
            instances = instances.filter(pk__in=many(filters.instances))
        return instances

    def _proposals(self) -> QuerySet[Proposal]:
        filters = self.filters
        if "proposed" not in filters.statuses:
            return Proposal.objects.none()
        proposals = waiting(self.project, "review").order_by()
        if filters.frames:
            proposals = proposals.filter(frame__in=many(filters.frames))
        if filters.least_confidence:
            proposals = proposals.filter(confidence__gte=filters.least_confidence)
        return proposals


def _by_sentence(pairs: QuerySet[Any, tuple[int, Any]]) -> dict[int, list[int]]:
    found: dict[int, list[int]] = {}
    for sentence_id, pk in pairs:
        found.setdefault(sentence_id, []).append(pk)
    return found


def _links(revision_ids: Iterable[int], proposals: QuerySet[Proposal]) -> list[tuple[int, int]]:
    """Pair each linking sentence with the one that its antecedent is in."""
    linking = Filling.objects.filter(revision__in=many(revision_ids)).exclude(antecedent=[])
    columns = "revision__instance__sentence", "revision__instance__document", "antecedent"
    links = list(linking.order_by("pk").values_list(*columns))
    missing = proposals.filter(roles__icontains="DNI").order_by("pk")
    for pk, document_id, roles in missing.values_list("sentence", "sentence__document", "roles"):
        links += ((pk, document_id, spans) for spans in stored_content((), 0, roles).links())
    homes = mention_sentences((document_id, spans) for _, document_id, spans in links)
    return [(pk, homes[document_id, spans[0][0]].pk) for pk, document_id, spans in links]


def _parses(rows: QuerySet[Sentence], with_parses: bool) -> dict[int, plain.Parse]:
    own = Q(parse_supplied=True) | Q(edition__gt=0)
    stored = (rows if with_parses else rows.filter(own)).values_list("pk", "tokens")
    return {pk: tuple(map(_token, tokens)) for pk, tokens in stored}


def _plain_proposals(proposals: QuerySet[Proposal]) -> Iterator[tuple[int, plain.Instance]]:
    """Return pairs of a sentence's id and a proposal in it."""
    rows = list(
        proposals.order_by("pk").values(
            *("sentence", "target", "frame", "unit", "roles", "confidence", "score"),
            brought=F("imported_provenance"),
            offset=F("sentence__start"),
            document=F("sentence__document"),
            origin=F("run__origin"),
            model=F("run__model"),
            labeler_version=Coalesce("labeler", "run__labeler"),
            seed_key=F("seed__instance__sentence__key"),
            seed_document=F("seed__instance__document__name"),
        )
    )
    instances = to_instances([_stored(row) for row in rows])
    return zip((row["sentence"] for row in rows), instances, strict=True)


def _stored(row: Any) -> Stored:
    own = {
        "origin": row["origin"],
        "model": row["model"] or None,
        "seed": row["seed_key"],
        **{name: row[name] for name in ("seed_document", "score", "labeler_version")},
    }
    provenance = row["brought"] or {name: value for name, value in own.items() if value is not None}
    facts = {"status": "proposed", "confidence": row["confidence"], "provenance": provenance}
    content = stored_content(row["target"], row["frame"], row["roles"])
    return Stored(row["document"], row["offset"], content, row["unit"] or None, facts)
