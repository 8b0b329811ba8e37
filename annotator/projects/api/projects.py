from typing import Any

from django.db.models import F, QuerySet
from rest_framework import serializers as s

from annotator.api.routes import Call, operation
from annotator.api.shapes import Input, Output, Paged, filled, lines, page_of, text
from annotator.jobs.api.jobs import JobSerializer
from annotator.lexicon.services.entries import MAX_NAME
from annotator.projects.models import Project, Rank
from annotator.projects.services import projects
from annotator.projects.views.start import ProjectForm
from annotator.transfer.services import demo
from annotator.transfer.services.lexicons import request_lexicon
from annotator.transfer.views.forms import LexiconForm

_CHOSEN = "With `chosen`, the names of FrameNet’s frames."


class RankField(s.CharField):
    def to_representation(self, value: Any) -> str:
        return Rank(value).label.lower()


class ProjectSerializer(Output):
    id = s.IntegerField()
    name, language = s.CharField(), s.CharField()
    created = s.DateTimeField()
    flags = lines(help_text="Those that an annotation can be given.")
    rank = RankField(read_only=True, help_text="Yours: viewer, annotator, curator or manager.")


class ProjectFilter(Paged):
    q = text(100, required=False, help_text="A part of the name.")
    language = text(16, required=False)


class LexiconChoiceSerializer(Input):
    lexicon = s.ChoiceField(["all", "chosen"], help_text="Of the frames of FrameNet 1.7.")
    frames = s.ListField(child=text(MAX_NAME), max_length=2000, default=list, help_text=_CHOSEN)
    with_units = s.BooleanField(default=True, help_text="With FrameNet’s English units.")


class NewProjectSerializer(LexiconChoiceSerializer):
    name = text(100)
    language = s.RegexField("^[A-Za-z]{2,3}$", default="en", trim_whitespace=False)
    lexicon = s.ChoiceField(["all", "chosen", "empty"], default="empty")


class FlagsSerializer(Input):
    flags = s.ListField(child=text(projects.MAX_FLAG_LENGTH), max_length=projects.MAX_FLAGS)


def projects_of(call: Call) -> QuerySet[Project]:
    own = Project.objects.filter(memberships__user=call.user)
    return own.annotate(rank=F("memberships__rank")).order_by("-pk")


@operation(page_of(ProjectSerializer), query=ProjectFilter)
def list_projects(call: Call) -> object:
    """Your projects, the newest first"""
    lookups = call.lookups(q="name__icontains", language="language")
    return call.page(projects_of(call).filter(**lookups))


@operation(ProjectSerializer, body=NewProjectSerializer, status=201)
def create_project(call: Call) -> object:
    """Create a project

    A job adds FrameNet’s frames. A lexicon of your own is an import with `lexicon_only`, and
    annotated files bring their frames along.
    """
    language = {"language": "other", "language_code": call.body["language"]}
    form = filled(ProjectForm, call.body | language)
    actor = projects.create_project(
        call.user, form.cleaned_data["name"], form.cleaned_data["language"]
    )
    request_lexicon(actor, form.cleaned_data)
    return projects_of(call).get(pk=actor.project.pk)


@operation(ProjectSerializer, status=201)
def create_demo(call: Call) -> object:
    """Create the demo

    A job fills it with twenty frames of FrameNet 1.7, seeds, and proposals to review.
    """
    return projects_of(call).get(pk=demo.create_demo(call.user).pk)


@operation(ProjectSerializer)
def get_project(call: Call) -> object:
    """A project"""
    return projects_of(call).get(pk=call.project.pk)


@operation(ProjectSerializer, body=FlagsSerializer)
def set_flags(call: Call) -> object:
    """Set the flags that annotations can be given"""
    projects.set_flags(call.actor, call.body["flags"])
    return projects_of(call).get(pk=call.project.pk)


@operation(JobSerializer, body=LexiconChoiceSerializer, status=202)
def add_framenet_frames(call: Call) -> object:
    """Add all or some of FrameNet’s frames, in a job"""
    request_lexicon(call.actor, filled(LexiconForm, call.body).cleaned_data)
    return call.project.jobs.filter(kind="lexicon").latest("pk")
