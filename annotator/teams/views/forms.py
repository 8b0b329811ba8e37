from functools import cached_property
from typing import Any

from django import forms

from annotator.db.fields import ByCodePoint
from annotator.db.fulltext import folded, name_key
from annotator.lexicon.models import LexicalUnit
from annotator.lexicon.services.frame_data import frames_called
from annotator.lexicon.services.loader import units_called
from annotator.lib.wording import listed
from annotator.projects.models import Project, Rank
from annotator.teams.models import Kind
from annotator.teams.services.assignments import MAX_COPIES, MAX_ITEMS, Plan
from annotator.transfer.views.forms import Names

MAX_NAMES = 1000


def _number(least: int, most: int, usual: int) -> forms.IntegerField:
    return forms.IntegerField(min_value=least, max_value=most, initial=usual, required=False)


def unit_ids_called(project: Project, name: str) -> list[int]:
    """Return the ids of a frame's units or, if that gives none, of the units with this name."""
    in_frames = LexicalUnit.objects.filter(frame__in=frames_called(project).get(name_key(name), ()))
    return [unit.pk for unit in in_frames or units_called(project, name)]


class PeopleForm(forms.Form):
    people = Names(required=False)

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        self.project = project
        able = project.memberships.filter(rank__gte=Rank.ANNOTATOR).order_by(
            ByCodePoint("user__username")
        )
        self.members = dict(able.values_list("user__username", "user"))

    def clean_people(self) -> list[int]:
        if unknown := [name for name in self.cleaned_data["people"] if name not in self.members]:
            raise forms.ValidationError(f"No member called {listed(unknown)} may annotate.")
        return [self.members[name] for name in self.cleaned_data["people"]]


class AssignmentForm(PeopleForm):
    title = forms.CharField(max_length=100, required=False)
    kind = forms.ChoiceField(choices=Kind.choices, initial=Kind.UNITS)
    names = Names(required=False)  # of units, frames or documents
    copies, twice = _number(1, MAX_COPIES, 1), _number(0, 100, 20)
    unaided, lease_minutes = _number(0, 100, 0), _number(1, 7 * 24 * 60, 30)
    at_most = forms.IntegerField(min_value=1, max_value=MAX_ITEMS, required=False)

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(project, data)
        if len(self.members) == 1:  # or those items would wait for ever
            self.fields["twice"].initial = 0

    def clean_names(self) -> list[str]:
        names, kind = self.cleaned_data["names"], self.cleaned_data.get("kind")
        if len(names) > MAX_NAMES:
            raise forms.ValidationError(f"An assignment takes up to {MAX_NAMES:,} names.")
        found = {
            name: self._ids_of(kind, name) for name in names if kind in (Kind.UNITS, Kind.DOCUMENTS)
        }
        if unknown := [name for name, ids in found.items() if not ids]:
            what = "document" if kind == Kind.DOCUMENTS else "lexical unit or frame"
            raise forms.ValidationError(f"This project has no {what} called {listed(unknown)}.")
        self.ids = [pk for ids in found.values() for pk in ids]
        return list(found)

    def plan(self) -> Plan:
        data = self.cleaned_data
        numbers = {
            name: self.fields[name].initial if data[name] is None else data[name]
            for name in ("copies", "twice", "unaided", "lease_minutes")
        }
        title = data["title"] or listed(data["names"])[:100] or Kind(data["kind"]).label
        at_most = data["at_most"] or MAX_ITEMS
        return Plan(title, data["kind"], self.ids, data["people"], **numbers, at_most=at_most)

    @cached_property
    def _documents(self) -> list[tuple[str, int]]:
        return list(self.project.documents.filter(ready=True).values_list("name", "pk"))

    def _ids_of(self, kind: str, name: str) -> list[int]:
        if kind == Kind.DOCUMENTS:
            exact = [pk for its, pk in self._documents if its == name]
            return exact or [pk for its, pk in self._documents if folded(its) == folded(name)]
        return unit_ids_called(self.project, name)
