from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any
from uuid import uuid5

from django.db.models import Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from annotator.annotations.api.annotations import Named, Timed, decision_on, once
from annotator.annotations.api.contents import read_content, read_draft
from annotator.annotations.api.editions import named_sentence, sentence_as_read
from annotator.annotations.api.record_shapes import (
    ABSENT,
    AnnotationSerializer,
    GivenAnnotationSerializer,
    ProposalSerializer,
)
from annotator.annotations.api.records import proposal_records
from annotator.annotations.models import Reason, Revision, Status
from annotator.annotations.services.content import Draft
from annotator.annotations.services.parses import ensure_parsed
from annotator.annotations.services.saves import Decision, decide
from annotator.api.routes import Call, operation
from annotator.api.shapes import Input, Output, identifier, text
from annotator.db.batches import many
from annotator.lexicon.services.entries import MAX_NAME
from annotator.lib.errors import Outdated
from annotator.projects.api.events import WholeEventSerializer
from annotator.projects.models import Rank
from annotator.proposals.models import Proposal
from annotator.proposals.services import outside
from annotator.proposals.services.decisions import (
    MAX_AT_ONCE,
    check_has_roles,
    decide_together,
    proposal_source,
)
from annotator.proposals.services.queues import is_held, waiting
from annotator.texts.models import Sentence
from expansion.errors import InputError

_VERDICTS = [Status.APPROVED.value, Status.REJECTED.value, Status.NO_TARGET.value]


class _Verdict(Timed):
    status = s.ChoiceField(_VERDICTS)
    reason = s.ChoiceField(Reason.values, help_text="A wrong `frame` or a bad `parse`.", **ABSENT)
    annotation = GivenAnnotationSerializer(help_text="Your version, if it differs.", **ABSENT)


class DecisionSerializer(_Verdict, Named):
    status = s.ChoiceField([*_VERDICTS, Status.SKIPPED.value])


class BulkItemSerializer(_Verdict):
    proposal = identifier()


class BulkDecisionSerializer(Named):
    decisions = BulkItemSerializer(many=True, min_length=1, max_length=MAX_AT_ONCE)  # type: ignore[call-arg]


class OutsideProposalSerializer(GivenAnnotationSerializer):
    """Its sentence is named by `sentence` or, as in an export, by `document` and `key`."""

    sentence = identifier(required=False)
    document, key = text(2000, required=False), text(2000, required=False)
    frame = text(MAX_NAME)
    confidence = s.FloatField(min_value=0, max_value=1)


class ModelNameSerializer(Input):
    model = text(MAX_NAME, help_text="Its name, best with its version.")


class OutsideProposalsSerializer(ModelNameSerializer):
    proposals = OutsideProposalSerializer(many=True, min_length=1, max_length=outside.MAX_POSTED)  # type: ignore[call-arg]


class PostedSerializer(Output):
    ids = s.ListField(child=s.IntegerField(), help_text="In the order in which they were sent.")
    added, replaced, unchanged = s.IntegerField(), s.IntegerField(), s.IntegerField()
    waiting = s.IntegerField(help_text="The others are on decided words or in the test set.")


class WithdrawnSerializer(Output):
    withdrawn = s.IntegerField()


def _published(call: Call) -> QuerySet[Proposal]:
    """Return the live proposals and those just replaced, which a client may still show."""
    is_published = Q(run__live=True) | Q(run__retired__isnull=False)
    own = Proposal.objects.filter(
        is_published, run__project=call.project, sentence__document__ready=True
    )
    return own.select_related("run", "sentence").defer("alignment")


def _decision(call: Call, proposal: Proposal | None, given: Mapping[str, Any]) -> Decision:
    if proposal is None:
        raise Outdated(f"This project has no proposal {given['proposal']}, or no longer.")
    if given.get("reason") and given["status"] != Status.REJECTED:
        raise InputError("Only a rejection has a reason.")
    draft, seen = Draft(proposal.content, proposal.unit), proposal.sentence
    if edited := given.get("annotation"):
        target = draft.content.target
        seen = sentence_as_read(call.project, seen, edited, target, proposal.run.created)
        draft = read_draft(call.project, seen, edited)
    else:
        check_has_roles(proposal, given["status"])
    source = proposal_source(proposal)
    return decision_on(seen, given, draft, source, is_present=seen is proposal.sentence)


