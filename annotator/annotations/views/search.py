from collections.abc import Sequence

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_GET, require_POST

from annotator.annotations.models import Revision
from annotator.annotations.services.concordance import LINES, Hit, concordance_page
from annotator.annotations.services.history import outcome_of
from annotator.annotations.services.parses import ensure_parsed
from annotator.annotations.services.search import Search, SearchForm, facets_of
from annotator.annotations.services.search_table import around, csv_download
from annotator.annotations.views.passages import concordance_data
from annotator.projects.services.access import actor_of
from annotator.texts.models import unparsed
from annotator.transfer.services.exporter import Order
from annotator.transfer.services.selection import ExportFilter
from annotator.transfer.views.exports import download
from annotator.web.pages import project_page
from expansion.sentences import shifted


@require_GET
def search(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    form = SearchForm(request.GET)
    found: dict[str, object] = {}
    if request.GET and form.is_valid():
        query = Search(actor.project, form.cleaned_data)
        found = _words(request, query) if query.is_for_words else _annotations(request, query)
    return project_page(request, actor, "annotations/search.html", form=form, **found)


def _words(request: HttpRequest, query: Search) -> dict[str, object]:
    ids = query.sentence_ids()
    stretch = concordance_page(query.project, ids, request.GET.get("from", ""), query.hits_in)
    found = {"sentences": len(ids), "stretch": stretch, "is_exact": query.is_exact}
    return found | _lines(query, stretch.hits)


def _annotations(request: HttpRequest, query: Search) -> dict[str, object]:
    instances = query.instances()
    page = Paginator(instances.ids(), LINES).get_page(request.GET.get("page"))
    revisions = Revision.objects.filter(current_of__in=list(map(int, page)))
    shown = revisions.select_related("instance__sentence__document").order_by("instance_id")
    hits = [
        Hit(row, shifted(revision.target, -row.start), str(revision.token), outcome_of(revision))
        for revision in shown
        for row in [revision.instance.sentence]
    ]
    return {
        "page": page,
        "facets": facets_of(instances),
        "narrower": urlencode({name: value for name, value in query.given.items() if value}),
    } | _lines(query, hits)


def _lines(query: Search, hits: Sequence[Hit]) -> dict[str, object]:
    """Where the parser is missing, a hit has no words to draw, and is shown as plain text."""
    ensure_parsed(hit.sentence for hit in hits)
    return {
        "has_hits": bool(hits),
        "data": concordance_data(query.project, [hit for hit in hits if hit.sentence.parse]),
        "plain_hits": [around(row.text, target) for row, target, *_ in hits if not row.parse],
        "unparsed": unparsed(query.project).count() if query.lemma else 0,
    }


@require_POST
def export(request: HttpRequest, project_id: int) -> HttpResponseBase:
    actor = actor_of(request, project_id)
    form = SearchForm(request.GET)
    if not form.is_valid():
        return redirect(f"{reverse('search', args=[project_id])}?{request.GET.urlencode()}")
    query = Search(actor.project, form.cleaned_data)
    if request.POST.get("format") == "jsonl":
        hits = ExportFilter(instances=query.instances().ids().tolist())
        return download(actor, Order("jsonl", hits, alone=True))
    return csv_download(query)
