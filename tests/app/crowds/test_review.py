"""A crowd's results in the review queue."""

from uuid import uuid4

from annotator.proposals.models import Proposal, Run
from tests.app.crowds.conftest import Campaign


def answered(api):
    campaign = Campaign(api, judgments=2)
    for _ in range(2):
        campaign.join().answer_all("Walker1")
    return campaign


def cards(api):
    return api.pages.get(f"/projects/{api.project}/review/cards/").json()["cards"]


def test_a_crowds_card_comes_before_the_engines_for_the_same_word(walks):
    api = walks()
    answered(api)
    rival = Proposal.objects.get()
    rival.pk, rival.reason = None, ""
    rival.run = Run.objects.create(project_id=api.project, origin="projection", number=1, live=True)
    rival.save()
    assert [card["crowd"] for card in cards(api)] == ["Walks"]
    assert [each["model"] for each in api.all("queues/review/")] == ["crowd: Walks", None]
    [group] = api.pages.get(f"/projects/{api.project}/bulk/").context["data"]["groups"]
    assert [row["model"] for row in group["rows"]] == ["crowd: Walks"]


def test_a_card_that_is_accepted_after_a_workers_exclusion_is_still_the_crowds(walks):
    api = walks()
    campaign = answered(api)
    [card] = cards(api)
    campaign.exclude(campaign.all("workers/")[0]["id"])
    message = {key: card[key] for key in ("proposal", "origin", "model", "annotation")}
    message |= {"sentence": card["sentence"]["id"], "status": "approved", "token": str(uuid4())}
    api.pages.post(f"/projects/{api.project}/decisions/", message, "application/json")
    provenance = api.exported()[-1]["frames"][0]["provenance"]
    assert (provenance["origin"], provenance["model"]) == ("labeler", "crowd: Walks")