def _named(item: Mapping[str, Any]) -> dict[str, Any]:
    if "sentence" in item:
        return {"number": item["sentence"]}
    return {"document__name": item.get("document", ""), "key": item.get("key", "")}


def _sentences(call: Call, items: Sequence[Mapping[str, Any]]) -> list[Sentence | None]:
    names = {item.get("document") for item in items} - {None}
    documents = call.project.documents.filter(name__in=names).values("pk")
    keyed = Sentence.objects.filter(document__in=documents, key__in={i.get("key") for i in items})
    found = {(name, key): pk for pk, name, key in keyed.values_list("pk", "document__name", "key")}
    ids = [
        i.get("sentence") or found.get((i.get("document", ""), i.get("key", "")), 0) for i in items
    ]
    rows = Sentence.objects.filter(pk__in=many(ids)).select_related("document")
    own = {r.pk: r for r in rows if r.project_id == call.project.pk and r.document.ready}
    return [own.get(pk) for pk in ids]


@operation(ProposalSerializer)
def get_proposal(call: Call, proposal_id: int) -> object:
    """A proposal, waiting or not, unless its word is handed out"""
    proposal = get_object_or_404(_published(call).filter(~is_held()), pk=proposal_id)
    return proposal_records([proposal.pk])[0]


@operation(AnnotationSerializer, body=DecisionSerializer)
def decide_proposal(call: Call, proposal_id: int) -> object:
    """Accept, correct, reject or skip a proposal

    If somebody has decided on its word meanwhile, or it has gone: 409.
    """

    def change() -> Revision:
        proposal = _published(call).filter(pk=proposal_id).first()
        if proposal is None and Proposal.objects.filter(pk=proposal_id).exists():
            raise Http404  # it has not gone, but is not this project's
        return decide(call.actor, _decision(call, proposal, call.body | {"proposal": proposal_id}))

    return once(call, change)


@operation(WholeEventSerializer, body=BulkDecisionSerializer)
def decide_in_bulk(call: Call) -> object:
    """Decide on many proposals, as one event that can be undone

    Words that somebody has decided on meanwhile are left out, and listed in `details`.
    """
    token, items = call.body["token"], call.body["decisions"]
    proposals = _published(call).in_bulk([item["proposal"] for item in items])
    tokened = [item | {"token": uuid5(token, str(n))} for n, item in enumerate(items)]
    parts = [partial(_decision, call, proposals.get(item["proposal"]), item) for item in tokened]
    return decide_together(call.actor, token, parts)


@operation(PostedSerializer, body=OutsideProposalsSerializer, locks=False)
def post_proposals(call: Call) -> object:
    """Put an outside model’s proposals into the review queue

    All are stored, or none. A model has one proposal for a word and a frame: the same one again
    changes nothing, and another replaces it. An accepted one is exported with the model’s name
    and confidence.
    """
    call.actor.require(Rank.ANNOTATOR)
    items = call.body["proposals"]
    ensure_parsed(filter(None, _sentences(call, items)))  # before the lock, as it may take long
    with call.locked():
        new = []
        for number, (item, row) in enumerate(zip(items, _sentences(call, items), strict=True)):
            try:
                row = named_sentence(call.project, row, item, **_named(item))
                content = read_content(call.project, row, item)
                unit, confidence = item.get("lu") or "", item["confidence"]
                new.append(outside.checked_proposal(call.project, row, content, unit, confidence))
            except InputError as error:
                kind = Outdated if isinstance(error, Outdated) else InputError
                raise kind(f"proposals.{number}: {error}") from None
        ids, outcome = outside.post_proposals(call.actor, call.body["model"], new)
    open_ = waiting(call.project, "review").filter(pk__in=many(ids))
    return {"ids": ids, **outcome, "waiting": open_.count()}


@operation(WithdrawnSerializer, body=ModelNameSerializer)
def withdraw_proposals(call: Call) -> object:
    """Take an outside model’s proposals out of the queue

    What people have decided stays.
    """
    return {"withdrawn": outside.withdraw_proposals(call.actor, call.body["model"])}
