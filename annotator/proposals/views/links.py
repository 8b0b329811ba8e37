"""The queue's page, and what the linking view asks for and sends in the background."""

from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_GET, require_POST

from annotator.annotations.services.content import content_of
from annotator.annotations.services.dispatcher import dispatch
from annotator.annotations.services.editor import edited_draft
from annotator.annotations.services.forwardings import check_entries
from annotator.annotations.services.messages import EditedAnnotation
from annotator.annotations.services.saves import revision_called
from annotator.lib.json_requests import Options, json_object, parsed
from annotator.projects.services.access import actor_of
from annotator.proposals.services.antecedents import MOST_AROUND, USUALLY_BEFORE, find_antecedents
from annotator.proposals.services.link_queue import in_order
from annotator.proposals.services.links import ChainMessage, LinkMessage, shown_document
from annotator.proposals.views.link_data import cards_data, checked_query, context_data
from annotator.proposals.views.queues import cards_wanted
from annotator.texts.models import Sentence
from annotator.texts.services.editions import sentence_as_seen, sentence_at
from annotator.web.middleware import with_json_errors
from annotator.web.pages import project_page

CARDS_AT_ONCE = 3  # each is ranked while the request waits


_Count = Annotated[int, Options(min_value=None, max_value=None)]  # it is brought within bounds


@dataclass(frozen=True, kw_only=True)
class _ContextQuery:
    role: int
    reaching: int | None = None
    before: _Count | None = None
    after: _Count | None = None


@dataclass(frozen=True, kw_only=True)
class _EditedQuery:
    sentence: int
    edition: int
    annotation: str


@dataclass(frozen=True)
class _SavedQuery:
    base: UUID


@require_GET
def queue(request: HttpRequest, project_id: int) -> HttpResponse:
    return project_page(request, actor_of(request, project_id), "proposals/links.html")


@require_GET
def cards(request: HttpRequest, project_id: int) -> HttpResponse:
    project = actor_of(request, project_id).project
    count, without = cards_wanted(request, CARDS_AT_ONCE)
    waiting = in_order(project)
    first = waiting.values_list("pk", "instance", "role")[: count + len(without)]
    ids = [pk for pk, instance_id, role_id in first if f"{instance_id}-{role_id}" not in without]
    held, data = len(first) - len(ids), cards_data(project, ids[:count])
    return JsonResponse(data | {"more": max(waiting.count() - held - len(ids[:count]), 0)})


@require_GET
@with_json_errors
def context(request: HttpRequest, project_id: int) -> HttpResponse:
    """Show the context for a role of the revision `base`, or of the editor's `annotation`.

    The sentences are widened to take in the offset `reaching`, where its present link lies.
    """
    actor = actor_of(request, project_id)
    given = request.GET.dict()
    params = parsed(_ContextQuery, given)
    if "base" in given:
        revision = revision_called(actor, parsed(_SavedQuery, given).base)
        document_id, content = revision.instance.document_id, content_of(revision)
        unit = revision.unit.name if revision.unit else ""
    else:
        edited = parsed(_EditedQuery, given)
        seen, _ = sentence_as_seen(actor.project, edited.sentence, edited.edition)
        sent = parsed(EditedAnnotation, json_object(edited.annotation))
        document_id, unit = seen.document_id, sent.unit
        content = edited_draft(seen, sent, None, None).content
        check_entries(actor.project, content)
    sentence = sentence_at(shown_document(actor, document_id), content.target[0][0])
    away = 0 if params.reaching is None else _sentences_up_to(sentence, params.reaching)
    before, after = (
        min(max(usual if asked is None else asked, 0), MOST_AROUND)
        for asked, usual in ((params.before, max(USUALLY_BEFORE, -away)), (params.after, away))
    )
    query = checked_query(actor, sentence, content, unit, params.role)
    [result] = find_antecedents(actor.project, [query], before, after)
    return JsonResponse(context_data(query, result, before, after))


@require_POST
@with_json_errors
def decide(request: HttpRequest, project_id: int) -> HttpResponse:
    return dispatch(request, project_id, LinkMessage, ChainMessage)


def _sentences_up_to(sentence: Sentence, offset: int) -> int:
    """Count the sentences up to a place of the document, negatively if it is earlier."""
    rows = Sentence.objects.filter(document=sentence.document_id)
    if offset < sentence.start:
        return -rows.filter(start__gt=offset, start__lte=sentence.start).count()
    return rows.filter(start__gt=sentence.start, start__lte=offset).count()
