from collections.abc import Iterable, Mapping
from typing import Any

from django import forms

from annotator.crowds.models import Campaign, Design, Stage
from annotator.crowds.services.campaigns import FIXED_BY_OPENING
from annotator.crowds.services.items import TEMPLATES, ItemSelection
from annotator.db.fulltext import name_key
from annotator.lexicon.services.frame_data import frames_called
from annotator.lib.wording import listed
from annotator.projects.models import Project
from annotator.teams.views.forms import unit_ids_called
from annotator.transfer.views.forms import Names
from expansion.crowd import EVIDENCE, POSITIONS

MAX_NAMES, MAX_ITEMS = 1000, 10_000
MAX_WORDING, MAX_INSTRUCTIONS = 500, 5000
SOURCES = ("lexicon", "domain")
USUAL = {
    "design": Design.GAPS.value,
    "judgments": 5,
    "per_worker": 20,
    "gold_every": 5,
    "lease_minutes": 15,
    "max_workers": 1000,
    "source": "lexicon",
    "strategy": "predominant",
    "template": "automatic",
    "at_most": 500,
}
RANGES = {
    "judgments": (EVIDENCE, 25),
    "per_worker": (1, 1000),
    "gold_every": (0, 100),
    "lease_minutes": (1, 24 * 60),
    "max_workers": (1, 10_000),
    "at_most": (1, MAX_ITEMS),
}
# The engine has the same names, but takes seconds to load WordNet's libraries.
PRESETS = {"motion": "Motion, by FrameNet’s frames", "motion-wordnet": "Motion, by WordNet alone"}
STRATEGIES = {
    "any": "Any of its senses",
    "predominant": "Its predominant sense",
    "context": "Its sense in context",
}
_LABELS = PRESETS | STRATEGIES | TEMPLATES | {"": "None"}
_OF_INSTRUCTIONS = "Optional. Workers read them beside the built-in instructions and examples."


def _number(name: str, label: str) -> forms.IntegerField:
    least, most = RANGES[name]
    return forms.IntegerField(label=label, min_value=least, max_value=most, required=False)


def _one_of(values: Iterable[str], **options: Any) -> forms.ChoiceField:
    choices = [(value, _LABELS.get(value, value.capitalize())) for value in values]
    return forms.ChoiceField(choices=choices, **options)


class SettingsForm(forms.Form):
    title = forms.CharField(max_length=80)
    instructions = forms.CharField(
        max_length=MAX_INSTRUCTIONS,
        required=False,
        widget=forms.Textarea({"rows": 2, "placeholder": _OF_INSTRUCTIONS}),
    )
    design = forms.ChoiceField(choices=Design.choices, required=False)
    judgments = _number("judgments", "Judgments an item")
    per_worker = _number("per_worker", "Items a worker")
    gold_every = _number("gold_every", "One gold item in (0: none)")
    lease_minutes = _number("lease_minutes", "Minutes for an item")
    max_workers = _number("max_workers", "At most so many workers")
    code = forms.CharField(
        label="Completion code",
        max_length=64,
        required=False,
        widget=forms.TextInput({"placeholder": "Empty: each worker gets their own"}),
    )
    requires_id = forms.BooleanField(label="Require an id in the link", required=False)

    def clean_title(self) -> str:
        return " ".join(self.cleaned_data["title"].split())

    def clean_gold_every(self) -> Any:
        if self.cleaned_data["gold_every"] == 1:
            raise forms.ValidationError("With 1, workers would get nothing but gold.")
        return self.cleaned_data["gold_every"]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        return data | {n: USUAL[n] for n in data.keys() & USUAL if data[n] in (None, "")}

    def settings(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in SettingsForm.base_fields}


class ChangeForm(SettingsForm):
    """A campaign's settings with hidden initial values, so that a stale page changes only edits."""

    def __init__(self, campaign: Campaign, data: Mapping[str, Any] | None) -> None:
        super().__init__(data, initial=vars(campaign))
        for name, field in self.fields.items():
            field.show_hidden_initial = True
            # What was typed while the campaign was a draft is refused, not dropped.
            is_fixed = name in FIXED_BY_OPENING and campaign.stage != Stage.DRAFT
            field.disabled = is_fixed and name not in (data or ())

    def settings(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}


class CampaignForm(SettingsForm):
    source = _one_of(SOURCES, required=False)
    names = Names(required=False)  # of frames or units
    preset = _one_of([*PRESETS, ""], required=False)
    synsets, frames = Names(required=False), Names(required=False)
    strategy = _one_of(STRATEGIES, required=False)
    other_frame = forms.CharField(max_length=200, required=False)
    template = _one_of(TEMPLATES, required=False)
    at_most = _number("at_most", "At most so many items")

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data, initial=USUAL | {"preset": "motion"})
        self.project = project

    def clean(self) -> dict[str, Any]:
        data = super().clean()
        if not self.errors:
            if sum(len(data[name]) for name in ("names", "synsets", "frames")) > MAX_NAMES:
                raise forms.ValidationError(f"A campaign takes up to {MAX_NAMES:,} names.")
            self.choice = (self._domain if data["source"] == "domain" else self._units)(data)
        return data

    def _units(self, data: dict[str, Any]) -> ItemSelection:
        found = {name: unit_ids_called(self.project, name) for name in data["names"]}
        if not found:
            raise forms.ValidationError("Name the frames or lexical units to ask about.")
        if unknown := [name for name, ids in found.items() if not ids]:
            raise forms.ValidationError(
                f"This project has no unit, and no frame with units, called {listed(unknown)}."
            )
        unit_ids = sorted({pk for ids in found.values() for pk in ids})
        return ItemSelection(data["at_most"], data["template"], unit_ids)

    def _domain(self, data: dict[str, Any]) -> ItemSelection:
        if self.project.language != "en":
            raise forms.ValidationError("Domains come from WordNet, which is for English only.")
        synsets, frames, template = data["synsets"], data["frames"], data["template"]
        other = self._frames_called(data["other_frame"])
        if data["other_frame"] and not other:
            raise forms.ValidationError(f"This project has no frame called {data['other_frame']}.")
        if preset := data["preset"]:
            other = other or self._frames_called("Motion")
            template = "motion" if template == "automatic" else template
        elif not synsets and not frames:
            raise forms.ValidationError("Choose a preset, or name synsets or frames.")
        domain = preset, synsets, frames, data["strategy"], next(iter(other), None)
        return ItemSelection(data["at_most"], template, (), *domain)

    def _frames_called(self, name: str) -> list[int]:
        return frames_called(self.project).get(name_key(name), [])


class QuestionForm(forms.Form):
    role = forms.IntegerField(widget=forms.HiddenInput)
    text = forms.CharField(label="Question", max_length=MAX_WORDING)
    lead = forms.CharField(label="Words before the gap", max_length=MAX_WORDING, required=False)
    position = _one_of(POSITIONS)
    example = forms.CharField(max_length=MAX_WORDING, required=False)


class _Questions(forms.BaseFormSet[QuestionForm]):
    def add_fields(self, form: QuestionForm, index: int | None) -> None:
        """Add hidden initial values, so that a stale page without edits changes nothing."""
        super().add_fields(form, index)
        for field in form.fields.values():
            field.show_hidden_initial = True


QuestionForms = forms.formset_factory(
    QuestionForm, _Questions, 0, can_order=True, can_delete=True, max_num=200, absolute_max=200
)
