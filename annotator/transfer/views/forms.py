import re
from collections.abc import Callable, Iterable
from typing import Any

from django import forms
from django.contrib.auth.models import User

from annotator.annotations.models import Status
from annotator.annotations.services.counts import annotation_table
from annotator.db.fields import ByCodePoint
from annotator.db.fulltext import folded, name_key
from annotator.lexicon.services.berkeley import framenet_frames
from annotator.lib.wording import listed
from annotator.projects.models import Project
from annotator.transfer.services.exporter import Order
from annotator.transfer.services.selection import STATUSES, ExportFilter
from expansion.formats import WRITABLE

MAX_PASTE = 2_000_000
_PARTS = {2: ("train", "test"), 3: ("train", "dev", "test")}


class LexiconForm(forms.Form):
    lexicon = forms.ChoiceField(
        choices=[(kind, kind) for kind in ("all", "chosen", "upload", "empty")]
    )
    frames = forms.MultipleChoiceField(required=False)
    with_units = forms.BooleanField(required=False)
    lexicon_file = forms.FileField(required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial = {"lexicon": "all", "with_units": True}
        self.frame_names = framenet_frames()
        field: Any = self.fields["frames"]
        field.choices = [(name, name) for name in self.frame_names]

    def clean(self) -> None:
        kind = self.cleaned_data.get("lexicon")
        if kind == "chosen" and not self.cleaned_data.get("frames"):
            self.add_error("frames", "Tick at least one frame.")
        if kind == "upload" and not self.cleaned_data.get("lexicon_file") and not self.errors:
            self.add_error("lexicon_file", "Choose the file that holds the lexicon.")


class PasteForm(forms.Form):
    name = forms.CharField(max_length=100, required=False)
    text = forms.CharField(
        max_length=MAX_PASTE,
        error_messages={
            "required": "Paste some text first.",
            "max_length": f"That is more than {MAX_PASTE:,} characters; upload it as a file.",
        },
    )


class Names(forms.Field):
    """This field takes several values, or one with a name on each line."""

    widget = forms.SelectMultiple

    def to_python(self, value: Any) -> list[str]:
        lines = (line.strip() for each in value or () for line in str(each).splitlines())
        return list(filter(None, lines))


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices=[(name, name) for name in WRITABLE])
    status = forms.MultipleChoiceField(
        choices=[(name, name) for name in STATUSES],
        error_messages={
            "required": "Choose which annotations to export: approved, unfinished or proposed."
        },
    )
    least_confidence = forms.FloatField(min_value=0, max_value=100, required=False)  # in percent
    frame = Names(required=False)
    document = Names(required=False)
    annotator = Names(required=False)
    with_unlabelled = forms.BooleanField(required=False)
    split = forms.CharField(max_length=40, required=False)
    by_document = forms.BooleanField(required=False)
    offsets_only = forms.BooleanField(required=False)
    alone = forms.BooleanField(required=False)

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data, initial={"status": ["approved"]})
        self.project = project

    def clean_frame(self) -> list[int]:
        return self._ids("frame", self.project.frames.values_list("name", "pk"), name_key)

    def clean_document(self) -> list[int]:
        documents = self.project.documents.filter(ready=True).order_by("pk")
        return self._ids("document", documents.values_list("name", "pk"), folded)

    def clean_annotator(self) -> list[int]:
        return self._ids("annotator", annotators_of(self.project), folded)

    def clean_split(self) -> dict[str, int] | None:
        if not (typed := self.cleaned_data["split"]):
            return None
        numbers = re.split(r"[\s/,:;%-]+", typed.rstrip("% "))
        shares = [int(number) for number in numbers if number.isdecimal()]
        if len(shares) != len(numbers) or len(shares) not in (2, 3) or sum(shares) != 100:
            raise forms.ValidationError(
                "A split is the percentages of train, dev and test, such as 80/10/10, or of train"
                " and test, such as 80/20."
            )
        return dict(zip(_PARTS[len(shares)], shares, strict=True))

    def order(self) -> Order:
        data = self.cleaned_data
        filters = ExportFilter(
            data["status"],
            data["least_confidence"] and data["least_confidence"] / 100,
            data["frame"],
            data["document"],
            data["annotator"],
            with_unlabelled=data["with_unlabelled"],
        )
        rest = (data[name] for name in ("split", "by_document", "offsets_only", "alone"))
        return Order(data["format"], filters, *rest)

    def _ids(
        self, field: str, known: Iterable[tuple[str, int]], key: Callable[[str], str]
    ) -> list[int]:
        """Return the ids of a field's names, matched exactly or else in any letter case."""
        if not (wanted := self.cleaned_data[field]):
            return []
        exact = dict(known)
        loose = {key(name): pk for name, pk in exact.items()}
        if missing := [name for name in wanted if key(name) not in loose]:
            raise forms.ValidationError(f"This project has no {field} called {listed(missing)}.")
        return [exact.get(name) or loose[key(name)] for name in wanted]


def annotators_of(project: Project) -> list[tuple[str, int]]:
    """Return a project's members and those whose work is in it, sorted by name."""
    ids = {*annotation_table(project, *Status.values).counts("author")}
    ids.update(project.memberships.values_list("user", flat=True))
    return list(
        User.objects.filter(pk__in=ids)
        .order_by(ByCodePoint("username"))
        .values_list("username", "pk")
    )
