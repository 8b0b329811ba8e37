from collections.abc import Mapping, Sequence
from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from annotator.annotations.api.annotations import (
    BasedSerializer,
    Named,
    Timed,
    instance_of,
    once,
    revision_of,
)
from annotator.annotations.api.contents import (
    frame_called,
    mention_spans,
    read_content,
    role_called,
)
from annotator.annotations.api.record_shapes import (
    ABSENT,
    MAX_NAME,
    MAX_SPANS,
    AnnotationSerializer,
    GivenAnnotationSerializer,
    GivenMentionSerializer,
    MentionSerializer,
)
from annotator.annotations.api.records import current_records
from annotator.annotations.api.sentences import sentence_of
from annotator.annotations.models import Revision
from annotator.annotations.services import chains
from annotator.api.routes import Call, operation
from annotator.api.shapes import Output, Paged, identifier, page_of, text
from annotator.lexicon.services.frame_data import outlines, role_names
from annotator.lib.errors import Outdated
from annotator.projects.models import Rank
from annotator.proposals.services import links
from annotator.proposals.services.antecedents import MOST_AROUND, USUALLY_BEFORE, find_antecedents
from annotator.proposals.services.link_queue import entries_of, in_order
from annotator.proposals.views.link_data import checked_query
from annotator.texts.api.documents import documents_of
from annotator.texts.services.places import SentencesByPlace, mention_sentences
from annotator.texts.services.tokens import words_of
from expansion.sentences import Mention, Spans, shifted


class QuotedMentionSerializer(MentionSerializer):
    text = s.CharField()


class CandidateSerializer(QuotedMentionSerializer):
    probability = s.FloatField(help_text="That this is meant, if the role is recoverable.")


class RankingSerializer(Output):
    candidates = CandidateSerializer(many=True, help_text="Up to five, the best first.")
    recoverable = s.FloatField(allow_null=True, help_text="That the text mentions what is meant.")


class MissingRoleSerializer(GivenAnnotationSerializer):
    role = text(MAX_NAME)
    before = s.IntegerField(min_value=0, max_value=MOST_AROUND, default=USUALLY_BEFORE)
    after = s.IntegerField(min_value=0, max_value=MOST_AROUND, default=0)


class RoleLinkSerializer(BasedSerializer, Timed):
    role = text(MAX_NAME)
    antecedent = GivenMentionSerializer(**ABSENT)
    not_recoverable = s.BooleanField(default=False)


class OpenRoleFilter(Paged):
    document = identifier(required=False)


class OpenRoleSerializer(Output):
    annotation = AnnotationSerializer()
    role = s.CharField()
    informativeness = s.FloatField(allow_null=True, help_text="Null until a job has ranked it.")


class ChainSerializer(Output):
    name = s.CharField(help_text="Its number in the document, as exports have it.")
    mentions = QuotedMentionSerializer(many=True)


class JoiningSerializer(Named):
    mentions = GivenMentionSerializer(many=True, max_length=MAX_SPANS)  # type: ignore[call-arg]


class DetachingSerializer(Named):
    mention = GivenMentionSerializer()


class ChainUndoSerializer(Named):
    change = s.UUIDField(help_text="The `token` that it was sent with.")


def _quoted(homes: SentencesByPlace, document_id: int, spans: Spans) -> dict[str, Any]:
    home = homes[document_id, spans[0][0]]
    words = words_of(home, spans)
    return {"sentence": home.key, "spans": shifted(spans, -home.start), "text": words}


def _spans(document_id: int, given: Mapping[str, Any]) -> Spans:
    return mention_spans(document_id, Mention(given["sentence"], shifted(given["spans"], 0)))


def _own_document(call: Call, document_id: int) -> None:
    get_object_or_404(documents_of(call), pk=document_id)
    call.actor.require(Rank.ANNOTATOR)


