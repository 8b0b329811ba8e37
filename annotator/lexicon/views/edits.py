"""Handle the forms that change the lexicon. Each leads to a page that offers to undo it."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from typing import Concatenate, ParamSpec

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from annotator.annotations.models import Revision
from annotator.annotations.services.editor import line_data
from annotator.annotations.services.reshaping_plans import frame_named, plan_of, role_mapping
from annotator.annotations.services.reshapings import Entry, Move, Rename, remove_entry
from annotator.annotations.services.usage import annotations_using
from annotator.db.locks import project_lock
from annotator.lexicon.models import CoreType, Frame, RoleRule
from annotator.lexicon.services import definitions
from annotator.lexicon.services.frame_data import outlines
from annotator.lexicon.services.loader import unit_of
from annotator.lexicon.views.removed import after_reshaping
from annotator.lib.errors import Outdated
from annotator.projects.models import Event
from annotator.projects.services.access import Actor, actor_of
from annotator.projects.services.projects import set_flags
from annotator.web.pages import project_page, refusal_as_message

Ids = ParamSpec("Ids")

_EXAMPLES = 5
get_or_post = require_http_methods(["GET", "POST"])


def on_frame(
    view: Callable[Concatenate[HttpRequest, Actor, Frame, Ids], HttpResponse],
) -> Callable[..., HttpResponse]:
    """Load a view's frame, under a lock for a POST. Bad input leads back to the frame's page."""

    @wraps(view)
    def guarded(
        request: HttpRequest, project_id: int, frame_id: int, *args: Ids.args, **ids: Ids.kwargs
    ) -> HttpResponse:
        lock = project_lock(project_id) if request.method == "POST" else nullcontext()
        with refusal_as_message(request), lock:
            actor = actor_of(request, project_id)
            frame = get_object_or_404(actor.project.frames, pk=frame_id)
            return view(request, actor, frame, *args, **ids)
        return redirect("frame", project_id, frame_id)

    return guarded


def _done(event: Event, page: str, *ids: int) -> HttpResponse:
    address = reverse(page, args=[event.project_id, *ids])
    return redirect(f"{address}?done={event.pk}" if event.pk else address)


@require_POST
@on_frame
def define(request: HttpRequest, actor: Actor, frame: Frame) -> HttpResponse:
    event = definitions.define_frame(actor, frame, request.POST.get("definition", ""))
    return _done(event, "frame", frame.pk)


@get_or_post
@on_frame
def role(request: HttpRequest, actor: Actor, frame: Frame, role_id: int) -> HttpResponse:
    shown, form = get_object_or_404(frame.roles, pk=role_id), request.POST
    others = list(frame.roles.exclude(pk=role_id))
    if request.method == "POST":
        related = {
            kind: [other for other in others if str(other.pk) in form.getlist(kind)]
            for kind in ("requires", "excludes", "set")
        }
        texts = {name: form.get(name, "") for name in ("definition", "example", "core_type")}
        event = definitions.define_role(actor, shown, related=related, **texts)
        return _done(event, "frame", frame.pk)
    ticked = [("set", "In one core set with", definitions.core_set_partners(shown))]
    rules = list(shown.rules.values_list("kind", "other"))
    for kind in RoleRule.Kind.values:
        ticked.append((kind, kind.capitalize(), {pk for its, pk in rules if its == kind}))
    return project_page(
        request,
        actor,
        "lexicon/role.html",
        frame=frame,
        role=shown,
        others=others,
        ticked=ticked,
        units=frame.units.order_by("name"),
        uses=annotations_using(shown).count(),
        core_types=CoreType.choices,
    )


@get_or_post
def unit(request: HttpRequest, project_id: int, unit_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    shown = unit_of(actor.project, unit_id)
    typed = {
        name: request.POST.get(name, getattr(shown, name)) for name in ("definition", "patterns")
    }
    if request.method == "POST":
        with refusal_as_message(request):
            return _done(definitions.define_unit(actor, shown, **typed), "unit", unit_id)
    others = shown.frame.units.exclude(pk=unit_id).order_by("name")
    return project_page(request, actor, "lexicon/unit.html", unit=shown, typed=typed, others=others)


@require_POST
@on_frame
def relate(request: HttpRequest, actor: Actor, frame: Frame) -> HttpResponse:
    side, _, kind = request.POST.get("relation", "").partition(" ")
    other = frame_named(frame, request.POST.get("name", ""))
    parent, child = (other, frame) if side == "child" else (frame, other)
    return _done(definitions.relate(actor, kind, parent, child), "frame", frame.pk)


@get_or_post
@on_frame
def relation(request: HttpRequest, actor: Actor, frame: Frame, relation_id: int) -> HttpResponse:
    shown = get_object_or_404(frame.relations(), pk=relation_id)
    if "remove" in request.POST:
        return _done(definitions.unrelate(actor, shown), "frame", frame.pk)
    above, below = list(shown.parent.roles.all()), list(shown.child.roles.all())
    if request.method == "POST":
        pairs = {
            (parent.pk, child.pk)
            for child in below
            for parent in above
            if str(parent.pk) in request.POST.getlist(f"role-{child.pk}")
        }
        return _done(definitions.pair_roles(actor, shown, pairs), "frame", frame.pk)
    known = list(shown.roles.values_list("child", "parent"))
    rows = [(r, pk) for r in below for pk in [p for c, p in known if c == r.pk] or [0]]
    return project_page(
        request,
        actor,
        "lexicon/relation.html",
        frame=frame,
        relation=shown,
        above=above,
        rows=rows,
    )


@get_or_post
@on_frame
def reshape(request: HttpRequest, actor: Actor, frame: Frame) -> HttpResponse:
    """Preview a reshaping on a GET, and apply it on a POST."""
    if request.method == "POST":
        event, result = plan_of(frame, request.POST).apply(actor)
        return _done(event, "frame", result.pk)
    # The browser's Back asks again for the preview of what has just been done.
    try:
        plan = plan_of(frame, request.GET)
    except Outdated:
        return after_reshaping(request, frame, "That role or unit has left this frame.")
    if isinstance(plan, Rename) and plan.name == plan.entry.name:
        messages.info(request, f"It is called {plan.name} already.")
        return redirect("frame", frame.project_id, frame.pk)
    touched = sorted(plan.annotations().values_list("pk", flat=True))
    examples = Revision.objects.filter(current_of__in=touched[:_EXAMPLES]).order_by("pk")
    lines = examples.select_related("unit", "instance__sentence").prefetch_related("fillings")
    mapping, partners = [], []
    if isinstance(plan, Move) and isinstance(plan.destination, Frame):
        mapping = role_mapping(plan)
        partners = [(str(role.pk), role.name) for role in plan.destination.roles.all()]
    return project_page(
        request,
        actor,
        "lexicon/reshape.html",
        frame=frame,
        plan=plan,
        count=len(touched),
        mapping=mapping,
        partners=partners,
        data={"frames": outlines(actor.project, [frame.pk]), "lines": [*map(line_data, lines)]},
    )


@require_POST
@on_frame
def remove(request: HttpRequest, actor: Actor, frame: Frame) -> HttpResponse:
    """Remove the frame, or the role or unit that the form names."""
    entry: Entry = frame
    if "role" in request.POST:
        entry = get_object_or_404(frame.roles, name=request.POST["role"])
    elif "unit" in request.POST:
        entry = get_object_or_404(frame.units, name=request.POST["unit"])
    event = remove_entry(actor, entry)
    return _done(event, "lexicon") if entry is frame else _done(event, "frame", frame.pk)


@require_POST
def flags(request: HttpRequest, project_id: int) -> HttpResponse:
    with refusal_as_message(request):
        set_flags(actor_of(request, project_id), request.POST.get("flags", "").split(","))
        messages.success(request, "The editor offers these flags from now on.")
    return redirect("lexicon", project_id)
