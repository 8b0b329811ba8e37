from functools import partial
from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from annotator.api.routes import Call, operation
from annotator.api.shapes import Input, Output, Paged, filled, identifier, page_of, text
from annotator.crowds.models import Campaign, Design, Stage
from annotator.crowds.services import campaigns
from annotator.crowds.services.items import TEMPLATES
from annotator.crowds.services.leases import link_of
from annotator.crowds.services.tasks import preview_tasks, templates_of
from annotator.crowds.views import forms
from annotator.web.middleware import address_for_others
from expansion.crowd import AFTER, POSITIONS


def _number(name: str, meaning: str) -> s.IntegerField:
    least, most = forms.RANGES[name]
    meaning += f" At first {forms.USUAL[name]}."
    return s.IntegerField(min_value=least, max_value=most, required=False, help_text=meaning)


def _names(meaning: str) -> s.ListField:
    return s.ListField(child=text(200), max_length=forms.MAX_NAMES, default=list, help_text=meaning)


class CampaignSettingsSerializer(Input):
    title = text(80, help_text="Workers see it.")
    instructions = text(forms.MAX_INSTRUCTIONS, required=False, help_text="Beside the built-in.")
    design = s.ChoiceField(Design.values, required=False, help_text="At first `gaps`.")
    judgments = _number("judgments", "Of each item.")
    per_worker = _number("per_worker", "Items, after which a worker gets the completion code.")
    gold_every = _number("gold_every", "One in so many of a worker's items is gold; 0 for none.")
    lease_minutes = _number("lease_minutes", "After so long, an item goes to somebody else.")
    max_workers = _number("max_workers", "How many may join.")
    code = text(64, required=False, help_text="For all, as on Prolific. Else each has their own.")
    requires_id = s.BooleanField(
        required=False, help_text="Whether joining takes `PROLIFIC_PID` or `workerId` in the link."
    )


class NewCampaignSerializer(CampaignSettingsSerializer):
    names = _names("Frames and lexical units. Without them, the items are a domain's verbs.")
    preset = s.ChoiceField(list(forms.PRESETS), required=False, help_text="A domain.")
    synsets = _names("Of a domain, such as `travel.v.01`.")
    frames = _names("Of a domain.")
    strategy = s.ChoiceField(
        list(forms.STRATEGIES), required=False, help_text="At first `predominant`."
    )
    other_frame = text(200, required=False, help_text="For a domain's verbs that have no frame.")
    template = s.ChoiceField(list(TEMPLATES), required=False)
    at_most = _number("at_most", "Items, drawn at random.")


class CampaignCountsSerializer(Output):
    items, gold, complete, proposals = (s.IntegerField() for _ in range(4))
    judgments = s.IntegerField(help_text="Those that count, without gold.")
    wanted, workers = s.IntegerField(), s.IntegerField()


class CampaignSerializer(Output):
    id = s.IntegerField()
    stage = s.ChoiceField(Stage.values)
    link = s.CharField(allow_null=True, help_text="For workers, once it has been opened.")
    title, instructions, design, code = (s.CharField() for _ in range(4))
    judgments, per_worker, gold_every = (s.IntegerField() for _ in range(3))
    lease_minutes, max_workers = s.IntegerField(), s.IntegerField()
    requires_id = s.BooleanField()
    counts = CampaignCountsSerializer()


class CrowdQuestionSerializer(Input):
    ignores_unknown = True
    role = identifier()
    text = s.CharField(max_length=forms.MAX_WORDING, help_text="`{word}` is the predicate.")
    lead = s.CharField(max_length=forms.MAX_WORDING, allow_blank=True, default="")
    position = s.ChoiceField(POSITIONS, default=AFTER, help_text="Of the gap.")
    example = s.CharField(max_length=forms.MAX_WORDING, allow_blank=True, default="")


class CrowdQuestionsSerializer(Input):
    ignores_unknown = True
    questions = CrowdQuestionSerializer(many=True)


class CrowdTemplateSerializer(Output):
    frame, items = s.IntegerField(), s.IntegerField()
    frame_name = s.CharField()
    gaps = s.CharField(help_text="The sentences to complete, with the roles in brackets.")
    questions = CrowdQuestionSerializer(many=True)


class PreviewFilter(Input):
    frame = identifier(required=False)


class CrowdPreviewSerializer(Output):
    tasks = s.ListField(child=s.DictField(), help_text="As a worker's page gets them.")