@operation(RankingSerializer, body=MissingRoleSerializer, locks=False)
def rank_antecedents(call: Call, sentence_id: int) -> object:
    """What a missing role may refer to

    Send the annotation, saved or not; nothing is stored. Candidates come from its sentence, and
    from so many `before` and `after` it. The test set gets none, and a word that is handed out only
    for those who are shown its suggestions.
    """
    sentence, body = sentence_of(call, sentence_id), call.body
    content = read_content(call.project, sentence, body)
    role_id = role_called(call.project, frame_called(call.project, body.get("frame")), body["role"])
    query = checked_query(call.actor, sentence, content, body.get("lu") or "", role_id)
    [result] = find_antecedents(call.project, [query], body["before"], body["after"])
    homes = mention_sentences((sentence.document_id, spans) for spans, _ in result.candidates)
    candidates = [
        _quoted(homes, sentence.document_id, spans) | {"probability": probability}
        for spans, probability in result.candidates
    ]
    return {"candidates": candidates, "recoverable": result.recoverable}


@operation(AnnotationSerializer, body=RoleLinkSerializer)
def link_role(call: Call, annotation_id: int) -> object:
    """Link a DNI to its antecedent, or say that it has none

    With neither, it is open again. The answer is 409 only if this role has changed since `base`.
    """
    instance, body = instance_of(call, annotation_id), call.body

    def change() -> Revision:
        base, given = revision_of(call, instance, "base"), body.get("antecedent")
        if not (frame := outlines(call.project, [base.frame_id]).get(base.frame_id or 0)):
            raise Outdated("That revision has no frame of this project’s lexicon.")
        return links.set_link(
            call.actor,
            base,
            role_called(call.project, frame, body["role"]),
            _spans(instance.document_id, given) if given else (),
            is_unrecoverable=body["not_recoverable"],
            token=body["token"],
            seconds=body.get("seconds", -1),
        )

    return once(call, change, instance)


@operation(page_of(OpenRoleSerializer), query=OpenRoleFilter)
def list_open_roles(call: Call) -> object:
    """DNIs without a link, those first that would teach the linker most"""

    def records(ids: Sequence[int]) -> list[object]:
        entries = entries_of(call.project, ids)
        found = {r["id"]: r for r in current_records({e.row.instance_id for e in entries})}
        frames = outlines(call.project, (entry.revision.frame_id for entry in entries))
        return [
            {
                "annotation": found[row.instance_id],
                "role": role_names(frames[revision.frame_id or 0])[row.role_id],
                "informativeness": None if row.ranked_by is None else max(row.worth, 0),
            }
            for row, revision, _ in entries
        ]

    waiting = in_order(call.project).filter(**call.lookups(document="document"))
    return call.page(waiting.values_list("pk", flat=True), records)


@operation(page_of(ChainSerializer), query=Paged)
def list_chains(call: Call, document_id: int) -> object:
    """A document’s chains, in the order of their first mentions"""
    get_object_or_404(documents_of(call), pk=document_id)

    def records(shown: Sequence[tuple[int, chains.Chain]]) -> list[object]:
        homes = mention_sentences((document_id, spans) for _, chain in shown for spans in chain)
        return [
            {"name": str(number), "mentions": [_quoted(homes, document_id, m) for m in chain]}
            for number, chain in shown
        ]

    return call.page([*enumerate(chains.chains_in([document_id])[document_id], 1)], records)


@operation(None, body=JoiningSerializer)
def join_mentions(call: Call, document_id: int) -> None:
    """Say that two or more mentions are of one entity

    The chains that they are in become one.
    """
    _own_document(call, document_id)
    mentions = [_spans(document_id, given) for given in call.body["mentions"]]
    chains.join_mentions(call.actor, document_id, mentions, call.body["token"])


@operation(None, body=DetachingSerializer)
def detach_mention(call: Call, document_id: int) -> None:
    """Take a mention out of its chain"""
    _own_document(call, document_id)
    mention = _spans(document_id, call.body["mention"])
    chains.detach_mention(call.actor, document_id, mention, call.body["token"])


@operation(None, body=ChainUndoSerializer)
def undo_chaining(call: Call, document_id: int) -> None:
    """Undo a change to a chain, unless the chain differs by now"""
    _own_document(call, document_id)
    chains.undo_chaining(call.actor, document_id, call.body["change"], call.body["token"])
