from django import forms

from annotator.members.services.invitations import MAX_DAYS, MAX_NOTE, MAX_PLACES, USUAL_DAYS
from annotator.projects.models import Rank


class RankForm(forms.Form):
    rank = forms.TypedChoiceField(
        choices=Rank.choices, coerce=lambda value: Rank(int(value)), initial=Rank.ANNOTATOR
    )


class InvitationForm(RankForm):
    places = forms.IntegerField(min_value=1, max_value=MAX_PLACES, initial=1)
    days = forms.IntegerField(min_value=1, max_value=MAX_DAYS, initial=USUAL_DAYS)
    note = forms.CharField(max_length=MAX_NOTE, required=False)
    name = forms.CharField(max_length=150, required=False)