def campaign_of(call: Call, campaign_id: int) -> Campaign:
    return get_object_or_404(campaigns.campaigns_of(call.actor), pk=campaign_id)


def _settings(campaign: Campaign) -> dict[str, Any]:
    return {name: getattr(campaign, name) for name in forms.SettingsForm.base_fields}


def _record(call: Call, campaign: Campaign) -> dict[str, Any]:
    link = link_of(campaign)
    return _settings(campaign) | {
        "id": campaign.pk,
        "stage": campaign.stage,
        "link": link and address_for_others(call.request, link),
        "counts": campaigns.counts_of(campaign),
    }


@operation(page_of(CampaignSerializer), query=Paged)
def list_campaigns(call: Call) -> object:
    """Campaigns for crowd workers, the newest first"""
    listed = campaigns.campaigns_of(call.actor)
    return call.page(listed, lambda shown: [_record(call, each) for each in shown])


@operation(CampaignSerializer, body=NewCampaignSerializer, status=201)
def create_campaign(call: Call) -> object:
    """Create a campaign from frames, units or a domain

    A job finds its items and drafts its templates. After that, its stage is `draft`.
    """
    campaigns.campaigns_of(call.actor)
    is_domain = any(call.body.get(name) for name in ("preset", "synsets", "frames"))
    if is_domain and call.body["names"]:
        raise s.ValidationError({"names": "Give either names or a domain."})
    body = call.body | {"source": "domain" if is_domain else "lexicon"}
    form = filled(partial(forms.CampaignForm, call.project), body)
    return _record(call, campaigns.create_campaign(call.actor, form.settings(), form.choice))


@operation(CampaignSerializer)
def get_campaign(call: Call, campaign_id: int) -> object:
    """A campaign with its link and its progress"""
    return _record(call, campaign_of(call, campaign_id))


@operation(CampaignSerializer, body=CampaignSettingsSerializer)
def change_campaign(call: Call, campaign_id: int) -> object:
    """Change a campaign's settings

    Title, design and number of judgments can only change in a draft.
    """
    campaign = campaign_of(call, campaign_id)
    form = filled(forms.SettingsForm, _settings(campaign) | call.body)
    campaigns.change_campaign(call.actor, campaign, form.settings())
    return _record(call, campaign)


@operation(None)
def delete_campaign(call: Call, campaign_id: int) -> None:
    """Delete a campaign that nobody has answered"""
    campaigns.delete_campaign(call.actor, campaign_of(call, campaign_id))


@operation(CampaignSerializer)
def open_campaign(call: Call, campaign_id: int) -> object:
    """Let workers in"""
    campaigns.set_open(call.actor, campaign := campaign_of(call, campaign_id), True)
    return _record(call, campaign)


@operation(CampaignSerializer)
def close_campaign(call: Call, campaign_id: int) -> object:
    """Take no more answers, and propose what two or more workers have judged"""
    campaigns.set_open(call.actor, campaign := campaign_of(call, campaign_id), False)
    return _record(call, campaign)


@operation(CampaignSerializer)
def replace_campaign_link(call: Call, campaign_id: int) -> object:
    """Replace the link, so that the old one no longer works"""
    campaigns.replace_link(call.actor, campaign := campaign_of(call, campaign_id))
    return _record(call, campaign)


@operation(page_of(CrowdTemplateSerializer), query=Paged)
def list_templates(call: Call, campaign_id: int) -> object:
    """The questions on each of a campaign's frames"""
    return call.page(templates_of(campaign_of(call, campaign_id)))


@operation(CrowdTemplateSerializer, body=CrowdQuestionsSerializer)
def set_template(call: Call, campaign_id: int, frame_id: int) -> object:
    """Replace the questions on a frame, while the campaign is a draft"""
    campaign = campaign_of(call, campaign_id)
    frame = get_object_or_404(call.project.frames, pk=frame_id)
    campaigns.set_template(call.actor, campaign, frame, call.body["questions"])
    return next(each for each in templates_of(campaign) if each["frame"] == frame_id)


@operation(CrowdPreviewSerializer, query=PreviewFilter)
def preview_campaign(call: Call, campaign_id: int) -> object:
    """The first items as workers will get them"""
    return {"tasks": preview_tasks(campaign_of(call, campaign_id), call.query.get("frame"))}
